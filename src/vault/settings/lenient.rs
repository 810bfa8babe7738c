//! A serde deserializer for hand-written settings. A null is an absent key, a number may be
//! quoted, any scalar is a text, and a choice may be in any letter case.

use std::collections::VecDeque;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{
    self, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, MapAccess, SeqAccess,
    Visitor,
};
use serde_json::Value;

use crate::markdown::yaml;
use crate::suggest::suggest;

#[derive(Debug)]
pub struct Problem {
    /// The keys that lead to the value, joined by dots. Items count from 1.
    pub path: String,
    /// What is wrong with it. A last line, if there are several, is the hint.
    text: String,
}

type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn with_hint(&self) -> (&str, &str) {
        let usual = "correct it, or remove it to get the default";
        self.text.rsplit_once('\n').unwrap_or((&self.text, usual))
    }

    fn below(mut self, key: &str) -> Problem {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.path = format!("{key}{dot}{}", self.path);
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Problem {}

impl de::Error for Problem {
    fn custom<T: fmt::Display>(message: T) -> Problem {
        Problem {
            path: String::new(),
            text: message.to_string(),
        }
    }

    fn unknown_field(key: &str, known: &[&str]) -> Problem {
        Problem::custom(format!("is not a setting\n{}", suggest(key, known)))
    }
}

/// The number or boolean that a text spells. Any other value stays as it is.
pub fn typed(value: &Value) -> Value {
    let spelled = value.as_str().and_then(|text| yaml::parse(text).ok());
    spelled.unwrap_or_else(|| value.clone())
}

#[derive(Clone, Copy)]
pub struct Lenient<'a>(pub &'a Value);

impl<'a> Lenient<'a> {
    fn read<T>(self, kind: &str, convert: impl Fn(&'a Value) -> Option<T>) -> Result<T> {
        convert(self.0).ok_or_else(|| Problem::custom(format!("must be {kind}")))
    }

    fn items(self) -> Result<Children<'a>> {
        let items = self.read(
            "a list: in [ ], or a line with `- ` for each item",
            Value::as_array,
        )?;
        Ok(Children(
            (1..)
                .map(|number: usize| number.to_string())
                .zip(items)
                .collect(),
        ))
    }

    fn fields(self, known: &[&str]) -> Result<Children<'a>> {
        if !self.0.is_null() {
            self.read("a mapping of `key: value` lines", Value::as_object)?;
        }
        let pairs = self.0.as_object().into_iter().flatten();
        // An unknown key is an error even if it has no value.
        let given = pairs.filter(|(key, value)| !value.is_null() || !known.contains(&key.as_str()));
        Ok(Children(
            given.map(|(key, value)| (key.clone(), value)).collect(),
        ))
    }

    fn count(self) -> Result<u64> {
        self.read("a whole number, 0 or more", |value| {
            typed(value)
                .as_u64()
                .or_else(|| value.as_str()?.parse().ok())
        })
    }
}

/// The rest of a list or a mapping, each value with the key that its problems are put below.
/// serde_path_to_error does the same, at a kilobyte of code for each setting.
struct Children<'a>(VecDeque<(String, &'a Value)>);

impl<'a> SeqAccess<'a> for Children<'a> {
    type Error = Problem;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let has_more = !self.0.is_empty();
        has_more.then(|| self.next_value_seed(seed)).transpose()
    }
}

impl<'a> MapAccess<'a> for Children<'a> {
    type Error = Problem;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((key, _)) = self.0.front() else {
            return Ok(None);
        };
        let read = seed.deserialize(StrDeserializer::<Problem>::new(key));
        read.map(Some).map_err(|problem| problem.below(key))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, value) = self.0.pop_front().unwrap_or((String::new(), &Value::Null));
        seed.deserialize(Lenient(value))
            .map_err(|problem| problem.below(&key))
    }
}

impl<'a> Deserializer<'a> for Lenient<'a> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.0.deserialize_any(visitor).map_err(Problem::custom)
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.read("true or false", |v| typed(v).as_bool())?)
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u64(self.count()?)
    }

    fn deserialize_i64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_i64(self.count()?.try_into().unwrap_or(i64::MAX))
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_string(self.read("a text", yaml::scalar)?)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self.items()?)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        known: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_map(self.fields(known)?)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        names: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        let word = self.read("a text", yaml::scalar)?;
        let name = names.iter().find(|name| name.eq_ignore_ascii_case(&word));
        let unknown = || Problem::custom(format!("cannot be `{word}`\n{}", suggest(&word, names)));
        visitor.visit_enum(name.ok_or_else(unknown)?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct identifier ignored_any
    }
}
