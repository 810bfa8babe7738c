//! What a vault's histories know: when an entry was first there, and what a file was called.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::Encoding;
use jiff::civil::Date;

use crate::error::Result;
use crate::git::{Oid, Repo, Version};
use crate::ledger::change::Op;
use crate::ledger::history::message;
use crate::ledger::history::store::{Store, StoreLocation};
use crate::markdown::entry::{self, Entry, EntryFormat};
use crate::markdown::{Note, encoding, normalize, text};
use crate::progress::Progress;
use crate::sort::StableSort;
use crate::vault::{Vault, path};

/// A file with up to this many versions has each of them searched.
const SHORT_HISTORY: usize = 200;
/// A longer history is searched in this many parts, by the last version of each, and so on down.
const PARTS: usize = 16;
/// For more entries than this, parsing a version is quicker than looking for their words in it.
const FEW_ENTRIES: usize = 16;

/// The day on which an entry is first known to have been there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FirstSeen {
    pub day: Date,
    /// Whether the history starts too late to say that it was new then.
    pub or_earlier: bool,
}

struct HistorySource {
    repo: Arc<Repo>,
    tip: Oid,
    /// The vault's folder in `repo`.
    folder: String,
}

/// The user's repository and the private history, as far as they exist.
pub struct Past(Vec<HistorySource>);

/// An entry's own words, and its subject if that is all that tells it from another.
type Key = (String, Option<String>);

impl Past {
    pub fn of(vault: &Vault, store: &Store) -> Result<Past> {
        let users = (store.place != StoreLocation::Repository).then(|| Store::in_repository(vault));
        let users = users.transpose()?.flatten();
        let mut histories = Vec::new();
        for store in users.iter().chain([store]) {
            histories.extend(store.head()?.map(|head| HistorySource {
                repo: store.repo.clone(),
                tip: head.oid,
                folder: store.folder.clone(),
            }));
        }
        Ok(Past(histories))
    }

    /// When each of `entries`, which stand in `file`, was first there. One in no commit was by today.
    pub fn first_seen(
        &self,
        file: &str,
        shape: EntryFormat,
        entries: &[&Entry],
        today: Date,
        encoding: Option<&'static Encoding>,
    ) -> Result<Vec<FirstSeen>> {
        let keys = keys(entries);
        let mut first: Vec<Option<FirstSeen>> = vec![None; entries.len()];
        for history in &self.0 {
            let mut versions = history.versions(file, today)?;
            let is_short = versions.len() <= SHORT_HISTORY;
            if !is_short {
                versions = last_of_each_day(versions);
            }
            let mut search = Search {
                history,
                versions: &versions,
                parts: if is_short { SHORT_HISTORY } else { PARTS },
                entries,
                keys: &keys,
                shape,
                encoding,
                found: vec![None; entries.len()],
                progress: Progress::start("searching the history", versions.len()),
            };
            search.among(0..versions.len(), (0..entries.len()).collect())?;
            for (first, found) in first.iter_mut().zip(search.found) {
                *first = first.iter().copied().chain(found).min_by_key(|it| it.day);
            }
        }
        let unknown = FirstSeen {
            day: today,
            or_earlier: true,
        };
        Ok(first.iter().map(|seen| seen.unwrap_or(unknown)).collect())
    }

    /// For each path that a file once had, the one that it was last given.
    pub fn renamed(&self) -> Result<HashMap<String, String>> {
        let mut last: HashMap<String, String> = HashMap::new();
        for HistorySource { repo, tip, folder } in &self.0 {
            for (old, new) in repo.renames(tip, folder)? {
                if let Some((old, new)) = path::below(&old, folder).zip(path::below(&new, folder)) {
                    let new = last.get(new).map_or(new, String::as_str).to_owned();
                    last.entry(old.to_owned()).or_insert(new);
                }
            }
        }
        Ok(last)
    }
}

/// Looks for entries in the versions of one history.
struct Search<'a> {
    history: &'a HistorySource,
    versions: &'a [Version],
    parts: usize,
    entries: &'a [&'a Entry],
    keys: &'a [Key],
    shape: EntryFormat,
    encoding: Option<&'static Encoding>,
    /// For each entry.
    found: Vec<Option<FirstSeen>>,
    progress: Progress,
}

impl Search<'_> {
    /// Finds the first version in `range` to hold each of the `missing` entries.
    fn among(&mut self, range: Range<usize>, mut missing: Vec<usize>) -> Result<()> {
        let size = range.len().div_ceil(self.parts).max(1);
        for start in range.clone().step_by(size) {
            if missing.is_empty() {
                break;
            }
            self.progress.reached(start);
            let last = range.end.min(start + size) - 1;
            let version = &self.versions[last];
            let held = self.take_held(version, &mut missing)?;
            if !held.is_empty() {
                let seen = FirstSeen {
                    day: version.day,
                    or_earlier: self.history.starts_late(version)?,
                };
                held.iter()
                    .for_each(|entry| self.found[*entry] = Some(seen));
                self.among(start..last, held)?;
            }
        }
        Ok(())
    }

    /// Takes those that `version` holds out of `missing`.
    fn take_held(&self, version: &Version, missing: &mut Vec<usize>) -> Result<Vec<usize>> {
        let bytes = self.history.repo.as_seen(&version.path, &version.blob)?;
        let note = read(bytes, self.encoding);
        if missing.len() <= FEW_ENTRIES {
            let text = normalize::unformatted(&note.text);
            if !missing.iter().any(|at| may_hold(&text, self.entries[*at])) {
                return Ok(Vec::new());
            }
        }
        let mut keys = HashSet::new();
        for entry in entry::entries(&note, self.shape) {
            let words = words(&entry);
            keys.extend([
                (words.clone(), None),
                (words, entry.section.subject.clone()),
            ]);
        }
        let is_held = |at: &mut usize| keys.contains(&self.keys[*at]);
        Ok(missing.extract_if(.., is_held).collect())
    }
}

/// Whether `text`, which is unformatted, has every word of `entry`.
fn may_hold(text: &str, entry: &Entry) -> bool {
    let line = entry.text.lines().next().unwrap_or("");
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric());
    words.all(|word| text.contains(word))
}

/// A file's first version stays too, as it tells whether the history starts late.
fn last_of_each_day(mut versions: Vec<Version>) -> Vec<Version> {
    versions.reverse();
    versions.dedup_by(|earlier, later| earlier.day == later.day && !earlier.is_first);
    versions.reverse();
    versions
}

impl HistorySource {
    /// Oldest first. A commit from the future proves nothing.
    fn versions(&self, file: &str, today: Date) -> Result<Vec<Version>> {
        let file = path::join(&self.folder, file);
        let mut all = self.repo.versions(&self.tip, &file)?;
        let latest = today.tomorrow().unwrap_or(today);
        all.retain(|version| version.day <= latest);
        all.reverse();
        all.stable_sort_by_key(|version| version.day);
        Ok(all)
    }

    /// Whether `version` is merely the first that was recorded of a file that was there before.
    fn starts_late(&self, version: &Version) -> Result<bool> {
        if !version.is_first {
            return Ok(false);
        }
        let trailer = format!("{}: {}", message::OP, Op::Init.name());
        let commit = self.repo.commit(version.commit.as_str())?;
        Ok(self.repo.is_private()
            || self.repo.shallow_ends().contains(&version.commit)
            || commit.is_some_and(|commit| commit.message.lines().any(|line| line == trailer)))
    }
}

/// An old version, which may be from before the file was converted from `encoding`.
fn read(bytes: Vec<u8>, encoding: Option<&'static Encoding>) -> Note {
    let encoding = encoding.filter(|_| text::strict(&bytes).is_none());
    let converted = encoding.and_then(|from| encoding::convert(&bytes, from).ok());
    Note::from_bytes(converted.map_or(bytes, String::into_bytes))
}

/// What outlasts a new bullet, box, wrapping, emphasis or child.
fn words(entry: &Entry) -> String {
    normalize::unformatted(entry.text.lines().next().unwrap_or(""))
}

fn keys(entries: &[&Entry]) -> Vec<Key> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for entry in entries {
        *counts.entry(words(entry)).or_default() += 1;
    }
    let key = |entry: &&Entry| {
        let words = words(entry);
        let is_shared = counts.get(&words).is_some_and(|count| *count > 1);
        (words, entry.section.subject.clone().filter(|_| is_shared))
    };
    entries.iter().map(key).collect()
}
