//! JSON Schemas from the operations' own types, and JSON input held against them.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

use super::input::Text;
use crate::error::{Code, Error, Result};
use crate::suggest;

/// A type's `JsonSchema::json_schema`. A type parameter would copy this module for each operation.
pub type Describe = fn(&mut SchemaGenerator) -> Schema;

pub fn of_input(describe: Describe) -> Value {
    let mut schema = of(describe, SchemaSettings::draft2020_12().for_deserialize());
    schema["properties"] = schema["properties"]
        .as_object()
        .cloned()
        .unwrap_or_default()
        .into();
    schema["additionalProperties"] = false.into();
    schema
}

pub fn of_output(describe: Describe) -> Value {
    of(describe, SchemaSettings::draft2020_12().for_serialize())
}

/// Each schema stands alone, with no references and none of the names that the code uses.
fn of(describe: Describe, mut settings: SchemaSettings) -> Value {
    settings.inline_subschemas = true;
    let mut schema = describe(&mut settings.into_generator());
    schema.remove("title");
    schema.remove("description");
    schema.to_value()
}

/// Refuses input that `schema` does not describe, naming the key. Null counts as absent, and one
/// value will do for a list of one.
pub fn conform(schema: &Value, input: &mut Value) -> Result<()> {
    let Some(given) = input.as_object_mut() else {
        return Err(invalid(
            "the input is not a JSON object",
            "write it like {\"limit\": 5}",
        ));
    };
    let properties = &schema["properties"];
    if let Some(key) = given.keys().find(|key| properties.get(key).is_none()) {
        let known = properties.as_object().into_iter().flatten();
        let hint = match &known.map(|(key, _)| key.as_str()).collect::<Vec<_>>()[..] {
            [] => "it takes none".to_owned(),
            known => suggest::suggest(key, known),
        };
        return Err(invalid(format!("there is no argument `{key}`"), hint));
    }
    given.retain(|_, value| !value.is_null());
    let required = words(&schema["required"]);
    if let Some(key) = required.iter().find(|key| !given.contains_key(**key)) {
        let hint = format!("these are required: {}", required.join(", "));
        return Err(invalid(format!("the input lacks `{key}`"), hint));
    }
    given
        .iter_mut()
        .try_for_each(|(key, value)| conform_value(key, &properties[key], value))
}

fn conform_value(key: &str, schema: &Value, value: &mut Value) -> Result<()> {
    let kind = words(&schema["type"]).first().copied().unwrap_or_default();
    let choices = words(&schema["enum"]);
    let least = schema["minimum"].as_u64().unwrap_or(0);
    let wanted = match (kind, &mut *value) {
        ("array", Value::Array(items)) => {
            return items
                .iter_mut()
                .try_for_each(|item| conform_value(key, &schema["items"], item));
        }
        ("array", _) => {
            *value = vec![value.take()].into();
            return conform_value(key, schema, value);
        }
        ("object", Value::Object(_)) => return conform(schema, value),
        ("string", Value::String(text)) if choices.is_empty() || choices.contains(&&**text) => {
            let refused = |flaw| {
                invalid(
                    format!("`{key}` is refused: {flaw}"),
                    "mend it and call again",
                )
            };
            return Text::flaw(text).map(refused).map_or(Ok(()), Err);
        }
        ("integer", Value::Number(number)) if number.as_u64() >= Some(least) => return Ok(()),
        ("number", Value::Number(_)) | ("boolean", Value::Bool(_)) | ("", _) => return Ok(()),
        ("string", _) if !choices.is_empty() => format!("one of: {}", choices.join(", ")),
        ("integer", _) => format!("a whole number, {least} or more"),
        _ => format!("a JSON {kind}"),
    };
    Err(invalid(
        format!("`{key}` cannot take this value"),
        format!("give {wanted}"),
    ))
}

/// The string that `value` is, or the strings that it lists.
fn words(value: &Value) -> Vec<&str> {
    let listed = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    listed.iter().filter_map(Value::as_str).collect()
}

fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgs, message, hint)
}
