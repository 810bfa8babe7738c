//! A file's text for a caller: exact but for its secrets, with the hash that an edit can name.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::secret;
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::ledger::change::plan::text_of;
use crate::markdown::text::counted;
use crate::vault::Vault;
use crate::vault::files::safe_path::{self, SafePath};

/// `A:B`, `A:`, `:B` or `A`. Lines count from 1, and both ends are included.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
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

impl TryFrom<String> for Lines {
    type Error = &'static str;

    fn try_from(given: String) -> Result<Lines, Self::Error> {
        given.parse()
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileText {
    pub path: String,
    pub content: String,
    /// Of the whole file's bytes, whatever `content` holds.
    pub hash: String,
    /// Of the whole file, in bytes.
    pub size: usize,
    /// How many lines the whole file has.
    pub total_lines: usize,
    /// Whether a secret in `content` was replaced by `[secret]`.
    pub masked: bool,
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
        path: file.to_string(),
        masked: content != part(text),
        content,
        hash: digest::labelled(&bytes),
        size: bytes.len(),
        total_lines,
    })
}
