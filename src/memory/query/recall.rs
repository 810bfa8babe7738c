//! Finds and ranks what the memory holds about a query. Filters come first, then the ranking.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::Date;

use super::authorship::Authorship;
use super::candidate::{Candidate, day_of};
use super::hit::{self, Contests, Hit};
use super::passages::{self, Passage};
use super::read::FileText;
use super::themes;
use crate::check::Finding;
use crate::check::rules::drift::Drift;
use crate::check::rules::memories::lifecycle::Ageing;
use crate::check::secret::MASK;
use crate::facts::Query;
use crate::facts::rarity::Rarity;
use crate::markdown::{Note, normalize};
use crate::parallel;
use crate::project::citation::Citation;
use crate::project::file_query::{Closeness, FileQuery};
use crate::project::{MemoryFile, Project};
use crate::sort::StableSort;
use crate::vault::memories::Memories;
use crate::vault::memories::note::{CLAUDE, MemoryNote, MemoryStatus};
use crate::vault::{Vault, path};

/// What was written down together is mostly about one thing. So a text gains these shares of the
/// best score of its day, and of the better of its two neighbours on that day.
const DAY_SHARE: f64 = 0.4;
const NEIGHBOUR_SHARE: f64 = 0.15;
/// How many of a note's words stand for it in a query.
const LIKE_TERMS: usize = 12;

#[derive(Default)]
pub struct RecallFilter<'a> {
    pub entity: Option<&'a str>,
    /// It must have all of these.
    pub tags: &'a [String],
    pub status: Option<MemoryStatus>,
    pub kind: Option<&'a str>,
    pub since: Option<Timestamp>,
    pub valid_at: Option<Date>,
    /// Whether every note counts, and not only memory.
    pub notes: bool,
    /// The file or folder of the project that it must speak of.
    pub file: Option<FileQuery<'a>>,
    pub by: Option<Authorship<'a>>,
    /// A note whose rarest words are the query. Nothing of the note itself is found.
    pub like: Option<FileText>,
    /// Whether each hit gets the features that [`themes::of`] groups by.
    pub themes: bool,
    /// Whether each hit gets its hash, for a receipt.
    pub hashes: bool,
}

pub struct Recalled {
    /// The first that were asked for, best first.
    pub hits: Vec<Hit>,
    /// How many there are in all.
    pub total: usize,
    /// The words that stood for [`RecallFilter::like`].
    pub terms: Option<Vec<String>>,
}

/// With no query, what has most authority comes first, and then what is newest.
pub fn recall(
    vault: &Vault,
    project: Option<&Project>,
    query: Option<&str>,
    filter: &RecallFilter,
    ageing: Ageing,
    most: usize,
) -> Recalled {
    let today = day_of(ageing.now);
    let has_query = query.is_some() || filter.like.is_some();
    let (contests, memories) = parallel::both(|| hit::contests(vault), || vault.all_memories());
    // A hit holds only the start of a long topic file, and a bare list is many facts.
    let is_split = |memory: &MemoryNote| {
        let is_list = || memory.note.body == 0 && memory.note.structure().items.len() > 1;
        let is_topic = memory.format.system == CLAUDE.system
            && (memory.content().len() > hit::MOST_BYTES || is_list());
        is_topic
            && has_query
            && filter.status.is_none()
            && filter.kind.is_none()
            && filter.tags.is_empty()
    };
    let is_whole = |file: &str| memories.at(file).is_some_and(|it| !is_split(it));
    let mut passages = passages::of(vault, &is_whole, filter.notes, today);
    if filter.file.is_some() || has_query {
        passages.extend(passages::loaded(
            vault,
            filter.file.is_some() && !filter.notes,
            today,
        ));
    }
    let mut candidates = candidates(vault, &memories, &passages);
    candidates.retain(|it| !matches!(it, Candidate::Memory(_, memory) if is_split(memory)));
    candidates.retain(|candidate| filter.admits(*candidate, &memories, today));
    let mut rarity = Rarity::default();
    if filter.themes || filter.like.is_some() {
        candidates.iter().for_each(|it| rarity.count(&it.words()));
    }
    let terms = filter.like.as_ref().map(|file| {
        let note = Note::from_bytes(file.content.clone().into());
        let name = path::stem(path::name(&file.path))
            .filter(|_| memories.at(&file.path).is_none_or(|it| !it.is_own()));
        let labels = ["title", "entity", "tags"]
            .into_iter()
            .flat_map(|key| note.values(key));
        let text = Vec::from_iter(labels.chain(name).chain([&note.text[note.body..]]));
        rarity.rarest(&text.join("\n").replace(MASK, " "), LIKE_TERMS)
    });
    let joined = terms.as_ref().map(|terms| terms.join(", "));
    let mut scores = match joined.as_deref().or(query) {
        Some(query) => scores(query, &candidates, today),
        None => vec![1.0; candidates.len()],
    };
    if let Some(file) = &filter.file {
        let scored = candidates.iter().zip(&mut scores);
        for (candidate, score) in scored.filter(|(_, score)| **score > 0.0) {
            *score *= weight(vault, file, *candidate);
        }
    }
    let ranked = ranked(&candidates, scores, &memories, filter.file.is_some(), today);
    let shown = &ranked[..most.min(ranked.len())];
    let hit = |candidate: &Candidate| {
        let mut hit = hit_of(*candidate, vault, project, &memories, &contests, ageing);
        if filter.hashes {
            hit.hash = candidate.hash();
        }
        if filter.themes {
            hit.features = themes::features(&hit, &candidate.tags(), &rarity);
        }
        hit
    };
    Recalled {
        hits: shown.iter().map(hit).collect(),
        total: ranked.len(),
        terms,
    }
}

pub(super) fn hit_of(
    candidate: Candidate,
    vault: &Vault,
    project: Option<&Project>,
    memories: &Memories,
    contests: &Contests,
    ageing: Ageing,
) -> Hit {
    let (hit, lines) = match candidate {
        Candidate::Entry(path, entry, note) => {
            let hit = Hit::of_entry(path, note, entry, day_of(ageing.now));
            (hit, entry.lines.clone())
        }
        Candidate::Memory(index, _) => (Hit::of_memory(memories, index, ageing), hit::ALL_LINES),
        Candidate::Passage(passage) => (Hit::of_passage(passage), passage.lines()),
    };
    let drift = project.map(|project| Drift { vault, project });
    let drift = || drift.map_or(Vec::new(), |drift| drift_in(&drift, candidate));
    hit.doubted(drift).among(contests, lines)
}

fn drift_in(drift: &Drift, candidate: Candidate) -> Vec<Finding> {
    let (note, span) = candidate.source();
    match candidate {
        Candidate::Memory(_, memory) => drift.in_memory(memory),
        _ if drift.vault.guards(candidate.path()) => drift.in_lines(candidate.path(), note, span),
        _ => Vec::new(),
    }
}

/// Zero unless `candidate` speaks of `file`.
fn weight(vault: &Vault, file: &FileQuery, candidate: Candidate) -> f64 {
    let (note, span) = candidate.source();
    let cited = match candidate {
        Candidate::Memory(_, memory) => file.in_citations(&Citation::all_of(memory)),
        _ => None,
    };
    match cited.max(file.in_text(&MemoryFile::of(vault, candidate.path(), note), span)) {
        None => 0.0,
        Some(Closeness::Around(parts)) => 1.0 - 1.0 / (2 + parts) as f64,
        Some(Closeness::Inside) => 1.0,
        Some(Closeness::Named) => 2.0,
        Some(Closeness::Cited) => 3.0,
    }
}

pub(super) fn candidates<'a>(
    vault: &'a Vault,
    memories: &'a Memories,
    passages: &'a [Passage],
) -> Vec<Candidate<'a>> {
    let mut all = Vec::new();
    if let Some((path, main)) = vault.layout.main_file() {
        all.extend(
            main.entries
                .iter()
                .map(|entry| Candidate::Entry(path, entry, &main.note)),
        );
    }
    let notes = memories.all.iter().enumerate();
    all.extend(notes.map(|(index, memory)| Candidate::Memory(index, memory)));
    all.extend(passages.iter().map(Candidate::Passage));
    all
}

fn scores(query: &str, candidates: &[Candidate], today: Date) -> Vec<f64> {
    let named: HashSet<&str> = query.split_whitespace().collect();
    let query = Query::new(query);
    let tally = |candidate: &Candidate| query.tally(&candidate.words(), candidate.day(today));
    let own = query.scores(&parallel::map(candidates, 128, tally));
    let days = candidates.chunk_by(|a, b| {
        a.path() == b.path() && a.day(today).is_some_and(|day| b.day(today) == Some(day))
    });
    let mut scores = Vec::with_capacity(own.len());
    for day in days {
        let start = scores.len();
        scores.extend(with_same_day_boost(&own[start..start + day.len()]));
    }
    for (candidate, score) in candidates.iter().zip(&mut scores) {
        if let Candidate::Memory(_, memory) = candidate
            && memory.id.as_deref().is_some_and(|id| named.contains(id))
        {
            *score = f64::MAX;
        }
    }
    scores
}

/// The scores of one day's texts, in order. The boost applies only to texts that matched.
fn with_same_day_boost(own: &[f64]) -> impl Iterator<Item = f64> {
    let best = own.iter().copied().fold(0.0, f64::max);
    let at = |index: Option<usize>| index.and_then(|index| own.get(index)).map_or(0.0, |s| *s);
    own.iter().enumerate().map(move |(index, score)| {
        let neighbour = at(index.checked_sub(1)).max(at(Some(index + 1)));
        if *score > 0.0 {
            score + DAY_SHARE * best + NEIGHBOUR_SHARE * neighbour
        } else {
            0.0
        }
    })
}

/// Those that were found, best first, with all that no longer holds at the end.
fn ranked<'a>(
    candidates: &[Candidate<'a>],
    scores: Vec<f64>,
    memories: &Memories,
    one_hop: bool,
    today: Date,
) -> Vec<Candidate<'a>> {
    let mut scored: Vec<(Candidate, f64)> = candidates.iter().copied().zip(scores).collect();
    let generations = generations(memories);
    if one_hop {
        pass_to_next(&mut scored, memories);
    } else {
        pass_to_successors(&mut scored, memories, &generations);
    }
    scored.retain(|(_, score)| *score > 0.0);
    scored.stable_sort_by_key(|&(candidate, score)| {
        let generation = match candidate {
            Candidate::Memory(index, _) => generations[index],
            Candidate::Passage(passage) => usize::from(passage.ending.is_some()),
            Candidate::Entry(..) => 0,
        };
        // Positive numbers sort as their bits do.
        let (score, time) = (score.to_bits(), candidate.learned_by(today));
        (
            generation,
            Reverse(score),
            candidate.authority(),
            Reverse(time),
        )
    });
    scored.into_iter().map(|(candidate, _)| candidate).collect()
}

/// Zero for a memory that holds, and for any other one more than its successor has.
fn generations(memories: &Memories) -> Vec<usize> {
    let mut known: Vec<Option<usize>> = vec![None; memories.all.len()];
    for first in 0..known.len() {
        let line = [first]
            .into_iter()
            .chain(memories.line_of_succession(first));
        let unknown: Vec<usize> = line.take_while(|index| known[*index].is_none()).collect();
        for index in unknown.into_iter().rev() {
            let of_successor = memories.successor(index).and_then(|next| known[next]);
            let ended = usize::from(!memories.is_current(index));
            known[index] = Some(of_successor.unwrap_or(0) + ended);
        }
    }
    known.into_iter().flatten().collect()
}

/// Whoever finds a superseded memory needs to see what holds instead.
fn pass_to_successors(scored: &mut [(Candidate, f64)], memories: &Memories, generations: &[usize]) {
    let mut passed = vec![0.0_f64; memories.all.len()];
    for (candidate, score) in scored.iter() {
        if let Candidate::Memory(index, _) = candidate {
            passed[*index] = *score;
        }
    }
    let mut oldest_first: Vec<usize> = (0..passed.len()).collect();
    oldest_first.stable_sort_by_key(|index| Reverse(generations[*index]));
    for index in oldest_first {
        if let Some(next) = memories.successor(index) {
            passed[next] = passed[next].max(passed[index]);
        }
    }
    for (candidate, score) in scored {
        if let Candidate::Memory(index, _) = candidate
            && memories.is_current(*index)
        {
            *score = passed[*index];
        }
    }
}

/// A memory's successor is still about its file, though it may not name it. One further on may not be.
fn pass_to_next(scored: &mut [(Candidate, f64)], memories: &Memories) {
    let mut passed = vec![0.0_f64; memories.all.len()];
    for (candidate, score) in scored.iter() {
        if let Candidate::Memory(index, _) = candidate
            && let Some(next) = memories.successor(*index)
        {
            passed[next] = passed[next].max(*score);
        }
    }
    for (candidate, score) in scored {
        if let Candidate::Memory(index, _) = candidate {
            *score = score.max(passed[*index]);
        }
    }
}

impl RecallFilter<'_> {
    fn admits(&self, candidate: Candidate, memories: &Memories, today: Date) -> bool {
        let is_entity =
            |wanted| candidate.entity().map(normalize::label) == Some(normalize::label(wanted));
        let tag_key = |tag: &str| normalize::label(tag.trim_start_matches('#'));
        let has_tag = |wanted: &String| {
            candidate
                .tags()
                .into_iter()
                // As in Obsidian, `#sport/run` is a `#sport` too.
                .any(|tag| (tag_key(tag) + "/").starts_with(&(tag_key(wanted) + "/")))
        };
        let is_recent = |since| {
            candidate
                .learned_by(today)
                .is_some_and(|time| time >= since)
        };
        let has_status = match candidate {
            Candidate::Memory(index, memory) => {
                self.admits_memory(memory, memories.successor(index).is_some())
            }
            _ => self.status.is_none() && self.kind.is_none(),
        };
        has_status
            && self
                .like
                .as_ref()
                .is_none_or(|it| it.path != candidate.path())
            && self.entity.is_none_or(is_entity)
            && self.tags.iter().all(has_tag)
            && self.since.is_none_or(is_recent)
            && self.by.as_ref().is_none_or(|it| it.covers(candidate))
    }

    fn admits_memory(&self, memory: &MemoryNote, has_successor: bool) -> bool {
        let has_status = match (self.status, memory.status) {
            (Some(wanted), status) => status == wanted,
            // What was retired with nothing in its place has nothing more to say.
            (None, MemoryStatus::Retired) => has_successor || !memory.is_own(),
            (None, status) => status.is_live(),
        };
        let is_kind =
            |wanted| memory.kind.as_deref().map(normalize::label) == Some(normalize::label(wanted));
        has_status
            && self.kind.is_none_or(is_kind)
            && self.valid_at.is_none_or(|day| memory.is_valid_on(day))
    }
}
