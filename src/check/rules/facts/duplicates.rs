//! `duplicate`, `near-duplicate`, and `similar`: how entries, memories and passages relate.

use std::collections::{BTreeMap, HashSet};

use super::conflict::CONFLICT;
use crate::check::rule::{Family, IsWanted, Rule, RuleFn, rule};
use crate::check::{Finding, prose};
use crate::facts::{self, Fact, Relation};
use crate::sort::StableSort;
use crate::vault::memories::statements::{CurrentFacts, Owner, Statement};
use crate::vault::profile::kind::NoteKind;
use crate::vault::settings::Class;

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

const MEMORY_HINT: &str =
    "keep one, and forget the other memory, or merge them with `memvet distill --retire`";
const PASSAGE_HINT: &str = "say it in one place, and link to that from the other";
const DISPUTE_HINT: &str =
    "find out which one holds, and correct the other; `memvet conflicts` lists them all";

pub const FAMILY: Family = Family {
    rules: &[DUPLICATE, NEAR_DUPLICATE, SIMILAR],
    judge: RuleFn::CurrentFacts(judge),
};

fn judge(current_facts: &CurrentFacts, is_wanted: IsWanted, findings: &mut Vec<Finding>) {
    let related = |among: &[_]| related(current_facts, among, is_wanted(&SIMILAR));
    let by_occasion = |(relation, members): (Relation, Vec<_>)| {
        let mut occasions: BTreeMap<Option<String>, Vec<Statement>> = BTreeMap::new();
        for member in &members {
            let occasion = current_facts.occasion(member);
            occasions.entry(occasion).or_default().push(*member);
        }
        if occasions.len() == 1 || occasions.contains_key(&None) {
            return vec![(relation, members)];
        }
        occasions.values().flat_map(|same| related(same)).collect()
    };
    let groups = related(&current_facts.whole_statements());
    for (relation, mut members) in groups.into_iter().flat_map(by_occasion) {
        let (rule, verb) = wording(relation);
        // A comment on any one member takes that one out of its group.
        let ignored = |one: &Statement| {
            one.ignores(rule.id)
                || (relation == Relation::NearDuplicate && one.ignores(DUPLICATE.id))
        };
        members.retain(|member| !ignored(member));
        let has_memory = members.iter().any(|member| member.memory().is_some());
        let hint = if has_memory { MEMORY_HINT } else { rule.hint };
        // What a session recorded may well stand elsewhere too.
        let unlogged = members
            .iter()
            .filter(|it| !current_facts.is_logged(it))
            .count();
        let sections: HashSet<_> = members.iter().map(section_of).collect();
        let is_advice = unlogged < 2 && sections.len() == members.len();
        findings.extend(Finding::among(rule, verb, &members).map(|found| Finding {
            class: if is_advice {
                Class::Advice
            } else {
                found.class
            },
            ..found.with_hint(hint)
        }));
    }
    findings.extend(among_passages(current_facts));
}

pub fn among_passages(current_facts: &CurrentFacts) -> impl Iterator<Item = Finding> {
    copies(current_facts).chain(repeated_passages(current_facts))
}

fn section_of<'a>(statement: &Statement<'a>) -> Option<&'a str> {
    match statement.owner {
        Owner::Entry(entry) => Some(&entry.section.trail),
        _ => None,
    }
}

fn related<'a>(
    current_facts: &CurrentFacts,
    among: &[Statement<'a>],
    with_similar: bool,
) -> Vec<(Relation, Vec<Statement<'a>>)> {
    let facts: Vec<&Fact> = among.iter().map(|whole| whole.fact).collect();
    let exempt = |a, b| current_facts.are_apart(&among[a], &among[b]);
    let groups = if with_similar {
        facts::groups(&facts, &exempt)
    } else {
        facts::duplicates(&facts, &exempt)
    };
    let members = |group: &facts::Group| group.members.iter().map(|at| among[*at]).collect();
    groups.iter().map(|it| (it.relation, members(it))).collect()
}

/// One finding for a file and all its copies. Instruction files mirror each other on purpose.
fn copies(current_facts: &CurrentFacts) -> impl Iterator<Item = Finding> {
    let instructs = |file: &str| current_facts.vault.kind(file) == NoteKind::Instructions;
    let mut families: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for file in current_facts.living_files() {
        if let Some(original) = &file.original
            && !(instructs(original) && instructs(&file.path))
            && !file.note.ignores_anywhere(DUPLICATE.id)
        {
            families.entry(original).or_default().push(&file.path);
        }
    }
    families.into_iter().map(|(original, copies)| {
        let message = format!("most of the file repeats {original}");
        let finding = advice(&DUPLICATE, copies[0], 1, message);
        let others = [&original].into_iter().chain(&copies[1..]);
        others.fold(finding, |finding, file| finding.and(file, 1, file))
    })
}

/// One finding for all that one file repeats of another, or of itself. Copies count as one file.
fn repeated_passages(current_facts: &CurrentFacts) -> Vec<Finding> {
    let files = current_facts.living_files().iter();
    let originals: BTreeMap<&str, &str> = files
        .filter_map(|it| Some((&*it.path, it.original.as_deref()?)))
        .collect();
    let mut by_files: BTreeMap<[&str; 2], Vec<_>> = BTreeMap::new();
    for (relation, pair) in prose::repeats(current_facts) {
        let mut files = pair.map(|it| *originals.get(it.path).unwrap_or(&it.path));
        files.stable_sort_by(Ord::cmp);
        by_files.entry(files).or_default().push((relation, pair));
    }
    by_files.retain(|_, repeats| repeats.len() > 1 || !prose::is_chance(&repeats[0].1));
    let finding = |mut repeats: Vec<(Relation, [Statement; 2])>| {
        repeats.stable_sort_by_key(|(relation, _)| *relation != Relation::Duplicate);
        // The finding is at the later side of the first pair, so each pair is shown later side first.
        let (mut seen, mut members) = (HashSet::new(), repeats[0].1.to_vec());
        members.extend(repeats.iter().flat_map(|&(_, [a, b])| [b, a]));
        members.retain(|it| seen.insert((it.path, it.line, it.text)));
        let mut finding = about_passages(repeats[0].0, &members)?;
        if repeats.len() > 1 {
            finding.message += &format!(" (the first of {} repeats)", repeats.len());
        }
        Some(finding)
    };
    by_files.into_values().filter_map(finding).collect()
}

/// The advice about statements of which one is a passage, at the second of them.
pub fn about_passages(relation: Relation, members: &[Statement]) -> Option<Finding> {
    let ([first, second, others @ ..], (rule, verb)) = (members, wording(relation)) else {
        return None;
    };
    let message = format!("the {} {verb} {}:{}", second.noun(), first.path, first.line);
    let finding = advice(rule, second.path, second.line, message).about_statement(second);
    let rest = [first].into_iter().chain(others);
    Some(rest.fold(finding, Finding::and_statement))
}

fn advice(rule: &Rule, path: &str, line: usize, message: String) -> Finding {
    let is_dispute = rule.id == CONFLICT.id;
    let hint = if is_dispute {
        DISPUTE_HINT
    } else {
        PASSAGE_HINT
    };
    Finding {
        class: Class::Advice,
        ..Finding::new(rule, path, line, message).with_hint(hint)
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
