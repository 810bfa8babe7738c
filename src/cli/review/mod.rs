//! `approve` with no id: shows the proposals session by session, and asks. The vault is locked only
//! to carry out an answer; the ledger then checks that the change is still the one that was shown.

mod choice;
mod one;

use std::collections::HashMap;

use super::terminal;
use crate::error::Result;
use crate::ledger::Outcome;
use crate::ledger::change::Change;
use crate::ledger::change::plan::IfStale;
use crate::ledger::history::store::Store;
use crate::ledger::proposals::list::{self, ProposalState, Summary, Waiting};
use crate::ledger::proposals::together::Together;
use crate::ledger::proposals::{self, Proposal, Shown};
use crate::markdown::text::counted;
use crate::ops::Context;
use crate::ops::commands::reviewing::decide::Reviewed;
use crate::ops::commands::reviewing::pending;
use crate::output::text::Style;
use crate::output::{diff, findings, outcome};
use crate::sort::StableSort;
use crate::vault::Vault;
use choice::Choice;
use one::ProposalReview;

struct Review<'a> {
    context: &'a Context,
    /// All that waited at the start: by session, and within each oldest first.
    all: Vec<Summary>,
    /// Those that were listed with their changes, as they were then.
    listed: HashMap<String, Waiting>,
    together: Together,
    reviewed: Reviewed,
}

pub fn review(context: &Context, session: Option<&str>) -> Result<Reviewed> {
    let mut all = list::summaries(&context.vault()?, session);
    let sessions = Vec::from_iter(all.iter().map(|it| it.session.clone()));
    all.stable_sort_by_key(|one| sessions.iter().position(|it| *it == one.session));
    let mut review = Review {
        context,
        all: all.clone(),
        listed: HashMap::new(),
        together: Together::default(),
        reviewed: Reviewed::default(),
    };
    let mut left = Vec::from_iter(&all);
    while review.step(&mut left)? {
        terminal::say(|screen| _ = screen.end())?;
    }
    review.reviewed.waiting = proposals::of_session(&context.vault()?, session).len();
    Ok(review.reviewed)
}

impl Review<'_> {
    /// Asks about the first of `left`, and takes out what the answer settles. Says whether to go on.
    fn step(&mut self, left: &mut Vec<&Summary>) -> Result<bool> {
        let Some(&first) = left.first() else {
            return Ok(false);
        };
        let own = left
            .iter()
            .take_while(|it| it.session == first.session)
            .count();
        let mut wider = Vec::new();
        if own > 1 {
            if !self.listed.contains_key(&first.id) {
                self.list(&left[..own])?;
            }
            wider.extend([Choice::ApplySession, Choice::RejectSession]);
        }
        wider.extend((left.len() > own).then_some(Choice::Rest));
        let (count, choice) = match ProposalReview::run(self, &first.id, &wider)? {
            Choice::ApplySession => (own, Choice::Yes),
            Choice::RejectSession => (own, Choice::No),
            Choice::Rest => {
                self.list(left)?;
                let question = format!("Apply all {}?", left.len());
                (
                    left.len(),
                    choice::ask(&question, &[Choice::Yes, Choice::No, Choice::Quit])?,
                )
            }
            choice => {
                left.remove(0);
                return Ok(choice != Choice::Quit);
            }
        };
        let chosen = Vec::from_iter(left.drain(..count));
        match choice {
            Choice::Yes => left
                .splice(..0, self.approve_listed(chosen)?)
                .for_each(drop),
            Choice::No => self.reject(&Vec::from_iter(chosen.iter().map(|it| &*it.id)))?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Shows the changed lines of each, under its session.
    fn list(&mut self, summaries: &[&Summary]) -> Result<()> {
        let vault = self.context.vault()?;
        let store = Store::of(&vault)?;
        for session in summaries.chunk_by(|a, b| a.session == b.session) {
            let shown = Vec::from_iter(
                session
                    .iter()
                    .map(|it| self.look(&vault, &store, &it.id, None)),
            );
            terminal::say(|screen| {
                let count = counted(session.len(), "proposal");
                let title = format!("══ session {}: {count} ", session[0].session);
                screen.put(Style::Strong, format!("{title:═<72}")).end();
                for one in &shown {
                    pending::headline(&one.summary, Some(one.state), screen);
                    pending::byline(&one.summary, screen);
                    diff::show(&one.changed_lines(), screen);
                    findings::show(&one.warnings, false, screen.end());
                }
            })?;
            self.listed
                .extend(session.iter().map(|it| it.id.clone()).zip(shown));
        }
        Ok(())
    }

    /// Applies each as it was listed. Gives those that need an answer of their own.
    fn approve_listed<'s>(&mut self, mut chosen: Vec<&'s Summary>) -> Result<Vec<&'s Summary>> {
        chosen.retain(|one| {
            let shown = self.listed.remove(&one.id);
            let shown = shown.filter(|it| it.state == ProposalState::Pending);
            shown.is_none_or(|shown| self.approve(&shown, None).is_err())
        });
        if !chosen.is_empty() {
            let count = counted(chosen.len(), "proposal");
            let note = format!("{count} could not be applied as listed; each is shown again");
            terminal::say(|screen| _ = screen.put(Style::Note, "note: ").lines(note))?;
        }
        Ok(chosen)
    }

    fn approve(&mut self, shown: &Waiting, instead: Option<&Change>) -> Result<()> {
        let (id, view_id) = (&shown.summary.id, shown.view_id());
        let if_stale = IfStale::rebase_if(shown.can_rebase);
        let mut writer = self.context.ledger_writer()?;
        let applied = writer.approve(
            id,
            if_stale,
            Some(Shown { view_id, instead }),
            &mut self.together,
        )?;
        // The warnings were shown with the diff.
        let brief = Outcome {
            warnings: Vec::new(),
            ..applied.clone()
        };
        self.reviewed.results.push(applied);
        terminal::say(|screen| outcome::show(&brief, screen))
    }

    fn reject(&mut self, ids: &[&str]) -> Result<()> {
        let prompt = "Why not? The agent can read this (Enter for no reason): ";
        let reason = terminal::ask(|screen| _ = screen.put(Style::Strong, prompt))?;
        let mut writer = self.context.ledger_writer()?;
        for id in ids {
            if proposals::pending_file(&*writer.vault.source, id).is_ok() {
                writer.reject(id, reason.as_deref())?;
                self.reviewed.rejected.push((*id).to_owned());
                let said = format!(": {id}; no note was changed");
                terminal::say(|screen| _ = screen.put(Style::Good, "rejected").lines(said))?;
            }
        }
        Ok(())
    }

    /// The proposal as it applies after those that this review has approved.
    fn proposal(&self, vault: &Vault, store: &Store, id: &str) -> Result<Proposal> {
        let mut proposal = Proposal::read(&*vault.source, id)?;
        if let Some(change) = self.together.carried(vault, store, &proposal.change) {
            proposal.change = change;
        }
        Ok(proposal)
    }

    /// What approving it would do now, or approving a person's version `instead`.
    fn look(&self, vault: &Vault, store: &Store, id: &str, instead: Option<&Change>) -> Waiting {
        let Ok(mut proposal) = self.proposal(vault, store, id) else {
            return Waiting::listed(vault, store, &self.context.clock, id);
        };
        proposal.change = instead.cloned().unwrap_or(proposal.change);
        Waiting::of(vault, store, &self.context.clock, &proposal)
    }

    /// As `2 of 30`.
    fn place(&self, id: &str) -> String {
        let before = self.all.iter().take_while(|it| it.id != id).count();
        format!("{} of {}", before + 1, self.all.len())
    }
}
