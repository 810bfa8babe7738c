//! A memory: one note with a lifecycle. VaultLedger's format is memvet's own; Daftari's notes,
//! NeuroStack's exports and Claude Code's topic files are read as memories where they lie.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::statements::Statements;
use crate::clock;
use crate::markdown::Note;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum MemoryStatus {
    Canonical,
    Working,
    Scratch,
    Retired,
    Forgotten,
}

/// memvet's own names come first, in the order of [`MemoryStatus`]; the rest are Daftari's.
const STATUSES: [(&str, MemoryStatus); 9] = [
    ("canonical", MemoryStatus::Canonical),
    ("working", MemoryStatus::Working),
    ("scratch", MemoryStatus::Scratch),
    ("retired", MemoryStatus::Retired),
    ("forgotten", MemoryStatus::Forgotten),
    ("draft", MemoryStatus::Scratch),
    ("deprecated", MemoryStatus::Retired),
    ("superseded", MemoryStatus::Retired),
    ("archived", MemoryStatus::Retired),
];

impl MemoryStatus {
    pub fn name(self) -> &'static str {
        STATUSES[self as usize].0
    }

    pub fn is_live(self) -> bool {
        self < MemoryStatus::Retired
    }
}

/// Where one system keeps each thing that a memory has. An empty key is a thing that it lacks.
pub struct NoteFormat {
    pub system: &'static str,
    /// A note has this format if it has all of these.
    marks: &'static [&'static str],
    /// What the keys below start with, unless they start with `/`.
    prefix: &'static str,
    id: &'static str,
    created: &'static str,
    /// When its time to live last started anew.
    confirmed: &'static str,
    source: &'static str,
    kind: &'static [&'static str],
    entity: &'static str,
    sources: &'static str,
}

pub const OWN: NoteFormat = NoteFormat {
    system: "memvet",
    marks: &[],
    prefix: "ledger.",
    id: "id",
    created: "created",
    confirmed: "confirmed",
    source: "source",
    kind: &["type"],
    entity: "/entity",
    sources: "derivation.sources",
};

pub const CLAUDE: NoteFormat = NoteFormat {
    system: "Claude Code",
    marks: &[],
    prefix: "",
    id: "",
    created: "modified",
    confirmed: "",
    source: "originSessionId",
    kind: &["type", "metadata.type"],
    entity: "",
    sources: "",
};

const NEUROSTACK: NoteFormat = NoteFormat {
    system: "NeuroStack",
    marks: &["neurostack_id"],
    id: "neurostack_id",
    created: "created_at",
    source: "source_agent",
    kind: &["entity_type"],
    entity: "workspace",
    ..CLAUDE
};

pub const DAFTARI: &str = "Daftari";

/// The formats that a note anywhere in the vault may have.
const ANYWHERE: [NoteFormat; 3] = [
    NoteFormat {
        system: DAFTARI,
        marks: &["provenance", "updated_by", "status"],
        created: "created",
        confirmed: "updated",
        source: "updated_by",
        kind: &["domain"],
        sources: "sources",
        ..CLAUDE
    },
    NEUROSTACK,
    NoteFormat {
        marks: &["memory_id"],
        id: "memory_id",
        ..NEUROSTACK
    },
];

/// A key of the `ledger:` block, whether it is required, and what it may hold.
type Key = (&'static str, bool, fn(&str) -> bool);

const BLOCK: [Key; 10] = [
    ("id", true, is_id),
    ("status", true, is_own_status),
    ("created", true, is_time),
    ("source", true, |_| true),
    ("confidence", false, is_confidence),
    ("expires", false, is_time),
    ("confirmed", false, is_time),
    ("valid_from", false, is_time),
    ("valid_until", false, is_time),
    ("ttl_days", false, |text| text.parse::<i64>().is_ok()),
];

pub struct MemoryNote {
    pub path: String,
    pub note: Note,
    pub format: &'static NoteFormat,
    pub id: Option<String>,
    pub status: MemoryStatus,
    pub created: Option<Timestamp>,
    pub confirmed: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    pub ttl_days: Option<i64>,
    /// The start counts, and the end does not.
    pub valid_from: Option<Date>,
    pub valid_until: Option<Date>,
    pub source: Option<String>,
    pub confidence: Option<String>,
    pub kind: Option<String>,
    pub entity: Option<String>,
    pub tags: Vec<String>,
    /// These three name other memories, by id or by path.
    pub supersedes: Option<String>,
    pub superseded_by: Option<String>,
    pub sources: Vec<String>,
    /// For each source, its state when this one was distilled or last reconfirmed.
    pub seen: Vec<(String, String)>,
    pub(super) statements: Statements,
}

impl MemoryNote {
    /// One of memvet's own memory notes. The error says what is wrong with its block.
    pub fn own(path: &str, note: Note) -> Result<MemoryNote, String> {
        if let Some(flaw) = note.frontmatter_flaw() {
            return Err(format!("the frontmatter does not parse: {flaw}"));
        }
        if note.below(OWN.prefix).next().is_none() {
            return Err("the note has no `ledger:` block".to_owned());
        }
        for (key, required, is_valid) in BLOCK {
            match note.below(OWN.prefix).find(|(other, _)| *other == key) {
                None if required => return Err(format!("`ledger.{key}` is missing")),
                Some((_, value)) if !is_valid(value) => {
                    return Err(format!("`ledger.{key}` cannot be `{value}`"));
                }
                _ => {}
            }
        }
        Ok(MemoryNote::read(path, note, &OWN))
    }

    /// A note of another system's. With no `usual` format, one that has none of theirs is `None`.
    pub fn foreign(
        path: &str,
        note: Note,
        usual: Option<&'static NoteFormat>,
    ) -> Option<MemoryNote> {
        let head = &note.text[..note.body];
        // The search in the text spares most notes the parsing of their frontmatter.
        let has = |mark: &&str| head.contains(mark) && note.values(mark).any(|it| !it.is_empty());
        let marked = ANYWHERE.iter().find(|format| format.marks.iter().all(has));
        let format = marked.or(usual)?;
        Some(MemoryNote::read(path, note, format))
    }

    fn read(path: &str, note: Note, format: &'static NoteFormat) -> MemoryNote {
        let values = |key: &'static str| {
            let (prefix, key) = key
                .strip_prefix('/')
                .map_or((format.prefix, key), |top| ("", top));
            let found = note
                .below(prefix)
                .filter(move |it| it.0 == key && !it.1.is_empty());
            found.map(|(_, value)| value.to_owned())
        };
        let one = |key| values(key).next();
        let time = |key| one(key).and_then(|text| clock::moment(&text));
        let status =
            one("status").and_then(|name| STATUSES.into_iter().find(|(known, _)| *known == name));
        let (from, until) = (
            time("valid_from").map(|t| t.date()),
            time("valid_until").map(|t| t.date()),
        );
        // An end that is not after the start says nothing.
        let known = from.zip(until).is_none_or(|(from, until)| from < until);
        MemoryNote {
            path: path.to_owned(),
            format,
            id: one(format.id),
            status: status.map_or(MemoryStatus::Working, |(_, status)| status),
            created: time(format.created).map(|time| time.timestamp()),
            confirmed: time(format.confirmed).map(|time| time.timestamp()),
            expires: time("expires").map(|time| time.timestamp()),
            ttl_days: one("ttl_days").and_then(|days| days.parse().ok()),
            valid_from: from.filter(|_| known),
            valid_until: until.filter(|_| known),
            source: one(format.source),
            confidence: one("confidence"),
            kind: format.kind.iter().find_map(|key| one(key)),
            entity: one(format.entity),
            tags: values("/tags").collect(),
            supersedes: one("supersedes"),
            superseded_by: one("superseded_by"),
            sources: values(format.sources).collect(),
            seen: note
                .below("ledger.derivation.seen.")
                .map(|(id, state)| (id.to_owned(), state.to_owned()))
                .collect(),
            statements: Statements::default(),
            note,
        }
    }

    pub fn is_own(&self) -> bool {
        self.format.system == OWN.system
    }

    /// Its id, or else its path.
    pub fn name(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.path)
    }

    pub fn content(&self) -> &str {
        self.note.text[self.note.body..].trim()
    }

    /// The line on which its content starts.
    pub fn line(&self) -> usize {
        let rest = self.note.text[self.note.body..].trim_start();
        self.note.text[..self.note.text.len() - rest.len()]
            .matches('\n')
            .count()
            + 1
    }

    /// When its time to live ends. Of those that name none, only our own scratch has one. That of
    /// scratch lasts at least as long as it is said to be valid.
    pub fn expiry(&self, scratch_days: i64) -> Option<Timestamp> {
        let is_scratch = self.is_own() && self.status == MemoryStatus::Scratch;
        let days = self.ttl_days.or(is_scratch.then_some(scratch_days));
        let end = self
            .expires
            .or_else(|| days_after(self.confirmed.or(self.created)?, days?))?;
        let start_of = |day: Date| TimeZone::UTC.to_timestamp(day.into()).ok();
        let valid = match self.valid_until {
            Some(until) => start_of(until),
            None => self
                .valid_from
                .and_then(start_of)
                .zip(days)
                .and_then(|(from, days)| days_after(from, days)),
        };
        Some(
            valid
                .filter(|_| is_scratch)
                .map_or(end, |valid| valid.max(end)),
        )
    }

    /// Whether it stops holding before `other` starts to. One that names no period speaks of the
    /// time since it was written.
    pub fn ends_before(&self, other: &MemoryNote) -> bool {
        let written = other.created.filter(|_| other.valid_until.is_none());
        let start = || written.map(|time| TimeZone::UTC.to_datetime(time).date());
        self.valid_until.is_some_and(|end| {
            other
                .valid_from
                .or_else(start)
                .is_some_and(|start| end <= start)
        })
    }

    pub fn is_valid_on(&self, day: Date) -> bool {
        self.valid_from.is_none_or(|from| from <= day)
            && self.valid_until.is_none_or(|until| day < until)
    }
}

/// Whether a note's frontmatter neither retires it nor names a successor.
pub fn is_in_force(note: &Note) -> bool {
    let ends = |name: &str| STATUSES.iter().any(|it| it.0 == name && !it.1.is_live());
    !note.values("status").any(ends) && note.values("superseded_by").all(str::is_empty)
}

pub fn days_after(time: Timestamp, days: i64) -> Option<Timestamp> {
    time.checked_add(SignedDuration::from_secs(days.checked_mul(86_400)?))
        .ok()
}

/// An id becomes a file's name and a YAML key.
fn is_id(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn is_own_status(text: &str) -> bool {
    STATUSES[..5].iter().any(|(name, _)| *name == text)
}

fn is_confidence(text: &str) -> bool {
    ["low", "medium", "high"].contains(&text)
}

fn is_time(text: &str) -> bool {
    clock::moment(text).is_some()
}
