//! How much of the load limit the main file takes, section by section.

use schemars::JsonSchema;
use serde::Serialize;

use super::load;
use crate::markdown::sections::{self, NoteSection};
use crate::vault::Vault;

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
    let note = &vault.layout.content.as_ref()?.note;
    let (usage, pins) = (load::gauge(vault, note), sections::pinned(note));
    let share = |NoteSection { title, lines, .. }| {
        let span = note.line_span(*lines.start()).start..note.line_span(lines.end() + 1).start;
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
    sections.sort_by_cached_key(|it| std::cmp::Reverse(it.used));
    Some(Shares {
        host: load::limit(vault).map(|it| it.host),
        used: usage.used,
        limit: usage.limit,
        unit: usage.unit,
        percent: usage.share(usage.used),
        sections,
    })
}
