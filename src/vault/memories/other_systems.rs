//! Finds the memories that other systems wrote. Any note may be one, so every note is looked at.

use super::note::{CLAUDE, MemoryNote};
use crate::markdown::Note;
use crate::parallel;
use crate::vault::Vault;
use crate::vault::files::walk;
use crate::vault::profile::Topics;
use crate::vault::profile::layout::FileRole;

const NEUROSTACK: &str = ".neurostack/memories";
/// Where Daftari keeps a vault's settings and logs.
pub const DAFTARI_FOLDER: &str = ".daftari";

/// Those among the notes below `folder`. `check` reads these anyway, and calls [`recognise`] itself.
pub fn below(vault: &Vault, folder: &str) -> Vec<MemoryNote> {
    let mut files = walk::walk(&*vault.source, &vault.zones, folder, vault.layout.folder());
    files.retain(|it| it.is_readable_note() && vault.layout.role(&it.path) != Some(FileRole::Note));
    let read = |file: &walk::File| recognise(vault, &file.path, vault.note(&file.path).ok()?);
    let found = parallel::map(&files, 64, |file| read(file).map(Box::new));
    found.into_iter().flatten().map(|memory| *memory).collect()
}

/// Those in a hidden folder, which a walk of the vault passes over.
pub fn hidden(vault: &Vault) -> Vec<MemoryNote> {
    if vault.zones.hides(&*vault.source, NEUROSTACK) {
        return Vec::new();
    }
    below(vault, NEUROSTACK)
}

/// The note at `file` as another system's memory, if it is one.
pub fn recognise(vault: &Vault, file: &str, note: Note) -> Option<MemoryNote> {
    let usual = match vault.layout.role(file) {
        Some(FileRole::Topic) if vault.layout.profile.topics == Topics::Indexed => Some(&CLAUDE),
        Some(FileRole::Main | FileRole::Archive | FileRole::Note) => return None,
        _ => None,
    };
    MemoryNote::foreign(file, note, usual)
}
