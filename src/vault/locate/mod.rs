//! Finds the vault that a command is about.

pub mod claude_settings;
pub mod data_dir;
pub mod homes;
pub mod host_memory;
pub mod others;

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use super::profile::layout;
use super::settings::{self, zones};
use super::{Disk, Source};
use crate::error::{Code, Error, Result};

/// The real path of the vault: the `named` one, else the nearest to the folder `here`.
pub fn locate(named: Option<&Path>, here: &Path) -> Result<PathBuf> {
    match named {
        Some(folder) => existing(folder),
        None => nearest(&existing(here)?),
    }
}

pub fn home() -> Option<PathBuf> {
    crate::git::real_path(env::home_dir()?).ok()
}

pub fn is_home(folder: &Path) -> bool {
    home().is_some_and(|home| home == folder)
}

fn existing(folder: &Path) -> Result<PathBuf> {
    let not_found = |problem: String, hint: &str| {
        let message = format!("{} {problem}", folder.display());
        Error::new(Code::VaultNotFound, message, hint)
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
    if is_home(start) {
        let message =
            "this is the home folder, which is never taken for a vault unless it is named";
        let hint = "go to the vault, or name it with `--vault DIR`";
        return Err(Error::new(Code::VaultNotFound, message, hint));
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
        folder.join(".obsidian").is_dir()
            || (layout::find_main(&Disk::new(folder)).is_some() && !has_page_on_memory(folder))
    };
    let root = folders()
        .find(|f| is_initialised(f))
        .or_else(|| folders().find(has_memory));
    root.map(Path::to_owned)
}

/// Whether `folder` lies within a project, and its `memory.md` is a page like any other.
pub fn has_page_on_memory(folder: &Path) -> bool {
    layout::find_main(&Disk::new(folder)) == Some(layout::LOWER_CASE_MAIN)
        && repository_root(folder).is_some()
        && !others::is_top(&Disk::new(folder), "")
}

/// Whether `folder` has settings of memvet's or VaultLedger's.
pub fn is_initialised(folder: &Path) -> bool {
    [settings::FILE, zones::FILE]
        .iter()
        .any(|file| folder.join(file).is_file())
}

/// The work tree that `folder` is in, found without starting git.
pub fn repository_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| has_git(folder))
}

pub fn has_git(folder: &Path) -> bool {
    Disk::new(folder).has_git("")
}

/// The path of `root` from the top of its work tree; empty if it is in none.
pub fn folder_in_repository(root: &Path) -> String {
    let below = repository_root(root).and_then(|top| root.strip_prefix(top).ok());
    below.map(super::files::disk::slashed).unwrap_or_default()
}

/// The folder that a vault's name stands for. `auto` is Claude Code's memory of the project `here`.
pub fn named(name: &Path, here: &Path) -> Result<PathBuf> {
    if name.as_os_str() == "auto" {
        host_memory::folder(&existing(here)?)
    } else {
        Ok(name.to_owned())
    }
}

/// A project's settings name the vault from its root, and a session may start further down.
pub fn from_project(project: &Path, name: &Path) -> Option<PathBuf> {
    let top = repository_root(project);
    let within = |folder: &&Path| top.is_none_or(|top| folder.starts_with(top));
    let folders = (project.ancestors().take_while(within)).filter(|_| name.as_os_str() != "auto");
    let places: Vec<PathBuf> = folders.map(|folder| folder.join(expanded(name))).collect();
    let initialised = places.iter().find(|place| is_initialised(place));
    initialised
        .or(places.iter().find(|place| place.is_dir()))
        .cloned()
}

/// With a leading `~` or variable filled in, as a shell would.
pub fn expanded(path: &Path) -> PathBuf {
    let mut parts = path.iter();
    let start = match parts.next().and_then(|first| first.to_str()) {
        Some("~") => env::home_dir(),
        Some("$PWD" | "${PWD}") => Some(PathBuf::from(".")),
        first => first
            .and_then(|first| first.strip_prefix('$'))
            .and_then(|name| env::var_os(name.trim_matches(['{', '}'])))
            .map(PathBuf::from),
    };
    start.map_or_else(|| path.to_owned(), |start| start.join(parts.as_path()))
}

/// The real path that `folder` has, or had before it was deleted.
pub fn place(folder: &Path) -> Result<PathBuf> {
    let whole =
        std::path::absolute(folder).map_err(|cause| Error::io("find the current folder", cause))?;
    let real = |above: &Path| {
        let below = whole.strip_prefix(above).ok()?;
        Some(crate::git::real_path(above).ok()?.join(below))
    };
    let found = whole.ancestors().find_map(real);
    Ok(found.as_ref().unwrap_or(&whole).components().collect())
}
