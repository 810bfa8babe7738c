//! All of a vault's memories, and how they descend from each other. There is no index on disk.

pub mod ledger_block;
pub mod living;
pub mod note;
pub mod other_systems;
pub mod parts;
pub mod scope;
pub mod statements;
pub mod tensions;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::files::FileKind;
use super::profile::layout::NOTE_FOLDERS;
use super::{Vault, path};
use crate::digest;
use crate::markdown::{Note, normalize};
use crate::parallel;
use crate::sort::StableSort;
use note::{MemoryNote, MemoryStatus};

const LIVE: &str = "live";
/// The [state](Memories::state) of a source that does not exist.
pub const MISSING: &str = "missing";

#[derive(Default)]
pub struct Memories {
    /// By path.
    pub all: Vec<Arc<MemoryNote>>,
    /// The memory notes whose block is wrong, each with what is wrong.
    pub invalid: Vec<(String, String)>,
    by_name: HashMap<String, usize>,
    /// For each memory, the one that supersedes it.
    successors: Vec<Option<usize>>,
}

impl Vault {
    /// memvet's own memory notes, read when first asked for.
    pub fn memories(&self) -> &Memories {
        self.memories.get_or_init(|| Memories::own(self))
    }

    /// Whether `file` was a memory note, in any folder of them, and now lies among the forgotten.
    pub fn has_forgotten(&self, file: &str) -> bool {
        let forgotten = path::join(NOTE_FOLDERS[1], path::name(file));
        self.layout.is_memory_note(file) && self.source.is_file(&forgotten)
    }

    /// [`Vault::memories`], and the notes of other systems.
    pub fn all_memories(&self) -> Memories {
        self.memories_with(other_systems::below(self, ""))
    }

    /// As [`Vault::all_memories`], for a caller that has looked at every listed note already.
    pub fn memories_with(&self, mut foreign: Vec<MemoryNote>) -> Memories {
        foreign.extend(other_systems::hidden(self));
        let own = self.memories();
        let all = own
            .all
            .iter()
            .cloned()
            .chain(foreign.into_iter().map(Arc::new));
        Memories::new(all.collect(), own.invalid.clone())
    }
}

impl Memories {
    fn own(vault: &Vault) -> Memories {
        let files = own_files_where(vault, |_| true);
        // A vault that is derived from another need not read or parse what is the same in both.
        let earlier = vault.earlier.as_deref();
        let is_left_alone = |file: &String| {
            earlier.is_some_and(|earlier| vault.source.leaves_alone(&earlier.source, file))
        };
        let known = if files.iter().any(is_left_alone) {
            earlier.map(Vault::memories)
        } else {
            earlier.and_then(|earlier| earlier.memories.get())
        };
        let read = |file: &String| {
            let known = known.and_then(|known| known.at(file));
            if let Some(same) = known.filter(|_| is_left_alone(file)) {
                return Some(Ok(same.clone()));
            }
            let note = Note::from_bytes(vault.source.read(file).ok()?);
            let same = known.filter(|known| known.note.text == note.text).cloned();
            Some(same.map_or_else(|| MemoryNote::own(file, note).map(Arc::new), Ok))
        };
        vault.source.preload(&files);
        let (mut all, mut invalid) = (Vec::new(), Vec::new());
        for (file, read) in files.iter().zip(parallel::map(&files, 64, read)) {
            match read {
                Some(Ok(memory)) => all.push(memory),
                Some(Err(problem)) => invalid.push((file.clone(), problem)),
                None => {}
            }
        }
        Memories::new(all, invalid)
    }

    fn new(mut all: Vec<Arc<MemoryNote>>, invalid: Vec<(String, String)>) -> Memories {
        all.stable_sort_by(|a, b| a.path.cmp(&b.path));
        let mut by_name: HashMap<String, usize> = HashMap::with_capacity(all.len());
        for (index, memory) in all.iter().enumerate() {
            // Of two with one id, the one that is named after it has it.
            let is_home = path::stem(path::name(&memory.path)) == Some(memory.name());
            by_name
                .entry(memory.name().to_owned())
                .and_modify(|first| *first = if is_home { index } else { *first })
                .or_insert(index);
        }
        let mut memories = Memories {
            successors: Vec::new(),
            all,
            invalid,
            by_name,
        };
        memories.successors = memories.succession();
        memories
    }

    /// A forgotten successor hands its place on to its own, so that forgetting the middle of a
    /// line does not bring its start back.
    fn succession(&self) -> Vec<Option<usize>> {
        let stands = |index: &usize| self.all[*index].status != MemoryStatus::Forgotten;
        let named = |name: &Option<String>| self.index(name.as_deref()?);
        let mut next: Vec<Option<usize>> = (self.all.iter())
            .map(|memory| named(&memory.superseded_by))
            .collect();
        for (index, memory) in self.all.iter().enumerate() {
            // A canonical memory gives way only by its own word, which takes approval to write.
            let gives_way = |old: &usize| {
                self.all[*old].status != MemoryStatus::Canonical
                    || memory.status == MemoryStatus::Canonical
            };
            if let Some(old) = named(&memory.supersedes).filter(gives_way)
                && next[old].is_none_or(|first| !stands(&first) && stands(&index))
            {
                next[old] = Some(index);
            }
        }
        let first_standing = |first: &Option<usize>| {
            let line = std::iter::successors(*first, |at| next[*at]);
            line.take(next.len()).find(stands)
        };
        next.iter().map(first_standing).collect()
    }

    /// The memory with this id, or at this path.
    pub fn index(&self, name: &str) -> Option<usize> {
        let file = name.strip_prefix("vault:").unwrap_or(name);
        let at = || {
            self.all
                .binary_search_by(|memory| memory.path.as_str().cmp(file))
                .ok()
        };
        self.by_name.get(name).copied().or_else(at)
    }

    pub fn at(&self, name: &str) -> Option<&Arc<MemoryNote>> {
        self.index(name).map(|index| &self.all[index])
    }

    pub fn successor(&self, index: usize) -> Option<usize> {
        self.successors[index]
    }

    /// Its successor, that one's successor, and so on. A cycle is gone round once.
    pub fn line_of_succession(&self, index: usize) -> impl Iterator<Item = usize> {
        let mut seen = HashSet::new();
        std::iter::successors(self.successor(index), |at| self.successor(*at))
            .take_while(move |at| seen.insert(*at))
    }

    /// Whether it holds: neither retired, forgotten nor superseded.
    pub fn is_current(&self, index: usize) -> bool {
        self.all[index].status.is_live() && self.successor(index).is_none()
    }

    /// The indices of those that hold.
    pub fn current(&self) -> impl Iterator<Item = usize> {
        (0..self.all.len()).filter(|index| self.is_current(*index))
    }

    /// By path, how many current memories name each one as a source.
    pub fn dependants(&self) -> HashMap<&str, usize> {
        let mut counts = HashMap::new();
        let sources = self.current().flat_map(|it| &self.all[it].sources);
        for source in sources.filter_map(|name| self.at(name)) {
            *counts.entry(source.path.as_str()).or_default() += 1;
        }
        counts
    }

    /// Whether one was distilled from the other, directly or not.
    pub fn are_kin(&self, one: usize, other: usize) -> bool {
        let descends = |from: usize, to: usize| {
            let (mut open, mut seen) = (vec![from], HashSet::new());
            while let Some(at) = open.pop() {
                open.extend(
                    self.all[at]
                        .sources
                        .iter()
                        .filter_map(|name| self.index(name))
                        .filter(|source| seen.insert(*source)),
                );
            }
            seen.contains(&to)
        };
        descends(one, other) || descends(other, one)
    }

    /// `live`, or how it ended.
    fn life(&self, index: usize) -> &'static str {
        match self.all[index].status {
            _ if self.is_current(index) => LIVE,
            status if status.is_live() => "superseded",
            status => status.name(),
        }
    }

    /// What a memory that was distilled from it depends on: its words, and whether it still holds.
    pub fn state(&self, index: usize) -> String {
        let words = normalize::single_spaced(self.all[index].content());
        let digest = digest::short(words.as_bytes());
        format!("{}-{digest}", self.life(index))
    }

    /// The sources of a memory that are not as they were when it was distilled, each with what has
    /// become of it. One that was merged into it does not count.
    pub fn outdated_sources(&self, index: usize) -> Vec<(usize, &'static str)> {
        let memory = &self.all[index];
        let is_outdated = |source: &usize| {
            let name = self.all[*source].name();
            match memory.seen.iter().find(|(id, _)| id == name) {
                _ if self.successor(*source) == Some(index) => false,
                Some((_, seen)) => *seen != self.state(*source),
                None => !self.is_current(*source),
            }
        };
        let fate = |source: usize| match self.life(source) {
            LIVE => (source, "changed"),
            ended => (source, ended),
        };
        let sources = memory.sources.iter().filter_map(|name| self.index(name));
        sources.filter(is_outdated).map(fate).collect()
    }
}

/// The paths of memvet's own memory notes, in order.
pub fn own_files_where(vault: &Vault, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut files = Vec::new();
    for folder in &vault.layout.note_folders {
        if !vault.zones.hides(&*vault.source, folder) {
            let mut notes = vault.source.children(folder).unwrap_or_default();
            notes.retain(|child| child.kind == FileKind::File && is_memory_name(&child.name));
            files.extend(notes.iter().map(|note| path::join(folder, &note.name)));
        }
    }
    files.retain(|file| {
        vault.layout.is_memory_note(file) && is_wanted(file) && !vault.zones.excludes(file)
    });
    files.sort_unstable();
    files
}

/// A folder's own description is no memory.
fn is_memory_name(name: &str) -> bool {
    path::is_note(name) && !name.starts_with(['_', '.']) && !name.eq_ignore_ascii_case("readme.md")
}
