//! A file's text for a caller: exact but for its secrets, with the hash that an edit can name.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;

use super::hit::{self, Detail, Hit, Standing};
use crate::check::rules::drift::Drift;
use crate::check::rules::memories::lifecycle::Ageing;
use crate::check::secret;
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::ledger::change::plan::text_of;
use crate::markdown::text::counted;
use crate::project::Project;
use crate::vault::Vault;
use crate::vault::files::safe_path::{self, SafePath};
use crate::vault::memories::other_systems;
use crate::vault::profile::layout::FileRole;

/// `A:B`, `A:`, `:B` or `A`. Lines count from 1, and both ends are included.
#[derive(Clone, Copy, JsonSchema)]
#[schemars(inline, with = "String")]
pub struct Lines {
    first: usize,
    last: usize,
}

impl FromStr for Lines {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<Lines, Self::Err> {
        let (first, last) = given.split_once(':').unwrap_or((given, given));
        let number = |text: &str, open| match text {
            "" if !given.is_empty() => Ok(open),
            text => text.parse(),
        };
        match (number(first, 1), number(last, usize::MAX)) {
            (Ok(first @ 1..), Ok(last)) if first <= last => Ok(Lines { first, last }),
            _ => Err(
                "write it like `10:20`, `10:` or `10`, the lower line first; lines count from 1",
            ),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileText {
    pub path: String,
    /// The alias of the mount that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vault: Option<String>,
    pub content: String,
    /// Of the whole file's bytes, whatever `content` holds.
    pub hash: String,
    /// Of the whole file, in bytes.
    pub size: usize,
    /// How many lines the whole file has.
    pub total_lines: usize,
    /// Whether a secret in `content` was replaced by `[secret]`.
    pub masked: bool,
    /// Of a memory; and of any other note, if a fact in it is contested.
    #[serde(flatten)]
    pub standing: Option<NoteStanding>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NoteStanding {
    pub standing: Standing,
    pub superseded_by: Option<String>,
    /// Why it is stale.
    pub doubts: Vec<String>,
    /// The ids of its open conflicts.
    pub conflicts: Vec<String>,
}

pub fn read(vault: &Vault, given: &str, lines: Option<Lines>) -> Result<FileText> {
    let file = SafePath::to_read(vault, given)?;
    let bytes = vault.source.bytes(&file)?;
    let bytes = bytes.ok_or_else(|| safe_path::not_found(given))?;
    let text = text_of(&file, &bytes)?;
    let total_lines = text.lines().count();
    let (first, last) = lines.map_or((1, usize::MAX), |lines| (lines.first, lines.last));
    if first > total_lines.max(1) {
        let message = format!(
            "{file} has {}, and no line {first}",
            counted(total_lines, "line")
        );
        return Err(Error::new(Code::NotFound, message, "ask for earlier lines"));
    }
    let part = |text: &str| -> String {
        text.split_inclusive('\n')
            .take(last)
            .skip(first - 1)
            .collect()
    };
    // Masking comes first, or lines from inside a private key would not look like one.
    let content = part(&secret::redacted(text));
    Ok(FileText {
        vault: None,
        path: file.to_string(),
        masked: content != part(text),
        content,
        hash: digest::labelled(&bytes),
        size: bytes.len(),
        total_lines,
        standing: None,
    })
}

/// As `recall` would give it for the note at `file`, or for these `lines` of it.
pub fn standing(
    vault: &Vault,
    project: Option<&Project>,
    file: &str,
    lines: Option<Lines>,
    ageing: Ageing,
) -> Option<NoteStanding> {
    let note = vault.note(file).ok()?;
    let is_own = vault.layout.role(file) == Some(FileRole::Note);
    let foreign = other_systems::recognise(vault, file, note);
    let all = foreign.is_some().then(|| vault.all_memories());
    let memories = all.as_ref().or(is_own.then(|| vault.memories()));
    let memory = memories.and_then(|all| Some((all, all.index(file)?)));
    if memory.is_none() && !vault.guards(file) {
        return None;
    }
    let (hit, lines) = match memory {
        Some((all, index)) => {
            let drift = || {
                project.map_or(Vec::new(), |project| {
                    Drift { vault, project }.in_memory(&all.all[index])
                })
            };
            (
                Hit::of_memory(all, index, ageing).doubted(drift),
                hit::ALL_LINES,
            )
        }
        None => (
            Hit {
                path: file.to_owned(),
                ..Hit::default()
            },
            lines.map_or(hit::ALL_LINES, |it| it.first..=it.last),
        ),
    };
    let Hit {
        standing, detail, ..
    } = hit.among(&hit::contests(vault), lines);
    let Detail {
        superseded_by,
        doubts,
        conflicts,
        ..
    } = *detail;
    (memory.is_some() || standing != Standing::Current).then_some(NoteStanding {
        standing,
        superseded_by,
        doubts,
        conflicts,
    })
}
