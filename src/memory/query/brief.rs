//! Gathers what a session should start with, most urgent first.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::conflicts::{self, Ages, ListedConflict};
use super::hit::{self, Hit};
use super::tokens;
use crate::check::finding::redacted_excerpt;
use crate::check::rules::drift::{self, Drift};
use crate::check::rules::memories::lifecycle::Ageing;
use crate::check::{self, Finding, Policy, Report, Verdict, secret};
use crate::clock::Clock;
use crate::error::{Code, Result};
use crate::ledger::account::Account;
use crate::ledger::change::Op;
use crate::ledger::proposals::{self, Proposal};
use crate::markdown::date::{self, DateValue};
use crate::project::Project;
use crate::sort::StableSort;
use crate::vault::memories::Memories;
use crate::vault::memories::note::MemoryStatus;
use crate::vault::profile::layout::FileRole;
use crate::vault::settings::Class;
use crate::vault::settings::role::Role;
use crate::vault::{Vault, path};

/// Of findings, proposals and conflicts, so that none of them crowds out the facts.
const MOST_OF_A_KIND: usize = 5;
const MOST_FACTS: usize = 200;
const MOST_LINES: usize = 100;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Briefing {
    pub health: Health,
    /// The first that are more than advice.
    pub findings: Vec<Finding>,
    /// The worst of the advice about what is no longer true of the code.
    pub drift: Vec<Finding>,
    pub pending: Vec<WaitingProposal>,
    pub conflicts: Vec<ListedConflict>,
    pub canonical: Vec<Hit>,
    pub daily: Option<Daily>,
    pub estimated_tokens: usize,
    pub truncated: bool,
    /// How many items and lines were left out.
    pub omitted: usize,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Health {
    /// Of the memory files, as `check` judges them. `check` judges the other notes too.
    pub verdict: Verdict,
    pub entries: usize,
    pub memories: usize,
    /// How many proposals wait, and how many conflicts are open.
    pub pending: usize,
    pub conflicts: usize,
    /// How many findings of the guard say that memory is lost. With any, the verdict is `breach`.
    pub losses: usize,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct WaitingProposal {
    pub id: String,
    pub op: Op,
    pub path: String,
    pub reason: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Daily {
    pub path: String,
    /// Its end, if not all of it fits.
    pub content: String,
}

/// The briefing, and all the findings of drift.
pub fn of(vault: &Vault, project: &Project, clock: &Clock) -> Result<(Briefing, Vec<Finding>)> {
    let policy = Policy::of(vault)?;
    let (checked, memories) = check::run_on_memory(vault, project, &policy, clock)?;
    let dead = checked.findings.iter().filter(|it| drift::is_drift(it));
    let dead = Vec::from_iter(dead.cloned());
    let report = Report::new(vault, checked)?;
    let (pending, conflicts) = (
        pending(vault),
        conflicts::list(vault, &Ages::as_stated(clock)),
    );
    let current = Vec::from_iter(memories.current());
    let health = Health {
        verdict: report.verdict,
        entries: report.entries,
        memories: current.len(),
        pending: pending.len(),
        conflicts: conflicts.len(),
        losses: 0,
    };
    let (mut advice, gating): (Vec<_>, Vec<_>) =
        (report.findings.into_iter()).partition(|it| it.class == Class::Advice);
    advice.retain(drift::is_drift);
    drift::worst_first(vault, &mut advice);
    let findings = gating.into_iter().map(|finding| Finding {
        related: Vec::new(),
        ..finding
    });
    let mut omitted = 0;
    let canonical = at_most(MOST_FACTS, canonical(&memories, current), &mut omitted);
    let briefing = Briefing {
        health,
        findings: at_most(MOST_OF_A_KIND, findings.collect(), &mut omitted),
        drift: at_most(MOST_OF_A_KIND, advice, &mut omitted),
        pending: at_most(MOST_OF_A_KIND, pending, &mut omitted),
        conflicts: at_most(MOST_OF_A_KIND, conflicts, &mut omitted),
        canonical: hits(
            &Drift { vault, project },
            &memories,
            &canonical,
            Ageing::of(vault, clock)?,
        ),
        daily: last_daily(vault, clock, &mut omitted),
        estimated_tokens: 0,
        truncated: omitted > 0,
        omitted,
    };
    Ok((briefing, dead))
}

/// What the vault at `root` has lost. Without git, nothing is known of its past.
pub fn losses(root: &Path, role: Option<&Arc<Role>>, clock: &Clock) -> Result<Vec<Finding>> {
    match Account::of(root, clock).and_then(|it| it.losses(role)) {
        Err(error) if error.code == Code::GitMissing => Ok(Vec::new()),
        losses => losses,
    }
}

fn at_most<T>(most: usize, mut items: Vec<T>, omitted: &mut usize) -> Vec<T> {
    *omitted += items.len().saturating_sub(most);
    items.truncate(most);
    items
}

/// Newest first.
fn canonical(memories: &Memories, mut current: Vec<usize>) -> Vec<usize> {
    current.retain(|index| memories.all[*index].status == MemoryStatus::Canonical);
    current.stable_sort_by_key(|index| (Reverse(memories.all[*index].created), *index));
    current
}

fn hits(drift: &Drift, memories: &Memories, indices: &[usize], ageing: Ageing) -> Vec<Hit> {
    if indices.is_empty() {
        return Vec::new();
    }
    let contests = hit::contests(drift.vault);
    let hit = |index: &usize| {
        Hit::of_memory(memories, *index, ageing)
            .doubted(|| drift.in_memory(&memories.all[*index]))
            .among(&contests, hit::ALL_LINES)
    };
    indices.iter().map(hit).collect()
}

fn pending(vault: &Vault) -> Vec<WaitingProposal> {
    let all = proposals::all(vault).into_iter();
    all.filter_map(|(_, proposal)| waiting(vault, proposal?))
        .collect()
}

/// None for a proposal that touches the excluded zone.
fn waiting(vault: &Vault, proposal: Proposal) -> Option<WaitingProposal> {
    let edits = &proposal.change.edits;
    let is_hidden = |file: &str| vault.zones.excludes(file) && !file.starts_with(".ledger/");
    (!edits.iter().any(|edit| is_hidden(&edit.path))).then(|| WaitingProposal {
        path: edits
            .first()
            .map(|edit| edit.path.clone())
            .unwrap_or_default(),
        op: proposal.change.op,
        reason: redacted_excerpt(&proposal.request.reason),
        id: proposal.id.clone(),
    })
}

fn last_daily(vault: &Vault, clock: &Clock, omitted: &mut usize) -> Option<Daily> {
    let day = |file: &str| match date::leading(path::name(file))?.value {
        DateValue::Valid(day)
            if day <= clock.today() && vault.layout.role(file) == Some(FileRole::Daily) =>
        {
            Some(day)
        }
        _ => None,
    };
    let files = vault.guarded_files().into_iter();
    let (_, path) = files.filter_map(|file| Some((day(&file)?, file))).max()?;
    let note = vault.note(&path).ok()?;
    let masked = secret::redacted(&note.text[note.body..]);
    let lines: Vec<&str> = masked
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let skipped = lines.len().saturating_sub(MOST_LINES);
    *omitted += skipped;
    Some(Daily {
        path,
        content: lines[skipped..].join("\n"),
    })
}

impl Briefing {
    /// With these [`losses`] before all else.
    pub fn with_losses(mut self, losses: Vec<Finding>) -> Briefing {
        self.health.losses = losses.len();
        if !losses.is_empty() {
            self.health.verdict = Verdict::Breach;
        }
        let short = |loss| Finding {
            related: Vec::new(),
            ..loss
        };
        let all = losses.into_iter().map(short).chain(self.findings).collect();
        self.findings = at_most(MOST_OF_A_KIND, all, &mut self.omitted);
        self.truncated = self.omitted > 0;
        self
    }

    /// How many things it could do without.
    pub fn items(&self) -> usize {
        let lines = self.daily.iter().flat_map(|it| it.content.lines()).count();
        let waiting = self.pending.len() + self.conflicts.len();
        self.findings.len() + self.drift.len() + waiting + self.canonical.len() + lines
    }

    /// With no fact, and no line of the daily note, longer than `longest` tokens.
    pub fn within(mut self, longest: usize) -> Briefing {
        self.canonical = self.canonical.iter().map(|it| it.within(longest)).collect();
        let shorten = |line: &str| match tokens::start(line, longest) {
            start if start.len() < line.len() => format!("{start}…"),
            whole => whole.to_owned(),
        };
        if let Some(daily) = &mut self.daily {
            let lines: Vec<String> = daily.content.lines().map(shorten).collect();
            daily.content = lines.join("\n");
        }
        self
    }

    /// With only the `count` most urgent of them.
    pub fn first(&self, count: usize) -> Briefing {
        fn take<T: Clone>(items: &[T], left: &mut usize) -> Vec<T> {
            let taken = items.len().min(*left);
            *left -= taken;
            items[..taken].to_vec()
        }
        let mut left = count;
        let omitted = self.omitted + self.items().saturating_sub(count);
        Briefing {
            health: self.health.clone(),
            findings: take(&self.findings, &mut left),
            pending: take(&self.pending, &mut left),
            conflicts: take(&self.conflicts, &mut left),
            drift: take(&self.drift, &mut left),
            canonical: take(&self.canonical, &mut left),
            daily: self.daily.as_ref().filter(|_| left > 0).map(|daily| {
                let lines: Vec<&str> = daily.content.lines().collect();
                Daily {
                    path: daily.path.clone(),
                    content: lines[lines.len().saturating_sub(left)..].join("\n"),
                }
            }),
            estimated_tokens: 0,
            truncated: omitted > 0,
            omitted,
        }
    }
}
