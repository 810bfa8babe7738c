//! A note's sections, and the parts of it that `<!-- memvet: keep -->` pins.

use std::ops::{Range, RangeInclusive};

use super::{Note, normalize};

/// A heading with all that is below it, subsections too.
pub struct NoteSection {
    pub title: String,
    /// The last line of the heading, which may be underlined.
    pub head_end: usize,
    pub lines: RangeInclusive<usize>,
}

impl NoteSection {
    /// Whatever its case, markup and emoji.
    pub fn is_named(&self, name: &str) -> bool {
        normalize::words(&self.title) == normalize::words(name)
    }
}

/// In order. The note's title is none, if it is the only heading of its level.
pub fn all(note: &Note) -> Vec<NoteSection> {
    let headings = Vec::from_iter(note.outline());
    let is_titled =
        note.title().is_some() && headings.iter().filter(|it| it.level == 1).count() == 1;
    let last = note.text.lines().count();
    let section = |(at, heading): (usize, &&super::Heading)| {
        let next = headings[at + 1..]
            .iter()
            .find(|it| it.level <= heading.level);
        let end = next.map_or(last, |it| note.line_at(it.span.start) - 1);
        NoteSection {
            title: heading.rendered.trim().to_owned(),
            head_end: note.line_at(heading.span.end.saturating_sub(1)),
            lines: note.line_at(heading.span.start)..=end,
        }
    };
    headings
        .iter()
        .enumerate()
        .skip(is_titled.into())
        .map(section)
        .collect()
}

/// Those that lie in no other.
pub fn outermost(note: &Note) -> Vec<NoteSection> {
    let mut sections = all(note);
    sections.dedup_by(|later, outer| outer.lines.contains(later.lines.start()));
    sections
}

/// The lines that are pinned, each run with its comment. On a heading's line, just above it or
/// just below, the comment pins the section; else the entry that it is in, or the next one.
pub fn pinned(note: &Note) -> Vec<RangeInclusive<usize>> {
    if !note.text.contains("memvet:") {
        return Vec::new();
    }
    let is_pin = |text: &str| text.split_whitespace().collect::<String>() == "<!--memvet:keep-->";
    let comment =
        |(start, _): (usize, &str)| Some(start..start + note.text[start..].find("-->")? + 3);
    // The parser drops what follows a row's last cell.
    let counts = |it: &Range<usize>| {
        note.structure().comments.contains(it.start)
            || note.text[note.line_span(note.line_at(it.start))].starts_with('|')
    };
    let comments = note
        .text
        .match_indices("<!--")
        .filter_map(comment)
        .filter(counts);
    let (sections, text) = (all(note), |line| note.text[note.line_span(line)].trim());
    let pin = |comment: Range<usize>| {
        let line = note.line_at(comment.start);
        let is_alone =
            text(line).len() == comment.len() && note.structure().item_at(comment.start).is_none();
        let mut below = (line + 1..=note.text.lines().count()).filter(|_| is_alone);
        let next = below.find(|it| !text(*it).is_empty()).unwrap_or(line);
        let above = (1..line)
            .rfind(|it| !text(*it).is_empty())
            .filter(|_| is_alone);
        // Set off from the heading and not from an entry, it is about that entry.
        let above = above.filter(|above| above + 1 == line || next > line + 1);
        let heads = |it: &&NoteSection| Some(it.head_end) == above || *it.lines.start() == next;
        let lines = sections
            .iter()
            .find(heads)
            .map_or_else(|| note.block_at(next), |it| it.lines.clone());
        line.min(*lines.start())..=*lines.end()
    };
    comments
        .filter(|it| is_pin(&note.text[it.clone()]))
        .map(pin)
        .collect()
}
