//! Takes a snapshot, and records what is known as of it.

use std::collections::BTreeSet;
use std::fs::File;

use super::checkpoint::{Checkpoint, Slot};
use super::{Account, Known};
use crate::error::Result;
use crate::git::Commit;
use crate::guard::Judgement;
use crate::ledger::snapshots::{Label, SETTINGS};
use crate::vault::Vault;

#[derive(Default)]
pub struct Taken {
    /// `None` if there is no memory, and never was.
    pub snapshot: Option<(Commit, Label)>,
    pub is_new: bool,
    /// How many memory files it holds as they are now.
    pub files: usize,
    /// Those that could not be copied, each with the reason.
    pub skipped: Vec<(String, String)>,
    pub judgement: Judgement,
}

impl Account<'_> {
    /// Takes a snapshot, unless nothing changed. It passes if nothing is lost.
    pub fn snapshot(&self) -> Result<Taken> {
        match self.lock()? {
            Some(_lock) => Ok(self.record(self.known()?)?.0),
            None => Ok(Taken::default()),
        }
    }

    /// `None` where there is no memory and never was, so that nothing is stored for it.
    pub(super) fn lock(&self) -> Result<Option<File>> {
        let is_due = self.snapshots.exist()
            || !self.now().guarded_files().is_empty()
            || self.start()?.is_some();
        is_due.then(|| self.snapshots.lock()).transpose()
    }

    pub(super) fn now(&self) -> Vault {
        Vault::read_leniently(&self.root, self.present.clone())
    }

    pub(super) fn record(&self, known: Option<Known>) -> Result<(Taken, Checkpoint)> {
        let judged = known.as_ref().map(|known| self.judge(known));
        self.record_judged(known, judged.transpose()?.unwrap_or_default())
    }

    /// The caller holds the lock.
    pub(super) fn record_judged(
        &self,
        known: Option<Known>,
        judgement: Judgement,
    ) -> Result<(Taken, Checkpoint)> {
        let passed = judgement.losses.is_empty();
        let vault = self.now();
        let mut files = vault.guarded_files();
        let recognised = files.len();
        let mut profile = vault.layout.profile.name;
        // What is left after a loss may look like another kind of memory, or like none.
        if let Some(known) = known.as_ref().filter(|it| !is_alike(&it.vault, &vault)) {
            files.extend(
                known
                    .vault
                    .with_source(self.present.clone())
                    .guarded_files(),
            );
            files.sort_unstable();
            files.dedup();
            // Nor may a guess from what is left take files out of the guard's sight.
            if !passed || (files.len() > recognised && vault.settings.profile.is_none()) {
                profile = known.vault.layout.profile.name;
            }
        }
        let position = known
            .as_ref()
            .map_or_else(|| self.position(), |it| Ok(it.position.clone()))?;
        let label = Label::new(
            profile,
            self.branch.clone(),
            position.repository.clone(),
            passed,
        );
        let (snapshot, is_new) =
            self.snapshots
                .add(&*self.present, &files, &label, self.clock.now())?;
        let next = match known {
            Some(mut known) if !passed => {
                known.refuse(&*self.present, &judgement)?;
                known
            }
            Some(known) if known.in_session => self.with_present(known, &judgement)?,
            _ => Known::new(vault, String::new(), true, position),
        };
        let checkpoint = self.checkpoint_of(&next, &snapshot.oid)?;
        self.save(&Slot::Branch(self.branch.as_deref()), &checkpoint)?;
        let unreadable =
            |file: &String| Some((file.clone(), self.present.read(file).err()?.to_string()));
        let skipped = Vec::from_iter(files.iter().filter_map(unreadable));
        let taken = Taken {
            snapshot: Some((snapshot, label)),
            is_new,
            files: files.len() - skipped.len(),
            skipped,
            judgement,
        };
        Ok((taken, checkpoint))
    }

    /// The present, with the lines of `known` that it lacks by its `judgement`.
    pub(super) fn with_present(&self, known: Known, judgement: &Judgement) -> Result<Known> {
        let retained = self.retained(&known.vault, &*self.present, judgement)?;
        Ok(Known {
            vault: known
                .vault
                .with_source(self.present.clone())
                .with_changes(retained),
            refused: BTreeSet::new(),
            ..known
        })
    }
}

/// Whether two states take the same files for memory.
fn is_alike(one: &Vault, other: &Vault) -> bool {
    let settings = |vault: &Vault| SETTINGS.map(|it| vault.source.bytes(it).ok());
    one.layout.profile.name == other.layout.profile.name && settings(one) == settings(other)
}
