//! Finds the vault that a command is about.

pub mod data_dir;
pub mod host_memory;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use super::Disk;
use super::profile::layout;
use super::settings::{self, zones};
use crate::error::{Code, Error, Result};

/// The real path of the vault: the one given, else `MEMVET_VAULT`, else the nearest one.
pub fn locate(given: Option<&Path>) -> Result<PathBuf> {
    match named(given)? {
        Some(folder) => existing(&folder),
        None => nearest(&existing(Path::new("."))?),
    }
}

pub fn home() -> Option<PathBuf> {
    crate::git::real_path(env::home_dir()?).ok()
}

fn existing(folder: &Path) -> Result<PathBuf> {
    let not_found = |problem: String, hint: &str| {
        Error::new(
            Code::VaultNotFound,
            format!("{} {problem}", folder.display()),
            hint,
        )
    };
    let hint = "give the folder that holds the memory, or the Obsidian vault";
    match crate::git::real_path(folder) {
        Ok(real) if real.is_dir() => match fs::read_dir(&real) {
            Ok(_) => Ok(real),
            Err(cause) => Err(Error::io(format!("read {}", folder.display()), cause)),
        },
        Ok(_) => Err(not_found(
            "is a file, and a vault is a folder".into(),
            "give the folder that holds it; `--path` narrows a check to one file",
        )),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            Err(not_found("does not exist".into(), hint))
        }
        Err(cause) => Err(not_found(format!("cannot be opened: {cause}"), hint)),
    }
}

fn nearest(start: &Path) -> Result<PathBuf> {
    if let Some(root) = enclosing(start) {
        return Ok(root);
    }
    if Some(start) == home().as_deref() {
        return Err(Error::new(
            Code::VaultNotFound,
            "this is the home folder, which is never taken for a vault unless it is named",
            "go to the vault, or name it with `--vault DIR`",
        ));
    }
    Ok(start.to_owned())
}

/// The nearest vault at or above `start`, within its repository.
pub fn enclosing(start: &Path) -> Option<PathBuf> {
    let home = home();
    let top = repository_root(start);
    let within = |folder: &&Path| top.is_none_or(|top| folder.starts_with(top));
    let folders = || {
        start
            .ancestors()
            .take_while(within)
            .filter(|f| Some(*f) != home.as_deref())
    };
    let has_memory = |folder: &&Path| {
        folder.join(".obsidian").is_dir() || layout::find_main(&Disk::new(folder)).is_some()
    };
    let root = folders()
        .find(|f| is_initialised(f))
        .or_else(|| folders().find(has_memory));
    root.map(Path::to_owned)
}

/// Whether `folder` has settings of memvet's or VaultLedger's.
pub fn is_initialised(folder: &Path) -> bool {
    [settings::FILE, zones::FILE]
        .iter()
        .any(|file| folder.join(file).is_file())
}

/// The work tree that `folder` is in, found without starting git.
pub fn repository_root(folder: &Path) -> Option<&Path> {
    folder
        .ancestors()
        .find(|folder| folder.join(".git").exists())
}

/// The path of `root` from the top of its work tree; empty if it is in none.
pub fn folder_in_repository(root: &Path) -> String {
    let below = repository_root(root).and_then(|top| root.strip_prefix(top).ok());
    below.map(super::files::disk::slashed).unwrap_or_default()
}

/// The vault that the caller named, by the flag or by `MEMVET_VAULT`.
pub fn named(given: Option<&Path>) -> Result<Option<PathBuf>> {
    let from_env = env::var_os("MEMVET_VAULT").filter(|value| !value.is_empty());
    match given.or(from_env.as_deref().map(Path::new)) {
        Some(word) if word.as_os_str() == "auto" => {
            host_memory::folder(&existing(Path::new("."))?).map(Some)
        }
        folder => Ok(folder.map(Path::to_owned)),
    }
}

/// The real path that `folder` has, or had before it was deleted.
pub fn place(folder: &Path) -> Result<PathBuf> {
    let whole =
        std::path::absolute(folder).map_err(|cause| Error::io("find the current folder", cause))?;
    let real = |above: &Path| {
        Some(
            crate::git::real_path(above)
                .ok()?
                .join(whole.strip_prefix(above).ok()?),
        )
    };
    Ok(whole
        .ancestors()
        .find_map(real)
        .unwrap_or_else(|| whole.clone())
        .components()
        .collect())
}
