//! The lines of a file as a set, which is all that the account and recovery need to know of most changes.

use std::collections::HashSet;

use crate::error::Result;
use crate::markdown::edit::document::Document;
use crate::vault::files::{Source, Unreadable};

pub type Lines = HashSet<String>;

/// A file that is too large to read counts as none, as it does for the guard.
pub fn read(source: &dyn Source, file: &str) -> Result<Option<Vec<u8>>> {
    match source.is_file(file).then(|| source.read(file)) {
        None | Some(Err(Unreadable::TooLarge | Unreadable::Missing)) => Ok(None),
        Some(read) => read.map(Some).map_err(|cause| cause.error(file)),
    }
}

/// Those that are not blank.
pub fn of(bytes: Option<&[u8]>) -> Lines {
    let lines = Document::decode(bytes.unwrap_or_default())
        .lines
        .into_iter();
    lines
        .filter(|line| !line.is_blank())
        .map(|line| line.text)
        .collect()
}

pub fn in_file(source: &dyn Source, file: &str) -> Result<Lines> {
    Ok(of(read(source, file)?.as_deref()))
}

/// `bytes` without the lines that are `unwanted`. With none left, there is no file.
pub fn without(bytes: Option<Vec<u8>>, unwanted: &Lines) -> Option<Vec<u8>> {
    if unwanted.is_empty() {
        return bytes;
    }
    let mut document = Document::decode(bytes.as_ref()?);
    document.lines.retain(|line| !unwanted.contains(&line.text));
    let is_left = document.lines.iter().any(|line| !line.is_blank());
    is_left.then(|| document.encoded_like(bytes.as_deref().unwrap_or_default()))
}
