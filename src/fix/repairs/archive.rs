//! Moves entries from the main file to the archive, word for word and under their headings.

use std::ops::RangeInclusive;

use crate::check::finding::redacted_excerpt;
use crate::check::secret;
use crate::fix::draft::RepairedVault;
use crate::markdown::Note;
use crate::markdown::edit::archive::{self, Archived};
use crate::markdown::edit::document::Document;
use crate::markdown::entry::Entry;
use crate::sort::StableSort;

/// Whether `entry` of `note` would do no harm in the archive: it is not pinned, no link leads to it
/// or from it to its own note, no comment or baseline speaks of it, and it spreads no secret.
pub fn is_movable(draft: &RepairedVault, note: &Note, entry: &Entry) -> bool {
    !draft.is_pinned(&entry.lines) && can_leave(draft, note, &entry.lines)
}

/// The same but for pins, of any lines of the main file.
pub fn can_leave(draft: &RepairedVault, note: &Note, lines: &RangeInclusive<usize>) -> bool {
    let span = note.span_of(lines);
    let (start, source) = (span.start, &note.text[span]);
    let has_id = |id: &String| id.starts_with('^') && source.contains(id.as_str());
    let above = note.text[..start]
        .trim_end()
        .lines()
        .next_back()
        .unwrap_or("");
    let is_excused = above.trim_start().starts_with("<!--")
        && above.contains("memvet:")
        && above.contains("ignore")
        || lines.clone().any(|at| draft.excused.contains(&at));
    let is_linked = source.contains("[[#")
        || source.contains("](#")
        || draft
            .labels
            .iter()
            .any(|label| source.to_lowercase().contains(label))
        || source.contains('^') && note.structure().block_ids.iter().any(has_id);
    !is_excused && !is_linked && secret::find(source).is_empty()
}

pub fn without(document: &Document, entries: &[&Entry]) -> Document {
    archive::without(document, entries.iter().map(|it| it.lines.clone()))
}

/// Moves each entry, which fixes a finding of the rule that it comes with.
pub fn take(draft: &mut RepairedVault, mut entries: Vec<(&'static str, &Entry)>) {
    let Some((path, main, document)) = draft.main().filter(|_| !entries.is_empty()) else {
        return;
    };
    entries.stable_sort_by_key(|(_, entry)| entry.line());
    let archived = Vec::from_iter(
        entries
            .iter()
            .map(|(_, entry)| Archived::of(&main.note, entry)),
    );
    if !draft.append(&draft.vault.archive(), archive::START, |it| {
        archive::addition(it, main.note.title(), &archived)
    }) {
        return;
    }
    for (rule, entry) in &entries {
        let text = redacted_excerpt(entry.source(&main.note));
        draft.record(rule, &path, format!("archived: {text}"));
    }
    let entries = Vec::from_iter(entries.into_iter().map(|(_, entry)| entry));
    draft.write(&path, without(&document, &entries).to_bytes());
}
