//! Where two sequences of lines differ.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::DiffTag;
use similar::algorithms::{Capture, Compact, Replace, patience};

/// The `old` items gave way to the `new` ones. Either may be none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Past this, the hunks get coarser instead of slower. They are still right.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn hunks<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let same = |(a, b): &(&T, &T)| a == b;
    let head = old.iter().zip(new).take_while(same).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(same)
        .count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);

    // An item on one side only can match nothing. Leaving those out makes a rewrite cheap.
    let in_old: HashMap<&T, usize> = old.iter().zip(0..).collect();
    let shared = |items: &[T], ids: &HashMap<&T, usize>| -> (Vec<usize>, Vec<usize>) {
        items
            .iter()
            .enumerate()
            .filter_map(|(at, item)| Some((at, *ids.get(item)?)))
            .unzip()
    };
    let (new_places, new_ids) = shared(new, &in_old);
    let in_both = new_places
        .iter()
        .map(|at| &new[*at])
        .zip(new_ids.iter().copied())
        .collect();
    let (old_places, old_ids) = shared(old, &in_both);

    let matches = matching(&old_ids, &new_ids).into_iter();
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

/// The places in `old` and `new` that hold the same item. `similar`'s front door would link all of
/// its algorithms into the binary, which is half a megabyte.
fn matching(old: &[usize], new: &[usize]) -> Vec<(usize, usize)> {
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let deadline = Some(Instant::now() + PATIENCE);
    let Ok(()) =
        patience::diff_deadline(&mut steps, old, 0..old.len(), new, 0..new.len(), deadline);
    let steps = steps.into_inner().into_inner().into_ops();
    let equal = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
    (equal.flat_map(|step| step.old_range().zip(step.new_range()))).collect()
}

/// The share of two texts' words and gaps that they have in common, from 0 to 1.
pub fn likeness(one: &str, other: &str) -> f32 {
    let is_same_run = |a: &u8, b: &u8| a.is_ascii_whitespace() == b.is_ascii_whitespace();
    let [one, other] =
        [one, other].map(|text| Vec::from_iter(text.as_bytes().chunk_by(is_same_run)));
    let changed = |hunk: Hunk| hunk.old.len() + hunk.new.len();
    let changed: usize = hunks(&one, &other).into_iter().map(changed).sum();
    1.0 - changed as f32 / (one.len() + other.len()).max(1) as f32
}
