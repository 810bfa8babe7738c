//! Answers one message, whatever carried it.

use serde_json::{Value, json};

use super::confirm::{self, Question, Questions};
use super::resources;
use super::rpc::{self, Fault, LEGACY, META, MODERN, fault, refusal, reply};
use super::rpc::{INVALID_PARAMS, INVALID_REQUEST, UNKNOWN_METHOD};
use super::selection::Selection;
use crate::error::{self, Result};
use crate::ops::Context;
use crate::output::{json, text};

/// A reply can be a hundred times the size of its request, and a batch's are all held at once.
const LONGEST_BATCH: usize = 1000;
/// Where Codex names its session, in a call's `_meta`.
const SESSION_KEYS: [&str; 2] = ["threadId", "sessionId"];
const INSTRUCTIONS: &str = include_str!("instructions.md");

pub struct Server<'a> {
    tools: Selection,
    /// Makes the context of a request, from its `params`.
    context: &'a dyn Fn(&Value) -> Result<Context>,
    /// With `--confirm`.
    questions: Option<Questions>,
    /// Whether `initialize` said that the client has forms.
    has_forms: bool,
}

/// What a request comes to.
enum Response {
    Result(Value),
    /// The key and the form of a question to the person.
    Ask(String, Value),
}

/// The session that the client names in the `params` of a request.
pub fn session_in(params: &Value) -> Option<String> {
    let named = |key: &&str| Some(params["_meta"][key].as_str()?.to_owned());
    SESSION_KEYS.iter().find_map(named)
}

impl<'a> Server<'a> {
    pub fn new(
        tools: Selection,
        context: &'a dyn Fn(&Value) -> Result<Context>,
        confirms: bool,
    ) -> Server<'a> {
        Server {
            tools,
            context,
            questions: confirms.then(Questions::default),
            has_forms: false,
        }
    }

    /// The message to send back. `None` where the protocol wants none.
    pub fn answer(&mut self, message: &Value) -> Option<Value> {
        match message {
            Value::Array(batch) if batch.len() > LONGEST_BATCH => {
                let problem = format!("a batch may hold {LONGEST_BATCH} messages at most");
                Some(refusal(INVALID_REQUEST, problem))
            }
            Value::Array(batch)
                if !batch.is_empty() && batch.iter().all(|one| rpc::version(one).is_null()) =>
            {
                // The revision that has batches has no forms.
                self.has_forms = false;
                let replies: Vec<Value> = batch.iter().filter_map(|it| self.message(it)).collect();
                (!replies.is_empty()).then(|| replies.into())
            }
            message => self.message(message),
        }
    }

    fn message(&mut self, message: &Value) -> Option<Value> {
        let id = &message["id"];
        let has_id = id.is_string() || id.is_i64() || id.is_u64();
        let is_reply = message.get("result").or(message.get("error")).is_some();
        match message["method"].as_str() {
            // Before 2026 a form is a request of the server's, and its answer ends the open call.
            None if is_reply => {
                let question =
                    self.question(|it| *id == it.key && rpc::version(&it.request).is_null())?;
                let result = self.settle(&question, &message["result"]);
                Some(reply(&question.request["id"], Ok(result)))
            }
            Some(method) if message.get("id").is_none() => {
                let cancelled = &message["params"]["requestId"];
                self.question(|it| {
                    method == "notifications/cancelled" && it.request["id"] == *cancelled
                });
                None
            }
            Some(method) if has_id && message["jsonrpc"] == "2.0" => Some(
                self.request(method, message)
                    .unwrap_or_else(|fault| reply(id, Err(fault))),
            ),
            _ => {
                let problem = "a request has `jsonrpc: \"2.0\"`, a `method`, and an `id` that is a string or an integer";
                let id = if has_id { id } else { &Value::Null };
                Some(reply(id, Err(fault(INVALID_REQUEST, problem))))
            }
        }
    }

    fn request(&mut self, method: &str, message: &Value) -> Result<Value, Fault> {
        let modern = rpc::is_modern(message)? || method == "server/discover";
        let response = match method {
            "tools/call" => self.call(message)?,
            _ => Response::Result(self.result(method, &message["params"], modern)?),
        };
        let mut result = match response {
            Response::Result(result) if modern => {
                json::with(result, json!({"resultType": "complete"}))
            }
            Response::Result(result) => result,
            Response::Ask(key, form) if modern => {
                let confirm = json!({"method": "elicitation/create", "params": json::with(form, json!({"mode": "form"}))});
                json!({"resultType": "input_required", "inputRequests": {"confirm": confirm}, "requestState": key})
            }
            Response::Ask(key, form) => {
                return Ok(
                    json!({"jsonrpc": "2.0", "id": key, "method": "elicitation/create", "params": form}),
                );
            }
        };
        if modern {
            result["_meta"] = json!({format!("{META}serverInfo"): server_info()});
        }
        if modern && !matches!(method, "tools/call" | "prompts/get") {
            (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
        }
        Ok(reply(&message["id"], Ok(result)))
    }

    fn result(&mut self, method: &str, params: &Value, modern: bool) -> Result<Value, Fault> {
        let opening = |more: Value| {
            let capabilities = json!({"tools": {}, "resources": {}, "prompts": {}});
            json::with(
                more,
                json!({"capabilities": capabilities, "instructions": self.tools.fitted(INSTRUCTIONS)}),
            )
        };
        let context = || (self.context)(params);
        let result = match (method, modern) {
            ("initialize", false) => {
                let asked = LEGACY
                    .into_iter()
                    .find(|it| params["protocolVersion"] == *it);
                let version = asked.unwrap_or(LEGACY[0]);
                let result =
                    opening(json!({"protocolVersion": version, "serverInfo": server_info()}));
                self.has_forms =
                    version != LEGACY[2] && confirm::has_forms(&params["capabilities"]);
                Ok(result)
            }
            ("ping", false) => Ok(json!({})),
            ("server/discover", _) => Ok(opening(json!({"supportedVersions": [MODERN]}))),
            ("tools/list", _) => {
                let listings = self.tools.listed().map(|tool| tool.listing(&self.tools));
                Ok(json!({"tools": Vec::from_iter(listings)}))
            }
            ("resources/list", _) => {
                error::without_panic(|| resources::list(context(), &params["cursor"]))
            }
            ("resources/templates/list", _) => Ok(resources::templates()),
            ("resources/read", _) => error::without_panic(|| {
                resources::read(context()?, params["uri"].as_str().unwrap_or(""))
            }),
            ("prompts/list", _) => Ok(resources::prompts()),
            ("prompts/get", _) => error::without_panic(|| {
                resources::prompt(context()?, &params["name"], &params["arguments"])
            }),
            _ => {
                let problem =
                    "there is no such method; this server has tools, resources and prompts";
                return Err(fault(UNKNOWN_METHOD, problem));
            }
        };
        result.map_err(|error| rpc::fault_of(&error, modern))
    }

    fn call(&mut self, message: &Value) -> Result<Response, Fault> {
        let params = &message["params"];
        let tool = self.tools.find(params["name"].as_str().unwrap_or(""));
        let unknown = "there is no such tool; `tools/list` lists them";
        let tool = tool.ok_or_else(|| fault(INVALID_PARAMS, unknown))?;
        let arguments = match &params["arguments"] {
            Value::Null => json!({}),
            given @ Value::Object(_) => given.clone(),
            _ => return Err(fault(INVALID_PARAMS, "`arguments` is not an object")),
        };
        if !params["requestState"].is_null() {
            return self.resume(params).map(Response::Result);
        }
        let has_forms = match rpc::capabilities(message) {
            Value::Null => self.has_forms,
            stated => confirm::has_forms(stated),
        };
        let response = error::without_panic(|| {
            let context = (self.context)(params)?;
            let mut result = tool.call(arguments, &context)?;
            if let Some(questions) = self.questions.as_mut().filter(|_| confirm::is_due(&result)) {
                let asked = has_forms.then(|| questions.ask(&context, tool, message, &result));
                if let Some((key, form)) = asked.flatten() {
                    return Ok(Response::Ask(key, form));
                }
                result = confirm::still_waiting(result, "unavailable");
            }
            let result = json::naming(context.adopted_and_used(), result);
            Ok(Response::Result(tool_result(Ok(result))))
        });
        Ok(response.unwrap_or_else(|error| Response::Result(tool_result(Err(error)))))
    }

    /// Since 2026 the client repeats the call, with the form's answer.
    fn resume(&mut self, params: &Value) -> Result<Value, Fault> {
        let question = self.question(|it| {
            let is_same = |key| it.request["params"][key] == params[key];
            params["requestState"] == it.key && is_same("name") && is_same("arguments")
        });
        let problem = "`requestState` is not that of an open question about this very call; \
            nothing was approved";
        let question = question.ok_or_else(|| fault(INVALID_PARAMS, problem))?;
        Ok(self.settle(&question, &params["inputResponses"]["confirm"]))
    }

    fn question(&mut self, is_it: impl Fn(&Question) -> bool) -> Option<Question> {
        self.questions.as_mut()?.take(is_it)
    }

    fn settle(&self, question: &Question, answer: &Value) -> Value {
        let context = || (self.context)(&question.request["params"]);
        tool_result(error::without_panic(|| question.settle(answer, context()?)))
    }
}

fn server_info() -> Value {
    json!({"name": "memvet", "version": env!("CARGO_PKG_VERSION")})
}

/// A refusal is a result, which the model gets to read, and not an error of the protocol.
fn tool_result(outcome: Result<Value>) -> Value {
    let text = |value: &Value| json!([{"type": "text", "text": json::line(value)}]);
    match outcome {
        Ok(result) => {
            json!({"content": text(&result), "structuredContent": result, "isError": false})
        }
        // Some clients validate structured content even for an error, and hide the message.
        Err(error) => {
            json!({"content": text(&json!({"error": text::presentable(&error)})), "isError": true})
        }
    }
}
