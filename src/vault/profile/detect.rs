//! Tells which profile a vault has when its settings do not say.

use std::path::Path;

use super::layout::{self, NOTE_FOLDERS};
use super::{DAILY_FOLDER, ProfileName};
use crate::markdown::Note;
use crate::markdown::entry::{self, Entry};
use crate::markdown::link::Syntax;
use crate::vault::files::Source;
use crate::vault::locate::host_memory;
use crate::vault::path;

/// What there is to go by.
pub struct Evidence<'a> {
    pub root: &'a Path,
    pub source: &'a dyn Source,
    pub main: Option<&'a str>,
    /// Empty if there is no main file.
    pub note: &'a Note,
    /// Its list items.
    pub items: &'a [Entry],
}

type Sign = fn(&Evidence) -> bool;

/// The first sign that holds decides.
const SIGNS: [(ProfileName, Sign); 8] = [
    (ProfileName::MemoryBank, |e| {
        e.source.is_folder("memory-bank") || e.main == Some("activeContext.md")
    }),
    (ProfileName::Hermes, |e| {
        e.has_line(entry::is_block_separator) || e.has_hermes_user_file()
    }),
    (ProfileName::Codex, |e| {
        e.has_line(|line| line.starts_with("# Task Group:"))
    }),
    (ProfileName::Dated, |e| {
        e.source.is_folder(DAILY_FOLDER) || e.most_items(Entry::leads_with_date)
    }),
    (ProfileName::Openclaw, |e| {
        e.source.is_file("SOUL.md") || layout::has_dated_notes(e.source, "memory")
    }),
    (ProfileName::Claude, |e| {
        e.is_under_claude()
            || host_memory::is_one(e.root)
            || e.most_items(|item| e.is_index_line(item))
    }),
    (ProfileName::Dated, |e| e.main == Some("MEMORY.md")),
    (ProfileName::Plain, |e| {
        e.main.is_some() || e.source.is_folder(NOTE_FOLDERS[0])
    }),
];

impl Evidence<'_> {
    pub fn profile(&self) -> ProfileName {
        let first = SIGNS.iter().find(|(_, holds)| holds(self));
        first.map_or(ProfileName::Notes, |(profile, _)| *profile)
    }

    fn has_line(&self, wanted: fn(&str) -> bool) -> bool {
        let mut lines = self.note.lines();
        lines.any(|(at, line)| wanted(line) && !self.note.structure().verbatim.contains(at))
    }

    /// A main file of one block has no separator, but the file beside it may.
    fn has_hermes_user_file(&self) -> bool {
        let user = self
            .main
            .map(|main| path::join(path::parent(main), "USER.md"));
        let text = user.and_then(|user| self.source.text(&user).ok().flatten());
        text.is_some_and(|text| text.lines().any(entry::is_block_separator))
    }

    fn most_items(&self, wanted: impl Fn(&Entry) -> bool) -> bool {
        self.items.iter().filter(|item| wanted(item)).count() * 2 > self.items.len()
    }

    fn is_under_claude(&self) -> bool {
        let file = self
            .main
            .map(|main| self.root.join(main))
            .unwrap_or_default();
        let mut below = file.iter().skip_while(|part| *part != ".claude").skip(1);
        // `.claude/worktrees/` holds whole checkouts, whose memory is their own.
        below.next().is_some_and(|next| next != "worktrees") || below.any(|part| part == ".claude")
    }

    fn is_index_line(&self, item: &Entry) -> bool {
        let links = &self.note.structure().links;
        let first = links.get(links.partition_point(|link| link.span.start < item.span.start));
        first
            .filter(|link| link.span.start < item.span.end)
            .is_some_and(|link| match link.syntax {
                Syntax::Markdown => link.target.split('#').next().is_some_and(path::is_note),
                Syntax::Wiki => item.text.trim_start_matches(['*', '_']).starts_with("[["),
                Syntax::Image => false,
            })
    }
}
