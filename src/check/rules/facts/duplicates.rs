//! `duplicate`, `near-duplicate`, and `similar`: how entries and memories relate to each other.

use super::conflict::CONFLICT;
use crate::check::Finding;
use crate::check::rule::{Family, IsWanted, Rule, RuleFn, rule};
use crate::facts::{self, Fact, Relation};
use crate::vault::memories::statements::{CurrentFacts, Statement};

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

pub const FAMILY: Family = Family {
    rules: &[DUPLICATE, NEAR_DUPLICATE, SIMILAR],
    judge: RuleFn::CurrentFacts(judge),
};

fn judge(current_facts: &CurrentFacts, is_wanted: IsWanted, findings: &mut Vec<Finding>) {
    let whole_statements = current_facts.whole_statements();
    let facts: Vec<&Fact> = whole_statements.iter().map(|whole| whole.fact).collect();
    let exempt = |a, b| current_facts.are_apart(&whole_statements[a], &whole_statements[b]);
    let groups = if is_wanted(&SIMILAR) {
        facts::groups(&facts, &exempt)
    } else {
        facts::duplicates(&facts, &exempt)
    };
    for group in groups {
        let (rule, verb) = wording(group.relation);
        // A comment on any one member takes that one out of its group.
        let ignored = |one: &Statement| {
            one.ignores(rule.id)
                || (group.relation == Relation::NearDuplicate && one.ignores(DUPLICATE.id))
        };
        let members = group.members.iter().map(|member| whole_statements[*member]);
        let members: Vec<Statement> = members.filter(|member| !ignored(member)).collect();
        let has_memory = members.iter().any(|member| member.memory().is_some());
        let hint = if has_memory { MEMORY_HINT } else { rule.hint };
        findings.extend(Finding::among(rule, verb, &members).map(|found| found.with_hint(hint)));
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
