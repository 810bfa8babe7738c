//! Where two sequences of lines differ: patience diff, with its work bounded by size alone.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use similar::DiffTag;
use similar::algorithms::{Capture, Compact, Replace, patience};

/// The `old` items were replaced by the `new` ones. Either range may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The most items of each side that are diffed at once. `similar` takes up to `n * sqrt(n)` steps,
/// which is under a second at this size.
const WINDOW: usize = 1 << 17;

pub fn hunks<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let same = |(a, b): &(&T, &T)| a == b;
    let head = old.iter().zip(new).take_while(same).count();
    let (old, new) = (&old[head..], &new[head..]);
    let from_end = old.iter().rev().zip(new.iter().rev());
    let tail = from_end.take_while(same).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);

    // An item on one side only can match nothing. Leaving those out makes a rewrite cheap.
    let ids: HashMap<&T, usize> = old.iter().zip(0..).collect();
    let with_id = |(at, item): (usize, &T)| Some((at, *ids.get(item)?));
    let (new_places, new_ids): (Vec<_>, Vec<_>) =
        new.iter().enumerate().filter_map(with_id).unzip();
    let in_new: HashSet<&usize> = new_ids.iter().collect();
    let shared = old.iter().map(|item| ids[item]).enumerate();
    let (old_places, old_ids): (Vec<_>, Vec<_>) =
        shared.filter(|(_, id)| in_new.contains(id)).unzip();

    let matches = matches(&old_ids, &new_ids).into_iter();
    let matches = matches.map(|(a, b)| (old_places[a], new_places[b]));
    let mut hunks = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for (a, b) in matches.chain([(old.len(), new.len())]) {
        if a > old_at || b > new_at {
            hunks.push(Hunk {
                old: head + old_at..head + a,
                new: head + new_at..head + b,
            });
        }
        (old_at, new_at) = (a + 1, b + 1);
    }
    hunks
}

/// The positions in `old` and `new` of the items that stay. A huge input is diffed one window at a
/// time, which keeps the time linear. Its hunks are still right, but may be larger than needed.
fn matches(old: &[usize], new: &[usize]) -> Vec<(usize, usize)> {
    let mut matches = Vec::new();
    let (mut a, mut b) = (0, 0);
    while a < old.len() && b < new.len() {
        let ends = (old.len().min(a + WINDOW), new.len().min(b + WINDOW));
        // As `similar::capture_diff`, which would compile all of its algorithms into the binary.
        let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
        let Ok(()) = patience::diff(&mut hook, old, a..ends.0, new, b..ends.1);
        let ops = hook.into_inner().into_inner().into_ops();
        let equal = ops.iter().filter(|op| op.tag() == DiffTag::Equal);
        matches.extend(equal.flat_map(|op| op.old_range().zip(op.new_range())));
        // Going on from the last match keeps the two sides aligned.
        (a, b) = match matches.last() {
            Some(&(x, y)) if x + y > a + b + WINDOW => (x + 1, y + 1),
            _ => ends,
        };
    }
    matches
}

/// Whole lines of each text, outside which the two are the same.
pub fn changed_lines(old: &str, new: &str) -> [Range<usize>; 2] {
    /// Comparing this many bytes at once is several times faster.
    const BLOCK: usize = 64;
    let (a, b) = (old.as_bytes(), new.as_bytes());
    let same = |(x, y): &(&[u8], &[u8])| x == y;
    let blocks = a
        .chunks_exact(BLOCK)
        .zip(b.chunks_exact(BLOCK))
        .take_while(same)
        .count();
    let start = memchr::memrchr(b'\n', &a[..blocks * BLOCK]).map_or(0, |at| at + 1);
    let (a, b) = (&a[start..], &b[start..]);
    let blocks = a
        .rchunks_exact(BLOCK)
        .zip(b.rchunks_exact(BLOCK))
        .take_while(same)
        .count();
    let end = &a[a.len() - blocks * BLOCK..];
    let tail = memchr::memchr(b'\n', end).map_or(0, |at| end.len() - at - 1);
    [start..old.len() - tail, start..new.len() - tail]
}

/// The share of two texts' words and gaps that they have in common, from 0 to 1.
pub fn word_similarity(one: &str, other: &str) -> f32 {
    let is_same_run = |a: &u8, b: &u8| a.is_ascii_whitespace() == b.is_ascii_whitespace();
    let [one, other] =
        [one, other].map(|text| Vec::from_iter(text.as_bytes().chunk_by(is_same_run)));
    let changed = |hunk: Hunk| hunk.old.len() + hunk.new.len();
    let changed: usize = hunks(&one, &other).into_iter().map(changed).sum();
    1.0 - changed as f32 / (one.len() + other.len()).max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::{WINDOW, hunks};

    #[test]
    fn small_edits_stay_small_across_windows() {
        let old: Vec<usize> = (0..WINDOW + 1000).collect();
        let mut new = old.clone();
        new.insert(0, old[500]);
        new.swap(WINDOW + 998, WINDOW + 1000);
        let hunks = hunks(&old, &new);
        let changed = hunks.iter().map(|hunk| hunk.old.len() + hunk.new.len());
        assert_eq!(changed.sum::<usize>(), 5);
    }
}
