//! JSON-RPC's replies and errors, and the two generations of MCP. Each request says which it speaks.

use serde_json::{Value, json};

use crate::error::{Code, Error, Exit};
use crate::output::text::presentable;

/// Its requests carry their version and need no opening.
pub const MODERN: &str = "2026-07-28";
/// These open with `initialize`. Newest first.
pub const LEGACY: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];
pub const META: &str = "io.modelcontextprotocol/";

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const UNKNOWN_METHOD: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;
/// Before 2026. Since then it is [`INVALID_PARAMS`].
const NO_RESOURCE: i32 = -32002;
const UNKNOWN_VERSION: i32 = -32022;

/// A JSON-RPC error object.
pub struct Fault(Value);

pub fn fault(code: i32, message: impl Into<String>) -> Fault {
    Fault(json!({"code": code, "message": message.into()}))
}

/// For a resource or a prompt, which has no result that could carry a refusal.
pub fn fault_of(error: &Error, modern: bool) -> Fault {
    let code = match error.code {
        Code::NotFound if !modern => NO_RESOURCE,
        code if code.exit() == Exit::Failed && code != Code::InvalidArgs => INTERNAL_ERROR,
        _ => INVALID_PARAMS,
    };
    let error = presentable(error);
    let message = format!("{}; {}", error.message, error.hint);
    Fault(json!({"code": code, "message": message, "data": error}))
}

pub fn reply(id: &Value, outcome: Result<Value, Fault>) -> Value {
    match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(Fault(error)) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
    }
}

/// The reply to a message whose id is not known.
pub fn refusal(code: i32, message: impl Into<String>) -> Value {
    reply(&Value::Null, Err(fault(code, message)))
}

/// Null before 2026.
pub fn version(message: &Value) -> &Value {
    &message["params"]["_meta"][format!("{META}protocolVersion")]
}

/// Null before 2026, when `initialize` gave them.
pub fn capabilities(message: &Value) -> &Value {
    &message["params"]["_meta"][format!("{META}clientCapabilities")]
}

pub fn unknown_version(asked: &Value) -> Fault {
    let Fault(mut error) = fault(UNKNOWN_VERSION, "this protocol version is not supported");
    error["data"] = json!({"supported": [MODERN], "requested": asked});
    Fault(error)
}

pub fn is_modern(message: &Value) -> Result<bool, Fault> {
    match version(message) {
        Value::Null => Ok(false),
        asked if asked != MODERN => Err(unknown_version(asked)),
        _ if !capabilities(message).is_object() => {
            let problem = format!("`_meta` lacks `{META}clientCapabilities`");
            Err(fault(INVALID_PARAMS, problem))
        }
        _ => Ok(true),
    }
}
