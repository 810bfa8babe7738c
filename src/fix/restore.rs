//! Puts lost lines back where they were, and keeps whatever was added since.

use crate::error::Result;
use crate::guard::{Fate, Judgement};
use crate::markdown::diff;
use crate::markdown::document::{Document, Line};
use crate::vault::source::Source;
use crate::vault::{Vault, settings, zones};

/// One file's new bytes, and how many lost lines they bring back.
pub struct Restored {
    pub path: String,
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
        let bytes = match disk.bytes(path)?.filter(|now| !now.trim_ascii().is_empty()) {
            None if moved && lines == 0 && (!is_main || judgement.losses.is_empty()) => continue,
            None => old,
            Some(now) => {
                reinserted(&Document::decode(&old), &Document::decode(&now), fates).to_bytes()
            }
        };
        restored.push(Restored {
            path: path.clone(),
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
            bytes,
            lines: 0,
        }));
    }
    Ok(restored)
}

/// The archive, with all that `judgement` found lost added to its end.
pub fn to_archive(
    before: &Vault,
    disk: &dyn Source,
    judgement: &Judgement,
) -> Result<Vec<Restored>> {
    let path = before.archive();
    let mut archive = Document::decode(
        &disk
            .bytes(&path)?
            .unwrap_or_else(|| b"# Archive\n\n".into()),
    );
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
    let (bytes, lines) = (archive.to_bytes(), archive.lines.len() - kept);
    Ok((lines > 0)
        .then_some(Restored { path, bytes, lines })
        .into_iter()
        .collect())
}

/// A stretch that holds a lost line comes back whole, with its headings and blank lines, except
/// for the lines that live on elsewhere.
fn reinserted(old: &Document, now: &Document, fates: &[Fate]) -> Document {
    let fate = |line: usize| fates.get(line).copied().unwrap_or(Fate::Empty);
    let mut lines = Vec::new();
    let mut copied = 0;
    for hunk in diff::hunks(&old.texts(), &now.texts()) {
        if !hunk.old.clone().any(|line| fate(line) == Fate::Lost) {
            continue;
        }
        lines.extend_from_slice(&now.lines[copied..hunk.new.start]);
        copied = hunk.new.start;
        let comes_back = |line: &usize| {
            // An index line whose topic file went with it comes back too, but never a secret.
            let harmless = || crate::check::secret::find(&old.lines[*line].text).is_empty();
            matches!(fate(*line), Fate::Lost | Fate::Empty | Fate::Twin)
                || (fate(*line) == Fate::Mended && harmless())
        };
        lines.extend(
            hunk.old
                .filter(comes_back)
                .map(|line| Line::new(&old.lines[line].text)),
        );
    }
    lines.extend_from_slice(&now.lines[copied..]);
    now.with_lines(lines)
}
