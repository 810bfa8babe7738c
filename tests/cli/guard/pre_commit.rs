//! The guard under the pre-commit framework, with the variables that it sets.

use super::repo::{FACTS, NEW_FACT, memory};
use crate::sandbox::{Ran, Sandbox};

const RANGE: [(&str, &str); 2] = [
    ("PRE_COMMIT_FROM_REF", "main"),
    ("PRE_COMMIT_TO_REF", "HEAD"),
];

fn hook(vault: &Sandbox, arguments: &[&str], variables: &[(&str, &str)]) -> Ran {
    let mut command = vault.command(&["guard"]);
    command.args(arguments).env("PRE_COMMIT", "1");
    Ran::of(command.envs(variables.iter().copied()))
}

/// On a branch that left `main` before that gained an entry.
fn branched() -> Sandbox {
    let vault = Sandbox::committed(&[("MEMORY.md", &memory(&FACTS))]);
    vault.extend("MEMORY.md", NEW_FACT);
    vault.commit("Learn");
    vault.git(&["switch", "--quiet", "--create", "side", "HEAD~"]);
    vault.commit("Work");
    vault
}

#[test]
fn it_judges_the_commits_of_the_range_and_not_what_the_base_gained_since() {
    let vault = branched();
    assert_eq!(hook(&vault, &["--json"], &RANGE).findings(), [""; 0]);
    vault.edit("MEMORY.md", FACTS[0], "");
    vault.commit("Tidy");
    let found = hook(&vault, &["--json"], &RANGE).findings();
    assert_eq!(found, ["history-rewrite MEMORY.md:3"]);
    assert_eq!(hook(&vault, &["--range", "HEAD~2..HEAD~"], &RANGE).code, 0);
}

#[test]
fn trust_approvals_serves_a_range_and_does_not_stop_a_commit() {
    let vault = branched();
    vault.by_person(&["init"]).data();
    vault.edit("MEMORY.md", FACTS[0], "");
    vault
        .by_person(&["accept", "--reason", "No more."])
        .applied();
    assert_eq!(hook(&vault, &[], &RANGE).code, 1);
    assert_eq!(hook(&vault, &["--trust-approvals"], &RANGE).code, 0);
    assert_eq!(hook(&vault, &["--trust-approvals"], &[]).code, 0);
    assert_eq!(vault.run(&["guard", "--trust-approvals"]).code, 3);
}

#[test]
fn a_commit_that_is_made_during_such_a_run_is_judged_by_its_index() {
    let vault = branched();
    vault.edit("MEMORY.md", FACTS[0], "");
    vault.git(&["add", "--all"]);
    let in_commit = [RANGE[0], RANGE[1], ("GIT_INDEX_FILE", ".git/index")];
    assert_eq!(hook(&vault, &[], &in_commit).code, 1);
}

#[test]
fn with_no_range_and_nothing_staged_it_says_that_nothing_was_judged() {
    let vault = branched();
    let ran = hook(&vault, &[], &[]);
    assert!(
        ran.code == 0 && ran.stdout.contains("nothing was judged"),
        "{ran:?}"
    );
    vault.extend("MEMORY.md", NEW_FACT);
    vault.git(&["add", "--all"]);
    assert_eq!(hook(&vault, &[], &[]).stdout, "");
}
