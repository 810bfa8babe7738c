//! The setting `schema`, and the fields of a note's frontmatter that it is about.

use serde::Deserialize;
use serde_json::Value;

use super::globs::Globs;
use crate::clock;
use crate::markdown::Note;
use crate::markdown::yaml::frontmatter;

/// What one key of the frontmatter must be like.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Declaration {
    #[serde(rename = "type")]
    pub kind: Option<FieldType>,
    pub required: bool,
    /// If there are any, the value, or each item of a list, must be one of them.
    pub values: Vec<String>,
    /// The notes that it is about.
    pub paths: Globs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldType {
    String,
    Number,
    Boolean,
    Date,
    List,
}

impl FieldType {
    pub fn name(self) -> &'static str {
        ["string", "number", "boolean", "date", "list"][self as usize]
    }

    /// By how the value is spelled, in quotes or not. An empty one has none.
    pub fn of(value: &Value) -> Option<FieldType> {
        let Some(text) = value.as_str() else {
            return value.is_array().then_some(FieldType::List);
        };
        Some(match text {
            "" => return None,
            _ if text.parse().is_ok_and(f64::is_finite) => FieldType::Number,
            _ if ["true", "false"].contains(&&*text.to_lowercase()) => FieldType::Boolean,
            _ if clock::moment(text).is_some() => FieldType::Date,
            _ => FieldType::String,
        })
    }
}

/// Each key of the frontmatter with its value. A nested key is dotted, as in `ledger.id`.
pub fn fields(note: &Note) -> Vec<(String, Value)> {
    fn flatten(key: String, value: Value, fields: &mut Vec<(String, Value)>) {
        let Value::Object(inner) = value else {
            return fields.extend((!key.is_empty()).then_some((key, value)));
        };
        for (name, value) in inner {
            flatten(frontmatter::dotted(&key, &name), value, fields);
        }
    }
    let mut fields = Vec::new();
    let document = note.frontmatter().unwrap_or_default();
    flatten(String::new(), document, &mut fields);
    fields
}

/// The text that `value` is, or the texts that it lists.
pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map(Vec::as_slice);
    let items = items.unwrap_or(std::slice::from_ref(value)).iter();
    items.filter_map(Value::as_str).filter(|it| !it.is_empty())
}
