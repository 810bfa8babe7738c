//! Moves entries from the main file to the archive, word for word and under their headings.

use crate::check::finding::redacted_excerpt;
use crate::check::secret;
use crate::fix::draft::RepairedVault;
use crate::markdown::Note;
use crate::markdown::edit::document::{Document, Line};
use crate::markdown::edit::placement;
use crate::markdown::entry::{self, Entry, EntryFormat};

/// Whether `entry` of `note` would do no harm in the archive: no link leads to it or from it to its
/// own note, no comment or baseline speaks of it, and it spreads no secret.
pub fn is_movable(draft: &RepairedVault, note: &Note, entry: &Entry) -> bool {
    let source = entry.source(note);
    let has_id = |id: &String| id.starts_with('^') && source.contains(id.as_str());
    let before = note.text[..entry.span.start].trim_end();
    let above = before.lines().next_back().unwrap_or("");
    let is_excused = above.trim_start().starts_with("<!--") && above.contains("memvet:")
        || entry.lines.clone().any(|at| draft.excused.contains(&at));
    let is_linked = source.contains("[[#")
        || source.contains("](#")
        || source.contains('^') && note.structure().block_ids.iter().any(has_id);
    !is_excused && !is_linked && secret::find(source).is_empty()
}

/// `document` less `entries`, and less the blank line or `§` that set each apart.
pub fn without(document: &Document, shape: EntryFormat, entries: &[&Entry]) -> Document {
    let mut gone = vec![false; document.lines.len()];
    for entry in entries {
        gone.iter_mut()
            .take(*entry.lines.end())
            .skip(entry.line() - 1)
            .for_each(|gone| *gone = true);
    }
    let is_separator =
        |line: &Line| shape == EntryFormat::Block && entry::is_block_separator(&line.text);
    let is_gap = |line: &Line| line.is_blank() || is_separator(line);
    let mut kept: Vec<Line> = Vec::new();
    let mut after_cut = false;
    for (line, gone) in document.lines.iter().zip(gone) {
        let doubled = || {
            if is_separator(line) {
                kept.iter()
                    .rfind(|line| !line.is_blank())
                    .is_none_or(is_separator)
            } else {
                line.is_blank() && kept.last().is_none_or(Line::is_blank)
            }
        };
        after_cut = gone || (after_cut && doubled());
        kept.extend((!after_cut).then(|| line.clone()));
    }
    while after_cut && kept.pop_if(|line| is_gap(line)).is_some() {}
    document.with_lines(kept)
}

/// Moves each entry, which fixes a finding of the rule that it comes with.
pub fn take(draft: &mut RepairedVault, mut entries: Vec<(&'static str, &Entry)>) {
    let Some((path, main, document)) = draft.main().filter(|_| !entries.is_empty()) else {
        return;
    };
    let file = draft.vault.archive();
    let new = || {
        let mut new = document.with_lines(Vec::new());
        new.final_newline = true;
        new.append(placement::ARCHIVE_START);
        (Note::from_bytes(new.to_bytes()), new)
    };
    let opened = match draft.vault.source.kind(&file) {
        Some(_) => draft.open(&file),
        None => draft.may_write(&file).then(new),
    };
    let Some((note, mut archive)) = opened else {
        return;
    };
    entries.sort_by_cached_key(|(_, entry)| entry.line());
    for (rule, entry) in &entries {
        let text = redacted_excerpt(entry.source(&main.note));
        draft.record(rule, &path, format!("archived: {text}"));
    }
    let entries: Vec<&Entry> = entries.into_iter().map(|(_, entry)| entry).collect();
    append(&mut archive, &note, &main.note, &entries);
    draft.write(&file, archive.to_bytes());
    let rest = without(&document, draft.vault.layout.profile.entry, &entries);
    draft.write(&path, rest.to_bytes());
}

/// `Port: 8080` says nothing without its heading, so that goes along.
fn append(archive: &mut Document, as_it_was: &Note, main: &Note, entries: &[&Entry]) {
    let title = main.title().map_or("Memory", str::trim);
    let last = as_it_was.structure().headings.last();
    let last = last.filter(|heading| heading.level > 1);
    let mut under = last.map_or(title, |heading| heading.rendered.trim());
    let last_item = as_it_was.structure().items.last();
    let mut in_list = last_item.is_some_and(|item| item.end >= as_it_was.text.trim_end().len());
    for entry in entries {
        let subject = heading_of(main, entry).unwrap_or(title);
        if (subject != under || !in_list)
            && archive.lines.last().is_some_and(|line| !line.is_blank())
        {
            archive.append("\n");
        }
        if subject != under {
            archive.append(&format!("## {subject}\n\n"));
        }
        archive.append(&placement::archived(entry, entry.source(main)));
        (under, in_list) = (subject, true);
    }
}

/// The entry's subject, in the words of the heading that gives it.
fn heading_of<'a>(main: &'a Note, entry: &'a Entry) -> Option<&'a str> {
    let subject = entry.section.subject.as_deref()?;
    let headings = &main.structure().headings;
    let above = &headings[..headings.partition_point(|it| it.span.start < entry.span.start)];
    let nearest = above.last().filter(|it| it.rendered.contains(subject));
    Some(nearest.map_or(subject, |heading| heading.rendered.trim()))
}
