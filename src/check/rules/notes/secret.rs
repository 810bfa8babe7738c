//! `secret`: memory is sent to a model and often to a remote, so it holds no keys.

use crate::check::rule::{Family, Judge, Sheet, rule};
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
    judge: Judge::Note(judge),
};

fn judge(sheet: &Sheet, findings: &mut Vec<Finding>) {
    if sheet.role.is_none() {
        return;
    }
    for found in secret::find(&sheet.note.text) {
        let line = sheet.note.line_at(found.span.start);
        let finding = Finding::new(
            &SECRET,
            sheet.path,
            line,
            format!("the line holds {}", found.name),
        );
        findings.push(finding.marked(&sheet.note.text[found.span]));
    }
}
