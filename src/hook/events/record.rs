//! What is kept of a session between its events, in the private folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Session, covered};
use crate::digest;
use crate::error::{Error, Result};
use crate::ledger::write::atomic_file;
use crate::vault::locate::data_dir;

const VERSION: u32 = 1;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionRecord {
    version: u32,
    /// Whether the last end of a turn was blocked.
    pub blocked: bool,
    pub vaults: Vec<VaultState>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VaultState {
    pub root: PathBuf,
    /// The snapshot up to which everything is sound, older than the session, or was reported.
    pub snapshot: Option<String>,
    /// The linked worktree that it lies in.
    pub worktree: Option<PathBuf>,
}

/// A record that no other process can change meanwhile: Cursor runs two hooks for one event.
pub struct LockedRecord {
    pub record: SessionRecord,
    as_read: SessionRecord,
    file: PathBuf,
    _lock: File,
}

impl SessionRecord {
    /// One that is missing, damaged or of another version is as good as empty.
    pub fn read(session: &Session) -> SessionRecord {
        let bytes = file_of(session).ok().and_then(|file| fs::read(file).ok());
        let record = bytes.and_then(|bytes| serde_json::from_slice::<SessionRecord>(&bytes).ok());
        record
            .filter(|record| record.version == VERSION)
            .unwrap_or(SessionRecord {
                version: VERSION,
                ..SessionRecord::default()
            })
    }

    pub fn hold(session: &Session) -> Result<LockedRecord> {
        let _lock = data_dir::lock(&folder()?)?;
        let record = SessionRecord::read(session);
        Ok(LockedRecord {
            as_read: record.clone(),
            record,
            file: file_of(session)?,
            _lock,
        })
    }

    pub fn of(&self, root: &Path) -> Option<&VaultState> {
        self.vaults.iter().find(|seen| seen.root == root)
    }

    pub fn note(&mut self, root: &Path, snapshot: Option<String>) {
        let root = root.to_owned();
        match self.vaults.iter_mut().find(|seen| seen.root == root) {
            Some(seen) => seen.snapshot = snapshot,
            None => self.vaults.push(VaultState {
                worktree: covered::linked_worktree(&root).map(Path::to_owned),
                root,
                snapshot,
            }),
        }
    }
}

impl LockedRecord {
    pub fn save(&self) -> Result<()> {
        if self.record == self.as_read {
            return Ok(());
        }
        let bytes = serde_json::to_vec(&self.record).map_err(Error::bug)?;
        atomic_file::replace(&self.file, &bytes)
            .map_err(|cause| Error::io(format!("write {}", self.file.display()), cause))
    }

    /// Removes the records of other sessions that have long been still.
    pub fn prune(&self) {
        let age = |file: &Path| file.metadata().ok()?.modified().ok()?.elapsed().ok();
        let all = self.file.parent().and_then(|it| fs::read_dir(it).ok());
        for file in all.into_iter().flatten().flatten().map(|it| it.path()) {
            let is_other = file != self.file && file.extension() == self.file.extension();
            if is_other && age(&file) > Some(KEPT_FOR) {
                // One that stays costs a few bytes.
                let _ = fs::remove_file(file);
            }
        }
    }
}

fn folder() -> Result<PathBuf> {
    data_dir::folder("sessions")
}

fn file_of(session: &Session) -> Result<PathBuf> {
    let key = match &session.id {
        Some(id) => digest::short(id.as_bytes()),
        None => data_dir::key(session.projects.first().unwrap_or(&session.cwd)),
    };
    Ok(folder()?.join(format!("{key}.json")))
}
