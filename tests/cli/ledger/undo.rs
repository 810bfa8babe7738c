//! Undo takes back a transaction's own lines, and nobody else's.

use super::{FILES, JUNE, MEMORY, PLAN, vault};
use crate::sandbox::Sandbox;

const PUMP: [&str; 2] = ["add", "The pond pump is solar."];
const TOMATOES: [&str; 2] = ["add", "Tomatoes go in after the frost."];

#[test]
fn undoing_an_add_keeps_the_entry_after_it_with_or_without_init() {
    for vault in [vault(), Sandbox::with(&FILES)] {
        let first = vault.by_agent(&PUMP).applied();
        vault.by_agent(&TOMATOES).applied();
        vault.by_agent(&["undo", &first]).applied();
        assert_eq!(
            vault.read("MEMORY.md"),
            format!("{MEMORY}- 2026-12-01: Tomatoes go in after the frost.\n")
        );
    }
}

#[test]
fn uncommitted_edits_from_before_and_after_survive_an_undo() {
    let vault = vault();
    let (before, after) = (
        "- 2026-04-01: Bees swarm in spring.\n",
        "- 2026-04-02: Mow on Fridays.\n",
    );
    vault.write("MEMORY.md", format!("{MEMORY}{before}"));
    let txn = vault.by_agent(&PUMP).applied();
    vault.write("MEMORY.md", vault.read("MEMORY.md") + after);
    vault.by_agent(&["undo", &txn]).applied();
    assert_eq!(vault.read("MEMORY.md"), format!("{MEMORY}{before}{after}"));
    vault.assert_nothing_left_over();
}

#[test]
fn an_edit_of_the_next_line_is_kept_and_one_of_the_same_line_is_a_conflict() {
    let vault = vault();
    let txn = vault
        .by_person(&["approve", &vault.by_agent(&JUNE).queued()])
        .applied();
    let edited = vault.read("Plan.md").replace("liner", "spade");
    vault.write("Plan.md", edited.replace("June", "late June"));
    let before = vault.git_state();
    assert_eq!(vault.by_person(&["undo", &txn]).error(), "REVERT_CONFLICT");
    assert_eq!(vault.git_state(), before);
    vault.write("Plan.md", edited);
    vault.commit("Spade");
    vault.by_person(&["undo", &txn]).applied();
    assert_eq!(vault.read("Plan.md"), PLAN.replace("liner", "spade"));
}

#[test]
fn a_session_is_undone_whole_or_not_at_all() {
    let vault = vault();
    vault.by_agent(&PUMP).applied();
    vault
        .by_agent(&["append", "Agent/Log.md", "Fed the fish."])
        .applied();
    vault.by_agent(&TOMATOES).applied();
    let (written, undo) = (
        vault.read("MEMORY.md"),
        ["undo", "session:scribe-2026-12-01"],
    );
    vault.write("MEMORY.md", written.replace("solar", "electric"));
    vault.refuses_agent(&undo, "REVERT_CONFLICT");
    vault.write("MEMORY.md", &written);
    let undone = vault.by_agent(&undo).applied();
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
    assert!(!vault.path("Agent").exists());
    vault.refuses_agent(&undo, "ALREADY_REVERTED");
    vault.by_agent(&["undo", &undone]).applied();
    assert_eq!(vault.read("MEMORY.md"), written);
    assert_eq!(vault.read("Agent/Log.md"), "Fed the fish.\n");
}

#[test]
fn a_redo_never_carries_one_notes_edits_into_another() {
    let vault = vault();
    let delete = vault
        .by_agent(&["propose", "delete", "Plan.md", "--reason", "Done."])
        .queued();
    vault.by_person(&["approve", &delete]).applied();
    vault
        .by_agent(&["append", "Agent/Log.md", "Fed the fish."])
        .applied();
    let undone = vault
        .by_person(&["undo", "session:scribe-2026-12-01"])
        .applied();
    vault.write("Plan.md", format!("{PLAN}Hire a digger.\n"));
    vault.by_person(&["undo", &undone]).applied();
    assert_eq!(vault.read("Agent/Log.md"), "Fed the fish.\n");
    assert_eq!(vault.read("Plan.md"), "Hire a digger.\n");
}

#[test]
fn an_amended_transaction_is_not_undone_but_a_rebased_one_is() {
    let vault = vault();
    let rebased = vault.by_agent(&PUMP).applied();
    vault.git(&["rebase", "--quiet", "--force-rebase", "HEAD~"]);
    let amended = vault.by_agent(&TOMATOES).applied();
    vault.write("Plan.md", format!("{PLAN}Hire a digger.\n"));
    vault.git(&[
        "commit",
        "--quiet",
        "--all",
        "--amend",
        "--no-edit",
        "--no-verify",
    ]);
    let refusal = vault.refuses_agent(&["undo", &amended], "NOT_FOUND");
    assert!(refusal.stdout.contains("amended"));
    vault.by_agent(&["undo", &rebased]).applied();
    vault.refuses_agent(&["undo", &rebased], "ALREADY_REVERTED");
}

#[test]
fn an_agent_undoes_only_its_own_unapproved_writes() {
    let vault = vault();
    let approved = vault
        .by_person(&["approve", &vault.by_agent(&JUNE).queued()])
        .applied();
    let others = vault
        .by_agent(&["add", "Mow on Fridays.", "--session", "other"])
        .applied();
    let written = (vault.read("MEMORY.md"), vault.read("Plan.md"));
    let waiting = [&approved, &others].map(|txn| vault.by_agent(&["undo", txn, "--yes"]).queued());
    assert_eq!((vault.read("MEMORY.md"), vault.read("Plan.md")), written);
    vault.by_person(&["approve", &waiting[0]]).applied();
    // Doing what a proposal asks for closes it.
    vault.by_person(&["undo", &others]).applied();
    assert_eq!(
        vault.by_person(&["approve", &waiting[1]]).error(),
        "NOT_FOUND"
    );
    assert_eq!(
        [vault.read("MEMORY.md"), vault.read("Plan.md")],
        [MEMORY, PLAN]
    );
}

#[test]
fn undoing_the_deletion_of_an_untracked_note_brings_back_its_bytes() {
    let (vault, bytes) = (vault(), "\u{feff}Never committed.\r\nNo end");
    vault.write("Loose.md", bytes);
    let delete = vault
        .by_agent(&["propose", "delete", "Loose.md", "--reason", "Old."])
        .queued();
    let txn = vault.by_person(&["approve", &delete]).applied();
    assert!(!vault.path("Loose.md").exists());
    vault.by_person(&["undo", &txn]).applied();
    assert_eq!(vault.read("Loose.md"), bytes);
}

#[test]
fn undoing_a_creation_keeps_what_was_written_there_since() {
    let vault = vault();
    let txn = vault
        .by_agent(&["append", "Agent/Log.md", "Fed the fish."])
        .applied();
    vault.write("Agent/Log.md", "Fed the fish.\nOne is ill.\n");
    vault.by_agent(&["undo", &txn]).applied();
    assert_eq!(vault.read("Agent/Log.md"), "One is ill.\n");
}

#[test]
fn a_write_never_commits_a_loss_that_lay_on_disk() {
    let vault = vault();
    vault.write("MEMORY.md", "# Memory\n");
    vault.refuses_agent(&PUMP, "MEMORY_LOSS");
    vault.write("MEMORY-Archive.md", MEMORY);
    vault.by_agent(&PUMP).applied();
    vault.assert_nothing_left_over();
}

#[test]
fn the_reply_names_what_was_undone_and_the_way_back() {
    let vault = vault();
    let txn = vault.by_person(&PUMP).applied();
    let said = vault.run(&["undo", &txn]).stdout;
    let undo = vault.git(&["log", "-1", "--format=%(trailers:key=Ledger-Txn,valueonly)"]);
    let undo = undo.trim();
    assert_eq!(
        said,
        format!("undone: {txn} ({undo})\nhelp: `memvet undo {undo}` brings it back\n")
    );
}

#[test]
fn a_session_with_an_amended_transaction_is_not_undone_in_part() {
    let vault = Sandbox::initialised(&[("MEMORY.md", "- 2026-03-06: The shed is green.\n")]);
    for text in ["The pond pump is solar.", "Tomatoes go in after the frost."] {
        vault
            .run(&["add", text, "--session", "s1", "--json"])
            .data();
    }
    vault.write("Plan.md", "Sow in May.\n");
    vault.git(&["add", "Plan.md"]);
    vault.git(&["commit", "--amend", "--no-edit"]);
    let before = vault.read("MEMORY.md");
    assert_eq!(
        vault
            .run(&["undo", "session:s1", "--yes", "--json"])
            .error(),
        "REVERT_CONFLICT"
    );
    assert_eq!(vault.read("MEMORY.md"), before);
}
