//! `duplicate`, `near-duplicate`, `similar` and `conflict`: how entries relate to each other.

use crate::check::Finding;
use crate::check::rule::{Family, Judge, Memory, Rule, rule};
use crate::facts::{self, Fact, Relation};
use crate::markdown::entry::Entry;
use crate::vault::parallel;

rule!(
    DUPLICATE,
    "duplicate",
    Breach,
    "The same fact stands twice, but for date, case, markup and punctuation",
    "keep one, and move the others to MEMORY-Archive.md (`memvet fix` does)"
);
rule!(
    NEAR_DUPLICATE,
    "near-duplicate",
    Breach,
    "The same fact stands twice: reordered, inflected, or with detail added",
    "keep the fuller wording, and move the others to MEMORY-Archive.md (`memvet fix` does); if they are different facts, add `<!-- memvet: ignore near-duplicate -->` to one"
);
rule!(
    SIMILAR,
    "similar",
    Advice,
    "Two entries are probably the same fact",
    "if they are one fact, merge them"
);
rule!(
    CONFLICT,
    "conflict",
    Advice,
    "Two live facts disagree",
    "find out which one holds, and move the other to MEMORY-Archive.md"
);

pub const FAMILY: Family = Family {
    rules: &[DUPLICATE, NEAR_DUPLICATE, SIMILAR, CONFLICT],
    judge: Judge::Memory(judge),
};

pub fn fact(entry: &Entry) -> Fact {
    Fact::new(&entry.text, entry.section.subject.as_deref())
}

fn judge(memory: &Memory, findings: &mut Vec<Finding>) {
    let (note, entries) = (&memory.main.note, &memory.main.entries);
    let facts = parallel::map(entries, 512, fact);
    for group in facts::groups(&facts, &|_, _| false) {
        let (rule, verb) = wording(group.relation);
        // A comment on any one entry takes that entry out of its group.
        let ignored = |entry: &&Entry| {
            let ignores = |rule: &Rule| entry.lines.clone().any(|line| note.ignores(line, rule.id));
            ignores(rule) || (group.relation == Relation::NearDuplicate && ignores(&DUPLICATE))
        };
        let members = group.members.iter().map(|member| &entries[*member]);
        let members: Vec<&Entry> = members.filter(|entry| !ignored(entry)).collect();
        let [first, second, others @ ..] = members.as_slice() else {
            continue;
        };
        let message = match others.len() {
            0 => format!("the entry {verb} an earlier one"),
            more => format!("the entry {verb} {} others", more + 1),
        };
        let finding =
            Finding::new(rule, memory.path, second.line(), message).about_entry(second, note);
        let related = [first].into_iter().chain(others);
        findings.push(related.fold(finding, |f, entry| f.and_entry(entry, note)));
    }
}

pub fn wording(relation: Relation) -> (&'static Rule, &'static str) {
    match relation {
        Relation::Duplicate => (&DUPLICATE, "repeats"),
        Relation::NearDuplicate => (&NEAR_DUPLICATE, "says the same as"),
        Relation::Similar => (&SIMILAR, "is much like"),
        Relation::Conflict => (&CONFLICT, "disagrees with"),
    }
}
