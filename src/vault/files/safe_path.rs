//! A path from a caller, once it is known to stay inside the vault and out of its excluded zone.

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use super::{Destination, FileKind, Source, disk};
use crate::error::{Code, Error, Result};
use crate::git::real_path;
use crate::markdown::normalize::folded;
use crate::vault::profile::layout::{FileRole, MAIN_FILES};
use crate::vault::settings::obsidian;
use crate::vault::{Vault, locate, path};

const LONGEST: usize = 1024;
/// What file systems allow for one name.
const LONGEST_NAME: usize = 255;

/// With no dots in it, and spelled as on disk as far as it exists. It leads through no symlink,
/// unless it is the name of a [linked memory file](link_target).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SafePath(String);

impl SafePath {
    /// For reading. An excluded path is refused as if nothing were there.
    pub fn to_read(vault: &Vault, given: &str) -> Result<SafePath> {
        SafePath::new(vault, given, not_found)
    }

    /// For writing. An excluded path is refused alike whether or not anything is there.
    pub fn to_write(vault: &Vault, given: &str) -> Result<SafePath> {
        if path::follow("", given) == given && link_target(vault, given).is_some() {
            return Ok(SafePath(given.to_owned()));
        }
        let contained = SafePath::new(vault, given, |given| {
            forbidden(given, "is in the excluded zone")
        })?;
        // Under its real name, the main file would not be known for memory.
        let leads_here =
            |main: &&String| link_target(vault, main) == Some(vault.root.join(&*contained));
        if let Some(main) = vault.layout.main.as_ref().filter(leads_here) {
            return Ok(SafePath(main.clone()));
        }
        match path::name(&contained) {
            "" => Err(invalid(given, "names the vault itself, not a file")),
            _ if given.ends_with('/') => Err(invalid(given, "names a folder, not a file")),
            name if name.starts_with('.') => Err(forbidden(
                given,
                "is a hidden file, which memvet does not write",
            )),
            _ if path::folders(&contained).any(|folder| vault.source.has_git(folder)) => {
                Err(forbidden(given, "is in another git repository"))
            }
            _ => Ok(contained),
        }
    }

    /// One of memvet's own files under `.ledger/`, or the starter's settings for Obsidian. No caller
    /// can name these.
    pub fn own(vault: &Vault, file: &str) -> Result<SafePath> {
        let is_plain =
            path::follow("", file) == file && resolved(vault, file).is_ok_and(|real| real == file);
        let is_own = file.starts_with(".ledger/") || obsidian::is_starters(file);
        let own = (is_plain && is_own).then(|| file.to_owned());
        own.map(SafePath)
            .ok_or_else(|| forbidden(file, "is not a plain path under .ledger/"))
    }

    fn new(vault: &Vault, given: &str, excluded: impl Fn(&str) -> Error) -> Result<SafePath> {
        let is_long =
            given.len() > LONGEST || given.split('/').any(|name| name.len() > LONGEST_NAME);
        if is_long || given.contains(char::is_control) {
            return Err(invalid(given, "is too long, or holds a control character"));
        }
        let outside = || forbidden(given, "leads out of the vault");
        let written = if Path::new(given).has_root() || Path::new(given).is_absolute() {
            // The vault may have another name: on macOS, `/tmp` is `/private/tmp`.
            let is_root = |folder: &&Path| real_path(folder).is_ok_and(|real| real == vault.root);
            let root = Path::new(given).ancestors().filter(is_root).last();
            let inside = Path::new(given).strip_prefix(root.unwrap_or(&vault.root));
            disk::slashed(inside.map_err(|_| outside())?)
        } else {
            disk::as_in_git(given.replace('\\', "/"))
        };
        let plain = path::follow("", &written);
        if plain.split('/').next() == Some("..") {
            return Err(outside());
        }
        // Windows drops dots and spaces from the end of a name, and knows `.git` as `GIT~1`.
        let trimmed = Vec::from_iter(plain.split('/').map(|it| it.trim_end_matches(['.', ' '])));
        let is_git = trimmed.iter().any(|it| it.eq_ignore_ascii_case("git~1"));
        if is_git || vault.zones.excludes(&plain) || vault.zones.excludes(&trimmed.join("/")) {
            return Err(excluded(given));
        }
        if cfg!(windows) && !plain.split('/').all(fits_windows) {
            return Err(invalid(
                given,
                "holds a name that no file can have on Windows",
            ));
        }
        match resolved(vault, &plain) {
            Ok(real) if !is_linked_to_excluded(vault, &real) => Ok(SafePath(real)),
            Ok(_) | Err(SymlinkError::Excluded) => Err(excluded(given)),
            Err(SymlinkError::Outside) => Err(outside()),
        }
    }
}

/// Windows takes the others for a device, a drive, a stream of a file, or another name.
fn fits_windows(name: &str) -> bool {
    let stem = name
        .split('.')
        .next()
        .unwrap_or(name)
        .trim_end()
        .to_uppercase();
    let port = stem.strip_suffix(|c: char| c.is_ascii_digit() || "¹²³".contains(c));
    !(matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || matches!(port, Some("COM" | "LPT"))
        || name.contains(['<', '>', ':', '"', '|', '?', '*'])
        || name.ends_with(['.', ' ']))
}

/// The real path of the memory file `file`, if a symlink leads from there to a note, which need
/// not exist. Inside the vault only the main file and the archive count, as any other note has a
/// zone of its own.
pub fn link_target(vault: &Vault, file: &str) -> Option<PathBuf> {
    let named = vault.root.join(file);
    // While its link leads nowhere, the vault seems to have no main file.
    let lost_main =
        (vault.layout.main.is_none() && MAIN_FILES.contains(&file)).then_some(FileRole::Main);
    let role = vault
        .layout
        .role(file)
        .or(lost_main)
        .filter(|_| !vault.zones.excludes(file))?;
    let pointed = named
        .read_link()
        .map_or(Some(named.clone()), |to| Some(named.parent()?.join(to)));
    let target = locate::place(&pointed?)
        .ok()
        .filter(|target| *target != named)?;
    let fits = match target.strip_prefix(&vault.root).map(disk::slashed) {
        Ok(inside) => {
            matches!(role, FileRole::Main | FileRole::Archive) && !vault.zones.excludes(&inside)
        }
        Err(_) => !file.split('/').any(|name| name == "..") && target.parent()?.is_dir(),
    };
    (fits && path::is_note(target.to_str()?) && !target.is_symlink()).then_some(target)
}

/// Where a symlink leads that may not be followed.
enum SymlinkError {
    Excluded,
    Outside,
}

/// Follows `plain` name by name, and looks no further than the edge of the excluded zone.
fn resolved(vault: &Vault, plain: &str) -> Result<String, SymlinkError> {
    let source = &*vault.source;
    let mut real = String::new();
    let mut names = plain.split_terminator('/');
    while let Some(name) = names.next() {
        let Some(next) = spelled_as_in(source, &real, name) else {
            real = path::join(&real, name);
            continue;
        };
        real = match source.destination(&next) {
            Some(Destination::Inside(inside)) => inside,
            Some(Destination::Above | Destination::Outside(_)) => {
                return Err(SymlinkError::Outside);
            }
            // A symlink that leads nowhere may point at an excluded note that does not exist, so it
            // gets the answer that it would get if that note did.
            None => return Err(SymlinkError::Excluded),
        };
        let whole = names
            .clone()
            .fold(real.clone(), |whole, name| path::join(&whole, name));
        if real != path::join(path::parent(&next), name) && vault.zones.excludes(&whole) {
            return Err(SymlinkError::Excluded);
        }
    }
    Ok(real)
}

/// Another letter case or Unicode form means the name that is there, as it does on macOS.
pub fn spelled_as_in(source: &dyn Source, folder: &str, name: &str) -> Option<String> {
    let exact = path::join(folder, name);
    // Elsewhere a real path has the stored spelling, also of a short name such as `LEDGER~1`.
    let may_differ = || cfg!(target_os = "linux") && source.ignores_case_of(&exact);
    if source.kind(&exact).is_some() && !may_differ() {
        return Some(exact);
    }
    let children = source.children(folder).unwrap_or_default();
    let alike = children
        .iter()
        .filter(|child| folded(&child.name) == folded(name));
    let child = alike.max_by_key(|child| child.name == name)?;
    Some(path::join(folder, &child.name))
}

/// Whether `file` is a second name, by a hard link, for a file in the excluded zone.
fn is_linked_to_excluded(vault: &Vault, file: &str) -> bool {
    let Some(shared) = shared_identity(&vault.root.join(file)) else {
        return false;
    };
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for child in vault.source.children(&folder).unwrap_or_default() {
            let other = path::join(&folder, &child.name);
            if child.kind == FileKind::Folder {
                folders.push(other);
            } else if vault.zones.excludes(&other)
                && shared_identity(&vault.root.join(other)) == Some(shared)
            {
                return true;
            }
        }
    }
    false
}

/// The device and inode of a file that has more than one name.
#[cfg(unix)]
fn shared_identity(file: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    let file = file.symlink_metadata().ok()?;
    (file.is_file() && file.nlink() > 1).then(|| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn shared_identity(_: &Path) -> Option<(u64, u64)> {
    None
}

pub fn not_found(given: &str) -> Error {
    let hint =
        "give the path from the vault's root; `memvet list` and `memvet search` show what is there";
    let message = format!("there is nothing at `{given}`");
    Error::new(Code::NotFound, message, hint).retriable()
}

fn forbidden(given: &str, problem: &str) -> Error {
    let hint = "choose a path inside the vault; `memvet status` shows where an agent may write";
    Error::new(Code::ForbiddenZone, format!("`{given}` {problem}"), hint)
}

fn invalid(given: &str, problem: &str) -> Error {
    let message = format!("the path `{given}` {problem}");
    let hint = "give a note's path from the vault's root";
    Error::usage(message, hint)
}

impl Deref for SafePath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SafePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::fits_windows;

    #[test]
    fn windows_has_no_file_that_is_named_like_a_device_or_a_stream() {
        let devices = ["CON", "nul.md", "Aux .tar.gz", "com1.md", "LPT².md"];
        let others = ["Plan.md:draft", "C:Plan.md", "Why?.md", "Plan.", "Plan "];
        for name in [devices, others].concat() {
            assert!(!fits_windows(name), "{name}");
        }
        for name in [
            "",
            "Console.md",
            "com10.md",
            "COM.md",
            "my.con.md",
            "Zoë's [1].md",
        ] {
            assert!(fits_windows(name), "{name}");
        }
    }
}
