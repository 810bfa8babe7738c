//! `merge-marker`: a conflict that nobody resolved.

use crate::check::Finding;
use crate::check::rule::{Family, NoteContext, RuleFn, rule};
use crate::markdown::merge_markers::{self, Marker};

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

fn judge(context: &NoteContext, findings: &mut Vec<Finding>) {
    let note = context.note;
    for (line, marker) in merge_markers::find(note) {
        // Outside memory, a closing marker by itself is more likely a deep quote.
        if marker == Marker::Open || (marker == Marker::StrayClose && context.role.is_some()) {
            let message = "a merge conflict is unresolved";
            let finding = Finding::new(&MERGE_MARKER, context.path, line, message);
            findings.push(finding.about(&note.text[note.line_span(line)]));
        }
    }
}
