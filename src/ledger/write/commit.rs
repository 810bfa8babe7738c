//! Makes a plan into commits, without yet touching a file, the index or a ref.

use std::collections::BTreeSet;

use super::Writer;
use super::blobs::Blobs;
use crate::error::{Code, Error, Result};
use crate::git::{self, Blob, Difference, NewCommit, Oid};
use crate::ledger::change::Op;
use crate::ledger::change::plan::{Plan, Planned};
use crate::ledger::history::message::{self, LineCounts, Message};
use crate::ledger::history::restored::RestoredLines;
use crate::ledger::history::store::StoreLocation;
use crate::parallel;
use crate::vault::files::Source;
use crate::vault::files::safe_path::{self, SafePath};
use crate::vault::path;

/// Commits that are ready to land.
pub struct Prepared {
    pub parent: Option<Oid>,
    pub commit: Oid,
    /// For each file of the plan, what git has of it.
    pub index: Vec<Blobs>,
}

/// A commit to build on, and its tree.
struct Tip {
    commit: Oid,
    tree: Oid,
}

impl Writer<'_> {
    /// With a `Ledger-Txn` trailer in `message`, the last commit gets its `Ledger-Patch`.
    pub fn prepare(&self, op: Op, plan: &mut Plan, message: &Message) -> Result<Prepared> {
        let repo = &self.store.repo;
        repo.ensure_free()?;
        let head = self.store.head()?;
        let earlier = self.uncommitted(op, plan, head.as_ref())?;
        let committed = self.store.files_at(head.as_ref());
        let head = head.map(|head| Tip {
            commit: head.oid,
            tree: head.tree,
        });
        let paths = self.tracked_paths(plan.files.iter())?;
        // Both of these read the whole index, which in a large vault is most of what they cost.
        let (staged, new_files_pass) = parallel::both(
            || repo.index_entries(&paths),
            || self.ensure_not_ignored(plan.files.iter().filter(|file| file.before.is_none())),
        );
        let staged = new_files_pass.and(staged)?;
        let files = plan.files.iter().zip(&staged);
        let untracked =
            files.filter(|(file, staged)| file.before.is_some() && staged.blob.is_none());
        let mut untracked = untracked.map(|(file, _)| file);
        self.ensure_not_ignored(untracked.clone())?;
        untracked.try_for_each(|file| self.ensure_spelled_as_in_git(file, &*committed))?;
        let staged = paths.into_iter().zip(staged).collect();
        let blobs = self.blobs(plan, staged, &earlier, head.as_ref().map(|head| &head.tree))?;
        for (file, blobs) in plan.files.iter().zip(&blobs) {
            self.ensure_not_partly_staged(file, blobs)?;
        }
        let kept = self.keep_edits(head.as_ref(), &blobs)?;
        // A loss that was never committed leaves no diff for an undo to go by.
        let files = plan.files.iter().zip(&blobs);
        let unseen = files.filter(|(_, it)| op == Op::Restore && it.earlier == it.after);
        let restored = unseen.map(|(file, it)| RestoredLines::of(&it.path, file).to_string());
        let message = message.clone().with_whole(message::RESTORED, restored);
        let tip = self.commit_own(kept.as_ref().or(head.as_ref()), &blobs, &message)?;
        Ok(Prepared {
            parent: head.map(|head| head.commit),
            commit: tip.commit,
            index: blobs,
        })
    }

    /// Where the repository keeps each of `files`.
    pub fn tracked_paths<'a>(
        &self,
        files: impl Iterator<Item = &'a Planned>,
    ) -> Result<Vec<String>> {
        let tracked = |file: &Planned| {
            self.store.tracked(&self.vault, &file.path).ok_or_else(|| {
                let message = format!(
                    "{} is a symlink out of the vault, so git holds nothing of it",
                    file.path
                );
                let hint = "a person can keep the history outside the repository: \
                    `memvet init --external-history`";
                Error::new(Code::GitIgnored, message, hint)
            })
        };
        files.map(tracked).collect()
    }

    pub fn ensure_not_ignored<'a>(&self, files: impl Iterator<Item = &'a Planned>) -> Result<()> {
        let committed = self.tracked_paths(files.filter(|file| !is_closed_proposal(file)))?;
        let in_vault = committed
            .iter()
            .filter_map(|it| path::below(it, &self.store.folder));
        let paths = BTreeSet::from_iter(in_vault.map(str::to_owned));
        if self.store.place != StoreLocation::Repository || paths.is_empty() {
            return Ok(());
        }
        let ignored = self.store.repo.ignored_among(&self.store.folder, &paths)?;
        ignored.first().map_or(Ok(()), |file| {
            let message = format!("git ignores {file}, and memvet commits no ignored file");
            let hint = "stop ignoring it, or keep the history outside the repository: \
                `memvet init --external-history`";
            Err(Error::new(Code::GitIgnored, message, hint))
        })
    }

    /// Where letter case is ignored, git overlooks a rename by case alone, and would get both names.
    fn ensure_spelled_as_in_git(&self, file: &Planned, committed: &dyn Source) -> Result<()> {
        let (now, source) = (&*file.path, &self.vault.source);
        let step = |folder: String, name| safe_path::spelled_as_in(committed, &folder, name);
        let known = (self.store.place == StoreLocation::Repository && source.ignores_case_of(now))
            .then(|| now.split('/').try_fold(String::new(), step));
        let is_same = |known: &String| {
            known != now && SafePath::to_write(&self.vault, known).is_ok_and(|it| it == file.path)
        };
        known.flatten().filter(is_same).map_or(Ok(()), |known| {
            let hint = "rename it with `git mv` and commit that, then try again";
            Err(git::busy(&format!("git knows {now} as {known}"), hint))
        })
    }

    /// Staged content that is neither committed nor on disk exists nowhere else, and would be lost.
    fn ensure_not_partly_staged(&self, file: &Planned, blobs: &Blobs) -> Result<()> {
        let oid = |blob: &Option<Blob>| blob.as_ref().map(|blob| blob.oid.clone());
        let staged = oid(&blobs.staged.blob);
        // `git add --intent-to-add` stages an empty file.
        let empty = || self.store_bytes(&blobs.path, &Some(Vec::new()));
        let is_safe = self.store.place != StoreLocation::Repository
            || staged == oid(&blobs.committed)
            || staged == oid(&blobs.earlier)
            || staged == self.store_bytes(&blobs.path, &file.before)?
            || (blobs.committed.is_none() && staged == empty()?);
        if is_safe {
            return Ok(());
        }
        let problem = format!("{} is partly staged", file.path);
        Err(git::busy(&problem, "commit or unstage it, then try again"))
    }

    /// The commit of a person's uncommitted edits, if there are any.
    fn keep_edits(&self, head: Option<&Tip>, blobs: &[Blobs]) -> Result<Option<Tip>> {
        let edits = differences(blobs, |blobs| (&blobs.committed, &blobs.earlier));
        if edits.is_empty() {
            return Ok(None);
        }
        let names: Vec<&str> = edits.iter().map(|edit| edit.path.as_str()).collect();
        let message = Message::new(
            &format!("{} {}", message::KEEP, names.join(", ")),
            "They were on disk before the next transaction, and are no part of it.",
        );
        self.write_commit(head, &edits, &message).map(Some)
    }

    /// The commit of the change itself.
    fn commit_own(&self, parent: Option<&Tip>, blobs: &[Blobs], message: &Message) -> Result<Tip> {
        let own = differences(blobs, |blobs| (&blobs.earlier, &blobs.after));
        let patch = match message.get(message::TXN) {
            Some(_) => Some(LineCounts::of(&self.store.repo, &own)?.digest()),
            None => None,
        };
        self.write_commit(parent, &own, &message.clone().with(message::PATCH, patch))
    }

    fn write_commit(
        &self,
        parent: Option<&Tip>,
        differences: &[Difference],
        message: &Message,
    ) -> Result<Tip> {
        let repo = &self.store.repo;
        let changes = Vec::from_iter(differences.iter().map(|it| (&*it.path, it.after.clone())));
        let tree = repo.write_tree(parent.map(|parent| &parent.tree), &changes)?;
        let commit = repo.write_commit(&NewCommit {
            tree: &tree,
            parent: parent.map(|parent| &parent.commit),
            message: &message.render(),
            time: self.clock.now(),
            identity: &self.identity,
        })?;
        Ok(Tip { commit, tree })
    }
}

/// Removing a note commits its text first, for undo; removing a proposal commits nothing of it.
fn is_closed_proposal(file: &Planned) -> bool {
    file.after.is_none() && file.is_proposal()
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
