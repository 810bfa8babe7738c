//! Where a vault's history is kept: in its own repository, or in a private one.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Code, Error, Result};
use crate::git::{Commit, Repo};
use crate::vault::files::Source;
use crate::vault::files::commit::{CommitFiles, Subfolder};
use crate::vault::locate::{self, data_dir};
use crate::vault::settings::config_json::{self, Config};
use crate::vault::settings::{HistoryPlace, zones};
use crate::vault::{Vault, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreLocation {
    /// The repository that the vault is in.
    Repository,
    /// A private repository, named by the vault's id.
    External,
    /// Before `init`: a private repository, named by the vault's path.
    Provisional,
}

pub struct Store {
    pub place: StoreLocation,
    pub repo: Arc<Repo>,
    /// The vault's folder in `repo`.
    pub folder: String,
    /// Where the lock and the crash record are.
    pub run: PathBuf,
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
        if !vault.source.is_file(zones::FILE) {
            return Store::provisional(vault);
        }
        match vault.settings.history {
            HistoryPlace::Repository => {
                Store::in_repository(vault)?.map_or_else(|| Store::provisional(vault), Ok)
            }
            HistoryPlace::External => {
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

    /// `None` if the vault is in no repository.
    pub fn in_repository(vault: &Vault) -> Result<Option<Store>> {
        Ok(repository_of(&vault.root)?.map(|repo| Store {
            place: StoreLocation::Repository,
            repo: repo.into(),
            folder: locate::folder_in_repository(&vault.root),
            run: vault.root.join(".ledger/run"),
        }))
    }

    pub fn external(vault: &Vault, id: &str) -> Result<Store> {
        let git_dir = data_dir::git_dir("histories", id)?;
        Ok(Store::private(vault, StoreLocation::External, git_dir))
    }

    fn provisional(vault: &Vault) -> Result<Store> {
        let git_dir =
            data_dir::git_dir("histories", &format!("at-{}", data_dir::key(&vault.root)))?;
        Ok(Store::private(vault, StoreLocation::Provisional, git_dir))
    }

    /// Its lock is private too: a lock and a crash record must not travel by cloud sync.
    fn private(vault: &Vault, place: StoreLocation, git_dir: PathBuf) -> Store {
        Store {
            place,
            folder: String::new(),
            run: git_dir.join("run"),
            repo: Repo::private(git_dir, Some(vault.root.clone())).into(),
        }
    }

    /// Waits until no other process writes to this vault. The lock dies with the process.
    pub fn lock(&self) -> Result<File> {
        if self.place != StoreLocation::Repository {
            let lock = data_dir::lock(&self.run)?;
            return self.repo.create().map(|()| lock);
        }
        // A folder that ignores itself needs no line in anyone's `.gitignore`.
        let ignore = self.run.join(".gitignore");
        if fs::metadata(&ignore).map_or(true, |file| file.len() == 0) {
            let written = fs::create_dir_all(&self.run).and_then(|()| fs::write(&ignore, "*\n"));
            // On a full disk it may be left empty, and would then show in `git status`.
            let written = written.inspect_err(|_| drop(fs::remove_file(&ignore)));
            written.map_err(|cause| Error::io(format!("write {}", ignore.display()), cause))?;
        }
        data_dir::lock(&self.run)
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
}
