//! JSON-RPC, and the two generations of MCP. Each request says which one it speaks.

use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::tool::Tool;
use super::tools::TOOLS;
use crate::caller::Caller;
use crate::error::{self, Result};
use crate::ops::{Context, announced};
use crate::output::{json, text};
use crate::vault::locate;

/// Its requests carry their version and need no opening.
const MODERN: &str = "2026-07-28";
/// These open with `initialize`. Newest first.
const LEGACY: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];
const META: &str = "io.modelcontextprotocol/";
/// A reply can be a hundred times the size of its request, and a batch's are all held at once.
const LONGEST_BATCH: usize = 1000;
/// Where Codex names its session, in a call's `_meta`.
const SESSION_KEYS: [&str; 2] = ["threadId", "sessionId"];
const INSTRUCTIONS: &str = include_str!("instructions.md");

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const UNKNOWN_METHOD: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const UNKNOWN_VERSION: i32 = -32022;

pub struct Server {
    /// As named at the start. It is resolved anew for each call.
    pub vault: Option<PathBuf>,
    pub session: Option<String>,
    pub allow_raw_diff: bool,
    /// Whether a project without a memory must not get one: this server runs in all of them.
    pub existing: bool,
}

/// A JSON-RPC error object.
struct Fault(Value);

fn fault(code: i32, message: impl Into<String>) -> Fault {
    Fault(json!({"code": code, "message": message.into()}))
}

fn reply(id: &Value, outcome: Result<Value, Fault>) -> Value {
    match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(Fault(error)) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
    }
}

/// The reply to a message whose id is not known.
fn refusal(code: i32, message: impl Into<String>) -> Option<Value> {
    Some(reply(&Value::Null, Err(fault(code, message))))
}

pub fn oversized() -> Option<Value> {
    let problem = "the message is over 16 MiB; send less at a time";
    refusal(INVALID_REQUEST, problem)
}

impl Server {
    /// `None` where the protocol wants no answer.
    pub fn answer(&self, line: &[u8]) -> Option<Value> {
        match serde_json::from_slice(line) {
            _ if line.trim_ascii().is_empty() => None,
            Err(cause) => refusal(PARSE_ERROR, format!("the line is not JSON: {cause}")),
            Ok(Value::Array(batch)) if batch.len() > LONGEST_BATCH => {
                let problem = format!("a batch may hold {LONGEST_BATCH} messages at most");
                refusal(INVALID_REQUEST, problem)
            }
            Ok(Value::Array(batch))
                if !batch.is_empty() && batch.iter().all(|one| version(one).is_null()) =>
            {
                let replies: Vec<Value> = batch.iter().filter_map(|it| self.message(it)).collect();
                (!replies.is_empty()).then(|| replies.into())
            }
            Ok(message) => self.message(&message),
        }
    }

    fn message(&self, message: &Value) -> Option<Value> {
        let id = &message["id"];
        let has_id = id.is_string() || id.is_i64() || id.is_u64();
        let is_reply = message.get("result").or(message.get("error")).is_some();
        match message["method"].as_str() {
            None if is_reply => None,
            Some(_) if message.get("id").is_none() => None,
            Some(method) if has_id && message["jsonrpc"] == "2.0" => {
                Some(reply(id, self.request(method, message)))
            }
            _ => {
                let problem = "a request has `jsonrpc: \"2.0\"`, a `method`, and an `id` that is a string or an integer";
                let id = if has_id { id } else { &Value::Null };
                Some(reply(id, Err(fault(INVALID_REQUEST, problem))))
            }
        }
    }

    fn request(&self, method: &str, message: &Value) -> Result<Value, Fault> {
        let params = &message["params"];
        let modern = is_modern(message)? || method == "server/discover";
        let server = json!({"name": "memvet", "version": env!("CARGO_PKG_VERSION")});
        let mut result = match (method, modern) {
            ("initialize", false) => {
                let asked = LEGACY
                    .into_iter()
                    .find(|known| params["protocolVersion"] == *known);
                json!({"protocolVersion": asked.unwrap_or(LEGACY[0]), "capabilities": {"tools": {}}, "serverInfo": server, "instructions": INSTRUCTIONS})
            }
            ("ping", false) => json!({}),
            ("server/discover", _) => {
                json!({"supportedVersions": [MODERN], "capabilities": {"tools": {}}, "instructions": INSTRUCTIONS})
            }
            ("tools/list", _) => {
                json!({"tools": self.tools().map(Tool::listing).collect::<Vec<_>>()})
            }
            ("tools/call", _) => self.call(params)?,
            _ => {
                let problem = "there is no such method; this server has only tools";
                return Err(fault(UNKNOWN_METHOD, problem));
            }
        };
        if modern {
            result["resultType"] = "complete".into();
            result["_meta"] = json!({format!("{META}serverInfo"): server});
        }
        if modern && method != "tools/call" {
            (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
        }
        Ok(result)
    }

    fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        TOOLS
            .iter()
            .filter(|tool| self.allow_raw_diff || tool.name != "vault_propose_edit")
    }

    /// A refusal is a result, which the model gets to read, and not an error of the protocol.
    fn call(&self, params: &Value) -> Result<Value, Fault> {
        let tool = self.tools().find(|tool| params["name"] == tool.name);
        let unknown = "there is no such tool; `tools/list` lists them";
        let tool = tool.ok_or_else(|| fault(INVALID_PARAMS, unknown))?;
        let arguments = match &params["arguments"] {
            Value::Null => json!({}),
            given @ Value::Object(_) => given.clone(),
            _ => return Err(fault(INVALID_PARAMS, "`arguments` is not an object")),
        };
        let text = |value: &Value| json!([{"type": "text", "text": json::line(value)}]);
        let result = error::without_panic(|| {
            let context = self.context(&arguments, &params["_meta"])?;
            let result = tool.call(arguments, &context)?;
            Ok(json::naming(context.adopted_and_used(), result))
        });
        Ok(match result {
            Ok(result) => {
                json!({"content": text(&result), "structuredContent": result, "isError": false})
            }
            // Some clients validate structured content even for an error, and hide the message.
            Err(error) => {
                json!({"content": text(&json!({"error": text::presentable(&error)})), "isError": true})
            }
        })
    }

    /// The caller is an agent, whatever the server was started with.
    fn context(&self, arguments: &Value, meta: &Value) -> Result<Context> {
        let here = env::current_dir().unwrap_or_default();
        let vault = (self.vault.clone()).map(|it| locate::from_project(&here, &it).unwrap_or(it));
        let mut context = Context::from_env(Caller::behind_host("mcp", None), vault)?;
        let caller = &mut context.caller;
        // A server outlives a session, so the variable that it started with comes late.
        caller.session = Caller::chosen_session(self.session.clone())
            .or_else(|| {
                SESSION_KEYS
                    .iter()
                    .find_map(|key| Some(meta[key].as_str()?.into()))
            })
            .or_else(|| announced::session_of_call(arguments, caller))
            .or(caller.session.clone())
            .or_else(|| announced::latest_session(&context.here, caller));
        context.prints_json = true;
        if self.existing {
            context.require_memory()?;
        }
        Ok(context)
    }
}

fn version(message: &Value) -> &Value {
    &message["params"]["_meta"][format!("{META}protocolVersion")]
}

fn is_modern(message: &Value) -> Result<bool, Fault> {
    let capabilities = format!("{META}clientCapabilities");
    match version(message) {
        Value::Null => Ok(false),
        asked if asked != MODERN => {
            let Fault(mut error) = fault(UNKNOWN_VERSION, "this protocol version is not supported");
            error["data"] = json!({"supported": [MODERN], "requested": asked});
            Err(Fault(error))
        }
        _ if !message["params"]["_meta"][&capabilities].is_object() => Err(fault(
            INVALID_PARAMS,
            format!("`_meta` lacks `{capabilities}`"),
        )),
        _ => Ok(true),
    }
}
