//! `secret`: memory is sent to a model and often to a remote, so it holds no keys.

use crate::check::rule::{Family, NoteContext, RuleFn, rule};
use crate::check::{Finding, secret};

rule!(
    SECRET,
    "secret",
    Hygiene,
    "A memory file holds a key of a known shape, or a private key",
    "revoke the key, then write down where it is kept instead of the key itself"
);

pub const FAMILY: Family = Family {
    rules: &[SECRET],
    judge: RuleFn::Note(judge),
};

fn judge(context: &NoteContext, findings: &mut Vec<Finding>) {
    if context.role.is_none() {
        return;
    }
    for found in secret::find(&context.note.text) {
        let line = context.note.line_at(found.span.start);
        let finding = Finding::new(
            &SECRET,
            context.path,
            line,
            format!("the line holds {}", found.name),
        );
        findings.push(finding.marked(&context.note.text[found.span]));
    }
}
