//! What a release stored opens, whole, in every later one. `tests/releases/` holds what each wrote,
//! and is never edited.

#[cfg(unix)]
mod v0_2;

use std::fs::File;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

fn import(vault: &Sandbox, git_dir: &Path, stream: &str) {
    let stream = File::open(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/releases")
            .join(stream),
    )
    .unwrap();
    let ran = Ran::of(
        vault
            .program("git")
            .arg("--git-dir")
            .arg(git_dir)
            .args(["fast-import", "--quiet", "--force"])
            .stdin(stream),
    );
    assert_eq!(ran.code, 0, "{ran:?}");
}

fn vault_of_0_1() -> Sandbox {
    let vault = Sandbox::with(&[]);
    vault.git(&["init", "--quiet", "--initial-branch=main"]);
    import(&vault, &vault.path(".git"), "0.1/history.txt");
    vault.git(&["reset", "--quiet", "--hard"]);
    vault
}

fn column(rows: &Value, key: &str) -> String {
    let cells = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].as_str().unwrap_or("-"));
    cells.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_history_of_0_1_has_every_transaction_and_trailer() {
    let vault = vault_of_0_1();
    let log = vault.run(&["log", "--json"]).data()["transactions"].take();
    assert_eq!(
        column(&log, "op"),
        "forget remember conflict remember conflict promote remember promote remember distill promote \
         remember promote remember promote promote remember reject replace append undo add add baseline init"
    );
    let approved = log
        .as_array()
        .unwrap()
        .iter()
        .find(|one| one["op"] == "replace")
        .unwrap();
    assert_eq!(
        (&approved["actor"], &approved["approvedBy"]),
        (&json!("gardener-bot"), &json!("Owner"))
    );
    assert_eq!(column(&log, "status").matches("reverted").count(), 1);
    let trailers = vault.git(&["log", "--format=%(trailers:only,keyonly)"]);
    for key in "Txn Op Actor Session Patch Proposal Approved-By Undoes Memory Entity".split(' ') {
        assert!(trailers.contains(&format!("Ledger-{key}\n")), "{key}");
    }
    assert_eq!(
        vault
            .run(&["undo", approved["id"].as_str().unwrap(), "--yes", "--json"])
            .data()["status"],
        "applied"
    );
    assert!(vault.read("Plan.md").contains("May"));
}

#[test]
fn the_proposals_of_0_1_still_apply() {
    let vault = vault_of_0_1();
    let proposals = vault.run(&["pending", "--json"]).data()["proposals"].take();
    assert_eq!(column(&proposals, "op"), "create replace");
    assert_eq!(
        vault.run(&["approve", "--all", "--yes", "--json"]).data()["failed"],
        json!([])
    );
    assert_eq!(vault.read("Pond.md"), "Dig in autumn.");
}

#[test]
fn the_baseline_decisions_and_memories_of_0_1_still_hold() {
    let vault = vault_of_0_1();
    let report = vault.run(&["check", "--json"]).data();
    assert_eq!(
        (&report["verdict"], &report["baselined"]),
        (&json!("healthy"), &json!(2))
    );
    let conflicts = vault.run(&["conflicts", "--json"]).data()["conflicts"].take();
    assert_eq!(column(&conflicts, "kind"), "logged");
    let recalled = vault.run(&["recall", "--entity", "shed", "--json"]).data()["memories"].take();
    assert_eq!(
        column(&recalled, "standing"),
        "current current current superseded"
    );
}

#[test]
fn a_snapshot_of_0_1_is_still_restored() {
    let vault = Sandbox::with(&[("MEMORY.md", "")]);
    // A snapshot store is named after the vault's path, which taking one finds out.
    vault.run(&["snapshot", "--json"]).data();
    let store = vault
        .path("../home/.local/share/memvet/snapshots")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    import(&vault, &store.path(), "0.1/snapshots.txt");
    // That release kept neither identities nor checkpoints.
    vault.succeeds("cd ../home/.local/share/memvet && rm -r vaults snapshots/*/known");
    assert_eq!(vault.run(&["guard", "--worktree"]).code, 1);
    vault.succeeds("cd .. && mv vault moved && mkdir vault");
    vault.run(&["restore", "-C", "../moved", "--json"]).data();
    assert!(
        vault
            .read("../moved/MEMORY.md")
            .contains("The shed is green.")
    );
}

#[test]
fn an_external_history_of_0_1_is_listed_restored_from_and_undone() {
    const HISTORY: &str = "../home/.local/share/memvet/histories/vault_0bedce406d56e79b.git";
    let vault = Sandbox::with(&[]);
    vault.git(&["init", "--bare", "--initial-branch=main", HISTORY]);
    import(&vault, &vault.path(HISTORY), "0.1-external/history.txt");
    vault.succeeds(&format!("git --git-dir {HISTORY} archive main | tar x"));
    let log = vault.run(&["log", "--json"]).data()["transactions"].take();
    assert_eq!(column(&log, "op"), "add init add");
    let memory = vault.read("MEMORY.md");
    vault.write("MEMORY.md", "");
    vault.by_agent(&["restore"]).applied();
    assert_eq!(vault.read("MEMORY.md"), memory);
    vault
        .by_person(&["undo", log[2]["id"].as_str().unwrap()])
        .applied();
    assert!(!vault.read("MEMORY.md").contains("The gate sticks"));
}
