//! What a vault's histories know: when an entry was first there, and what a file was called.

use std::collections::HashMap;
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
use crate::vault::{Vault, path};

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
        let mut found: HashMap<&Key, Option<FirstSeen>> =
            keys.iter().map(|key| (key, None)).collect();
        let mut missing = found.len();
        let versions = self.versions(file, today)?;
        let progress = Progress::start("searching the history", versions.len());
        for (done, (history, version)) in versions.into_iter().enumerate() {
            progress.reached(done);
            if missing == 0 {
                break;
            }
            let note = read(history.repo.bytes(&version.blob)?, encoding);
            let seen = FirstSeen {
                day: version.day,
                or_earlier: history.starts_late(&version)?,
            };
            for entry in entry::entries(&note, shape) {
                for key in [
                    (words(&entry), None),
                    (words(&entry), entry.section.subject.clone()),
                ] {
                    if let Some(slot @ None) = found.get_mut(&key) {
                        *slot = Some(seen);
                        missing -= 1;
                    }
                }
            }
        }
        let unknown = FirstSeen {
            day: today,
            or_earlier: true,
        };
        Ok(keys
            .iter()
            .map(|key| found.get(key).copied().flatten().unwrap_or(unknown))
            .collect())
    }

    /// Oldest first. A commit from the future proves nothing.
    fn versions(&self, file: &str, today: Date) -> Result<Vec<(&HistorySource, Version)>> {
        let mut all = Vec::new();
        for history in &self.0 {
            let versions = history
                .repo
                .versions(&history.tip, &path::join(&history.folder, file))?;
            all.extend(versions.into_iter().rev().map(|version| (history, version)));
        }
        let latest = today.tomorrow().unwrap_or(today);
        all.retain(|(_, version)| version.day <= latest);
        all.sort_by_key(|(_, version)| version.day);
        Ok(all)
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

impl HistorySource {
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
