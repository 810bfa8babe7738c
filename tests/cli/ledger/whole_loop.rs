//! From a proposal to its undo: wherever the history is kept, and in a fresh clone.

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

const PLAN: &str = "\u{feff}# Plan\r\n\r\nThe shed is green.";
const PROPOSE: [&str; 9] = [
    "propose",
    "replace",
    "Plan.md",
    "--old",
    "green",
    "--new",
    "red",
    "--reason",
    "It was painted",
];

fn vault_in(folder: &str, how: &str) -> Sandbox {
    let (memory, plan) = (format!("{folder}/MEMORY.md"), format!("{folder}/Plan.md"));
    let vault = Sandbox::committed(&[(&memory, "# Memory\n"), (&plan, PLAN)]);
    person(&vault, folder, &["init", how]);
    vault
}

fn person(vault: &Sandbox, folder: &str, arguments: &[&str]) -> Value {
    vault
        .run(&[&["--json", "--yes", "-C", folder], arguments].concat())
        .data()
}

fn agent(vault: &Sandbox, folder: &str, arguments: &[&str]) -> Ran {
    let mut command = vault.command(&["--json", "--yes", "-C", folder]);
    Ran::of(command.args(arguments).env("MEMVET_AGENT", "scout"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn an_agent_proposes_a_person_approves_and_undo_restores_the_bytes() {
    for (folder, how) in [
        (".", "--yes"),
        ("docs/notes", "--yes"),
        (".", "--external-history"),
    ] {
        let vault = vault_in(folder, how);
        let plan = || vault.read(&format!("{folder}/Plan.md"));
        let status = vault.git(&["status", "--porcelain"]);
        assert_eq!(status, if how == "--yes" { "" } else { "?? .ledger/\n" });
        let queued = agent(&vault, folder, &PROPOSE).data();
        let approve = ["approve", text(&queued["approvalId"])];
        assert_eq!(agent(&vault, folder, &approve).error(), "HUMAN_REQUIRED");
        assert_eq!(plan(), PLAN);
        let applied = person(&vault, folder, &approve);
        assert_eq!(plan(), PLAN.replace("green", "red"));
        let why = vault.run(&["-C", folder, "why", "Plan.md:3"]).stdout;
        assert!(
            ["scout", "Owner", "It was painted"]
                .iter()
                .all(|part| why.contains(part)),
            "{why}"
        );
        person(&vault, folder, &["undo", text(&applied["txnId"])]);
        assert_eq!(plan(), PLAN);
        assert_eq!(vault.git(&["status", "--porcelain"]), status);
    }
}

#[test]
fn a_fresh_clone_knows_the_same_and_can_undo() {
    let vault = vault_in(".", "--yes");
    let queued = agent(&vault, ".", &PROPOSE).data();
    let applied = person(&vault, ".", &["approve", text(&queued["approvalId"])]);
    agent(
        &vault,
        ".",
        &[
            "propose", "create", "New.md", "Hello.", "--reason", "A start",
        ],
    )
    .data();
    vault.git(&["clone", "--quiet", ".", "../clone"]);
    let [pending, log] = ["pending", "log"].map(|command| {
        let there = person(&vault, "../clone", &[command]);
        assert_eq!(there, person(&vault, ".", &[command]));
        there
    });
    assert_eq!(pending["proposals"][0]["path"], "New.md");
    assert_eq!(log["transactions"][0]["approvedBy"], "Owner");
    person(&vault, "../clone", &["undo", text(&applied["txnId"])]);
    assert_eq!(vault.read("../clone/Plan.md"), PLAN);
}
