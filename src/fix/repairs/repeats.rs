//! Fixes `repeated-section`: drops the later copy, if every line of it stands in the first.

use std::ops::Range;

use crate::check::finding::redacted_excerpt;
use crate::check::rules::facts::repeated_section::REPEATED_SECTION;
use crate::error::Result;
use crate::fix::draft::RepairedVault;
use crate::markdown::{Heading, Note};

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    let found = draft.found(&REPEATED_SECTION);
    for findings in found.chunk_by(|a, b| a.path == b.path) {
        let file = &findings[0].path;
        let Some((note, mut document)) = draft.open(file) else {
            continue;
        };
        let mut uncut = usize::MAX;
        for finding in findings.iter().rev() {
            let first = finding.related.first();
            let copy = first.and_then(|first| copy(&note, first.line, finding.line));
            let Some(lines) = copy.filter(|lines| lines.end <= uncut) else {
                continue;
            };
            uncut = lines.start;
            let was_last = lines.end >= document.lines.len();
            document.splice(lines.start..lines.end.min(document.lines.len()), "");
            while was_last && document.lines.pop_if(|line| line.is_blank()).is_some() {}
            let title = redacted_excerpt(&note.text[note.line_span(finding.line)]);
            let message = format!("removed a second copy of `{title}`");
            draft.record(REPEATED_SECTION.id, file, message);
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
    let headings: Vec<&Heading> = note.outline().collect();
    let index = |line| {
        note.outline()
            .position(|it| note.line_at(it.span.start) == line)
    };
    let (first, later) = (index(first)?, index(later)?);
    let (start, level) = (headings[later].span.start, headings[later].level);
    let parent = |index: usize| {
        let above = headings[..index].iter().rfind(|it| it.level < level)?;
        Some(&above.source)
    };
    if parent(first) != parent(later) {
        return None;
    }
    let said = |span: Range<usize>| {
        let is_rule = |line: &str| line.chars().all(|c| "-*_ ".contains(c));
        let lines = note.text[span].lines().map(str::trim_end);
        lines.filter(move |line| !is_rule(line))
    };
    let mut original = said(headings[first].span.start..note.text.len());
    let ends = headings[later + 1..].iter().filter(|it| it.level <= level);
    let ends = ends.map(|next| (next.span.start, next.level));
    let mut end = start;
    for (next, next_level) in ends.chain([(note.text.len(), 0)]) {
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
