//! All that needs a person, as one ranked list.

use schemars::JsonSchema;
use serde::Serialize;

use super::candidate::day_of;
use super::conflicts::{self, Ages, ConflictSide, urgency};
use crate::check::finding::redacted_excerpt;
use crate::check::{Finding, shares};
use crate::clock::{self, Clock};
use crate::ledger::proposals::list;
use crate::memory::write::expiry::Doubt;
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::memories::Memories;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MatterKind {
    Loss,
    Unloaded,
    Conflict,
    Proposal,
    Stale,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Matter {
    pub kind: MatterKind,
    /// Of the conflict, proposal or memory; else the file.
    pub id: String,
    /// What is the matter, on a line or two.
    pub summary: String,
    pub age_days: Option<i32>,
    /// How many memories were distilled from it.
    pub dependants: usize,
    /// The command that deals with it. For a conflict, it keeps the later side.
    pub next: String,
}

impl Matter {
    pub fn title(&self) -> String {
        format!("{} {}", format!("{:?}", self.kind).to_lowercase(), self.id)
    }

    pub fn question(&self) -> &'static str {
        match self.kind {
            MatterKind::Loss => "Was this meant to go?",
            MatterKind::Unloaded => "What could move out of it?",
            MatterKind::Conflict => "Which of them holds, and why?",
            MatterKind::Proposal => "What do you think of it?",
            MatterKind::Stale => "Does it still hold?",
        }
    }
}

/// What the agent has lost or cannot see comes first, and then the most [urgent](urgency).
pub fn of(
    vault: &Vault,
    clock: &Clock,
    losses: &[Finding],
    memories: &Memories,
    doubts: &[Doubt],
) -> Vec<Matter> {
    let matter = |kind, id: &str, summary, next: &str| Matter {
        kind,
        id: id.to_owned(),
        summary,
        age_days: None,
        dependants: 0,
        next: format!("memvet {next}"),
    };
    let lost = losses
        .iter()
        .map(|it| matter(MatterKind::Loss, &it.path, it.message.clone(), "restore"));
    let mut all = Vec::from_iter(lost);
    if let Some(load) = shares::of(vault).filter(|it| it.used > it.limit)
        && let Some((main, host)) = vault.layout.main.as_ref().zip(load.host)
    {
        let summary = format!(
            "it has {} {}, and {host} loads {}",
            load.used, load.unit, load.limit
        );
        all.push(matter(MatterKind::Unloaded, main, summary, "fix --fit 70%"));
    }
    let first = all.len();
    for conflict in conflicts::list(vault, &Ages::from_history(clock)) {
        let side = |it: &ConflictSide| format!("{}: {}", it.name(), it.text);
        let summary = format!("{}\n{}", side(&conflict.a), side(&conflict.b));
        let next = format!(
            "conflicts resolve {} --keep {}",
            conflict.id,
            conflict.b.name()
        );
        all.push(Matter {
            age_days: conflict.age_days,
            dependants: conflict.dependants,
            ..matter(MatterKind::Conflict, &conflict.id, summary, &next)
        });
    }
    for one in list::summaries(vault, None)
        .into_iter()
        .filter(|it| !it.held)
    {
        let op = one.op.map(|it| it.name()).unwrap_or_default();
        let summary = format!(
            "{} wants to {op} {}: {}",
            one.actor,
            one.path,
            redacted_excerpt(&one.reason)
        );
        let age_days = clock::moment(&one.created).and_then(|it| clock.days_since(it.date()));
        all.push(Matter {
            age_days,
            ..matter(
                MatterKind::Proposal,
                &one.id,
                summary,
                &format!("pending {}", one.id),
            )
        });
    }
    let dependants = memories.dependants();
    for (doubt, memory) in doubts
        .iter()
        .filter_map(|it| Some((it, memories.at(&it.path)?)))
    {
        let summary = format!("{}\n{}", doubt.text, doubt.reason);
        let command = if memory.is_own() { "reconfirm" } else { "read" };
        all.push(Matter {
            age_days: memory
                .confirmed
                .or(memory.created)
                .and_then(|it| clock.days_since(day_of(it))),
            dependants: dependants.get(&*doubt.path).copied().unwrap_or(0),
            ..matter(
                MatterKind::Stale,
                &doubt.id,
                summary,
                &format!("{command} {}", doubt.id),
            )
        });
    }
    all[first..].stable_sort_by_key(|it| urgency(it.age_days, it.dependants));
    all
}
