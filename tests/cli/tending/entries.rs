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

#[test]
fn a_row_or_a_child_goes_alone_and_a_tables_head_not_at_all() {
    let table = "\n| Host | Role |\n|---|---|\n| alpha | web |\n| gamma | cache |\n";
    let vault = Sandbox::initialised(&[("MEMORY.md", &format!("{DATED}{table}"))]);
    vault.refuses_agent(&["forget", "MEMORY.md:9"], "NOT_FOUND");
    assert_eq!(
        vault
            .by_agent(&["forget", &place_of(&vault, "gamma")])
            .data()["entry"],
        "| gamma | cache |"
    );
    let reply = vault.by_agent(&[
        "add",
        "The hut got a third coat.",
        "--supersedes",
        "MEMORY.md:6",
    ]);
    reply.applied();
    assert_eq!(reply.data()["entry"], "- Painted twice.");
    let left =
        DATED.replace("  - Painted twice.\n", "") + "- 2026-12-01: The hut got a third coat.\n";
    assert_eq!(
        vault.read("MEMORY.md"),
        left + &table.replace("| gamma | cache |\n", "")
    );
}

#[test]
fn an_entry_takes_its_pin_and_its_paragraphs_along_and_can_come_back() {
    let memory =
        "<!-- memvet: keep -->\n- The server is alpha.\n\n  It runs Debian.\n- Port: 8080\n";
    let vault = Sandbox::committed(&[("MEMORY.md", memory), PLAIN]);
    let forget = ["forget", "MEMORY.md:2", "--expect", "server is alpha"];
    vault.by_agent(&forget).applied();
    assert_eq!(vault.read("MEMORY.md"), "- Port: 8080\n");
    vault.refuses_agent(
        &["forget", "MEMORY.md:1", "--expect", "alpha"],
        "TEXT_NOT_FOUND",
    );
    vault.by_agent(&["retire", "MEMORY-Archive.md:3"]).data();
    assert!(vault.recalled(&["debian"]).is_empty());
    vault.by_agent(&["restore", "--match", "alpha"]).applied();
    assert!(
        vault
            .read("MEMORY.md")
            .ends_with("- The server is alpha.\n\n  It runs Debian.\n- Port: 8080\n")
    );
}

#[test]
fn an_entrys_successor_does_not_expire_and_a_revision_gets_a_missing_date() {
    let vault = Sandbox::initialised(&[
        ("MEMORY.md", &format!("{DATED}- Likes tea.\n")),
        (PLAIN.0, "profile: dated\n"),
    ]);
    vault
        .by_agent(&[
            "revise",
            "MEMORY.md:8",
            "--old",
            "tea",
            "--new",
            "green tea",
        ])
        .applied();
    assert!(
        vault
            .read("MEMORY.md")
            .ends_with("- 2026-12-01: Likes green tea.\n")
    );
    vault
        .by_agent(&[
            "remember",
            "Bees swarm in June.",
            "--supersedes",
            "MEMORY.md:7",
        ])
        .applied();
    assert_eq!(
        vault.on("2027-06-01", &["sweep"]).data()["forgotten"],
        json!([])
    );
}
