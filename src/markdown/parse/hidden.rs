//! The parts of a note that are not its prose: code, comments and mathematics.

use crate::sort::StableSort;
use std::ops::Range;

use memchr::memmem;

/// Ranges of a note's text, in order and apart.
#[derive(Clone, Debug, Default)]
pub struct Spans(Vec<Range<usize>>);

impl Spans {
    /// Adds a range that starts no earlier than the last one does.
    pub fn push(&mut self, span: Range<usize>) {
        match self.0.last_mut() {
            Some(last) if span.start < last.end => last.end = last.end.max(span.end),
            _ => self.0.push(span),
        }
    }

    pub fn contains(&self, offset: usize) -> bool {
        self.within(offset..offset + 1).next().is_some()
    }

    /// Those that overlap `span`.
    pub fn within(&self, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.0.partition_point(|range| range.end <= span.start);
        let rest = self.0[first..].iter().cloned();
        rest.take_while(move |range| range.start < span.end)
    }

    pub fn joined(&self, other: &Spans) -> Spans {
        let mut all = [self.0.as_slice(), other.0.as_slice()].concat();
        all.stable_sort_by_key(|span| (span.start, span.end));
        let mut joined = Spans::default();
        all.into_iter().for_each(|span| joined.push(span));
        joined
    }
}

/// What happens to a fence at the start of a line that nothing closes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unclosed {
    RunsToEnd,
    IsText,
}

/// The spans between pairs of `fence`, which CommonMark knows nothing of. One that opens a
/// line may span paragraphs; any other must close within its own.
pub fn fenced(text: &str, start: usize, fence: &str, code: &Spans, unclosed: Unclosed) -> Spans {
    let marks = memmem::find_iter(&text.as_bytes()[start..], fence).map(|at| start + at);
    let mut marks = marks.filter(|at| !text[..*at].ends_with('\\')).peekable();
    let mut spans = Spans::default();
    while let Some(open) = marks.find(|at| !code.contains(*at)) {
        let before = text[..open].trim_end_matches([' ', '\t', '>']);
        let opens_line = before.is_empty() || before.ends_with('\n');
        match marks.next_if(|close| opens_line || !text[open..*close].contains("\n\n")) {
            Some(close) => spans.push(open..close + fence.len()),
            None if opens_line && unclosed == Unclosed::RunsToEnd => spans.push(open..text.len()),
            None => {}
        }
    }
    spans
}

/// The `<!-- … -->` comments in the HTML at `span`.
pub fn html_comments(text: &str, span: Range<usize>, comments: &mut Spans) {
    let mut at = span.start;
    while let Some(found) = text[at..span.end].find("<!--") {
        let open = at + found;
        let close = text[open..span.end].find("-->");
        at = close.map_or(span.end, |close| open + close + "-->".len());
        comments.push(open..at);
    }
}
