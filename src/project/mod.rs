//! The code that a memory is about: what it has now, and what its history removed.
//! Git is started only once something that the memory names is not on disk.

mod age;
pub mod citation;
mod claims;
pub mod commands;
pub mod dead_paths;
pub mod file_query;
mod files;
mod history;
pub mod mentions;
mod phrases;
pub mod remark;

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::fs::ReadDir;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use crate::git::{self, Repo};
use crate::vault::files::Source;
use crate::vault::files::disk::slashed;
use crate::vault::links::gitignore::Ignored;
use crate::vault::locate::{self, host_memory};
use crate::vault::settings::{self, zones::Zones};
use crate::vault::{Disk, Vault, path};
pub use claims::MemoryFile;
use files::Files;
use history::History;
pub use history::Removal;

/// A vault's files at an earlier time.
pub struct VaultCopy {
    pub time: Timestamp,
    /// For some files, the millisecond since which they had been unchanged.
    pub modified: BTreeMap<String, i64>,
    pub files: Arc<dyn Source>,
}

/// Newest first.
pub type Timeline = Vec<VaultCopy>;

/// How far back removals are looked for.
pub enum Depth {
    /// What is not committed, and this many commits.
    Commits(usize),
    /// What is staged in this repository, whose index may be a temporary one.
    Staged(Arc<Repo>),
}

impl Depth {
    /// A longer history takes many seconds to read.
    pub const FULL: Depth = Depth::Commits(20_000);
}

pub struct Project {
    /// Its work tree, or without git its folder. All its paths count from here.
    pub top: PathBuf,
    /// The folder in it that the memory is about.
    home: String,
    /// Whether it is only where the caller happens to be. Nothing but its history is then believed.
    is_guess: bool,
    /// The folder that the settings name, if this machine does not have it.
    missing: Option<String>,
    vault_root: PathBuf,
    /// The vault's folder in it, unless the vault lies outside.
    vault_folder: Option<String>,
    zones: Arc<Zones>,
    depth: Depth,
    read_snapshots: fn(&Path) -> Timeline,
    snapshots: OnceCell<Timeline>,
    repo: OnceCell<Option<Arc<Repo>>>,
    files: OnceCell<Files>,
    history: OnceCell<RefCell<History>>,
    lacked_history: Cell<bool>,
    trusted_a_file_time: Cell<bool>,
    versions: age::Versions,
    definitions: commands::Definitions,
}

impl Project {
    /// The project of `vault`, for a caller in the folder `here`.
    pub fn of(
        vault: &Vault,
        here: &Path,
        depth: Depth,
        read_snapshots: fn(&Path) -> Timeline,
    ) -> Project {
        let root = &*vault.root;
        let known = match &vault.settings.project {
            Some(written) => named(written, root),
            None => host_memory::project_of(root, here),
        };
        let missing = vault.settings.project.clone().filter(|_| known.is_none());
        let is_loose = known.is_none() && locate::repository_root(root).is_none();
        let guess = locate::repository_root(here).filter(|_| is_loose);
        let home = known.as_deref().or(guess).unwrap_or(root);
        let top = locate::repository_root(home).unwrap_or(home);
        let in_top = |folder: &Path| folder.strip_prefix(top).ok().map(slashed);
        Project {
            top: top.to_owned(),
            home: in_top(home).unwrap_or_default(),
            is_guess: guess.is_some() || missing.is_some(),
            missing,
            vault_root: root.to_owned(),
            vault_folder: in_top(root),
            zones: vault.zones.clone(),
            depth,
            read_snapshots,
            snapshots: OnceCell::new(),
            repo: OnceCell::new(),
            files: OnceCell::new(),
            history: OnceCell::new(),
            lacked_history: Cell::new(false),
            trusted_a_file_time: Cell::new(false),
            versions: Default::default(),
            definitions: Default::default(),
        }
    }

    /// What to tell the user, if a question went to a history that could not answer it.
    pub fn notice(&self) -> Option<String> {
        if let Some(written) = &self.missing {
            let file = settings::FILE;
            return Some(format!(
                "{file}: `project` names `{written}`, which is no folder, so the memory is not compared with that code"
            ));
        }
        let gap = self
            .lacked_history
            .get()
            .then(|| self.history().why_incomplete.clone())??;
        Some(format!(
            "{gap}, so `dead-path` uses its strictest filter: only a file in backticks whose name is now in one other place"
        ))
    }

    /// `given` as a path of the project. It counts from `here` if it exists there.
    pub fn path_of(&self, given: &str, here: &Path) -> Option<String> {
        let given = given.replace('\\', "/");
        let fixed = before_wildcards(&given);
        let bases = [here.to_owned(), self.top.join(&self.home), self.top.clone()];
        let places = Vec::from_iter(bases.iter().filter_map(|base| {
            let place = locate::place(&base.join(&given)).ok()?;
            let path = path::follow("", &slashed(place.strip_prefix(&self.top).ok()?));
            (!path.starts_with("..")).then(|| (base.join(fixed).exists(), path))
        }));
        let place = places.iter().find(|(exists, _)| *exists).or(places.first());
        place.map(|(_, path)| path.clone())
    }

    /// Whether it is certain that nothing is at `cited`, which may end in `#PART`, `:LINE` or `::SYMBOL`.
    pub fn lacks(&self, cited: &str) -> bool {
        let file = cited.split(['#', ':']).next().unwrap_or(cited).trim();
        let is_absent =
            |path: String| !path.starts_with("..") && !self.hides(&path) && !self.is_on_disk(&path);
        let places = ["", &self.home].map(|base| path::follow(base, &file.replace('\\', "/")));
        !self.is_guess && places.into_iter().all(is_absent)
    }

    fn repo(&self) -> Option<&Arc<Repo>> {
        let find = || match &self.depth {
            Depth::Staged(repo) => Some(repo.clone()),
            _ if !locate::has_git(&self.top) => None,
            _ => Repo::around(&self.top).ok()?.map(Arc::new),
        };
        self.repo.get_or_init(find).as_ref()
    }

    fn files(&self) -> &Files {
        self.files.get_or_init(|| Files::of(self))
    }

    fn history(&self) -> RefMut<'_, History> {
        let history = self.history.get_or_init(|| History::of(self).into());
        history.borrow_mut()
    }

    /// Git keeps no empty folder, but `git mv old/* new` leaves one behind.
    fn is_on_disk(&self, path: &str) -> bool {
        fn holds_a_file(place: &Path) -> bool {
            let any = |mut all: ReadDir| all.any(|it| it.is_ok_and(|it| holds_a_file(&it.path())));
            let found = place.symlink_metadata();
            found.is_ok_and(|it| !it.is_dir() || place.read_dir().map_or(true, any))
        }
        holds_a_file(&self.top.join(path))
    }

    fn ignores(&self, path: &str) -> bool {
        let is_folder = mentions::extension(path).is_none();
        Ignored::new(&Disk::new(&self.top), String::new()).covers(path, is_folder)
    }

    /// Whether the memory lies outside this work tree, which is one of several that share it.
    pub fn shares_its_memory(&self) -> bool {
        self.vault_folder.is_none() && self.top.join(".git").is_file()
    }

    /// Whether `path` is in the vault's excluded zone, and so must not be named.
    fn hides(&self, path: &str) -> bool {
        let in_vault = self
            .vault_folder
            .as_ref()
            .and_then(|it| path::below(path, it));
        let role = self.zones.partial_role();
        in_vault.is_some_and(|file| {
            self.zones.excludes(file) || role.is_some_and(|it| !it.read.covers(file))
        })
    }

    /// The project's path of the vault's `file`.
    fn path_of_note(&self, file: &str) -> Option<String> {
        Some(path::join(self.vault_folder.as_ref()?, file))
    }
}

/// The folder before the first wildcard of a glob. A plain path is left whole.
fn before_wildcards(glob: &str) -> &str {
    glob.find(['*', '?'])
        .map_or(glob, |at| path::parent(&glob[..at]))
}

/// The folder that the setting `project` names.
fn named(written: &str, root: &Path) -> Option<PathBuf> {
    let folder = host_memory::absolute(written).unwrap_or_else(|| root.join(written));
    git::real_path(folder).ok().filter(|it| it.is_dir())
}
