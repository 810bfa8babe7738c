//! Finds where two texts differ, and reads those parts as lines, with wrapped sentences joined.

use super::PlacedLine;
use crate::check::secret;
use crate::markdown::parse::fences::is_fence;
use crate::markdown::{diff, entry, text};
use crate::vault::memories::statements::field;
use std::ops::Range;

/// A line that was broken to fit a width has at least this many bytes.
const SHORTEST_WRAPPED: usize = 60;
const MOST_WRAPS: usize = 12;
/// With more changes than this, a file is read in one piece.
const MOST_PARTS: usize = 8;

/// Each stretch of `old` and of `new` in which they differ, widened to whole sentences.
pub(super) fn changed_parts(old: &str, new: &str) -> Vec<[Range<usize>; 2]> {
    let [from, to] = diff::changed_lines(old, new);
    let [before, after] =
        [&old[from.clone()], &new[to.clone()]].map(|it| Vec::from_iter(it.split_inclusive('\n')));
    let starts = |lines: &[&str], first: usize| {
        let ends = lines.iter().scan(first, |at, line| {
            *at += line.len();
            Some(*at)
        });
        Vec::from_iter([first].into_iter().chain(ends))
    };
    let (old_starts, new_starts) = (starts(&before, from.start), starts(&after, to.start));
    let mut parts: Vec<[Range<usize>; 2]> = Vec::new();
    let hunks = diff::hunks(&before, &after);
    for (at, hunk) in hunks.iter().enumerate() {
        let (start, end) = (old_starts[hunk.old.start], old_starts[hunk.old.end]);
        // The lines between two hunks are the same on both sides.
        let floor = at
            .checked_sub(1)
            .map_or(0, |it| old_starts[hunks[it].old.end]);
        let ceiling = hunks
            .get(at + 1)
            .map_or(old.len(), |it| old_starts[it.old.start]);
        let is_inside =
            |line: &&str| !line.trim().is_empty() && entry::after_bullet(line).is_none();
        let mut above = old[floor..start]
            .split_inclusive('\n')
            .rev()
            .take(MOST_WRAPS)
            .peekable();
        let lead: usize = std::iter::from_fn(|| above.next_if(is_inside))
            .map(str::len)
            .sum();
        let lead = lead + above.next().map_or(0, str::len);
        let trail: usize = old[end..ceiling]
            .split_inclusive('\n')
            .take(MOST_WRAPS)
            .take_while(is_inside)
            .map(str::len)
            .sum();
        let (from, to) = (
            start - lead..end + trail,
            new_starts[hunk.new.start] - lead..new_starts[hunk.new.end] + trail,
        );
        match parts
            .last_mut()
            .filter(|it| it[0].end >= from.start || hunks.len() > MOST_PARTS)
        {
            Some(last) => (last[0].end, last[1].end) = (from.end, to.end),
            None => parts.push([from, to]),
        }
    }
    parts
}

/// The lines at `part` of `text` that say something.
pub(super) fn placed(path: &str, text: &str, part: Range<usize>) -> Vec<PlacedLine> {
    let starts = memchr::memrchr_iter(b'#', &text.as_bytes()[..part.start]);
    let mut starts = starts.filter(|at| *at == 0 || text.as_bytes()[at - 1] == b'\n');
    let above = starts.find_map(|at| text::title_of(text[at..].lines().next()?));
    let mut section = secret::redacted(above.unwrap_or("")).into_owned();
    let (mut lines, mut above) = (Vec::<PlacedLine>::new(), "");
    let masked = secret::redacted_lines(text, part);
    for line in masked.lines() {
        let is_wrap = continues(std::mem::replace(&mut above, line), line);
        match (text::title_of(line), lines.last_mut()) {
            (Some(title), _) => title.clone_into(&mut section),
            _ if is_fence(entry::after_bullet(line).unwrap_or(line))
                || !line.contains(char::is_alphanumeric) => {}
            (_, Some(last)) if is_wrap => last.text.extend(["\n", unquoted(line)]),
            _ => lines.push(PlacedLine {
                path: path.to_owned(),
                section: section.clone(),
                text: unquoted(line).to_owned(),
            }),
        }
    }
    lines
}

fn unquoted(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\t']).trim_end()
}

/// Whether `line` goes on with the sentence of the line `above`.
fn continues(above: &str, line: &str) -> bool {
    let is_open = line.starts_with(' ')
        || !above
            .trim_end_matches([' ', '*'])
            .ends_with(['.', '!', '?', '。']);
    let line = unquoted(line);
    above.len() >= SHORTEST_WRAPPED
        && is_open
        && above.contains(char::is_alphanumeric)
        && !above.starts_with(['#', '|'])
        && !line.starts_with('|')
        && entry::after_bullet(line).is_none()
        && field(line).is_none()
}
