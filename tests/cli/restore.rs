//! `snapshot`, `guard --worktree` and `restore`.

use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory\n\n## Garden\n\n- 2026-03-06: The shed is green.\n- 2026-03-07: Tomatoes go in after the last frost.\n";
const NEW: &str = "- 2026-04-01: The pond pump was replaced.\n";

#[test]
fn a_wipe_without_git_is_noticed_and_undone_and_the_new_entry_stays() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    assert_eq!(
        vault.run(&["snapshot", "--json"]).data()["status"],
        "applied"
    );
    assert_eq!(
        vault.run(&["snapshot", "--json"]).data()["status"],
        "unchanged"
    );
    vault.write("MEMORY.md", NEW);
    assert_eq!(vault.run(&["snapshot", "--json"]).data()["passed"], false);
    assert_eq!(vault.run(&["guard", "--worktree"]).code, 1);
    assert_eq!(vault.run(&["restore"]).code, 0);
    assert_eq!(vault.read("MEMORY.md"), format!("{MEMORY}{NEW}"));
    assert_eq!(vault.run(&["guard", "--worktree"]).code, 0);
}

#[test]
fn a_committed_loss_comes_back_from_an_earlier_commit() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    vault.write("MEMORY.md", NEW);
    vault.commit("Tidy");
    let range = vault.run(&["guard", "--range", "HEAD~..HEAD", "--json"]);
    assert_eq!(
        range.findings(),
        ["history-rewrite MEMORY.md:5", "history-rewrite MEMORY.md:6"]
    );
    assert_eq!(vault.run(&["restore", "--from", "HEAD~"]).code, 0);
    assert_eq!(vault.read("MEMORY.md"), format!("{MEMORY}{NEW}"));
}
