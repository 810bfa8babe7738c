//! Which memories a change can have anything to do with. Those of different entities are never
//! compared with each other, so a write about one entity need not analyse all the others.

use super::note::MemoryNote;
use crate::markdown::normalize;
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::profile::layout::FileRole;

pub enum Scope {
    /// The living files too, which no narrower scope reads.
    Everything,
    /// Entries, and all memories.
    Memories,
    /// The main file's entries, and no memory.
    Entries,
    /// Entries, and the memories of these entities or of none.
    Entities(Vec<String>),
}

impl Scope {
    /// Of a change to `files`, between these states of a vault.
    pub fn of_change<'a>(sides: &[&Vault], files: impl IntoIterator<Item = &'a str>) -> Scope {
        let mut entities = Vec::new();
        for file in files {
            for side in sides.iter().filter(|side| side.source.is_file(file)) {
                let is_memory = side.layout.role(file) == Some(FileRole::Note);
                let memory = is_memory.then(|| side.memories().at(file)).flatten();
                match memory.and_then(|memory| memory.entity.as_deref()) {
                    Some(entity) => entities.push(normalize::label(entity)),
                    None => return Scope::Memories,
                }
            }
        }
        entities.stable_sort_by(Ord::cmp);
        Scope::Entities(entities)
    }

    pub fn covers(&self, memory: &MemoryNote) -> bool {
        match (self, &memory.entity) {
            (Scope::Entities(all), Some(entity)) => {
                all.binary_search(&normalize::label(entity)).is_ok()
            }
            _ => true,
        }
    }
}
