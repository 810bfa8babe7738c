//! Ends a proposal's wait: approved, rejected, withdrawn, or applied once git is free again.

use super::amend::Amendable;
use super::list::Waiting;
use super::together::Together;
use super::{Proposal, Shown};
use crate::caller::Right;
use crate::error::{Code, Error, Result};
use crate::ledger::assess;

use crate::ledger::change::plan::{IfStale, Plan, stale};
use crate::ledger::change::{Change, Op, Outcome, WriteStatus, view};
use crate::ledger::write::{Approval, Writer};
use crate::vault::records::proposals;

impl Writer<'_> {
    /// Applies a proposal in the name of the caller, who may decide it. After a review, it is
    /// refused unless it would still do exactly what was `shown`.
    pub fn approve(
        &mut self,
        id: &str,
        if_stale: IfStale,
        shown: Option<Shown>,
        together: &mut Together,
    ) -> Result<Outcome> {
        let mut proposal = Proposal::read(&*self.vault.source, id)?;
        self.ensure_not_own(id)?;
        let instead = shown.as_ref().and_then(|shown| shown.instead.cloned());
        let carried = || together.carried(&self.vault, &self.store, &proposal.change);
        if let Some(change) = instead.or_else(carried) {
            proposal.change = change;
        }
        let (outcome, plan) = self.retrying(|writer| {
            let now = || Waiting::of(&writer.vault, &writer.store, writer.clock, &proposal);
            if shown
                .as_ref()
                .is_some_and(|it| it.view_id != now().view_id())
            {
                return Err(view::changed_meanwhile());
            }
            writer.settle(&proposal, if_stale, true)
        })?;
        together.record(&plan);
        self.refresh().map(|()| outcome)
    }

    /// Applies a proposal with `typed` in place of the text that [`Amendable::view_id`] named.
    pub fn approve_retyped(&mut self, id: &str, typed: &str, view_id: &str) -> Result<Outcome> {
        let Writer {
            vault,
            store,
            clock,
            ..
        } = &*self;
        let mut proposal = Proposal::read(&*vault.source, id)?;
        let draft = Amendable::of(vault, store, clock, &proposal.change).ok();
        let draft = draft
            .filter(|it| it.view_id(&Waiting::of(vault, store, clock, &proposal)) == view_id)
            .ok_or_else(view::changed_meanwhile)?;
        proposal.change = draft.retyped(typed)?.unwrap_or(proposal.change);
        let edited = Waiting::of(vault, store, clock, &proposal);
        let shown = Shown {
            view_id: edited.view_id(),
            instead: Some(&proposal.change),
        };
        let if_stale = IfStale::rebase_if(edited.can_rebase);
        self.approve(id, if_stale, Some(shown), &mut Together::default())
    }

    /// Closes a proposal without applying it, whatever state its file is in.
    pub fn reject(&mut self, id: &str, reason: Option<&str>) -> Result<Outcome> {
        super::pending_file(&*self.vault.source, id)?;
        self.ensure_not_own(id)?;
        self.close(Op::Reject, id, reason)
    }

    /// A role that ratifies decides only the proposals of others.
    fn ensure_not_own(&self, id: &str) -> Result<()> {
        let is_own = || {
            Proposal::read(&*self.vault.source, id).is_ok_and(|it| it.request.actor == self.actor())
        };
        if self.caller.may(Right::Approve) || !is_own() {
            return Ok(());
        }
        let message = format!("{id} is the caller's own proposal, so somebody else must decide it");
        let hint = format!("ask another reviewer; `withdraw {id}` takes it back");
        Err(Error::new(Code::HumanRequired, message, hint))
    }

    /// Closes one of the caller's own proposals.
    pub fn withdraw(&mut self, id: &str, reason: Option<&str>) -> Result<Outcome> {
        let proposer = Proposal::read(&*self.vault.source, id)?.request.actor;
        if proposer != self.actor() {
            let message = format!("{id} was proposed by {proposer}, and only they can withdraw it");
            let hint = format!("a person can run `memvet reject {id}`");
            return Err(Error::new(Code::HumanRequired, message, hint));
        }
        self.close(Op::Withdraw, id, reason)
    }

    fn close(&mut self, op: Op, id: &str, reason: Option<&str>) -> Result<Outcome> {
        let request = self.request(reason)?;
        let approval = Approval {
            proposal: Some(id),
            approved: false,
        };
        let change = Change::new(op, Vec::new());
        let txn =
            self.retrying(|writer| writer.transact(&change, Plan::default(), &request, &approval))?;
        Ok(Outcome {
            status: WriteStatus::Applied,
            txn_id: Some(txn),
            approval_id: Some(id.to_owned()),
            ..Outcome::default()
        })
    }

    /// Applies the writes that were held for this branch, oldest first, and commits the proposals
    /// that git could not take. Gives each held write's id with what became of it.
    pub fn release_held(&mut self) -> Result<Vec<(String, Result<Outcome>)>> {
        let waiting = super::all(&self.vault).into_iter().filter_map(|it| it.1);
        let mut released = Vec::new();
        for proposal in waiting {
            match &proposal.held {
                Some(_) if super::held::is_due(&proposal, &self.store)? => {
                    let outcome =
                        self.retrying(|writer| writer.settle(&proposal, IfStale::Refuse, false));
                    // One that a sandbox held has its copy where `git clean -x` can reach it.
                    if outcome.is_err() {
                        self.keep_copy(&proposal)?;
                    }
                    let outcome = outcome
                        .map(|(outcome, _)| outcome)
                        .map_err(|error| with_closing_hint(error, &proposal.id));
                    released.push((proposal.id, outcome));
                    self.refresh()?;
                }
                Some(_) => {}
                None => {
                    let committed = self.store.files_at(self.store.head()?.as_ref());
                    if !committed.is_file(&proposals::file(&proposal.id)) {
                        self.file_proposal(&proposal)?;
                    }
                }
            }
        }
        Ok(released)
    }

    fn settle(
        &self,
        proposal: &Proposal,
        if_stale: IfStale,
        approved: bool,
    ) -> Result<(Outcome, Plan)> {
        let Proposal { id, change, .. } = proposal;
        // To approve a change takes no right to make it.
        let assessed = if approved {
            assess(&self.vault, &self.store, self.clock, change, if_stale)
        } else {
            self.assess(change, if_stale)
        };
        let assessed = assessed.map_err(|error| match (error.code, change.edits.first()) {
            // With `--rebase` too, a proposal that no longer fits is stale.
            (Code::TextNotFound | Code::AmbiguousMatch, Some(edit)) => {
                stale(&edit.path).with_message(&error.message)
            }
            // A step in a memory's life is for one exact text, so it is never rebased.
            (Code::StaleHash, _) if change.memory.is_some() => error.with_hint(format!(
                "run `memvet reject {id}`; it can then be asked for anew"
            )),
            _ => error,
        })?;
        if let Some(approval_reason) = assessed.approval_reason.as_ref().filter(|_| !approved) {
            let message = format!("{id} now needs approval, since {approval_reason}");
            let hint = format!("a person can run `memvet approve {id}`");
            return Err(Error::new(Code::ApprovalRequired, message, hint));
        }
        let outcome = assessed.outcome(change);
        let approval = Approval {
            proposal: Some(&proposal.id),
            approved,
        };
        let txn = self.transact(change, assessed.plan.clone(), &proposal.request, &approval)?;
        let outcome = Outcome {
            status: WriteStatus::Applied,
            txn_id: Some(txn),
            approval_id: Some(proposal.id.clone()),
            ..outcome
        };
        Ok((outcome, assessed.plan))
    }
}

/// A held write that no longer fits would fail at every `sweep`, until somebody closes it.
fn with_closing_hint(error: Error, id: &str) -> Error {
    let hint = match error.code {
        Code::Duplicate | Code::StaleHash | Code::AlreadyReverted | Code::RevertConflict => {
            format!(
                "it no longer fits; `memvet withdraw {id}`, or a person's `memvet reject {id}`, closes it"
            )
        }
        _ => return error,
    };
    error.with_hint(hint)
}
