//! Finds the name that a misspelled one was meant to be.

use crate::parallel;
use crate::sort::StableSort;

/// Longer names are compared by this much of their start.
const LONGEST: usize = 128;

/// The candidate closest to `wrong`, if any is close enough to be worth suggesting.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = normalised(wrong);
    let (length, letters) = (wrong.chars().count(), letter_set(&wrong));
    let allowed = (length / 4).clamp(usize::from(length > 2), 3);
    let distance = |candidate: &'a str| {
        // Length and letters each give a lower bound, which rules out most names cheaply.
        if candidate.is_ascii() && candidate.len().min(LONGEST).abs_diff(length) > allowed {
            return None;
        }
        let name = normalised(candidate);
        // Another number is another note, not a misspelling.
        let comparable = (letters ^ letter_set(&name)).count_ones() as usize <= 2 * allowed
            && name
                .matches(char::is_numeric)
                .eq(wrong.matches(char::is_numeric));
        let edits = comparable.then(|| strsim::osa_distance(&wrong, &name))?;
        (edits <= allowed).then_some((edits, candidate))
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

/// In lower case, with a space for each `-` and `_`.
fn normalised(name: &str) -> String {
    let end = name.char_indices().nth(LONGEST).map(|(at, _)| at);
    let lower = name[..end.unwrap_or(name.len())].to_lowercase();
    lower.replace(['-', '_'], " ").replace('ς', "σ")
}

/// One bit for each character that occurs. An edit flips at most two.
fn letter_set(name: &str) -> u64 {
    name.chars().fold(0, |set, c| set | 1 << (c as u32 % 64))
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
            keyed.stable_sort_by(Ord::cmp);
            keyed
        };
        let (by_start, by_end) = parallel::both(
            || sorted(|name| sort_key(name.bytes())),
            || sorted(|name| sort_key(name.bytes().rev())),
        );
        Names { by_start, by_end }
    }

    pub fn nearest(&self, wrong: &str) -> Option<&'a str> {
        let keys = [sort_key(wrong.bytes()), sort_key(wrong.bytes().rev())];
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
fn sort_key(name: impl Iterator<Item = u8>) -> u128 {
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
