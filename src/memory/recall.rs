//! Finds and ranks what the memory holds about a query. Filters come first, then the ranking.

use std::cmp::Reverse;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::hit::{self, Contests, Hit, Standing};
use super::passages::{self, Passage};
use crate::check::rules::dates;
use crate::check::rules::lifecycle::Ageing;
use crate::facts::Query;
use crate::markdown::entry::Entry;
use crate::vault::memories::Memories;
use crate::vault::memory_note::{MemoryNote, Status};
use crate::vault::statement::entity_key;
use crate::vault::{Vault, parallel};

#[derive(Default)]
pub struct Filter<'a> {
    pub entity: Option<&'a str>,
    /// It must have all of these.
    pub tags: &'a [String],
    pub status: Option<Status>,
    pub since: Option<Timestamp>,
    pub valid_at: Option<Date>,
    /// Whether every note counts, and not only memory.
    pub notes: bool,
}

/// Something that can be recalled.
#[derive(Clone, Copy)]
enum Candidate<'a> {
    Entry(&'a str, &'a Entry),
    Memory(usize, &'a MemoryNote),
    Passage(&'a Passage),
}

pub struct Recalled {
    /// The first that were asked for, best first.
    pub hits: Vec<Hit>,
    /// How many there are in all.
    pub total: usize,
}

/// With no query, what has most authority comes first, and then what is newest.
pub fn recall(
    vault: &Vault,
    query: Option<&str>,
    filter: &Filter,
    ageing: Ageing,
    most: usize,
) -> Recalled {
    let memories = vault.all_memories();
    let passages = passages::of(vault, &memories, filter.notes, ageing.day);
    let main = vault
        .layout
        .main
        .as_deref()
        .zip(vault.layout.content.as_deref());
    let entries = main.into_iter().flat_map(|(path, main)| {
        main.entries
            .iter()
            .map(move |entry| Candidate::Entry(path, entry))
    });
    let notes = memories
        .all
        .iter()
        .enumerate()
        .map(|(index, memory)| Candidate::Memory(index, memory));
    let today = ageing.now.to_zoned_datetime(TimeZone::UTC).date();
    let all = entries
        .chain(notes)
        .chain(passages.iter().map(Candidate::Passage));
    let candidates: Vec<Candidate> = all
        .filter(|candidate| filter.admits(*candidate, &memories, today))
        .collect();
    let scores = match query {
        Some(query) => scores(query, &candidates, today),
        None => vec![1.0; candidates.len()],
    };
    let mut ranked = with_successors(&candidates, scores, &memories);
    ranked.sort_by_cached_key(|(candidate, score)| {
        // A memory comes after its successor, and that after its own.
        let generation = match candidate {
            Candidate::Memory(index, _) if !memories.is_current(*index) => {
                1 + memories.line_of_succession(*index).take(64).count()
            }
            _ => 0,
        };
        (
            generation,
            Reverse(score.to_bits()),
            candidate.authority(),
            Reverse(candidate.created(today)),
        )
    });
    let contests = if ranked.is_empty() {
        Contests::new()
    } else {
        hit::contests(vault)
    };
    let hit = |(candidate, _): &(Candidate, f64)| match candidate {
        Candidate::Entry(path, entry) => Hit::of_entry(path, entry, today).among(&contests),
        Candidate::Memory(index, _) => Hit::of_memory(&memories, *index, ageing).among(&contests),
        Candidate::Passage(passage) => Hit {
            created: passage.day.map(|day| day.to_string()),
            standing: if passage.archived {
                Standing::Stale
            } else {
                Standing::Current
            },
            ..Hit::new(&passage.path, passage.line, &passage.text, "note")
        },
    };
    Recalled {
        hits: ranked.iter().take(most).map(hit).collect(),
        total: ranked.len(),
    }
}

fn scores(query: &str, candidates: &[Candidate], today: Date) -> Vec<f64> {
    let query = Query::new(query);
    let tally = |candidate: &Candidate| {
        let day = candidate
            .created(today)
            .map(|time| time.to_zoned_datetime(TimeZone::UTC).date());
        query.tally(&candidate.words(), day)
    };
    query.scores(&parallel::map(candidates, 128, tally))
}

/// Those that were found. Whoever finds a superseded memory needs to see what holds instead.
fn with_successors<'a>(
    candidates: &[Candidate<'a>],
    scores: Vec<f64>,
    memories: &Memories,
) -> Vec<(Candidate<'a>, f64)> {
    let mut inherited = vec![0.0_f64; memories.all.len()];
    for (candidate, score) in candidates.iter().zip(&scores) {
        if let Candidate::Memory(index, _) = candidate
            && let Some(latest) = memories.line_of_succession(*index).take(64).last()
        {
            inherited[latest] = inherited[latest].max(*score);
        }
    }
    let scored = candidates
        .iter()
        .zip(scores)
        .map(|(candidate, score)| match candidate {
            Candidate::Memory(index, _) => (*candidate, score.max(inherited[*index])),
            _ => (*candidate, score),
        });
    scored.filter(|(_, score)| *score > 0.0).collect()
}

impl Candidate<'_> {
    /// All that a query may find it by.
    fn words(&self) -> String {
        match self {
            Candidate::Entry(_, entry) => {
                [entry.section.subject.as_deref().unwrap_or(""), &entry.text].join("\n")
            }
            Candidate::Memory(_, memory) if memory.status == Status::Forgotten => String::new(),
            Candidate::Memory(_, memory) => {
                let described = ["title", "name", "description"]
                    .into_iter()
                    .filter(|_| !memory.is_own());
                let described = described.flat_map(|key| memory.note.values(key));
                let labels = memory
                    .id
                    .iter()
                    .chain(&memory.entity)
                    .chain(&memory.tags)
                    .map(String::as_str);
                labels
                    .chain(described)
                    .chain([memory.content()])
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            Candidate::Passage(passage) => [passage.subject.as_str(), &passage.text].join("\n"),
        }
    }

    fn created(&self, today: Date) -> Option<Timestamp> {
        let day = match self {
            Candidate::Entry(_, entry) => dates::learned(entry, today),
            Candidate::Memory(_, memory) => return memory.created,
            Candidate::Passage(passage) => passage.day,
        };
        Some(
            day?.to_datetime(jiff::civil::Time::midnight())
                .to_zoned_datetime(TimeZone::UTC)
                .ok()?
                .timestamp(),
        )
    }

    /// Less is more.
    fn authority(&self) -> Status {
        match self {
            Candidate::Memory(_, memory) => memory.status,
            Candidate::Entry(..) => Status::Working,
            Candidate::Passage(_) => Status::Scratch,
        }
    }
}

impl Filter<'_> {
    fn admits(&self, candidate: Candidate, memories: &Memories, today: Date) -> bool {
        let is_entity = |entity: Option<&str>| {
            self.entity
                .is_none_or(|wanted| entity.map(entity_key) == Some(entity_key(wanted)))
        };
        let is_tag = |tag: &str, wanted: &str| {
            entity_key(tag.trim_start_matches('#')) == entity_key(wanted.trim_start_matches('#'))
        };
        let in_text = |text: &str| {
            let tags = || {
                text.split_whitespace()
                    .filter(|word| word.starts_with('#'))
                    .map(|tag| tag.trim_end_matches(['.', ',']))
            };
            self.status.is_none()
                && self
                    .tags
                    .iter()
                    .all(|wanted| tags().any(|tag| is_tag(tag, wanted)))
        };
        let fits = match candidate {
            Candidate::Entry(_, entry) => {
                is_entity(entry.section.subject.as_deref()) && in_text(&entry.text)
            }
            Candidate::Passage(passage) => is_entity(None) && in_text(&passage.text),
            Candidate::Memory(index, memory) => {
                // What was retired with nothing in its place has nothing more to say.
                let replaced = memory.status == Status::Retired
                    && (memories.successor(index).is_some() || !memory.is_own());
                self.status
                    .map_or(memory.status.is_live() || replaced, |wanted| {
                        memory.status == wanted
                    })
                    && is_entity(memory.entity.as_deref())
                    && self
                        .tags
                        .iter()
                        .all(|wanted| memory.tags.iter().any(|tag| is_tag(tag, wanted)))
                    && self.valid_at.is_none_or(|day| memory.is_valid_on(day))
            }
        };
        fits && self.since.is_none_or(|since| {
            candidate
                .created(today)
                .is_some_and(|created| created >= since)
        })
    }
}
