//! Builds what `restore` writes: the lost lines in their place, or in the archive.

use crate::error::Result;
use crate::guard::put_back::{self, Restored};
use crate::guard::{Fate, Judgement};
use crate::markdown::edit::archive;
use crate::markdown::edit::document::{Document, Line};
use crate::vault::Vault;
use crate::vault::files::Source;
use crate::vault::memories::ledger_block::is_canonical;
use crate::vault::settings::{self, zones};

/// What `disk` needs to hold again all that `judgement` found lost since `before`.
pub fn in_place(before: &Vault, disk: &dyn Source, judgement: &Judgement) -> Result<Vec<Restored>> {
    let mut restored = put_back::in_place(before, disk, judgement)?;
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
    let now = was.clone().unwrap_or_else(|| archive::START.into());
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
    let (bytes, lines) = (archive.encoded_like(&now), archive.lines.len() - kept);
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
