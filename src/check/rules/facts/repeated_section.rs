//! `repeated-section`: a write that ran twice leaves the same section twice.

use std::collections::{HashMap, HashSet};

use crate::check::Finding;
use crate::check::rule::{Family, NoteContext, RuleFn, rule};
use crate::markdown::{Note, entry};
use crate::vault::profile::kind::NoteKind;
use crate::vault::profile::layout::FileRole;
use crate::vault::settings::Class;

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
/// Less is an answer such as `None`.
const SHORTEST_REMARK: usize = 16;

fn judge(context: &NoteContext, findings: &mut Vec<Finding>) {
    // The archive is where repeats are sent.
    if matches!(context.role, None | Some(FileRole::Archive)) || context.is_template {
        return;
    }
    let note = context.note;
    let mut titles = HashSet::new();
    if note.outline().all(|it| titles.insert(&it.source)) {
        return;
    }
    let sections = sections(note);
    let mut seen: HashMap<(Option<usize>, &str, &str), usize> = HashMap::new();
    // For each section, its index and that of its first copy.
    let firsts = Vec::from_iter(sections.iter().enumerate().map(|(index, section)| {
        let parent = (section.body.len() < NO_COINCIDENCE).then_some(section.parent);
        (
            index,
            *seen
                .entry((parent, section.title, &section.body))
                .or_insert(index),
        )
    }));
    let mut uses: HashMap<&str, usize> = HashMap::new();
    sections
        .iter()
        .for_each(|it| *uses.entry(it.title).or_default() += 1);
    // One write often repeats several sections in a row, and that is one fault.
    let runs = firsts.chunk_by(|a, b| a.0 != a.1 && b.0 != b.1);
    for run in runs.filter(|run| run[0].0 != run[0].1) {
        let (start, first) = run[0];
        let size: usize = sections[start..][..run.len()]
            .iter()
            .map(|it| it.body.len())
            .sum();
        let follows_itself = start - first <= run.len();
        // Beside it is a heading that also recurs, with other text below it.
        let beside = [sections.get(start - 1), sections.get(start + run.len())];
        let is_form =
            size < SHORTEST_REMARK || beside.iter().flatten().any(|it| uses[it.title] > 1);
        let class = match (context.kind, size < NO_COINCIDENCE) {
            _ if follows_itself => Class::Hygiene,
            (NoteKind::Log, true) => continue,
            (NoteKind::Log, false) => Class::Advice,
            (_, true) if is_form => continue,
            _ => Class::Hygiene,
        };
        let (section, message) = (
            &sections[start],
            "the section repeats an earlier one, word for word",
        );
        let finding = Finding::new(&REPEATED_SECTION, context.path, section.line, message);
        let finding =
            finding
                .about(section.title)
                .and(context.path, sections[first].line, section.title);
        findings.push(Finding { class, ..finding });
    }
}

struct HeadedSection<'a> {
    line: usize,
    title: &'a str,
    /// The same for two sections if all the headings above them are.
    parent: usize,
    /// Its words, up to the next heading of any level.
    body: String,
}

/// Those that say anything.
fn sections(note: &Note) -> Vec<HeadedSection<'_>> {
    let headings: Vec<_> = note.outline().collect();
    let mut above: Vec<(u8, usize)> = Vec::new();
    let mut outline: HashMap<(usize, &str), usize> = HashMap::new();
    let mut sections = Vec::new();
    for (index, heading) in headings.iter().enumerate() {
        above.retain(|(level, _)| *level < heading.level);
        let parent = above.last().map_or(0, |(_, place)| *place);
        let next = headings.get(index + 1);
        let end = next.map_or(note.text.len(), |next| next.span.start);
        let lines = note.text[heading.span.end..end].lines();
        let lines = lines.map(|line| entry::after_bullet(line).unwrap_or(line));
        let said =
            lines.filter(|it| it.contains(char::is_alphanumeric) && !entry::is_placeholder(it));
        let body = Vec::from_iter(said.flat_map(str::split_whitespace)).join(" ");
        sections.extend((!body.is_empty()).then(|| HeadedSection {
            line: note.line_at(heading.span.start),
            title: &heading.source,
            parent,
            body,
        }));
        let place = outline
            .entry((parent, &heading.source))
            .or_insert(index + 1);
        above.push((heading.level, *place));
    }
    sections
}
