//! Puts lost lines back where they were, and keeps whatever was added since.

use crate::error::Result;
use crate::guard::reinsert::{encoded, reinserted};
use crate::guard::{Fate, Judgement};
use crate::ledger::snapshots::{Reference, SnapshotGuard};
use crate::markdown::edit::document::{Document, Line};
use crate::markdown::edit::placement::ARCHIVE_START;
use crate::vault::Vault;
use crate::vault::files::Source;
use crate::vault::files::overlay::{Content, Overlay};
use crate::vault::memories::ledger_block::is_canonical;
use crate::vault::settings::{self, zones};

/// One file's new bytes, and how many lost lines they bring back.
pub struct Restored {
    pub path: String,
    /// What it holds now.
    pub was: Option<Vec<u8>>,
    pub bytes: Vec<u8>,
    pub lines: usize,
}

/// What `disk` needs to hold again all that `judgement` found lost since `before`.
pub fn in_place(before: &Vault, disk: &dyn Source, judgement: &Judgement) -> Result<Vec<Restored>> {
    let mut restored = Vec::new();
    for (path, fates) in &judgement.fates {
        let old = before.source.bytes(path)?.unwrap_or_default();
        let lines = fates.iter().filter(|fate| **fate == Fate::Lost).count();
        let moved = fates
            .iter()
            .any(|fate| matches!(fate, Fate::Moved | Fate::Edited));
        let is_main = before.layout.main.as_ref() == Some(path);
        let was = disk.bytes(path)?;
        let bytes = match was.as_ref().filter(|now| !now.trim_ascii().is_empty()) {
            None if moved && lines == 0 && (!is_main || judgement.losses.is_empty()) => continue,
            None => old,
            Some(now) => reinserted(&old, now, fates),
        };
        restored.push(Restored {
            path: path.clone(),
            was,
            bytes,
            lines,
        });
    }
    // A vault that went whole took its settings with it.
    for path in [settings::FILE, zones::FILE]
        .into_iter()
        .filter(|_| !disk.is_folder(".ledger"))
    {
        let bytes = before.source.bytes(path)?.filter(|_| !restored.is_empty());
        restored.extend(bytes.map(|bytes| Restored {
            path: path.to_owned(),
            was: None,
            bytes,
            lines: 0,
        }));
    }
    Ok(restored)
}

/// Why `restored` needs approval, if it would leave a canonical memory other than as it is in
/// `standing`, the last state that passed. An older state may hold what a person has since taken back.
pub fn approval_reason(restored: &[Restored], standing: Option<&Vault>) -> Result<Option<String>> {
    for Restored {
        path, was, bytes, ..
    } in restored
    {
        let stood = standing.map_or(Ok(None), |vault| vault.source.bytes(path))?;
        let sides = [stood.as_deref(), was.as_deref(), Some(bytes)];
        if stood.as_ref() != Some(bytes) && sides.into_iter().any(is_canonical) {
            return Ok(Some(format!("{path} is, or was, a canonical memory")));
        }
    }
    Ok(None)
}

/// The archive, with all that `judgement` found lost added to its end.
pub fn to_archive(
    before: &Vault,
    disk: &dyn Source,
    judgement: &Judgement,
) -> Result<Vec<Restored>> {
    let path = before.archive();
    let was = disk.bytes(&path)?;
    let now = was.clone().unwrap_or_else(|| ARCHIVE_START.into());
    let mut archive = Document::decode(&now);
    let kept = archive.lines.len();
    for (file, fates) in &judgement.fates {
        let old = Document::decode(&before.source.bytes(file)?.unwrap_or_default());
        let lost = old
            .lines
            .iter()
            .zip(fates)
            .filter(|(_, fate)| **fate == Fate::Lost);
        archive
            .lines
            .extend(lost.map(|(line, _)| Line::new(&line.text)));
    }
    let (bytes, lines) = (encoded(&archive, &now, &[]), archive.lines.len() - kept);
    Ok((lines > 0)
        .then_some(Restored {
            path,
            was,
            bytes,
            lines,
        })
        .into_iter()
        .collect())
}

/// `reference`, with all that the snapshots after a loss added: that may have been lost in turn.
/// The newest snapshot is left out: it must be one of the disk as it is now.
pub fn with_later_additions(
    snapshot_guard: &SnapshotGuard,
    mut reference: Reference,
) -> Result<Reference> {
    let mut earlier = snapshot_guard.failed_since_last_pass()?;
    earlier.pop();
    for failed in earlier {
        let source = failed.vault.source;
        let judgement = snapshot_guard.judge_other(&reference, &source)?;
        let restored = in_place(&reference.vault, &*source, &judgement)?.into_iter();
        let whole = restored.map(|one| (one.path, Content::Bytes(one.bytes)));
        reference.vault = reference.vault.with_source(Overlay::shared(&source, whole));
    }
    Ok(reference)
}
