//! How much of the load limit the main file takes, section by section.

use schemars::JsonSchema;
use serde::Serialize;

use super::finding::{redacted_excerpt, redacted_reading};
use super::load;
use crate::markdown::entry::Entry;
use crate::markdown::sections::{self, NoteSection};
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::profile::layout::Main;

const MOST_ENTRIES: usize = 8;

#[derive(Serialize, JsonSchema)]
pub struct Shares {
    /// Whose limit it is. With none, it is `budget.lines`.
    pub host: Option<&'static str>,
    pub used: usize,
    pub limit: usize,
    pub unit: &'static str,
    pub percent: usize,
    /// The largest first.
    pub sections: Vec<SectionShare>,
    /// In a file without sections: its largest entries.
    pub entries: Vec<EntryShare>,
}

#[derive(Serialize, JsonSchema)]
pub struct EntryShare {
    /// As `PATH:LINE`.
    pub place: String,
    pub text: String,
    pub percent: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct SectionShare {
    pub heading: String,
    pub line: usize,
    pub used: usize,
    /// Of the limit.
    pub percent: usize,
    pub pinned: bool,
}

pub fn of(vault: &Vault) -> Option<Shares> {
    let (path, Main { note, entries }) = vault.layout.main_file()?;
    let (usage, pins) = (load::gauge(vault, note), sections::pinned(note));
    let share = |NoteSection { title, lines, .. }| {
        let span = note.line_span(*lines.start()).start
            ..note
                .line_span(lines.end() + 1)
                .start
                .min(note.text.trim_end().len());
        let used = load::size_in(vault, &note.text[span], usage.unit);
        let pinned = pins.iter().any(|it| it.contains(lines.start()));
        SectionShare {
            heading: title,
            line: *lines.start(),
            used,
            percent: usage.share(used),
            pinned,
        }
    };
    let mut sections = Vec::from_iter(sections::outermost(note).into_iter().map(share));
    sections.stable_sort_by_key(|it| std::cmp::Reverse(it.used));
    let mut largest = Vec::from_iter(entries.iter().filter(|_| sections.is_empty()));
    largest.stable_sort_by_key(|it| std::cmp::Reverse(it.span.len()));
    let share = |entry: &Entry| EntryShare {
        place: format!("{path}:{}", entry.line()),
        text: redacted_excerpt(&redacted_reading(note, entry.span.clone(), &entry.text)),
        percent: usage.share(load::size_in(vault, entry.source(note), usage.unit)),
    };
    Some(Shares {
        entries: largest.into_iter().take(MOST_ENTRIES).map(share).collect(),
        host: load::limit(vault).map(|it| it.host),
        used: usage.used,
        limit: usage.limit,
        unit: usage.unit,
        percent: usage.share(usage.used),
        sections,
    })
}
