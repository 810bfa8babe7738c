//! Finds what an agent changed by hand that only a command or a person may change.

use std::sync::Arc;

use super::{Account, Known, differing};
use crate::check::Finding;
use crate::error::Result;
use crate::guard::rules::forged;
use crate::ledger::change::Base;
use crate::vault::files::Source;

impl Account<'_> {
    /// In the memory files, and in those of the `settings` that `known` can speak for.
    pub fn forged(&self, known: &Known, settings: &[&str]) -> Result<Vec<Finding>> {
        let mut files = differing(&known.vault, &self.present);
        let is_held =
            |file: &&&str| !known.partial || crate::ledger::snapshots::SETTINGS.contains(file);
        files.extend(settings.iter().filter(is_held).map(|it| (*it).to_owned()));
        let is_committed = |file: &str, _| {
            let digest =
                |side: &Arc<dyn Source>| side.bytes(file).ok().flatten().map(|it| Base::of(&it));
            let mut commits = Vec::new();
            for store in self.private.iter().chain(&self.repository) {
                commits.extend(
                    store
                        .head()?
                        .map(|head| digest(&store.files_at(Some(&head)))),
                );
            }
            let now = digest(&self.present);
            // That one history never had a file does not make its deletion a committed one.
            let agree = commits.iter().filter(|it| **it == now).count();
            Ok(agree > 0 && (now.is_some() || agree == commits.len()))
        };
        forged::findings(&known.vault, &self.present, &files, &is_committed)
    }
}
