//! Copies of a vault's memory files, as commits in a private git directory.
//! They lie outside the vault, and so outlive it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::identity::VaultIdentity;
use crate::check::secret;
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::git::{Commit, Import, Oid, Repo, Walk};
use crate::project::{Depth, Project, Timeline, VaultCopy};
use crate::vault::files::commit::CommitFiles;
use crate::vault::files::{Source, disk, walk};
use crate::vault::locate::data_dir;
use crate::vault::profile::layout::{self, NOTE_FOLDERS};
use crate::vault::profile::{DAILY_FOLDER, INBOX_FOLDER, ProfileName};
use crate::vault::settings::zones::{self, Zones};
use crate::vault::settings::{self, Settings};
use crate::vault::{Vault, path};

/// The chain of all snapshots.
const LATEST: &str = "refs/heads/main";
/// The last one that passed, on whatever branch. `refs/passed/` has one for each branch.
const PASSED: &str = "refs/heads/passed";
const VERSION: u32 = 1;

/// What a snapshot holds besides the memory files.
pub const SETTINGS: [&str; 2] = [settings::FILE, zones::FILE];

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
    /// Whether the files in which it differs from the one before held no secret.
    #[serde(default)]
    pub clean: bool,
    /// When those files were last written, in milliseconds, but for logs and memory notes, which say so
    /// themselves. It shows how old a line is at least.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    modified: BTreeMap<String, i64>,
}

impl Label {
    pub fn of(commit: &Commit) -> Result<Label> {
        let label = serde_json::from_str::<Label>(&commit.message).ok();
        label.filter(|it| it.version == VERSION).ok_or_else(|| {
            let id = commit.oid.short();
            let message = format!("the snapshot {id} has a format that this memvet cannot read");
            Error::new(Code::InvalidSettings, message, "upgrade memvet")
        })
    }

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
            clean: false,
            modified: BTreeMap::new(),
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
    pub identity: VaultIdentity,
    repo: Arc<Repo>,
}

impl Snapshots {
    pub fn of(root: &Path, identity: VaultIdentity) -> Result<Snapshots> {
        let git_dir = data_dir::git_dir("snapshots", &identity.name)?;
        Ok(Snapshots {
            root: root.to_owned(),
            identity,
            repo: Repo::private(git_dir, None).into(),
        })
    }

    /// Whether the vault that is, or was, at `root` has any.
    pub fn exist_for(root: &Path) -> bool {
        let snapshots = VaultIdentity::at(root).and_then(|it| Snapshots::of(root, it));
        snapshots.is_ok_and(|it| it.exist())
    }

    /// The project of `vault` for a caller in `here`, with snapshots to tell the age of a line.
    pub fn project(vault: &Vault, here: &Path, depth: Depth) -> Project {
        fn timeline(root: &Path) -> Result<Timeline> {
            let snapshots = Snapshots::of(root, VaultIdentity::at(root)?)?;
            let all = snapshots.newest_first()?;
            let copy = |(commit, label): (Commit, Label)| VaultCopy {
                time: commit.time,
                modified: label.modified,
                files: snapshots.files(&commit),
            };
            Ok(all.map(copy).collect())
        }
        Project::of(vault, here, depth, |root| {
            timeline(root).unwrap_or_default()
        })
    }

    pub fn repo(&self) -> &Arc<Repo> {
        &self.repo
    }

    pub fn folder(&self) -> &Path {
        &self.repo.git_dir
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

    pub fn latest(&self) -> Result<Option<Commit>> {
        self.commit(LATEST)
    }

    /// The snapshot that a revision of the private repository names.
    pub fn find(&self, revision: &str) -> Result<Option<Snapshot>> {
        let Some(commit) = self.commit(revision)? else {
            return Ok(None);
        };
        let label = Label::of(&commit)?;
        let vault = self.vault(self.files(&commit), &label);
        Ok(Some(Snapshot {
            commit,
            label,
            vault,
        }))
    }

    pub fn files(&self, commit: &Commit) -> Arc<dyn Source> {
        CommitFiles::shared(&self.repo, Some(&commit.tree))
    }

    /// The files of a snapshot, under the profile that it was taken with.
    pub fn vault(&self, source: Arc<dyn Source>, label: &Label) -> Vault {
        let mut settings = Settings::read(&*source).unwrap_or_default();
        let zones = Zones::read(&*source).unwrap_or_default();
        // memvet 0.1 took a free-form main file for `dated`.
        let has_folders = || {
            [DAILY_FOLDER, INBOX_FOLDER]
                .iter()
                .any(|it| self.root.join(it).is_dir())
        };
        if label.profile == ProfileName::Dated && settings.profile.is_none() && !has_folders() {
            let found = Vault::with(&self.root, source.clone(), settings.clone(), zones.clone());
            if found.layout.is_free_form() || found.layout.profile.name == label.profile {
                return found;
            }
        }
        // Only the settings can ask for `notes`, which would leave the instruction files out too.
        if label.profile != ProfileName::Notes {
            settings.profile = Some(label.profile);
        }
        Vault::with(&self.root, source, settings, zones)
    }

    /// It reads none of their files.
    pub fn newest_first(&self) -> Result<impl Iterator<Item = (Commit, Label)>> {
        let latest = self.latest()?;
        latest.as_ref().map(Label::of).transpose()?;
        let log = latest.map(|it| self.repo.log(&it.oid, &Walk::default()));
        let commits = log.transpose()?.into_iter().flatten();
        Ok(commits.filter_map(|commit| Label::of(&commit).ok().map(|label| (commit, label))))
    }

    /// The files in which two snapshots' trees differ.
    pub fn changed(&self, before: &Oid, after: &Oid) -> Result<Vec<String>> {
        let differences = self.repo.differences(Some(before), Some(after))?;
        Ok(differences.into_iter().map(|it| it.path).collect())
    }

    /// The last that passed on `branch`; with none, on any.
    pub fn last_passed(&self, branch: Option<&str>) -> Result<Option<Snapshot>> {
        self.find(&passed_ref(branch))
    }

    /// The same, without reading its files.
    pub fn last_passed_label(&self, branch: Option<&str>) -> Result<Option<(Oid, Label)>> {
        let commit = self.commit(&passed_ref(branch))?;
        commit
            .map(|it| Ok((it.oid.clone(), Label::of(&it)?)))
            .transpose()
    }

    pub fn latest_label(&self) -> Result<Option<Label>> {
        self.latest()?.as_ref().map(Label::of).transpose()
    }

    /// Keeps other processes from taking a snapshot, for as long as the result lives.
    pub fn lock(&self) -> Result<File> {
        let lock = data_dir::lock(&self.repo.git_dir)?;
        self.identity.save()?;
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

    /// Records `files` of `source`, unless the latest snapshot says the same. Gives the snapshot
    /// that holds them, and whether it is new.
    pub fn add(
        &self,
        source: &dyn Source,
        files: &[String],
        label: &Label,
        time: Timestamp,
    ) -> Result<(Commit, bool)> {
        let latest = self.latest()?;
        let tree = latest.as_ref().map(|latest| &latest.tree);
        let stored = CommitFiles::shared(&self.repo, tree);
        let mut wanted = BTreeSet::from(SETTINGS);
        stored.preload(files);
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
        if let Some(latest) = latest.as_ref().filter(|_| changes.is_empty())
            && key(&Label::of(latest)?) == key(label)
        {
            return Ok((latest.clone(), false));
        }
        let mut contents = changes.iter().flat_map(|(_, bytes)| bytes);
        let clean = contents.all(|bytes| secret::purged(bytes).is_none());
        let modified = |(file, _): &(String, _)| {
            let has_date =
                layout::is_dated(path::name(file)) || NOTE_FOLDERS.contains(&path::parent(file));
            let place = (path::is_note(file) && !has_date).then(|| self.root.join(file))?;
            let time = disk::modified(&place)?;
            Some((file.clone(), time.as_millisecond()))
        };
        let mut times = BTreeMap::new();
        times.extend(changes.iter().filter_map(modified));
        let label = &Label {
            clean,
            modified: times,
            ..label.clone()
        };
        let on_branch = passed_ref(label.branch.as_deref());
        let mut refs = vec![LATEST];
        refs.extend([PASSED, &on_branch].into_iter().filter(|_| label.passed));
        refs.dedup();
        self.repo.import(&Import {
            refs: &refs,
            parent: latest.as_ref().map(|latest| &latest.oid),
            message: &serde_json::to_string(label).map_err(Error::bug)?,
            time,
            files: &changes,
        })?;
        let added = self.repo.named_commit(LATEST)?;
        self.repo.pack_if_due();
        Ok((added, true))
    }
}

fn passed_ref(branch: Option<&str>) -> String {
    branch.map_or(PASSED.to_owned(), |name| {
        format!("refs/passed/{}", digest::short(name.as_bytes()))
    })
}
