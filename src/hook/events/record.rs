//! What is kept of a session between its events, in the private folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Session, ToolUse, covered};
use crate::check::{Finding, known};
use crate::clock::Clock;
use crate::digest;
use crate::error::{Error, Result};
use crate::ledger::account::Account;
use crate::ledger::identity::VaultIdentity;
use crate::ledger::write::atomic_file;
use crate::vault::locate::data_dir;

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionRecord {
    version: u32,
    /// Whether the last end of a turn was blocked.
    pub blocked: bool,
    pub vaults: Vec<VaultState>,
    /// Digests of the dead paths and commands that are no news in this session.
    #[serde(default)]
    told: BTreeSet<String>,
    /// For a digest of each event, the hooks that have got it since it was last handled.
    #[serde(default)]
    delivered: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VaultState {
    pub root: PathBuf,
    /// The name of its [identity](VaultIdentity), which holds though its folder is made anew.
    #[serde(default)]
    pub identity: Option<String>,
    /// The linked worktree that it lies in.
    pub worktree: Option<PathBuf>,
}

/// A record that no other process can change meanwhile: a host may run two hooks for one event.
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

    /// Whether this hook is the first to get the `event` about the vault at `root`. Each hook gets
    /// each event once, so one that it has got before is a new one. That needs no clock.
    pub fn claim(&mut self, session: &Session, event: &str, root: &Path) -> bool {
        let name = [session.host.name, event, &data_dir::key(root)].join(" ");
        let hooks = (self.delivered.entry(digest::short(name.as_bytes()))).or_default();
        let is_first = hooks.is_empty() || hooks.contains(&session.installation);
        if is_first {
            hooks.clear();
        }
        hooks.insert(session.installation.clone());
        is_first
    }

    /// Whether no other hook has just refused this `call`. In doubt, none has.
    pub fn is_news(session: &Session, call: &ToolUse) -> bool {
        let Ok(mut held) = SessionRecord::hold(session) else {
            return true;
        };
        let is_first = held
            .record
            .claim(session, &format!("{call:?}"), Path::new(""));
        held.save().is_err() || is_first
    }

    /// The account of the vault at `root`, which is watched from now on.
    pub fn account<'a>(&mut self, root: &Path, clock: &'a Clock) -> Result<Account<'a>> {
        let seen = self.vaults.iter().find(|seen| seen.root == root);
        let identity = match seen.and_then(|seen| seen.identity.as_ref()) {
            Some(name) => VaultIdentity::named(root, name)?,
            None => VaultIdentity::at(root)?,
        };
        self.note(root, &identity);
        Account::with_identity(root, identity, clock)
    }

    /// Leaves those `findings` about the vault at `root` that were not given before.
    pub fn keep_new(&mut self, root: &Path, findings: &mut Vec<Finding>) {
        findings.retain(|finding| {
            let name = [data_dir::key(root), known::accept(finding).digests.concat()];
            self.told.insert(digest::short(name.concat().as_bytes()))
        });
    }

    fn note(&mut self, root: &Path, identity: &VaultIdentity) {
        let (root, identity) = (root.to_owned(), Some(identity.name.clone()));
        match self.vaults.iter_mut().find(|seen| seen.root == root) {
            Some(seen) => seen.identity = identity,
            None => self.vaults.push(VaultState {
                worktree: covered::linked_worktree(&root).map(Path::to_owned),
                root,
                identity,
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
        let all = self.file.parent().and_then(|it| fs::read_dir(it).ok());
        for file in all.into_iter().flatten().flatten().map(|it| it.path()) {
            let is_other = file != self.file && file.extension() == self.file.extension();
            if is_other && data_dir::is_abandoned(&file) {
                // One that stays costs a few bytes.
                let _ = fs::remove_file(file);
            }
        }
    }
}

fn folder() -> Result<PathBuf> {
    data_dir::folder("sessions")
}

impl Session {
    /// A name for it that is fit for a file.
    pub(super) fn key(&self) -> String {
        match &self.id {
            Some(id) => digest::short(id.as_bytes()),
            None => data_dir::key(self.projects.first().unwrap_or(&self.cwd)),
        }
    }
}

fn file_of(session: &Session) -> Result<PathBuf> {
    let key = session.key();
    Ok(folder()?.join(format!("{key}.json")))
}
