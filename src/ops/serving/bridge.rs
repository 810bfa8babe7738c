//! The replies of VaultLedger's bridge, in its shapes.

use serde_json::{Value, json};

use crate::check::rules::drift::Drift;
use crate::error::{Code, Result};
use crate::ledger::change::Op;
use crate::ledger::history::log::{self, LogFilter};
use crate::ledger::history::store::Store;
use crate::ledger::history::undo;
use crate::ledger::proposals::list::Waiting;
use crate::ledger::proposals::{self, held};
use crate::ledger::status::Overview;
use crate::markdown::Note;
use crate::memory::query::conflicts::{self, Ages, ConflictSide};
use crate::memory::query::read;
use crate::memory::write::expiry;
use crate::ops::{Context, vault_ledger};
use crate::output::json::{data, with};
use crate::output::text::revealed;

/// The plugin shows whole lists, and gives up on a reply after five seconds.
const MOST_ROWS: usize = 200;
/// In characters.
const LONGEST_DIFF: usize = 20_000;
const RECENT: usize = 10;

/// Oldest first.
pub fn approvals(context: &Context) -> Result<Value> {
    let vault = context.vault()?;
    let store = Store::of(&vault)?;
    let vault = held::with_missing(&vault, &store)?;
    let row = |id: &String| {
        let one = Waiting::listed(&vault, &store, &context.clock, id);
        let mut row = vault_ledger::approval(&vault, &one.summary);
        // The plugin warns of a `propose_delete`. It would hide the diff of a `propose_move`, and
        // with it the links that the move changes.
        if one.summary.op == Some(Op::Delete) {
            let held = json!({"op": "propose_delete", "path": one.summary.path});
            row["held_operation"] = held.to_string().into();
        }
        let more = json!({"diff": diff(&one), "stale_reason": one.stale_reason});
        if one.summary.op == Some(Op::Undo) {
            row["zone"] = "undo".into();
        }
        with_null_reason(with(row, more))
    };
    let ids = proposals::of_session(&vault, None);
    data(&Vec::from_iter(ids.iter().take(MOST_ROWS).map(row)))
}

/// The plugin says "no reason given" only for null.
fn with_null_reason(mut row: Value) -> Value {
    if row["reason"] == "" {
        row["reason"] = Value::Null;
    }
    row
}

/// The plugin shows nothing else of a proposal's state, so that goes above the diff.
fn diff(one: &Waiting) -> String {
    let stale = one.stale_reason.iter().map(|why| format!("stale: {why}\n"));
    let about = one
        .memory
        .iter()
        .map(|it| format!("memory: {}\ntags: {}\n", it.text, it.tags.join(", ")));
    let warnings = one.warnings.iter();
    let warnings = warnings.map(|it| format!("warning: {}: {}\n", it.path, it.message));
    let mut text = revealed(&String::from_iter(
        stale.chain(about).chain(warnings).chain(one.diff.clone()),
    ));
    if text.chars().count() > LONGEST_DIFF {
        let rest = format!(
            "\n… cut here; `memvet pending {}` shows it all",
            one.summary.id
        );
        let kept = text.chars().take(LONGEST_DIFF - rest.chars().count());
        text = String::from_iter(kept) + &rest;
    }
    text
}

/// Newest first, and only those that can be undone: the plugin offers that for each.
pub fn transactions(context: &Context, filter: &LogFilter, limit: usize) -> Result<Value> {
    let vault = context.vault()?;
    let (store, limit) = (Store::of(&vault)?, limit.min(MOST_ROWS));
    let records = log::records(&vault, &store, filter)?;
    let records = records.filter(|it| !it.as_ref().is_ok_and(|it| undo::FINAL.contains(&&*it.op)));
    let rows = records.take(limit).map(|record| {
        let row = vault_ledger::transaction(&vault, &store, &record?)?;
        data(&with_null_reason(row))
    });
    rows.collect()
}

pub fn status(context: &Context) -> Result<Value> {
    let overview = Overview::of(&context.vault()?, &context.caller, None)?;
    Ok(json!({
        "zones": data(&vault_ledger::zones(&overview))?,
        "mode": overview.mode,
        "pendingApprovals": overview.pending_approvals.len(),
        "recentTransactions": transactions(context, &LogFilter::default(), RECENT)?,
    }))
}

pub fn conflicts(context: &Context) -> Result<Value> {
    let vault = context.vault()?;
    let (open, _) = conflicts::page(&vault, &Ages::as_stated(&context.clock), |mut all| {
        all.truncate(MOST_ROWS);
        (all, 0)
    });
    // An entry is no memory to VaultLedger, so it goes by its place.
    let side = |side: &ConflictSide| -> Result<Value> {
        let entry = || json!({"id": side.name(), "path": side.path, "status": "entry", "created": "", "source": side.path, "last_referenced": null});
        let memory = vault_ledger::memory_in(&vault, context, &side.path)?;
        Ok(memory.unwrap_or_else(|| vault_ledger::memory_row(entry())))
    };
    let rows = open.iter().map(|it| {
        let (a, b) = (it.a.name(), it.b.name());
        let why = String::from_iter(it.reason.iter().map(|reason| format!(": {reason}")));
        let row = json!({
            "id": it.id, "memory_a": a, "memory_b": b,
            "pair_lo": (&a).min(&b), "pair_hi": (&a).max(&b),
            "kind": it.key.as_ref().map_or(it.kind, |_| "value-conflict"),
            "fact_key": it.key, "entity": it.entity,
            "detail": revealed(&format!("\"{}\" or \"{}\"{why}", it.a.text, it.b.text)),
            "value_hash": it.id, "created_at": null, "state": "open", "resolved_at": null,
        });
        data(&json!({"row": row, "memoryA": side(&it.a)?, "memoryB": side(&it.b)?}))
    });
    rows.collect()
}

/// The memories that `sweep` would ask about.
pub fn staleness(context: &Context) -> Result<Value> {
    let vault = &context.vault()?;
    let project = &context.project(vault);
    let doubts = expiry::doubts(&Drift { vault, project }, vault.memories(), &context.clock)?;
    let rows = doubts.iter().take(MOST_ROWS);
    rows.filter_map(|it| vault_ledger::memory_in(vault, context, &it.path).transpose())
        .collect()
}

/// A note's `ledger:` block, or null.
pub fn provenance(context: &Context, path: &str) -> Result<Value> {
    let file = match read::read(&context.settings()?, path, None) {
        Err(error) if error.code == Code::NotText => {
            return data(&json!({"path": path, "ledger": null}));
        }
        file => file?,
    };
    let frontmatter = Note::from_bytes(file.content.into()).frontmatter();
    let block = frontmatter.as_ref().and_then(|it| it.get("ledger"));
    data(&json!({"path": file.path, "ledger": block.filter(|it| it.is_object())}))
}
