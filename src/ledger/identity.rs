//! Which private past belongs to the vault at a path. A moved vault keeps its own; a copy, or a new
//! project at an old path, gets a new one.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::history::store::repository_of;
use super::snapshots::{Snapshot, Snapshots};
use super::write::atomic_file;
use crate::digest;
use crate::error::{Error, Result};
use crate::sort::StableSort;
use crate::vault::Disk;
use crate::vault::files::Source;
use crate::vault::locate::{self, data_dir};
use crate::vault::settings::config_json::Config;

const VERSION: u32 = 1;

/// A vault as it was last seen. It is stored in the private folder, as `vaults/NAME.json`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VaultIdentity {
    version: u32,
    /// Names its snapshots, and its history from before `init`.
    pub name: String,
    root: String,
    /// The [`stamp`] of its folder.
    folder: Option<String>,
    /// That of the repository, or the host's project, that it is part of.
    project: Option<String>,
    /// That of the private folder. Where that was copied too, as into a container, no stamp holds.
    home: Option<String>,
    vault_id: Option<String>,
    /// Whether another vault had that id first.
    is_copy: bool,
}

impl VaultIdentity {
    /// It writes nothing, and `root` need not exist.
    pub fn at(root: &Path) -> Result<VaultIdentity> {
        VaultIdentity::with_id(root, id_on_disk(root))
    }

    /// As [`VaultIdentity::at`], for a vault whose id may not be on disk yet.
    pub fn with_id(root: &Path, vault_id: Option<String>) -> Result<VaultIdentity> {
        let now = VaultIdentity::new(root, vault_id);
        if read(&file(&now.name)?).as_ref() == Some(&now) {
            return Ok(now);
        }
        let all = all()?;
        let is_here = |it: &&VaultIdentity| it.root == now.root;
        let candidates = || all.iter();
        let found = (candidates()
            .filter(is_here)
            .find(|it| it.is_untouched(&now)))
        .or_else(|| candidates().find(|it| it.was_renamed_to(&now)))
        .or_else(|| {
            candidates()
                .filter(is_here)
                .find(|it| it.was_rebuilt_as(&now, root))
        })
        .or_else(|| candidates().find(|it| it.was_carried_to(&now, root)));
        if let Some(found) = found {
            return Ok(found.seen_as(now, &all));
        }
        // The name that the path gives is also that of all that memvet 0.1 stored.
        let mut new = VaultIdentity::new(root, None);
        if all.iter().any(|it| it.name == now.name) {
            new.name =
                digest::short(format!("{}{:?}", now.root, (&now.folder, &now.vault_id)).as_bytes());
        }
        Ok(new.seen_as(now, &all))
    }

    /// As [`VaultIdentity::at`], but an empty folder is taken for the vault that was there before.
    pub fn or_former(root: &Path) -> Result<VaultIdentity> {
        let own = VaultIdentity::at(root)?;
        let is_empty = fs::read_dir(root).is_ok_and(|mut entries| entries.next().is_none());
        let former = is_empty.then(|| own.former()).transpose()?.flatten();
        former.map_or(Ok(own), |former| VaultIdentity::named(root, &former.name))
    }

    /// The vault at `root`, for a caller who knows that it is the one with this name.
    pub fn named(root: &Path, name: &str) -> Result<VaultIdentity> {
        let now = VaultIdentity::new(root, id_on_disk(root));
        match read(&file(name)?) {
            Some(stored) if stored == now => Ok(now),
            Some(stored) if stored.root == now.root => Ok(stored.seen_as(now, &all()?)),
            _ => VaultIdentity::at(root),
        }
    }

    /// The other vault that was at this path, if this one has no past yet.
    pub fn former(&self) -> Result<Option<VaultIdentity>> {
        let is_new = !self.is_saved();
        Ok(all()?.into_iter().find(|it| is_new && it.root == self.root))
    }

    /// The name of its external history.
    pub fn history(&self) -> String {
        let id = self.vault_id.as_deref().unwrap_or_default();
        if self.is_copy {
            format!("{id}-{}", self.name)
        } else {
            id.to_owned()
        }
    }

    /// The name of its history from before `init`.
    pub fn provisional_history(&self) -> String {
        format!("at-{}", self.name)
    }

    pub fn is_saved(&self) -> bool {
        file(&self.name).is_ok_and(|it| it.exists())
    }

    /// Records where the vault is now. It is due whenever its past is added to.
    pub fn save(&self) -> Result<()> {
        let file = file(&self.name)?;
        if read(&file).as_ref() == Some(self) {
            return Ok(());
        }
        let folder = data_dir::folder("vaults")?;
        let _lock = data_dir::lock(&folder)?;
        let identity = VaultIdentity {
            home: stamp(&folder),
            ..self.clone()
        };
        atomic_file::replace(&file, &serde_json::to_vec(&identity).map_err(Error::bug)?)
            .map_err(|cause| Error::io(format!("write {}", file.display()), cause))
    }

    fn new(root: &Path, vault_id: Option<String>) -> VaultIdentity {
        let is_dedicated = root.ends_with("memory") || root.ends_with("memories");
        let repository = locate::repository_root(root).map(|top| top.join(".git"));
        let host_project = root.parent().filter(|_| is_dedicated);
        VaultIdentity {
            version: VERSION,
            name: data_dir::key(root),
            root: root.to_string_lossy().into_owned(),
            folder: stamp(root),
            project: repository.as_deref().or(host_project).and_then(stamp),
            home: data_dir::folder("vaults").ok().as_deref().and_then(stamp),
            vault_id,
            is_copy: false,
        }
    }

    /// This vault, in the place of `now`. What a wipe has taken is remembered.
    fn seen_as(&self, now: VaultIdentity, all: &[VaultIdentity]) -> VaultIdentity {
        let owns_the_id = |it: &VaultIdentity| it.vault_id == now.vault_id && !it.is_copy;
        let has_new_id = now.vault_id.is_some() && now.vault_id != self.vault_id;
        VaultIdentity {
            name: self.name.clone(),
            is_copy: if has_new_id {
                all.iter().any(owns_the_id)
            } else {
                self.is_copy
            },
            folder: now.folder.or(self.folder.clone()),
            project: now.project.or(self.project.clone()),
            vault_id: now.vault_id.or(self.vault_id.clone()),
            ..now
        }
    }

    /// `None` unless both have an id.
    fn has_id_of(&self, other: &VaultIdentity) -> Option<bool> {
        Some(self.vault_id.as_ref()? == other.vault_id.as_ref()?)
    }

    fn is_untouched(&self, now: &VaultIdentity) -> bool {
        self.folder == now.folder && self.has_id_of(now) != Some(false)
    }

    /// Whether its folder is still at the path where it was last seen.
    fn is_in_place(&self) -> bool {
        let root = Path::new(&self.root);
        root.is_dir() && stamp(root) == self.folder
    }

    fn was_renamed_to(&self, now: &VaultIdentity) -> bool {
        now.folder.is_some() && self.folder == now.folder && !self.is_in_place()
    }

    /// Deleted, or made anew at its path: by a checkout, a clone, or from a backup.
    fn was_rebuilt_as(&self, now: &VaultIdentity, root: &Path) -> bool {
        let same_project =
            (now.project.is_some() && self.project == now.project) || self.home != now.home;
        !root.is_dir()
            || self.has_id_of(now).unwrap_or(same_project)
            || self
                .overlap(root)
                .is_some_and(|it| it.shared * 2 > it.then.min(it.now))
    }

    /// Moved to another file system, which is a copy and a deletion.
    fn was_carried_to(&self, now: &VaultIdentity, root: &Path) -> bool {
        let old = Path::new(&self.root);
        if !self
            .has_id_of(now)
            .unwrap_or(old.file_name() == root.file_name())
            || old.exists()
        {
            return false;
        }
        let history = data_dir::git_dir("histories", &self.history());
        (now.vault_id.is_some() && history.is_ok_and(|it| it.is_dir()))
            || self
                .overlap(root)
                .is_some_and(|it| it.shared > 0 && it.shared == it.then)
    }

    /// Between the main file in its last good snapshot and that of the vault at `root`. `None` if
    /// that vault is in a repository with another history.
    fn overlap(&self, root: &Path) -> Option<Overlap> {
        let snapshots = Snapshots::of(root, self.clone()).ok()?;
        let Snapshot { vault, label, .. } = snapshots.last_passed(None).ok()??;
        if let (Some(commit), Ok(Some(repo))) = (label.history, repository_of(root)) {
            repo.commit(commit.as_str()).ok()??;
        }
        let (path, main) = vault.layout.main_file()?;
        let now = Disk::new(root).text(path).ok()??;
        let [then, now] = [&main.note.text[main.note.body..], &now].map(|text| {
            let says_something =
                |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with('#');
            text.lines().filter(says_something).collect::<HashSet<_>>()
        });
        Some(Overlap {
            shared: then.intersection(&now).count(),
            then: then.len(),
            now: now.len(),
        })
    }
}

/// Counts of the lines that say something.
struct Overlap {
    then: usize,
    now: usize,
    shared: usize,
}

/// What tells a folder from every other, and outlasts a rename: its inode and its time of birth.
/// `None` if it is missing, or the file system keeps no such time.
fn stamp(folder: &Path) -> Option<String> {
    let metadata = folder.metadata().ok()?;
    let born = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    Some(format!("{inode}-{}", born.as_nanos()))
}

fn id_on_disk(root: &Path) -> Option<String> {
    Config::read(&Disk::new(root)).ok()?.vault_id
}

fn file(name: &str) -> Result<PathBuf> {
    Ok(data_dir::folder("vaults")?.join(format!("{name}.json")))
}

fn read(file: &Path) -> Option<VaultIdentity> {
    let identity: VaultIdentity = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    (identity.version == VERSION).then_some(identity)
}

/// The one that was saved last comes first.
fn all() -> Result<Vec<VaultIdentity>> {
    let entries = fs::read_dir(data_dir::folder("vaults")?);
    let mut files = Vec::from_iter(entries.into_iter().flatten().flatten().map(|it| it.path()));
    files.stable_sort_by_key(|file| file.metadata().and_then(|it| it.modified()).ok());
    Ok(files.iter().rev().filter_map(|file| read(file)).collect())
}
