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
    use std::fs;

    use crate::ops::{Definition, REGISTRY};

    #[test]
    fn are_current() {
        let line = |it: &Definition| format!("\"{}\": {}", it.name, (it.output_schema)());
        let lines = Vec::from_iter(REGISTRY.iter().map(line));
        let derived = format!("{{\n{}\n}}\n", lines.join(",\n"));
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/src/ops/output_schemas.json");
        if std::env::var_os("UPDATE").is_some() {
            fs::write(file, &derived).unwrap();
        }
        let stored = fs::read_to_string(file).unwrap();
        assert!(
            stored.lines().eq(derived.lines()),
            "an output type has changed; run `UPDATE=1 cargo test output_schemas`"
        );
    }
}
