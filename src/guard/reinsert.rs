//! Merges a file's lost lines back into its current text, so that old and new entries stay whole.

use std::collections::HashSet;
use std::ops::Range;

use crate::check::secret;
use crate::guard::Fate;
use crate::markdown::edit::document::{Document, Line};
use crate::markdown::normalize::is_word_char;
use crate::markdown::parse::fences::{self, is_fence};
use crate::markdown::yaml::frontmatter;
use crate::markdown::{diff, encoding, entry};

/// The file `now`, with the lines of `old` whose fate is to be lost.
pub fn reinserted(old: &[u8], now: &[u8], fates: &[Fate]) -> Vec<u8> {
    let (before, after) = (Document::decode(old), Document::decode(now));
    let fated = fates.iter().copied().chain(std::iter::repeat(Fate::Empty));
    let fated: Vec<Old> = before.lines.iter().zip(fated).collect();
    let (old_head, old_body) = fated.split_at(frontmatter_lines(&before));
    let (head, body) = after.lines.split_at(frontmatter_lines(&after));
    let mut lines = properties(old_head, head);
    lines.extend(merge_body(old_body, body));
    // In bytes that do not decode, what looks like a line end may be part of a character.
    if is_damaged(&before) || is_damaged(&after) {
        let mut merged = after.clone();
        if lines.last() != after.lines.last() {
            merged.final_newline = before.final_newline;
        }
        merged.lines = lines;
        return merged.encoded_like(now);
    }
    // A file that was written anew takes its old encoding and line ends back too.
    if fates.contains(&Fate::Kept) || fates.contains(&Fate::Edited) {
        return after.with_lines(lines).encoded_like(now);
    }
    let lines = lines.into_iter().map(|line| Line::new(line.text));
    before.with_lines(lines.collect()).encoded_like(old)
}

fn is_damaged(document: &Document) -> bool {
    let is_damage = |c: char| c == '\0' || encoding::escaped_byte(c).is_some();
    let mut lines = document.lines.iter();
    lines.any(|line| line.text.contains(is_damage))
}

type Old<'a> = (&'a Line, Fate);

fn is_lost((_, fate): &Old) -> bool {
    *fate == Fate::Lost
}

/// Headings and blank lines come back with the lost lines; lines that live on elsewhere do not.
fn returning(old: &[Old]) -> Vec<Line> {
    let comes_back = |(line, fate): &&Old| match fate {
        _ if is_fence(&line.text) => true,
        Fate::Lost | Fate::Empty | Fate::Twin => true,
        // An index line whose topic file went with it comes back too, but never a secret.
        Fate::Fixed => secret::find(&line.text).is_empty(),
        Fate::Kept | Fate::Moved | Fate::Edited => false,
    };
    let back = old.iter().filter(comes_back);
    back.map(|(line, _)| Line::clone(line)).collect()
}

fn frontmatter_lines(document: &Document) -> usize {
    let text = document.texts().join("\n");
    frontmatter::split(&text).map_or(0, |(_, body)| text[..body].lines().count())
}

/// One frontmatter from two. A key may stand only once, so its lost value becomes a comment.
fn properties(old: &[Old], now: &[Line]) -> Vec<Line> {
    let (Some((close, kept)), [_, inner @ .., old_close]) = (now.split_last(), old) else {
        return if old.iter().any(is_lost) {
            returning(old)
        } else {
            now.to_vec()
        };
    };
    let starts_key = |line: &Line| !line.is_blank() && !line.text.starts_with([' ', '\t', '-']);
    let key = |line: &Line| line.text.split(':').next().map(str::to_owned);
    let taken: HashSet<_> = kept.iter().filter(|l| starts_key(l)).map(key).collect();
    let mut lines = kept.to_vec();
    for property in inner.chunk_by(|_, (next, _)| !starts_key(next)) {
        let lost = property.iter().filter(|old| is_lost(old));
        if property
            .first()
            .is_some_and(|(line, _)| taken.contains(&key(line)))
        {
            lines.extend(lost.map(|(line, _)| Line::new(format!("# {}", line.text))));
        } else if lost.count() > 0 {
            lines.extend(returning(property));
        }
    }
    // The closing line may have had words after its dashes.
    lines.extend(is_lost(old_close).then(|| Line::new(format!("# {}", old_close.0.text))));
    lines.push(close.clone());
    lines
}

fn has_words(line: &Line) -> bool {
    line.text.contains(is_word_char)
}

/// The lines that may be matched: their places, and their texts with whether code follows.
/// A blank line would match any other, and part a new heading from its entries.
fn anchors<'a>(lines: impl Iterator<Item = &'a Line>) -> (Vec<usize>, Vec<(&'a str, bool)>) {
    let texts: Vec<&str> = lines.map(|line| line.text.as_str()).collect();
    let lines = texts.iter().copied().zip(fences::ends_in_code(&texts));
    let says_something = |text: &str| text.contains(is_word_char) || is_fence(text);
    lines
        .enumerate()
        .filter(|(_, (text, _))| says_something(text))
        .unzip()
}

fn merge_body(old: &[Old], now: &[Line]) -> Vec<Line> {
    let between = |places: &[usize], range: Range<usize>, end: usize| {
        let start = places[..range.start].last().map_or(0, |at| at + 1);
        start..places.get(range.end).copied().unwrap_or(end)
    };
    let (old_places, old_texts) = anchors(old.iter().map(|(line, _)| *line));
    let (places, texts) = anchors(now.iter());
    let mut all = old.iter().map(|(line, _)| *line).chain(now);
    let separator = all.find(|line| entry::is_block_separator(&line.text));
    let (mut lines, mut copied) = (Vec::new(), 0);
    for hunk in diff::hunks(&old_texts, &texts) {
        let gone = &old[between(&old_places, hunk.old, old.len())];
        let new = between(&places, hunk.new, now.len());
        if gone.iter().any(is_lost) {
            lines.extend_from_slice(&now[copied..new.start]);
            copied = new.end;
            lines.extend(merge_gap(gone, &now[new], separator));
        }
    }
    lines.extend_from_slice(&now[copied..]);
    lines
}

/// What was lost between two matched lines, and then what is new there.
fn merge_gap(mut old: &[Old], mut now: &[Line], separator: Option<&Line>) -> Vec<Line> {
    let mut lines = Vec::new();
    // An edited heading stays above its entries.
    while let Some(first) = old.iter().position(|(line, _)| has_words(line))
        && matches!(old[first].1, Fate::Edited | Fate::Kept)
        && let Some(edit) = now.iter().position(has_words)
    {
        lines.extend_from_slice(&now[..=edit]);
        (old, now) = (&old[first + 1..], &now[edit + 1..]);
    }
    let back = returning(old);
    let same = |(a, b): &(&Line, &Line)| a.text == b.text;
    let head = back.iter().zip(now).take_while(same).count();
    let tails = back[head..].iter().rev().zip(now[head..].iter().rev());
    let tail = tails.take_while(same).count();
    let (new, shared_end) = now[head..].split_at(now.len() - head - tail);
    let back = &back[head..back.len() - tail];
    lines.extend_from_slice(&now[..head]);
    lines.extend_from_slice(back);
    if let (Some(last), Some(next)) = (back.last(), new.first()) {
        lines.extend(separator_line(last, next, separator));
    }
    lines.extend_from_slice(new);
    lines.extend_from_slice(shared_end);
    lines
}

/// What keeps the last old line and the next new one from reading as one entry.
fn separator_line(last: &Line, next: &Line, separator: Option<&Line>) -> Option<Line> {
    let runs_on =
        entry::after_bullet(&next.text).is_none() && !next.text.starts_with([' ', '\t', '|']);
    let separator = separator.map(|line| line.text.as_str());
    let separator_line = separator.or(runs_on.then_some(""));
    separator_line
        .filter(|_| has_words(last) && has_words(next))
        .map(Line::new)
}
