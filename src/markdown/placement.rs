//! Puts an entry into a main file in the file's own style, or takes one out.

use super::Note;
use super::document::Document;
use super::entry::{self, Shape};

/// Adds `text`, which has no bullet, after the last entry of `section` or else of the last section.
/// A section that is not there is started at the end.
pub fn add_entry(document: &mut Document, shape: Shape, section: Option<&str>, text: &str) {
    let end = document
        .lines
        .iter()
        .rposition(|line| !line.is_blank())
        .map_or(0, |last| last + 1);
    if shape == Shape::Block {
        let separated = end == 0 || entry::is_block_separator(&document.lines[end - 1].text);
        return document.splice(
            end..end,
            &[if separated { "" } else { "§\n" }, text].concat(),
        );
    }
    let note = Note::from_bytes(document.to_bytes());
    let structure = note.structure();
    let headings: Vec<_> = structure
        .headings
        .iter()
        .filter(|heading| !heading.nested)
        .collect();
    let wanted = section.map(|name| name.trim_start_matches('#').trim());
    let named = |name: &str| {
        headings
            .iter()
            .position(|h| h.rendered.trim().to_lowercase() == name.to_lowercase())
    };
    let index = wanted.map_or(headings.len().checked_sub(1), named);
    let style = structure.items.last().map(|item| &note.text[item.clone()]);
    if let (Some(name), None) = (wanted, index) {
        let gap = if end == 0 { "" } else { "\n" };
        return document.splice(
            end..end,
            &format!("{gap}## {name}\n\n{}", item(text, style, false)),
        );
    }
    let start = index.map_or(note.body, |index| headings[index].span.end);
    let next = index
        .and_then(|index| headings.get(index + 1))
        .map_or(note.text.len(), |h| h.span.start);
    let last = structure
        .items
        .iter()
        .rfind(|item| (start..next).contains(&item.start));
    let before = note.text[..last.map_or(next, |item| item.end)].trim_end();
    let at = if before.is_empty() {
        0
    } else {
        note.line_at(before.len() - 1)
    };
    let mut lines = item(
        text,
        last.map(|item| &note.text[item.clone()]).or(style),
        last.is_some(),
    );
    if last.is_none() && at > 0 {
        lines.insert(0, '\n');
    }
    if last.is_none() && document.lines.get(at).is_some_and(|line| !line.is_blank()) {
        lines.push_str("\n\n");
    }
    document.splice(at..at, &lines);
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
pub fn remove_entry(document: &mut Document, shape: Shape, source: &str) -> bool {
    let note = Note::from_bytes(document.to_bytes());
    let entries = entry::entries(&note, shape);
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
    if shape == Shape::Block && is_separator(lines.end) {
        lines.end += 1;
    } else if shape == Shape::Block && is_separator(lines.start.wrapping_sub(1)) {
        lines.start -= 1;
    }
    document.splice(lines, "");
    true
}

/// What a new archive begins with.
pub const ARCHIVE_START: &str = "# Archive\n\n";

/// An entry as the archive holds it: a list item that keeps the date that its heading gave it.
pub fn archived(entry: &entry::Entry, source: &str) -> String {
    let inherited = entry
        .section
        .dates
        .first()
        .filter(|_| entry.stamp.is_none());
    match (inherited, entry::after_bullet(source)) {
        (Some((_, date)), Some(text)) => {
            format!("{}{date}: {text}", &source[..source.len() - text.len()])
        }
        (_, Some(_)) => source.to_owned(),
        (_, None) => format!("- {}", source.replace('\n', "\n  ")),
    }
}
