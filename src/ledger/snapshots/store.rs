//! Copies of a vault's memory files, as commits in a private git directory.
//! They are keyed by the vault's real path, so they outlive the vault.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::digest;
use crate::error::{Code, Error, Result};
use crate::git::{Commit, Import, Oid, Repo};
use crate::vault::Vault;
use crate::vault::files::commit::CommitFiles;
use crate::vault::files::{Source, walk};
use crate::vault::locate::data_dir;
use crate::vault::profile::ProfileName;
use crate::vault::settings::zones::{self, Zones};
use crate::vault::settings::{self, Settings};

/// The chain of all snapshots.
const LATEST: &str = "refs/heads/main";
/// The last one that passed, on whatever branch. `refs/passed/` has one for each branch.
const PASSED: &str = "refs/heads/passed";
const VERSION: u32 = 1;

/// What a snapshot's commit message holds, as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    version: u32,
    /// Recognising it again would need files that are not memory.
    pub profile: ProfileName,
    /// The vault's git branch.
    pub branch: Option<String>,
    /// The last commit of the vault's history.
    pub history: Option<Oid>,
    /// Whether nothing was lost since the last one that passed.
    pub passed: bool,
}

impl Label {
    pub fn new(
        profile: ProfileName,
        branch: Option<String>,
        history: Option<Oid>,
        passed: bool,
    ) -> Label {
        Label {
            version: VERSION,
            profile,
            branch,
            history,
            passed,
        }
    }
}

pub struct Snapshot {
    pub commit: Commit,
    pub label: Label,
    pub vault: Vault,
}

pub struct Snapshots {
    root: PathBuf,
    repo: Arc<Repo>,
}

impl Snapshots {
    pub fn of(root: &Path) -> Result<Snapshots> {
        let git_dir = data_dir::git_dir("snapshots", &data_dir::key(root))?;
        Ok(Snapshots {
            root: root.to_owned(),
            repo: Repo::private(git_dir, None).into(),
        })
    }

    pub fn exist(&self) -> bool {
        self.repo.exists()
    }

    fn commit(&self, revision: &str) -> Result<Option<Commit>> {
        if !self.exist() {
            return Ok(None);
        }
        self.repo.commit(revision)
    }

    /// The snapshot that a revision of the private repository names.
    pub fn find(&self, revision: &str) -> Result<Option<Snapshot>> {
        let Some(commit) = self.commit(revision)? else {
            return Ok(None);
        };
        let label = serde_json::from_str::<Label>(&commit.message).ok();
        let label = label.filter(|it| it.version == VERSION).ok_or_else(|| {
            let id = commit.oid.short();
            let message = format!("the snapshot {id} has a format that this memvet cannot read");
            Error::new(Code::InvalidSettings, message, "upgrade memvet")
        })?;
        let source = CommitFiles::shared(&self.repo, Some(&commit.tree));
        let mut settings = Settings::read(&*source).unwrap_or_default();
        settings.profile = Some(label.profile);
        let zones = Zones::read(&*source).unwrap_or_default();
        let vault = Vault::with(&self.root, source, settings, zones);
        Ok(Some(Snapshot {
            commit,
            label,
            vault,
        }))
    }

    pub fn latest(&self) -> Result<Option<Snapshot>> {
        self.find(LATEST)
    }

    /// For a caller that is about to read every file of the latest snapshot.
    pub fn preload(&self) -> Result<()> {
        let tree = self.commit(LATEST)?.map(|commit| commit.tree);
        let files = self.repo.differences(None, tree.as_ref())?.into_iter();
        let blobs = files.filter_map(|file| Some(file.after?.oid));
        self.repo.preload(&blobs.collect::<Vec<_>>())
    }

    /// The files in which two snapshots differ.
    pub fn changed(&self, before: &Snapshot, after: &Snapshot) -> Result<Vec<String>> {
        let (before, after) = (&before.commit.tree, &after.commit.tree);
        let differences = self.repo.differences(Some(before), Some(after))?;
        Ok(differences.into_iter().map(|it| it.path).collect())
    }

    pub fn before(&self, snapshot: &Snapshot) -> Result<Option<Snapshot>> {
        let parent = snapshot.commit.parents.first();
        parent.map_or(Ok(None), |parent| self.find(parent.as_str()))
    }

    /// The last that passed on `branch`; with none, on any.
    pub fn last_passed(&self, branch: Option<&str>) -> Result<Option<Snapshot>> {
        self.find(&passed_ref(branch))
    }

    /// Keeps other processes from taking a snapshot, for as long as the result lives.
    pub fn lock(&self) -> Result<File> {
        let lock = data_dir::lock(&self.repo.git_dir)?;
        self.repo.create()?;
        // Only a process that held this lock can have left one of git's.
        for folder in ["refs/heads", "refs/passed"] {
            let entries = fs::read_dir(self.repo.git_dir.join(folder));
            for file in entries.into_iter().flatten().flatten().map(|it| it.path()) {
                if file.extension().is_some_and(|ending| ending == "lock") {
                    let _ = fs::remove_file(file);
                }
            }
        }
        Ok(lock)
    }

    /// Records `files` of `source`, unless the latest snapshot says the same. Says whether it did.
    pub fn add(
        &self,
        source: &dyn Source,
        files: &[String],
        label: &Label,
        time: Timestamp,
    ) -> Result<bool> {
        let latest = self.latest()?;
        let tree = latest.as_ref().map(|latest| &latest.commit.tree);
        let stored = CommitFiles::shared(&self.repo, tree);
        let mut wanted = BTreeSet::from([settings::FILE, zones::FILE]);
        wanted.extend(files.iter().map(String::as_str));
        let mut changes = Vec::new();
        for file in &wanted {
            // A file that cannot be read now keeps its last copy.
            if let Ok(bytes) = source.bytes(file)
                && bytes != stored.bytes(file)?
            {
                changes.push(((*file).to_owned(), bytes));
            }
        }
        for held in self.repo.differences(None, tree)? {
            if !wanted.contains(held.path.as_str()) && !walk::is_evicted(source, &held.path) {
                changes.push((held.path, None));
            }
        }
        let key = |label: &Label| (label.profile, label.branch.clone(), label.passed);
        let same = |latest: &Snapshot| key(&latest.label) == key(label);
        if changes.is_empty() && latest.as_ref().is_some_and(same) {
            return Ok(false);
        }
        let on_branch = passed_ref(label.branch.as_deref());
        let mut refs = vec![LATEST];
        refs.extend([PASSED, &on_branch].into_iter().filter(|_| label.passed));
        refs.dedup();
        self.repo.import(&Import {
            refs: &refs,
            parent: latest.as_ref().map(|latest| &latest.commit.oid),
            message: &serde_json::to_string(label).map_err(Error::bug)?,
            time,
            files: &changes,
        })?;
        Ok(true)
    }
}

fn passed_ref(branch: Option<&str>) -> String {
    branch.map_or(PASSED.to_owned(), |name| {
        format!("refs/passed/{}", digest::short(name.as_bytes()))
    })
}
