//! Tells which profile a vault has when its settings do not say.

use std::path::Path;
use std::sync::Arc;

use super::layout;
use super::{DAILY_FOLDER, INBOX_FOLDER, ProfileName};
use crate::hosts::homes::HERMES_HOME;
use crate::markdown::Note;
use crate::markdown::entry::{self, Entry};
use crate::markdown::link::Syntax;
use crate::vault::files::Source;
use crate::vault::locate::{claude_settings, host_memory};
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
    pub note_folders: &'a [String],
}

type Sign = fn(&Evidence) -> bool;

/// The first sign that holds decides.
const SIGNS: [(ProfileName, Sign); 10] = [
    (ProfileName::Claude, |e| {
        claude_settings::is_named(e.root) && !e.source.is_folder(DAILY_FOLDER)
    }),
    (ProfileName::MemoryBank, |e| {
        e.source.is_folder("memory-bank") || e.main == Some("activeContext.md")
    }),
    (ProfileName::Hermes, |e| {
        e.has_line(entry::is_block_separator) || e.has_hermes_user_file() || e.is_in_hermes_home()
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
    (ProfileName::Plain, |e| host_memory::is_geminis(e.root)),
    (ProfileName::Dated, |e| {
        e.main == Some("MEMORY.md") && (e.source.is_folder(INBOX_FOLDER) || !e.is_free_form())
    }),
    (ProfileName::Plain, |e| {
        e.main.is_some() || layout::has_note_folder(e.source, e.note_folders)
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

    /// The home folder, a profile in it, or a copy of either.
    fn is_in_hermes_home(&self) -> bool {
        let Some(file) = self.main.map(|main| self.root.join(main)) else {
            return false;
        };
        let is_copy = || {
            let has = |file| self.source.is_file(file);
            has("config.yaml") && (has("SOUL.md") || has("memories/USER.md"))
        };
        file.ends_with("memories/MEMORY.md")
            && (file.iter().any(|part| part == ".hermes")
                || is_copy()
                || file.starts_with(host_memory::home_of(HERMES_HOME)))
    }

    /// Whether the main file has two or more sections, and few entries that start with a date.
    fn is_free_form(&self) -> bool {
        let levels = Vec::from_iter(self.note.outline().map(|heading| heading.level));
        let has_title = levels.first() == Some(&1) && !levels[1..].contains(&1);
        let dated = self.items.iter().filter(|it| it.leads_with_date()).count();
        // A file of headings alone has yet to show what it is.
        let has_prose = || {
            self.note.lines().any(|(at, line)| {
                let text = entry::read(&self.note.uncommented(at..at + line.len()), true).1;
                at >= self.note.body
                    && text.contains(char::is_alphanumeric)
                    && !text.starts_with('#')
                    && !entry::is_placeholder(&text)
            })
        };
        // A ledger that has rotted still has dates in most sections.
        let sections = self
            .items
            .chunk_by(|a, b| Arc::ptr_eq(&a.section, &b.section));
        let undated =
            sections.filter(|it| it.len() > 2 && it.iter().all(|it| it.dates().next().is_none()));
        levels.len() - usize::from(has_title) >= 2
            && (dated * 4 < self.items.len()
                || undated.count() >= 3
                || (self.items.is_empty() && has_prose()))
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
                _ => false,
            })
    }
}
