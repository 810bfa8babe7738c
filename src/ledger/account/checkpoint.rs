//! What was known at a snapshot, stored beside it, so that no question has to start further back.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Account, Known, Position, differing};
use crate::check::secret;
use crate::digest;
use crate::error::{Error, Result};
use crate::git::Oid;
use crate::ledger::change::Payload;
use crate::ledger::snapshots::{SETTINGS, Snapshots};
use crate::ledger::write::atomic_file;
use crate::vault::files::overlay::Overlay;
use crate::vault::locate::data_dir;

const VERSION: u32 = 1;
const FOLDER: &str = "known";
const SESSION: &str = "session-";

pub enum Slot<'a> {
    /// What every command goes by.
    Branch(Option<&'a str>),
    /// What the end of this session's next turn is compared with.
    Session(&'a str),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    version: u32,
    pub snapshot: Oid,
    /// The last snapshot that had passed by then.
    pub passed: Option<Oid>,
    pub branch: Option<String>,
    name: String,
    position: Position,
    in_session: bool,
    acknowledged: BTreeSet<String>,
    refused: BTreeSet<String>,
    /// The files that were known otherwise than `snapshot` holds them.
    files: BTreeMap<String, Option<Payload>>,
}

impl Checkpoint {
    /// Whether nothing was lost at the time.
    pub fn is_whole(&self) -> bool {
        self.passed.as_ref() == Some(&self.snapshot)
    }

    /// As it counts once its session is over.
    pub fn after_session(self) -> Checkpoint {
        Checkpoint {
            in_session: false,
            acknowledged: BTreeSet::new(),
            files: BTreeMap::new(),
            ..self
        }
    }
}

impl Account<'_> {
    fn file(&self, slot: &Slot) -> PathBuf {
        let (kind, name) = match slot {
            Slot::Branch(branch) => ("branch-", branch.unwrap_or_default()),
            Slot::Session(id) => (SESSION, *id),
        };
        let name = format!("{kind}{}.json", digest::short(name.as_bytes()));
        self.snapshots.folder().join(FOLDER).join(name)
    }

    pub(super) fn checkpoint(&self, slot: &Slot) -> Option<Checkpoint> {
        read(&self.file(slot))
    }

    /// `None` if its snapshot is gone.
    pub(super) fn resumed(&self, checkpoint: &Checkpoint) -> Result<Option<Known>> {
        let Some(snapshot) = self.snapshots.find(checkpoint.snapshot.as_str())? else {
            return Ok(None);
        };
        let mut vault = snapshot.vault;
        if !checkpoint.files.is_empty() {
            let content = |(file, text): (&String, &Option<Payload>)| {
                (
                    file.clone(),
                    text.as_ref().map(|it| it.bytes().to_vec()).into(),
                )
            };
            let source = Overlay::shared(&vault.source, checkpoint.files.iter().map(content));
            vault = self.snapshots.vault(source, &snapshot.label);
        }
        let Checkpoint {
            name,
            position,
            in_session,
            acknowledged,
            refused,
            ..
        } = checkpoint.clone();
        Ok(Some(Known {
            in_session,
            acknowledged,
            refused,
            ..Known::new(vault, name, true, position)
        }))
    }

    /// `known`, as it stands at the `snapshot` that was just taken.
    pub(super) fn checkpoint_of(&self, known: &Known, snapshot: &Oid) -> Result<Checkpoint> {
        let mut files = BTreeMap::new();
        let is_present = std::sync::Arc::ptr_eq(&known.vault.source, &self.present);
        let changed = if is_present {
            Vec::new()
        } else {
            differing(&known.vault, &self.present)
        };
        for file in changed.iter().map(String::as_str).chain(SETTINGS) {
            if let Ok(bytes) = known.vault.source.bytes(file)
                && self.present.bytes(file).ok().as_ref() != Some(&bytes)
            {
                files.insert(file.to_owned(), bytes.map(Payload::from));
            }
        }
        let passed = self.last_passed(self.branch.as_deref())?;
        let own =
            (passed.as_ref() == Some(snapshot)).then(|| format!("snapshot {}", snapshot.short()));
        Ok(Checkpoint {
            version: VERSION,
            snapshot: snapshot.clone(),
            passed,
            branch: self.branch.clone(),
            name: own.unwrap_or_else(|| known.name.clone()),
            position: known.position.clone(),
            in_session: known.in_session,
            acknowledged: known.acknowledged.clone(),
            refused: known.refused.clone(),
            files,
        })
    }

    pub(super) fn last_passed(&self, branch: Option<&str>) -> Result<Option<Oid>> {
        let passed = self.snapshots.last_passed_label(branch)?;
        Ok(passed.map(|(id, _)| id))
    }

    /// The caller holds the lock of the snapshots.
    pub(super) fn save(&self, slot: &Slot, checkpoint: &Checkpoint) -> Result<()> {
        write(&self.file(slot), checkpoint)
    }

    /// Removes the checkpoint of the session `id`, and those of sessions that have long been still.
    pub(super) fn forget_session(&self, id: &str) {
        let own = self.file(&Slot::Session(id));
        for file in all(&self.snapshots) {
            let is_session = file
                .file_name()
                .is_some_and(|it| it.to_string_lossy().starts_with(SESSION));
            if file == own || (is_session && data_dir::is_abandoned(&file)) {
                // One that stays costs a few bytes.
                let _ = fs::remove_file(file);
            }
        }
    }
}

/// The snapshots that some checkpoint starts from.
pub fn snapshots_in_use(snapshots: &Snapshots) -> Vec<Oid> {
    all(snapshots)
        .iter()
        .filter_map(|file| Some(read(file)?.snapshot))
        .collect()
}

/// After a purge: masks the secrets in every checkpoint, and gives its commits their `new` names.
pub fn rewrite_all(snapshots: &Snapshots, new: &HashMap<Oid, Oid>) -> Result<()> {
    for file in all(snapshots) {
        let Some(mut checkpoint) = read(&file) else {
            continue;
        };
        if let Some((old, new)) = checkpoint
            .passed
            .as_ref()
            .and_then(|it| new.get_key_value(it))
        {
            checkpoint.name = checkpoint.name.replace(old.short(), new.short());
        }
        let others = [&mut checkpoint.passed, &mut checkpoint.position.private];
        for oid in others
            .into_iter()
            .flatten()
            .chain([&mut checkpoint.snapshot])
        {
            *oid = new.get(oid).unwrap_or(oid).clone();
        }
        for text in checkpoint.files.values_mut().flatten() {
            *text = secret::purged(text.bytes()).map_or(text.clone(), Payload::from);
        }
        write(&file, &checkpoint)?;
    }
    Ok(())
}

fn all(snapshots: &Snapshots) -> Vec<PathBuf> {
    let entries = fs::read_dir(snapshots.folder().join(FOLDER));
    entries
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path())
        .collect()
}

/// One that is damaged, or of another version, is as good as none: the snapshots still stand.
fn read(file: &Path) -> Option<Checkpoint> {
    let checkpoint: Checkpoint = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    (checkpoint.version == VERSION).then_some(checkpoint)
}

fn write(file: &Path, checkpoint: &Checkpoint) -> Result<()> {
    let bytes = serde_json::to_vec(checkpoint).map_err(Error::bug)?;
    if fs::read(file).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    atomic_file::replace(file, &bytes)
        .map_err(|cause| Error::io(format!("write {}", file.display()), cause))
}
