//! The setting `memory_dir`.

use std::fs;

use serde_json::Value;

use crate::ledger::MEMORY;
use crate::sandbox::Sandbox;

fn set(vault: &Sandbox, folders: &str) {
    vault.write(".ledger/memvet.yaml", format!("memory_dir: {folders}\n"));
    vault.commit("Move the memories");
}

fn remember(vault: &Sandbox, text: &str) -> Value {
    vault.by_agent(&["remember", text]).data()
}

fn recalled(vault: &Sandbox) -> usize {
    let found = vault.by_agent(&["recall", "--status", "scratch"]).data();
    found["memories"].as_array().unwrap().len()
}

#[test]
fn new_memories_go_there_and_old_ones_are_still_found() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Agent/Facts/Mine.md", "Mine.\n")]);
    remember(&vault, "The pump hums.");
    set(&vault, "agent/facts/");
    let new = remember(&vault, "Twine is cheap.");
    let (id, path) = (new["id"].as_str().unwrap(), new["path"].as_str().unwrap());
    assert_eq!(path, format!("Agent/Facts/{id}.md"));
    assert_eq!(remember(&vault, "The pump hums.")["status"], "unchanged");
    assert_eq!((recalled(&vault), vault.findings()), (2, vec![]));
    fs::remove_file(vault.path(path)).unwrap();
    assert_eq!(vault.by_agent(&["guard", "--worktree"]).code, 1);
    vault.by_agent(&["restore", id]).data();
    set(&vault, "[Agent/Later, Agent/Facts]");
    remember(&vault, "Seeds come by post.");
    assert_eq!(recalled(&vault), 3);
    vault
        .by_agent(&[
            "revise", id, "--old", "cheap", "--new", "dear", "--reason", "It rose.",
        ])
        .applied();
    vault
        .by_agent(&["forget", id, "--reason", "Bought."])
        .applied();
    assert_eq!((recalled(&vault), vault.findings()), (2, vec![]));
    assert_eq!(vault.by_agent(&["guard", "--worktree"]).code, 0);
    let past = vault.by_agent(&["search", "twine", "--history"]).data();
    assert_eq!(past["matches"], serde_json::json!([]));
}

#[test]
fn it_opens_no_zone() {
    let settings = (".ledger/memvet.yaml", "memory_dir: Projects\n");
    let vault = Sandbox::committed(&[
        ("MEMORY.md", MEMORY),
        ("Projects/Pond.md", "Dig.\n"),
        settings,
    ]);
    for note in ["Projects/Pond.md", "Projects/mem_1.md"] {
        assert_eq!(vault.by_agent(&["append", note, "More."]).code, 1, "{note}");
    }
    vault.by_person(&["init"]).data();
    assert!(!vault.read(".ledger/permissions.yaml").contains("Projects"));
    let waiting = vault.by_agent(&["remember", "The pump hums."]).queued();
    assert_eq!(recalled(&vault), 0);
    vault.by_person(&["approve", &waiting]).data();
    assert_eq!(recalled(&vault), 1);
    set(&vault, "Private/Facts");
    vault.refuses_agent(&["remember", "Twine is cheap."], "FORBIDDEN_ZONE");
}

#[test]
fn it_must_be_a_plain_folder_of_the_vault() {
    for wrong in [
        ".",
        "../x",
        "/tmp/x",
        "~/x",
        ".ledger/x",
        "Agent/Archive",
        "{a: b}",
    ] {
        let settings = format!("memory_dir: {wrong}\n");
        let vault = Sandbox::with(&[("MEMORY.md", MEMORY), (".ledger/memvet.yaml", &settings)]);
        let ran = vault.run(&["recall", "--json"]);
        assert_eq!(ran.error(), "INVALID_SETTINGS", "{wrong}");
        assert!(
            ran.stdout.contains("`memory_dir` must be a folder"),
            "{ran:?}"
        );
    }
}
