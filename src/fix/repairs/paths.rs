//! Fixes `dead-path` where git shows the new place. A line that records what was true on its day
//! keeps its words and gains the new place.

use std::collections::{BTreeSet, HashSet};

use crate::check::finding::redacted_excerpt;
use crate::check::rules::drift::DEAD_PATH;
use crate::error::Result;
use crate::fix::draft::RepairedVault;
use crate::markdown::parse::structure::is_block_id;
use crate::markdown::{Note, stamp};
use crate::project::dead_paths::{DeadPath, Evidence};
use crate::project::{MemoryFile, remark};
use crate::vault::links::rewrite::{self, Splice};
use crate::vault::path;

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    let moved = draft.findings.iter().filter(|it| it.moved_to.is_some());
    let moved = Vec::from_iter(moved.cloned());
    for findings in moved.chunk_by(|a, b| a.path == b.path) {
        let file = &findings[0].path;
        let Some((note, document)) = draft.open(file) else {
            continue;
        };
        let (source, mut splices) = (MemoryFile::of(&draft.vault, file, &note), Vec::new());
        let mut said = HashSet::new();
        let lines = BTreeSet::from_iter(findings.iter().map(|it| it.line));
        let lines = lines.into_iter().map(|line| note.line_span(line));
        for dead in lines.flat_map(|line| draft.project.dead_paths(&source, line)) {
            let (Evidence::Moved(_, new), at) = (&dead.evidence, dead.span.start) else {
                continue;
            };
            let (old, new) = (&note.text[dead.span.clone()], respelled(&note, &dead, new));
            // No markdown could hold such a name.
            if new.contains(|c: char| c == '`' || c.is_control()) {
                continue;
            }
            let message = format!("pointed `{}` at {new}", redacted_excerpt(old));
            // In the other work trees, the old path may still be right.
            if !source.is_record_at(at) && !draft.project.shares_its_memory() {
                let needs_code = !dead.in_code && new.contains(' ');
                let text = if needs_code { format!("`{new}`") } else { new };
                splices.push(Splice {
                    span: dead.span,
                    text,
                });
            } else if said.insert((source.item_around(at), old)) {
                let (end, text) = (end_of_text(&note, at), remark::of(old, &new));
                splices.push(Splice {
                    span: end..end,
                    text,
                });
            }
            draft.record(DEAD_PATH.id, file, message);
        }
        if !splices.is_empty() {
            splices.reverse();
            draft.write(file, rewrite::spliced(document, &note, splices));
        }
    }
    Ok(())
}

/// `new` as the old path was written: from the same folder, and with the same marks around it.
fn respelled(note: &Note, dead: &DeadPath, new: &str) -> String {
    let written = &note.text[dead.span.clone()];
    let core = path::follow("", written);
    let base = dead.path.strip_suffix(&core);
    match base.and_then(|base| new.strip_prefix(base)) {
        _ if written.contains(&dead.path) => written.replacen(&dead.path, new, 1),
        Some(rest) if written.contains(&core) => written.replacen(&core, rest, 1),
        _ if written.ends_with('/') => format!("{new}/"),
        _ => new.to_owned(),
    }
}

/// Where the text that holds `offset` ends: before a date, a block id or a table's edge, which
/// count only while they come last.
fn end_of_text(note: &Note, offset: usize) -> usize {
    let mut line = note.line_span(note.line_at(offset));
    while note.structure().wraps.binary_search(&line.end).is_ok() {
        line = note.line_span(note.line_at(line.end + 1));
    }
    let mut text = note.text[line.clone()].trim_end_matches([' ', '\t', '|']);
    if let Some((before, _)) = text.rsplit_once(" ^").filter(|(_, id)| is_block_id(id)) {
        text = before;
    }
    if let Some((stamp, _)) = stamp::trailing(text) {
        let date = text.rfind(&stamp.written).unwrap_or(0);
        let open = text[..date]
            .rfind(['(', '（'])
            .filter(|at| line.start + at > offset);
        text = text[..open.unwrap_or(text.len())].trim_end_matches([' ', '*', '_']);
    }
    line.start + text.len()
}
