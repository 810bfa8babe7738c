//! Files a change that cannot be applied now: it waits for a person, or is held until git is free.

use super::{Held, Proposal, Request};
use crate::error::{Code, Error, Result};

use crate::ledger::change::plan::{Plan, Planned};
use crate::ledger::change::{Change, Op, Outcome};
use crate::ledger::history::message::{self, Message};
use crate::ledger::history::store::StoreLocation;
use crate::ledger::validate::{Assessed, rules};
use crate::ledger::write::Writer;
use crate::vault::files::safe_path::SafePath;
use crate::vault::records::proposals;

impl Writer<'_> {
    /// `why` says what it waits for. A change that waits already keeps its proposal.
    pub fn queue(
        &self,
        change: &Change,
        assessed: &Assessed,
        request: &Request,
        why: &str,
        held: Option<Held>,
    ) -> Result<Outcome> {
        if self.store.place == StoreLocation::Provisional && held.is_none() {
            return Err(nowhere_to_wait(change.op, why));
        }
        // A proposal quotes its note, so committing it would publish what git is told to ignore.
        self.ensure_not_ignored(assessed.plan.files.iter())?;
        let (created, why) = (self.clock.iso(), why.to_owned());
        let fresh = Proposal::new(change.clone(), request.clone(), created, why, held)?;
        let proposal = match Proposal::read(&*self.vault.source, &fresh.id) {
            Ok(same) if same.held == fresh.held => same,
            _ => self.file_proposal(&fresh).map(|()| fresh)?,
        };
        let planned = assessed.outcome(change);
        Ok(Outcome {
            path: planned.path,
            warnings: planned.warnings,
            ..proposal.waiting()
        })
    }

    /// Writes a proposal's file, and commits it if git allows.
    pub fn file_proposal(&self, proposal: &Proposal) -> Result<()> {
        let bytes = proposal.to_bytes()?;
        self.ensure_quotes_no_new_secret(&proposal.change, &bytes)?;
        let mut plan = Plan::of_file(self.proposal_file(&proposal.id, Some(bytes))?);
        if proposal.held.is_some() {
            return self
                .keep_copy(proposal)
                .and_then(|()| self.apply(&plan, None));
        }
        if self.would_disclose(proposal)? {
            return self.apply(&plan, None);
        }
        let prepared = self.prepare(proposal.change.op, &mut plan, &announcement(proposal));
        match prepared.and_then(|prepared| self.apply(&plan, Some(&prepared))) {
            Err(error) if matches!(error.code, Code::GitBusy | Code::GitIgnored) => {
                self.apply(&plan, None)
            }
            ended => ended,
        }
    }

    /// Whether git filters, and so may encrypt, a file that `proposal` quotes, but not the proposal.
    fn would_disclose(&self, proposal: &Proposal) -> Result<bool> {
        let is_filtered = |file: &str| self.store.repo.is_filtered(&self.store.in_repo(file));
        for edit in &proposal.change.edits {
            if is_filtered(&edit.path)? {
                return Ok(!is_filtered(&proposals::file(&proposal.id))?);
            }
        }
        Ok(false)
    }

    fn ensure_quotes_no_new_secret(&self, change: &Change, proposal: &[u8]) -> Result<()> {
        let committed = self.store.files_at(self.store.head()?.as_ref());
        let mut known = Vec::new();
        for edit in &change.edits {
            known.extend(committed.bytes(&edit.path)?);
        }
        let known: Vec<&[u8]> = known.iter().map(Vec::as_slice).collect();
        rules::ensure_no_new_secret("the proposal", proposal, &known)
    }

    pub fn proposal_file(&self, id: &str, after: Option<Vec<u8>>) -> Result<Planned> {
        let path = SafePath::own(&self.vault, &proposals::file(id))?;
        let before = self.vault.source.bytes(&path)?;
        Ok(Planned {
            after,
            ..Planned::holding(path, before)
        })
    }
}

/// The message of the commit that files `proposal`.
fn announcement(proposal: &Proposal) -> Message {
    let (change, request) = (&proposal.change, &proposal.request);
    let target = change.edits.first().map(|edit| &edit.path);
    let target = target.or(change.undoes.first()).map_or("", String::as_str);
    let subject = format!("propose {} {target}", change.op.name());
    Message::new(&subject, &request.reason)
        .with(message::PROPOSAL, [&proposal.id])
        .with(message::ACTOR, [&request.actor])
        .with(message::SESSION, [&request.session])
}

/// Before `init` nothing waits for a person.
fn nowhere_to_wait(op: Op, why: &str) -> Error {
    let (code, hint) = match op {
        Op::Undo => (
            Code::HumanRequired,
            "a person can run the same command in a terminal, or with `--yes`",
        ),
        _ => (
            Code::NotInitialised,
            "a person can make the change by hand, or set up approvals with `memvet init`",
        ),
    };
    let message = format!("the change needs a person's approval, since {why}");
    Error::new(code, message, hint)
}
