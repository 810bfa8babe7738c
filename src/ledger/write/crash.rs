//! The crash record: what a writer is about to do, so that the next one can finish it or roll it back.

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

/// It is one line of JSON, then the old bytes of each file, then, of several, the new bytes.
#[derive(Serialize, Deserialize)]
pub struct CrashRecord {
    version: u32,
    /// The name on the index lock.
    pub owner: String,
    /// Once the branch has this commit, the write is whole.
    pub commit: Option<Oid>,
    pub files: Vec<FileRecord>,
    /// The folders that it makes.
    #[serde(default)]
    pub folders: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileRecord {
    pub path: String,
    /// How many old bytes there are; `None` if there was no file.
    before: Option<usize>,
    pub permissions: Option<u32>,
    /// The digest of the new bytes.
    pub after: Option<String>,
    /// How many new bytes there are. One file alone is never finished later, and needs none.
    #[serde(default)]
    after_length: Option<usize>,
    /// Its path in the repository, where that does not follow from `path`.
    #[serde(default)]
    tracked: Option<String>,
    pub index_before: Option<Blob>,
    pub index_after: Option<Blob>,
    #[serde(skip)]
    pub old: Option<Vec<u8>>,
    #[serde(skip)]
    pub new: Option<Vec<u8>>,
}

pub fn location(store: &Store) -> PathBuf {
    store.run.join("crash")
}

pub fn owner(writer: &Writer) -> String {
    format!("memvet-{}", data_dir::key(&writer.vault.root))
}

pub fn save(writer: &Writer, plan: &Plan, prepared: Option<&Prepared>) -> Result<()> {
    let files = plan.files.iter().enumerate().map(|(index, planned)| {
        let entry = prepared.and_then(|prepared| prepared.index.get(index));
        let changes = planned.before != planned.after;
        let [old, new] = [&planned.before, &planned.after].map(|it| it.clone().filter(|_| changes));
        let after = new.as_deref().map(digest::hex);
        let new = new.filter(|_| plan.files.len() > 1);
        FileRecord {
            path: planned.path.to_string(),
            before: old.as_ref().map(Vec::len),
            permissions: atomic_file::permissions(&writer.vault.root.join(&*planned.path)),
            after,
            after_length: new.as_ref().map(Vec::len),
            tracked: entry.map(|entry| entry.path.clone()),
            index_before: entry.and_then(|entry| entry.staged.blob.clone()),
            index_after: entry.and_then(|entry| entry.after.clone()),
            old,
            new,
        }
    });
    let record = CrashRecord {
        version: VERSION,
        owner: owner(writer),
        commit: prepared.map(|prepared| prepared.commit.clone()),
        files: files.collect(),
        folders: plan.new_folders(&writer.vault),
    };
    let mut bytes = serde_json::to_vec(&record).map_err(Error::bug)?;
    bytes.push(b'\n');
    let old = record.files.iter().flat_map(|file| &file.old);
    for side in old.chain(record.files.iter().flat_map(|file| &file.new)) {
        bytes.extend_from_slice(side);
    }
    atomic_file::replace(&location(&writer.store), &bytes)
        .map_err(|cause| Error::io("write the crash record", cause))
}

pub fn close(store: &Store) -> Result<()> {
    fs::remove_file(location(store)).map_err(|cause| Error::io("remove the crash record", cause))
}

/// `None` if no write is under way, or was cut short.
pub fn read(store: &Store) -> Result<Option<CrashRecord>> {
    let file = location(store);
    let unreadable = || {
        let message = format!(
            "{} is no crash record that this memvet can read",
            file.display()
        );
        let hint = "upgrade memvet; or look at `git status`, then remove that file";
        Error::new(Code::InvalidSettings, message, hint)
    };
    let bytes = fs::read(&file).ok();
    bytes
        .map(|bytes| parse(&bytes).ok_or_else(unreadable))
        .transpose()
}

fn parse(bytes: &[u8]) -> Option<CrashRecord> {
    let (line, mut rest) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n')? + 1);
    let mut record: CrashRecord = serde_json::from_slice(line).ok()?;
    let mut take = |length: Option<usize>| Some(rest.split_off(..length?)?.to_vec());
    record
        .files
        .iter_mut()
        .for_each(|file| file.old = take(file.before));
    record
        .files
        .iter_mut()
        .for_each(|file| file.new = take(file.after_length));
    (record.version == VERSION).then_some(record)
}

impl FileRecord {
    pub fn in_repo(&self, store: &Store) -> String {
        self.tracked
            .clone()
            .unwrap_or_else(|| store.in_repo(&self.path))
    }
}
