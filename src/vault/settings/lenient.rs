//! A serde deserializer for hand-written settings. A null is an absent key, a number may be
//! quoted, any scalar is a text, and a choice may be in any letter case.

use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::Value;

use crate::markdown::yaml;
use crate::suggest::suggest;

/// What is wrong with a value. A last line, if there are several, is the hint.
#[derive(Debug)]
pub struct Problem(String);

type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn with_hint(&self) -> (&str, &str) {
        let usual = "correct it, or remove it to get the default";
        self.0.rsplit_once('\n').unwrap_or((&self.0, usual))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Problem {}

impl de::Error for Problem {
    fn custom<T: fmt::Display>(message: T) -> Problem {
        Problem(message.to_string())
    }

    fn unknown_field(key: &str, known: &[&str]) -> Problem {
        Problem(format!("is not a setting\n{}", suggest(key, known)))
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
        convert(self.0).ok_or_else(|| Problem(format!("must be {kind}")))
    }

    fn count(self) -> Result<u64> {
        self.read("a whole number, 0 or more", |value| {
            typed(value)
                .as_u64()
                .or_else(|| value.as_str()?.parse().ok())
        })
    }
}

impl<'a> IntoDeserializer<'a, Problem> for Lenient<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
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
        let items = self.read(r#"a list, like ["one", "two"]"#, Value::as_array)?;
        visitor.visit_seq(SeqDeserializer::new(items.iter().map(Lenient)))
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
        if !self.0.is_null() {
            self.read("a mapping of `key: value` lines", Value::as_object)?;
        }
        let pairs = self.0.as_object().into_iter().flatten();
        let pairs = pairs.map(|(key, value)| (key.as_str(), Lenient(value)));
        // An unknown key is an error even if it has no value.
        let given = pairs.filter(|(key, value)| !value.0.is_null() || !known.contains(key));
        visitor.visit_map(MapDeserializer::new(given))
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        names: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        let word = self.read("a text", yaml::scalar)?;
        let name = names.iter().find(|name| name.eq_ignore_ascii_case(&word));
        let unknown = || Problem(format!("cannot be `{word}`\n{}", suggest(&word, names)));
        visitor.visit_enum(name.ok_or_else(unknown)?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct identifier ignored_any
    }
}
