//! The one JSON object that every command prints with `--json`, and what makes any JSON safe to print.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Serialize;
use serde_json::{Value, json};

use super::text::{is_invisible, is_unprintable, presentable};
use crate::check::secret;
use crate::error::{Error, Result};
use crate::vault::locate::host_memory::HostMemory;

pub const SCHEMA_VERSION: u32 = 1;

/// `outcome` holds what [`data`] gave.
pub fn envelope(command: &str, outcome: Result<Value>) -> Value {
    let mut envelope =
        json!({"schemaVersion": SCHEMA_VERSION, "ok": outcome.is_ok(), "command": command});
    match outcome {
        Ok(data) => envelope["data"] = data,
        Err(error) => envelope["error"] = json!(presentable(&error)),
    }
    envelope
}

/// An answer as JSON, with the secrets in all its strings masked, paths included. Every
/// operation's output passes through here, so no surface has to mask.
pub fn data(output: &impl Serialize) -> Result<Value> {
    let mut value = serde_json::to_value(output).map_err(Error::bug)?;
    mask(&mut value);
    Ok(value)
}

fn mask(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask),
        Value::Object(fields) => fields.values_mut().for_each(mask),
        Value::String(text) => {
            if let Cow::Owned(masked) = secret::redacted(text) {
                *text = masked;
            }
        }
        _ => {}
    }
}

/// The object `value` with the fields of `more` too, which win.
pub fn with(mut value: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (value.as_object_mut(), more) {
        fields.extend(more);
    }
    value
}

/// `reply` with the field `hostMemory`, if a host's memory was taken for the vault.
pub fn naming(memory: Option<&HostMemory>, reply: Value) -> Value {
    match memory.map(data) {
        Some(Ok(memory)) => with(reply, json!({"hostMemory": memory})),
        _ => reply,
    }
}

/// `value` as one line that means nothing to a terminal or to GitHub, and parses to the same value.
/// JSON itself asks for no more than the C0 characters to be escaped.
pub fn line(value: &Value) -> String {
    let json = value.to_string();
    let mut line = String::with_capacity(json.len());
    let mut copied = 0;
    for (at, found) in json.match_indices(|c| c == '[' || is_unprintable(c) || is_invisible(c)) {
        if found != "[" || json[..at].ends_with("##") {
            line.push_str(&json[copied..at]);
            copied = at + found.len();
            for unit in found.encode_utf16() {
                let _ = write!(line, "\\u{unit:04x}");
            }
        }
    }
    line + &json[copied..]
}
