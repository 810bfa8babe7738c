//! The state from which the account starts: the last snapshot that passed, or else a commit.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use super::checkpoint::Slot;
use super::{Account, Known, Position, steps};
use crate::error::{Error, Result};
use crate::git::{Commit, Oid};
use crate::ledger::history::approvals;
use crate::ledger::history::store::Store;
use crate::ledger::snapshots::Snapshot;
use crate::vault::Vault;
use crate::vault::files::overlay::{Content, Overlay};

impl Account<'_> {
    pub(super) fn start(&self) -> Result<Option<Known>> {
        let latest = self.snapshots.latest_label()?;
        let on_branch = |branch: Option<&str>| {
            let recorded = self.recorded(branch)?;
            Ok::<_, Error>(recorded.filter(|it| self.applies(branch, &it.position)))
        };
        if let Some(branch) = latest.as_ref().map(|it| it.branch.as_deref()) {
            if (self.repository.is_none() || self.goes_on_from(branch))
                && let Some(recorded) = on_branch(branch.filter(|_| self.repository.is_some()))?
            {
                return Ok(Some(recorded));
            }
            let lineage = self.lineage();
            for branch in &lineage.branches {
                if let Some(recorded) = on_branch(Some(branch))? {
                    return self.with_ignored(recorded, true).map(Some);
                }
            }
            let arrival = lineage.arrival.and_then(|it| self.at_oid(&it));
            if let Some(arrival) = arrival.filter(has_memory) {
                return self.with_ignored(arrival, false).map(Some);
            }
        }
        if let Some(committed) = self.last_committed()? {
            return self.with_ignored(committed, false).map(Some);
        }
        // Memory that git does not track is the same on every branch.
        let was_tracked = |known: &Known| {
            let then = known.position.repository.as_ref();
            then.and_then(|it| self.at_oid(it))
                .is_some_and(|it| has_memory(&it))
        };
        if let Some(untracked) = self.recorded(None)?.filter(|it| !was_tracked(it)) {
            return Ok(Some(untracked));
        }
        let has_instructions = |known: &Known| !known.vault.instruction_files().is_empty();
        match self.in_private()? {
            Some(private) => Ok(Some(private)),
            None => Ok(self.at_head()?.filter(has_instructions)),
        }
    }

    /// What was known at the last snapshot on `branch`; with none, on any.
    fn recorded(&self, branch: Option<&str>) -> Result<Option<Known>> {
        let passed = self.snapshots.last_passed_label(branch)?;
        let id = passed.as_ref().map(|(id, _)| id);
        for branch in [
            branch,
            passed
                .as_ref()
                .and_then(|(_, label)| label.branch.as_deref()),
        ] {
            let checkpoint = self.checkpoint(&Slot::Branch(branch));
            if let Some(checkpoint) = checkpoint.filter(|it| it.passed.as_ref() == id)
                && let Some(known) = self.resumed(&checkpoint)?
            {
                return Ok(Some(known));
            }
        }
        let passed = self.snapshots.last_passed(branch)?;
        passed
            .map(|snapshot| self.with_committed_instructions(self.at_snapshot(snapshot)?))
            .transpose()
    }

    /// A snapshot of memvet 0.1 holds no instruction files, but its commit may.
    fn with_committed_instructions(&self, known: Known) -> Result<Known> {
        let Some(then) = known
            .position
            .repository
            .as_ref()
            .and_then(|it| self.at_oid(it))
        else {
            return Ok(known);
        };
        let mut copies = Vec::new();
        for file in then.vault.instruction_files() {
            if !known.vault.source.is_file(file) {
                copies.push((file.clone(), then.vault.source.bytes(file)?.into()));
            }
        }
        let vault = known.vault.with_changes(copies);
        Ok(Known { vault, ..known })
    }

    /// A checkout leaves git-ignored files alone, so for them the newest snapshot counts.
    fn with_ignored(&self, known: Known, is_recorded: bool) -> Result<Known> {
        let newest = self.snapshots.last_passed_label(None)?;
        let is_elsewhere =
            newest.is_some_and(|(_, label)| !is_recorded || label.branch != self.branch);
        let Some(store) = self.repository.as_ref().filter(|_| is_elsewhere) else {
            return Ok(known);
        };
        let Some(newest) = self.recorded(None)? else {
            return Ok(known);
        };
        let files = BTreeSet::from_iter(
            [&known, &newest]
                .into_iter()
                .flat_map(|it| it.vault.guarded_files()),
        );
        let mut copies = Vec::new();
        for file in store.repo.ignored_among(&store.folder, &files)? {
            let bytes = newest.vault.source.bytes(&file)?;
            copies.push((file, Content::from(bytes)));
        }
        if copies.is_empty() {
            return Ok(known);
        }
        let source = Overlay::shared(&known.vault.source, copies);
        Ok(Known {
            vault: newest.vault.with_source(source),
            name: format!("{} and {}", known.name, newest.name),
            position: Position {
                private: newest.position.private,
                ..known.position
            },
            ..newest
        })
    }

    /// With no snapshot, the start is `HEAD`, less the entries that memvet has just acknowledged.
    fn last_committed(&self) -> Result<Option<Known>> {
        let (Some(store), Some(head)) = (&self.repository, self.at_head()?.filter(has_memory))
        else {
            return Ok(None);
        };
        let earlier = steps::before_todays_additions(store, self.clock)?;
        let earlier = earlier.and_then(|commit| self.at_commit(&commit));
        Ok(Some(
            match earlier
                .filter(|it| it.vault.layout.profile.name == head.vault.layout.profile.name)
            {
                Some(earlier) => Known {
                    name: head.name,
                    ..earlier
                },
                None => head,
            },
        ))
    }

    /// The same in a private history, which holds only the files that memvet wrote to.
    fn in_private(&self) -> Result<Option<Known>> {
        let (Some(store), position) = (&self.private, self.position()?) else {
            return Ok(None);
        };
        let Some(head) = &position.private else {
            return Ok(None);
        };
        let name = format!("commit {} of the private history", head.short());
        let earlier = steps::before_todays_additions(store, self.clock)?;
        let now = Vault::read_leniently(&self.root, self.present.clone());
        let vault = now.with_source(store.files_at(earlier.as_ref()));
        let private = earlier.map(|commit| commit.oid);
        Ok(Some(Known::new(
            vault,
            name,
            true,
            Position {
                private,
                ..position
            },
        )))
    }

    /// Each state that the present is compared with: by the pre-commit guard, and by the account.
    pub fn all_references(&self) -> Result<Vec<Known>> {
        let mut committed = self.at_head()?;
        if let (Some(committed), Some(private)) =
            (&mut committed, approvals::elsewhere(&self.root)?)
        {
            committed.vault = private.approvals.settle(&committed.vault, &*self.present)?;
        }
        Ok(committed.into_iter().chain(self.known()?).collect())
    }

    fn at_head(&self) -> Result<Option<Known>> {
        Ok(self.head()?.and_then(|head| self.at_commit(&head)))
    }

    fn at_oid(&self, commit: &Oid) -> Option<Known> {
        let repo = &self.repository.as_ref()?.repo;
        self.at_commit(&repo.commit(commit.as_str()).ok()??)
    }

    fn at_commit(&self, commit: &Commit) -> Option<Known> {
        Some(self.in_store(self.repository.as_ref()?, commit))
    }

    /// For a snapshot with no checkpoint, as memvet 0.1 left them. Where its label does not tell how
    /// far a history had come, its time must.
    pub(super) fn at_snapshot(&self, snapshot: Snapshot) -> Result<Known> {
        let just_before = snapshot
            .commit
            .time
            .saturating_sub(SignedDuration::from_secs(1));
        let then = |store: &Store| match store.head()? {
            Some(head) => store
                .repo
                .commit_at(&head.oid, just_before.unwrap_or(head.time)),
            None => Ok(None),
        };
        let private = self.private.as_ref().map_or(Ok(None), then)?;
        let position = Position {
            repository: snapshot.label.history,
            reflog: None,
            private: private.map(|commit| commit.oid),
        };
        let name = format!("snapshot {}", snapshot.commit.oid.short());
        Ok(Known::new(snapshot.vault, name, true, position))
    }
}

fn has_memory(known: &Known) -> bool {
    !known.vault.memory_files().is_empty()
}
