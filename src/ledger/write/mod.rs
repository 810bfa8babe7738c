//! The pipeline: holds a vault's lock, and takes each change to applied, queued or refused.

mod apply;
pub mod atomic_file;
mod blobs;
mod commit;
pub mod crash;
pub mod recovery;
mod uncommitted;

use std::fs::File;
use std::path::Path;

use super::account::Account;
use super::change::plan::{IfStale, Plan};
use super::change::{Change, Op, Outcome, WriteStatus};
use super::history::message::{self, Message};
use super::history::store::{Store, StoreLocation};
use super::proposals::{Held, Proposal, Request, held};
use super::validate::{Assessed, assess, rules, zones};
use super::{limits, visibility};
use crate::caller::{Caller, Right};
use crate::clock::Clock;
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::git::Identity;
use crate::vault::Vault;
use crate::vault::files::work_tree;
use crate::vault::settings::zones::{FILE as ZONES, is_reserved};
use crate::vault::settings::{HistoryPlace, Settings};

/// How often a write starts over when somebody else got in between.
const ATTEMPTS: usize = 8;

/// How a change comes to be applied.
#[derive(Default)]
pub struct Approval<'a> {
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
    pub identity: Identity,
    pub lock: File,
}

impl<'a> Writer<'a> {
    /// Waits for the vault's lock, and settles what a killed writer left.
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
            store if store.place == StoreLocation::Provisional && !held::any(&vault) => {
                Err(zones::not_initialised("this command"))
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
        // What another writer left is settled whole, whatever this caller may see.
        writer.vault = writer.whole_vault()?;
        if recovery::recover(&writer)? | writer.recover_held()? {
            writer.vault = writer.whole_vault()?;
        }
        writer.vault = visibility::for_caller(writer.vault, caller);
        writer.store.role = writer.vault.zones.partial_role().cloned();
        Ok(writer)
    }

    /// Reads the vault again, as is due between two changes.
    pub fn refresh(&mut self) -> Result<()> {
        self.vault = visibility::for_caller(self.whole_vault()?, self.caller);
        Ok(())
    }

    fn whole_vault(&self) -> Result<Vault> {
        Vault::read(&self.vault.root, work_tree::files(&self.vault.root)?, None)
    }

    /// The caller's name.
    pub fn actor(&self) -> String {
        self.caller.name(self.identity.name.as_deref())
    }

    pub fn request(&self, reason: Option<&str>) -> Result<Request> {
        limits::ensure_reason_fits(reason.unwrap_or(""))?;
        let actor = self.actor();
        let request = Request {
            reason: reason.unwrap_or("").trim().to_owned(),
            session: self.caller.session(&actor, self.clock.today()),
            actor,
        };
        let said = [&*request.reason, &request.actor, &request.session].join("\n");
        let what = "the reason, the agent's name or the session";
        rules::ensure_no_new_secret(what, said.as_bytes(), &[])?;
        Ok(request)
    }

    /// Applies, queues or refuses `change`.
    pub fn submit(&mut self, change: &Change, reason: Option<&str>) -> Result<Outcome> {
        self.submit_as(change, reason, false)
    }

    /// As [`Writer::submit`], but a person who is present approves the change by asking for it.
    pub fn submit_with_implicit_approval(
        &mut self,
        change: &Change,
        reason: Option<&str>,
    ) -> Result<Outcome> {
        self.submit_as(change, reason, self.caller.may(Right::Approve))
    }

    /// As [`Writer::submit_with_implicit_approval`]. A decision that changes no note is also a
    /// ratifier's to take.
    pub fn submit_decision(&mut self, change: &Change, reason: Option<&str>) -> Result<Outcome> {
        let is_record = change.edits.iter().all(|it| is_reserved(&it.path));
        let right = if is_record {
            Right::Decide
        } else {
            Right::Approve
        };
        self.submit_as(change, reason, self.caller.may(right))
    }

    fn submit_as(
        &mut self,
        change: &Change,
        reason: Option<&str>,
        approves: bool,
    ) -> Result<Outcome> {
        let request = self.request(reason)?;
        self.retrying(|writer| writer.submit_once(change, &request, approves))
    }

    pub fn retrying<T>(&mut self, attempt: impl Fn(&Writer) -> Result<T>) -> Result<T> {
        for _ in 1..ATTEMPTS {
            match attempt(self) {
                Err(error) if error.code == Code::ConcurrentWrite => self.refresh()?,
                ended => return ended,
            }
        }
        attempt(self)
    }

    /// Runs every check on `change`, against the vault as it is under the lock.
    pub fn assess(&self, change: &Change, if_stale: IfStale) -> Result<Assessed> {
        let mut assessed = assess(&self.vault, &self.store, self.clock, change, if_stale)?;
        assessed.approval_reason =
            zones::narrowed(self.caller, &assessed.plan, assessed.approval_reason)?;
        Ok(assessed)
    }

    fn submit_once(&self, change: &Change, request: &Request, approves: bool) -> Result<Outcome> {
        let assessed = self.assess(change, IfStale::Refuse)?;
        if assessed.plan.files.is_empty() {
            return Ok(assessed.outcome(change));
        }
        if let Some(approval_reason) = assessed.approval_reason.as_ref().filter(|_| !approves) {
            return self.queue(change, &assessed, request, approval_reason, None);
        }
        // A write that is tried again closes its own proposal, or `sweep` would apply it twice.
        let waiting = Proposal::waiting_with(&*self.vault.source, change);
        let approval = Approval {
            proposal: waiting.as_ref().map(|proposal| proposal.id.as_str()),
            approved: assessed.approval_reason.is_some(),
        };
        let applied = |txn_id| Outcome {
            status: WriteStatus::Applied,
            txn_id,
            ..assessed.outcome(change)
        };
        let is_untrackable = || self.tracked_paths(assessed.plan.files.iter()).is_err();
        let error = match self.transact(change, assessed.plan.clone(), request, &approval) {
            Ok(id) => return Ok(applied(Some(id))),
            Err(error) => error,
        };
        match error.code {
            Code::ConcurrentWrite => Err(error),
            // Lines come back at once. The next write to their file commits them.
            _ if change.op == Op::Restore => {
                self.apply(&assessed.plan, None).map(|()| applied(None))
            }
            Code::GitIgnored if assessed.approval_reason.is_none() && is_untrackable() => {
                self.apply(&assessed.plan, None)?;
                // Only a snapshot can hold this file, and a sandbox may allow none.
                let _ = Account::of(&self.vault.root, self.clock).and_then(|it| it.snapshot());
                Ok(applied(None))
            }
            Code::GitBusy if !change.op.cannot_wait() => match &assessed.approval_reason {
                // An approval is not stored, so a change that needed one cannot be held.
                Some(reason) => self.queue(change, &assessed, request, reason, None),
                None => {
                    let held = Held {
                        branch: self.store.working_branch()?,
                    };
                    self.queue(change, &assessed, request, &error.message, Some(held))
                }
            },
            _ => Err(error),
        }
    }

    /// An agent that edits or deletes the settings must not leave the history behind that way.
    fn ensure_history_stays(&self) -> Result<()> {
        let is_new = self.store.place != StoreLocation::Repository && self.store.head()?.is_none();
        let suspect = is_new && !self.caller.may(Right::MoveHistory);
        let Some(around) = suspect
            .then(|| Store::in_repository(&self.vault))
            .transpose()?
            .flatten()
        else {
            return Ok(());
        };
        let committed = around.files_at(around.head()?.as_ref());
        let place = Settings::read(&*committed).map(|settings| settings.history);
        if !committed.is_file(ZONES) || !matches!(place, Ok(HistoryPlace::Repository)) {
            return Ok(());
        }
        let message = "the settings on disk would move the history out of the repository";
        let hint = "take the change back with `git restore .ledger`; a person moves the history \
            with `memvet init --external-history`";
        Err(Error::new(Code::HumanRequired, message, hint))
    }

    /// Makes `plan` one transaction, and gives its id.
    pub fn transact(
        &self,
        change: &Change,
        mut plan: Plan,
        request: &Request,
        approval: &Approval,
    ) -> Result<String> {
        self.ensure_history_stays()?;
        let id = digest::random_id("txn");
        let first = plan.files.first().map(|file| &*file.path);
        let target = first.or(approval.proposal).unwrap_or("");
        let subject = format!("{} {target}", change.op.name());
        let approver = approval.approved.then(|| self.actor());
        let message = Message::new(&subject, &request.reason)
            .with(message::TXN, [&id])
            .with(message::OP, [change.op.name()])
            .with(message::ACTOR, [&request.actor])
            .with(message::SESSION, [&request.session])
            .with(message::PROPOSAL, approval.proposal)
            .with(message::APPROVED_BY, approver)
            .with(
                message::APPROVED_VIA,
                self.caller.approves_via().filter(|_| approval.approved),
            )
            .with(message::UNDOES, &change.undoes)
            .with(message::MEMORY, &change.memory)
            .with(message::ENTITY, &change.entity)
            .with(message::FOLDER, plan.new_folders(&self.vault));
        if let Some(proposal) = approval.proposal {
            plan.files.push(self.proposal_file(proposal, None)?);
        }
        let prepared = self.prepare(change.op, &mut plan, &message)?;
        self.apply(&plan, Some(&prepared))?;
        approval.proposal.inspect(|id| self.discard_copy(id));
        self.store.repo.pack_if_due();
        Ok(id)
    }
}
