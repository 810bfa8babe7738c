//! JSON Schemas from the operations' own types.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::vault::nearest;

pub fn of_input<T: JsonSchema>() -> Value {
    let mut schema = of::<T>(SchemaSettings::draft2020_12().for_deserialize());
    schema["properties"] = schema["properties"]
        .as_object()
        .cloned()
        .unwrap_or_default()
        .into();
    schema["additionalProperties"] = false.into();
    schema
}

pub fn of_output<T: JsonSchema>() -> Value {
    of::<T>(SchemaSettings::draft2020_12().for_serialize())
}

/// Each schema stands alone, with no references and none of the names that the code uses.
fn of<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    (settings.inline_subschemas, settings.meta_schema) = (true, None);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    schema.to_value()
}

/// Refuses a key that `schema` does not have, and offers the one that was probably meant.
pub fn ensure_known_keys(schema: &Value, input: &Value) -> Result<()> {
    let Some(given) = input.as_object() else {
        return Err(Error::new(
            Code::InvalidArgs,
            "the input is not a JSON object",
            "write it like {\"limit\": 5}",
        ));
    };
    let known: Vec<&str> = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str())
        .collect();
    match given.keys().find(|key| !known.contains(&key.as_str())) {
        None => Ok(()),
        Some(key) if known.is_empty() => Err(Error::new(
            Code::InvalidArgs,
            format!("there is no argument `{key}`"),
            "it takes none",
        )),
        Some(key) => Err(Error::new(
            Code::InvalidArgs,
            format!("there is no argument `{key}`"),
            nearest::suggest(key, &known),
        )),
    }
}
