//! Every memory in the hosts' home folders.

use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use super::host_memory::{absolute, home_of};
use crate::hosts::homes::{HOME_MEMORIES, Home, OPENCLAW_HOME};
use crate::vault::{locate, path};

/// One that cannot be read is listed too.
pub fn memories() -> Vec<PathBuf> {
    let mut found = openclaw_workspaces();
    for (home, patterns) in HOME_MEMORIES {
        for pattern in patterns {
            let parts = pattern.split_terminator('/');
            found.extend(parts.fold(vec![home_of(home)], |folders, part| {
                folders.iter().flat_map(|it| matching(it, part)).collect()
            }));
        }
    }
    found.retain(|folder| may_hold_notes(folder));
    found.into_iter().map(with_settings).collect()
}

/// The memory that a host keeps for all projects, in `folder` of its `home`.
pub fn shared(home: Home, folder: &str) -> PathBuf {
    with_settings(home_of(home).join(folder).components().collect())
}

/// Hermes' whole home may have been initialised, and its settings must then count.
fn with_settings(folder: PathBuf) -> PathBuf {
    match folder.parent() {
        Some(above) if folder.ends_with("memories") && locate::is_initialised(above) => {
            above.to_owned()
        }
        _ => folder,
    }
}

/// Whether there is a note directly in `folder`, or it cannot be read.
pub fn may_hold_notes(folder: &Path) -> bool {
    match fs::read_dir(folder) {
        Ok(names) => (names.flatten()).any(|it| path::is_note(&it.file_name().to_string_lossy())),
        Err(cause) => !matches!(cause.kind(), NotFound | NotADirectory),
    }
}

/// What `part` names in `folder`. A `*` at its end stands for any text.
fn matching(folder: &Path, part: &str) -> Vec<PathBuf> {
    let (Some(start), Ok(names)) = (part.strip_suffix('*'), fs::read_dir(folder)) else {
        return vec![folder.join(part)];
    };
    let names = names.flatten();
    let alike = names.filter(|it| it.file_name().to_string_lossy().starts_with(start));
    alike.map(|it| it.path()).collect()
}

/// Those that OpenClaw's settings name. They are JSON5, in which a key needs no quotes.
fn openclaw_workspaces() -> Vec<PathBuf> {
    const QUOTES: [char; 2] = ['"', '\''];
    let text = fs::read_to_string(home_of(OPENCLAW_HOME).join("openclaw.json")).unwrap_or_default();
    let value = |after_key: &str| {
        let value = after_key
            .trim_start_matches(QUOTES)
            .trim_start()
            .strip_prefix(':')?;
        absolute(
            value
                .trim_start()
                .strip_prefix(QUOTES)?
                .split(QUOTES)
                .next()?,
        )
    };
    let keys = text.match_indices("workspace");
    keys.filter_map(|(at, key)| value(&text[at + key.len()..]))
        .collect()
}
