//! `merge-marker`: a conflict that nobody resolved.

use crate::check::Finding;
use crate::check::rule::{Family, NoteContext, RuleFn, rule};
use crate::markdown::bytes::has_any;

rule!(
    MERGE_MARKER,
    "merge-marker",
    Hygiene,
    "A merge left its conflict markers in a note",
    "keep what is right from both sides, and remove the marker lines"
);

pub const FAMILY: Family = Family {
    rules: &[MERGE_MARKER],
    judge: RuleFn::Note(judge),
};

const OPEN: &str = "<<<<<<<";
const CLOSE: &str = ">>>>>>>";

fn judge(context: &NoteContext, findings: &mut Vec<Finding>) {
    let note = context.note;
    // Outside memory, a closing marker by itself is more likely a deep quote.
    let closers_count = context.role.is_some();
    let may_open = has_any(note.text.as_bytes(), *b"<") && note.text.contains(OPEN);
    if !(may_open || (closers_count && note.text.contains(CLOSE))) {
        return;
    }
    let mut open = false;
    for (offset, line) in note.lines() {
        let (opens, closes) = (is_marker(line, OPEN), is_marker(line, CLOSE));
        if (opens || (closes && closers_count && !open))
            && !note.structure().verbatim.contains(offset)
        {
            let finding = Finding::new(
                &MERGE_MARKER,
                context.path,
                note.line_at(offset),
                "a merge conflict is unresolved",
            );
            findings.push(finding.about(line));
        }
        open = opens || (open && !closes);
    }
}

fn is_marker(line: &str, marker: &str) -> bool {
    line.strip_prefix(marker)
        .is_some_and(|label| label.is_empty() || label.starts_with(' '))
}
