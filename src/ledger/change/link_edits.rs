//! Expresses an edit of links as replacements, which `approve --rebase` can apply to a changed note.

use std::collections::BTreeMap;

use super::replace::{self, Replacement};
use super::{Action, Base};
use crate::markdown::text;

/// An edit that replaces more than one part in this many may be too large for a patch.
const SMALL_PART: usize = 5;

/// Gives the file that holds `old` the bytes `new`: by its links, by its lines, or else whole.
pub fn action(old: &[u8], new: Vec<u8>) -> Action {
    let texts = text::strict(old).zip(text::strict(&new));
    let cuts: [Cut; 2] = [around_links, |old, new| (old, new)];
    let found =
        texts.and_then(|(old, new)| cuts.into_iter().find_map(|cut| replacements(old, new, cut)));
    match found {
        Some(replacements) => Action::Replace {
            base: Base::of(old),
            replacements,
        },
        None => Action::rewrite(Some(old), new),
    }
}

/// Takes the parts of an old and a new line that a replacement is to hold.
type Cut = for<'a> fn(&'a str, &'a str) -> (&'a str, &'a str);

fn replacements(old: &str, new: &str, cut: Cut) -> Option<Vec<Replacement>> {
    /// Each replacement is a search of the whole note.
    const MOST: usize = 200;
    let mut counts: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for (old, new) in old.lines().zip(new.lines()).filter(|(old, new)| old != new) {
        *counts.entry(cut(old, new)).or_default() += 1;
    }
    let replacement = |((old, new), count): ((&str, &str), usize)| Replacement {
        old: old.to_owned(),
        new: new.to_owned(),
        count,
    };
    let all: Vec<Replacement> = counts.into_iter().map(replacement).collect();
    if all.len() > MOST {
        return None;
    }
    let replaced = replace::replace("", old, &all).ok()?;
    let is_small =
        old.len() <= super::plan::SMALL_NOTE || replaced.removed * SMALL_PART <= old.len();
    (replaced.text == new && is_small).then_some(all)
}

/// From the opening of the first link that differs to the close of the last.
fn around_links<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    let (head, tail) = replace::common_ends(old, new);
    let opening = old[..head].rfind('[').unwrap_or(0);
    let start = old[..opening].trim_end_matches('[').len();
    let closing = old[old.len() - tail..].trim_start_matches(|c| !matches!(c, ']' | ')'));
    let after = closing.trim_start_matches([']', ')']).len();
    let cut = |line: &'a str| &line[start..line.len() - after];
    (cut(old), cut(new))
}
