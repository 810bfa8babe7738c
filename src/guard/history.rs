//! In a dated memory, follows each dated entry word for word.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use unicode_normalization::UnicodeNormalization;

use super::fate::Pair;
use super::mends::Links;
use crate::check::rules::dates;
use crate::check::secret;
use crate::markdown::date::DateValue;
use crate::markdown::entry::{self, Entry, Shape};
use crate::markdown::text::Encoding;

/// Mending a link may put this many more bytes in its place.
const LONGEST_MEND: usize = 200;
/// How many new entries are searched for one that was annotated or mended.
const MOST_SEARCHED: usize = 2000;

/// An entry's text with only what cannot change its meaning taken out.
fn exact(text: &str) -> String {
    // Obsidian's Tasks plugin stamps a box that is ticked.
    let text = text
        .rsplit_once(" ✅ ")
        .filter(|(_, day)| day.parse::<Date>().is_ok())
        .map_or(text, |(t, _)| t);
    text.replace("**", "")
        .nfc()
        .filter(|c| !c.is_whitespace())
        .collect()
}

/// An entry after the change.
struct Survivor {
    /// Its own text, then its children's.
    parts: Vec<String>,
    dates: Vec<DateValue>,
    archived: bool,
}

pub struct Survivors<'a> {
    all: Vec<Survivor>,
    by_text: HashMap<String, Vec<usize>>,
    /// Those that were not there before.
    new: Vec<usize>,
    /// Every line after the change.
    lines: HashSet<&'a str>,
    pairs: &'a [Pair],
}

impl<'a> Survivors<'a> {
    /// `old` holds the entries from before, and `archive` is the archive's path.
    pub fn new(pairs: &'a [Pair], old: &[&Entry], archive: &str) -> Survivors<'a> {
        let had: HashSet<String> = old.iter().map(|entry| exact(&entry.text)).collect();
        let mut survivors = Survivors {
            all: Vec::new(),
            by_text: HashMap::new(),
            new: Vec::new(),
            lines: pairs
                .iter()
                .flat_map(|pair| pair.after.text.lines())
                .map(str::trim)
                .collect(),
            pairs,
        };
        for pair in pairs {
            for entry in entry::entries(&pair.after, Shape::Item) {
                let parts: Vec<String> = entry.text.lines().map(exact).collect();
                let index = survivors.all.len();
                survivors
                    .new
                    .extend((!had.contains(&exact(&entry.text))).then_some(index));
                survivors
                    .by_text
                    .entry(parts.first().cloned().unwrap_or_default())
                    .or_default()
                    .push(index);
                survivors.all.push(Survivor {
                    parts,
                    dates: entry.dates().map(|(value, _)| value).collect(),
                    archived: pair.path == archive,
                });
            }
        }
        survivors.new.reverse();
        survivors
    }

    /// Whether `entry` of `pair` is still there: as it was, in the archive, or with a finding mended.
    pub fn have(&self, entry: &Entry, pair: &Pair, links: &Links, today: Date) -> bool {
        let parts: Vec<String> = entry.text.lines().map(exact).collect();
        let same_text = self.by_text.get(parts.first().map_or("", String::as_str));
        let mut same_text = same_text
            .into_iter()
            .flatten()
            .map(|index| &self.all[*index]);
        let on_its_day = |survivor: &Survivor| self.keeps_date(entry, survivor, today);
        let has_all = |survivor: &Survivor| {
            survivor.parts == parts || parts.iter().all(|p| survivor.parts.contains(p))
        };
        if same_text.any(|survivor| on_its_day(survivor) && has_all(survivor)) {
            return true;
        }
        let source = &pair.before.text[entry.span.clone()];
        // A line of prose after an entry reads as part of it, but changes none of its lines.
        let untouched =
            entry.stamp.is_some() && source.lines().all(|line| self.lines.contains(line.trim()));
        if untouched || !secret::find(source).is_empty() {
            return true;
        }
        let whole = parts.concat();
        let dead = links.dead(&pair.path, &pair.before, entry.span.clone());
        let mut fixed = vec![whole.as_str()];
        for link in dead
            .iter()
            .map(|link| exact(&pair.before.text[link.span.clone()]))
        {
            fixed = fixed
                .into_iter()
                .flat_map(|piece| piece.split(&link).collect::<Vec<_>>())
                .collect();
        }
        let ascii = |text: &str| {
            text.chars()
                .filter(char::is_ascii_alphanumeric)
                .collect::<String>()
        };
        self.new
            .iter()
            .take(MOST_SEARCHED)
            .map(|index| &self.all[*index])
            .any(|survivor| {
                let text = survivor.parts.concat();
                let annotated = survivor.archived && text.contains(&whole);
                let relinked = fixed.len() > 1 && fits(&text, &fixed);
                let recoded = matches!(pair.before.encoding, Encoding::Legacy { .. })
                    && ascii(&text) == ascii(&whole);
                annotated || ((relinked || recoded) && on_its_day(survivor))
            })
    }

    fn keeps_date(&self, entry: &Entry, survivor: &Survivor, today: Date) -> bool {
        // A bad date is there to be changed.
        let Some(day) = dates::learned(entry, today).map(DateValue::Valid) else {
            return true;
        };
        // Reordering can put an entry under another heading, but leaves its own heading in the file.
        let heading_stays = || {
            let mut inherited = entry
                .section
                .dates
                .iter()
                .filter(|(value, _)| *value == day);
            inherited.any(|(_, written)| {
                self.pairs
                    .iter()
                    .any(|pair| pair.after.text.contains(written))
            })
        };
        survivor.dates.contains(&day)
            || (entry.stamp.is_none() && (survivor.archived || heading_stays()))
    }
}

/// Whether `text` is the `fixed` pieces in order, with anything short between them.
fn fits(text: &str, fixed: &[&str]) -> bool {
    let [first, middle @ .., last] = fixed else {
        return false;
    };
    let between = text
        .strip_prefix(first)
        .and_then(|rest| rest.strip_suffix(last));
    let after = |rest: &'_ str, piece: &&str| {
        rest.find(piece)
            .filter(|at| *at <= LONGEST_MEND)
            .map(|at| at + piece.len())
    };
    let rest = between.and_then(|rest| {
        middle
            .iter()
            .try_fold(rest, |rest, piece| Some(&rest[after(rest, piece)?..]))
    });
    rest.is_some_and(|rest| rest.len() <= LONGEST_MEND)
}
