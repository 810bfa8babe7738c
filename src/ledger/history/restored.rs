//! The trailer that says which lines a `restore` put back, where the history had never lost them.

use std::fmt;
use std::ops::Range;

use crate::ledger::change::plan::Planned;
use crate::markdown::diff;
use crate::markdown::edit::document::Document;

/// Stands for a file that was gone.
const WHOLE: &str = "all";

/// As `3-9,12-12 MEMORY.md`.
pub struct RestoredLines {
    /// From the repository's root.
    pub path: String,
    /// From 0, in the committed file. `None` is the whole file.
    lines: Option<Vec<Range<usize>>>,
}

impl RestoredLines {
    pub fn of(path: &str, file: &Planned) -> RestoredLines {
        let after = Document::decode(file.after.as_deref().unwrap_or_default());
        let added = |before| {
            let hunks = diff::hunks(&Document::decode(before).texts(), &after.texts());
            hunks.into_iter().map(|hunk| hunk.new).collect()
        };
        RestoredLines {
            path: path.to_owned(),
            lines: file.before.as_deref().map(added),
        }
    }

    pub fn parse(value: &str) -> Option<RestoredLines> {
        let (lines, path) = value.split_once(' ')?;
        let range = |text: &str| {
            let (first, last) = text.split_once('-')?;
            Some(first.parse::<usize>().ok()?.checked_sub(1)?..last.parse().ok()?)
        };
        let lines = match lines {
            WHOLE => None,
            _ => Some(lines.split(',').map(range).collect::<Option<_>>()?),
        };
        let path = path.to_owned();
        Some(RestoredLines { path, lines })
    }

    /// The file as it was before, given its `committed` bytes.
    pub fn before(&self, committed: &[u8]) -> Option<Vec<u8>> {
        let mut document = Document::decode(committed);
        for range in self.lines.as_ref()?.iter().rev() {
            let end = range.end.min(document.lines.len());
            document.lines.drain(range.start.min(end)..end);
        }
        Some(document.encoded_like(committed))
    }
}

impl fmt::Display for RestoredLines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = |lines: &Range<usize>| format!("{}-{}", lines.start + 1, lines.end);
        let ranges = |all: &Vec<_>| Vec::from_iter(all.iter().map(range)).join(",");
        let lines = self.lines.as_ref().map_or(WHOLE.to_owned(), ranges);
        write!(f, "{lines} {}", self.path)
    }
}
