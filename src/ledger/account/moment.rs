//! A point in a vault's past as a caller names it, and the state that the vault had there.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Account, Known, Position};
use crate::clock;
use crate::error::{Code, Error, Result};
use crate::git::{Commit, Oid, Repo, Stretch};
use crate::ledger::history;
use crate::ledger::history::store::Store;
use crate::vault::profile::layout::MAIN_FILES;
use crate::vault::{Vault, path};

#[derive(Clone)]
pub struct Moment {
    pub time: Timestamp,
    /// The commit or snapshot that was named, and for a snapshot the commit that was checked out.
    pub(super) commits: Vec<Oid>,
}

impl From<Timestamp> for Moment {
    fn from(time: Timestamp) -> Moment {
        Moment {
            time,
            commits: Vec::new(),
        }
    }
}

impl Moment {
    /// All of the history in `repo` that came after it.
    pub fn onwards(&self, repo: &Repo) -> Stretch<'_> {
        let is_there =
            |oid: &&Oid| repo.exists() && repo.commit(oid.as_str()).is_ok_and(|it| it.is_some());
        let after = self.commits.iter().find(is_there);
        let since = after.is_none().then_some(self.time);
        Stretch {
            after,
            since,
            ..Stretch::default()
        }
    }
}

impl Account<'_> {
    /// What `--since` names: a span such as `7d`, the start of a day, a time, a commit, a
    /// transaction or a snapshot.
    pub fn moment(&self, given: &str) -> Result<Moment> {
        if let Some(time) = self.clock.since(given) {
            return Ok(time.into());
        }
        if let Some((_, commit)) = self.commit_named(given)? {
            return Ok(Moment {
                time: commit.time,
                commits: vec![commit.oid],
            });
        }
        let snapshot = self.snapshots.find(given).ok().flatten().ok_or_else(|| {
            let message = format!("`{given}` is neither a date, a commit nor a snapshot");
            let hint = "write it like 7d, 12h, 2026-03-06, HEAD~3 or a transaction's id";
            Error::usage(message, hint)
        })?;
        let commits = snapshot
            .label
            .history
            .into_iter()
            .chain([snapshot.commit.oid]);
        Ok(Moment {
            time: snapshot.commit.time,
            commits: commits.collect(),
        })
    }

    fn commit_named(&self, name: &str) -> Result<Option<(&Store, Commit)>> {
        // With a colon git would look for a path, and say whether an excluded one exists.
        let is_name = !name.is_empty() && !name.contains(':');
        for store in self.stores().filter(|it| is_name && it.repo.exists()) {
            let is_id = name.bytes().all(|it| it.is_ascii_hexdigit());
            let found = match name {
                _ if name.starts_with("txn_") => {
                    history::find(store, name).ok().map(|it| it.commit)
                }
                _ if is_id || !store.repo.is_private() => store.repo.commit(name).ok().flatten(),
                _ => None,
            };
            if let Some(commit) = found {
                return Ok(Some((store, commit)));
            }
        }
        Ok(None)
    }

    pub(super) fn stores(&self) -> impl Iterator<Item = &Store> {
        self.repository.iter().chain(&self.private)
    }

    /// The state that a caller named, with nothing added to it. A day means its end.
    pub fn named(&self, given: &str) -> Result<Known> {
        if let Some(time) = self.clock.until(given) {
            return self.at_time(time);
        }
        if let Some((store, commit)) = self.commit_named(given)? {
            return Ok(self.in_store(store, &commit));
        }
        let snapshot = self.snapshots.find(given)?.ok_or_else(|| {
            let message = format!("`{given}` is neither a date, a commit nor a snapshot");
            let hint = "write a date like 2026-03-06; `git log` lists the commits, and `memvet snapshot --list` the snapshots";
            Error::new(Code::NotFound, message, hint)
        })?;
        self.at_snapshot(snapshot)
    }

    /// The newest record of the memory that there was by `time`.
    fn at_time(&self, time: Timestamp) -> Result<Known> {
        let mut records = Vec::new();
        for store in self.stores() {
            let commit = store
                .head()?
                .map(|head| store.repo.commit_at(&head.oid, time));
            let commit = commit.transpose()?.flatten();
            records.extend(commit.map(|it| (it.time, self.in_store(store, &it))));
        }
        let mut snapshots = self.snapshots.newest_first()?;
        let found = snapshots
            .find(|(it, label)| it.time <= time && self.goes_on_from(label.branch.as_deref()));
        if let Some(snapshot) =
            found.map_or(Ok(None), |(it, _)| self.snapshots.find(it.oid.as_str()))?
        {
            records.push((snapshot.commit.time, self.at_snapshot(snapshot)?));
        }
        records.retain(|(_, known)| !known.vault.guarded_files().is_empty());
        let newest = records
            .into_iter()
            .max_by_key(|(time, it)| (it.vault.layout.content.is_some(), *time));
        newest.map(|(_, known)| known).ok_or_else(|| {
            let message = format!(
                "no commit or snapshot holds this memory as of {}",
                clock::iso(time)
            );
            Error::new(
                Code::NotFound,
                message,
                "give a later date; `memvet log` shows what there is",
            )
        })
    }

    pub(super) fn in_store(&self, store: &Store, commit: &Commit) -> Known {
        let (source, is_private) = (store.files_at(Some(commit)), store.repo.is_private());
        let name = format!("commit {}", commit.oid.short());
        // A private history holds only the files that memvet wrote to, and so no settings.
        let vault = if is_private {
            self.now().with_source(source)
        } else {
            Vault::read_leniently(&self.root, source)
        };
        let repository = (!is_private).then(|| commit.oid.clone());
        Known::new(
            vault,
            name,
            is_private,
            Position {
                repository,
                ..Position::default()
            },
        )
    }

    /// The last state that had a note which is `wanted`, if the past has lost one since.
    pub fn before_deletion(&self, wanted: &dyn Fn(&str) -> bool) -> Result<Option<Known>> {
        let steps = self.timeline(&self.now(), None, wanted)?;
        let files = steps.iter().rev().flat_map(|step| &step.files);
        let mut deleted = files.filter(|it| it.after.is_none() && !self.present.is_file(&it.path));
        let last = deleted.find_map(|file| file.before.as_ref()?.record());
        last.map(|record| self.named(record)).transpose()
    }

    /// The present, under the profile of the last state that had a main file.
    pub fn memory(&self) -> Result<Vault> {
        let now = self.now();
        if now.layout.content.is_some() || now.layout.chosen {
            return Ok(now);
        }
        let Some(then) = self.before_deletion(&|file| is_main(&now, file))? else {
            return Ok(now);
        };
        let mut settings = Arc::unwrap_or_clone(now.settings);
        settings.memory.clone_from(&then.vault.layout.main);
        settings.profile = Some(then.vault.layout.profile.name);
        Ok(Vault::with(
            &self.root,
            now.source,
            settings,
            Arc::unwrap_or_clone(now.zones),
        ))
    }
}

/// Whether `file` is the main file of `vault`, or has a name that it may have had.
pub(super) fn is_main(vault: &Vault, file: &str) -> bool {
    path::is_note(file)
        && (MAIN_FILES.contains(&file) || vault.layout.main.as_deref() == Some(file))
}
