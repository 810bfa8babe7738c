//! Makes a plan into commits, without yet touching a file, the index or a ref.

use std::collections::BTreeSet;

use super::change::Op;
use super::message::{self, Message, Patch};
use super::plan::Plan;
use super::store::Place;
use super::uncommitted::Earlier;
use super::writer::Writer;
use crate::error::{Code, Error, Result};
use crate::git::{self, Blob, Commit, Difference, Mode, NewCommit, Oid};

/// Commits that are ready to land.
pub struct Prepared {
    pub parent: Option<Oid>,
    pub commit: Oid,
    /// For each file of the plan, its index entry now and afterwards.
    pub index: Vec<Difference>,
}

/// One file of the plan in each state that git has of it.
struct Blobs {
    path: String,
    committed: Option<Blob>,
    earlier: Option<Blob>,
    after: Option<Blob>,
}

impl Writer<'_> {
    /// With a `Ledger-Txn` trailer in `message`, the last commit gets its `Ledger-Patch`.
    pub(super) fn prepare(&self, op: Op, plan: &mut Plan, message: &Message) -> Result<Prepared> {
        let repo = &self.store.repo;
        repo.ensure_free()?;
        let head = self.store.head()?;
        let earlier = self.uncommitted(op, plan, head.as_ref())?;
        let paths: Vec<String> = plan
            .files
            .iter()
            .map(|file| self.store.in_repo(&file.path))
            .collect();
        let staged = repo.index_entries(&paths)?;
        let untracked = plan
            .files
            .iter()
            .zip(&staged)
            .filter(|(file, staged)| staged.is_none() && file.after.is_some());
        self.ensure_not_ignored(untracked.map(|(file, _)| file.path.to_string()).collect())?;
        let blobs = self.blobs(plan, paths, &earlier, head.as_ref())?;
        for ((file, blobs), staged) in plan.files.iter().zip(&blobs).zip(&staged) {
            let is = |other: &Option<Blob>| {
                staged.as_ref().map(|b| &b.oid) == other.as_ref().map(|b| &b.oid)
            };
            let on_disk = || -> Result<bool> {
                let oid = file
                    .before
                    .as_ref()
                    .map(|bytes| repo.write_blob(&blobs.path, bytes))
                    .transpose()?;
                Ok(oid.as_ref() == staged.as_ref().map(|blob| &blob.oid))
            };
            // What is staged there exists nowhere else, and would be overwritten.
            if self.store.place == Place::Repository
                && !is(&blobs.committed)
                && !is(&blobs.earlier)
                && !on_disk()?
            {
                return Err(git::busy(
                    &format!("{} is partly staged", file.path),
                    "commit or unstage it, then try again",
                ));
            }
        }
        let (mut parent, mut tree) = head.map(|head| (head.oid, head.tree)).unzip();
        let start = parent.clone();
        let edits = differences(&blobs, |blobs| (&blobs.committed, &blobs.earlier));
        if !edits.is_empty() {
            let names: Vec<&str> = edits.iter().map(|edit| edit.path.as_str()).collect();
            let message = Message::new(
                &format!("keep uncommitted edits of {}", names.join(", ")),
                "They were on disk before the next transaction, and are no part of it.",
            );
            (parent, tree) =
                Some(self.write_commit(parent.as_ref(), tree.as_ref(), &edits, &message)?).unzip();
        }
        let own = differences(&blobs, |blobs| (&blobs.earlier, &blobs.after));
        let patch = message
            .get(message::TXN)
            .map(|_| Patch::of(repo, &own))
            .transpose()?;
        let message = message
            .clone()
            .with(message::PATCH, patch.map(|patch| patch.digest()));
        let (commit, _) = self.write_commit(parent.as_ref(), tree.as_ref(), &own, &message)?;
        let entry = |(blobs, before): (Blobs, Option<Blob>)| Difference {
            path: blobs.path,
            before,
            after: blobs.after,
        };
        Ok(Prepared {
            parent: start,
            commit,
            index: blobs.into_iter().zip(staged).map(entry).collect(),
        })
    }

    fn ensure_not_ignored(&self, untracked: BTreeSet<String>) -> Result<()> {
        let asked = self.store.place == Place::Repository && !untracked.is_empty();
        match asked
            .then(|| {
                self.store
                    .repo
                    .ignored_among(&self.store.folder, &untracked)
            })
            .transpose()?
            .and_then(|all| all.into_iter().next())
        {
            None => Ok(()),
            Some(file) => Err(Error::new(
                Code::GitIgnored,
                format!("git ignores {file}, and memvet commits no ignored file"),
                "stop ignoring it, or keep the history outside the repository: `memvet init --external-history`",
            )),
        }
    }

    fn blobs(
        &self,
        plan: &Plan,
        paths: Vec<String>,
        earlier: &[Earlier],
        head: Option<&Commit>,
    ) -> Result<Vec<Blobs>> {
        let repo = &self.store.repo;
        let tree = head.map(|head| &head.tree);
        // `init` may bring thousands of files as they are, and those take one process.
        let as_they_are = paths
            .iter()
            .zip(&plan.files)
            .filter(|(_, file)| file.after.is_some() && file.after == file.before);
        let as_they_are: Vec<&str> = as_they_are.map(|(path, _)| path.as_str()).collect();
        let mut on_disk = (!as_they_are.is_empty())
            .then(|| repo.write_files(&as_they_are))
            .transpose()?
            .into_iter()
            .flatten();
        let mut all = Vec::new();
        for (file, path) in plan.files.iter().zip(&paths) {
            let committed = repo.lookup(tree, path)?;
            let origin = file
                .moved_from
                .as_ref()
                .map(|from| repo.lookup(tree, &self.store.in_repo(from)))
                .transpose()?
                .flatten();
            let known = committed
                .as_ref()
                .or(origin.as_ref())
                .map(|blob| blob.mode)
                .filter(|mode| mode.is_file());
            let mode = known.unwrap_or_else(|| {
                Mode::of_file(
                    &self
                        .vault
                        .root
                        .join(&**file.moved_from.as_ref().unwrap_or(&file.path)),
                )
            });
            let store = |bytes: &Option<Vec<u8>>| {
                bytes
                    .as_ref()
                    .map(|bytes| repo.write_blob(path, bytes))
                    .transpose()
            };
            let after = if file.after.is_some() && file.after == file.before {
                on_disk.next()
            } else {
                store(&file.after)?
            };
            let earlier = match earlier.iter().find(|(other, _)| *other == file.path) {
                Some((_, bytes)) => store(bytes)?.map(|oid| Blob { mode, oid }),
                None => committed.clone(),
            };
            all.push(Blobs {
                path: path.clone(),
                committed,
                earlier,
                after: after.map(|oid| Blob { mode, oid }),
            });
        }
        Ok(all)
    }

    /// The new commit, and its tree.
    fn write_commit(
        &self,
        parent: Option<&Oid>,
        base: Option<&Oid>,
        differences: &[Difference],
        message: &Message,
    ) -> Result<(Oid, Oid)> {
        let changes: Vec<_> = differences
            .iter()
            .map(|one| (one.path.as_str(), one.after.clone()))
            .collect();
        let tree = self.store.repo.write_tree(base, &changes)?;
        let commit = self.store.repo.write_commit(&NewCommit {
            tree: &tree,
            parent,
            message: &message.render(),
            time: self.clock.now(),
            identity: &self.identity,
        })?;
        Ok((commit, tree))
    }
}

fn differences(
    all: &[Blobs],
    sides: fn(&Blobs) -> (&Option<Blob>, &Option<Blob>),
) -> Vec<Difference> {
    let difference = |blobs: &Blobs| {
        let (before, after) = sides(blobs);
        (before != after).then(|| Difference {
            path: blobs.path.clone(),
            before: before.clone(),
            after: after.clone(),
        })
    };
    all.iter().filter_map(difference).collect()
}
