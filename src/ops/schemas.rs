//! The JSON Schemas of each operation's input and output. A test derives them from the types into
//! `schemas.json`, which keeps the much larger code that derives them out of the binary.
//! That file has a line for each schema, and one for each object that several of them share.

use serde_json::Value;

const STORED: &str = include_str!("schemas.json");
const SHARED: &str = "$shared";

pub fn input(operation: &str) -> Value {
    stored(&format!("{operation} input"))
}

pub fn output(operation: &str) -> Value {
    stored(&format!("{operation} output"))
}

/// Only its own line is parsed, as every JSON call needs one.
fn stored(key: &str) -> Value {
    let start = format!("\"{key}\": ");
    let line = STORED.lines().find_map(|line| line.strip_prefix(&start));
    let mut schema =
        serde_json::from_str(line.unwrap_or("").trim_end_matches(',')).unwrap_or_default();
    expand(&mut schema);
    schema
}

fn expand(schema: &mut Value) {
    match schema {
        Value::Object(fields) => match fields.get(SHARED).and_then(Value::as_str) {
            Some(key) => *schema = stored(key),
            None => fields.values_mut().for_each(expand),
        },
        Value::Array(items) => items.iter_mut().for_each(expand),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fs;

    use schemars::generate::SchemaSettings;
    use serde_json::{Value, json};

    use super::SHARED;
    use crate::digest;
    use crate::ledger::limits::{LONGEST_ENTITY, LONGEST_REASON, LONGEST_TAG, MOST_TAGS};
    use crate::ops::REGISTRY;
    use crate::ops::operation::Describe;

    /// Each schema stands alone, with no references and none of the names that the code uses.
    fn derived(describe: Describe, mut settings: SchemaSettings) -> Value {
        settings.inline_subschemas = true;
        let mut schema = describe(&mut settings.into_generator());
        schema.remove("title");
        schema.remove("description");
        schema.to_value()
    }

    fn derived_input(describe: Describe) -> Value {
        let mut schema = derived(describe, SchemaSettings::draft2020_12().for_deserialize());
        let properties = schema["properties"].as_object().cloned();
        schema["properties"] = properties.unwrap_or_default().into();
        schema["additionalProperties"] = false.into();
        // Only a write has a reason. As filters, an entity and a tag may be of any length.
        let is_write = schema["properties"].get("reason").is_some();
        for (place, keyword, most) in [
            ("/reason", "maxLength", LONGEST_REASON),
            ("/entity", "maxLength", LONGEST_ENTITY),
            ("/tag/items", "maxLength", LONGEST_TAG),
            ("/tag", "maxItems", MOST_TAGS),
        ] {
            if let Some(property) = schema["properties"].pointer_mut(place).filter(|_| is_write) {
                property[keyword] = most.into();
            }
        }
        schema
    }

    /// Calls `visit` on every part of `schema` that is long enough to be worth sharing, outermost first.
    fn each_part(schema: &mut Value, visit: &mut dyn FnMut(&mut Value, String) -> bool) {
        let text = schema.to_string();
        if schema.is_object()
            && text.len() > 45
            && !visit(schema, digest::short(text.as_bytes())[..8].into())
        {
            return;
        }
        match schema {
            Value::Object(fields) => fields.values_mut().for_each(|it| each_part(it, visit)),
            Value::Array(items) => items.iter_mut().for_each(|it| each_part(it, visit)),
            _ => {}
        }
    }

    fn packed(mut schemas: Vec<(String, Value)>) -> String {
        let (mut uses, mut shared) = (BTreeMap::<String, usize>::new(), BTreeMap::new());
        for (_, schema) in &mut schemas {
            each_part(schema, &mut |_, key| {
                let count = uses.entry(key).or_default();
                *count += 1;
                *count == 1
            });
        }
        let mut lines = Vec::new();
        while let Some((name, mut schema)) = schemas.pop().or_else(|| shared.pop_first()) {
            each_part(&mut schema, &mut |part, key| {
                let stays = uses[&key] == 1 || key == name;
                if !stays {
                    shared.insert(key.clone(), std::mem::replace(part, json!({SHARED: key})));
                }
                stays
            });
            lines.push(format!("\"{name}\": {schema}"));
        }
        lines.sort();
        lines.dedup();
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }

    #[test]
    fn are_current() {
        let mut schemas = Vec::new();
        for it in REGISTRY {
            let output = derived(
                it.describe_output,
                SchemaSettings::draft2020_12().for_serialize(),
            );
            schemas.push((
                format!("{} input", it.name),
                derived_input(it.describe_input),
            ));
            schemas.push((format!("{} output", it.name), output));
        }
        if std::env::var_os("UPDATE").is_some() {
            let file = concat!(env!("CARGO_MANIFEST_DIR"), "/src/ops/schemas.json");
            return fs::write(file, packed(schemas)).unwrap();
        }
        for (key, schema) in schemas {
            assert!(
                super::stored(&key) == schema,
                "`{key}` has changed; run `UPDATE=1 cargo test ops::schemas`"
            );
        }
    }
}
