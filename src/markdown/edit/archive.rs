//! Takes entries out of a file, and words them as the archive holds them.

use std::ops::RangeInclusive;

use super::document::{Document, Line};
use crate::markdown::Note;
use crate::markdown::entry::{self, Entry};

/// What a new archive begins with.
pub const START: &str = "# Archive\n\n";

/// An entry on its way to the archive.
pub struct Archived {
    /// `Port: 8080` says nothing without its heading, so that goes along.
    heading: Option<String>,
    /// A list item that keeps the date that its heading gave it.
    pub item: String,
}

impl Archived {
    pub fn of(note: &Note, entry: &Entry) -> Archived {
        let source = entry.source(note);
        let inherited = entry
            .section
            .dates
            .first()
            .filter(|_| entry.stamp.is_none());
        let item = match (
            inherited,
            entry::after_bullet(source.lines().next().unwrap_or("")),
        ) {
            (Some((_, date)), Some(text)) => {
                let (bullet, rest) =
                    source.split_at(source.lines().next().unwrap_or("").len() - text.len());
                format!("{bullet}{date}: {rest}")
            }
            (_, Some(_)) => source.to_owned(),
            (_, None) => format!("- {}", source.replace('\n', "\n  ")),
        };
        Archived {
            heading: heading_of(note, entry).map(str::to_owned),
            item,
        }
    }
}

/// The entry's subject, in the words of the heading that gives it.
fn heading_of<'a>(note: &'a Note, entry: &'a Entry) -> Option<&'a str> {
    let subject = entry.section.subject.as_deref()?;
    let headings = &note.structure().headings;
    let above = &headings[..headings.partition_point(|it| it.span.start < entry.span.start)];
    let nearest = above.last().filter(|it| it.rendered.contains(subject));
    Some(nearest.map_or(subject, |heading| heading.rendered.trim()))
}

/// The text that adds `entries` to the end of `archive`. `title` is that of the main file.
pub fn addition(archive: &Note, title: Option<&str>, entries: &[Archived]) -> String {
    let (title, structure) = (title.map_or("Memory", str::trim), archive.structure());
    let last = structure
        .headings
        .last()
        .filter(|heading| heading.level > 1);
    let mut under = last.map_or(title, |heading| heading.rendered.trim());
    let mut in_list = structure
        .items
        .last()
        .is_some_and(|item| item.end >= archive.text.trim_end().len());
    let (mut text, mut has_gap) = (
        String::new(),
        archive.text.is_empty() || archive.text.ends_with("\n\n"),
    );
    for Archived { heading, item } in entries {
        let subject = heading.as_deref().unwrap_or(title);
        if (subject != under || !in_list) && !has_gap {
            text.push('\n');
        }
        if subject != under {
            text.extend(["## ", subject, "\n\n"]);
        }
        text.extend([item, "\n"]);
        (under, in_list, has_gap) = (subject, true, false);
    }
    text
}

/// `document` less these lines, and less the blank line or `§` that set each run of them apart.
pub fn without(
    document: &Document,
    runs: impl IntoIterator<Item = RangeInclusive<usize>>,
) -> Document {
    let mut gone = vec![false; document.lines.len()];
    for run in runs {
        gone.iter_mut()
            .take(*run.end())
            .skip(run.start() - 1)
            .for_each(|gone| *gone = true);
    }
    let is_separator = |line: &Line| entry::is_block_separator(&line.text);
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
