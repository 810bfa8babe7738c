//! Merges two changes to one file. Changes that only touch each other do not conflict.

pub mod by_entry;
mod pieces;

use std::collections::HashMap;

use super::diff::{self, Hunk};
use super::edit::document::{Document, Line};
use crate::sort::StableSort;

pub struct Merged {
    /// Has what either side added, and lacks what either side removed.
    pub document: Document,
    /// Whether both sides changed or removed one and the same line.
    pub overlaps: bool,
}

/// Where both add lines at one place, those of `first` come first. The result has the line ends
/// of `second`.
pub fn merge(base: &Document, first: &Document, second: &Document) -> Merged {
    let old = base.texts();
    let sides = [first, second].map(|side| MergeSide::new(&old, side));
    let mut removed = vec![0; old.len()];
    let mut additions: Vec<(&Hunk, usize)> = Vec::new();
    for (which, side) in sides.iter().enumerate() {
        for hunk in &side.hunks {
            hunk.old.clone().for_each(|at| removed[at] += 1);
            additions.push((hunk, which));
        }
    }
    // At one place, lines put before an old line come before those that replace it.
    additions.stable_sort_by_key(|(hunk, which)| (hunk.old.start, !hunk.old.is_empty(), *which));
    let mut additions = additions.into_iter().peekable();
    let mut lines: Vec<Line> = Vec::new();
    for at in 0..=old.len() {
        let mut added_here: &[Line] = &[];
        while let Some((hunk, which)) = additions.next_if(|(hunk, _)| hunk.old.start == at) {
            let new = &sides[which].document.lines[hunk.new.clone()];
            // Both sides may have added the same, as after a cherry-pick.
            let shared = shared_entries(new, added_here);
            added_here = new;
            let kept = new[shared..]
                .iter()
                .filter(|line| !sides[which].only_moved(line, &sides[1 - which]));
            lines.extend(kept.cloned());
        }
        if removed.get(at) == Some(&0) {
            lines.push(sides[1].kept(at).clone());
        }
    }
    let mut document = second.with_lines(lines);
    document.is_escaped |= first.is_escaped;
    if first.final_newline != base.final_newline {
        document.final_newline = first.final_newline;
    }
    let overlaps = removed
        .iter()
        .zip(&old)
        .any(|(count, line)| *count > 1 && !line.trim().is_empty());
    Merged { document, overlaps }
}

/// The length of the common prefix, cut back to where an entry ends on both sides, so that two
/// entries that only start alike are not fused.
fn shared_entries(one: &[Line], other: &[Line]) -> usize {
    let shared = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let continues = |line: &Line| line.text.starts_with([' ', '\t']);
    let ends_at = |&at: &usize| !one.get(at).into_iter().chain(other.get(at)).any(continues);
    (0..=shared).rev().find(ends_at).unwrap_or(0)
}

struct MergeSide<'a> {
    document: &'a Document,
    hunks: Vec<Hunk>,
    /// For each line that it removed somewhere, the copies added minus the copies removed.
    gain: HashMap<&'a str, isize>,
}

impl<'a> MergeSide<'a> {
    fn new(old: &[&'a str], document: &'a Document) -> MergeSide<'a> {
        let new = document.texts();
        let hunks = diff::hunks(old, &new);
        let mut gain = HashMap::new();
        for line in hunks.iter().flat_map(|hunk| &old[hunk.old.clone()]) {
            *gain.entry(*line).or_default() -= 1;
        }
        for line in hunks.iter().flat_map(|hunk| &new[hunk.new.clone()]) {
            gain.entry(*line).and_modify(|gain| *gain += 1);
        }
        MergeSide {
            document,
            hunks,
            gain,
        }
    }

    /// Whether this side only moved a line of which the `other` has none left.
    fn only_moved(&self, line: &Line, other: &MergeSide) -> bool {
        let gain = |side: &MergeSide| side.gain.get(line.text.as_str()).copied();
        !line.is_blank()
            && gain(self) == Some(0)
            && gain(other).is_some_and(|gain| gain < 0)
            && !other.document.lines.contains(line)
    }

    /// This side's copy of the base's line `at`, which it did not change.
    fn kept(&self, at: usize) -> &Line {
        let before = self.hunks[..self.hunks.partition_point(|hunk| hunk.old.end <= at)].last();
        &self.document.lines[before.map_or(at, |hunk| at - hunk.old.end + hunk.new.end)]
    }
}
