//! The one JSON object that every command prints with `--json`.

use serde_json::{Value, json};

use crate::error::Result;

const SCHEMA_VERSION: u32 = 1;

pub fn envelope(command: &str, outcome: Result<Value>) -> Value {
    let mut envelope =
        json!({"schemaVersion": SCHEMA_VERSION, "ok": outcome.is_ok(), "command": command});
    match outcome {
        Ok(data) => envelope["data"] = data,
        Err(error) => envelope["error"] = json!(error),
    }
    envelope
}
