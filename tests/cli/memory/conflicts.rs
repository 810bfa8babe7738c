//! Conflicts between memories and entries: found, logged, and closed.

use super::steps::{Story, file, note, text};
use crate::sandbox::Sandbox;

const OLD: &str = "Deadline: 2027-03-15";
const NEW: &str = "Deadline: 2027-04-01";

#[test]
fn a_second_deadline_is_written_named_and_contested() {
    let story = Story::new();
    let first = story.working(OLD, "greenhouse");
    let reply = story.write_is("applied", &["remember", NEW, "--entity", "Greenhouse"]);
    let [conflict] = &story.conflicts()[..] else {
        panic!("not one conflict")
    };
    assert_eq!(reply["warnings"][0]["rule"], "conflict");
    let message = text(&reply["warnings"][0]["message"]);
    assert!(message.contains(&first) && message.contains(&text(&conflict["id"])));
    assert_eq!(
        (&conflict["a"]["id"], &conflict["b"]["id"]),
        (&first.into(), &reply["id"])
    );
    assert_eq!(conflict["key"], "deadline");
    let mut recalled = story.recalled("deadline");
    recalled.sort();
    assert_eq!(
        recalled,
        [OLD, NEW].map(|fact| format!("contested: {fact}"))
    );
    assert_eq!(story.rules(), ["conflict"]);
    assert_eq!(story.run(&["check"]).code, 0);
}

#[test]
fn the_same_date_in_another_spelling_is_the_same_memory() {
    let story = Story::new();
    let id = story.working(OLD, "greenhouse");
    for same in ["Deadline: March 15, 2027", "- **deadline:** 15.3.2027"] {
        let reply = story.write_is("unchanged", &["remember", same, "--entity", "greenhouse"]);
        assert_eq!(reply["id"], id);
    }
    story.applied(&["remember", NEW, "--entity", "shed"]);
    assert!(story.conflicts().is_empty());
}

/// All the pairs lie in one vault, so that each must be found in a crowd of its like.
#[test]
fn fields_and_sentences_conflict_only_where_both_cannot_hold() {
    let story = Story(Sandbox::with(&[]));
    let rows = include_str!("pairs.txt").lines();
    let rows: Vec<Vec<&str>> = rows.map(|row| row.split(" | ").collect()).collect();
    for (number, row) in rows.iter().enumerate() {
        for side in [1, 2] {
            let (id, entity) = (
                format!("mem_{side}_{number}"),
                format!("entity: e{number}\n"),
            );
            story.write(
                &file(&id),
                note(&id, &entity, &row[side].replace("\\n", "\n")),
            );
        }
    }
    let conflicts = story.conflicts();
    let is_found = |number| {
        conflicts
            .iter()
            .any(|one| one["entity"] == format!("e{number}"))
    };
    let wrong = rows
        .iter()
        .enumerate()
        .filter(|(number, row)| is_found(*number) != (row[0] == "conflict"));
    assert_eq!(
        wrong.map(|(_, row)| row.join(" | ")).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_memory_that_lists_a_key_hides_no_conflict_between_others() {
    let story = Story::new();
    story.working("Supplier: Ash Mill\nSupplier: Elm Works", "shed");
    story.working("Supplier: north yard\nRoof: felt", "shed");
    story.working("Supplier: south quay\nFloor: oak", "shed");
    assert_eq!(story.conflicts().len(), 1);
}

#[test]
fn facts_of_different_periods_do_not_conflict() {
    let story = Story::new();
    let rent = |amount: &str, period: &[&str]| {
        story.applied(&[&["remember", amount, "--entity", "plot"], period].concat());
        story.conflicts().len()
    };
    assert_eq!(rent("Rent: $30", &["--valid-until", "2025-01-01"]), 0);
    assert_eq!(
        rent(
            "Rent: $40",
            &["--valid-from", "2025-01-01", "--valid-until", "2026-01-01"]
        ),
        0
    );
    assert_eq!(rent("Rent: $50", &[]), 0);
    assert_eq!(rent("Rent: $60", &["--valid-from", "2026-06-01"]), 1);
}

#[test]
fn a_dismissal_holds_in_a_clone_and_new_values_open_a_new_conflict() {
    let story = Story::new();
    story.working(OLD, "greenhouse");
    let second = story.working(NEW, "greenhouse");
    let id = text(&story.conflicts()[0]["id"]);
    for verb in ["dismiss", "resolve"] {
        assert_eq!(
            story.agent(&["conflicts", verb, &id, "--yes"]).error(),
            "HUMAN_REQUIRED"
        );
    }
    story.person(&["conflicts", "dismiss", &id]).data();
    assert_eq!(
        story.person(&["conflicts", "resolve", &id]).error(),
        "ALREADY_CLOSED"
    );
    story.git(&[
        "clone",
        "--quiet",
        "--config",
        "core.autocrlf=true",
        ".",
        "../clone",
    ]);
    let cloned = story.run(&["-C", "../clone", "conflicts", "--json"]).data();
    assert_eq!(cloned["conflicts"], serde_json::json!([]));

    let revised = story.write_is(
        "applied",
        &["revise", &second, "--old", "04-01", "--new", "05-01"],
    );
    assert_eq!(revised["warnings"][0]["rule"], "conflict");
    assert_ne!(text(&story.conflicts()[0]["id"]), id);
}

#[test]
fn a_conflict_closes_by_itself_when_the_facts_agree_or_one_ends() {
    let story = Story::new();
    story.working(&format!("{OLD}\nOwner: Orla"), "greenhouse");
    let second = story.working(&format!("{NEW}\nGlazing: double"), "greenhouse");
    story.applied(&[
        "revise",
        &second,
        "--old",
        "2027-04-01",
        "--new",
        "15 March 2027",
    ]);
    assert!(story.conflicts().is_empty());

    let port = story.applied(&["remember", "The kiosk listens on port 6200."]);
    assert_eq!(story.conflicts()[0]["a"]["path"], "MEMORY.md");
    story.applied(&["forget", &port]);
    assert!(story.conflicts().is_empty());
}

#[test]
fn a_conflict_is_logged_by_hand_once_and_resolved_by_a_person() {
    let story = Story::new();
    let memory = story.working("The stall has no network.", "stall");
    let id = story.applied(&[
        "conflicts",
        "log",
        &memory,
        "MEMORY.md:3",
        "--reason",
        "No cable.",
    ]);
    let again = story.write_is("unchanged", &["conflicts", "log", "MEMORY.md:3", &memory]);
    assert_eq!(again["id"], id);
    assert_eq!(story.conflicts()[0]["reason"], "No cable.");
    assert_eq!(
        story.recalled("stall"),
        ["contested: The stall has no network."]
    );
    assert_eq!(
        story.agent(&["conflicts", "log", &memory, &memory]).error(),
        "INVALID_ARGS"
    );
    assert_eq!(
        story.agent(&["conflicts", "log", &memory, "mem_0"]).error(),
        "NOT_FOUND"
    );
    story.person(&["conflicts", "resolve", &id]).data();
    assert_eq!(
        story.recalled("stall"),
        ["current: The stall has no network."]
    );
}

#[test]
fn duplicates_are_sought_across_entries_and_memories() {
    let story = Story::new();
    let known = story.write_is("unchanged", &["remember", "the kiosk listens on port 6100"]);
    assert_eq!(known["path"], "MEMORY.md");
    let id = story.applied(&["remember", "Orla waters the ferns."]);
    let reworded = "The ferns are watered by Orla.";
    assert_eq!(story.agent(&["remember", reworded]).error(), "DUPLICATE");
    story.applied(&["remember", reworded, "--supersedes", &id]);
    assert_eq!(story.rules(), [""; 0]);
    story.write(
        &file("mem_copy"),
        note("mem_copy", "", "The kiosk listens on port 6100."),
    );
    assert_eq!(story.rules(), ["duplicate"]);
}

#[test]
fn a_crowd_of_rivals_is_one_finding_and_is_listed_by_the_page() {
    let entry = |port| format!("- 2026-03-01: The kiosk listens on port {port}.\n");
    let main: String = (1..=500).map(entry).collect();
    let story = Story(Sandbox::with(&[("MEMORY.md", &main)]));
    assert_eq!(
        story
            .agent(&["check", "--rule", "conflict"])
            .findings()
            .len(),
        1
    );
    let page = story
        .agent(&["conflicts", "--offset", "1", "--limit", "2"])
        .data();
    assert_eq!(
        page["conflicts"].as_array().unwrap()[..],
        story.conflicts()[1..3]
    );
    assert!((499..5_000).contains(&page["omitted"].as_u64().unwrap()));
}

#[test]
fn an_entry_is_held_against_the_memories_too() {
    let story = Story::new();
    let id = story.applied(&["remember", "Orla lives in Cork."]);
    let known = story.write_is("unchanged", &["add", "Orla lives in Cork."]);
    let hint = known["warnings"][0]["hint"].as_str().unwrap();
    assert!(hint.contains(&format!("promote {id} working")), "{hint}");

    let added = story.write_is("applied", &["add", "Orla lives in Bergen."]);
    let message = added["warnings"][0]["message"].as_str().unwrap();
    let conflict = story.conflicts()[0]["id"].as_str().unwrap().to_owned();
    assert!(
        message.contains(&id) && message.contains(&conflict),
        "{message}"
    );
}

#[test]
fn a_memory_with_an_entity_is_held_against_those_with_none() {
    let story = Story::new();
    let id = story.applied(&["remember", "Orla lives in Cork."]);
    let again = ["remember", "Orla lives in Cork.", "--entity", "orla"];
    assert_eq!(story.write_is("unchanged", &again)["id"], id);
    let other = ["remember", "Orla lives in Bergen.", "--entity", "orla"];
    let warnings = story.write_is("applied", &other)["warnings"].take();
    assert_eq!(warnings[0]["rule"], "conflict");
}
