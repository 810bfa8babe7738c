//! Other vaults in `recall`, `search` and `read`, and who may bring them in.

use serde_json::{Value, json};

use crate::mcp::Server;
use crate::sandbox::Sandbox;

const SETTINGS: &str = ".ledger/memvet.yaml";

/// A vault that mounts `../team`, which grants that.
fn pair(mount: &str, grant: &str) -> Sandbox {
    let vault = Sandbox::initialised(&[(
        "MEMORY.md",
        "- 2026-03-06: The pump is new.\n- 2026-03-07: The pump is red.\n",
    )]);
    vault.write(
        "../team/MEMORY.md",
        "- 2026-02-01: The pump is serviced in May.\n",
    );
    vault.write("../team/Guide.md", "Prime the pump.\n");
    vault.write("../team/Private/Pay.md", "The pump cost 900.\n");
    vault.by_person(&["init", "../team"]).data();
    vault.write(
        SETTINGS,
        format!("mounts: [{{alias: team, path: ../team, {mount}}}]\n"),
    );
    vault.write(
        "../team/.ledger/memvet.yaml",
        format!("mounted_by: [{{path: ../vault, {grant}}}]\n"),
    );
    vault
}

fn paths(rows: &Value) -> String {
    Vec::from_iter(
        rows.as_array()
            .unwrap()
            .iter()
            .map(|it| it["path"].as_str().unwrap()),
    )
    .join(" ")
}

#[test]
fn a_mount_is_read_under_its_own_zones() {
    let vault = pair("", "");
    let recalled = vault.by_agent(&["recall", "pump"]).data()["memories"].take();
    assert_eq!(paths(&recalled), "MEMORY.md team:MEMORY.md MEMORY.md");
    assert_eq!(recalled[1]["vault"], "team");
    let found = vault
        .by_agent(&["search", "pump", "--offset", "1", "--limit", "2"])
        .data();
    assert_eq!(
        (paths(&found["matches"]), &found["omitted"]),
        ("MEMORY.md team:Guide.md".into(), &json!(1))
    );
    assert_eq!(
        vault.by_agent(&["read", "team:Guide.md"]).data()["content"],
        "Prime the pump.\n"
    );
    assert_eq!(
        vault.by_agent(&["list", "team:"]).data()["entries"][0]["name"],
        "Guide.md"
    );
    assert_eq!(
        vault.by_agent(&["read", "team:Private/Pay.md"]).error(),
        "NOT_FOUND"
    );
    assert_eq!(
        vault.by_agent(&["read", "team:../vault/MEMORY.md"]).error(),
        "FORBIDDEN_ZONE"
    );
}

#[test]
fn a_folder_that_is_no_vault_which_grants_it_is_not_read_and_not_told_apart() {
    let vault = pair("", "");
    vault.write(
        "../team/.ledger/memvet.yaml",
        "mounted_by: [{path: ../another}]\n",
    );
    vault.write("../plain/Guide.md", "Prime the pump.\n");
    vault.write("../broken/.ledger/memvet.yaml", "pump: [\n");
    let replies = ["../team", "../plain", "../broken", "../absent", "~/", "/", "."].map(|path| {
        vault.write(SETTINGS, format!("mounts: [{{alias: team, path: '{path}', write: true}}]\nmounted_by: [{{path: .}}]\n"));
        let commands: [&[&str]; 4] = [&["search", "pump"], &["recall", "pump"], &["read", "team:Guide.md"], &["append", "team:Guide.md", "More."]];
        commands.map(|it| vault.by_agent(it).stdout)
    });
    assert!(replies.iter().all(|it| *it == replies[0]), "{replies:?}");
    assert!(
        replies[0]
            .iter()
            .all(|it| it.contains("no vault that grants it") && !it.contains("Prime"))
    );
    assert!(
        vault
            .run(&["recall", "pump"])
            .stdout
            .contains("note: `team` was left out")
    );
}

#[test]
fn a_write_needs_the_consent_of_both_vaults() {
    let append = ["append", "team:Agent/Log.md", "Oiled."];
    for (mount, grant) in [("", ""), ("write: true", ""), ("", "write: true")] {
        assert_eq!(
            pair(mount, grant).by_agent(&append).error(),
            "FORBIDDEN_ZONE"
        );
    }
    let vault = pair("write: true", "write: true");
    let before = vault.git_state();
    assert_eq!(
        vault
            .by_agent(&["append", "taem:Agent/Log.md", "Oiled."])
            .error(),
        "NOT_FOUND"
    );
    assert_eq!(
        vault.by_agent(&["status"]).data()["mounts"],
        json!(["team"])
    );
    let applied = vault.by_agent(&append).data();
    assert_eq!(
        [&applied["status"], &applied["path"], &applied["vault"]],
        ["applied", "team:Agent/Log.md", "team"]
    );
    assert!(vault.read("../team/Agent/Log.md").contains("Oiled."));
    let moved = |to| {
        vault.by_agent(&[
            "propose",
            "move",
            "team:Guide.md",
            to,
            "--reason",
            "Renamed.",
        ])
    };
    assert_eq!(moved("Manual.md").error(), "INVALID_ARGS");
    assert_eq!(moved("team:Manual.md").data()["status"], "queued");
    vault
        .by_person(&["approve", "--all", "-C", "../team"])
        .data();
    assert!(vault.path("../team/Manual.md").exists());
    assert_eq!(vault.git_state(), before);
}

#[test]
fn a_role_gets_what_the_mounted_vault_gives_that_role() {
    let vault = pair("", "");
    let roles = "roles: {all: {read: ['**']}, some: {read: [MEMORY.md]}}\n";
    vault.write(SETTINGS, vault.read(SETTINGS) + roles);
    let found = |role| {
        let found =
            Server::start(&vault, &["--role", role]).call("vault_search", json!({"query": "pump"}));
        assert_eq!(found["notices"], Value::Null);
        paths(&found["matches"]).replace("MEMORY.md MEMORY.md", "")
    };
    assert_eq!(
        [found("all"), found("some")],
        [" team:Guide.md team:MEMORY.md", ""]
    );
    let theirs = "../team/.ledger/memvet.yaml";
    vault.write(
        theirs,
        vault.read(theirs) + "roles: {some: {read: [Guide.md]}}\n",
    );
    assert_eq!([found("all"), found("some")], ["", " team:Guide.md"]);
}

#[test]
fn a_receipt_follows_its_sources_into_a_mount() {
    let vault = pair("", "");
    vault.write(
        "../receipt.json",
        vault.by_agent(&["recall", "pump", "--receipt"]).stdout,
    );
    let changed = || {
        vault
            .by_agent(&["recall", "--verify", "../receipt.json"])
            .json()["data"]["verification"]["changes"]
            .take()
    };
    assert_eq!(changed(), json!([]));
    vault.write(
        "../team/MEMORY.md",
        "- 2026-02-01: The pump is serviced in June.\n",
    );
    assert_eq!(paths(&changed()), "team:MEMORY.md");
}

#[test]
fn an_alias_that_cannot_work_is_named() {
    let vault = Sandbox::with(&[]);
    for mounts in [
        "{alias: c, path: x}",
        "{alias: 'a:b', path: x}",
        "{alias: team}",
        "{alias: ab, path: x}, {alias: ab, path: y}",
    ] {
        vault.write(SETTINGS, format!("mounts: [{mounts}]\n"));
        assert!(
            vault.run(&["recall"]).stderr.contains("`mounts."),
            "{mounts}"
        );
    }
}

#[test]
fn the_tool_lists_a_mounts_memories_without_a_query_too() {
    let vault = pair("", "");
    let fact = [
        "-C",
        "../team",
        "remember",
        "It leaks.",
        "--entity",
        "liner",
    ];
    vault.by_agent(&fact).data();
    let recall = || Server::start(&vault, &[]).call("memory_recall", json!({"entity": "liner"}));
    assert_eq!(recall()["memories"][0]["vault"], "team");
    vault.write("../team/.ledger/memvet.yaml", "");
    assert!(
        recall()["notices"][0]
            .as_str()
            .unwrap()
            .starts_with("`team` was left out")
    );
}

#[test]
fn a_command_that_does_not_reach_into_a_mount_says_so() {
    let vault = pair("", "");
    let hint = |arguments: &[&str]| vault.by_agent(arguments).json()["error"]["hint"].to_string();
    for arguments in [
        &["why", "team:MEMORY.md:1"][..],
        &["forget", "team:MEMORY.md:1"],
        &[
            "add",
            "The pump is old.",
            "--supersedes",
            "team:MEMORY.md:1",
        ],
        &["links", "team:Guide.md"],
        &["recall", "--like", "team:Guide.md"],
    ] {
        assert!(
            hint(arguments).contains("in the mount `team`"),
            "{arguments:?}"
        );
    }
    assert!(hint(&["retire", "mem_0123456789ab"]).contains("in a mount"));
    assert!(hint(&["read", "team:Absent.md"]).contains("`memvet list`"));
}
