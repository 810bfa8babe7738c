//! Cuts a stretch of a history into steps, each of which is taken into account as one change.

use std::collections::HashSet;

use crate::clock::Clock;
use crate::error::Result;
use crate::git::{BranchMove, Commit, Oid, Walk};
use crate::ledger::history::message::{self, Message};
use crate::ledger::history::store::Store;

/// The transactions that add to the memory, and that memvet acknowledges.
const ADDING: [&str; 4] = ["add", "append", "remember", "distill"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    /// It claims to be a transaction that adds. Many in a row make one step.
    Addition {
        is_acknowledged: bool,
    },
    /// It claims to be any other transaction.
    Transaction,
    ByHand {
        is_pulled: bool,
    },
    /// What it drops was dropped by neither parent, so nobody allowed that.
    Merge,
}

/// What decides whether a commit was made in this session.
pub struct Recency<'a> {
    pub clock: &'a Clock,
    /// With no session, the day stands for one.
    pub in_session: bool,
    /// The commits that were made here. `None` if that cannot be told.
    pub local: Option<HashSet<Oid>>,
}

impl Recency<'_> {
    pub fn kind(&self, commit: &Commit) -> StepKind {
        let message = Message::parse(&commit.message);
        let is_pulled = self
            .local
            .as_ref()
            .is_some_and(|it| !it.contains(&commit.oid));
        match message.get(message::OP) {
            _ if commit.parents.len() > 1 => StepKind::Merge,
            Some(op) if ADDING.contains(&op) => StepKind::Addition {
                is_acknowledged: !is_pulled
                    && (self.in_session || self.clock.is_today(commit.time)),
            },
            Some(_) => StepKind::Transaction,
            None => StepKind::ByHand { is_pulled },
        }
    }

    /// `commits` are oldest first.
    pub fn steps<'c>(&self, commits: &'c [Commit]) -> Vec<(StepKind, &'c [Commit])> {
        let mut steps: Vec<(StepKind, &[Commit])> = Vec::new();
        for (index, commit) in commits.iter().enumerate() {
            let kind = self.kind(commit);
            match steps.last_mut() {
                Some((last @ StepKind::Addition { .. }, run))
                    if *last == kind && commit.parents.first() == Some(&commits[index - 1].oid) =>
                {
                    *run = &commits[index - run.len()..=index];
                }
                _ => steps.push((kind, &commits[index..=index])),
            }
        }
        steps
    }
}

/// The commits that `moves` made. A transaction lands in one move with the edits that it found,
/// which `commits` then has as its parent.
pub fn made_here(moves: &[BranchMove], commits: &[Commit]) -> HashSet<Oid> {
    let mut made = HashSet::from_iter(moves.iter().filter_map(BranchMove::new_commit));
    let starts: HashSet<&Oid> = moves.iter().flat_map(|it| &it.from).collect();
    for commit in commits {
        if made.contains(&commit.oid) {
            made.extend(
                commit
                    .parents
                    .first()
                    .filter(|it| !starts.contains(it))
                    .cloned(),
            );
        }
    }
    made
}

/// The commits after `known` up to `tip`, oldest first.
pub fn between(store: &Store, known: Option<&Oid>, tip: &Oid) -> Result<Vec<Commit>> {
    if known == Some(tip) {
        return Ok(Vec::new());
    }
    let walk = Walk {
        after: known,
        exact_order: true,
        ..Walk::default()
    };
    let mut commits = Vec::from_iter(store.repo.log(tip, &walk)?);
    commits.reverse();
    Ok(commits)
}

/// The newest commit that is not one of today's additions.
pub fn before_todays_additions(store: &Store, clock: &Clock) -> Result<Option<Commit>> {
    let recency = Recency {
        clock,
        in_session: false,
        local: None,
    };
    let is_older = |it: &Commit| {
        recency.kind(it)
            != StepKind::Addition {
                is_acknowledged: true,
            }
    };
    match store.head()? {
        Some(head) if !is_older(&head) => {
            Ok(store.repo.log(&head.oid, &Walk::default())?.find(is_older))
        }
        head => Ok(head),
    }
}
