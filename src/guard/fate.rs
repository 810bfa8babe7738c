//! What became of each line of the memory files. Lines are compared by [`key`], in four passes.
//!
//! Say `MEMORY.md` goes from `a, b, c, c, d, e` to `a, c, d2`, and another memory file gains `b`.
//! Counting finds `a` and one `c` kept. Of the rest, `b` is among the added lines, so it moved; the
//! second `c` has a copy that survives; `d` is similar to the added `d2`, so it was edited; `e` is lost.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::converted;
use super::edited_lines::Pool;
use crate::digest;
use crate::markdown::{Note, encoding, entry, marks, normalize};
use crate::parallel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Blank, bare markup or a placeholder: it counts for nothing.
    Empty,
    /// Still in its file.
    Kept,
    /// Added to another memory file, or wrapped anew.
    Moved,
    /// Lightly edited, or extended.
    Edited,
    /// Gone, but the same line stands elsewhere.
    Twin,
    /// Gone with a finding that `check` reported.
    Fixed,
    Lost,
}

/// One memory file, before and after. A file that is absent has an empty note.
pub struct Pair {
    pub path: String,
    pub before: Note,
    pub after: Note,
    pub existed: bool,
    pub remains: bool,
}

/// A line's words, without its bullet, box, date, case and punctuation.
pub fn key(line: &str) -> String {
    let (_, text) = entry::read(&marks::unmarked(line), true);
    if entry::is_placeholder(&text) {
        return String::new();
    }
    normalize::words(&text)
}

/// A short name for a line, which holds as long as its [`key`] does.
pub fn line_id(line: &str) -> String {
    digest::short(key(line).as_bytes())
}

/// A note's lines as keys, and its paragraphs and items that take more than one line.
struct Keyed {
    lines: Vec<String>,
    wrapped: Vec<(Range<usize>, String)>,
}

impl Keyed {
    /// Both sides of a pair. Most lines are on both, and are read once.
    fn both(pair: &Pair, pairs: &[Pair]) -> (Keyed, Keyed) {
        let converted = converted::old_side(pair, pairs).or_else(|| escaped(&pair.before));
        let before = converted.as_ref().unwrap_or(&pair.before);
        let after = escaped(&pair.after);
        let after = after.as_ref().unwrap_or(&pair.after);
        let [old, new] = [before, after].map(|side| Vec::from_iter(side.text.lines()));
        let mut old = parallel::map(&old, 2048, |line| key(line));
        let known: HashMap<&str, &String> = before.text.lines().zip(&old).collect();
        let key_of = |line: &&str| {
            known
                .get(line)
                .map_or_else(|| key(line), |key| (*key).clone())
        };
        let new = parallel::map(&new, 2048, key_of);
        if converted.is_some() {
            // UTF-16 has more lines when it is read as UTF-8, and each needs a fate.
            let lines = pair.before.text.lines().count();
            old.resize(lines.max(old.len()), String::new());
        }
        (Keyed::of(before, old), Keyed::of(after, new))
    }

    fn of(note: &Note, lines: Vec<String>) -> Keyed {
        let mut runs: Vec<Range<usize>> = Vec::new();
        let mut open = false;
        for (index, line) in note.text.lines().enumerate() {
            let alone = lines[index].is_empty() || line.trim_start().starts_with(['#', '|']);
            match runs.last_mut() {
                Some(run) if open && !alone && entry::after_bullet(line).is_none() => run.end += 1,
                _ => runs.push(index..index + 1),
            }
            open = !alone;
        }
        let wrapped = runs.into_iter().filter(|run| run.len() > 1);
        let wrapped = wrapped
            .map(|run| (run.clone(), lines[run].join(" ")))
            .collect();
        Keyed { lines, wrapped }
    }

    /// Every line, then every wrapped text, each with its lines.
    fn texts(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        let lines = self
            .lines
            .iter()
            .enumerate()
            .map(|(at, key)| (at..at + 1, key.as_str()));
        let wrapped = self
            .wrapped
            .iter()
            .map(|(run, key)| (run.clone(), key.as_str()));
        lines.chain(wrapped).filter(|(_, key)| !key.is_empty())
    }
}

/// `note` with its undecoded bytes told apart. As U+FFFD, a line in another script would say nothing.
fn escaped(note: &Note) -> Option<Note> {
    let text = encoding::escaped(note.not_utf8.as_ref()?);
    Some(Note::from_bytes(text.into()))
}

pub struct Fates {
    /// For each pair, the fate of each line that it had before.
    pub lines: Vec<Vec<Fate>>,
    /// The pair and line, from 0, of each line that is new, and no edit of an old one.
    pub fresh: HashSet<(usize, usize)>,
    before: Vec<Keyed>,
}

/// A text that a file gained.
struct Arrival<'a> {
    pair: usize,
    lines: Range<usize>,
    key: &'a str,
}

/// Follows every old line of `pairs`.
pub fn trace(pairs: &[Pair]) -> Fates {
    let keyed = pairs.iter().map(|pair| Keyed::both(pair, pairs));
    let (before, after): (Vec<Keyed>, Vec<Keyed>) = keyed.unzip();
    let sides = || before.iter().zip(&after);
    let arrivals: Vec<Arrival> = sides().enumerate().flat_map(arrivals).collect();
    let single = arrivals.iter().filter(|new| new.lines.len() == 1);
    let mut fates = Fates {
        lines: sides().map(kept_or_lost).collect(),
        fresh: single.map(|new| (new.pair, new.lines.start)).collect(),
        before: Vec::new(),
    };
    if fates.lines.iter().flatten().any(|fate| *fate == Fate::Lost) {
        find_moves(&before, &arrivals, &mut fates);
        let surviving = keys(&after);
        settle(&before, &mut fates.lines, Fate::Twin, |key| {
            surviving.contains(key)
        });
        find_edits(&before, arrivals, &mut fates);
    }
    Fates { before, ..fates }
}

fn kept_or_lost((old, new): (&Keyed, &Keyed)) -> Vec<Fate> {
    let mut left = Counted::of(new);
    let fate = |key: &String| match key.as_str() {
        "" => Fate::Empty,
        key if left.take(key) => Fate::Kept,
        _ => Fate::Lost,
    };
    old.lines.iter().map(fate).collect()
}

fn arrivals<'a>(
    (pair, (old, new)): (usize, (&'a Keyed, &'a Keyed)),
) -> impl Iterator<Item = Arrival<'a>> {
    let mut had = Counted::of(old);
    let gained = new.texts().filter(move |(_, key)| !had.take(key));
    gained.map(move |(lines, key)| Arrival { pair, lines, key })
}

fn keys(notes: &[Keyed]) -> HashSet<&str> {
    let texts = notes.iter().flat_map(Keyed::texts);
    texts.map(|(_, key)| key).collect()
}

fn find_moves(before: &[Keyed], arrivals: &[Arrival], fates: &mut Fates) {
    // A script without spaces can be wrapped anywhere.
    let squeezed = |key: &str| key.replace(' ', "");
    let arrived: HashSet<String> = arrivals.iter().map(|new| squeezed(new.key)).collect();
    settle(before, &mut fates.lines, Fate::Moved, |key| {
        arrived.contains(&squeezed(key))
    });
}

fn find_edits(before: &[Keyed], mut arrivals: Vec<Arrival>, fates: &mut Fates) {
    // A line that merely moved here cannot also be what another was edited into.
    let old = keys(before);
    arrivals.retain(|new| !old.contains(new.key));
    let mut pool = Pool::new(arrivals.iter().map(|new| new.key).collect());
    let mut edits = HashSet::new();
    settle(before, &mut fates.lines, Fate::Edited, |key| {
        pool.successor(key).map(|at| edits.insert(at)).is_some()
    });
    for Arrival { pair, lines, .. } in edits.into_iter().map(|at| &arrivals[at]) {
        for line in lines.clone() {
            fates.fresh.remove(&(*pair, line));
        }
    }
}

/// Marks as duplicated the lost lines that stand in one of the `others`, which did not change.
pub fn find_twins(fates: &mut Fates, others: impl Iterator<Item = Note>) {
    let mut surviving = HashSet::new();
    for note in others {
        surviving.extend(note.text.lines().map(key));
    }
    settle(&fates.before, &mut fates.lines, Fate::Twin, |key| {
        surviving.contains(key)
    });
}

/// Gives `fate` to the lost lines of every text that `survives`. A text that is wrapped and lost
/// whole is tried before its lines are.
fn settle(
    before: &[Keyed],
    fates: &mut [Vec<Fate>],
    fate: Fate,
    mut survives: impl FnMut(&str) -> bool,
) {
    for (old, fates) in before.iter().zip(fates) {
        let wrapped = old.wrapped.iter().map(|(run, key)| (run.clone(), key));
        let lines = old
            .lines
            .iter()
            .enumerate()
            .map(|(at, key)| (at..at + 1, key));
        for (run, key) in wrapped.chain(lines) {
            // Comparing it as a whole would hide the loss of a third of a long paragraph's lines.
            let fair = fate != Fate::Edited || run.len() <= 4;
            if fair && fates[run.clone()].contains(&Fate::Lost) && survives(key) {
                fates[run]
                    .iter_mut()
                    .filter(|f| **f == Fate::Lost)
                    .for_each(|lost| *lost = fate);
            }
        }
    }
}

/// How often each text stands in a note.
struct Counted<'a>(HashMap<&'a str, usize>);

impl<'a> Counted<'a> {
    fn of(note: &'a Keyed) -> Counted<'a> {
        let mut counts = HashMap::new();
        for (_, key) in note.texts() {
            *counts.entry(key).or_default() += 1;
        }
        Counted(counts)
    }

    fn take(&mut self, key: &str) -> bool {
        self.0
            .get_mut(key)
            .filter(|count| **count > 0)
            .map(|count| *count -= 1)
            .is_some()
    }
}
