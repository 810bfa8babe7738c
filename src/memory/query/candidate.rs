//! The three things that can be recalled, behind one type: entries, memories and passages.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;

use super::passages::Passage;
use crate::check::rules::facts::dates;
use crate::check::secret;
use crate::digest;
use crate::markdown::Note;
use crate::markdown::entry::Entry;
use crate::vault::memories::note::{MemoryNote, MemoryStatus};

/// Where other systems' notes say what they are about.
const DESCRIBING_KEYS: [&str; 3] = ["title", "name", "description"];

#[derive(Clone, Copy)]
pub enum Candidate<'a> {
    /// With its file.
    Entry(&'a str, &'a Entry, &'a Note),
    /// With its index among all memories.
    Memory(usize, &'a MemoryNote),
    Passage(&'a Passage),
}

impl<'a> Candidate<'a> {
    /// All that a query may find it by.
    pub fn words(self) -> String {
        match self {
            Candidate::Entry(_, entry, _) => [self.entity().unwrap_or(""), &entry.text].join("\n"),
            Candidate::Memory(_, memory) if memory.status == MemoryStatus::Forgotten => {
                String::new()
            }
            Candidate::Memory(_, memory) => {
                // Our own ids all start alike, and are looked up whole instead.
                let id = memory.id.iter().filter(|_| !memory.is_own());
                let labels = id.chain(&memory.entity).chain(&memory.tags);
                let mut words: Vec<&str> = labels.map(String::as_str).collect();
                if !memory.is_own() {
                    words.extend(
                        DESCRIBING_KEYS
                            .iter()
                            .flat_map(|key| memory.note.values(key)),
                    );
                }
                words.push(memory.content());
                words.join("\n")
            }
            Candidate::Passage(passage) => [passage.subject.as_str(), &passage.text].join("\n"),
        }
    }

    pub fn path(self) -> &'a str {
        match self {
            Candidate::Entry(path, ..) => path,
            Candidate::Memory(_, memory) => &memory.path,
            Candidate::Passage(passage) => &passage.path,
        }
    }

    /// Its note, and where it lies in that.
    pub fn source(self) -> (&'a Note, Range<usize>) {
        match self {
            Candidate::Entry(_, entry, note) => (note, entry.span.clone()),
            Candidate::Memory(_, MemoryNote { note, .. }) => (note, note.body..note.text.len()),
            Candidate::Passage(passage) => {
                let (note, lines) = (&*passage.note, passage.lines());
                (note, note.span_of(&lines))
            }
        }
    }

    /// Of a memory's whole note. Of anything else only its own lines count, masked, so that a
    /// password cannot be guessed from the hash.
    pub fn hash(self) -> String {
        let text = match (self, self.source()) {
            (Candidate::Memory(..), (note, _)) => return digest::labelled(note.text.as_bytes()),
            (_, (note, span)) => secret::redacted_part(note, span),
        };
        digest::labelled(text.trim_end().as_bytes())
    }

    pub fn entity(self) -> Option<&'a str> {
        match self {
            Candidate::Entry(_, entry, _) => entry.section.subject.as_deref(),
            Candidate::Memory(_, memory) => memory.entity.as_deref(),
            Candidate::Passage(it) => it.subject.lines().nth(1).filter(|_| it.archived),
        }
    }

    /// A memory's are in its frontmatter; any other text has them as `#words`.
    pub fn tags(self) -> Vec<&'a str> {
        let text = match self {
            Candidate::Memory(_, memory) => {
                return memory.tags.iter().map(String::as_str).collect();
            }
            Candidate::Entry(_, entry, _) => &entry.text,
            Candidate::Passage(passage) => &passage.text,
        };
        let marked = text.split_whitespace().filter(|word| word.starts_with('#'));
        marked
            .map(|tag| tag.trim_end_matches(|c: char| !c.is_alphanumeric()))
            .collect()
    }

    /// The day on which it was learned.
    pub fn day(self, today: Date) -> Option<Date> {
        match self {
            Candidate::Entry(_, entry, _) => dates::learned(entry, today),
            Candidate::Memory(_, memory) => memory.created.map(day_of),
            Candidate::Passage(passage) => passage.day,
        }
    }

    /// The latest time at which it may have been learned: only a memory knows the hour.
    pub fn learned_by(self, today: Date) -> Option<Timestamp> {
        if let Candidate::Memory(_, memory) = self {
            return memory.created;
        }
        let end = self.day(today)?.to_datetime(Time::MAX);
        Some(end.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp())
    }

    /// A lower value ranks higher.
    pub fn authority(self) -> MemoryStatus {
        match self {
            Candidate::Memory(_, memory) => memory.status,
            Candidate::Entry(..) => MemoryStatus::Working,
            Candidate::Passage(it) if it.archived => MemoryStatus::Retired,
            Candidate::Passage(_) => MemoryStatus::Scratch,
        }
    }
}

pub fn day_of(time: Timestamp) -> Date {
    time.to_zoned_datetime(TimeZone::UTC).date()
}
