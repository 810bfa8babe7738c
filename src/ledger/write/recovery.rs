//! Settles a write that was cut short, in all of its files alike. It is rolled back, unless a person
//! has since built on it: then it is finished on disk, and counts as their edit.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::crash::{self, CrashRecord, FileRecord};
use super::{Writer, apply, atomic_file};
use crate::digest;
use crate::error::{Error, Result};
use crate::git::IndexEntry;
use crate::ledger::history::store::Store;
use crate::ledger::lines;
use crate::markdown::edit::document::Document;
use crate::markdown::merge::merge;
use crate::markdown::text;
use crate::vault::Vault;
use crate::vault::files::Source;
use crate::vault::files::overlay::Content;

/// What has become of one file of the write.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FileState {
    Old,
    New,
    EditedOld,
    /// Edited, or committed, as the write left it.
    EditedNew,
}

/// A file that recovery changes, and what it is to hold.
type Repair<'a> = (&'a FileRecord, Option<Vec<u8>>);

/// The files that the next writer will change before it does anything else.
pub fn pending(
    root: &Path,
    files: &Arc<dyn Source>,
    store: &Store,
) -> Result<Vec<(String, Content)>> {
    // Only a writer is stopped by a record that it cannot read.
    let Ok(Some(record)) = crash::read(store) else {
        return Ok(Vec::new());
    };
    let repairs = repairs(&record, &Vault::read_leniently(root, files.clone()), store)?.into_iter();
    Ok(repairs
        .map(|(file, bytes)| (file.path.clone(), bytes.into()))
        .collect())
}

/// Says whether there was anything to recover.
pub fn recover(writer: &Writer) -> Result<bool> {
    let (vault, store) = (&writer.vault, &writer.store);
    let Some(record) = crash::read(store)? else {
        return Ok(false);
    };
    for place in record
        .files
        .iter()
        .filter_map(|it| apply::place(vault, &it.path))
    {
        atomic_file::TempFile::discard_beside(&place);
    }
    for (file, bytes) in repairs(&record, vault, store)? {
        write(vault, file, bytes, &record.folders)
            .map_err(|cause| Error::io(format!("recover {}", file.path), cause))?;
    }
    // In a sandbox, git's part is left to a writer outside it.
    if store.repo.is_read_only() {
        return Ok(true);
    }
    if let Some(commit) = &record.commit {
        store.repo.clear_own_locks(&record.owner, commit)?;
        if !is_whole(&record, store)? {
            unstage(writer, &record, commit.as_str().len())?;
        }
    }
    crash::close(store).map(|()| true)
}

fn is_whole(record: &CrashRecord, store: &Store) -> Result<bool> {
    let Some(commit) = &record.commit else {
        return Ok(false);
    };
    Ok(store.head()?.is_some_and(|head| head.oid == *commit)
        || (store.repo.commit(commit.as_str())?.is_some() && store.repo.is_on_a_ref(commit)?))
}

/// Whether a person has since committed what the write staged.
fn is_committed(file: &FileRecord, store: &Store) -> Result<bool> {
    let tree = store.head()?.map(|head| head.tree);
    Ok(file.index_after != file.index_before
        && store.repo.lookup(tree.as_ref(), &file.in_repo(store))? == file.index_after)
}

/// The same, in a repository that is not the `store` of the write.
fn is_in_repository(file: &FileRecord, vault: &Vault, store: &Store) -> Result<bool> {
    let Some(other) = Store::in_repository(vault)?.filter(|_| store.repo.is_private()) else {
        return Ok(false);
    };
    let committed = other.files_at(other.head()?.as_ref()).bytes(&file.path)?;
    Ok(committed.is_some()
        && committed != file.old
        && committed.as_deref().map(digest::hex) == file.after)
}

fn repairs<'a>(record: &'a CrashRecord, vault: &Vault, store: &Store) -> Result<Vec<Repair<'a>>> {
    if is_whole(record, store)? {
        return Ok(Vec::new());
    }
    let mut files = Vec::new();
    for file in record
        .files
        .iter()
        .filter(|it| it.old.is_some() || it.after.is_some())
    {
        if apply::place(vault, &file.path).is_some() {
            let now = vault.source.bytes(&file.path).ok().flatten();
            let state = match state(file, now.as_deref()) {
                FileState::New
                    if is_committed(file, store)? || is_in_repository(file, vault, store)? =>
                {
                    FileState::EditedNew
                }
                state => state,
            };
            files.push((file, state, now));
        }
    }
    let finishes = files
        .iter()
        .any(|(_, state, _)| *state == FileState::EditedNew);
    let repair = |(file, state, now): (&'a FileRecord, FileState, Option<Vec<u8>>)| {
        let has_new_bytes = file.new.is_some() == file.after.is_some();
        let bytes = match state {
            FileState::New if !finishes => file.old.clone(),
            FileState::Old if finishes && has_new_bytes => file.new.clone(),
            FileState::EditedOld if finishes => Some(with_edits(file, &now?)?),
            _ => return None,
        };
        Some((file, bytes))
    };
    Ok(files.into_iter().filter_map(repair).collect())
}

fn state(file: &FileRecord, now: Option<&[u8]>) -> FileState {
    if now.map(digest::hex) == file.after {
        return FileState::New;
    } else if now == file.old.as_deref() {
        return FileState::Old;
    }
    let [old, new, now] = [file.old.as_deref(), file.new.as_deref(), now].map(lines::of);
    // In doubt the write counts as done, since it may have moved a line to another file.
    if old.difference(&new).all(|it| now.contains(it)) && now.is_disjoint(&(&new - &old)) {
        FileState::EditedOld
    } else {
        FileState::EditedNew
    }
}

/// The new bytes of `file`, with the edits that made `now` of its old ones.
fn with_edits(file: &FileRecord, now: &[u8]) -> Option<Vec<u8>> {
    let sides = [
        file.old.as_deref().unwrap_or_default(),
        file.new.as_deref()?,
        now,
    ];
    let [old, new, now] = sides.map(|bytes| text::strict(bytes).map(Document::parse));
    Some(merge(&old?, &new?, &now?).document.to_bytes())
}

fn write(
    vault: &Vault,
    file: &FileRecord,
    bytes: Option<Vec<u8>>,
    made: &[String],
) -> std::io::Result<()> {
    let Some(place) = apply::place(vault, &file.path) else {
        return Ok(());
    };
    match bytes {
        Some(bytes) => atomic_file::replace(&place, &bytes)
            .and_then(|()| atomic_file::set_permissions(&place, file.permissions)),
        None => fs::remove_file(place).map(|()| apply::prune(vault, &file.path, made)),
    }
}

/// Touches only the index entries that still hold what the write put there.
fn unstage(writer: &Writer, record: &CrashRecord, oid_length: usize) -> Result<()> {
    let store = &writer.store;
    let paths = Vec::from_iter(record.files.iter().map(|file| file.in_repo(store)));
    let staged = store.repo.index_entries(&paths)?;
    let mut entries = Vec::new();
    for ((path, file), now) in paths.iter().zip(&record.files).zip(staged) {
        let is_ours = now.blob == file.index_after && now.blob != file.index_before;
        if is_ours && !is_committed(file, store)? {
            let blob = file.index_before.clone();
            entries.push((path.as_str(), IndexEntry { blob, ..now }));
        }
    }
    if entries.is_empty() {
        return Ok(());
    }
    let index = store.repo.lock_index(&record.owner, &writer.lock)?;
    index.stage(&entries, oid_length)
}
