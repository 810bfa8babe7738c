//! What a person makes of a proposal in review: its own edits, and then theirs on top.

use super::list::Waiting;
use crate::check::secret;
use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::ledger::assess;
use crate::ledger::change::plan::{IfStale, text_of};
use crate::ledger::change::{Action, Change, Edit, view};
use crate::ledger::history::store::Store;
use crate::markdown::diff;
use crate::markdown::edit::document::{Document, Line};
use crate::vault::Vault;

/// A change, and the text that it gives the first file that it writes.
pub struct Amendable {
    change: Change,
    pub path: String,
    pub text: String,
}

impl Amendable {
    pub fn of(vault: &Vault, store: &Store, clock: &Clock, change: &Change) -> Result<Amendable> {
        let plan = assess(vault, store, clock, change, IfStale::Rebase)?.plan;
        // An undo is planned after every edit, so none can be put on top of it.
        let mut files = plan.files.iter().filter(|_| change.undoes.is_empty());
        let written = files.find_map(|file| Some((&file.path, file.after.as_deref()?)));
        let (path, bytes) = written.ok_or_else(|| {
            let message = "this proposal has no new text to edit";
            Error::usage(message, "approve, reject or skip it")
        })?;
        Ok(Amendable {
            change: change.clone(),
            path: path.to_string(),
            text: text_of(path, bytes)?.to_owned(),
        })
    }

    /// The text as a reader may see it: with its secrets masked, no BOM, and `\n` line ends.
    pub fn masked(&self) -> String {
        let document = Document::parse(&secret::redacted(&self.text));
        let lines = document.texts().into_iter();
        lines.flat_map(|line| [line, "\n"]).collect()
    }

    /// Identifies the text together with the proposal as it is `shown`.
    pub fn view_id(&self, shown: &Waiting) -> String {
        view::view_id(&format!("{}\n{}", shown.view_id(), self.text))
    }

    /// As [`Amendable::ending_in`], for an edit of [`Amendable::masked`]. The lines that were left
    /// alone keep their bytes, secrets included. `None` if nothing was edited.
    pub fn retyped(&self, typed: &str) -> Result<Option<Change>> {
        let mut real = Document::parse(&self.text);
        let (shown, typed) = (Document::parse(&self.masked()), Document::parse(typed));
        let (hides_a_secret, typed) = (shown.lines != real.lines, typed.texts());
        let hunks = diff::hunks(&shown.texts(), &typed);
        for hunk in hunks.iter().rev() {
            let new = &typed[hunk.new.clone()];
            if hides_a_secret && new.iter().any(|line| line.contains(secret::MASK)) {
                let message = "an edited line holds `[secret]`, which would replace the real value";
                let hint = "leave that line as it was, or take `[secret]` out of it";
                return Err(Error::new(Code::Secret, message, hint));
            }
            real.lines
                .splice(hunk.old.clone(), new.iter().copied().map(Line::new));
        }
        Ok((!hunks.is_empty()).then(|| self.ending_in(real.to_bytes())))
    }

    /// The change that ends in `edited` instead. It is stale once the proposal would give the file
    /// any other text than the one that was edited.
    pub fn ending_in(&self, edited: Vec<u8>) -> Change {
        let mut change = self.change.clone();
        let action = Action::rewrite(Some(self.text.as_bytes()), edited);
        change.edits.push(Edit::new(&self.path, action));
        change
    }
}
