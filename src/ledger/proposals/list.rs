//! The proposals that wait, as a reader may see them. One that was tampered with, or that names an
//! excluded path, shows its id and nothing of what it holds.

use schemars::JsonSchema;
use serde::Serialize;

use super::Proposal;
use crate::check::Finding;
use crate::clock::Clock;
use crate::digest;
use crate::error::{Code, Result};
use crate::ledger::change::plan::IfStale;
use crate::ledger::change::{Action, Change, Op, view};
use crate::ledger::history::store::Store;
use crate::ledger::{assess, proposals};
use crate::vault::Vault;
use crate::vault::files::safe_path::SafePath;

/// What a proposal says of itself.
#[derive(Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub id: String,
    /// Null if the proposal cannot be shown; its other fields are empty then.
    pub op: Option<Op>,
    pub path: String,
    /// The transactions that it would take back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<String>,
    pub reason: String,
    pub actor: String,
    pub session: String,
    pub created: String,
    /// Whether it waits only for git: `sweep` applies it, and it needs no approval.
    pub held: bool,
    /// Why it was not applied at once.
    pub waits_for: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ProposalState {
    Pending,
    Stale,
}

/// A proposal, set against the vault as it is now.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Waiting {
    #[serde(flatten)]
    pub summary: Summary,
    pub state: ProposalState,
    /// Why `approve` would refuse it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale_reason: Option<String>,
    /// Whether it is stale, and `approve --rebase` would apply it.
    pub can_rebase: bool,
    pub warnings: Vec<Finding>,
    /// What approving it would change; only where one proposal is asked for, or `diffs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// With `diff`: the memory that it is about, of which the diff may show only a status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<ProposedAbout>,
    /// For a stale one, a digest of the files that it would now be applied to.
    #[serde(skip)]
    rebased_on: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ProposedAbout {
    pub text: String,
    pub tags: Vec<String>,
}

impl Summary {
    /// `None` if it must not be shown.
    pub fn of(vault: &Vault, proposal: &Proposal) -> Option<Summary> {
        let (request, change) = (&proposal.request, &proposal.change);
        is_visible(vault, change).then(|| Summary {
            id: proposal.id.clone(),
            op: Some(change.op),
            path: change.edits.first().map_or("", |edit| &edit.path).into(),
            undoes: change.undoes.clone(),
            reason: request.reason.clone(),
            actor: request.actor.clone(),
            session: request.session.clone(),
            created: proposal.created.clone(),
            held: proposal.held.is_some(),
            waits_for: proposal.waits_for.clone(),
        })
    }

    /// With no `session`, every proposal is meant. One that cannot be shown is of none.
    pub fn is_in(&self, session: Option<&str>) -> bool {
        session.is_none_or(|session| self.op.is_some() && self.session == session)
    }

    fn withheld(id: &str) -> Summary {
        let id = id.to_owned();
        Summary {
            id,
            ..Summary::default()
        }
    }
}

fn is_visible(vault: &Vault, change: &Change) -> bool {
    let may_name = |path: &str| {
        SafePath::to_read(vault, path).is_ok()
            || (change.op.keeps_records() && SafePath::own(vault, path).is_ok())
    };
    change.edits.iter().all(|edit| match &edit.action {
        Action::Move { to, .. } => may_name(&edit.path) && may_name(to),
        _ => may_name(&edit.path),
    })
}

/// All that wait, or those of one session, oldest first. No note is read.
pub fn summaries(vault: &Vault, session: Option<&str>) -> Vec<Summary> {
    let summary = |(id, proposal): (String, Option<Proposal>)| {
        let summary = proposal.and_then(|proposal| Summary::of(vault, &proposal));
        summary.unwrap_or_else(|| Summary::withheld(&id))
    };
    let all = proposals::all(vault).into_iter().map(summary);
    all.filter(|it| it.is_in(session)).collect()
}

impl Waiting {
    /// Fails only if no such proposal waits.
    pub fn named(vault: &Vault, store: &Store, clock: &Clock, id: &str) -> Result<Waiting> {
        proposals::pending_file(&*vault.source, id)?;
        Ok(Waiting::listed(vault, store, clock, id))
    }

    pub fn listed(vault: &Vault, store: &Store, clock: &Clock, id: &str) -> Waiting {
        match Proposal::read(&*vault.source, id) {
            Ok(proposal) => Waiting::of(vault, store, clock, &proposal),
            Err(error) => Waiting::stale(Summary::withheld(id), error.to_string()),
        }
    }

    pub fn of(vault: &Vault, store: &Store, clock: &Clock, proposal: &Proposal) -> Waiting {
        let withheld = || {
            let why = "it names a path that memvet may not touch".to_owned();
            Waiting::stale(Summary::withheld(&proposal.id), why)
        };
        let Some(mut summary) = Summary::of(vault, proposal) else {
            return withheld();
        };
        let attempt = |if_stale| assess(vault, store, clock, &proposal.change, if_stale);
        let (assessed, stale_reason) = match attempt(IfStale::Refuse) {
            Ok(assessed) => (assessed, None),
            // An undo names no path itself, but its refusal would.
            Err(error) if error.code == Code::ForbiddenZone && !summary.undoes.is_empty() => {
                return withheld();
            }
            Err(error) => match attempt(IfStale::Rebase) {
                Ok(rebased) => (rebased, Some(error.to_string())),
                Err(_) => return Waiting::stale(summary, error.to_string()),
            },
        };
        if summary.path.is_empty() {
            summary.path = assessed.plan.paths().into_iter().next().unwrap_or_default();
        }
        let files = || {
            assessed
                .plan
                .files
                .iter()
                .filter_map(|file| file.before.as_deref())
        };
        let memory = proposal
            .change
            .memory
            .as_ref()
            .and_then(|id| vault.memories().at(id));
        Waiting {
            memory: memory.map(|it| ProposedAbout {
                text: it.content().to_owned(),
                tags: it.tags.clone(),
            }),
            rebased_on: stale_reason
                .iter()
                .flat_map(|_| files())
                .map(digest::short)
                .collect(),
            summary,
            state: stale_reason
                .as_ref()
                .map_or(ProposalState::Pending, |_| ProposalState::Stale),
            can_rebase: stale_reason.is_some(),
            stale_reason,
            warnings: assessed.warnings,
            diff: Some(assessed.plan.diff()),
        }
    }

    fn stale(summary: Summary, why: String) -> Waiting {
        Waiting {
            summary,
            state: ProposalState::Stale,
            stale_reason: Some(why),
            can_rebase: false,
            warnings: Vec::new(),
            diff: Some(String::new()),
            memory: None,
            rebased_on: String::new(),
        }
    }

    /// Identifies what a reviewer sees: whether it is stale, and the lines that it changes. Their
    /// neighbours and numbers may change with each proposal that is approved before it. A stale one
    /// is placed anew, so for it every line of its notes counts.
    pub fn view_id(&self) -> String {
        let Waiting {
            state, rebased_on, ..
        } = self;
        view::view_id(&format!("{state:?} {rebased_on}\n{}", self.changed_lines()))
    }

    /// Its diff without the lines that stay.
    pub fn changed_lines(&self) -> String {
        let lines = self.diff.iter().flat_map(|it| it.split_inclusive('\n'));
        let lines = lines.filter(|line| !line.starts_with(' '));
        lines
            .map(|line| if line.starts_with("@@") { "@@\n" } else { line })
            .collect()
    }

    pub fn without_diff(self) -> Waiting {
        Waiting {
            diff: None,
            memory: None,
            ..self
        }
    }
}
