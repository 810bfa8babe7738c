//! Where two sequences of lines differ.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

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

    let deadline = Some(Instant::now() + PATIENCE);
    let steps =
        similar::capture_diff_slices_deadline(Algorithm::Patience, &old_ids, &new_ids, deadline);
    let equal = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
    let matches = equal.flat_map(|step| step.old_range().zip(step.new_range()));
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
