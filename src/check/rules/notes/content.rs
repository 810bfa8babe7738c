//! `empty-note` and `frontmatter`: small flaws in a note of any kind.

use crate::check::Finding;
use crate::check::finding::redacted_excerpt;
use crate::check::rule::{Family, NoteContext, RuleFn, rule};
use crate::markdown::link;
use crate::markdown::yaml::Flaw;
use crate::vault::profile::layout::FileRole;

rule!(
    EMPTY_NOTE,
    "empty-note",
    Advice,
    "A note has nothing in it",
    "write it, or delete it"
);
rule!(
    FRONTMATTER,
    "frontmatter",
    Advice,
    "A note's frontmatter is not valid YAML",
    "fix the YAML; a value that holds `: `, or starts with `[`, `*` or `@`, needs quotes"
);

pub const FAMILY: Family = Family {
    rules: &[EMPTY_NOTE, FRONTMATTER],
    judge: RuleFn::Note(judge),
};

fn judge(context: &NoteContext, findings: &mut Vec<Finding>) {
    let note = context.note;
    // A main file of no bytes is `memory-missing`.
    let missing = context.role == Some(FileRole::Main) && note.text.is_empty();
    if note.text.trim_start().is_empty() && !missing {
        findings.push(Finding::new(
            &EMPTY_NOTE,
            context.path,
            1,
            "the note is empty",
        ));
    }
    // A template is not YAML until it is filled in.
    let is_template = || context.is_template || link::has_placeholder(&note.text[..note.body]);
    if let Some(Flaw::Syntax { line, message }) = note.frontmatter_flaw().filter(|_| !is_template())
    {
        let line = (line + 1).min(note.line_at(note.body.saturating_sub(1)));
        let message = format!(
            "the frontmatter does not parse: {}",
            redacted_excerpt(message)
        );
        findings.push(
            Finding::new(&FRONTMATTER, context.path, line, message)
                .about(&note.text[note.line_span(line)]),
        );
    }
}
