//! `approve` with no id: shows each proposal and asks. The vault is locked only to carry out an
//! answer; the ledger then checks that the change is still the one that was shown.

use super::terminal::{self, EditorCopy};
use crate::error::Result;
use crate::ledger::Outcome;
use crate::ledger::change::Change;
use crate::ledger::change::plan::IfStale;
use crate::ledger::history::store::Store;
use crate::ledger::proposals::amend::Amendable;
use crate::ledger::proposals::list::{ProposalState, Waiting};
use crate::ledger::proposals::{self, Proposal, Shown};
use crate::ops::Context;
use crate::ops::commands::reviewing::decide::Reviewed;
use crate::ops::commands::reviewing::pending;

use crate::output::outcome;
use crate::output::text::{Screen, Style};
use crate::vault::Vault;
use crate::vault::records;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Yes,
    Rebase,
    No,
    Edit,
    Skip,
    Quit,
}

/// Each is chosen by its word, or by the start of it.
const CHOICES: [(Choice, &str, &str); 6] = [
    (Choice::Yes, "yes", "apply it"),
    (
        Choice::Rebase,
        "rebase",
        "apply it to the note as it is now, as shown",
    ),
    (Choice::No, "no", "reject it"),
    (
        Choice::Edit,
        "edit",
        "change the new text in your editor first",
    ),
    (Choice::Skip, "skip", "leave it waiting"),
    (Choice::Quit, "quit", "leave it and the rest waiting"),
];

pub fn review(context: &Context) -> Result<Reviewed> {
    let ids = proposals::oldest_first(&context.vault()?);
    let mut reviewed = Reviewed::default();
    for (number, id) in (1..).zip(&ids) {
        let mut one = ProposalReview {
            context,
            id,
            place: format!("{number} of {}", ids.len()),
            editing: None,
            instead: None,
        };
        let ended = one.take(&mut reviewed);
        one.leave_draft()?;
        terminal::say(|screen| _ = screen.end())?;
        if ended? == Choice::Quit {
            break;
        }
    }
    reviewed.waiting = records::proposals::ids(&*context.vault()?.source).len();
    Ok(reviewed)
}

/// The review of one proposal.
struct ProposalReview<'a> {
    context: &'a Context,
    id: &'a str,
    place: String,
    editing: Option<(Amendable, EditorCopy)>,
    /// What the person has made of it.
    instead: Option<Change>,
}

impl ProposalReview<'_> {
    /// Asks until an answer ends its review, and gives that answer.
    fn take(&mut self, reviewed: &mut Reviewed) -> Result<Choice> {
        loop {
            let vault = self.context.vault()?;
            let store = Store::of(&vault)?;
            if proposals::pending_file(&*vault.source, self.id).is_err() {
                let gone = format!("{} was decided elsewhere in the meantime", self.id);
                return terminal::say(|screen| _ = screen.lines(gone)).map(|()| Choice::Skip);
            }
            let shown = self.look(&vault, &store);
            terminal::say(|screen| self.present(&shown, screen))?;
            let choice = choose(&self.offers(&shown))?;
            let is_over = match choice {
                Choice::Yes | Choice::Rebase => self.approve(&shown, reviewed),
                Choice::No => self.reject(reviewed),
                Choice::Edit => self.edit(&vault, &store).map(|()| false),
                Choice::Skip | Choice::Quit => Ok(true),
            };
            match is_over {
                Ok(true) => return Ok(choice),
                Ok(false) => terminal::say(|screen| _ = screen.end())?,
                Err(error) => terminal::say(|screen| {
                    screen.error(&error);
                    screen.end();
                })?,
            }
        }
    }

    fn look(&self, vault: &Vault, store: &Store) -> Waiting {
        let clock = &self.context.clock;
        match (&self.instead, Proposal::read(&*vault.source, self.id)) {
            (Some(change), Ok(mut proposal)) => {
                proposal.change = change.clone();
                Waiting::of(vault, store, clock, &proposal)
            }
            _ => Waiting::listed(vault, store, clock, self.id),
        }
    }

    fn present(&self, shown: &Waiting, screen: &mut Screen) {
        let edited = self.instead.as_ref().map_or("", |_| ", with your edit");
        let title = format!("── {}{edited} ", self.place);
        screen.put(Style::Faint, format!("{title:─<72}")).end();
        pending::show(shown, screen);
    }

    fn offers(&self, shown: &Waiting) -> Vec<Choice> {
        let applies = shown.state == ProposalState::Pending || shown.can_rebase;
        let is_offered = |choice: &Choice| match choice {
            Choice::Yes => shown.state == ProposalState::Pending,
            Choice::Rebase => shown.can_rebase,
            Choice::Edit => applies || self.editing.is_some(),
            Choice::No | Choice::Skip | Choice::Quit => true,
        };
        CHOICES.iter().map(|row| row.0).filter(is_offered).collect()
    }

    fn approve(&mut self, shown: &Waiting, reviewed: &mut Reviewed) -> Result<bool> {
        let if_stale = IfStale::rebase_if(shown.can_rebase);
        let shown = Shown {
            view_id: shown.view_id(),
            instead: self.instead.as_ref(),
        };
        let applied = self
            .context
            .ledger_writer()?
            .approve(self.id, if_stale, Some(shown))?;
        if let Some((_, draft)) = self.editing.take() {
            draft.discard();
        }
        // The warnings were shown with the diff.
        let brief = Outcome {
            warnings: Vec::new(),
            ..applied.clone()
        };
        reviewed.results.push(applied);
        terminal::say(|screen| outcome::show(&brief, screen)).map(|()| true)
    }

    fn reject(&self, reviewed: &mut Reviewed) -> Result<bool> {
        let prompt = "Why not? The agent can read this (Enter for no reason): ";
        let reason = terminal::ask(|screen| _ = screen.put(Style::Strong, prompt))?;
        self.context
            .ledger_writer()?
            .reject(self.id, reason.as_deref())?;
        reviewed.rejected.push(self.id.to_owned());
        terminal::say(|screen| {
            screen.put(Style::Good, "rejected");
            screen.lines(format!(": {}; no note was changed", self.id));
        })?;
        Ok(true)
    }

    /// A second edit goes on with the first, unless the note has changed under it.
    fn edit(&mut self, vault: &Vault, store: &Store) -> Result<()> {
        let proposal = Proposal::read(&*vault.source, self.id)?;
        let fresh = Amendable::of(vault, store, &self.context.clock, &proposal.change)?;
        if !matches!(&self.editing, Some((old, _)) if old.text == fresh.text) {
            self.leave_draft()?;
            let draft = EditorCopy::new(&fresh.path, &fresh.text)?;
            self.editing = Some((fresh, draft));
        }
        if let Some((original, draft)) = &self.editing {
            draft.edit()?;
            let edited = Some(draft.bytes()?).filter(|bytes| bytes != original.text.as_bytes());
            self.instead = edited.map(|bytes| original.ending_in(bytes));
        }
        Ok(())
    }

    /// What a person typed and did not apply is kept.
    fn leave_draft(&mut self) -> Result<()> {
        self.instead = None;
        let Some((original, draft)) = self.editing.take() else {
            return Ok(());
        };
        if !draft.bytes().is_ok_and(|it| it != original.text.as_bytes()) {
            draft.discard();
            return Ok(());
        }
        let file = draft.file.display();
        let kept = format!("your edit was not applied; it is kept in {file}");
        terminal::say(|screen| _ = screen.put(Style::Note, "note: ").lines(kept))
    }
}

/// Enter alone chooses nothing, so that no slip of the hand decides a proposal.
fn choose(offers: &[Choice]) -> Result<Choice> {
    let offered = || CHOICES.iter().filter(|row| offers.contains(&row.0));
    loop {
        let typed = terminal::ask(|screen| {
            screen.put(Style::Strong, "Apply it?");
            for (key, rest) in offered().map(|(_, word, _)| word.split_at(1)) {
                screen.plain("  [").put(Style::Note, key);
                screen.plain("]").plain(rest);
            }
            screen.plain(": ");
        })?;
        let Some(typed) = typed.map(|typed| typed.to_lowercase()) else {
            return Ok(Choice::Quit);
        };
        match offered().find(|(_, word, _)| !typed.is_empty() && word.starts_with(&typed)) {
            Some((choice, ..)) => return Ok(*choice),
            None => terminal::say(|screen| {
                offered().for_each(|(_, word, meaning)| _ = screen.field(word, meaning));
            })?,
        }
    }
}
