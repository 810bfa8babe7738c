//! A change as a unified diff, with every secret masked. Pure.

use std::fmt::Write;
use std::ops::Range;

use super::plan::{Plan, Planned};
use crate::check::secret;
use crate::markdown::diff::{self, Hunk};
use crate::markdown::text::strict;

/// Unchanged lines on each side of a change.
const CONTEXT: usize = 3;

/// `None` is no file. The diff of two equal sides is empty.
pub fn unified(path: &str, before: Option<&[u8]>, after: Option<&[u8]>) -> String {
    between((path, before), (path, after))
}

impl Plan {
    /// Every file's diff. A move is one rename, not a deletion and a creation.
    pub fn diff(&self) -> String {
        let origin = |file: &Planned| {
            let from = file.moved_from.as_ref()?;
            let is_left = |other: &&Planned| other.path == *from && other.after.is_none();
            self.files.iter().find(is_left)
        };
        let origins: Vec<&Planned> = self.files.iter().filter_map(origin).collect();
        let stays = |file: &&Planned| origins.iter().all(|left| left.path != file.path);
        let one = |file: &Planned| match origin(file) {
            Some(old) => between(
                (&old.path, old.before.as_deref()),
                (&file.path, file.after.as_deref()),
            ),
            None => unified(&file.path, file.before.as_deref(), file.after.as_deref()),
        };
        self.files.iter().filter(stays).map(one).collect()
    }
}

type DiffSide<'a> = (&'a str, Option<&'a [u8]>);

fn between(old: DiffSide, new: DiffSide) -> String {
    if old == new {
        return String::new();
    }
    let head = format!("diff --git a/{} b/{}\n", old.0, new.0);
    let kind = match (old.1, new.1) {
        (None, _) => "new file mode 100644\n".to_owned(),
        (_, None) => "deleted file mode 100644\n".to_owned(),
        _ if old.0 != new.0 => format!("rename from {}\nrename to {}\n", old.0, new.0),
        _ => String::new(),
    };
    let name = |prefix, (path, bytes): DiffSide| {
        bytes.map_or("/dev/null".to_owned(), |_| format!("{prefix}/{path}"))
    };
    let (from, to) = (name("a", old), name("b", new));
    let (before, after) = (old.1.unwrap_or(&[]), new.1.unwrap_or(&[]));
    let body = match (strict(before), strict(after)) {
        _ if before == after => String::new(),
        (Some(before), Some(after)) => format!("--- {from}\n+++ {to}\n{}", hunks(before, after)),
        _ => format!("Binary files {from} and {to} differ\n"),
    };
    [head, kind, body].concat()
}

/// The real lines are compared and the masked ones shown, so that a changed key is still a change.
fn hunks(before: &str, after: &str) -> String {
    fn lines(text: &str) -> Vec<&str> {
        text.split_inclusive('\n').collect()
    }
    let (real_old, real_new) = (lines(before), lines(after));
    let (before, after) = (secret::redacted(before), secret::redacted(after));
    let (old, new) = (lines(&before), lines(&after));
    let near = |a: &Hunk, b: &Hunk| b.old.start - a.old.end <= 2 * CONTEXT;
    let mut text = String::new();
    for group in diff::hunks(&real_old, &real_new).chunk_by(near) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else {
            continue;
        };
        let lead = first.old.start.min(CONTEXT);
        let trail = (real_old.len() - last.old.end).min(CONTEXT);
        let old_lines = extent(first.old.start - lead..last.old.end + trail);
        let new_lines = extent(first.new.start - lead..last.new.end + trail);
        let _ = writeln!(text, "@@ -{old_lines} +{new_lines} @@");
        let mut at = first.old.start - lead;
        for hunk in group {
            put(&mut text, ' ', &old, at..hunk.old.start);
            put(&mut text, '-', &old, hunk.old.clone());
            put(&mut text, '+', &new, hunk.new.clone());
            at = hunk.old.end;
        }
        put(&mut text, ' ', &old, at..at + trail);
    }
    text
}

fn extent(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        count => format!("{},{count}", lines.start + 1),
    }
}

fn put(text: &mut String, sign: char, lines: &[&str], wanted: Range<usize>) {
    for line in wanted.map(|at| lines.get(at).copied().unwrap_or("")) {
        text.push(sign);
        text.push_str(line);
        if !line.ends_with('\n') {
            text.push_str("\n\\ No newline at end of file\n");
        }
    }
}
