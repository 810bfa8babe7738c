//! Puts an entry into a main file in the file's own style, or takes one out.

use std::ops::Range;

use super::document::Document;
use crate::markdown::entry::{self, EntryFormat};
use crate::markdown::parse::fences;
use crate::markdown::{Heading, Note};

/// Adds `text`, which has no bullet, after the last entry of `section` or else of the last section.
/// A section that is not there is started at the end.
pub fn add_entry(document: &mut Document, format: EntryFormat, section: Option<&str>, text: &str) {
    // In a file that is wrapped in a code fence, the closing fence stays last.
    let note = Note::from_bytes(document.to_bytes());
    let closing = fences::wrapper(&note.text, note.body).and_then(|(_, closing)| closing);
    let closing = closing.filter(|fence| note.text[fence.end..].trim().is_empty());
    let tail = closing.map(|it| document.lines.split_off(note.line_at(it.start) - 1));
    add_unwrapped(document, format, section, text);
    document.lines.extend(tail.into_iter().flatten());
}

fn add_unwrapped(document: &mut Document, format: EntryFormat, section: Option<&str>, text: &str) {
    let last = document.lines.iter().rposition(|line| !line.is_blank());
    let end = last.map_or(0, |last| last + 1);
    if format == EntryFormat::Block {
        let separated =
            last.is_none_or(|last| entry::is_block_separator(&document.lines[last].text));
        let separator = if separated { "" } else { "§\n" };
        return document.splice(end..end, &[separator, text].concat());
    }
    let note = Note::from_bytes(document.to_bytes());
    match extent(&note, section) {
        Some(extent) => add_within(document, &note, extent, text),
        None => {
            let gap = if end == 0 { "" } else { "\n" };
            let (name, item) = (section.unwrap_or(""), item(text, last_item(&note), false));
            document.splice(end..end, &format!("{gap}## {name}\n\n{item}"));
        }
    }
}

/// The name of the heading that `entry` stands under.
pub fn section_of(note: &Note, entry: &entry::Entry) -> Option<String> {
    let above = headings(note).take_while(|heading| heading.span.start < entry.span.start);
    let heading = above.last()?;
    // If an earlier heading has the same name, the name would find that one instead.
    let found = extent(note, Some(heading.rendered.trim()))?;
    found
        .contains(&entry.span.start)
        .then(|| heading.rendered.trim().to_owned())
}

fn headings(note: &Note) -> impl Iterator<Item = &Heading> {
    note.outline()
}

/// The text between the heading `section`, or else the last one, and the next heading.
fn extent(note: &Note, section: Option<&str>) -> Option<Range<usize>> {
    let start = match section.map(str::to_lowercase) {
        Some(name) => {
            let is_named = |heading: &&Heading| {
                [&heading.rendered, &heading.source]
                    .iter()
                    .any(|text| text.trim().to_lowercase() == name)
            };
            headings(note).find(is_named)?.span.end
        }
        None => headings(note)
            .last()
            .map_or(note.body, |last| last.span.end),
    };
    let next = headings(note).find(|heading| heading.span.start >= start);
    Some(start..next.map_or(note.text.len(), |next| next.span.start))
}

fn last_item(note: &Note) -> Option<&str> {
    note.text.get(note.structure().items.last()?.clone())
}

fn add_within(document: &mut Document, note: &Note, extent: Range<usize>, text: &str) {
    let line_after = |end: usize| match note.text[..end].trim_end().len() {
        0 => 0,
        length => note.line_at(length - 1),
    };
    let items = &note.structure().items;
    if let Some(last) = items.iter().rfind(|item| extent.contains(&item.start)) {
        let at = line_after(last.end);
        return document.splice(at..at, &item(text, Some(&note.text[last.clone()]), true));
    }
    // A list that starts here is set off from what is around it.
    let at = line_after(extent.end);
    let touches_next = document.lines.get(at).is_some_and(|line| !line.is_blank());
    let before = if at > 0 { "\n" } else { "" };
    let after = if touches_next { "\n\n" } else { "" };
    document.splice(
        at..at,
        &[before, &item(text, last_item(note), false), after].concat(),
    );
}

/// `text` as a list item with the bullet of `model`, which it may follow directly.
fn item(text: &str, model: Option<&str>, follows: bool) -> String {
    let marker = model
        .and_then(|model| model.split_whitespace().next())
        .unwrap_or("-");
    let digits = marker.trim_end_matches(['.', ')']);
    let bullet = match digits.parse::<u32>() {
        Ok(number) => format!(
            "{}{}",
            if follows { number + 1 } else { 1 },
            &marker[digits.len()..]
        ),
        Err(_) => marker.to_owned(),
    };
    // Indented, no later line can start an entry or a section of its own.
    let indent = " ".repeat(bullet.len() + 1);
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let first = format!("{bullet} {}", lines.next().unwrap_or(""));
    lines.fold(first, |item, line| format!("{item}\n{indent}{line}"))
}

/// Removes the first entry whose source is `source`. Says whether there was one.
pub fn remove_entry(document: &mut Document, format: EntryFormat, source: &str) -> bool {
    let note = Note::from_bytes(document.to_bytes());
    let entries = entry::entries(&note, format);
    let Some(entry) = entries
        .iter()
        .find(|entry| note.text[entry.span.clone()] == *source)
    else {
        return false;
    };
    let mut lines = entry.line() - 1..*entry.lines.end();
    let is_separator = |at: usize| {
        document
            .lines
            .get(at)
            .is_some_and(|l| entry::is_block_separator(&l.text))
    };
    if format == EntryFormat::Block && is_separator(lines.end) {
        lines.end += 1;
    } else if format == EntryFormat::Block && is_separator(lines.start.wrapping_sub(1)) {
        lines.start -= 1;
    }
    document.splice(lines, "");
    true
}
