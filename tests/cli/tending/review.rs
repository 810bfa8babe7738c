//! Deciding many proposals, and undoing without an id.

use serde_json::json;

use super::column;
use crate::ledger::{MEMORY, PLAN, vault};
use crate::sandbox::Sandbox;

fn create(vault: &Sandbox, note: &str, session: &str) -> String {
    vault
        .by_agent(&[
            "propose",
            "create",
            note,
            "Text.",
            "--reason",
            "New.",
            "--session",
            session,
        ])
        .queued()
}

fn replace(vault: &Sandbox, old: &str, new: &str) -> String {
    vault
        .by_agent(&[
            "propose", "replace", "Plan.md", "--old", old, "--new", new, "--reason", "Better.",
        ])
        .queued()
}

fn waiting(vault: &Sandbox, more: &[&str]) -> Vec<String> {
    column(
        &vault.by_agent(&[&["pending"], more].concat()).data()["proposals"],
        "path",
    )
}

#[test]
fn approving_all_of_one_session_leaves_the_others() {
    let vault = vault();
    create(&vault, "Good.md", "good");
    let bad = create(&vault, "Bad.md", "bad");
    create(&vault, "Odd.md", "odd");
    assert_eq!(waiting(&vault, &["--session", "bad"]), ["Bad.md"]);
    assert_eq!(
        vault.by_agent(&["status", "--session", "bad"]).data()["pending"],
        1
    );
    assert_eq!(
        vault
            .by_person(&["approve", &bad, "--session", "good"])
            .error(),
        "NOT_FOUND"
    );
    vault
        .by_person(&["approve", "--all", "--session", "good"])
        .data();
    assert!(vault.path("Good.md").exists());
    vault
        .by_person(&["call", "approve", r#"{"all": true}"#, "--session", "none"])
        .data();
    assert_eq!(waiting(&vault, &[]), ["Bad.md", "Odd.md"]);
    assert_eq!(vault.by_person(&["reject"]).error(), "INVALID_ARGS");
    vault
        .by_person(&["reject", "--all", "--session", "bad"])
        .data();
    assert_eq!(waiting(&vault, &[]), ["Odd.md"]);
    vault.by_person(&["reject", "--all"]).data();
    assert!(waiting(&vault, &[]).is_empty() && !vault.path("Odd.md").exists());
}

#[test]
fn a_reading_that_a_session_cannot_narrow_says_so() {
    let ran = vault().run(&["recall", "shed", "--session", "s1"]);
    assert!(
        ran.stdout.contains("green") && ran.stderr.contains("does not narrow `recall`"),
        "{ran:?}"
    );
}

#[test]
fn a_limit_cuts_the_findings_and_not_the_verdict() {
    let vault = Sandbox::with(&[
        ("MEMORY.md", MEMORY),
        ("A.md", "[[One]]\n[[Two]]\n"),
        (".ledger/memvet.yaml", "profile: dated\n"),
    ]);
    let ran = vault.by_agent(&["check", "--limit", "0"]);
    assert_eq!(
        (ran.code, &ran.data()["findings"], &ran.data()["omitted"]),
        (1, &json!([]), &json!(2))
    );
}

#[test]
fn proposals_to_one_note_apply_together_unless_they_share_a_line() {
    let vault = vault();
    replace(&vault, "May", "June");
    replace(&vault, "liner", "pump");
    let rival = replace(&vault, "pond", "well");
    vault
        .by_agent(&["propose", "move", "Plan.md", "Old/", "--reason", "Done."])
        .queued();
    replace(&vault, "# Plan", "# The plan");
    let batch = vault.by_person(&["approve", "--all"]).data();
    assert_eq!(column(&batch["failed"], "id"), [rival]);
    assert_eq!(
        vault.read("Old/Plan.md"),
        "# The plan\n\nDig the pond in June.\nBuy the pump first.\n"
    );
    vault.assert_nothing_left_over();
}

#[test]
fn a_batch_excuses_no_edit_by_hand_and_deletes_nothing_that_it_just_changed() {
    let vault = vault();
    replace(&vault, "May", "June");
    vault.write("Plan.md", format!("{PLAN}Hire a digger.\n"));
    replace(&vault, "liner", "pump");
    vault
        .by_agent(&["propose", "delete", "Plan.md", "--reason", "Old."])
        .queued();
    let batch = vault.by_person(&["approve", "--all"]).data();
    assert_eq!(batch["failed"].as_array().unwrap().len(), 2);
    assert_eq!(
        vault.read("Plan.md"),
        PLAN.replace("liner", "pump") + "Hire a digger.\n"
    );
}

#[test]
fn a_stale_move_or_deletion_is_rebased() {
    let vault = vault();
    let moved = vault
        .by_agent(&["propose", "move", "Plan.md", "Pond.md", "--reason", "Name."])
        .queued();
    vault.write("Plan.md", "Later words.\n");
    vault.write("Index.md", "[[Plan]]\n");
    assert_eq!(vault.by_person(&["approve", &moved]).error(), "STALE_HASH");
    vault.by_person(&["approve", &moved, "--rebase"]).applied();
    assert_eq!(
        [vault.read("Pond.md"), vault.read("Index.md")],
        ["Later words.\n", "[[Pond]]\n"]
    );
    let deleted = vault
        .by_agent(&["propose", "delete", "Pond.md", "--reason", "Old."])
        .queued();
    vault.write("Pond.md", "Last words.\n");
    assert_eq!(
        vault.by_agent(&["pending", &deleted]).data()["proposals"][0]["canRebase"],
        true
    );
    vault
        .by_person(&["approve", &deleted, "--rebase"])
        .applied();
    vault.by_person(&["undo", "last"]).applied();
    assert_eq!(vault.read("Pond.md"), "Last words.\n");
}

#[test]
fn invisible_characters_are_spelled_out_in_every_diff_and_emoji_are_not() {
    let vault = vault();
    let text = "Ju\u{200b}ne\u{e0068} ❤\u{fe0f}\u{fe0f}";
    let proposal = replace(&vault, "May", text);
    vault.by_agent(&["add", text]).applied();
    for asked in [&["pending", &proposal][..], &["diff"]] {
        let shown = vault.run(asked).stdout;
        assert!(
            shown.contains("Ju\\u{200b}ne\\u{e0068} ❤\u{fe0f}\\u{fe0f}"),
            "{shown}"
        );
        assert!(
            !vault
                .by_agent(asked)
                .stdout
                .contains(['\u{200b}', '\u{e0068}'])
        );
    }
}

#[test]
fn undo_last_steps_back_and_an_agents_stays_in_its_session() {
    let vault = vault();
    for (fact, session) in [
        ("Keeps bees.", "a"),
        ("Mows on Fridays.", "a"),
        ("Hens lay at dawn.", "b"),
    ] {
        vault
            .by_agent(&["add", fact, "--session", session])
            .applied();
    }
    vault
        .by_agent(&["undo", "last", "--session", "a"])
        .applied();
    assert!(!vault.read("MEMORY.md").contains("Mows") && vault.read("MEMORY.md").contains("Hens"));
    vault.refuses_agent(&["undo", "last"], "NOT_FOUND");
    (0..2).for_each(|_| _ = vault.by_person(&["undo", "last"]).applied());
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
    assert_eq!(vault.by_person(&["undo", "last"]).error(), "NOT_FOUND");
}

#[test]
fn a_partial_undo_lists_what_it_left() {
    let vault = vault();
    let [free, blocked] = ["Keeps bees.", "Mows on Fridays."]
        .map(|fact| vault.by_agent(&["add", fact, "--session", "a"]).applied());
    vault.edit("MEMORY.md", "Fridays", "Mondays");
    vault.commit("By hand");
    let whole = vault.by_person(&["undo", "session:a"]);
    assert!(whole.error() == "REVERT_CONFLICT" && whole.stdout.contains("--partial"));
    let part = vault.by_person(&["undo", "session:a", "--partial"]).data();
    assert_eq!(
        (&part["undoes"], column(&part["left"], "id")),
        (&json!([free]), vec![blocked])
    );
    assert_eq!(
        vault.read("MEMORY.md"),
        format!("{MEMORY}- 2026-12-01: Mows on Mondays.\n")
    );
}
