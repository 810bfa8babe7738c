//! What a file is for, which decides how `check` and the guard judge it.

use jiff::civil::Date;

use super::layout::{self, FileRole};
use super::{ProfileName, Topics};
use crate::markdown::normalize::folded;
use crate::vault::{Vault, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// A record of dated facts: the main file of `dated`, its archive, and memory notes.
    Ledger,
    /// It tells of the past, and only grows.
    Log,
    /// It says what holds now, so it is meant to be rewritten.
    Living,
    /// What a host reads as its orders at the start of a session.
    Instructions,
    Other,
}

/// Words that end in `log`, and name no log.
const NO_LOGS: [&str; 9] = [
    "backlog", "catalog", "blog", "dialog", "prolog", "epilog", "analog", "vlog", "syslog",
];

impl Vault {
    pub fn kind(&self, file: &str) -> NoteKind {
        let is_dated = self.layout.profile.name == ProfileName::Dated;
        match self.layout.role(file) {
            Some(FileRole::Note) => NoteKind::Ledger,
            Some(FileRole::Main | FileRole::Archive) if is_dated => NoteKind::Ledger,
            Some(FileRole::Archive | FileRole::Daily) => NoteKind::Log,
            Some(FileRole::Topic) if is_named_as_log(file) => NoteKind::Log,
            Some(FileRole::Main | FileRole::Topic) => NoteKind::Living,
            None if path::is_note(file) && self.instruction_files().contains(file) => {
                NoteKind::Instructions
            }
            None => NoteKind::Other,
        }
    }

    /// The files whose statements are taken to hold now, but for the main file and memory notes.
    pub fn living_files(&self) -> Vec<String> {
        let mut files = match self.layout.profile.topics {
            // This spares a walk through all daily notes.
            Topics::None => Vec::from_iter(self.instruction_files().iter().cloned()),
            _ => self.guarded_files(),
        };
        files.retain(|file| {
            matches!(self.kind(file), NoteKind::Living | NoteKind::Instructions)
                && self.layout.main.as_ref() != Some(file)
                && !is_record(file)
        });
        files
    }

    /// Whether `file` is a log, a report of one day or an archive.
    pub fn tells_of_the_past(&self, file: &str) -> bool {
        self.kind(file) == NoteKind::Log
            || self.layout.role(file) == Some(FileRole::Archive)
            || is_record(file)
    }

    /// Whether `file` is one of a series of logs, each for a day.
    pub fn is_daily_note(&self, file: &str) -> bool {
        self.layout.role(file) == Some(FileRole::Daily) || layout::is_dated(path::name(file))
    }

    /// Whether findings in `file` are about a project's own notes, and not about its memory.
    pub fn is_outside(&self, file: &str) -> bool {
        self.layout.profile.memory_only && self.kind(file) == NoteKind::Other
    }
}

/// Whether `file` is in a folder such as `archive/` or `_Archiv/`.
pub fn is_archived(file: &str) -> bool {
    let is_archive = |folder: &str| folder.trim_start_matches('_').starts_with("archiv");
    path::parent(&folded(file)).split('/').any(is_archive)
}

/// A report of one day, or one that was put away. It may be edited, but says nothing of the present.
fn is_record(file: &str) -> bool {
    let mut numbers = path::name(file).split(|c: char| !c.is_ascii_digit() && c != '-');
    let is_day = |number: &str| {
        let digits = number.replace('-', "");
        digits.starts_with("20") && digits.get(..8).is_some_and(|it| it.parse::<Date>().is_ok())
    };
    numbers.any(is_day) || is_archived(file) || file.split('/').any(|it| it == "journal")
}

fn is_named_as_log(file: &str) -> bool {
    let name = path::name(file);
    let stem = path::stem(name).unwrap_or(name).to_lowercase();
    let last_word = stem.rsplit(['-', '_', ' ', '.']).next().unwrap_or(&stem);
    // Claude Code names a topic for its type: `feedback_no_console_log.md` is about logs.
    let is_typed = ["feedback_", "reference_", "user_"]
        .iter()
        .any(|it| stem.starts_with(it));
    stem == "progress"
        || layout::is_dated(name)
        || (!is_typed && last_word.ends_with("log") && !NO_LOGS.contains(&last_word))
}
