//! A path from a caller, once it is known to stay inside the vault and out of its excluded zone.

use std::fmt;
use std::ops::Deref;
use std::path::Path;

use super::source::{Destination, Source};
use super::{Vault, disk, path};
use crate::error::{Code, Error, Result};

const LONGEST: usize = 1024;

/// With no dots or symlinks in it, and spelled as on disk as far as it exists.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contained(String);

impl Contained {
    /// For reading. An excluded path is refused as if nothing were there.
    pub fn to_read(vault: &Vault, given: &str) -> Result<Contained> {
        Contained::new(vault, given, not_found)
    }

    /// For writing. An excluded path is refused alike whether or not anything is there.
    pub fn to_write(vault: &Vault, given: &str) -> Result<Contained> {
        let contained = Contained::new(vault, given, |given| {
            forbidden(given, "is in the excluded zone")
        })?;
        let mut folders = contained.match_indices('/').map(|(at, _)| &contained[..at]);
        match path::name(&contained) {
            "" => Err(invalid(given, "names the vault itself, not a file")),
            name if name.starts_with('.') => Err(forbidden(
                given,
                "is a hidden file, which memvet does not write",
            )),
            _ if folders.any(|folder| vault.source.kind(&path::join(folder, ".git")).is_some()) => {
                Err(forbidden(given, "is in another git repository"))
            }
            _ => Ok(contained),
        }
    }

    /// One of memvet's own files under `.ledger/`, which no caller can name.
    pub fn own(vault: &Vault, file: &str) -> Result<Contained> {
        let real = resolved(&*vault.source, file)
            .filter(|real| real == file && path::follow("", file) == file);
        let own = real.filter(|file| file.starts_with(".ledger/"));
        own.map(Contained)
            .ok_or_else(|| forbidden(file, "is not a plain path under .ledger/"))
    }

    fn new(vault: &Vault, given: &str, excluded: impl Fn(&str) -> Error) -> Result<Contained> {
        if given.len() > LONGEST || given.contains(char::is_control) {
            return Err(invalid(
                &crate::markdown::text::excerpt(given, 60),
                "is too long, or holds a control character",
            ));
        }
        let outside = || forbidden(given, "leads out of the vault");
        let written = match Path::new(given).has_root() || Path::new(given).is_absolute() {
            true => disk::slashed(
                Path::new(given)
                    .strip_prefix(&vault.root)
                    .map_err(|_| outside())?,
            ),
            false => given.replace('\\', "/"),
        };
        let plain = path::follow("", &written);
        if plain.split('/').next() == Some("..") {
            return Err(outside());
        }
        // Windows drops dots and spaces from the end of a name, and knows `.git` as `GIT~1`.
        let trimmed: Vec<&str> = plain
            .split('/')
            .map(|part| part.trim_end_matches(['.', ' ']))
            .collect();
        let is_git = trimmed
            .iter()
            .any(|part| part.eq_ignore_ascii_case("git~1"));
        if is_git || vault.zones.excludes(&plain) || vault.zones.excludes(&trimmed.join("/")) {
            return Err(excluded(given));
        }
        match resolved(&*vault.source, &plain) {
            Some(real) if !vault.zones.excludes(&real) => Ok(Contained(real)),
            Some(_) => Err(excluded(given)),
            None if vault.source.destination(&plain).is_none()
                && is_link(&*vault.source, &plain) =>
            {
                Err(excluded(given))
            }
            None => Err(outside()),
        }
    }
}

/// Follows `plain` name by name. `None` if it leaves the vault, or a symlink in it leads nowhere.
fn resolved(source: &dyn Source, plain: &str) -> Option<String> {
    let mut real = String::new();
    for name in plain.split_terminator('/') {
        let mut next = path::join(&real, name);
        // Another letter case or Unicode form means the name that is there, as it does on macOS.
        if source.kind(&next).is_none() || !cfg!(target_os = "linux") {
            let children = source.children(&real).unwrap_or_default();
            let alike = children
                .iter()
                .filter(|child| path::folded(&child.name) == path::folded(name));
            let Some(child) = alike.max_by_key(|child| child.name == name) else {
                real = next;
                continue;
            };
            next = path::join(&real, &child.name);
        }
        match source.destination(&next)? {
            Destination::Inside(inside) => real = inside,
            Destination::Above | Destination::Outside(_) => return None,
        }
    }
    Some(real)
}

/// A symlink that leads nowhere may point at an excluded note that does not exist, so it gets the
/// answer that it would get if that note did.
fn is_link(source: &dyn Source, plain: &str) -> bool {
    let children = source.children(path::parent(plain)).unwrap_or_default();
    children.iter().any(|child| child.name == path::name(plain))
}

pub fn not_found(given: &str) -> Error {
    let hint =
        "give the path from the vault's root; `memvet list` and `memvet search` show what is there";
    Error::new(
        Code::NotFound,
        format!("there is nothing at `{given}`"),
        hint,
    )
}

fn forbidden(given: &str, problem: &str) -> Error {
    let hint = "choose a path inside the vault; `memvet status` shows where an agent may write";
    Error::new(Code::ForbiddenZone, format!("`{given}` {problem}"), hint)
}

fn invalid(given: &str, problem: &str) -> Error {
    Error::new(
        Code::InvalidArgs,
        format!("the path `{given}` {problem}"),
        "give a note's path from the vault's root",
    )
}

impl Deref for Contained {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Contained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
