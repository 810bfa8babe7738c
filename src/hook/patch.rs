//! Reads the text of `apply_patch`, and of Cline's `replace_in_file`.

use std::mem::take;

use super::events::{FileWrite, PatchHunk, Rewrite, ToolReplacement};

pub fn parse(patch: &str) -> Vec<FileWrite> {
    let mut writes: Vec<FileWrite> = Vec::new();
    for line in patch
        .lines()
        .take_while(|line| !line.starts_with("*** End Patch"))
    {
        let header = line.strip_prefix("*** ").and_then(|it| it.split_once(": "));
        let begin = |path: &str, rewrite| FileWrite::new(path.trim().into(), rewrite);
        match (header, writes.last_mut()) {
            (Some(("Add File", path)), _) => writes.push(begin(path, Rewrite::Whole("".into()))),
            (Some(("Update File", path)), _) => writes.push(begin(path, Rewrite::Patch(vec![]))),
            (Some(("Delete File", path)), _) => writes.push(begin(path, Rewrite::Delete)),
            (Some(("Move to", path)), Some(write)) => write.moves_to = Some(path.trim().into()),
            (_, Some(write)) => match (&mut write.rewrite, line.strip_prefix('+')) {
                (Rewrite::Whole(text), Some(added)) => text.extend([added, "\n"]),
                (Rewrite::Patch(hunks), _) => extend(hunks, line),
                _ => {}
            },
            (_, None) => {}
        }
    }
    writes
}

fn extend(hunks: &mut Vec<PatchHunk>, line: &str) {
    if hunks.is_empty() || line.starts_with("@@") {
        hunks.push(PatchHunk::default());
    }
    let Some(hunk) = hunks.last_mut() else { return };
    match line.split_at_checked(1).unwrap_or((" ", line)) {
        ("@", _) => hunk.after = line.strip_prefix("@@ ").map(str::to_owned),
        ("*", _) => hunk.at_end = true,
        ("-", text) => hunk.old.push(text.to_owned()),
        ("+", text) => hunk.new.push(text.to_owned()),
        (_, text) => {
            hunk.old.push(text.to_owned());
            hunk.new.push(text.to_owned());
        }
    }
}

/// Blocks of the lines `------- SEARCH`, the old text, `=======`, the new, and `+++++++ REPLACE`.
pub fn search_and_replace(blocks: &str) -> Vec<ToolReplacement> {
    let (mut all, mut old, mut text) = (Vec::new(), None, String::new());
    for line in blocks.split_inclusive('\n') {
        let is_mark = line.starts_with(['-', '<', '=', '+', '>']);
        match line.trim_start_matches(['-', '<', '=', '+', '>']).trim() {
            "SEARCH" if is_mark => text.clear(),
            "" if line.starts_with("===") && old.is_none() => old = Some(take(&mut text)),
            "REPLACE" if is_mark => all.push(ToolReplacement {
                old: old.take().unwrap_or_default(),
                new: take(&mut text),
                everywhere: false,
            }),
            _ => text.push_str(line),
        }
    }
    all
}
