//! The routes of VaultLedger's bridge, so that its Obsidian plugin works unchanged.

use serde_json::{Value, json};

use super::Server;
use super::http::{Incoming, Reply};
use crate::error::{Code, Error, Result};
use crate::ledger::history::log::LogFilter;
use crate::ops::serving::bridge;
use crate::ops::vault_ledger;

const MOST_BYTES: u64 = 16 * 1024;
const USUAL_TRANSACTIONS: usize = 20;

/// For `POST /COLLECTION/ID/VERB`: the operation, its key for the id, and the flag of the reply.
const DECISIONS: [([&str; 2], [&str; 3]); 4] = [
    (["approvals", "approve"], ["approve", "ids", "applied"]),
    (["approvals", "reject"], ["reject", "ids", "rejected"]),
    (
        ["conflicts", "resolve"],
        ["conflicts resolve", "id", "resolved"],
    ),
    (
        ["conflicts", "dismiss"],
        ["conflicts dismiss", "id", "dismissed"],
    ),
];

pub fn answer(server: &Server, request: &mut Incoming) -> Result<Reply, Reply> {
    let body = request.json(MOST_BYTES)?;
    let route = Vec::from_iter(request.path().split('/').skip(1));
    let reply = match (request.method(), route.as_slice()) {
        ("GET", [name]) => list(server, name, request)?.ok_or_else(Reply::no_route)?,
        ("POST", ["undo"]) => undo(server, body["target"].as_str().unwrap_or(""))?,
        ("POST", [collection, id, verb]) => {
            let decision = DECISIONS.iter().find(|row| row.0 == [*collection, *verb]);
            let (_, [operation, key, flag]) = decision.ok_or_else(Reply::no_route)?;
            once(server, request.path(), || {
                let outcome = applied(server.call(operation, json!({*key: id}))?);
                outcome.map(|_| json!({*flag: true}))
            })?
        }
        _ => return Err(Reply::no_route()),
    };
    Ok(Reply::json(200, reply))
}

fn list(server: &Server, name: &str, request: &Incoming) -> Result<Option<Value>> {
    let context = &server.context()?;
    let [session, entity, status, tag, limit, path] =
        ["session", "entity", "status", "tag", "limit", "path"].map(|key| request.parameter(key));
    Ok(Some(match name {
        "approvals" => bridge::approvals(context)?,
        "conflicts" => bridge::conflicts(context)?,
        "staleness" => bridge::staleness(context)?,
        "status" => bridge::status(context)?,
        "provenance" => {
            let lacking = || Error::usage("no note is named", "add `?path=`");
            bridge::provenance(context, &path.ok_or_else(lacking)?)?
        }
        "transactions" => {
            let limit = limit.map_or(Ok(USUAL_TRANSACTIONS), |it| it.parse());
            let limit =
                limit.map_err(|_| Error::usage("`limit` is no number", "give one like 20"))?;
            let filter = LogFilter {
                session: session.as_deref(),
                entity: entity.as_deref(),
                ..LogFilter::default()
            };
            bridge::transactions(context, &filter, limit)?
        }
        // An undone memory leaves no note behind.
        "memories" if status.as_deref() == Some("reverted") => json!([]),
        "memories" => {
            let input = json!({"entity": entity, "status": status, "tag": tag});
            // The plugin can open only the notes of its own vault.
            vault_ledger::newest_memories(context, input, false)?["memories"].take()
        }
        _ => return Ok(None),
    }))
}

fn undo(server: &Server, target: &str) -> Result<Value> {
    // `last` would be another transaction when the request is repeated.
    if target.is_empty() || target == "last" {
        let hint = "send {\"target\": ID}, with a transaction's id or `session:ID`";
        return Err(Error::usage("the request names nothing to undo", hint));
    }
    once(server, &format!("/undo/{target}"), || {
        let undone = applied(server.call("undo", json!({"target": target}))?)?;
        let id = &undone["txnId"];
        let commit = server
            .call("why", json!({"target": id}))
            .unwrap_or_default()["commit"]
            .take();
        if !target.starts_with("session:") {
            return Ok(json!({"revertSha": commit, "revertTxnId": id}));
        }
        let each = undone["undoes"].as_array().into_iter().flatten();
        let each = each.map(|id| json!({"txnId": id, "revertSha": commit}));
        Ok(json!({"reverted": Vec::from_iter(each)}))
    })
}

/// The plugin would report a write that waits for git as done.
fn applied(outcome: Value) -> Result<Value> {
    if outcome["status"] != "queued" {
        return Ok(outcome);
    }
    let message = "git is busy in the vault, so nothing was changed yet";
    let hint = "it waits in the approval queue; approve it there once git is free";
    let mut error = Error::new(Code::GitBusy, message, hint);
    error.retriable = false;
    Err(error)
}

/// The plugin repeats a request after five seconds. That the first has done the job is no failure.
fn once(server: &Server, key: &str, write: impl FnOnce() -> Result<Value>) -> Result<Value> {
    server.writes.run(key, |earlier| {
        write().or_else(|error| match error.code {
            Code::NotFound | Code::AlreadyReverted | Code::AlreadyClosed => earlier.ok_or(error),
            _ => Err(error),
        })
    })
}
