//! `encoding` and `unreadable`: a host can read every note.

use crate::check::Finding;
use crate::check::rule::{Family, NoteContext, RuleFn, rule};
use crate::markdown::text::Encoding;
use crate::markdown::yaml::Flaw;
use crate::vault::files::Unreadable;

rule!(
    ENCODING,
    "encoding",
    Hygiene,
    "A note is not UTF-8",
    "save the file as UTF-8; some hosts load nothing from a file with one bad byte"
);
rule!(
    UNREADABLE,
    "unreadable",
    Hygiene,
    "A note is past a limit, or cannot be opened",
    "make it a regular file that you may read, or list it under `ignore` in .ledger/memvet.yaml"
);

pub const FAMILY: Family = Family {
    rules: &[ENCODING, UNREADABLE],
    judge: RuleFn::Note(judge),
};

fn judge(context: &NoteContext, findings: &mut Vec<Finding>) {
    let note = context.note;
    let encoding = |line, message: &str| Finding::new(&ENCODING, context.path, line, message);
    findings.extend(match note.encoding {
        Encoding::Utf8 => None,
        Encoding::Utf16 { .. } => Some(encoding(
            1,
            "the file is UTF-16, not UTF-8, from byte offset 0",
        )),
        Encoding::Legacy { offset, line } => Some(encoding(
            line,
            &format!("the file is not UTF-8 at byte offset {offset}; it was read as Windows-1252"),
        )),
        Encoding::Binary => Some(
            encoding(1, "the file is binary data, not UTF-8 text")
                .with_hint("give it the ending of what it really is, or restore the note"),
        ),
    });
    if let Some(Flaw::PastLimit(limit)) = note.frontmatter_flaw() {
        let finding = Finding::new(
            &UNREADABLE,
            context.path,
            1,
            format!("the frontmatter was not read: {limit}"),
        );
        findings.push(finding.with_hint("move the data out of the frontmatter"));
    }
}

/// The finding for a file that was not read at all.
pub fn unreadable(path: &str, cause: &Unreadable) -> Finding {
    let finding = Finding::new(
        &UNREADABLE,
        path,
        1,
        format!("the file was not read: {cause}"),
    );
    match cause {
        Unreadable::TooLarge => {
            finding.with_hint("split it, or list it under `ignore` in .ledger/memvet.yaml")
        }
        _ => finding,
    }
}
