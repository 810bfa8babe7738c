//! Fixes `encoding` in a memory file whose BOM, or else the caller, says what its bytes mean.

use crate::check::finding::redacted_excerpt;
use crate::check::rules::notes::readable::{BY_HAND, ENCODING};
use crate::check::{Finding, secret};
use crate::error::Result;
use crate::fix::draft::RepairedVault;
use crate::markdown::encoding::{self, Obstacle};

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    for finding in draft.found(&ENCODING) {
        let file = &finding.path;
        if !draft.vault.guards(file) || !draft.may_write(file) {
            continue;
        }
        let bytes = draft.vault.source.bytes(file)?.unwrap_or_default();
        let Some(from) = encoding::named_by_bom(&bytes).or(draft.wishes.encoding) else {
            continue;
        };
        let name = from.name();
        let hint = match encoding::convert(&bytes, from) {
            Ok(text) => {
                let message = format!("converted from {name} to UTF-8{}", sample(&text));
                draft.write(file, text.into());
                draft.record(ENCODING.id, file, message);
                continue;
            }
            Err(_) if encoding::named_by_bom(&bytes).is_some() => continue,
            Err(Obstacle::Mixed) => {
                format!("it was left alone, since not all of it is {name}; {BY_HAND}")
            }
            Err(Obstacle::Malformed) => format!(
                "it was left alone, since it does not decode cleanly as {name}; name another encoding, or {BY_HAND}"
            ),
        };
        let is_it = |left: &&mut Finding| left.rule == ENCODING.id && left.path == *file;
        if let Some(left) = draft.findings.iter_mut().find(is_it) {
            left.hint = hint;
        }
    }
    Ok(())
}

/// A wrong label can decode cleanly, and a diff of such a file shows no text to tell it by.
fn sample(text: &str) -> String {
    let masked = secret::redacted(text);
    let line = masked.lines().find(|line| !line.is_ascii());
    line.map_or_else(String::new, |it| format!(": {}", redacted_excerpt(it)))
}
