//! Finds an entry whose lines stand untouched, though they no longer parse as that entry: prose
//! follows it, or it became the child of another.

use std::collections::HashMap;

use super::fate::Pair;
use crate::markdown::entry;

struct EntryLine<'a> {
    text: &'a str,
    /// Whether it is indented to carry on the sentence above it.
    continues: bool,
    /// Whether an entry can start here: outside code and comments, or anywhere in the archive.
    is_live: bool,
}

/// The lines after a change, less the blank ones.
pub struct Verbatim<'a> {
    lines: Vec<EntryLine<'a>>,
    places: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Verbatim<'a> {
    pub fn new(pairs: &'a [Pair], archive: &str) -> Verbatim<'a> {
        let mut lines = Vec::new();
        for pair in pairs {
            let (structure, archived) = (pair.after.structure(), pair.path == archive);
            for (offset, line) in pair.after.lines() {
                let text = line.trim_start_matches(|c| archived && c == '>').trim();
                let start = offset + line.len() - line.trim_start().len();
                let is_hidden =
                    structure.verbatim.contains(start) || structure.comments.contains(start);
                lines.extend((!text.is_empty()).then(|| EntryLine {
                    text,
                    continues: start > offset && entry::after_bullet(text).is_none(),
                    is_live: archived || !is_hidden,
                }));
            }
        }
        let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
        for (place, line) in lines.iter().enumerate().filter(|(_, line)| line.is_live) {
            places.entry(line.text).or_default().push(place);
        }
        Verbatim { lines, places }
    }

    /// Whether the entry with this `source` stands as it was.
    pub fn holds(&self, source: &str) -> bool {
        let all: Vec<&str> = source.lines().filter(|l| !l.trim().is_empty()).collect();
        let indented = all
            .iter()
            .skip(1)
            .take_while(|line| line.starts_with([' ', '\t']));
        // Prose that follows an entry reads as part of it, but need not stay beside it.
        let Some((own, prose)) = all.split_at_checked(1 + indented.count()) else {
            return false;
        };
        let stands_at = |place: &usize| {
            let mut lines = self.lines[*place..].iter();
            own.iter()
                .all(|old| lines.next().is_some_and(|new| new.text == old.trim()))
                && lines.next().is_none_or(|next| !next.continues)
        };
        let places = self.places.get(own[0].trim());
        places.is_some_and(|places| places.iter().any(stands_at))
            && prose
                .iter()
                .all(|line| self.places.contains_key(line.trim()))
    }
}
