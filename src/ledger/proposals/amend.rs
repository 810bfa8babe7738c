//! What a person makes of a proposal in review: its own edits, and then theirs on top.

use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::ledger::assess;
use crate::ledger::change::plan::{IfStale, text_of};
use crate::ledger::change::{Action, Change, Edit};
use crate::ledger::history::store::Store;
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

    /// The change that ends in `edited` instead. It is stale once the proposal would give the file
    /// any other text than the one that was edited.
    pub fn ending_in(&self, edited: Vec<u8>) -> Change {
        let mut change = self.change.clone();
        let action = Action::rewrite(Some(self.text.as_bytes()), edited);
        change.edits.push(Edit::new(&self.path, action));
        change
    }
}
