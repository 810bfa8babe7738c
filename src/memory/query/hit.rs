//! What `recall` returns: a fact, where it came from, and how far it can be trusted.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::passages::Passage;
use super::themes::Feature;
use super::tokens;
use crate::check::finding::redacted_reading;
use crate::check::rules::facts::dates;
use crate::check::rules::memories::lifecycle::{self, Ageing};
use crate::check::{Finding, conflicts, secret};
use crate::clock;
use crate::markdown::Note;
use crate::markdown::entry::Entry;
use crate::project::citation::Citation;
use crate::vault::Vault;
use crate::vault::memories::Memories;
use crate::vault::memories::note::MemoryStatus;
use crate::vault::memories::statements::CurrentFacts;
use crate::vault::records::decisions;

/// A longer content is cut; `read` gives the rest.
pub const MOST_BYTES: usize = 4096;
/// A hit names no more conflicts, or dead paths, than this.
const MOST_NAMED: usize = 5;
/// The lines of a memory, which is a whole note.
pub const ALL_LINES: RangeInclusive<usize> = 1..=usize::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    #[default]
    Current,
    Stale,
    Contested,
    Superseded,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    /// A memory's id. An entry has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub path: String,
    pub line: usize,
    pub content: String,
    /// A memory's status; `entry` for an entry, and `note` for a passage of any other note.
    pub status: &'static str,
    pub standing: Standing,
    /// When it was learned, if that is known.
    pub created: Option<String>,
    /// The session or system that wrote a memory; for an entry, its file.
    pub source: Option<String>,
    #[serde(flatten)]
    pub detail: Box<Detail>,
    /// What a receipt knows it by. Empty unless one was asked for.
    #[serde(skip)]
    pub hash: String,
    /// Empty unless themes were asked for.
    #[serde(skip)]
    pub features: Vec<Feature>,
}

/// What only some hits have.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(default)]
pub struct Detail {
    /// The alias of the mount that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vault: Option<String>,
    /// A memory's entity, or the heading above an entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_until: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<String>,
    /// Its successor's id, or path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    /// What it was distilled from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    /// The code that it cites, as it was recorded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The ids of its open conflicts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    /// Why it is stale.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
    /// Whether it stands in the archive.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub archived: bool,
    /// Whether the content was cut short.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

/// The ids of the open conflicts, by the path and line of each of their sides.
pub type Contests = BTreeMap<(String, usize), Vec<String>>;

pub fn contests(vault: &Vault) -> Contests {
    let (current_facts, records) = (CurrentFacts::of(vault), decisions::read(&*vault.source));
    let mut contests = Contests::new();
    for conflict in conflicts::open(&current_facts, &records) {
        for side in conflict.sides {
            let ids = contests
                .entry((side.path.to_owned(), side.line))
                .or_default();
            ids.extend((ids.len() < MOST_NAMED).then(|| conflict.id()));
        }
    }
    contests
}

impl Hit {
    fn new(path: &str, line: usize, text: &str, status: &'static str) -> Hit {
        let masked = secret::redacted(text);
        Hit {
            path: path.to_owned(),
            line,
            content: masked[..masked.floor_char_boundary(MOST_BYTES)].to_owned(),
            status,
            source: Some(path.to_owned()),
            detail: Box::new(Detail {
                cut: masked.len() > MOST_BYTES,
                ..Detail::default()
            }),
            ..Hit::default()
        }
    }

    pub fn of_passage(passage: &Passage) -> Hit {
        let mut hit = Hit::new(&passage.path, passage.line, &passage.text, "note");
        hit.created = passage.day.map(|day| day.to_string());
        if passage.archived {
            hit.standing = passage
                .ending
                .map_or(Standing::Stale, |_| Standing::Superseded);
            let why = passage
                .ending
                .map(|it| format!(" as {}", it.name()))
                .unwrap_or_default();
            hit.detail.doubts.push(format!("it was archived{why}"));
            hit.detail.archived = true;
        }
        hit
    }

    pub fn of_entry(path: &str, note: &Note, entry: &Entry, today: Date) -> Hit {
        let text = redacted_reading(note, entry.span.clone(), &entry.text);
        let mut hit = Hit::new(path, entry.line(), &text, "entry");
        hit.created = dates::learned(entry, today).map(|day| day.to_string());
        let heading = entry.section.subject.as_ref();
        hit.detail.entity = heading
            .filter(|subject| !subject.eq_ignore_ascii_case("memory"))
            .map(masked);
        hit
    }

    pub fn of_memory(memories: &Memories, index: usize, ageing: Ageing) -> Hit {
        let memory = &memories.all[index];
        let content = if memory.status == MemoryStatus::Forgotten {
            ""
        } else {
            memory.content()
        };
        let hit = Hit::new(&memory.path, memory.line(), content, memory.status.name());
        let doubts = lifecycle::why_stale(memories, index, ageing);
        let successor = memories
            .successor(index)
            .map(|next| memories.all[next].name().to_owned());
        Hit {
            id: memory.id.clone(),
            standing: if !memories.is_current(index) {
                Standing::Superseded
            } else if doubts.is_empty() {
                Standing::Current
            } else {
                Standing::Stale
            },
            created: memory.created.map(clock::iso),
            source: Some(masked(
                memory.source.as_deref().unwrap_or(memory.format.system),
            )),
            detail: Box::new(Detail {
                entity: memory.entity.as_ref().map(masked),
                tags: memory.tags.iter().map(masked).collect(),
                kind: memory.kind.as_ref().map(masked),
                confidence: memory.confidence.clone(),
                expires: memory.expires.map(clock::iso),
                valid_from: memory.valid_from.map(|day| day.to_string()),
                valid_until: memory.valid_until.map(|day| day.to_string()),
                supersedes: memory.supersedes.clone(),
                superseded_by: successor.or(memory.superseded_by.clone()),
                sources: memory.sources.iter().map(masked).collect(),
                files: Vec::from_iter(
                    Citation::all_of(memory)
                        .iter()
                        .map(|it| masked(it.to_string())),
                ),
                doubts,
                ..*hit.detail
            }),
            ..hit
        }
    }

    /// With no more content than `tokens` pay for.
    pub fn within(&self, tokens: usize) -> Hit {
        let mut hit = self.clone();
        hit.content
            .truncate(tokens::start(&self.content, tokens).len());
        hit.detail.cut |= hit.content.len() < self.content.len();
        hit
    }

    /// Marks it as stale, if there is any of this `drift` and it is not superseded.
    pub fn doubted(mut self, drift: impl FnOnce() -> Vec<Finding>) -> Hit {
        if self.standing != Standing::Superseded {
            for finding in drift().into_iter().take(MOST_NAMED) {
                self.standing = Standing::Stale;
                self.detail.doubts.push(finding.message);
            }
        }
        self
    }

    /// Marks it as contested, if one of its `lines` is, and it is not superseded.
    pub fn among(mut self, contests: &Contests, lines: RangeInclusive<usize>) -> Hit {
        let [first, last] = [lines.start(), lines.end()].map(|line| (self.path.clone(), *line));
        let mut ids = Vec::from_iter(contests.range(first..=last).flat_map(|(_, ids)| ids));
        let mut seen = HashSet::new();
        ids.retain(|id| seen.insert(*id));
        self.detail.conflicts = ids.into_iter().take(MOST_NAMED).cloned().collect();
        if !self.detail.conflicts.is_empty() && self.standing != Standing::Superseded {
            self.standing = Standing::Contested;
        }
        self
    }
}

pub(super) fn masked(text: impl AsRef<str>) -> String {
    secret::redacted(text.as_ref()).into_owned()
}
