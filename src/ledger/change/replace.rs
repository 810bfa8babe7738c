//! Exact find and replace in a file's text, whatever its line ends.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::check::finding::redacted_excerpt;
use crate::check::secret::MASK;
use crate::error::{Code, Error, Result};
use crate::sort::StableSort;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// How often `old` must occur. Every occurrence is replaced.
    pub count: usize,
}

pub struct Replaced {
    pub text: String,
    /// How many bytes of the old text are gone.
    pub removed: usize,
}

/// All matches are found in `text` as it is, before any is replaced.
pub fn replace(path: &str, text: &str, replacements: &[Replacement]) -> Result<Replaced> {
    let unix = text.replace("\r\n", "\n");
    // For each CRLF, where its LF is in `unix`.
    let crlfs = text.match_indices("\r\n").enumerate();
    let pairs: Vec<usize> = crlfs.map(|(seen, (at, _))| at - seen).collect();
    let original = |offset: usize| offset + pairs.partition_point(|lf| *lf < offset);
    let is_dos = pairs.len() * 2 > unix.matches('\n').count();
    let usual_end = if is_dos { "\r\n" } else { "\n" };
    let mut spans = Vec::new();
    for replacement in replacements {
        spans.extend(matches(path, &unix, replacement)?);
    }
    spans.stable_sort_by_key(|found| found.whole.start);
    let overlap = |pair: &[Occurrence]| pair[0].whole.end > pair[1].whole.start;
    if spans.windows(2).any(overlap) {
        let message = format!("two replacements match the same text in {path}");
        let hint = "merge them into one";
        return Err(Error::new(Code::OverlappingReplacements, message, hint));
    }
    let mut replaced = Replaced {
        text: String::new(),
        removed: 0,
    };
    let mut copied = 0;
    for Occurrence { changed, new, .. } in spans {
        replaced.text += &text[copied..original(changed.start)];
        replaced.text.push_str(&new.replace('\n', usual_end));
        replaced.removed += changed.len();
        copied = original(changed.end);
    }
    replaced.text.push_str(&text[copied..]);
    Ok(replaced)
}

struct Occurrence {
    whole: Range<usize>,
    /// Without what the old and the new text start and end with alike, which stays as it is.
    changed: Range<usize>,
    new: String,
}

fn matches(path: &str, unix: &str, replacement: &Replacement) -> Result<Vec<Occurrence>> {
    let old = replacement.old.replace("\r\n", "\n");
    let new = replacement.new.replace("\r\n", "\n");
    if old.is_empty() || old == new {
        let hint = "give the text to find as `--old`, and another text as `--new`";
        let message = "a replacement is empty, or changes nothing";
        return Err(Error::new(Code::SyntaxBreak, message, hint).retriable());
    }
    let starts: Vec<usize> = unix.match_indices(&old).map(|(at, _)| at).collect();
    if starts.is_empty() {
        let message = format!("{path} does not hold `{}`", redacted_excerpt(&old));
        let hint = if old.contains(MASK) {
            "`[secret]` is a mask for a value that memvet does not print: match only the words before it or after it"
        } else {
            "read the note again, and copy the text exactly"
        };
        return Err(Error::new(Code::TextNotFound, message, hint));
    }
    if starts.len() != replacement.count {
        let (found, expected) = (starts.len(), replacement.count);
        let quoted = redacted_excerpt(&old);
        let message = format!("`{quoted}` occurs {found} times in {path}, not {expected}");
        let hint = format!(
            "take in more of the text around it, or pass `--count {found}` to replace them all"
        );
        return Err(Error::new(Code::AmbiguousMatch, message, hint));
    }
    let (head, tail) = common_ends(&old, &new);
    let found = |at: usize| Occurrence {
        whole: at..at + old.len(),
        changed: at + head..at + old.len() - tail,
        new: new[head..new.len() - tail].to_owned(),
    };
    Ok(starts.into_iter().map(found).collect())
}

/// How many bytes two texts start with alike, and how many of the rest they end with alike.
pub fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let alike = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
    let head: usize = old.chars().zip(new.chars()).map_while(alike).sum();
    let backwards = old[head..].chars().rev().zip(new[head..].chars().rev());
    (head, backwards.map_while(alike).sum())
}
