//! Finds the memories that other systems wrote, without reading the whole vault.

use super::layout::Role;
use super::listing::{self, State};
use super::memory_note::{CLAUDE, MemoryNote};
use super::profile::Topics;
use super::source::Kind;
use super::{Vault, parallel, path};

const NEUROSTACK: &str = ".neurostack/memories";
/// A vault with this folder is Daftari's throughout.
const DAFTARI: &str = ".daftari";
/// Daftari keeps its notes by top-level folder, so a look at a few notes of each tells which folders
/// to read. This many are looked at in all, and at least one in each folder.
const SAMPLE: usize = 128;

pub fn find(vault: &Vault) -> Vec<MemoryNote> {
    let source = &*vault.source;
    let mut files = vec![];
    let mut folders = match source.is_folder(DAFTARI) {
        true => vec![String::new()],
        false => sampled(vault, &mut files),
    };
    folders.extend((!vault.zones.hides(source, NEUROSTACK)).then(|| NEUROSTACK.to_owned()));
    let walked = folders
        .iter()
        .flat_map(|folder| listing::walk(source, &vault.zones, folder, ""));
    files.extend(
        walked
            .filter(|file| file.state == State::Readable)
            .map(|file| file.path),
    );
    let indexed = vault.layout.profile.topics == Topics::Indexed;
    files.extend(indexed.then(|| vault.guarded_files()).into_iter().flatten());
    files.sort();
    files.dedup();
    parallel::map(&files, 32, |file| read(vault, file))
        .into_iter()
        .flatten()
        .collect()
}

fn read(vault: &Vault, file: &str) -> Option<MemoryNote> {
    let usual = match vault.layout.role(file) {
        Some(Role::Topic) if vault.layout.profile.topics == Topics::Indexed => Some(&CLAUDE),
        Some(Role::Main | Role::Archive | Role::Note) => return None,
        _ => None,
    };
    MemoryNote::foreign(
        file,
        path::is_note(file).then(|| vault.note(file))?.ok()?,
        usual,
    )
}

/// The top-level folders that hold such notes. If the root does, its notes are added to `files`.
fn sampled(vault: &Vault, files: &mut Vec<String>) -> Vec<String> {
    let (notes, folders) = listed(vault, "");
    let share = (SAMPLE / (folders.len() + 1)).max(1);
    let any_is_foreign = |notes: &[String]| {
        notes
            .iter()
            .take(share)
            .any(|file| read(vault, file).is_some())
    };
    if any_is_foreign(&notes) {
        files.extend(notes);
    }
    let holds_any = |folder: &String| {
        let (mut notes, mut below) = listed(vault, folder);
        while let Some(deeper) = below.first().filter(|_| notes.is_empty()) {
            (notes, below) = listed(vault, deeper);
        }
        any_is_foreign(&notes).then(|| folder.clone())
    };
    parallel::map(&folders, 16, holds_any)
        .into_iter()
        .flatten()
        .collect()
}

/// The notes and the folders in `folder`, in order.
fn listed(vault: &Vault, folder: &str) -> (Vec<String>, Vec<String>) {
    let mut children = vault.source.children(folder).unwrap_or_default();
    children.retain(|child| !child.name.starts_with(['.', '_']) && child.name != "node_modules");
    children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    let of = |kind: Kind, most: usize| {
        let wanted = children.iter().filter(|child| {
            child.kind == kind && (kind == Kind::Folder || path::is_note(&child.name))
        });
        wanted
            .take(most)
            .map(|child| path::join(folder, &child.name))
            .filter(|file| !vault.zones.excludes(file))
            .collect()
    };
    let most = if folder.is_empty() {
        usize::MAX
    } else {
        SAMPLE
    };
    (of(Kind::File, most), of(Kind::Folder, most))
}
