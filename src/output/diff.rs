//! A unified diff for people: coloured, with the changed words of each line marked.

use unicode_segmentation::UnicodeSegmentation;

use super::text::{Screen, Style, revealed};
use crate::markdown::diff;

/// A line's words, each with whether it changed.
type Marked<'a> = Vec<(&'a str, bool)>;

/// `diff` is as `ledger::diff` writes it. Without colour it is shown as it is, but for its
/// invisible characters.
pub fn show(diff: &str, screen: &mut Screen) {
    let diff = revealed(diff);
    let lines: Vec<&str> = diff.lines().collect();
    for (index, (head, body)) in files(&lines).enumerate() {
        if index > 0 {
            screen.end();
        }
        show_head(head, screen);
        show_body(body, screen);
    }
}

/// The head and the body of each file in the `lines` of a diff.
pub fn files<'a>(lines: &'a [&str]) -> impl Iterator<Item = (&'a [&'a str], &'a [&'a str])> {
    let files = lines.chunk_by(|_, next| !next.starts_with("diff "));
    files.map(|file| {
        let body = file.iter().position(|line| line.starts_with("@@"));
        file.split_at(body.unwrap_or(file.len()))
    })
}

/// Lines that start with `-`, `+` or a space, with no file's head.
pub fn show_lines(lines: &str, screen: &mut Screen) {
    show_body(&Vec::from_iter(revealed(lines).lines()), screen);
}

fn show_body(body: &[&str], screen: &mut Screen) {
    for (line, pieces) in body.iter().zip(pieces(body)) {
        let styles = match line.chars().next() {
            Some('-') => [Style::Removed, Style::RemovedWord],
            Some('+') => [Style::Added, Style::AddedWord],
            Some('\\') => [Style::Faint; 2],
            _ if line.starts_with("@@") => [Style::Place; 2],
            _ => [Style::Plain; 2],
        };
        for (piece, style) in pieces.iter().zip(styles.iter().cycle()) {
            if !piece.is_empty() {
                screen.put(*style, piece);
            }
        }
        screen.end();
    }
}

/// Each line of a diff's body in pieces that are, in turn, unchanged and changed. The first piece
/// starts with the line's sign.
pub fn pieces(body: &[&str]) -> Vec<Vec<String>> {
    let is_change = |line: &str| line.starts_with(['-', '+', '\\']);
    let runs = body.chunk_by(|a, b| is_change(a) && is_change(b));
    runs.flat_map(pieces_of_run).collect()
}

/// The lines that only a program needs are left out where the others name the file.
fn show_head(head: &[&str], screen: &mut Screen) {
    let is_for_git = |line: &str| {
        ["diff ", "new file ", "deleted file "]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let is_named = !head.iter().all(|line| is_for_git(line));
    for line in head.iter().filter(|line| !(is_named && is_for_git(line))) {
        screen.put(Style::Strong, line).end();
    }
}

/// Of one unchanged line, or of lines that were removed and those that took their place.
fn pieces_of_run(run: &[&str]) -> Vec<Vec<String>> {
    let side = |sign| -> Vec<Marked> {
        let lines = run.iter().filter_map(|line| line.strip_prefix(sign));
        lines
            .map(|line| line.split_word_bounds().map(|word| (word, false)).collect())
            .collect()
    };
    let (mut old, mut new) = (side('-'), side('+'));
    mark(&mut old, &mut new);
    let (mut old, mut new) = (old.iter(), new.iter());
    let pieces = |line: &&str| {
        let (sign, words) = match line.chars().next() {
            Some('-') => ("-", old.next()),
            Some('+') => ("+", new.next()),
            _ => (*line, None),
        };
        let mut pieces = vec![sign.to_owned()];
        for (word, changed) in words.into_iter().flatten() {
            let is_in_change = pieces.len() % 2 == 0;
            match pieces.last_mut().filter(|_| is_in_change == *changed) {
                Some(piece) => piece.push_str(word),
                None => pieces.push((*word).to_owned()),
            }
        }
        pieces
    };
    run.iter().map(pieces).collect()
}

/// Marks nothing where the two sides have little in common: all of it marked would say nothing.
fn mark<'a>(old: &mut [Marked<'a>], new: &mut [Marked<'a>]) {
    let words = |side: &[Marked<'a>]| -> Vec<&'a str> {
        side.iter().flatten().map(|(word, _)| *word).collect()
    };
    let (before, after) = (words(old), words(new));
    let hunks = diff::hunks(&before, &after);
    let weight = |words: &[&str]| -> usize { words.iter().map(|word| word.trim().len()).sum() };
    let gone: usize = hunks.iter().map(|h| weight(&before[h.old.clone()])).sum();
    if (weight(&before) - gone) * 3 <= weight(&before).min(weight(&after)) {
        return;
    }
    let mut old: Vec<_> = old.iter_mut().flatten().collect();
    let mut new: Vec<_> = new.iter_mut().flatten().collect();
    // Two changed words with only a space between them read better as one mark.
    let touch = |a: &diff::Hunk, b: &diff::Hunk| weight(&before[a.old.end..b.old.start]) == 0;
    for group in hunks.chunk_by(touch) {
        if let (Some(first), Some(last)) = (group.first(), group.last()) {
            let removed = old[first.old.start..last.old.end].iter_mut();
            let added = new[first.new.start..last.new.end].iter_mut();
            removed.for_each(|word| word.1 = true);
            added.for_each(|word| word.1 = true);
        }
    }
}
