//! Finds the memories that other systems wrote, in a large vault without reading all of it.

use super::note::{CLAUDE, MemoryNote};
use crate::parallel;
use crate::vault::files::FileKind;
use crate::vault::files::walk::{self, Readability};
use crate::vault::profile::Topics;
use crate::vault::profile::layout::Role;
use crate::vault::{Vault, path};

const NEUROSTACK: &str = ".neurostack/memories";
/// A vault with this folder is Daftari's throughout.
const DAFTARI: &str = ".daftari";
/// A vault of no more notes and folders than this is quick to read whole.
const SMALL: usize = 1000;
/// Daftari keeps its notes by top-level folder, so a look at a few notes of each tells which folders
/// to read. This many are looked at in all, and at least one in each folder.
const SAMPLE: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// Of a large vault, only the folders where a sample shows any.
    Quick,
    Everywhere,
}

pub fn find(vault: &Vault, search: Search) -> Vec<MemoryNote> {
    let source = &*vault.source;
    let reads_all = search == Search::Everywhere || source.is_folder(DAFTARI) || is_small(vault);
    let mut files = if reads_all {
        below(vault, "")
    } else {
        sampled(vault)
    };
    if !vault.zones.hides(source, NEUROSTACK) {
        files.extend(below(vault, NEUROSTACK));
    }
    if vault.layout.profile.topics == Topics::Indexed {
        files.extend(vault.guarded_files());
    }
    files.sort_unstable();
    files.dedup();
    let notes = parallel::map(&files, 32, |file| read(vault, file));
    notes.into_iter().flatten().collect()
}

fn read(vault: &Vault, file: &str) -> Option<MemoryNote> {
    if !path::is_note(file) {
        return None;
    }
    let usual = match vault.layout.role(file) {
        Some(Role::Topic) if vault.layout.profile.topics == Topics::Indexed => Some(&CLAUDE),
        Some(Role::Main | Role::Archive | Role::Note) => return None,
        _ => None,
    };
    MemoryNote::foreign(file, vault.note(file).ok()?, usual)
}

fn below(vault: &Vault, folder: &str) -> Vec<String> {
    let files = walk::walk(&*vault.source, &vault.zones, folder, "").into_iter();
    let readable = files.filter(|file| file.state == Readability::Readable);
    readable.map(|file| file.path).collect()
}

/// Stops counting once it is not.
fn is_small(vault: &Vault) -> bool {
    let (mut open, mut count) = (vec![String::new()], 0);
    while let Some(folder) = open.pop().filter(|_| count <= SMALL) {
        let folder = Folder::at(vault, &folder);
        count += folder.notes.len() + folder.folders.len();
        open.extend(folder.folders);
    }
    count <= SMALL
}

/// The files of the root and of each top-level folder, if a sample of them has such a note.
fn sampled(vault: &Vault) -> Vec<String> {
    let root = Folder::at(vault, "");
    let share = (SAMPLE / (root.folders.len() + 1)).max(1);
    let any_is_foreign = |notes: &[String]| {
        let mut sample = notes.iter().step_by(notes.len().div_ceil(share).max(1));
        sample.any(|file| !vault.zones.excludes(file) && read(vault, file).is_some())
    };
    let files_of = |top: &String| {
        let mut folder = Folder::at(vault, top);
        while let Some(deeper) = folder.folders.first().filter(|_| folder.notes.is_empty()) {
            folder = Folder::at(vault, deeper);
        }
        any_is_foreign(&folder.notes).then(|| below(vault, top))
    };
    let found = parallel::map(&root.folders, 16, files_of);
    let mut files: Vec<String> = found.into_iter().flatten().flatten().collect();
    if any_is_foreign(&root.notes) {
        files.extend(
            root.notes
                .into_iter()
                .filter(|file| !vault.zones.excludes(file)),
        );
    }
    files
}

/// The paths in one folder, in order.
#[derive(Default)]
struct Folder {
    notes: Vec<String>,
    folders: Vec<String>,
}

impl Folder {
    fn at(vault: &Vault, at: &str) -> Folder {
        let mut folder = Folder::default();
        for child in vault.source.children(at).unwrap_or_default() {
            let list = match child.kind {
                _ if child.name.starts_with('.') || child.name == "node_modules" => continue,
                FileKind::Folder => &mut folder.folders,
                FileKind::File if path::is_note(&child.name) => &mut folder.notes,
                _ => continue,
            };
            list.push(path::join(at, &child.name));
        }
        folder.notes.sort_unstable();
        folder.folders.sort_unstable();
        folder
    }
}
