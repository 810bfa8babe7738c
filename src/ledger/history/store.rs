//! Where a vault's history is kept: in its own repository, or in a private one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Code, Error, Result};
use crate::git::{Commit, Repo};
use crate::ledger::identity::VaultIdentity;
use crate::vault::files::commit::{CommitFiles, Subfolder};
use crate::vault::files::{Source, disk, safe_path};
use crate::vault::locate::{self, data_dir};
use crate::vault::settings::config_json::{self, Config};
use crate::vault::settings::role::Role;
use crate::vault::settings::{HistoryPlace, zones};
use crate::vault::{Vault, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreLocation {
    /// The repository that the vault is in.
    Repository,
    /// A private repository, named by the vault's id.
    External,
    /// Before `init`: a private repository, named by the vault's [identity](VaultIdentity).
    Provisional,
}

pub struct Store {
    pub place: StoreLocation,
    pub repo: Arc<Repo>,
    /// The vault's folder in `repo`.
    pub folder: String,
    /// Where the lock and the crash record are.
    pub run: PathBuf,
    /// Whose it is, if it is private.
    owner: Option<VaultIdentity>,
    /// The role through which its transactions are read, if that may not read everything.
    pub role: Option<Arc<Role>>,
}

/// In the vault, what belongs to this machine alone.
pub const RUN: &str = ".ledger/run";

/// A folder that ignores itself needs no line in anyone's `.gitignore`.
pub fn make_ignored_folder(folder: &Path) -> Result<()> {
    let ignore = folder.join(".gitignore");
    if fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    let written = fs::create_dir_all(folder).and_then(|()| fs::write(&ignore, "*\n"));
    // On a full disk it may be left empty, and would then show in `git status`.
    let written = written.inspect_err(|_| drop(fs::remove_file(&ignore)));
    written.map_err(|cause| Error::io(format!("write {}", ignore.display()), cause))
}

/// The repository that the folder `root` is in.
pub fn repository_of(root: &Path) -> Result<Option<Repo>> {
    locate::repository_root(root).map_or(Ok(None), Repo::around)
}

impl Store {
    /// As [`Store::of`] the vault at `root`.
    pub fn at(root: &Path) -> Result<Store> {
        Store::of(&Vault::settings_only(root)?)
    }

    /// Creates nothing.
    pub fn of(vault: &Vault) -> Result<Store> {
        let role = vault.zones.partial_role().cloned();
        Store::whole(vault).map(|store| Store { role, ..store })
    }

    fn whole(vault: &Vault) -> Result<Store> {
        match Store::place_of(vault, true) {
            StoreLocation::Provisional => Store::provisional(vault),
            StoreLocation::Repository => {
                Store::in_repository(vault)?.map_or_else(|| Store::provisional(vault), Ok)
            }
            StoreLocation::External => {
                let id = Config::read(&*vault.source)?.vault_id.ok_or_else(|| {
                    let file = config_json::FILE;
                    let message =
                        format!("{file} has no `vaultId`, which names the external history");
                    let hint = "put it back, or run `memvet init --external-history`";
                    Error::new(Code::InvalidSettings, message, hint)
                })?;
                Store::external(vault, &id)
            }
        }
    }

    /// Which kind of history [`Store::of`] gives.
    pub fn place_of(vault: &Vault, in_repository: bool) -> StoreLocation {
        match vault.settings.history {
            _ if !vault.source.is_file(zones::FILE) => StoreLocation::Provisional,
            HistoryPlace::External => StoreLocation::External,
            HistoryPlace::Repository if in_repository => StoreLocation::Repository,
            HistoryPlace::Repository => StoreLocation::Provisional,
        }
    }

    /// `None` if the vault is in no repository.
    pub fn in_repository(vault: &Vault) -> Result<Option<Store>> {
        Ok(repository_of(&vault.root)?.map(|repo| Store {
            place: StoreLocation::Repository,
            repo: repo.into(),
            folder: locate::folder_in_repository(&vault.root),
            run: vault.root.join(RUN),
            owner: None,
            role: vault.zones.partial_role().cloned(),
        }))
    }

    pub fn external(vault: &Vault, id: &str) -> Result<Store> {
        let owner = VaultIdentity::with_id(&vault.root, Some(id.to_owned()))?;
        Store::private(&vault.root, StoreLocation::External, owner)
    }

    fn provisional(vault: &Vault) -> Result<Store> {
        let owner = VaultIdentity::at(&vault.root)?;
        Store::private(&vault.root, StoreLocation::Provisional, owner)
    }

    /// Its lock is private too: a lock and a crash record must not travel by cloud sync.
    pub fn private(root: &Path, place: StoreLocation, owner: VaultIdentity) -> Result<Store> {
        let name = match place {
            StoreLocation::External => owner.history(),
            _ => owner.provisional_history(),
        };
        let git_dir = data_dir::git_dir("histories", &name)?;
        Ok(Store {
            place,
            folder: String::new(),
            run: git_dir.join("run"),
            repo: Repo::private(git_dir, Some(root.to_owned())).into(),
            owner: Some(owner),
            role: None,
        })
    }

    /// Waits until no other process writes to this vault. The lock dies with the process.
    pub fn lock(&self) -> Result<File> {
        let (Some(owner), Some(root)) = (&self.owner, &self.repo.work_tree) else {
            return make_ignored_folder(&self.run).and_then(|()| data_dir::lock(&self.run));
        };
        if self.repo.is_read_only() {
            return data_dir::lock_read_only(&self.run, root);
        }
        let lock = data_dir::lock(&self.run)?;
        owner
            .save()
            .and_then(|()| self.repo.create())
            .map(|()| lock)
    }

    /// The branch that a held write is meant for. A private history has none.
    pub fn working_branch(&self) -> Result<Option<String>> {
        match self.place {
            StoreLocation::Repository => self.repo.working_branch(),
            _ => Ok(None),
        }
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Commit>> {
        if self.repo.exists() {
            self.repo.head()
        } else {
            Ok(None)
        }
    }

    /// The vault's files in `commit`.
    pub fn files_at(&self, commit: Option<&Commit>) -> Arc<dyn Source> {
        let whole = CommitFiles::shared(&self.repo, commit.map(|commit| &commit.tree));
        Subfolder::shared(&whole, &self.folder)
    }

    /// A vault's path as the repository knows it.
    pub fn in_repo(&self, file: &str) -> String {
        path::join(&self.folder, file)
    }

    /// Where the repository keeps the content of `file`. A private one keeps it under any name; the
    /// user's has only a symlink's text, and so nothing of a file outside the vault.
    pub fn tracked(&self, vault: &Vault, file: &str) -> Option<String> {
        let is_users = self.place == StoreLocation::Repository;
        match is_users
            .then(|| safe_path::link_target(vault, file))
            .flatten()
        {
            Some(target) => {
                Some(self.in_repo(&disk::slashed(target.strip_prefix(&vault.root).ok()?)))
            }
            None => Some(self.in_repo(file)),
        }
    }
}
