//! What `sweep` forgets, and what it asks a person or an agent to look at again.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::check::finding::redacted_excerpt;
use crate::check::rules::drift::Drift;
use crate::check::rules::memories::lifecycle::{self, Ageing};
use crate::clock::Clock;
use crate::error::Result;
use crate::ledger::change::view::view_id;
use crate::vault::memories::Memories;
use crate::vault::memories::note::{self, MemoryStatus};
use crate::vault::settings::config_json::Config;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Doubt {
    /// The memory's id, or its path.
    pub id: String,
    pub path: String,
    pub reason: String,
    /// What it says, cut short.
    pub text: String,
    /// What `reconfirm --shown` takes. Null for another system's note, which memvet leaves alone.
    pub view_id: Option<String>,
}

/// The ids of the scratch whose time is up. One that supersedes another stays: forgetting it would
/// bring back a fact that is known to be outdated.
pub fn expired(memories: &Memories, ageing: Ageing) -> Vec<String> {
    let successors: HashSet<usize> = (0..memories.all.len())
        .filter(|old| memories.all[*old].status != MemoryStatus::Forgotten)
        .filter_map(|old| memories.successor(old))
        .collect();
    let is_expired = |index: &usize| {
        let memory = &memories.all[*index];
        memory.status == MemoryStatus::Scratch
            && memory
                .expiry(ageing.scratch_days)
                .is_some_and(|expiry| expiry <= ageing.now)
            && !(successors.contains(index) && memories.is_current(*index))
    };
    (0..memories.all.len())
        .filter(is_expired)
        .map(|index| memories.all[index].name().to_owned())
        .collect()
}

/// The stale memories, and the working ones that nobody has confirmed for `stalenessDays`.
pub fn doubts(drift: &Drift, memories: &Memories, clock: &Clock) -> Result<Vec<Doubt>> {
    let ageing = Ageing::of(drift.vault, clock)?;
    let idle_days = Config::read(&*drift.vault.source)?.staleness_days;
    let doubt = |index: usize| {
        let memory = &memories.all[index];
        let since = memory
            .confirmed
            .or(memory.created)
            .and_then(|time| note::days_after(time, idle_days));
        let is_idle = memory.is_own()
            && memory.status == MemoryStatus::Working
            && memories.is_current(index)
            && since.is_some_and(|since| since <= ageing.now);
        let stale = lifecycle::why_stale(memories, index, ageing)
            .into_iter()
            .next();
        let drifted = || {
            let found = memories
                .is_current(index)
                .then(|| drift.in_memory(memory))?;
            found.into_iter().next().map(|finding| finding.message)
        };
        let reason = stale
            .or_else(drifted)
            .or(is_idle.then(|| format!("nobody has confirmed it for {idle_days} days")))?;
        Some(Doubt {
            id: memory.name().to_owned(),
            path: memory.path.clone(),
            reason,
            text: redacted_excerpt(memory.content()),
            view_id: memory.is_own().then(|| view_id(&memory.note.text)),
        })
    };
    Ok((0..memories.all.len()).filter_map(doubt).collect())
}
