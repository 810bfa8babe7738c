//! Works out what a file would hold after a host's tool has written to it.

use std::path::PathBuf;

use crate::markdown::text;

#[derive(Debug)]
pub struct FileWrite {
    pub path: PathBuf,
    pub rewrite: Rewrite,
    pub moves_to: Option<PathBuf>,
}

#[derive(Debug)]
pub enum Rewrite {
    Whole(String),
    Replace(Vec<ToolReplacement>),
    Patch(Vec<PatchHunk>),
    Delete,
    /// The tool's input has a shape that memvet does not know.
    Unknown,
}

#[derive(Debug)]
pub struct ToolReplacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

/// Lines to replace, with their context on both sides.
#[derive(Debug, Default)]
pub struct PatchHunk {
    /// A line that comes somewhere before them.
    pub after: Option<String>,
    pub old: Vec<String>,
    pub new: Vec<String>,
    pub at_end: bool,
}

impl FileWrite {
    pub fn new(path: PathBuf, rewrite: Rewrite) -> FileWrite {
        FileWrite {
            path,
            rewrite,
            moves_to: None,
        }
    }
}

impl Rewrite {
    /// The file afterwards, if it remains. `None` if that cannot be told: most likely the tool fails.
    pub fn applied(&self, before: Option<Vec<u8>>) -> Option<Option<Vec<u8>>> {
        let before = || unix(&text::decode(before.unwrap_or_default()).0);
        let after = match self {
            Rewrite::Whole(text) => text.clone(),
            Rewrite::Replace(all) => all.iter().try_fold(before(), replaced)?,
            Rewrite::Patch(hunks) => patched(&before(), hunks)?,
            Rewrite::Delete => return Some(None),
            Rewrite::Unknown => return None,
        };
        Some(Some(after.into_bytes()))
    }
}

/// The tools match across line endings, and the guard does not care for them.
fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

fn replaced(text: String, replacement: &ToolReplacement) -> Option<String> {
    let (old, new) = (unix(&replacement.old), &replacement.new);
    if old.is_empty() {
        return text.trim().is_empty().then(|| new.clone());
    }
    let count = text.matches(&old).count();
    let fits = count.saturating_mul(new.len()) as u64 <= crate::vault::files::MAX_NOTE_BYTES;
    (fits && (count == 1 || (count > 1 && replacement.everywhere))).then(|| text.replace(&old, new))
}

fn patched(text: &str, hunks: &[PatchHunk]) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let (mut kept, mut appended): (Vec<&str>, Vec<&str>) = (Vec::new(), Vec::new());
    let (mut copied, mut from) = (0, 0);
    for hunk in hunks {
        if let Some(line) = &hunk.after {
            from = find(&lines, std::slice::from_ref(line), from)? + 1;
        }
        let new = hunk.new.iter().map(String::as_str);
        if hunk.old.is_empty() {
            appended.extend(new);
            continue;
        }
        // An empty last line may stand for the file's final line break.
        let shorter = hunk.old.split_last().filter(|(last, _)| last.is_empty());
        let place = |old: &[String]| {
            let last = lines.len().saturating_sub(old.len()).max(from);
            let at = find(&lines, old, if hunk.at_end { last } else { from })?;
            Some(at..at + old.len())
        };
        let found = place(&hunk.old).or_else(|| place(shorter?.1))?;
        kept.extend(lines.get(copied..found.start)?);
        kept.extend(new);
        (copied, from) = (found.end, found.end);
    }
    kept.extend(lines.get(copied..)?);
    kept.extend(appended);
    Some(kept.into_iter().flat_map(|line| [line, "\n"]).collect())
}

/// Where `wanted` first stands from `start` on: exactly, or else but for spaces around each line.
fn find(lines: &[&str], wanted: &[String], start: usize) -> Option<usize> {
    let rest = lines.get(start..).filter(|_| !wanted.is_empty())?;
    let forms: [fn(&str) -> &str; 2] = [|line| line, str::trim];
    let found = forms.into_iter().find_map(|form| {
        let same = |run: &[&str]| run.iter().zip(wanted).all(|(a, b)| form(a) == form(b));
        rest.windows(wanted.len()).position(same)
    });
    found.map(|at| start + at)
}
