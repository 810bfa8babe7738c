//! Queries whose answers have VaultLedger's shape, for the surfaces that stand in for it.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::commands::memories::recall::Recall;
use super::commands::reading::status::overview;
use super::{Context, operation};
use crate::check::rules::memories::lifecycle::Ageing;
use crate::digest;
use crate::error::Result;
use crate::ledger::history::log::LogRecord;
use crate::ledger::history::store::Store;
use crate::ledger::proposals::Proposal;
use crate::ledger::proposals::list::Summary;
use crate::ledger::status::Overview;
use crate::memory::query::hit::Hit;
use crate::memory::query::recall::Recalled;
use crate::output::json::{data, with};
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::files::Source;
use crate::vault::settings::zones::ZONES;

/// The most bytes of content in one listing, which goes into a model's context.
const MOST_CONTENT: usize = 32 * 1024;
const USUAL_LIMIT: usize = 100;

/// A hit with every key of VaultLedger's, absent or not.
pub fn memory_row(hit: Value) -> Value {
    let is_cut = hit["cut"] == true;
    let state = if is_cut { "truncated" } else { "full" };
    let absent = json!({"id": null, "entity": null, "confidence": null, "supersedes": null, "expires": null, "tags": [], "contentState": state});
    with(absent, hit)
}

/// The memory with this id, if there is one.
pub fn memory(context: &Context, id: Option<&str>) -> Result<Option<Value>> {
    let vault = context.vault()?;
    id.map_or(Ok(None), |id| memory_in(&vault, context, id))
}

pub(super) fn memory_in(vault: &Vault, context: &Context, id: &str) -> Result<Option<Value>> {
    let Some(index) = vault.memories().index(id) else {
        return Ok(None);
    };
    let hit = Hit::of_memory(vault.memories(), index, Ageing::of(vault, &context.clock)?);
    let row = memory_row(data(&hit)?);
    Ok(Some(with(row, json!({"last_referenced": null}))))
}

/// The memory notes that pass the filters in `input`, newest first. Where not all content fits,
/// those with most authority keep theirs.
pub fn newest_memories(context: &Context, input: Value, with_mounts: bool) -> Result<Value> {
    let wants_retired = input["status"] == "retired";
    let recall: Recall = operation::from_json(input)?;
    let is_wanted = |hit: &Hit| match hit.status {
        "entry" | "note" => false,
        "retired" => wants_retired,
        _ => true,
    };
    let (Recalled { mut hits, .. }, notices) = if with_mounts {
        recall.find_with_mounts(context, usize::MAX)?
    } else {
        (recall.find(context, usize::MAX)?, Vec::new())
    };
    hits.retain(is_wanted);
    let mut newest: Vec<usize> = (0..hits.len()).collect();
    newest.stable_sort_by_key(|at| (Reverse(&hits[*at].created), &hits[*at].id));
    let (newest, omitted) = recall.paging.cut(newest, USUAL_LIMIT);
    let mut by_authority = newest.clone();
    by_authority.sort_unstable();
    let mut spent = 0;
    let first_omitted = by_authority.into_iter().find(|at| {
        spent += hits[*at].content.len();
        spent > MOST_CONTENT
    });
    let row = |at: usize| {
        let mut row = json!(hits[at]);
        if first_omitted.is_some_and(|first| at >= first) {
            row = with(row, json!({"content": null, "contentState": "omitted"}));
        }
        memory_row(row)
    };
    let memories: Vec<Value> = newest.into_iter().map(row).collect();
    let mut reply = json!({"memories": memories, "truncated": omitted > 0, "omitted": omitted});
    if !notices.is_empty() {
        reply["notices"] = notices.into();
    }
    data(&reply)
}

/// What `status` says, with VaultLedger's fields in each row too.
pub fn status(context: &Context) -> Result<Value> {
    let vault = context.vault()?;
    let (overview, store) = (overview(context, &vault, None)?, Store::of(&vault)?);
    let approvals = overview.pending_approvals.iter();
    let transactions = overview.recent_transactions.iter();
    let more = json!({
        "zones": zones(&overview),
        "pendingApprovals": approvals.map(|one| approval(&vault, one)).collect::<Vec<_>>(),
        "recentTransactions": transactions.map(|one| transaction(&vault, &store, one)).collect::<Result<Vec<_>>>()?,
    });
    data(&with(json!(overview), more))
}

/// With each zone that VaultLedger reports, empty or not.
pub(super) fn zones(overview: &Overview) -> Value {
    let absent = json!({"trusted": [], "agent": [], "scratch": []});
    with(absent, json!(overview.zones))
}

pub(super) fn approval(vault: &Vault, summary: &Summary) -> Value {
    let op = summary.op.map(|op| op.name()).unwrap_or_default();
    let zone = vault.zones.of(&summary.path);
    let zone = match (op.as_str(), ZONES.iter().find(|row| row.1 == zone)) {
        ("promote", _) => "canonical-promotion".to_owned(),
        ("revise" | "forget" | "retire", _) => format!("canonical-{op}"),
        (_, row) => row.map_or("", |row| row.0).to_owned(),
    };
    let proposal = Proposal::read(&*vault.source, &summary.id).ok();
    let memory = summary.op.and(proposal).and_then(|it| it.change.memory);
    let held = json!({"op": op, "path": summary.path, "id": memory}).to_string();
    let more = json!({"held_operation": held, "zone": zone, "state": "pending", "created_at": summary.created, "resolved_at": null, "stale_reason": null});
    with(json!(summary), more)
}

pub(super) fn transaction(vault: &Vault, store: &Store, record: &LogRecord) -> Result<Value> {
    let (commit, [before, after]) = (&record.commit, record.sides(store)?);
    // VaultLedger has one path for each: the memory's own, and not that of a record or the archive.
    let is_own = |path: &str| {
        record
            .memory_id
            .as_ref()
            .is_some_and(|id| path.contains(id))
    };
    let mut paths = Vec::from_iter(record.paths.iter().map(String::as_str));
    // A move is recorded under its source, and its hash afterwards is that of its destination.
    paths.stable_sort_by_key(|it| {
        (
            !is_own(it),
            it.starts_with(".ledger/"),
            after.is_file(it),
            *it == vault.archive(),
        )
    });
    let path = paths.first().copied().unwrap_or("");
    let destination = paths
        .iter()
        .find(|it| !after.is_file(path) && !before.is_file(it));
    let destination = destination.copied().unwrap_or(path);
    let hash = |files: &dyn Source, path: &str| -> Result<Option<String>> {
        Ok(files.bytes(path)?.map(|bytes| digest::labelled(&bytes)))
    };
    let op = match record.op.as_str() {
        "remember" | "distill" => "create",
        same @ ("create" | "forget" | "delete" | "move") => same,
        "undo" => "revert",
        _ => "revise",
    };
    let more = json!({
        "op": op, "operation": record.op, "path": path,
        "hash_before": hash(&*before, path)?, "hash_after": hash(&*after, destination)?,
        "memory_id": record.memory_id, "commit_sha": commit,
        "approval_id": record.approval_id, "created_at": record.time,
    });
    Ok(with(json!(record), more))
}
