//! `retired-link`: a note still points its readers at a memory that no longer holds.

use crate::check::Finding;
use crate::check::finding::redacted_excerpt;
use crate::check::rule::{Family, NoteContext, RuleFn, VaultContext, rule};
use crate::vault::profile::layout::FileRole;

rule!(
    RETIRED_LINK,
    "retired-link",
    Advice,
    "A note links to a memory that was retired, forgotten or superseded",
    "point the link at what replaced the memory, or remove it"
);

pub const FAMILY: Family = Family {
    rules: &[RETIRED_LINK],
    judge: RuleFn::Links(judge),
};

fn judge(vault_context: &VaultContext, context: &NoteContext, findings: &mut Vec<Finding>) {
    let (memories, note) = (&vault_context.memories, context.note);
    if context.is_template || context.role == Some(FileRole::Archive) {
        return;
    }
    let own = memories.index(context.path);
    let resolver = &vault_context.resolver;
    let retired = |syntax, target: &str| {
        let file = resolver.file_behind(context.path, syntax, target)?;
        let index = memories.index(&resolver.files[file].path)?;
        (!memories.is_current(index)).then_some(index)
    };
    if own.is_some_and(|own| !memories.is_current(own)) {
        return;
    }
    for link in note.links().filter(|link| !link.commented) {
        // A successor may well say what it replaces.
        let Some(index) = retired(link.syntax, &link.target)
            .filter(|index| own.is_none() || memories.successor(*index) != own)
        else {
            continue;
        };
        let memory = &memories.all[index];
        let fate = match memories.successor(index) {
            Some(successor) => format!("superseded by {}", memories.all[successor].name()),
            None => memory.status.name().to_owned(),
        };
        let mut finding = Finding::new(
            &RETIRED_LINK,
            context.path,
            note.line_at(link.span.start),
            format!("{} was {fate}", memory.name()),
        );
        finding.target = Some(redacted_excerpt(&link.target));
        findings.push(finding.marked(&link.target));
    }
}
