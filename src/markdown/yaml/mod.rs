//! The only user of the YAML crate. It reads within fixed limits and never writes.

pub mod frontmatter;
mod quick;

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

const MAX_BYTES: usize = 256 * 1024;
const MAX_DEPTH: usize = 64;
/// What aliases may expand a document to.
const MAX_EXPANDED: usize = 16 * MAX_BYTES;

/// Why some YAML was not read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    PastLimit(&'static str),
    Syntax { line: usize, message: String },
}

const TOO_LONG: &str = "it is over 256 KiB";
const TOO_DEEP: &str = "it nests over 64 levels";
const TOO_WIDE: &str = "its aliases expand past 4 MiB";

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Flaw::PastLimit(limit) => f.write_str(limit),
            Flaw::Syntax { message, .. } => f.write_str(message),
        }
    }
}

/// Refuses text that is too large to hand to any parser.
pub fn within_size(text: &str) -> Result<(), Flaw> {
    if text.len() > MAX_BYTES {
        Err(Flaw::PastLimit(TOO_LONG))
    } else {
        Ok(())
    }
}

/// The document as a JSON value; null if it is empty.
pub fn parse(text: &str) -> Result<Value, Flaw> {
    parse_with(text, &Value::Null, false)
}

/// As [`parse`], but a tag such as `!HR` is refused instead of dropped.
pub fn parse_untagged(text: &str) -> Result<Value, Flaw> {
    parse_with(text, &Value::Null, true)
}

/// As [`parse`], but numbers and booleans stay text as they are written: `3.10` is not `3.1`.
pub fn parse_as_written(text: &str) -> Result<Value, Flaw> {
    fn is_all_text(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().all(is_all_text),
            Value::Object(map) => map.values().all(is_all_text),
            _ => value.is_string() || value.is_null(),
        }
    }
    // The parser gives a scalar's source only when asked for a string, so that takes a second pass.
    match parse(text)? {
        typed if is_all_text(&typed) => Ok(typed),
        typed => parse_with(text, &typed, false),
    }
}

fn parse_with(text: &str, typed: &Value, refuses_tags: bool) -> Result<Value, Flaw> {
    within_size(text)?;
    // The scanner takes quadratic time on open brackets, before any value is built.
    if deepest_bracket(text) > 32 * MAX_DEPTH {
        return Err(Flaw::PastLimit(TOO_DEEP));
    }
    let budget = NodeBudget {
        left: Cell::new(MAX_EXPANDED),
        passed: Cell::new(None),
    };
    let root = Builder {
        budget: &budget,
        depth: 0,
        typed,
        refuses_tags,
    };
    let parsed = root.deserialize(serde_yaml::Deserializer::from_str(text));
    parsed.map_err(|error| match budget.passed.get() {
        Some(limit) => Flaw::PastLimit(limit),
        None if error.to_string().contains("repetition limit") => Flaw::PastLimit(TOO_WIDE),
        None => {
            let message = error.to_string();
            Flaw::Syntax {
                line: error.location().map_or(1, |at| at.line()),
                message: message.split(" at line ").next().unwrap_or("").to_owned(),
            }
        }
    })
}

/// An upper bound on the nesting of brackets. A closing bracket after a quote, comment or tag may be only text.
fn deepest_bracket(text: &str) -> usize {
    let (mut deepest, mut depth, mut closable) = (0, 0, 0);
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => (depth, closable) = (depth + 1, closable + 1),
            b']' | b'}' if closable > 0 => (depth, closable) = (depth - 1, closable - 1),
            b'"' | b'\'' | b'#' | b'<' => closable = 0,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// A scalar as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

struct NodeBudget {
    left: Cell<usize>,
    passed: Cell<Option<&'static str>>,
}

/// Builds a value, and stops as soon as it passes a limit.
#[derive(Clone, Copy)]
struct Builder<'a> {
    budget: &'a NodeBudget,
    depth: usize,
    /// What a first pass found here, if there was one. Its numbers and booleans are read as text.
    typed: &'a Value,
    refuses_tags: bool,
}

impl<'a> Builder<'a> {
    fn like(self, typed: Option<&'a Value>) -> Self {
        let typed = typed.unwrap_or(&Value::Null);
        Builder { typed, ..self }
    }

    fn stop<T, E: de::Error>(self, limit: &'static str) -> Result<T, E> {
        self.budget.passed.set(Some(limit));
        Err(E::custom(limit))
    }

    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let Some(left) = self.budget.left.get().checked_sub(bytes) else {
            return self.stop(TOO_WIDE);
        };
        self.budget.left.set(left);
        Ok(())
    }

    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        match self.depth + 1 {
            depth if depth > MAX_DEPTH => self.stop(TOO_DEEP),
            depth => Ok(Builder { depth, ..self }),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        self.spend(8)?;
        match self.typed {
            Value::Number(_) | Value::Bool(_) => input.deserialize_str(self),
            _ => input.deserialize_any(self),
        }
    }
}

macro_rules! scalars {
    ($($visit:ident($type:ty) => $convert:expr;)*) => {$(
        fn $visit<E: de::Error>(self, value: $type) -> Result<Value, E> {
            Ok(Value::from($convert(value)))
        }
    )*};
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    scalars! {
        visit_bool(bool) => bool::from;
        visit_i64(i64) => i64::from;
        visit_u64(u64) => u64::from;
        visit_f64(f64) => f64::from;
        visit_i128(i128) => |long: i128| long.to_string();
        visit_u128(u128) => |long: u128| long.to_string();
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len()).map(|()| text.into())
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(inner.like(self.typed.get(list.len())))? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut map = Map::new();
        while let Some(key) = pairs.next_key_seed(inner.like(None))? {
            // A key that is itself a collection has no name; `{{date}}` in a template makes one.
            let key = scalar(&key).unwrap_or_else(|| format!("?{}", map.len()));
            let value = pairs.next_value_seed(inner.like(self.typed.get(&key)))?;
            if map.contains_key(&key) {
                return Err(de::Error::custom(format!("the key `{key}` stands twice")));
            }
            map.insert(key, value);
        }
        Ok(map.into())
    }

    /// A tagged value, like `!secret x`, is read without its tag.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        if self.refuses_tags {
            return Err(de::Error::custom("an unquoted `!` starts a tag"));
        }
        let (_, value) = tagged.variant::<de::IgnoredAny>()?;
        value.newtype_variant_seed(self)
    }
}
