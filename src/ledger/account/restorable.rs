//! What `restore` brings back beyond the known lines, and what it leaves alone.

use std::collections::BTreeSet;

use super::replay::{FileChange, Replay};
use super::{Account, Known, Position, differing};
use crate::error::Result;
use crate::guard::Judgement;

impl Account<'_> {
    /// `known`, with the lines that were written after a loss, and were then lost in turn.
    pub fn with_later_additions(&self, known: Known) -> Result<Known> {
        let passed = self.snapshots.last_passed(self.branch.as_deref())?;
        let (mut newer, mut peaks) = (self.present.clone(), Vec::new());
        let mut newer_tree = None;
        for (commit, label) in self.snapshots.newest_first()? {
            if label.passed {
                break;
            }
            if (self.repository.is_some() && !self.goes_on_from(label.branch.as_deref()))
                || !self.applies(
                    label.branch.as_deref(),
                    &Position {
                        repository: label.history.clone(),
                        ..Position::default()
                    },
                )
            {
                continue;
            }
            let source = self.snapshots.files(&commit);
            let changed = match &newer_tree {
                Some(tree) => self.snapshots.changed(&commit.tree, tree)?,
                None => differing(&known.vault.with_source(source.clone()), &newer),
            };
            for file in changed.into_iter().filter(|file| known.vault.guards(file)) {
                // Most snapshots only add, and a line that the next one has is seen there.
                let is_extended = newer
                    .bytes(&file)
                    .ok()
                    .flatten()
                    .zip(source.bytes(&file)?)
                    .is_some_and(|(new, old)| new.starts_with(&old));
                if !is_extended && FileChange::of(&file, &*source, &*newer)?.removes() {
                    peaks.push((file, source.clone()));
                }
            }
            (newer, newer_tree) = (source, Some(commit.tree));
        }
        if peaks.is_empty() {
            return Ok(known);
        }
        // These go through the commits too, so that what was approved to go stays gone.
        let start = passed.map_or_else(|| Ok(known.clone()), |it| self.at_snapshot(it))?;
        let base = start.vault.source.clone();
        let mut seen = Replay::new(self, start);
        for (file, source) in peaks.into_iter().rev() {
            seen.follow(vec![FileChange::whole(&file, &*source)?], false)?;
        }
        let seen = self.replayed(seen.known)?.vault.source;
        self.with_gains(known, &*base, &seen)
    }

    /// Takes the files out of `judgement` in which a session's earlier turns were allowed to remove
    /// lines, and nothing has happened since.
    pub fn without_allowed_removals(&self, known: &Known, judgement: &mut Judgement) -> Result<()> {
        let passed = self.snapshots.last_passed(self.branch.as_deref())?;
        let Some(passed) = passed.filter(|_| known.in_session) else {
            return Ok(());
        };
        let named = BTreeSet::from_iter(judgement.named_files().into_iter().map(str::to_owned));
        let has_changed =
            |file: &str| passed.vault.source.bytes(file).ok() != self.present.bytes(file).ok();
        judgement
            .fates
            .retain(|(file, _)| named.contains(file) || has_changed(file));
        Ok(())
    }
}
