//! The baseline, and ignore comments.

use crate::sandbox::{Ran, Sandbox};

const KILN: &str = "- 2026-03-06: The kiln is fired on Mondays.";
const IGNORE: &str = "<!-- memvet: ignore duplicate -->";

fn findings(memory: &str) -> Vec<String> {
    Sandbox::with(&[("MEMORY.md", memory)]).findings()
}

#[test]
fn the_baseline_outlasts_moved_and_rewrapped_lines_and_lets_new_findings_through() {
    let vault = Sandbox::with(&[("MEMORY.md", "- The shed is green.\n- See [[Gone]].\n")]);
    assert_eq!(
        vault.run(&["baseline", "--yes", "--json"]).data()["recorded"],
        3
    );
    let moved = "# Memory\r\n\r\n* See [[Gone]].\r\n* The shed\r\n  is green.\r\n";
    vault.write("MEMORY.md", moved);
    let ran = vault.run(&["check", "--json"]);
    assert_eq!(ran.code, 0);
    assert_eq!(ran.data()["baselined"], 3);
    vault.write("MEMORY.md", format!("{moved}* The gate squeaks.\r\n"));
    assert_eq!(vault.findings(), ["undated MEMORY.md:6"]);
}

#[test]
fn one_more_copy_of_a_baselined_duplicate_is_new() {
    let vault = Sandbox::with(&[("MEMORY.md", &format!("{KILN}\n{KILN}\n"))]);
    vault.run(&["baseline", "--yes"]);
    assert_eq!(vault.findings(), [""; 0]);
    vault.write("MEMORY.md", format!("{KILN}\n{KILN}\n{KILN}\n"));
    assert_eq!(vault.findings(), ["duplicate MEMORY.md:2"]);
}

#[test]
fn only_a_person_records_a_baseline() {
    let vault = Sandbox::with(&[("MEMORY.md", "- The shed is green.\n")]);
    let mut command = vault.command(&["baseline", "--yes", "--json"]);
    assert_eq!(
        Ran::of(command.env("MEMVET_AGENT", "bot")).error(),
        "HUMAN_REQUIRED"
    );
    assert_eq!(vault.run(&["baseline"]).code, 1);
    assert!(!vault.path(".ledger").exists());
}

#[test]
fn a_damaged_baseline_is_an_error() {
    let vault = Sandbox::with(&[("MEMORY.md", KILN), (".ledger/baseline", "<<<<<<< HEAD\n")]);
    let ran = vault.run(&["check"]);
    assert_eq!(ran.code, 3);
    assert!(ran.stderr.contains(".ledger/baseline:1"), "{ran:?}");
}

#[test]
fn a_comment_in_or_above_either_entry_silences_a_pair() {
    let block = "The kiln is fired\non Mondays.";
    for memory in [
        format!("{KILN}\n{KILN} {IGNORE}"),
        format!("{KILN} {IGNORE}\n{KILN}"),
        format!("{KILN}\n{KILN}\n  {IGNORE}"),
        format!("{KILN}\n{IGNORE}\n{KILN}"),
        format!("{KILN}\n{IGNORE}\n<!-- memvet: ignore similar -->\n{KILN}"),
        format!("{block}\n§\n{block} {IGNORE}"),
        format!("{block}\n§\n{IGNORE}\n{block}"),
    ] {
        assert_eq!(findings(&memory), [""; 0], "{memory}");
    }
}

#[test]
fn a_comment_silences_only_its_own_rule_and_place() {
    let link = "[[Gone]] <!-- memvet: ignore dead-link -->";
    assert_eq!(
        findings(&format!("{link}\n[[Gone]] {IGNORE}")),
        ["dead-link MEMORY.md:2"]
    );
    assert_eq!(
        findings(&format!("{KILN} {IGNORE}\n{KILN}\n{KILN}")),
        ["duplicate MEMORY.md:3"]
    );
}

#[test]
fn a_comment_anywhere_silences_a_rule_about_the_whole_note() {
    let daily = (
        "01_Daily/week 10.md",
        "# Week 10\n\n<!-- memvet: ignore note-name -->\nRain.",
    );
    assert_eq!(
        Sandbox::with(&[("MEMORY.md", KILN), daily]).findings(),
        [""; 0]
    );
}

#[test]
fn no_comment_silences_dates_or_secrets() {
    let comment = "<!-- memvet: ignore undated, bad-date, secret -->";
    let key = format!("ghp_{}", "a1B2".repeat(9));
    assert_eq!(
        findings(&format!("- Clay. {comment}\n- 2026-02-30: {key} {comment}")),
        [
            "bad-date MEMORY.md:2",
            "undated MEMORY.md:1",
            "secret MEMORY.md:2"
        ]
    );
}
