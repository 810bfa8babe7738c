//! The vault that `init` lays out in an empty folder.

use crate::vault::files::Source;
use crate::vault::settings::obsidian;

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("starter/", $path)))),*]
    };
}

pub const FILES: &[(&str, &str)] = files![
    "MEMORY.md",
    "AGENTS.md",
    "CLAUDE.md",
    "00_Inbox/_README.md",
    "01_Daily/_README.md",
    "02_Templates/Daily.md",
    "02_Templates/Daily.de.md",
    "02_Templates/Decision.md",
    "02_Templates/Decision.de.md",
];

/// Each is written only where the vault has none, and git does not ignore it.
pub const OBSIDIAN: [(&str, &str); 2] = [
    (
        obsidian::DAILY_NOTES,
        include_str!("starter/obsidian/daily-notes.json"),
    ),
    (
        obsidian::TEMPLATES,
        include_str!("starter/obsidian/templates.json"),
    ),
];

/// What programs leave in a folder that a person would call empty.
const IGNORED: [&str; 5] = [".git", ".obsidian", ".DS_Store", "desktop.ini", "Thumbs.db"];

pub fn is_empty(source: &dyn Source) -> bool {
    let children = source.children("").unwrap_or_default();
    children.iter().all(|child| {
        // An `init` that failed leaves the folder of its lock.
        let only_lock = || {
            let inside = source.children(&child.name).unwrap_or_default();
            child.name == ".ledger" && inside.iter().all(|child| child.name == "run")
        };
        IGNORED.contains(&child.name.as_str()) || only_lock()
    })
}
