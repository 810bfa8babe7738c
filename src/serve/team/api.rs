//! The JSON API: the registry's operations, each answered as `memvet call` would.

use serde_json::{Value, json};

use super::Admitted;
use crate::digest;
use crate::error::{Code, Error, Exit, Result};
use crate::markdown::link::percent_decoded;
use crate::ops::{self, Access, Definition};
use crate::output::json::{SCHEMA_VERSION, envelope};
use crate::serve::http::{Content, Incoming, MOST_BYTES, Reply, status_of};

pub const PREFIX: &str = "/api/";
const EXIT_CODE: &str = "ledger-exit-code";

pub fn answer(admitted: &Admitted, request: &mut Incoming) -> Result<Reply, Reply> {
    let path = request.path().trim_end_matches('/').to_owned();
    let (name, outcome) = match path.strip_prefix("/api/v1/").unwrap_or("") {
        "health" => {
            request.ensure_method("GET")?;
            let health = json!({"version": env!("CARGO_PKG_VERSION"), "apiVersion": 1, "pid": std::process::id()});
            ("health", Ok(answered(health, Exit::Done)))
        }
        "operations" => {
            request.ensure_method("GET")?;
            ("operations", operations(admitted))
        }
        other => {
            let name = other
                .strip_prefix("operations/")
                .ok_or_else(Reply::no_route)?;
            request.ensure_method("POST")?;
            match served(&percent_decoded(name, "").unwrap_or(name.into())) {
                Ok(definition) => {
                    request.logged.route = format!("api:{}", definition.name.replace(' ', "_"));
                    let input = request.json(MOST_BYTES)?;
                    let key = request.header("idempotency-key");
                    (definition.name, operate(admitted, definition, input, key))
                }
                Err(error) => ("call", Err(error)),
            }
        }
    };
    let (status, exit) = match &outcome {
        Ok(answered) => (200, answered["exit"].to_string()),
        Err(error) => (status_of(error.code), (error.code.exit() as u8).to_string()),
    };
    let data = outcome.map(|mut answered| answered["data"].take());
    Ok(Reply::json(status, envelope(name, data)).with_header(EXIT_CODE, exit))
}

fn served(name: &str) -> Result<&'static Definition> {
    let definition = ops::named(name, Code::NotFound)?;
    if definition.is_local_only {
        let message = format!(
            "`{}` is local only, so no server offers it",
            definition.name
        );
        return Err(Error::new(
            Code::NotFound,
            message,
            "run it on the server's command line",
        ));
    }
    Ok(definition)
}

fn operations(admitted: &Admitted) -> Result<Value> {
    let mut answered = operate(admitted, served("contract")?, json!({}), None)?;
    if let Some(all) = answered["data"]["operations"].as_array_mut() {
        all.retain(|it| it["localOnly"] == false);
    }
    Ok(answered)
}

/// An operation's `data` and its `exit` code, in a form that can be kept for a repeat.
fn answered(data: Value, exit: Exit) -> Value {
    Value::from_iter([("data", data), ("exit", json!(exit as u8))])
}

/// Gives what [`answered`] does.
fn operate(
    admitted: &Admitted,
    definition: &Definition,
    input: Value,
    key: Option<&str>,
) -> Result<Value> {
    let key = key.map(|key| {
        format!(
            "{} {key} {}",
            definition.name,
            digest::short(input.to_string().as_bytes())
        )
    });
    let run = || {
        let context = admitted.server.context_of(admitted.caller.clone())?;
        let answer = definition.call_with_json(input, &context)?;
        Ok(answered(answer.data()?, answer.exit()))
    };
    match definition.access {
        Access::Read => run(),
        _ => admitted.write(key, run),
    }
}

/// A refusal that came before any operation, in the shape of an operation's.
pub fn enveloped(mut refusal: Reply) -> Reply {
    if let Content::Json(body) = &mut refusal.content {
        let said = body["error"]["message"].as_str().unwrap_or("");
        let (message, hint) = said
            .split_once("; ")
            .unwrap_or((said, "correct the request"));
        let retriable = matches!(refusal.status, 408 | 429 | 503);
        let error = json!({"code": body["error"]["code"], "message": message, "retriable": retriable, "hint": hint});
        *body = json!({"schemaVersion": SCHEMA_VERSION, "ok": false, "command": "call", "error": error});
    }
    refusal.with_header(EXIT_CODE, (Exit::Failed as u8).to_string())
}
