//! Settling conflicts, and the list of what needs a person.

use serde_json::{Value, json};

use super::{column, id};
use crate::ledger::{JUNE, vault};
use crate::sandbox::Sandbox;

fn keep(vault: &Sandbox, day: &str, text: &str, entity: &str) -> String {
    let memory = id(vault.on(day, &["remember", text, "--entity", entity]));
    vault.on(day, &["promote", &memory, "working"]).applied();
    memory
}

fn open(vault: &Sandbox) -> Value {
    vault.by_agent(&["conflicts"]).data()["conflicts"].take()
}

#[test]
fn keeping_a_side_supersedes_the_other_and_the_ruling_is_a_precedent() {
    let vault = vault();
    let [old, new] = ["Deadline: 2027-03-15", "Deadline: 2027-04-01"]
        .map(|it| keep(&vault, "2026-11-01", it, "shed"));
    let conflict = column(&open(&vault), "id").remove(0);
    assert_eq!(
        vault
            .by_agent(&["read", &format!("Agent/Memory/{old}.md")])
            .data()["standing"],
        "contested"
    );
    assert_eq!(
        vault
            .by_person(&["conflicts", "resolve", &conflict, "--keep", "MEMORY.md:3"])
            .error(),
        "NOT_FOUND"
    );
    let resolve = [
        "conflicts",
        "resolve",
        &conflict,
        "--keep",
        &new,
        "--kind",
        "corrected",
        "--reason",
        "The builder wrote.",
    ];
    let txn = vault.by_person(&resolve).applied();
    let note = format!("Agent/Memory/{old}.md");
    assert!(
        vault
            .run(&["read", &note])
            .stdout
            .ends_with(&format!("note: this note is superseded by {new}\n"))
    );
    assert_eq!(
        column(
            &vault.by_agent(&["links", &note]).data()["outbound"],
            "kind"
        ),
        ["successor"]
    );
    vault.by_person(&["undo", &txn]).applied();
    assert_eq!(column(&open(&vault), "id"), [&*conflict]);
    vault.by_person(&resolve).applied();
    for budget in ["Budget: $100", "Budget: $200"] {
        keep(&vault, "2026-11-02", budget, "shed");
    }
    let earlier = &open(&vault)[0]["precedents"][0];
    assert_eq!(
        ["kind", "kept", "reason"].map(|key| &earlier[key]),
        ["corrected", "Deadline: 2027-04-01", "The builder wrote."]
    );
}

#[test]
fn a_dispute_is_one_write_and_either_side_can_win_it() {
    for (side, stands) in [
        ("MEMORY.md:3", "The shed is green."),
        ("b", "We tore the hut down."),
    ] {
        let vault = vault();
        vault
            .by_agent(&[
                "remember",
                "We tore the hut down.",
                "--disputes",
                "MEMORY.md:3",
            ])
            .applied();
        assert_eq!(
            column(&vault.by_agent(&["log"]).data()["transactions"], "op"),
            ["remember", "init"]
        );
        assert_eq!(
            vault.by_agent(&["read", "MEMORY.md"]).data()["standing"],
            "contested"
        );
        let conflict = column(&open(&vault), "id").remove(0);
        vault
            .by_person(&["conflicts", "resolve", &conflict, "--keep", side])
            .applied();
        let hits = vault.by_agent(&["recall", "shed hut"]).data()["memories"].take();
        assert_eq!(
            (&hits[0]["content"], &hits[0]["standing"]),
            (&json!(stands), &json!("current"))
        );
        assert!(!column(&hits, "standing")[1..].contains(&"current".to_owned()));
    }
}

#[test]
fn the_oldest_and_the_most_depended_on_come_first_in_conflicts_and_in_sweep() {
    let vault = vault();
    let mut last = String::new();
    for (day, entity) in [
        ("2026-11-30", "wall"),
        ("2026-08-01", "pond"),
        ("2026-11-29", "gate"),
        ("2026-11-30", "roof"),
    ] {
        keep(&vault, day, "Budget: $100", entity);
        last = keep(&vault, day, "Budget: $200", entity);
    }
    vault
        .by_agent(&["distill", "Slates are affordable.", "--from", &last])
        .applied();
    assert_eq!(
        column(&open(&vault), "entity"),
        ["pond", "roof", "gate", "wall"]
    );
    assert_eq!(
        (&open(&vault)[0]["ageDays"], &open(&vault)[1]["dependants"]),
        (&json!(122), &json!(1))
    );
    let inbound = vault
        .by_agent(&["links", &format!("Agent/Memory/{last}.md")])
        .data()["inbound"]
        .take();
    assert_eq!(column(&inbound, "kind"), ["source"]);
    vault.on("2026-10-15", &JUNE).queued();
    vault.write("MEMORY.md", "# Memory\n");
    let swept = vault.by_agent(&["sweep", "--limit", "6"]).data();
    assert_eq!(
        column(&swept["agenda"], "kind"),
        ["loss", "conflict", "stale", "stale", "proposal", "conflict"]
    );
    assert_eq!(swept["omitted"], 2);
    assert_eq!(
        vault.by_agent(&["sweep", "--ask"]).error(),
        "HUMAN_REQUIRED"
    );
    assert_eq!(vault.by_person(&["sweep", "--ask"]).error(), "INVALID_ARGS");
}

#[test]
fn recall_narrows_to_an_actor_or_a_session() {
    let vault = vault();
    vault
        .by_agent(&["add", "Keeps bees.", "--session", "s1"])
        .applied();
    vault.by_agent(&["remember", "The gate sticks."]).applied();
    vault
        .by_person(&["remember", "Hens lay at dawn."])
        .applied();
    assert_eq!(
        vault.recalled(&["--by", "scribe"]),
        ["Keeps bees.", "The gate sticks."]
    );
    assert_eq!(vault.recalled(&["--by", "s1"]), ["Keeps bees."]);
    assert_eq!(
        vault.recalled(&["--by", "owner"]),
        ["The shed is green.", "Hens lay at dawn."]
    );
}

#[test]
fn confidence_is_revised_alone_and_an_old_note_is_read_as_stale() {
    let vault = vault();
    let memory = id(vault.by_agent(&["remember", "The gate sticks."]));
    vault
        .by_agent(&["revise", &memory, "--confidence", "high"])
        .applied();
    assert_eq!(
        vault.by_agent(&["recall", "gate"]).data()["memories"][0]["confidence"],
        "high"
    );
    assert_eq!(
        vault
            .by_agent(&["revise", &memory, "--confidence", "high"])
            .data()["status"],
        "unchanged"
    );
    vault.refuses_agent(
        &["revise", "MEMORY.md:3", "--confidence", "low"],
        "INVALID_ARGS",
    );
    let read = vault
        .on(
            "2027-01-01",
            &["read", &format!("Agent/Memory/{memory}.md")],
        )
        .data();
    assert_eq!(
        (&read["standing"], &read["doubts"]),
        (
            &json!("stale"),
            &json!(["its time to live ended on 2026-12-15"])
        )
    );
}

#[test]
fn an_undated_conflict_is_as_old_as_its_commit_and_sweeps_command_settles_it() {
    let vault = Sandbox::started_on(
        "2026-08-01",
        &[
            (
                "MEMORY.md",
                "- The API port is 8080.\n- The API port is 9090.\n",
            ),
            super::PLAIN,
        ],
    );
    vault.by_person(&["init"]).data();
    let first = &vault.by_agent(&["sweep"]).data()["agenda"][0];
    assert_eq!(first["ageDays"], 122);
    let words = Vec::from_iter(first["next"].as_str().unwrap().split(' ').skip(1));
    vault.by_person(&words).applied();
    assert_eq!(vault.read("MEMORY.md"), "- The API port is 9090.\n");
}
