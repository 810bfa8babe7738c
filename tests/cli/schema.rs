//! Holds replies against the schemas that `contract` prints. The sandbox does so for every reply
//! that any test reads.

use std::process::Command;
use std::sync::OnceLock;

use serde_json::Value;

use crate::sandbox::{BINARY, Ran};

pub fn operations() -> &'static [Value] {
    static CONTRACT: OnceLock<Value> = OnceLock::new();
    let contract = CONTRACT.get_or_init(|| {
        Ran::of(
            Command::new(BINARY)
                .env_clear()
                .args(["contract", "--json"]),
        )
        .json()
    });
    contract["data"]["operations"].as_array().unwrap()
}

#[track_caller]
pub fn assert_fits(reply: &Value) {
    let operation = operations()
        .iter()
        .find(|one| one["name"] == reply["command"]);
    let schema =
        &operation.unwrap_or_else(|| panic!("not in the contract: {reply}"))["outputSchema"];
    assert!(
        fits(schema, &reply["data"]),
        "{reply}\ndoes not fit {schema}"
    );
}

/// The part of JSON Schema that the contract uses. Any other keyword fails the test.
pub fn fits(schema: &Value, value: &Value) -> bool {
    let Some(keywords) = schema.as_object() else {
        return schema == true;
    };
    let fields = || value.as_object().into_iter().flatten();
    keywords.iter().all(|(keyword, rule)| {
        let listed = || {
            rule.as_array()
                .map_or(std::slice::from_ref(rule), Vec::as_slice)
                .iter()
        };
        match keyword.as_str() {
            "type" => listed().any(|name| has_type(name.as_str().unwrap(), value)),
            "enum" | "const" => listed().any(|choice| choice == value),
            "anyOf" => listed().any(|choice| fits(choice, value)),
            "oneOf" => listed().filter(|choice| fits(choice, value)).count() == 1,
            "required" => {
                !value.is_object() || listed().all(|key| value.get(key.as_str().unwrap()).is_some())
            }
            "properties" => {
                fields().all(|(key, field)| rule.get(key).is_none_or(|rule| fits(rule, field)))
            }
            "additionalProperties" => fields()
                .all(|(key, field)| schema["properties"].get(key).is_some() || fits(rule, field)),
            "items" => value
                .as_array()
                .into_iter()
                .flatten()
                .all(|item| fits(rule, item)),
            "minimum" => value
                .as_f64()
                .is_none_or(|number| Some(number) >= rule.as_f64()),
            "maximum" => value
                .as_f64()
                .is_none_or(|number| Some(number) <= rule.as_f64()),
            "uniqueItems" => value
                .as_array()
                .is_none_or(|items| (0..items.len()).all(|at| !items[..at].contains(&items[at]))),
            "description" | "format" | "default" => true,
            other => panic!("the keyword {other} is not checked"),
        }
    })
}

fn has_type(name: &str, value: &Value) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && !number.is_f64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}
