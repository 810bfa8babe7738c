//! Adds VaultLedger's result fields to an operation's own, so that its callers work unchanged.

use serde_json::{Value, json};

use super::tool::ToolCall;
use crate::check::rules::memories::lifecycle::Ageing;
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::ledger::history::store::Store;
use crate::ledger::proposals::Proposal;
use crate::memory::query::hit::Hit;
use crate::vault::Vault;
use crate::vault::files::Source;
use crate::vault::settings::zones;

/// A result goes into a model's context.
const MOST_FINDINGS: usize = 100;
const MOST_CONTENT: usize = 32 * 1024;
const USUAL_MEMORIES: u64 = 100;

/// VaultLedger's name for each of our operations that it does not call `revise`.
const OPS: [(&str, &str); 7] = [
    ("remember", "create"),
    ("distill", "create"),
    ("create", "create"),
    ("forget", "forget"),
    ("delete", "delete"),
    ("move", "move"),
    ("undo", "revert"),
];

/// `value` with these fields too.
fn with(mut value: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (value.as_object_mut(), more) {
        fields.extend(more);
    }
    value
}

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

/// A hit with every key of VaultLedger's, absent or not.
fn memory_row(hit: Value) -> Value {
    let state = if hit["cut"] == true {
        "truncated"
    } else {
        "full"
    };
    let absent = json!({"id": null, "entity": null, "confidence": null, "supersedes": null, "expires": null, "tags": [], "contentState": state});
    with(absent, hit)
}

pub fn remembered(call: &ToolCall) -> Result<Value> {
    let outcome = queued(call.data()?);
    let vault = call.context.vault()?;
    let Some(index) = outcome["id"]
        .as_str()
        .and_then(|id| vault.memories().index(id))
    else {
        // It waits for approval, or an entry of the main file says the same.
        let existed = outcome["status"] == "unchanged";
        let absent = json!({"id": null, "existed": existed, "provenance": null});
        return Ok(with(absent, outcome));
    };
    let hit = Hit::of_memory(
        vault.memories(),
        index,
        Ageing::of(&vault, &call.context.clock)?,
    );
    let provenance = with(memory_row(json!(hit)), json!({"last_referenced": null}));
    let existed = outcome["status"] == "unchanged";
    Ok(with(
        outcome,
        json!({"status": hit.status, "existed": existed, "provenance": provenance}),
    ))
}

pub fn distilled(call: &ToolCall) -> Result<Value> {
    if call.input["from"] == json!([]) {
        let hint = "give the ids of the memories that it was drawn from";
        return Err(Error::new(
            Code::InvalidSource,
            "there are no sources",
            hint,
        ));
    }
    call.data().map(queued)
}

pub fn recalled(call: &ToolCall) -> Result<Value> {
    // An undone memory leaves no note behind.
    if call.input["status"] == "reverted" {
        return Ok(json!({"memories": [], "truncated": false, "omitted": 0}));
    }
    let ranked = call
        .input
        .get("query")
        .or(call.input.get("budget"))
        .is_some();
    let mut data = if ranked { call.data()? } else { listed(call)? };
    rows(&mut data["memories"]).for_each(|hit| *hit = memory_row(hit.take()));
    Ok(data)
}

/// Memories alone, newest first. They come by authority, which is how the room for content is spent.
fn listed(call: &ToolCall) -> Result<Value> {
    let limit = call.input["limit"].as_u64().unwrap_or(USUAL_MEMORIES);
    let mut all = call.data_for(with(call.input.clone(), json!({"limit": u32::MAX})))?;
    let is_wanted = |hit: &Value| match hit["status"].as_str() {
        Some("entry" | "note") => false,
        Some("retired") => call.input["status"] == "retired",
        _ => true,
    };
    let mut hits: Vec<(usize, Value)> = rows(&mut all["memories"])
        .map(Value::take)
        .filter(is_wanted)
        .enumerate()
        .collect();
    let newest_first = |(_, a): &(usize, Value), (_, b): &(usize, Value)| {
        b["created"]
            .as_str()
            .cmp(&a["created"].as_str())
            .then(a["id"].as_str().cmp(&b["id"].as_str()))
    };
    hits.sort_by(newest_first);
    let omitted = hits.drain(hits.len().min(limit as usize)..).count();
    hits.sort_unstable_by_key(|(authority, _)| *authority);
    let mut spent = 0;
    for (_, hit) in &mut hits {
        spent += hit["content"].as_str().map_or(0, str::len);
        if spent > MOST_CONTENT {
            *hit = with(
                hit.take(),
                json!({"content": null, "contentState": "omitted"}),
            );
        }
    }
    hits.sort_by(newest_first);
    let memories: Vec<Value> = hits.into_iter().map(|(_, hit)| hit).collect();
    Ok(json!({"memories": memories, "truncated": omitted > 0, "omitted": omitted}))
}

pub fn replaced(call: &ToolCall) -> Result<Value> {
    let mut input = call.input.clone();
    let mut replacements = input
        .as_object_mut()
        .and_then(|input| input.remove("replacements"))
        .unwrap_or_default();
    let mut column = |key: &str, usual: Value| -> Vec<Value> {
        rows(&mut replacements)
            .map(|one| one.get(key).unwrap_or(&usual).clone())
            .collect()
    };
    let columns = json!({"old": column("old_text", Value::Null), "new": column("new_text", Value::Null), "count": column("expected_occurrences", 1.into())});
    call.data_for(with(input, columns)).map(queued)
}

pub fn checked(call: &ToolCall) -> Result<Value> {
    let mut report = call.data()?;
    let findings = report["findings"].as_array_mut();
    let omitted = findings.map_or(0, |findings| {
        findings.drain(findings.len().min(MOST_FINDINGS)..).count()
    });
    Ok(with(report, json!({"omitted": omitted})))
}

pub fn status(call: &ToolCall) -> Result<Value> {
    let mut status = call.data()?;
    let vault = Vault::settings_only(&call.context.root(None)?)?;
    let store = Store::of(&vault)?;
    status["zones"] = with(
        json!({"trusted": [], "agent": [], "scratch": []}),
        status["zones"].take(),
    );
    rows(&mut status["pendingApprovals"]).for_each(|row| *row = approval(&vault, row.take()));
    for row in rows(&mut status["recentTransactions"]) {
        *row = transaction(&store, row.take())?;
    }
    Ok(status)
}

fn approval(vault: &Vault, row: Value) -> Value {
    let (id, op, path) = (
        row["id"].as_str().unwrap_or(""),
        row["op"].as_str().unwrap_or(""),
        row["path"].as_str().unwrap_or(""),
    );
    let zone = match op {
        "promote" => "canonical-promotion".to_owned(),
        "revise" | "forget" | "retire" => format!("canonical-{op}"),
        _ => zones::ZONES
            .iter()
            .find(|(_, zone)| *zone == vault.zones.of(path))
            .map_or("", |(name, _)| name)
            .to_owned(),
    };
    let memory = Proposal::read(&*vault.source, id)
        .ok()
        .and_then(|proposal| proposal.change.memory);
    let held = json!({"op": op, "path": path, "id": memory.filter(|_| !op.is_empty())}).to_string();
    let more = json!({"held_operation": held, "zone": zone, "state": "pending", "created_at": row["created"], "resolved_at": null, "stale_reason": null});
    with(row, more)
}

fn transaction(store: &Store, row: Value) -> Result<Value> {
    let commit = row["commit"].as_str().unwrap_or("");
    let paths: Vec<&str> = row["paths"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect();
    let side =
        |revision: &str| Ok::<_, Error>(store.files_at(store.repo.commit(revision)?.as_ref()));
    let (before, after) = (side(&format!("{commit}~"))?, side(commit)?);
    // A move is recorded under its source, and its hash afterwards is that of its destination.
    let source = paths.iter().find(|path| !after.is_file(path));
    let path = *source.or(paths.first()).unwrap_or(&"");
    let destination = source.and(paths.iter().find(|path| !before.is_file(path)));
    let hash = |files: &dyn Source, path: &str| -> Result<Option<String>> {
        Ok(files.bytes(path)?.map(|bytes| digest::labelled(&bytes)))
    };
    let op = OPS
        .iter()
        .find(|(ours, _)| row["op"] == *ours)
        .map_or("revise", |(_, theirs)| theirs);
    let more = json!({
        "op": op, "operation": row["op"], "path": path, "hash_before": hash(&*before, path)?, "hash_after": hash(&*after, destination.unwrap_or(&path))?,
        "memory_id": row["memoryId"], "commit_sha": commit, "approval_id": row["approvalId"], "created_at": row["time"],
    });
    Ok(with(row, more))
}
