//! Finds the name that a misspelled one was meant to be.

use crate::parallel;

/// Longer names are compared by this much of their start.
const LONGEST: usize = 128;

/// The candidate closest to `wrong`, if any is close enough to be worth suggesting.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = loose(wrong);
    let allowed = (wrong.len() / 4).clamp(usize::from(wrong.len() > 2), 3);
    let distance = |candidate: &'a str| {
        // Most are told apart by their length, which costs no copy.
        if candidate.is_ascii() && candidate.len().min(LONGEST).abs_diff(wrong.len()) > allowed {
            return None;
        }
        let name = loose(candidate);
        // Another number is another note, not a misspelling.
        let numeric = |c: &&char| c.is_numeric();
        let comparable = name.len().abs_diff(wrong.len()) <= allowed
            && name.iter().filter(numeric).eq(wrong.iter().filter(numeric));
        comparable
            .then(|| edits(&wrong, &name, allowed))?
            .map(|near| (near, candidate))
    };
    let best = candidates.into_iter().filter_map(distance).min();
    best.map(|(_, candidate)| candidate)
}

/// A hint that offers the nearest of `known`, or else all of them.
pub fn suggest(wrong: &str, known: &[&str]) -> String {
    match nearest(wrong, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}

fn loose(name: &str) -> Vec<char> {
    let spaced = name
        .chars()
        .map(|c| if matches!(c, '-' | '_') { ' ' } else { c });
    let mut loose = Vec::with_capacity(name.len().min(LONGEST));
    if name.is_ascii() {
        loose.extend(spaced.take(LONGEST).map(|c| c.to_ascii_lowercase()))
    } else {
        loose.extend(spaced.flat_map(char::to_lowercase).take(LONGEST))
    }
    loose
}

/// Insertions, deletions, substitutions and swaps of neighbours, if no more than `most`.
fn edits(a: &[char], b: &[char], most: usize) -> Option<usize> {
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[shared..], &b[shared..]);
    let mut older = vec![0; b.len() + 1];
    let mut previous: Vec<usize> = (0..=b.len()).collect();
    let mut row = older.clone();
    for i in 0..a.len() {
        row[0] = i + 1;
        for j in 0..b.len() {
            let substituted = previous[j] + usize::from(a[i] != b[j]);
            row[j + 1] = substituted.min(previous[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                row[j + 1] = row[j + 1].min(older[j - 1] + 1);
            }
        }
        if row.iter().all(|edits| *edits > most) {
            return None;
        }
        std::mem::swap(&mut older, &mut previous);
        std::mem::swap(&mut previous, &mut row);
    }
    Some(previous[b.len()]).filter(|edits| *edits <= most)
}

/// Many names, sorted from either end. A misspelled name keeps its start or its end, so the right
/// one is among its neighbours in one of the two orders.
pub struct Names<'a> {
    by_start: Vec<(u128, &'a str)>,
    by_end: Vec<(u128, &'a str)>,
}

impl<'a> Names<'a> {
    const NEIGHBOURS: usize = 6;

    pub fn new(names: &[&'a str]) -> Names<'a> {
        let sorted = |key: fn(&str) -> u128| {
            let mut keyed: Vec<_> = names.iter().map(|name| (key(name), *name)).collect();
            keyed.sort_unstable();
            keyed
        };
        let (by_start, by_end) = parallel::both(
            || sorted(|name| packed(name.bytes())),
            || sorted(|name| packed(name.bytes().rev())),
        );
        Names { by_start, by_end }
    }

    pub fn nearest(&self, wrong: &str) -> Option<&'a str> {
        let keys = [packed(wrong.bytes()), packed(wrong.bytes().rev())];
        let around = [&self.by_start, &self.by_end]
            .into_iter()
            .zip(keys)
            .flat_map(|(names, key)| {
                let at = names.partition_point(|other| *other < (key, wrong));
                names
                    .iter()
                    .skip(at.saturating_sub(Self::NEIGHBOURS))
                    .take(2 * Self::NEIGHBOURS)
            });
        nearest(wrong, around.map(|(_, name)| *name))
    }
}

/// The first sixteen letters as one number, which sorts quickly.
fn packed(name: impl Iterator<Item = u8>) -> u128 {
    let mut bytes = [0; 16];
    let letters = name.filter(|byte| !matches!(byte, b' ' | b'-' | b'_'));
    for (slot, letter) in bytes.iter_mut().zip(letters) {
        *slot = letter.to_ascii_lowercase();
    }
    u128::from_be_bytes(bytes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_close_name_with_the_same_numbers_is_offered() {
        let names = ["claude", "Garden Plan", "Week 12", "Größe"];
        for (wrong, meant) in [
            ("cluade", Some("claude")),
            ("garden_pln", Some("Garden Plan")),
            ("GRÖSE", Some("Größe")),
            ("Week 13", None),
            ("cloud", None),
        ] {
            assert_eq!(super::nearest(wrong, names), meant, "{wrong}");
        }
    }
}
