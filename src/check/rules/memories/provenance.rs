//! `bad-provenance`: every memory note says what it is and where it came from.

use crate::check::Finding;
use crate::check::finding::redacted_excerpt;
use crate::check::rule::{Family, IsWanted, RuleFn, rule};
use crate::vault::memories::statements::CurrentFacts;

rule!(
    BAD_PROVENANCE,
    "bad-provenance",
    Breach,
    "A memory note's `ledger:` block is missing or invalid, or its id is used twice",
    "put the block back as git has it; for a note that was written by hand, remove it and pass its text to `memvet remember`"
);

pub const FAMILY: Family = Family {
    rules: &[BAD_PROVENANCE],
    judge: RuleFn::CurrentFacts(judge),
};

fn judge(CurrentFacts { memories, .. }: &CurrentFacts, _: IsWanted, findings: &mut Vec<Finding>) {
    for (path, problem) in &memories.invalid {
        findings
            .push(Finding::new(&BAD_PROVENANCE, path, 1, redacted_excerpt(problem)).marked(path));
    }
    for memory in &memories.all {
        if let Some(owner) = memories
            .at(memory.name())
            .filter(|owner| owner.path != memory.path)
        {
            let finding = Finding::new(
                &BAD_PROVENANCE,
                &memory.path,
                1,
                format!("the id {} is used twice", memory.name()),
            );
            findings.push(
                finding
                    .and(&owner.path, 1, owner.content())
                    .with_hint("remove the copy"),
            );
        }
    }
}
