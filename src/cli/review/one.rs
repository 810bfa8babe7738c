//! The review of one proposal: shows it, asks, and carries out the answer.

use super::Review;
use super::choice::{self, Choice};
use crate::cli::terminal::{self, EditorCopy};
use crate::error::Result;
use crate::ledger::change::Change;
use crate::ledger::history::store::Store;
use crate::ledger::proposals;
use crate::ledger::proposals::amend::Amendable;
use crate::ledger::proposals::list::{ProposalState, Waiting};
use crate::ops::commands::reviewing::pending;

use crate::output::text::{Screen, Style};
use crate::vault::Vault;

pub struct ProposalReview<'a, 'c> {
    review: &'a mut Review<'c>,
    id: &'a str,
    /// The choices about more than this one proposal.
    wider: &'a [Choice],
    editing: Option<(Amendable, EditorCopy)>,
    /// What the person has made of it.
    instead: Option<Change>,
}

impl<'a, 'c> ProposalReview<'a, 'c> {
    /// Asks until an answer ends its review, and gives that answer. One of the `wider` choices is
    /// left to the caller to carry out.
    pub fn run(review: &'a mut Review<'c>, id: &'a str, wider: &'a [Choice]) -> Result<Choice> {
        let mut one = ProposalReview {
            review,
            id,
            wider,
            editing: None,
            instead: None,
        };
        let ended = one.take();
        one.leave_draft().and(ended)
    }

    fn take(&mut self) -> Result<Choice> {
        loop {
            let vault = self.review.context.vault()?;
            let store = Store::of(&vault)?;
            if proposals::pending_file(&*vault.source, self.id).is_err() {
                let gone = format!("{} was decided elsewhere in the meantime", self.id);
                return terminal::say(|screen| _ = screen.lines(gone)).map(|()| Choice::Skip);
            }
            let shown = self
                .review
                .look(&vault, &store, self.id, self.instead.as_ref());
            terminal::say(|screen| self.present(&shown, screen))?;
            let choice = choice::ask("Apply it?", &self.offers(&shown))?;
            let is_over = match choice {
                Choice::Yes | Choice::Rebase => self.approve(&shown).map(|()| true),
                Choice::No => self.review.reject(&[self.id]).map(|()| true),
                Choice::Edit => self.edit(&vault, &store).map(|()| false),
                _ => Ok(true),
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

    fn present(&self, shown: &Waiting, screen: &mut Screen) {
        let edited = self.instead.as_ref().map_or("", |_| ", with your edit");
        let title = format!("── {}{edited} ", self.review.place(self.id));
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
            wider => self.wider.contains(wider) && self.instead.is_none(),
        };
        choice::all().filter(is_offered).collect()
    }

    fn approve(&mut self, shown: &Waiting) -> Result<()> {
        self.review.approve(shown, self.instead.as_ref())?;
        if let Some((_, draft)) = self.editing.take() {
            draft.discard();
        }
        Ok(())
    }

    /// A second edit goes on with the first, unless the note has changed under it.
    fn edit(&mut self, vault: &Vault, store: &Store) -> Result<()> {
        let proposal = self.review.proposal(vault, store, self.id)?;
        let fresh = Amendable::of(vault, store, &self.review.context.clock, &proposal.change)?;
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
