//! Adds VaultLedger's result fields to an operation's own, so that its callers work unchanged.

use serde_json::{Value, json};

use super::tool::ToolCall;
use crate::error::{Code, Error, Result};
use crate::ops::vault_ledger;
use crate::output::json::with;

/// A result goes into a model's context.
const MOST_FINDINGS: usize = 100;

fn rows(value: &mut Value) -> impl Iterator<Item = &mut Value> {
    value.as_array_mut().into_iter().flatten()
}

pub fn queued(outcome: Value) -> Value {
    let queued = outcome["status"] == "queued";
    with(outcome, json!({"queued": queued}))
}

/// With `flag` saying whether it has happened.
pub fn done(call: &ToolCall, flag: &str) -> Result<Value> {
    let outcome = queued(call.data()?);
    let done = outcome["queued"] == false;
    Ok(with(outcome, json!({flag: done})))
}

pub fn remembered(call: &ToolCall) -> Result<Value> {
    let outcome = queued(call.data()?);
    let existed = outcome["status"] == "unchanged";
    let Some(memory) = vault_ledger::memory(call.context, outcome["id"].as_str())? else {
        // It waits for approval, or an entry of the main file says the same.
        let absent = json!({"id": null, "existed": existed, "provenance": null});
        return Ok(with(absent, outcome));
    };
    let more = json!({"status": memory["status"], "existed": existed, "provenance": memory});
    Ok(with(outcome, more))
}

pub fn distilled(call: &ToolCall) -> Result<Value> {
    if call.input["from"] == json!([]) {
        let hint = "give the ids of the memories that it was drawn from";
        let message = "there are no sources";
        return Err(Error::new(Code::InvalidSource, message, hint));
    }
    call.data().map(queued)
}

pub fn recalled(call: &ToolCall) -> Result<Value> {
    // An undone memory leaves no note behind.
    if call.input["status"] == "reverted" {
        return Ok(json!({"memories": [], "truncated": false, "omitted": 0}));
    }
    if [
        "query", "budget", "file", "like", "notes", "receipt", "verify",
    ]
    .iter()
    .all(|key| matches!(call.input[key], Value::Null | Value::Bool(false)))
    {
        return vault_ledger::newest_memories(call.context, call.input.clone(), true);
    }
    let mut data = call.data()?;
    rows(&mut data["memories"]).for_each(|hit| *hit = vault_ledger::memory_row(hit.take()));
    Ok(data)
}

pub fn replaced(call: &ToolCall) -> Result<Value> {
    let mut input = call.input.clone();
    let removed = input
        .as_object_mut()
        .and_then(|it| it.remove("replacements"));
    let mut replacements = removed.unwrap_or_default();
    let mut column = |key: &str, usual: Value| -> Vec<Value> {
        rows(&mut replacements)
            .map(|one| one.get(key).unwrap_or(&usual).clone())
            .collect()
    };
    let columns = json!({"old": column("old_text", Value::Null), "new": column("new_text", Value::Null), "count": column("expected_occurrences", 1.into())});
    call.data_for(with(input, columns)).map(queued)
}

pub fn checked(call: &ToolCall) -> Result<Value> {
    call.data_for(with(call.input.clone(), json!({"limit": MOST_FINDINGS})))
}
