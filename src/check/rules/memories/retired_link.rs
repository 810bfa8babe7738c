//! `retired-link`: a note still points its readers at a memory that no longer holds.

use crate::check::Finding;
use crate::check::rule::{Family, Judge, Sheet, Surroundings, rule};
use crate::markdown::link;
use crate::vault::links::resolve::Resolution;
use crate::vault::profile::layout::Role;

rule!(
    RETIRED_LINK,
    "retired-link",
    Advice,
    "A note links to a memory that was retired, forgotten or superseded",
    "point the link at what replaced the memory, or remove it"
);

pub const FAMILY: Family = Family {
    rules: &[RETIRED_LINK],
    judge: Judge::Links(judge),
};

fn judge(around: &Surroundings, sheet: &Sheet, findings: &mut Vec<Finding>) {
    let (memories, note) = (&around.memories, sheet.note);
    if !around.has_retired || sheet.is_template || sheet.role == Some(Role::Archive) {
        return;
    }
    let own = memories.index(sheet.path);
    let retired = |syntax, target: &str| match around.resolver.resolve(sheet.path, syntax, target) {
        Resolution::Found(file) | Resolution::NoAnchor { file, .. } => memories
            .index(&around.resolver.files[file].path)
            .filter(|index| !memories.is_current(*index)),
        _ => None,
    };
    let none_in_body = link::all_candidates(&note.text, note.body, |syntax, target| {
        retired(syntax, target).is_none()
    });
    if own.is_some_and(|own| !memories.is_current(own)) {
        return;
    }
    let links: Vec<_> = if none_in_body {
        note.frontmatter_links().collect()
    } else {
        note.links().collect()
    };
    for link in links.iter().filter(|link| !link.commented) {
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
            sheet.path,
            note.line_at(link.span.start),
            format!("{} was {fate}", memory.name()),
        );
        finding.target = Some(crate::check::finding::shown(&link.target));
        findings.push(finding.marked(&link.target));
    }
}
