//! `PATH:LINE` in place of a memory's id.

use serde_json::json;

use super::{PLAIN, RULES, column, id};
use crate::mcp::Server;
use crate::sandbox::Sandbox;

const DATED: &str = "# Memory\n\n## Garden\n\n- 2026-03-06: The shed is green.\n  - Painted twice.\n- 2026-03-07: Bees swarm in May.\n";
const ARCHIVE: &str = "MEMORY-Archive.md";

fn place_of(vault: &Sandbox, query: &str) -> String {
    let hit = &vault.by_agent(&["recall", query]).data()["memories"][0];
    format!("{}:{}", hit["path"].as_str().unwrap(), hit["line"])
}

#[test]
fn an_agent_removes_an_entry_with_one_call_after_recall() {
    for vault in [
        Sandbox::initialised(&[("MEMORY.md", DATED)]),
        Sandbox::committed(&[("MEMORY.md", DATED)]),
    ] {
        let host = vault.host("claude");
        host.start();
        let reply = vault.by_agent(&["forget", &place_of(&vault, "shed")]);
        assert_eq!(
            reply.data()["entry"],
            "- 2026-03-06: The shed is green.\n  - Painted twice."
        );
        assert_eq!(
            vault.read("MEMORY.md"),
            "# Memory\n\n## Garden\n\n- 2026-03-07: Bees swarm in May.\n"
        );
        assert_eq!(
            vault.read(ARCHIVE),
            "# Archive\n\n## Garden\n\n- 2026-03-06: The shed is green. <!-- memvet: forgotten -->\n  - Painted twice.\n"
        );
        assert!(vault.recalled(&["painted shed", "--notes"]).is_empty());
        assert_eq!(
            vault.by_agent(&["search", "--history", "painted"]).data()["matches"],
            json!([])
        );
        assert_eq!(host.stop(false), None);
        vault.git(&["add", "--all"]);
        assert_eq!(vault.run(&["guard", "--strict"]).code, 0);
        vault.git(&["reset", "--quiet"]);
        vault.by_agent(&["undo", &reply.applied()]).applied();
        assert_eq!(vault.read("MEMORY.md"), DATED);
    }
}

#[test]
fn what_was_revised_retired_or_superseded_is_recalled_as_such_after_what_holds() {
    let vault = Sandbox::initialised(&[("MEMORY.md", RULES), PLAIN]);
    vault
        .by_agent(&["revise", "MEMORY.md:15", "--old", "8080", "--new", "9090"])
        .applied();
    vault
        .by_agent(&[
            "add",
            "Backups go to the attic.",
            "--supersedes",
            "MEMORY.md:16",
        ])
        .applied();
    vault
        .by_agent(&[
            "remember",
            "Runs on Saturdays.",
            "--supersedes",
            "MEMORY.md:11",
        ])
        .applied();
    vault.by_agent(&["retire", "MEMORY.md:6"]).applied();
    for (query, standings) in [
        ("port", "current superseded"),
        ("backups shed", "current superseded"),
        ("runs", "current superseded"),
        ("replies", "superseded"),
    ] {
        let hits = vault.by_agent(&["recall", query]).data()["memories"].take();
        assert_eq!(column(&hits, "standing").join(" "), standings, "{hits}");
        assert_eq!(hits.as_array().unwrap().last().unwrap()["archived"], true);
    }
    vault
        .by_agent(&["forget", &place_of(&vault, "replies")])
        .applied();
    assert!(vault.recalled(&["replies"]).is_empty());
    assert_eq!(vault.findings(), [""; 0]);
}

#[test]
fn the_named_one_of_two_equal_entries_goes() {
    let memory = "## Pond\n\n- Status: open\n\n## Wall\n\n- Status: open\n";
    let vault = Sandbox::with(&[("MEMORY.md", memory), PLAIN]);
    vault
        .by_agent(&["add", "Status: built", "--supersedes", "MEMORY.md:7"])
        .applied();
    assert_eq!(
        vault.read("MEMORY.md"),
        "## Pond\n\n- Status: open\n\n## Wall\n\n- Status: built\n"
    );
    assert!(vault.read(ARCHIVE).contains("## Wall\n\n- Status: open"));
}

#[test]
fn a_paragraph_of_a_topic_file_is_an_entry_and_a_heading_is_none() {
    let topic = "# Pond\n\nThe pump is solar,\nand runs by day.\n\nThe liner is new.\n";
    let vault = Sandbox::initialised(&[
        ("memory/MEMORY.md", "- [Pond](pond.md)\n"),
        ("memory/pond.md", topic),
        ("Plan.md", "Dig.\n"),
    ]);
    for place in [
        "memory/pond.md:1",
        "memory/pond.md:2",
        "memory/pond.md:0",
        "memory/pond.md:99",
        "Plan.md:1",
        "Gone.md:1",
    ] {
        vault.refuses_agent(&["forget", place], "NOT_FOUND");
    }
    vault.refuses_agent(
        &[
            "revise",
            "memory/pond.md:3",
            "--old",
            "liner",
            "--new",
            "pipe",
        ],
        "TEXT_NOT_FOUND",
    );
    vault.by_agent(&["retire", "memory/pond.md:4"]).applied();
    assert_eq!(
        vault.read("memory/pond.md"),
        "# Pond\n\nThe liner is new.\n"
    );
}

#[test]
fn a_memorys_place_stands_for_its_id_and_mcp_takes_places_too() {
    let vault = Sandbox::initialised(&[("MEMORY.md", DATED)]);
    let memory = id(vault.by_agent(&["remember", "The gate sticks."]));
    assert_eq!(
        id(vault.by_agent(&["forget", &place_of(&vault, "gate")])),
        memory
    );
    let mut server = Server::start(&vault, &[]);
    let revised = server.call(
        "memory_revise",
        json!({"id": "MEMORY.md:7", "old": "May", "new": "June", "reason": "Late."}),
    );
    assert_eq!(revised["entry"], "- 2026-03-07: Bees swarm in May.");
    let forgotten = server.call(
        "memory_forget",
        json!({"id": "MEMORY.md:5", "reason": "Gone."}),
    );
    assert_eq!(forgotten["forgotten"], true);
    assert_eq!(
        vault.read("MEMORY.md"),
        "# Memory\n\n## Garden\n\n- 2026-03-07: Bees swarm in June.\n"
    );
}
