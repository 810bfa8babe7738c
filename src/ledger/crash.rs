//! The crash record: what a writer is about to do, so that the next one can roll it back.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::commit::Prepared;
use super::file;
use super::plan::Plan;
use super::store::Store;
use super::writer::Writer;
use crate::error::{Code, Error, Result};
use crate::git::{Blob, Oid};
use crate::vault::{digest, private};

const VERSION: u32 = 1;

/// It is one line of JSON, and after it the old bytes of each file.
#[derive(Serialize, Deserialize)]
pub struct Record {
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
    format!("memvet-{}", private::key(&writer.vault.root))
}

impl Record {
    pub fn new(writer: &Writer, plan: &Plan, prepared: Option<&Prepared>) -> Record {
        let files = plan.files.iter().enumerate().map(|(index, planned)| {
            let entry = prepared.and_then(|prepared| prepared.index.get(index));
            let changes = planned.before != planned.after;
            FileRecord {
                path: planned.path.to_string(),
                before: planned.before.as_ref().filter(|_| changes).map(Vec::len),
                permissions: file::permissions(&writer.vault.root.join(&*planned.path)),
                after: planned
                    .after
                    .as_deref()
                    .filter(|_| changes)
                    .map(digest::hex),
                index_before: entry.and_then(|entry| entry.before.clone()),
                index_after: entry.and_then(|entry| entry.after.clone()),
            }
        });
        Record {
            version: VERSION,
            owner: owner(writer),
            commit: prepared.map(|prepared| prepared.commit.clone()),
            files: files.collect(),
        }
    }

    pub fn save(&self, writer: &Writer, plan: &Plan) -> Result<()> {
        let mut bytes = serde_json::to_vec(self).map_err(Error::bug)?;
        bytes.push(b'\n');
        bytes.extend(
            plan.files
                .iter()
                .filter(|file| file.before != file.after)
                .flat_map(|file| file.before.iter().flatten()),
        );
        file::replace(&location(&writer.store), &bytes)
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
    let (line, mut old_bytes) = bytes.split_at(
        bytes
            .iter()
            .position(|byte| *byte == b'\n')
            .map_or(0, |end| end + 1),
    );
    let record = serde_json::from_slice::<Record>(line)
        .ok()
        .filter(|record| record.version == VERSION);
    let record = record.ok_or_else(|| {
        let message = format!(
            "{} is no crash record that this memvet can read",
            location(&writer.store).display()
        );
        Error::new(
            Code::InvalidSettings,
            message,
            "upgrade memvet; or look at `git status`, then remove that file",
        )
    })?;
    let repo = &writer.store.repo;
    let head = writer.store.head()?;
    let mut whole = false;
    if let Some(commit) = &record.commit {
        repo.clear_own_locks(&record.owner, commit)?;
        whole = head.as_ref().is_some_and(|head| head.oid == *commit)
            || (repo.commit(commit.as_str())?.is_some() && repo.is_on_a_ref(commit)?);
    }
    let mut unstage = Vec::new();
    for recorded in record.files.iter().filter(|_| !whole) {
        let before = recorded
            .before
            .and_then(|length| old_bytes.split_off(..length));
        let path = writer.store.in_repo(&recorded.path);
        // A person may since have committed what the write left behind.
        let committed = repo.lookup(head.as_ref().map(|head| &head.tree), &path)?;
        if recorded.index_after != recorded.index_before && committed == recorded.index_after {
            continue;
        }
        put_back(writer, recorded, before)
            .map_err(|cause| Error::io(format!("roll back {}", recorded.path), cause))?;
        unstage.extend((recorded.index_after != recorded.index_before).then_some((path, recorded)));
    }
    if let Some(commit) = record.commit.as_ref().filter(|_| !unstage.is_empty()) {
        let paths: Vec<String> = unstage.iter().map(|(path, _)| path.clone()).collect();
        let ours = unstage
            .iter()
            .zip(repo.index_entries(&paths)?)
            .filter(|((_, file), now)| *now == file.index_after);
        let entries: Vec<_> = ours
            .map(|((path, file), _)| (path.as_str(), file.index_before.clone()))
            .collect();
        if !entries.is_empty() {
            repo.lock_index(&record.owner, &writer.lock)?
                .stage(&entries, commit.as_str().len())?;
        }
    }
    close(&writer.store)
}

fn put_back(writer: &Writer, recorded: &FileRecord, before: Option<&[u8]>) -> std::io::Result<()> {
    let root = &writer.vault.root;
    let target = root.join(&recorded.path);
    if !file::is_plain(root, &recorded.path) {
        return Ok(());
    }
    file::Draft::discard_beside(&target);
    let now = fs::read(&target).ok().as_deref().map(digest::hex);
    match before {
        _ if now != recorded.after => Ok(()),
        Some(bytes) => file::replace(&target, bytes)
            .and_then(|()| file::set_permissions(&target, recorded.permissions)),
        None if now.is_some() => file::remove(root, &recorded.path),
        None => Ok(()),
    }
}
