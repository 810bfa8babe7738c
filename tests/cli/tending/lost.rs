//! Finding a line that went long ago, and bringing it back.

use super::{PLAIN, RULES, column, id};
use crate::sandbox::Sandbox;

/// The health section went in September, and the port changed in October.
fn tidied() -> Sandbox {
    let vault = Sandbox::started_on("2026-08-07", &[("MEMORY.md", RULES), PLAIN]);
    vault.edit(
        "MEMORY.md",
        "## Health\n\n- Allergic to peanuts.\n- Runs on Sundays.\n\n",
        "",
    );
    vault.commit_on("2026-09-01", "Bo");
    vault.edit("MEMORY.md", "8080", "9090");
    vault.commit_on("2026-10-01", "Ada");
    vault
}

#[cfg(unix)]
#[test]
fn the_command_that_search_prints_brings_back_that_line_alone() {
    let vault = tidied();
    assert_eq!(vault.run(&["search", "PEANUTS"]).stdout, "no matches\n");
    let found = vault.by_agent(&["search", "--history", "PEANUTS"]).data()["matches"].take();
    assert_eq!(column(&found, "removed"), ["2026-09-01T12:00:00.000Z"]);
    assert_eq!(column(&found, "actor"), ["Bo"]);
    let mut shell = vault.program("sh");
    shell
        .args(["-c", &column(&found, "restore")[0]])
        .env("PATH", crate::sandbox::path_with_binary());
    assert_eq!(crate::sandbox::Ran::of(&mut shell).code, 0);
    assert_eq!(
        vault.read("MEMORY.md"),
        RULES
            .replace("- Runs on Sundays.\n", "")
            .replace("8080", "9090")
    );
    let found = vault.by_agent(&["search", "--history", "peanuts"]).data()["matches"].take();
    assert_eq!(column(&found, "removed"), ["-"]);
}

#[test]
fn old_wordings_are_found_and_paged_with_the_present_ones() {
    let vault = tidied();
    let found = |more: &[&str]| {
        vault
            .by_agent(&[&["search", "--history", "port:"], more].concat())
            .data()
    };
    assert_eq!(
        column(&found(&[])["matches"], "snippet"),
        ["- Port: 8080", "- Port: 9090"]
    );
    assert_eq!(found(&["--limit", "1"])["omitted"], 1);
    assert_eq!(
        column(&found(&["--offset", "1"])["matches"], "snippet"),
        ["- Port: 9090"]
    );
}

#[test]
fn a_line_that_only_a_snapshot_held_comes_back_by_its_words() {
    let vault = Sandbox::with(&[("MEMORY.md", &RULES.replace('\n', "\r\n")), PLAIN]);
    vault.on("2026-09-01", &["snapshot"]).data();
    vault.edit("MEMORY.md", "- Allergic to peanuts.\r\n", "");
    vault.on("2026-09-02", &["snapshot"]).data();
    assert_eq!(
        vault.by_agent(&["restore", "--match", "walnuts"]).error(),
        "NOT_FOUND"
    );
    vault.by_agent(&["restore", "--match", "peanuts"]).applied();
    assert_eq!(vault.read("MEMORY.md"), RULES.replace('\n', "\r\n"));
}

#[test]
fn restore_takes_a_date_and_a_dry_run_only_shows_and_warns() {
    let vault = tidied();
    vault.write(PLAIN.0, "profile: plain\nbudget: {load_lines: 12}\n");
    let before = vault.git_state();
    let shown = vault
        .by_agent(&["restore", "--from", "2026-08-31", "--dry-run"])
        .data();
    assert!(
        shown["diff"]
            .as_str()
            .unwrap()
            .contains("+- Allergic to peanuts."),
        "{shown}"
    );
    assert_eq!(column(&shown["warnings"], "rule"), ["unloaded"]);
    assert_eq!(vault.git_state(), before);
    assert_eq!(
        vault.by_agent(&["snapshot", "--list"]).data()["snapshots"],
        serde_json::json!([])
    );
    assert_eq!(
        vault.by_agent(&["restore", "--from", "2026-01-01"]).error(),
        "NOT_FOUND"
    );
    let done = vault.run(&["restore", "--from", "2026-08-31"]).stdout;
    assert!(
        done.contains("advice[unloaded]") && vault.read("MEMORY.md").contains("peanuts"),
        "{done}"
    );
}

#[test]
fn a_memory_that_was_deleted_many_commits_ago_is_found() {
    let vault = Sandbox::initialised(&[("MEMORY.md", RULES), PLAIN]);
    let memory = id(vault.by_agent(&["remember", "The gate code is on the fridge."]));
    let note = format!("Agent/Memory/{memory}.md");
    let text = vault.read(&note);
    vault.git(&["rm", "-q", "MEMORY.md", &note]);
    (0..5).for_each(|_| vault.commit("Later"));
    // A fresh clone has no snapshot.
    std::fs::remove_dir_all(vault.path("../home/.local")).ok();
    vault.by_agent(&["restore", &memory]).data();
    assert_eq!(vault.read(&note), text);
    vault.by_agent(&["restore"]).data();
    assert_eq!(vault.read("MEMORY.md"), RULES);
}
