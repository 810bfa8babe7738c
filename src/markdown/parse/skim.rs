//! What can be known of a note for certain from its lines alone, many times faster than by
//! parsing it. Skimming stops at the first line that only the parser can judge, so it may find
//! too little but never too much.

use std::ops::Range;

use super::structure::is_block_id;
use crate::markdown::bytes;

pub enum ScanItem<'a> {
    /// A fenced code block.
    Code(Range<usize>),
    /// The text of a top-level heading, or a block id with its `^`.
    Anchor(&'a str),
}

/// Hands `found` what is sure in `text` from `body` on, in order of place for each kind.
pub fn skim<'a>(text: &'a str, body: usize, mut found: impl FnMut(ScanItem<'a>)) {
    let has_hidden = may_hide(text);
    let mut lines = bytes::lines(text, body).map(|(at, line)| (at, without_end_spaces(line)));
    let mut after_blank = true;
    // What follows a paragraph can still continue it, or give it another id.
    let mut block_id = None;
    while let Some((start, line)) = lines.next() {
        let Some(first) = line.bytes().next() else {
            after_blank = true;
            continue;
        };
        // Most lines are prose or list items, which their first byte tells.
        if (first.is_ascii_alphabetic() || first == b'-') && !has_hidden {
            let starts_paragraph = after_blank && first != b'-';
            let settled = block_id.take().filter(|_| starts_paragraph);
            settled
                .map(ScanItem::Anchor)
                .into_iter()
                .for_each(&mut found);
            block_id = starts_paragraph.then(|| trailing_id(line)).flatten();
            after_blank = false;
            continue;
        }
        let content = line.trim_start();
        let (heading, fence) = (heading(line), fence(content));
        if content.starts_with('<') || (has_hidden && may_hide(line)) {
            return;
        }
        let starts_paragraph = after_blank && line.starts_with(char::is_alphabetic);
        let earlier = block_id.take();
        let settled = earlier.filter(|_| heading.is_some() || starts_paragraph);
        for anchor in [settled, heading].into_iter().flatten() {
            found(ScanItem::Anchor(anchor));
        }
        if let Some(fence) = fence {
            // An indented fence may belong to a list item, and end with it.
            if content.len() < line.len() || content[fence.len()..].contains('`') {
                return;
            }
            match lines.find(|(_, line)| line.trim_start().starts_with(fence)) {
                Some((end, line)) if line == fence => found(ScanItem::Code(start..end)),
                _ => return,
            }
        } else if starts_paragraph {
            block_id = trailing_id(line);
        }
        after_blank = false;
    }
    block_id.map(ScanItem::Anchor).into_iter().for_each(found);
}

/// Whether `text` has the `%%` of a comment, or the `$$` of a formula.
fn may_hide(text: &str) -> bool {
    // With no early exit, the compiler vectorises it.
    let bytes = text.as_bytes();
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or(&[]));
    pairs.fold(false, |any, (&a, &b)| {
        any | ((a == b) & ((a == b'%') | (a == b'$')))
    })
}

fn without_end_spaces(line: &str) -> &str {
    let spaces = line.bytes().rev().take_while(|byte| *byte == b' ');
    &line[..line.len() - spaces.count()]
}

fn without_start(line: &str, mark: u8) -> &str {
    &line[line.bytes().take_while(|byte| *byte == mark).count()..]
}

fn heading(line: &str) -> Option<&str> {
    let rest = without_start(line, b'#');
    let text = without_start(rest.strip_prefix(' ')?, b' ');
    // A link to such a heading would be read as one to a block or a footnote.
    let plain = !text.starts_with(['^', '[']);
    (plain && (1..=6).contains(&(line.len() - rest.len()))).then_some(text)
}

/// Whether two top-level headings might have one title. If not, none have.
pub fn may_repeat_a_heading(text: &str, body: usize) -> bool {
    let mut titles = Vec::new();
    let mut after_blank = true;
    for (_, line) in bytes::lines(text, body) {
        let line = line.trim_ascii();
        let is_rule =
            |mark| line.as_bytes().first() == Some(&mark) && without_start(line, mark).is_empty();
        if !after_blank && (is_rule(b'=') || is_rule(b'-')) {
            return true;
        }
        if line.starts_with('#') {
            titles.push(line.trim_matches(|c: char| c == '#' || c.is_whitespace()));
        }
        after_blank = line.is_empty();
    }
    titles.sort_unstable();
    titles.windows(2).any(|pair| pair[0] == pair[1])
}

fn fence(content: &str) -> Option<&str> {
    let mark = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let length = content.len() - content.trim_start_matches(mark).len();
    (length >= 3).then(|| &content[..length])
}

fn trailing_id(line: &str) -> Option<&str> {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
    let caret = line.bytes().rposition(|byte| !is_part(byte))?;
    let id = line.get(caret..)?;
    (is_block_id(id.strip_prefix('^')?) && line[..caret].ends_with(' ')).then_some(id)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::{ScanItem, skim};
    use crate::markdown::Note;
    use crate::markdown::link::{self, Syntax};

    const PIECES: &str = "\n·\n·\n·\n\n·\n\n·\n```\n·\n```\n·```·````·~~~·`· ·  ·\t·- ·> ·1. ·x·é·\
        \n# a\n·\n## b·# ·#·\n\nx ^i\n\n· ^j·^k·---·===·[[a]]·[[b|c]]·[[·]]·[t](d)·![t](e%20f)·\
        [t](<g h>)·[t](i \"j\")·[t](k&amp;l)·[t](m\\_n)·[t](·](·[·]·(·)·\\·|·\n|-|\n·%%·$$·$·\
        <!--·-->·<div>·<pre>·[^f]: ·[r]: u \"·\"·https://·\u{a0}·\u{c}";

    fn random_notes() -> impl Iterator<Item = Note> {
        let pieces: Vec<&str> = PIECES.split('·').collect();
        let mut random = fastrand::Rng::with_seed(11);
        (0..40_000).map(move |_| {
            let count = random.usize(1..14);
            let text: String = (0..count)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            Note::from_bytes(text.into_bytes())
        })
    }

    #[test]
    fn the_quick_scan_offers_every_link_that_the_parser_finds() {
        let mut compared = 0;
        for note in random_notes() {
            for parsed in &note.structure().links {
                let offered = RefCell::new(Vec::new());
                let passed = link::all_candidates(&note.text, note.body, |syntax, target| {
                    offered.borrow_mut().push(target.to_owned());
                    let same_kind = (syntax == Syntax::Wiki) == (parsed.syntax == Syntax::Wiki);
                    !(same_kind && target == parsed.target)
                });
                assert!(!passed, "{:?} offered only {offered:?}", note.text);
                compared += 1;
            }
        }
        assert!(compared > 5000, "{compared}");
    }

    #[test]
    fn no_repeated_heading_is_missed() {
        let mut repeats = 0;
        for note in random_notes() {
            let headings = note.structure().headings.iter().filter(|it| !it.nested);
            let titles: Vec<&str> = headings.map(|it| it.source.as_str()).collect();
            if (1..titles.len()).any(|at| titles[..at].contains(&titles[at])) {
                assert!(
                    super::may_repeat_a_heading(&note.text, note.body),
                    "{:?}",
                    note.text
                );
                repeats += 1;
            }
        }
        assert!(repeats > 100, "{repeats}");
    }

    #[test]
    fn the_parser_finds_every_anchor_that_skimming_is_sure_of() {
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        let mut compared = 0;
        for note in random_notes() {
            let parsed = note.structure();
            skim(&note.text, note.body, |sure| {
                let ScanItem::Anchor(anchor) = sure else {
                    return;
                };
                let mut headings = parsed.headings.iter().filter(|heading| !heading.nested);
                let known = if anchor.starts_with('^') {
                    parsed.block_ids.iter().any(|id| id == anchor)
                } else {
                    headings.any(|heading| letters(&heading.source) == letters(anchor))
                };
                assert!(known, "{anchor:?} in {:?}", note.text);
                compared += 1;
            });
        }
        assert!(compared > 5000, "{compared}");
    }
}
