//! The guard where an agent cannot write: the documented pre-receive hook, and the GitHub Action.
#![cfg(unix)]

use super::git_hook::{MEMORY, script};
use crate::sandbox::{BINARY, Ran, Sandbox, path_with_binary};

const DOC: &str = include_str!("../../../docs/guarding.md");
const ACTION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/actions/memvet/run.sh");
const ZERO: &str = "0000000000000000000000000000000000000000";

fn lose_an_entry(vault: &Sandbox) {
    vault.write(
        "MEMORY.md",
        MEMORY.replace("- 2026-03-06: The shed is green.\n", ""),
    );
    vault.commit("Tidy");
    vault.commit("Go on");
}

fn with_remote() -> Sandbox {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    vault.git(&["init", "--quiet", "--bare", "../remote.git"]);
    vault.git(&["remote", "add", "origin", "../remote.git"]);
    vault
}

#[test]
fn a_remote_with_the_documented_hook_refuses_a_loss_that_skipped_the_local_one() {
    let vault = with_remote();
    let mut blocks = DOC
        .split("```")
        .filter_map(|block| block.strip_prefix("sh\n"));
    let hook = blocks.find(|block| block.starts_with("#!")).unwrap();
    script(&vault, "../remote.git/hooks/pre-receive", hook);
    let path = path_with_binary();
    let push = |refs: &str| {
        let arguments = ["push", "--no-verify", "origin", refs];
        Ran::of(vault.program("git").args(arguments).env("PATH", &path))
    };
    for refs in ["main", "main:spare", ":spare"] {
        assert_eq!(push(refs).code, 0, "{refs}");
    }
    let whole = vault.git(&["ls-remote", "origin"]);
    lose_an_entry(&vault);
    for refs in ["main", "main:new", "main:refs/tags/tidy"] {
        let refused = push(refs);
        assert!(refused.stderr.contains("The shed is green."), "{refused:?}");
    }
    assert_eq!(vault.git(&["ls-remote", "origin"]), whole);
}

/// Runs the action's script on `HEAD`, with what `action.yml` would set.
fn action(vault: &Sandbox, branch: &str, before: &str, inputs: &[(&str, &str)]) -> Ran {
    let mut command = vault.program("bash");
    command.arg(ACTION).envs([
        ("INPUT_BINARY", BINARY),
        ("INPUT_FAIL_ON", "degraded"),
        ("DEFAULT_BRANCH", "main"),
        ("GITHUB_REF", &format!("refs/heads/{branch}")),
        ("BEFORE", before),
        ("AFTER", "HEAD"),
    ]);
    Ran::of(command.envs(inputs.iter().copied()))
}

#[test]
fn the_action_finds_a_loss_however_the_commits_arrived() {
    let vault = with_remote();
    vault.git(&["push", "--quiet", "origin", "main"]);
    let gone = ZERO.replace('0', "1");
    let events = [
        ("main", "origin/main"),
        ("new", ZERO),
        ("new", &gone),
        ("main", ZERO),
    ];
    for (branch, before) in events {
        assert_eq!(action(&vault, branch, before, &[]).code, 0);
    }
    lose_an_entry(&vault);
    for (branch, before) in events {
        let ran = action(&vault, branch, before, &[]);
        assert_eq!(ran.code, 1, "{ran:?}");
        assert!(
            ran.stdout.contains("title=memvet history-rewrite"),
            "{ran:?}"
        );
    }
    assert_eq!(action(&vault, "main", "HEAD~", &[]).code, 0);
    assert_eq!(action(&vault, "main", "", &[]).code, 0);
    assert_eq!(
        action(&vault, "main", "", &[("INPUT_RANGE", "HEAD~2..")]).code,
        1
    );
}

#[test]
fn the_action_fails_on_the_verdict_that_was_asked_for() {
    let text = format!("{MEMORY}- 2026-03-08: See [[Nowhere]].\n");
    let vault = Sandbox::committed(&[("my $vault/MEMORY.md", &text)]);
    for (level, code) in [("degraded", 1), ("breach", 0), ("never", 0), ("other", 3)] {
        let inputs = [("INPUT_VAULT", "my $vault"), ("INPUT_FAIL_ON", level)];
        assert_eq!(action(&vault, "main", ZERO, &inputs).code, code, "{level}");
    }
}

#[test]
fn the_action_takes_an_approval_at_its_word_only_if_told_to() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let shorter = MEMORY.replace("- 2026-03-06: The shed is green.\n", "");
    vault.write("MEMORY.md", shorter);
    vault
        .by_person(&["accept", "--reason", "It is gone."])
        .applied();
    for (trust, code) in [("", 1), ("false", 1), ("true", 0), ("yes", 3)] {
        let ran = action(&vault, "main", "HEAD~", &[("INPUT_TRUST_APPROVALS", trust)]);
        assert_eq!(ran.code, code, "{trust}: {ran:?}");
    }
}

#[test]
fn the_action_asks_for_the_history_that_a_shallow_clone_lacks() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    lose_an_entry(&vault);
    vault.write(".git/shallow", vault.git(&["rev-parse", "HEAD"]));
    let ran = action(&vault, "main", ZERO, &[]);
    assert_eq!(ran.code, 3);
    assert!(ran.stdout.contains("fetch-depth: 0"), "{ran:?}");
}
