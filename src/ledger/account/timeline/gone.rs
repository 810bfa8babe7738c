//! Finds the lines that the memory once had and has no longer.

use std::collections::HashSet;

use super::Record;
use super::texts::Texts;
use crate::check::secret;
use crate::error::Result;
use crate::guard::line_key;
use crate::ledger::account::Account;
use crate::ledger::lines;
use crate::markdown::{diff, text};
use crate::vault::profile::layout::NOTE_FOLDERS;
use crate::vault::{Vault, path};

pub struct GoneLine {
    pub path: String,
    /// In the last version that had it.
    pub line: usize,
    /// With its secrets masked.
    pub text: String,
    /// The commit or snapshot with that version.
    pub held_by: String,
    /// The step that took it away.
    pub removal: Record,
}

impl Account<'_> {
    /// Up to `most` of those that it `matches`, the last to go first. That is
    /// asked about whole texts too, to rule them out. A line whose words stand elsewhere in
    /// these `files` of the memory is not gone.
    pub fn gone_lines(
        &self,
        vault: &Vault,
        files: &dyn Fn(&str) -> bool,
        matches: &dyn Fn(&str) -> bool,
        most: usize,
    ) -> Result<Vec<GoneLine>> {
        let mut seen = HashSet::new();
        for file in vault.guarded_files().into_iter().filter(|it| files(it)) {
            let text = text::decode(lines::read(&*vault.source, &file)?.unwrap_or_default()).0;
            if matches(&text) {
                seen.extend(
                    secret::redacted(&text)
                        .lines()
                        .filter(|it| matches(it))
                        .map(line_key),
                );
            }
        }
        let [memories, forgotten] = NOTE_FOLDERS;
        let is_forgotten = |file: &str| {
            [memories, forgotten].contains(&path::parent(file))
                && vault
                    .source
                    .is_file(&path::join(forgotten, path::name(file)))
        };
        let wanted =
            |file: &str| Account::was_memory(vault, file) && files(file) && !is_forgotten(file);
        let steps = self.timeline(vault, None, &wanted)?;
        let files = steps
            .iter()
            .rev()
            .flat_map(|step| step.files.iter().map(move |it| (step, it)));
        let files =
            files.filter_map(|(step, file)| Some((step, file, file.before.as_ref()?.record()?)));
        let mut texts =
            Texts::expecting(files.clone().flat_map(|(_, it, _)| [&it.after, &it.before]))?;
        let mut gone = Vec::new();
        for (step, file, held_by) in files {
            let (new, old) = (texts.of(&file.after)?, texts.of(&file.before)?);
            let [part, _] = diff::changed_lines(&old, &new);
            if !matches(&old[part.clone()]) {
                continue;
            }
            // Matches within a secret do not count, or a key could be guessed letter by letter.
            for (at, line) in secret::redacted_lines(&old, part.clone())
                .lines()
                .enumerate()
            {
                if matches(line) && seen.insert(line_key(line)) {
                    gone.push(GoneLine {
                        path: file.path.clone(),
                        line: old[..part.start].matches('\n').count() + at + 1,
                        text: line.to_owned(),
                        held_by: held_by.to_owned(),
                        removal: step.record.clone(),
                    });
                }
                if gone.len() == most {
                    return Ok(gone);
                }
            }
        }
        Ok(gone)
    }
}
