//! In a dated memory, follows each dated entry word for word.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;

use super::converted;
use super::edited_lines::Pool;
use super::fate::{self, Pair};
use super::repairs::LazyResolvers;
use super::verbatim::Verbatim;
use crate::check::rules::facts::dates;
use crate::check::secret;
use crate::markdown::date::{self, DateValue};
use crate::markdown::entry::{self, Entry, EntryFormat};
use crate::markdown::{Note, normalize};
use crate::project::remark;

/// Fixing a link may put this many more bytes in its place.
const LONGEST_FIX: usize = 200;

/// An entry's text with only what cannot change its meaning taken out.
fn exact(text: &str) -> String {
    // Obsidian's Tasks plugin stamps a box that is ticked.
    let text = text
        .rsplit_once(" ✅ ")
        .filter(|(_, day)| day.parse::<Date>().is_ok())
        .map_or(text, |(t, _)| t);
    normalize::verbatim(&remark::stripped(text))
}

fn exact_parts(entry: &Entry) -> Vec<String> {
    entry.text.lines().map(exact).collect()
}

fn has_all(parts: &[String], wanted: &[String]) -> bool {
    let parts: HashSet<&String> = parts.iter().collect();
    wanted.iter().all(|part| parts.contains(part))
}

fn days(entry: &Entry) -> impl Iterator<Item = Date> {
    entry.dates().filter_map(|(value, _)| match value {
        DateValue::Valid(day) => Some(day),
        _ => None,
    })
}

/// An entry after the change.
struct Survivor {
    /// Its own text, then its children's.
    parts: Vec<String>,
    whole: String,
    days: Vec<Date>,
    archived: bool,
}

/// The entries after the change, and indexes to find an old one among them.
pub struct Survivors<'a> {
    all: Vec<Survivor>,
    /// By their own text, once with each of their days and once with none.
    by_text: HashMap<(String, Option<Date>), Vec<usize>>,
    /// Those that were not there before, each with its key.
    new: Vec<(usize, String)>,
    verbatim: Verbatim<'a>,
    /// By path, the old side of each file that was converted to UTF-8, and its entries.
    converted: HashMap<&'a str, (Note, Vec<Entry>)>,
    /// The days that headings name after the change.
    headed: HashSet<Date>,
    today: Date,
}

impl<'a> Survivors<'a> {
    /// `old` holds the entries from before, and `archive` is the archive's path.
    pub fn new(pairs: &'a [Pair], old: &[&Entry], archive: &str, today: Date) -> Survivors<'a> {
        let had: HashSet<String> = old.iter().map(|old| exact_parts(old).concat()).collect();
        let headings = pairs
            .iter()
            .flat_map(|pair| &pair.after.structure().headings);
        let headed = headings.filter_map(|heading| match date::find(&heading.rendered)?.1.value {
            DateValue::Valid(day) => Some(day),
            _ => None,
        });
        let converted = pairs.iter().filter_map(|pair| {
            let note = converted::old_side(pair, pairs)?;
            let entries = entry::entries(&note, EntryFormat::Item);
            Some((pair.path.as_str(), (note, entries)))
        });
        let mut survivors = Survivors {
            all: Vec::new(),
            by_text: HashMap::new(),
            new: Vec::new(),
            verbatim: Verbatim::new(pairs, archive),
            converted: converted.collect(),
            headed: headed.collect(),
            today,
        };
        for pair in pairs {
            for entry in entry::entries(&pair.after, EntryFormat::Item) {
                survivors.add(&entry, pair.path == archive, &had);
            }
        }
        survivors
    }

    fn add(&mut self, entry: &Entry, archived: bool, had: &HashSet<String>) {
        let (index, parts) = (self.all.len(), exact_parts(entry));
        let whole = parts.concat();
        if !had.contains(&whole) {
            self.new.push((index, fate::key(&entry.text)));
        }
        for day in days(entry).map(Some).chain([None]) {
            let own = parts.first().cloned().unwrap_or_default();
            self.by_text.entry((own, day)).or_default().push(index);
        }
        self.all.push(Survivor {
            parts,
            whole,
            days: days(entry).collect(),
            archived,
        });
    }

    /// The new entries, for [`Survivors::have`] to search.
    pub fn newcomers(&self) -> Pool<'_> {
        Pool::new(self.new.iter().map(|(_, key)| key.as_str()).collect())
    }

    /// Whether `entry` of `pair` is still there: as it was, in the archive, or with a finding fixed.
    pub fn have(
        &self,
        entry: &Entry,
        pair: &Pair,
        links: &LazyResolvers,
        newcomers: &mut Pool,
    ) -> bool {
        let converted = self.converted.get(&*pair.path).and_then(|(note, all)| {
            let at = all.binary_search_by_key(&entry.line(), Entry::line).ok()?;
            Some((note, &all[at]))
        });
        let (note, entry) = converted.unwrap_or((&pair.before, entry));
        let source = entry.source(note);
        // A UTF-16 tail reads as part of the entry above it, until it is retyped.
        let source = &source.replace('\0', "");
        let has_its_date =
            || entry.stamp.is_some() || days(entry).any(|day| self.headed.contains(&day));
        self.have_its_words(entry)
            || (has_its_date() && self.verbatim.holds(source))
            || !secret::find(source).is_empty()
            || self.have_it_fixed(entry, (&pair.path, note), links, newcomers)
    }

    fn have_its_words(&self, entry: &Entry) -> bool {
        let parts = exact_parts(entry);
        let own = parts.first().cloned().unwrap_or_default();
        let same_text = |day| self.by_text.get(&(own.clone(), day)).into_iter().flatten();
        let day = dates::learned(entry, self.today);
        // Only an entry that takes its date from a heading can turn up under another.
        let elsewhere = entry.stamp.is_none().then(|| same_text(None));
        let candidates = same_text(day).chain(elsewhere.into_iter().flatten());
        let mut candidates = candidates.map(|at| &self.all[*at]);
        candidates.any(|survivor| {
            self.keeps_date(entry, survivor)
                && (survivor.parts == parts || has_all(&survivor.parts, &parts))
        })
    }

    /// Annotated in the archive, with its dead links fixed or its passwords taken out, or with its undecoded bytes retyped.
    fn have_it_fixed(
        &self,
        entry: &Entry,
        (path, note): (&str, &Note),
        links: &LazyResolvers,
        new: &mut Pool,
    ) -> bool {
        let whole = exact_parts(entry).concat();
        let mut fixed = vec![whole.as_str()];
        let source = entry.source(note);
        let passwords = secret::with_passwords(source)
            .into_iter()
            .map(|it| &source[it.span]);
        let dead = links.dead(path, note, entry.span.clone());
        for flaw in dead
            .iter()
            .map(|it| &note.text[it.span.clone()])
            .chain(passwords)
        {
            let flaw = exact(flaw);
            fixed = fixed.iter().flat_map(|piece| piece.split(&flaw)).collect();
        }
        let ascii = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let is_damaged = |text: &str| text.contains(char::REPLACEMENT_CHARACTER);
        let is_retyped =
            |text: &str| is_damaged(&whole) && !is_damaged(text) && ascii(text) == ascii(&whole);
        // An annotation in front turns the entry's date into text.
        let date = entry.stamp.as_ref().map(|stamp| exact(&stamp.written));
        let is_it = |at: usize| {
            let survivor = &self.all[self.new[at].0];
            let text = &survivor.whole;
            if survivor.archived && text.contains(&whole) {
                return self.keeps_date(entry, survivor)
                    || date.as_ref().is_some_and(|date| text.contains(date));
            }
            (fits(text, &fixed) || is_retyped(text)) && self.keeps_date(entry, survivor)
        };
        new.find(&fate::key(&entry.text), is_it).is_some()
    }

    fn keeps_date(&self, entry: &Entry, survivor: &Survivor) -> bool {
        // A bad date is there to be changed.
        let Some(day) = dates::learned(entry, self.today) else {
            return true;
        };
        // Reordering can put an entry under another heading, but leaves its own heading in the file.
        survivor.days.contains(&day)
            || (entry.stamp.is_none() && (survivor.archived || self.headed.contains(&day)))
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
            .filter(|at| *at <= LONGEST_FIX)
            .map(|at| at + piece.len())
    };
    let rest = between.and_then(|rest| {
        middle
            .iter()
            .try_fold(rest, |rest, piece| Some(&rest[after(rest, piece)?..]))
    });
    rest.is_some_and(|rest| rest.len() <= LONGEST_FIX)
}
