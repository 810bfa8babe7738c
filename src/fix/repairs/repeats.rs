//! Fixes `repeated-section`: drops the later copy, if every line of it stands in the first.

use std::ops::Range;

use crate::check::finding::redacted_excerpt;
use crate::check::rules::facts::repeated_section::REPEATED_SECTION;
use crate::error::Result;
use crate::fix::draft::RepairedVault;
use crate::markdown::{Heading, Note};

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    for findings in draft
        .found(&REPEATED_SECTION)
        .chunk_by(|a, b| a.path == b.path)
    {
        let file = &findings[0].path;
        let Some((note, mut document)) = draft.open(file) else {
            continue;
        };
        let mut uncut = usize::MAX;
        for finding in findings.iter().rev() {
            let copy = finding
                .related
                .first()
                .and_then(|first| copy(&note, first.line, finding.line));
            let Some(lines) = copy.filter(|lines| lines.end <= uncut) else {
                continue;
            };
            uncut = lines.start;
            let was_last = lines.end >= document.lines.len();
            document.splice(lines.start..lines.end.min(document.lines.len()), "");
            while was_last && document.lines.pop_if(|line| line.is_blank()).is_some() {}
            let title = redacted_excerpt(&note.text[note.line_span(finding.line)]);
            draft.record(
                REPEATED_SECTION.id,
                file,
                format!("removed a second copy of `{title}`"),
            );
        }
        if uncut != usize::MAX {
            draft.write(file, document.to_bytes());
        }
    }
    Ok(())
}

/// The lines, from 0, of the sections from line `later` on that repeat those from line `first` on.
/// A section goes with all its subsections or not at all, so that none gets another parent.
fn copy(note: &Note, first: usize, later: usize) -> Option<Range<usize>> {
    let headings: Vec<&Heading> = note
        .structure()
        .headings
        .iter()
        .filter(|heading| !heading.nested)
        .collect();
    let index = |line| {
        headings
            .iter()
            .position(|heading| note.line_at(heading.span.start) == line)
    };
    let (first, later) = (index(first)?, index(later)?);
    let (start, level) = (headings[later].span.start, headings[later].level);
    let parent = |index: usize| {
        headings[..index]
            .iter()
            .rfind(|above| above.level < level)
            .map(|above| &above.source)
    };
    if parent(first) != parent(later) {
        return None;
    }
    let said = |span: Range<usize>| {
        let is_rule = |line: &str| line.chars().all(|c| "-*_ ".contains(c));
        note.text[span]
            .lines()
            .map(str::trim_end)
            .filter(move |line| !is_rule(line))
    };
    let mut original = said(headings[first].span.start..note.text.len());
    let ends = headings[later + 1..]
        .iter()
        .filter(|next| next.level <= level);
    let mut end = start;
    for (next, next_level) in ends
        .map(|next| (next.span.start, next.level))
        .chain([(note.text.len(), 0)])
    {
        if !said(end..next).all(|line| original.next() == Some(line)) {
            break;
        }
        end = next;
        if next_level < level {
            break;
        }
    }
    (end > start).then(|| note.line_at(start) - 1..note.line_at(end - 1))
}
