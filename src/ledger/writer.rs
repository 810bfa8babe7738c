//! The pipeline: holds a vault's lock, and takes each change to applied, queued or refused.

use std::fs::File;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::caller::Caller;
use super::change::{Change, Op};
use super::message::{self, Message};
use super::plan::{IfStale, Plan, Planned};
use super::proposal::{Held, Proposal, Request};
use super::store::{Place, Store};
use super::{checks, crash, policy};
use crate::check::Finding;
use crate::error::{Code, Error, Result};
use crate::git::Identity;
use crate::vault::clock::Clock;
use crate::vault::contained::Contained;
use crate::vault::{Vault, digest, proposals};

/// How often a write starts over when somebody else got in between.
const ATTEMPTS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Applied,
    Queued,
    #[default]
    Unchanged,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub txn_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<String>,
    /// The memory's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Why it was queued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<String>,
    /// Whether it waits only for git: `sweep` applies it, and it needs no approval.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(default)]
    pub held: bool,
    pub warnings: Vec<Finding>,
}

impl Outcome {
    pub fn warning_of(mut self, findings: Vec<Finding>) -> Outcome {
        self.warnings.extend(findings);
        self
    }
}

/// A change that passed every check.
pub struct Assessed {
    pub plan: Plan,
    /// Why it needs approval, if it does.
    pub gate: Option<String>,
    /// What a person should know, losses included.
    pub warnings: Vec<Finding>,
}

/// How a change comes to be applied.
#[derive(Default)]
pub struct Grounds<'a> {
    /// The proposal that it closes.
    pub proposal: Option<&'a str>,
    pub approved: bool,
}

pub struct Writer<'a> {
    /// As it is on disk, read under the lock.
    pub vault: Vault,
    pub store: Store,
    pub caller: &'a Caller,
    pub clock: &'a Clock,
    pub(super) identity: Identity,
    pub(super) lock: File,
}

/// Plans `change` and runs every check on it. It takes no lock, and writes nothing.
pub fn assess(
    vault: &Vault,
    store: &Store,
    clock: &Clock,
    change: &Change,
    if_stale: IfStale,
) -> Result<Assessed> {
    if store.place == Place::Provisional && !change.op.works_without_init() {
        return Err(policy::not_initialised("this command"));
    }
    let plan = Plan::of(vault, store, change, if_stale)?;
    for file in plan
        .files
        .iter()
        .filter(|_| !change.op.records_a_known_state())
    {
        let known: Vec<&[u8]> = plan
            .files
            .iter()
            .filter_map(|other| other.before.as_deref())
            .collect();
        checks::ensure_no_new_secret(
            &format!("the new text of {}", file.path),
            file.after.as_deref().unwrap_or(&[]),
            &known,
        )?;
    }
    // Only before `init` does it matter which files would be memory afterwards.
    let after = (store.place == Place::Provisional)
        .then(|| vault.with_source(plan.applied_to(&vault.source)));
    let gate = policy::gate(
        vault,
        after.as_ref().unwrap_or(vault),
        store.place,
        change,
        &plan,
    )?;
    let checked = checks::check(vault, change.op, &plan, clock.today())?;
    let loss = checked
        .losses
        .first()
        .map(|loss| format!("it breaks `{}`: {}", loss.rule, loss.message));
    Ok(Assessed {
        plan,
        gate: loss.or(gate),
        warnings: [checked.losses, checked.warnings].concat(),
    })
}

impl<'a> Writer<'a> {
    /// Waits for the vault's lock, and mends what a killed writer left.
    pub fn open(root: &Path, caller: &'a Caller, clock: &'a Clock) -> Result<Writer<'a>> {
        let vault = Vault::settings_only(root)?;
        let store = Store::of(&vault)?;
        Writer::in_store(vault, store, caller, clock)
    }

    /// As [`Writer::open`], for a command that needs `init`. It leaves no trace if that is missing.
    pub fn open_initialised(
        root: &Path,
        caller: &'a Caller,
        clock: &'a Clock,
    ) -> Result<Writer<'a>> {
        let vault = Vault::settings_only(root)?;
        match Store::of(&vault)? {
            store if store.place == Place::Provisional => {
                Err(policy::not_initialised("this command"))
            }
            store => Writer::in_store(vault, store, caller, clock),
        }
    }

    /// As [`Writer::open`], with a history that the vault's settings do not name yet.
    pub fn in_store(
        vault: Vault,
        store: Store,
        caller: &'a Caller,
        clock: &'a Clock,
    ) -> Result<Writer<'a>> {
        let identity = store.repo.identity()?;
        let lock = store.lock()?;
        let mut writer = Writer {
            vault,
            store,
            caller,
            clock,
            identity,
            lock,
        };
        crash::recover(&writer)?;
        writer.refresh()?;
        Ok(writer)
    }

    /// Reads the vault again, as is due between two changes.
    pub fn refresh(&mut self) -> Result<()> {
        Vault::open(&self.vault.root, None).map(|vault| self.vault = vault)
    }

    /// The caller's name.
    pub fn actor(&self) -> String {
        self.caller.name(self.identity.name.as_deref())
    }

    pub fn request(&self, reason: Option<&str>) -> Result<Request> {
        let actor = self.actor();
        let request = Request {
            reason: reason.unwrap_or("").trim().to_owned(),
            session: self.caller.session(&actor, self.clock.today()),
            actor,
        };
        let said = [&*request.reason, &request.actor, &request.session].join("\n");
        checks::ensure_no_new_secret("the reason", said.as_bytes(), &[]).map(|()| request)
    }

    /// Applies, queues or refuses `change`.
    pub fn submit(&mut self, change: &Change, reason: Option<&str>) -> Result<Outcome> {
        let request = self.request(reason)?;
        self.retrying(|writer| writer.submit_once(change, &request, false))
    }

    /// As [`Writer::submit`], but a person who is present approves the change by asking for it.
    pub fn submit_as_present(&mut self, change: &Change, reason: Option<&str>) -> Result<Outcome> {
        let request = self.request(reason)?;
        self.retrying(|writer| {
            writer.submit_once(change, &request, writer.caller.is_present_human())
        })
    }

    pub(super) fn retrying<T>(&mut self, attempt: impl Fn(&Writer) -> Result<T>) -> Result<T> {
        for _ in 1..ATTEMPTS {
            match attempt(self) {
                Err(error) if error.code == Code::ConcurrentWrite => self.refresh()?,
                ended => return ended,
            }
        }
        attempt(self)
    }

    fn submit_once(&self, change: &Change, request: &Request, approves: bool) -> Result<Outcome> {
        let assessed = assess(
            &self.vault,
            &self.store,
            self.clock,
            change,
            IfStale::Refuse,
        )?;
        let outcome = outcome(change, &assessed);
        if assessed.plan.files.is_empty() {
            return Ok(outcome);
        }
        if let Some(gate) = assessed.gate.as_ref().filter(|_| !approves) {
            return self.queue(change, request, gate, None, outcome);
        }
        let grounds = Grounds {
            proposal: None,
            approved: assessed.gate.is_some(),
        };
        match self.transact(change, assessed.plan.clone(), request, &grounds) {
            Ok(id) => Ok(Outcome {
                status: Status::Applied,
                txn_id: Some(id),
                ..outcome
            }),
            // An approval is not stored, so a change that needed one cannot be held.
            Err(busy)
                if busy.code == Code::GitBusy
                    && self.store.place == Place::Repository
                    && !change.op.cannot_wait() =>
            {
                let held = Held {
                    branch: self.store.repo.working_branch()?,
                };
                let (why, held) = assessed
                    .gate
                    .as_ref()
                    .map_or((&busy.message, Some(held)), |gate| (gate, None));
                self.queue(change, request, why, held, outcome)
            }
            Err(error) => Err(error),
        }
    }

    /// Makes `plan` one transaction, and gives its id.
    pub(super) fn transact(
        &self,
        change: &Change,
        mut plan: Plan,
        request: &Request,
        grounds: &Grounds,
    ) -> Result<String> {
        let id = digest::random_id("txn");
        let subject = format!(
            "{} {}",
            change.op.name(),
            plan.paths()
                .first()
                .map_or(grounds.proposal.unwrap_or(""), String::as_str)
        );
        let message = Message::new(&subject, &request.reason)
            .with(message::TXN, [&id])
            .with(message::OP, [change.op.name()])
            .with(message::ACTOR, [&request.actor])
            .with(message::SESSION, [&request.session])
            .with(message::PROPOSAL, grounds.proposal)
            .with(message::APPROVED_BY, grounds.approved.then(|| self.actor()))
            .with(message::UNDOES, &change.undoes)
            .with(message::MEMORY, &change.memory)
            .with(message::ENTITY, &change.entity);
        if let Some(proposal) = grounds.proposal {
            plan.files.push(self.proposal_file(proposal, None)?);
        }
        let prepared = self.prepare(change.op, &mut plan, &message)?;
        self.apply(&plan, Some(&prepared)).map(|()| id)
    }

    fn queue(
        &self,
        change: &Change,
        request: &Request,
        why: &str,
        held: Option<Held>,
        outcome: Outcome,
    ) -> Result<Outcome> {
        if self.store.place == Place::Provisional {
            let (code, hint) = match change.op {
                Op::Undo => (
                    Code::HumanRequired,
                    "a person can run the same command in a terminal, or with `--yes`",
                ),
                _ => (
                    Code::NotInitialised,
                    "a person can make the change by hand, or set up approvals with `memvet init`",
                ),
            };
            return Err(Error::new(
                code,
                format!("the change needs a person's approval, since {why}"),
                hint,
            ));
        }
        let fresh = Proposal::new(
            change.clone(),
            request.clone(),
            self.clock.iso(),
            why.to_owned(),
            held,
        )?;
        let proposal = match Proposal::read(&*self.vault.source, &fresh.id) {
            Ok(same) => same,
            Err(_) => self.file_proposal(&fresh).map(|()| fresh)?,
        };
        Ok(Outcome {
            status: Status::Queued,
            approval_id: Some(proposal.id),
            waits_for: Some(proposal.waits_for),
            held: proposal.held.is_some(),
            ..outcome
        })
    }

    /// Writes a proposal's file, and commits it if git allows.
    pub(super) fn file_proposal(&self, proposal: &Proposal) -> Result<()> {
        let bytes = proposal.to_bytes()?;
        let committed = self.store.files_at(self.store.head()?.as_ref());
        let known = proposal
            .change
            .edits
            .iter()
            .map(|edit| committed.bytes(&edit.path))
            .collect::<Result<Vec<_>>>()?;
        checks::ensure_no_new_secret(
            "the proposal",
            &bytes,
            &known
                .iter()
                .flatten()
                .map(Vec::as_slice)
                .collect::<Vec<_>>(),
        )?;
        let mut plan = Plan {
            files: vec![self.proposal_file(&proposal.id, Some(bytes))?],
        };
        if proposal.held.is_some() {
            return self.apply(&plan, None);
        }
        let Proposal {
            id,
            request,
            change,
            ..
        } = proposal;
        let subject = format!(
            "propose {} {}",
            change.op.name(),
            change.edits.first().map_or("", |edit| &edit.path)
        );
        let message = Message::new(&subject, &request.reason)
            .with(message::PROPOSAL, [id])
            .with(message::ACTOR, [&request.actor])
            .with(message::SESSION, [&request.session]);
        match self
            .prepare(change.op, &mut plan, &message)
            .and_then(|prepared| self.apply(&plan, Some(&prepared)))
        {
            Err(busy) if busy.code == Code::GitBusy => self.apply(&plan, None),
            ended => ended,
        }
    }

    fn proposal_file(&self, id: &str, after: Option<Vec<u8>>) -> Result<Planned> {
        let path = Contained::own(&self.vault, &proposals::file(id))?;
        Ok(Planned {
            before: self.vault.source.bytes(&path)?,
            path,
            after,
            moved_from: None,
            recorded: None,
        })
    }
}

/// What can be said of a change before it is known what becomes of it.
pub(super) fn outcome(change: &Change, assessed: &Assessed) -> Outcome {
    let mut files = assessed.plan.files.iter();
    let moved = files.clone().find(|file| file.moved_from.is_some());
    let planned = moved.or(files.next()).map(|file| file.path.to_string());
    Outcome {
        id: change.memory.clone(),
        path: planned.or_else(|| change.edits.first().map(|edit| edit.path.clone())),
        warnings: assessed.warnings.clone(),
        ..Outcome::default()
    }
}
