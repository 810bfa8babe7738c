//! The JSON Schema of each operation's output. A test derives them from the output types into
//! `output_schemas.json`, which keeps the much larger code that derives them out of the binary.

use std::sync::LazyLock;

use serde_json::Value;

static STORED: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!("output_schemas.json")).expect("a test wrote valid JSON")
});

pub fn of(operation: &str) -> Value {
    STORED[operation].clone()
}

#[cfg(test)]
mod tests {
    use schemars::generate::SchemaSettings;

    use crate::ops::{Definition, REGISTRY, validate};

    #[test]
    fn are_current() {
        let derive = |definition: &Definition| {
            let settings = SchemaSettings::draft2020_12().for_serialize();
            let schema = validate::schema(definition.describe_output, settings);
            (definition.name, schema)
        };
        let derived = Vec::from_iter(REGISTRY.iter().map(derive));
        if std::env::var_os("UPDATE").is_some() {
            let lines = derived.iter().map(|(name, it)| format!("\"{name}\": {it}"));
            let text = format!("{{\n{}\n}}\n", Vec::from_iter(lines).join(",\n"));
            let root = env!("CARGO_MANIFEST_DIR");
            return std::fs::write(format!("{root}/src/ops/output_schemas.json"), text).unwrap();
        }
        for (name, schema) in derived {
            assert!(
                super::of(name) == schema,
                "`{name}` has changed; run `UPDATE=1 cargo test output_schemas`"
            );
        }
    }
}
