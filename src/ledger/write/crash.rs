//! The crash record: what a writer is about to do, so that the next one can roll it back.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::commit::Prepared;
use super::{Writer, atomic_file};
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::git::{Blob, Oid};
use crate::ledger::change::plan::Plan;
use crate::ledger::history::store::Store;
use crate::vault::locate::data_dir;

const VERSION: u32 = 1;

/// It is one line of JSON, and after it the old bytes of each file.
#[derive(Serialize, Deserialize)]
pub struct CrashRecord {
    version: u32,
    /// The name on the index lock.
    owner: String,
    /// Once the branch has this commit, the write is whole.
    commit: Option<Oid>,
    files: Vec<FileRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileRecord {
    path: String,
    /// How many old bytes there are; `None` if there was no file.
    before: Option<usize>,
    permissions: Option<u32>,
    /// The digest of the new bytes.
    after: Option<String>,
    index_before: Option<Blob>,
    index_after: Option<Blob>,
}

pub fn location(store: &Store) -> PathBuf {
    store.run.join("crash")
}

pub fn owner(writer: &Writer) -> String {
    format!("memvet-{}", data_dir::key(&writer.vault.root))
}

impl CrashRecord {
    pub fn new(writer: &Writer, plan: &Plan, prepared: Option<&Prepared>) -> CrashRecord {
        let files = plan.files.iter().enumerate().map(|(index, planned)| {
            let entry = prepared.and_then(|prepared| prepared.index.get(index));
            let changes = planned.before != planned.after;
            let after = planned.after.as_deref().filter(|_| changes);
            FileRecord {
                path: planned.path.to_string(),
                before: planned.before.as_ref().filter(|_| changes).map(Vec::len),
                permissions: atomic_file::permissions(&writer.vault.root.join(&*planned.path)),
                after: after.map(digest::hex),
                index_before: entry.and_then(|entry| entry.before.clone()),
                index_after: entry.and_then(|entry| entry.after.clone()),
            }
        });
        CrashRecord {
            version: VERSION,
            owner: owner(writer),
            commit: prepared.map(|prepared| prepared.commit.clone()),
            files: files.collect(),
        }
    }

    pub fn save(&self, writer: &Writer, plan: &Plan) -> Result<()> {
        let mut bytes = serde_json::to_vec(self).map_err(Error::bug)?;
        bytes.push(b'\n');
        let changed = plan.files.iter().filter(|file| file.before != file.after);
        bytes.extend(changed.flat_map(|file| file.before.iter().flatten()));
        atomic_file::replace(&location(&writer.store), &bytes)
            .map_err(|cause| Error::io("write the crash record", cause))
    }
}

pub fn close(store: &Store) -> Result<()> {
    fs::remove_file(location(store)).map_err(|cause| Error::io("remove the crash record", cause))
}

/// Rolls back the write that left a record, unless it was whole. It touches only files and index
/// entries that still hold what that write put there.
pub fn recover(writer: &Writer) -> Result<()> {
    let Ok(bytes) = fs::read(location(&writer.store)) else {
        return Ok(());
    };
    let (record, old_bytes) =
        CrashRecord::parse(&bytes).ok_or_else(|| unreadable(&writer.store))?;
    if let Some(commit) = &record.commit {
        writer.store.repo.clear_own_locks(&record.owner, commit)?;
    }
    if !record.is_whole(&writer.store)? {
        let rolled_back = record.roll_back_files(writer, old_bytes)?;
        record.unstage(writer, &rolled_back)?;
    }
    close(&writer.store)
}

impl CrashRecord {
    /// The record, and the old bytes that follow it.
    fn parse(bytes: &[u8]) -> Option<(CrashRecord, &[u8])> {
        let (line, old_bytes) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n')? + 1);
        let record: CrashRecord = serde_json::from_slice(line).ok()?;
        (record.version == VERSION).then_some((record, old_bytes))
    }

    fn is_whole(&self, store: &Store) -> Result<bool> {
        let Some(commit) = &self.commit else {
            return Ok(false);
        };
        Ok(store.head()?.is_some_and(|head| head.oid == *commit)
            || (store.repo.commit(commit.as_str())?.is_some() && store.repo.is_on_a_ref(commit)?))
    }

    /// Gives the files whose index entries are due to be rolled back too.
    fn roll_back_files(&self, writer: &Writer, mut old_bytes: &[u8]) -> Result<Vec<&FileRecord>> {
        let store = &writer.store;
        let tree = store.head()?.map(|head| head.tree);
        let mut staged = Vec::new();
        for file in &self.files {
            let before = file.before.and_then(|length| old_bytes.split_off(..length));
            if file.index_after != file.index_before {
                // A person may since have committed what the write left behind.
                let path = store.in_repo(&file.path);
                if store.repo.lookup(tree.as_ref(), &path)? == file.index_after {
                    continue;
                }
                staged.push(file);
            }
            put_back(writer, file, before)
                .map_err(|cause| Error::io(format!("roll back {}", file.path), cause))?;
        }
        Ok(staged)
    }

    fn unstage(&self, writer: &Writer, files: &[&FileRecord]) -> Result<()> {
        let Some(commit) = self.commit.as_ref().filter(|_| !files.is_empty()) else {
            return Ok(());
        };
        let store = &writer.store;
        let paths: Vec<String> = files.iter().map(|file| store.in_repo(&file.path)).collect();
        let mut entries = Vec::new();
        let staged = store.repo.index_entries(&paths)?;
        for ((path, file), now) in paths.iter().zip(files).zip(staged) {
            if now == file.index_after {
                entries.push((path.as_str(), file.index_before.clone()));
            }
        }
        if entries.is_empty() {
            return Ok(());
        }
        let index = store.repo.lock_index(&self.owner, &writer.lock)?;
        index.stage(&entries, commit.as_str().len())
    }
}

fn unreadable(store: &Store) -> Error {
    let file = location(store).display().to_string();
    let message = format!("{file} is no crash record that this memvet can read");
    let hint = "upgrade memvet; or look at `git status`, then remove that file";
    Error::new(Code::InvalidSettings, message, hint)
}

fn put_back(writer: &Writer, recorded: &FileRecord, before: Option<&[u8]>) -> std::io::Result<()> {
    let root = &writer.vault.root;
    let target = root.join(&recorded.path);
    if !atomic_file::is_plain(root, &recorded.path) {
        return Ok(());
    }
    atomic_file::TempFile::discard_beside(&target);
    let now = fs::read(&target).ok().as_deref().map(digest::hex);
    match before {
        _ if now != recorded.after => Ok(()),
        Some(bytes) => atomic_file::replace(&target, bytes)
            .and_then(|()| atomic_file::set_permissions(&target, recorded.permissions)),
        None if now.is_some() => atomic_file::remove(root, &recorded.path),
        None => Ok(()),
    }
}
