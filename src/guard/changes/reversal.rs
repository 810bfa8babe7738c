//! Whether a line in new words takes back what it said.

use crate::facts::Fact;
use crate::markdown::{date, entry, marks, normalize, text};

/// A line with more sentences that differ was written anew.
const MOST_SENTENCES: usize = 4;

/// Whether a sentence of the line `new` takes back one of `old`.
pub fn reverses(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|line| entry::read(&marks::unmarked(line), true).1);
    let [before, after] = [&old, &new].map(|it| Vec::from_iter(text::sentences(it)));
    let own = |ours: &[&str], theirs: &[&str]| {
        let own = ours
            .iter()
            .filter(|it| !theirs.contains(it) && !is_date_stamp(it));
        Vec::from_iter(
            own.take(MOST_SENTENCES)
                .map(|it| (Fact::new(it, None), (*it).to_owned())),
        )
    };
    let (gone, new) = (own(&before, &after), own(&after, &before));
    gone.iter().any(|(old, was)| {
        new.iter()
            .any(|(new, is)| new.reverses(old) || new.rules_out(is, old, was))
    })
}

/// As `Last updated: 2026-03-06`, which is about the file.
fn is_date_stamp(sentence: &str) -> bool {
    date::find(sentence).is_some_and(|(at, _)| {
        let label = normalize::words(&sentence[..at]);
        let words = Vec::from_iter(label.split(' '));
        words.len() <= 3 && words.iter().any(|it| it.ends_with("ed") || *it == "last")
            || ["date", "as of"].contains(&&*label)
    })
}
