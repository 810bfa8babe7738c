//! All of a vault's memories, and how they descend from each other. There is no index on disk.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::layout::NOTE_FOLDERS;
use super::memory_note::{MemoryNote, Status};
use super::source::Kind;
use super::{Vault, foreign, parallel, path};
use crate::markdown::Note;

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

    /// Those, and the notes of other systems.
    pub fn all_memories(&self) -> Memories {
        let (own, foreign) = (self.memories(), foreign::find(self));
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
        let mut files = Vec::new();
        for folder in NOTE_FOLDERS
            .into_iter()
            .filter(|folder| !vault.zones.hides(&*vault.source, folder))
        {
            let children = vault
                .source
                .children(folder)
                .unwrap_or_default()
                .into_iter();
            let notes =
                children.filter(|child| child.kind == Kind::File && is_memory_name(&child.name));
            files.extend(
                notes
                    .map(|child| path::join(folder, &child.name))
                    .filter(|file| !vault.zones.excludes(file)),
            );
        }
        files.sort();
        // A vault that is derived from another need not parse again what is the same in both.
        let earlier = vault
            .earlier_memories
            .as_ref()
            .and_then(|earlier| earlier.get());
        let read = |file: &String| {
            let note = Note::from_bytes(vault.source.read(file).ok()?);
            let same = earlier
                .and_then(|earlier| earlier.at(file))
                .filter(|same| same.note.text == note.text);
            Some(
                same.cloned()
                    .map_or_else(|| MemoryNote::own(file, note).map(Arc::new), Ok),
            )
        };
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
        all.sort_by(|a, b| a.path.cmp(&b.path));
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
            successors: vec![None; all.len()],
            all,
            invalid,
            by_name,
        };
        for (index, memory) in memories.all.iter().enumerate() {
            let stands = |successor: &usize| memories.all[*successor].status != Status::Forgotten;
            if let Some(successor) = memory
                .superseded_by
                .as_deref()
                .and_then(|name| memories.index(name))
                .filter(stands)
            {
                memories.successors[index] = Some(successor);
            }
            // A canonical memory gives way only by its own word, which takes approval to write.
            let outranks = |old: &usize| {
                memories.all[*old].status != Status::Canonical || memory.status == Status::Canonical
            };
            if let Some(old) = memory
                .supersedes
                .as_deref()
                .and_then(|name| memories.index(name))
                .filter(outranks)
            {
                memories.successors[old] = memories.successors[old].or(Some(index).filter(stands));
            }
        }
        memories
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

    /// What has become of each source of a memory since it was distilled, where anything has.
    pub fn outdated_sources(&self, index: usize) -> Vec<(&MemoryNote, &'static str)> {
        let memory = &self.all[index];
        let outdated = |source: usize| {
            let note = &*self.all[source];
            let seen = memory
                .seen
                .iter()
                .find(|(id, _)| id == note.name())
                .map(|(_, state)| state);
            let merged = self.successor(source) == Some(index);
            let what = if note.status.is_live() {
                "changed"
            } else {
                note.status.name()
            };
            (!merged && seen.map_or(!note.status.is_live(), |seen| *seen != note.state()))
                .then_some((note, what))
        };
        memory
            .sources
            .iter()
            .filter_map(|name| self.index(name))
            .filter_map(outdated)
            .collect()
    }
}

/// A folder's own description is no memory.
fn is_memory_name(name: &str) -> bool {
    path::is_note(name) && !name.starts_with(['_', '.']) && !name.eq_ignore_ascii_case("readme.md")
}
