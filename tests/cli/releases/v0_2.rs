//! The formats that came after 0.1.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{column, import};
use crate::sandbox::Sandbox;

fn key(path: &Path) -> String {
    let digest = Sha256::digest(path.to_str().unwrap().trim_end_matches('/'));
    digest[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The vault, and all that was stored beside it.
fn vault() -> Sandbox {
    let vault = Sandbox::with(&[]);
    vault.git(&["init", "--quiet", "--initial-branch=main"]);
    import(&vault, &vault.path(".git"), "0.2/history.txt");
    vault.git(&["reset", "--quiet", "--hard"]);
    let root = vault.path("");
    let filled = |text: &str| {
        text.replace("$TOP", root.parent().unwrap().to_str().unwrap())
            .replace("$KEY", &key(&root))
            .replace("$SETTINGS_KEY", &key(&vault.path(".claude/settings.json")))
    };
    let snapshots = filled("$TOP/home/.local/share/memvet/snapshots/$KEY.git");
    vault.git(&[
        "init",
        "--quiet",
        "--bare",
        "--initial-branch=main",
        &snapshots,
    ]);
    import(&vault, Path::new(&snapshots), "0.2/snapshots.txt");
    let files: BTreeMap<String, String> =
        serde_json::from_str(include_str!("../../releases/0.2/files.json")).unwrap();
    for (path, text) in files {
        vault.write(&format!("../{}", filled(&path)), filled(&text));
    }
    vault
}

#[test]
fn its_transactions_have_every_trailer_and_are_undone() {
    let vault = vault();
    let log = vault.by_person(&["log"]).data()["transactions"].take();
    assert_eq!(
        column(&log, "op"),
        "add restore replace retire conflict remember append init"
    );
    assert_eq!(
        [&log[2]["approvedBy"], &log[2]["approvedVia"]],
        ["lead", "token"]
    );
    for at in [1, 6] {
        vault
            .by_person(&["undo", log[at]["id"].as_str().unwrap()])
            .applied();
    }
    assert!(!vault.read("MEMORY.md").contains("Herons") && !vault.path("Agent/Logs").exists());
}

#[test]
fn its_settings_citations_rulings_and_receipt_still_hold() {
    let vault = vault();
    assert_eq!(
        vault.run(&["recall", "--verify", "../receipt.json"]).code,
        0
    );
    let standing =
        |query| vault.by_agent(&["recall", query]).data()["memories"][0]["standing"].take();
    assert_eq!(
        [standing("pump"), standing("gate")],
        ["current", "superseded"]
    );
    vault.write("src/pump.rs", "fn pump() {}\n");
    assert_eq!(standing("pump"), "stale");

    vault.write(
        "MEMORY.md",
        vault.read("MEMORY.md") + "- 2026-12-01: Deadline: 2027-05-01\n",
    );
    let precedent = &vault.by_agent(&["conflicts"]).data()["conflicts"][0]["precedents"][0];
    assert_eq!(
        [&precedent["kind"], &precedent["kept"]],
        ["corrected", "Deadline: 2027-04-01"]
    );
    let status =
        crate::mcp::Server::start(&vault, &["--role", "reviewer"]).call("ledger_status", json!({}));
    assert_eq!(status["role"]["ratify"], true);
}

#[test]
fn its_snapshots_and_checkpoints_still_guard_what_a_session_wrote() {
    let vault = vault();
    let snapshots = vault.by_person(&["snapshot", "--list"]).data()["snapshots"].take();
    assert_eq!(snapshots.as_array().unwrap().len(), 3);
    let memory = vault.read("MEMORY.md");
    vault.write(
        "MEMORY.md",
        memory
            .lines()
            .filter(|it| !it.contains("pond"))
            .map(|it| format!("{it}\n"))
            .collect::<String>(),
    );
    // The session's record names the vault, which a hook that starts elsewhere could not find.
    let stop = json!({"hook_event_name": "Stop", "session_id": "s2", "cwd": vault.path("../home")});
    let answer: Value = vault
        .feed(
            &mut vault.command(&["hook", "--host", "claude"]),
            stop.to_string(),
        )
        .json();
    assert!(
        answer["reason"]
            .as_str()
            .unwrap()
            .contains("The pond is full."),
        "{answer}"
    );
    vault.by_agent(&["restore"]).data();
    assert_eq!(vault.read("MEMORY.md"), memory);
}

#[test]
fn its_held_write_announced_session_and_set_up_are_still_known() {
    let vault = vault();
    vault.by_agent(&["sweep"]).data();
    assert!(vault.read("Agent/Logs/Pond.md").contains("Lined the pond."));

    let mut add = vault.command(&["add", "The well is dry."]);
    crate::sandbox::Ran::of(add.env("CLAUDECODE", "1"));
    assert_eq!(
        vault.by_person(&["log"]).data()["transactions"][0]["session"],
        "s2"
    );

    vault.by_person(&["setup", "--remove"]).data();
    assert_eq!(vault.read(".claude/settings.json"), "{ \"hooks\": {} }\n");
}

#[cfg(feature = "serve")]
#[test]
fn the_token_that_its_killed_server_left_is_taken_over() {
    let served = crate::serve::Served::start(&vault(), &[]);
    assert!(include_str!("../../releases/0.2/files.json").contains(&served.token));
}

#[test]
fn its_write_that_was_cut_short_between_two_files_is_rolled_back() {
    let vault = vault();
    let (memory, record) = (
        vault.read("MEMORY.md"),
        include_str!("../../releases/0.2/crash.txt"),
    );
    vault.write(
        ".ledger/run/crash",
        record.replace("$KEY", &key(&vault.path(""))),
    );
    vault.write(
        "MEMORY.md",
        memory.replace("- 2026-03-01: The shed is green.\n", ""),
    );
    vault.by_agent(&["sweep"]).data();
    assert_eq!(vault.read("MEMORY.md"), memory);
}
