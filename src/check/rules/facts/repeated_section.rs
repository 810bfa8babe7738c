//! `repeated-section`: a write that ran twice leaves the same section twice.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::check::Finding;
use crate::check::rule::{Family, NoteContext, RuleFn, rule};
use crate::markdown::{Note, entry};
use crate::vault::profile::layout::Role;

rule!(
    REPEATED_SECTION,
    "repeated-section",
    Hygiene,
    "A section stands twice, word for word, in one memory file",
    "remove the later copy"
);

pub const FAMILY: Family = Family {
    rules: &[REPEATED_SECTION],
    judge: RuleFn::Note(judge),
};

/// Under different parents, a shorter section is a form that was filled in alike.
const NO_COINCIDENCE: usize = 300;

fn judge(context: &NoteContext, findings: &mut Vec<Finding>) {
    // The archive is where repeats are sent.
    if matches!(context.role, None | Some(Role::Archive)) || context.is_template {
        return;
    }
    let note = context.note;
    let mut titles = HashSet::new();
    if note.outline().all(|it| titles.insert(&it.source)) {
        return;
    }
    let mut seen: HashMap<(Option<usize>, &str, String), usize> = HashMap::new();
    let mut last_was_repeat = false;
    for section in sections(note) {
        let lines = note.text[section.body].lines();
        let lines = lines.map(|line| entry::after_bullet(line).unwrap_or(line));
        let said =
            lines.filter(|it| it.contains(char::is_alphanumeric) && !entry::is_placeholder(it));
        let body = Vec::from_iter(said.flat_map(str::split_whitespace)).join(" ");
        if body.is_empty() {
            continue;
        }
        let parent = (body.len() < NO_COINCIDENCE).then_some(section.parent);
        let first = *seen
            .entry((parent, section.title, body))
            .or_insert(section.line);
        let is_repeat = first != section.line;
        // One write often repeats several sections in a row, and that is one fault.
        if is_repeat && !last_was_repeat {
            let message = "the section repeats an earlier one, word for word";
            let finding = Finding::new(&REPEATED_SECTION, context.path, section.line, message);
            let finding = finding.about(section.title);
            findings.push(finding.and(context.path, first, section.title));
        }
        last_was_repeat = is_repeat;
    }
}

struct HeadedSection<'a> {
    line: usize,
    title: &'a str,
    /// The same for two sections if all the headings above them are.
    parent: usize,
    /// Up to the next heading of any level.
    body: Range<usize>,
}

fn sections(note: &Note) -> Vec<HeadedSection<'_>> {
    let headings: Vec<_> = note.outline().collect();
    let mut above: Vec<(u8, usize)> = Vec::new();
    let mut outline: HashMap<(usize, &str), usize> = HashMap::new();
    let mut sections = Vec::new();
    for (index, heading) in headings.iter().enumerate() {
        above.retain(|(level, _)| *level < heading.level);
        let parent = above.last().map_or(0, |(_, place)| *place);
        let next = headings.get(index + 1);
        sections.push(HeadedSection {
            line: note.line_at(heading.span.start),
            title: &heading.source,
            parent,
            body: heading.span.end..next.map_or(note.text.len(), |next| next.span.start),
        });
        let place = outline
            .entry((parent, &heading.source))
            .or_insert(index + 1);
        above.push((heading.level, *place));
    }
    sections
}
