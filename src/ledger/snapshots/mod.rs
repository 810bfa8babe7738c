//! Watches the files on disk: against the last snapshot that passed, or else the last commit.

mod approved;

mod review;
pub mod store;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
pub use review::NewProblems;

use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::git::{Commit, Oid, Repo};
use crate::guard::{self, Case, Judgement};
use crate::ledger::history::store::repository_of;
use crate::vault::files::Source;
use crate::vault::files::commit::{CommitFiles, Subfolder};
use crate::vault::files::overlay::{Content, Overlay};
use crate::vault::{Disk, Vault, locate};
use store::{Label, Snapshot, Snapshots};

pub struct SnapshotGuard<'a> {
    root: PathBuf,
    clock: &'a Clock,
    pub snapshots: Snapshots,
    /// The repository that the vault is in.
    repo: Option<Arc<Repo>>,
    branch: Option<String>,
    disk: Arc<dyn Source>,
}

/// An earlier state of the vault, to compare the disk with.
pub struct Reference {
    pub vault: Vault,
    /// As `snapshot 1a2b3c4d5e` or `commit 1a2b3c4d5e`.
    pub name: String,
    is_snapshot: bool,
    time: Timestamp,
    /// The repository's last commit at that time.
    history: Option<Oid>,
}

impl From<Snapshot> for Reference {
    fn from(snapshot: Snapshot) -> Reference {
        Reference {
            vault: snapshot.vault,
            name: format!("snapshot {}", snapshot.commit.oid.short()),
            is_snapshot: true,
            time: snapshot.commit.time,
            history: snapshot.label.history,
        }
    }
}

pub struct Taken {
    /// `None` if there is no memory, and never was.
    pub snapshot: Option<Snapshot>,
    pub is_new: bool,
    pub files: usize,
    /// Against the reference, if there was one.
    pub judgement: Judgement,
}

impl<'a> SnapshotGuard<'a> {
    /// The vault at `root` need not exist any more.
    pub fn new(root: &Path, clock: &'a Clock) -> Result<SnapshotGuard<'a>> {
        let repo = repository_of(root)?;
        let branch = repo.as_ref().map(Repo::branch).transpose()?;
        Ok(SnapshotGuard {
            root: root.to_owned(),
            clock,
            snapshots: Snapshots::of(root)?,
            repo: repo.map(Arc::new),
            branch: branch.map(|branch| branch.unwrap_or_else(|| "HEAD".to_owned())),
            disk: Arc::new(Disk::new(root)),
        })
    }

    /// The repository's last commit.
    fn head(&self) -> Result<Option<Commit>> {
        self.repo.as_ref().map_or(Ok(None), |repo| repo.head())
    }

    /// The last state that is known to be whole.
    pub fn reference(&self) -> Result<Option<Reference>> {
        let found = match self.reference_on_branch()? {
            Some(reference) => Some(self.with_ignored(reference)?),
            None => self.in_external_history()?,
        };
        let settled = |found| self.without_lines_moved_to_branch(self.settled(found)?);
        found.map(settled).transpose()
    }

    /// A checkout leaves git-ignored files alone, so for them the newest copy counts.
    fn with_ignored(&self, reference: Reference) -> Result<Reference> {
        let newest = self.snapshots.last_passed(None)?;
        let elsewhere =
            |newest: &Snapshot| !reference.is_snapshot || newest.label.branch != self.branch;
        let (Some(repo), Some(newest)) = (&self.repo, newest.filter(elsewhere)) else {
            return Ok(reference);
        };
        let sides = [&reference.vault, &newest.vault];
        let files = BTreeSet::from_iter(sides.into_iter().flat_map(Vault::guarded_files));
        let ignored = repo.ignored_among(&locate::folder_in_repository(&self.root), &files)?;
        if ignored.is_empty() {
            return Ok(reference);
        } else if ignored.len() == files.len() {
            return Ok(newest.into());
        }
        let mut copies = Vec::new();
        for file in ignored {
            let bytes = newest.vault.source.bytes(&file)?;
            copies.push((file, Content::from(bytes)));
        }
        let source = Overlay::shared(&reference.vault.source, copies);
        let snapshot = newest.commit.oid.short();
        Ok(Reference {
            vault: newest.vault.with_source(source),
            name: format!("{} and snapshot {snapshot}", reference.name),
            is_snapshot: true,
            ..reference
        })
    }

    /// Every detached `HEAD` has the same name, so its snapshot must come from its own past.
    fn applies(&self, snapshot: &Snapshot) -> bool {
        let (Some(repo), Some(then), Some("HEAD")) =
            (&self.repo, &snapshot.label.history, self.branch.as_deref())
        else {
            return true;
        };
        let head = repo.head().ok().flatten();
        let base = head.and_then(|head| repo.merge_base(&head.oid, then).ok().flatten());
        base.is_some_and(|base| base.oid == *then)
    }

    /// The snapshots on this branch since the last that passed, oldest first.
    pub fn failed_since_last_pass(&self) -> Result<Vec<Snapshot>> {
        let mut failed = Vec::new();
        let mut next = self.snapshots.latest()?;
        while let Some(snapshot) = next.filter(|snapshot| !snapshot.label.passed) {
            next = self.snapshots.before(&snapshot)?;
            let here = self.repo.is_none() || snapshot.label.branch == self.branch;
            failed.extend((here && self.applies(&snapshot)).then_some(snapshot));
        }
        failed.reverse();
        Ok(failed)
    }

    fn reference_on_branch(&self) -> Result<Option<Reference>> {
        let passed = self.snapshots.last_passed(self.branch.as_deref())?;
        if let Some(snapshot) = passed.filter(|snapshot| self.applies(snapshot)) {
            return Ok(Some(snapshot.into()));
        }
        let has_memory = |it: &Reference| !it.vault.guarded_files().is_empty();
        if let Some(committed) = self.at_head()?.filter(has_memory) {
            return Ok(Some(committed));
        }
        // Memory that git does not track is the same on every branch.
        let untracked = |snapshot: &Snapshot| {
            let then = snapshot.label.history.as_ref().zip(self.repo.as_ref());
            let then =
                then.and_then(|(oid, repo)| self.at_commit(&repo.commit(oid.as_str()).ok()??));
            !then.as_ref().is_some_and(has_memory)
        };
        let passed = self.snapshots.last_passed(None)?;
        Ok(passed.filter(untracked).map(Reference::from))
    }

    /// The commit or snapshot that a caller named.
    pub fn named(&self, revision: &str) -> Result<Reference> {
        if let Some(repo) = &self.repo
            && let Some(commit) = repo.commit(revision)?
            && let Some(reference) = self.at_commit(&commit)
        {
            return Ok(reference);
        }
        let snapshot = self.snapshots.find(revision)?;
        snapshot.map(Reference::from).ok_or_else(|| {
            let message = format!("`{revision}` is neither a commit nor a snapshot");
            let hint = "`git log` lists the commits, and `memvet snapshot --list` the snapshots";
            Error::new(Code::NotFound, message, hint)
        })
    }

    fn at_commit(&self, commit: &Commit) -> Option<Reference> {
        let whole = CommitFiles::shared(self.repo.as_ref()?, Some(&commit.tree));
        let source = Subfolder::shared(&whole, &locate::folder_in_repository(&self.root));
        Some(Reference {
            vault: Vault::read_leniently(&self.root, source),
            name: format!("commit {}", commit.oid.short()),
            is_snapshot: false,
            time: commit.time,
            history: Some(commit.oid.clone()),
        })
    }

    /// Whether nothing was lost since a whole state that is newer than the commit `since`.
    pub fn has_no_loss_since(&self, since: Option<&Commit>) -> bool {
        let Ok(Some(reference)) = self.reference() else {
            return false;
        };
        since.is_none_or(|since| reference.time > since.time)
            && self.judge(&reference).is_ok_and(|it| it.losses.is_empty())
    }

    /// The disk against `reference`.
    pub fn judge(&self, reference: &Reference) -> Result<Judgement> {
        self.judge_other(reference, &self.disk)
    }

    /// Any state of the vault against `reference`.
    pub fn judge_other(&self, reference: &Reference, after: &Arc<dyn Source>) -> Result<Judgement> {
        let before = &reference.vault;
        let mut changed = guarded_in_either(before, after);
        changed.retain(|file| before.source.bytes(file).ok() != after.bytes(file).ok());
        guard::judge(&Case {
            before,
            after: after.clone(),
            changed: &changed.into_iter().collect::<Vec<_>>(),
            today: self.clock.today(),
            partial: reference.is_snapshot,
            merge_base: None,
        })
    }

    /// Takes a snapshot, unless nothing changed. It passes if no memory was lost.
    pub fn snapshot(&self) -> Result<Taken> {
        let vault = Vault::read_leniently(&self.root, self.disk.clone());
        let mut files = vault.guarded_files();
        let lock = (!files.is_empty() || self.snapshots.exist())
            .then(|| self.snapshots.lock())
            .transpose()?;
        self.snapshots.preload()?;
        let reference = self.reference()?;
        let judged = reference.as_ref().map(|reference| self.judge(reference));
        let judgement = judged.transpose()?.unwrap_or_default();
        let passed = judgement.losses.is_empty();
        let recognised = files.len();
        let mut profile = vault.layout.profile.name;
        // What is left after a loss may look like another kind of memory, or like none.
        if let Some(reference) = reference {
            let as_before = reference.vault.with_source(self.disk.clone());
            files.extend(as_before.guarded_files());
            files.sort_unstable();
            files.dedup();
            // Nor may a guess from what is left take files out of the guard's sight.
            if !passed || (files.len() > recognised && vault.settings.profile.is_none()) {
                profile = reference.vault.layout.profile.name;
            }
        }
        let head = self.head()?.map(|head| head.oid);
        let label = Label::new(profile, self.branch.clone(), head, passed);
        let now = self.clock.now();
        let is_new = lock.is_some() && self.snapshots.add(&*self.disk, &files, &label, now)?;
        Ok(Taken {
            snapshot: self.snapshots.latest()?,
            is_new,
            files: files.len(),
            judgement,
        })
    }
}

/// The memory files of `before`, and those that its settings find in `after`.
fn guarded_in_either(before: &Vault, after: &Arc<dyn Source>) -> BTreeSet<String> {
    let now = before.with_source(after.clone()).guarded_files();
    BTreeSet::from_iter(before.guarded_files().into_iter().chain(now))
}
