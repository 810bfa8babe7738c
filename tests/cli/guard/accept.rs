//! What a person approves, the guard lets pass; what an agent forges, it does not.

use crate::sandbox::{Ran, Sandbox};

const SHED: &str = "- 2026-03-06: The shed is green.\n";
const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n- 2026-03-07: The gate sticks.\n- 2026-03-08: Bees swarm in May.\n";
const ACCEPT: [&str; 5] = ["accept", "--reason", "It was sold", "--yes", "--json"];
const NOTE: &str = "Agent/Memory/mem_0123456789ab.md";

fn lose(vault: &Sandbox, text: &str) {
    vault.write("MEMORY.md", vault.read("MEMORY.md").replace(text, ""));
}

fn accept(vault: &Sandbox) -> String {
    let reply = vault.run(&ACCEPT).data();
    reply["txnId"].as_str().unwrap().to_owned()
}

fn as_agent(vault: &Sandbox, arguments: &[&str]) -> Ran {
    Ran::of(
        vault
            .command(&["--json"])
            .args(arguments)
            .env("MEMVET_AGENT", "scout"),
    )
}

fn on_disk(vault: &Sandbox) -> Vec<String> {
    vault.run(&["guard", "--worktree", "--json"]).findings()
}

#[test]
fn after_accept_every_guard_passes_and_undo_brings_it_back() {
    for (in_git, init) in [
        (true, Some("--yes")),
        (true, None),
        (true, Some("--external-history")),
        (false, None),
        (false, Some("--external-history")),
    ] {
        let files = [("MEMORY.md", MEMORY)];
        let vault = if in_git {
            Sandbox::committed(&files)
        } else {
            Sandbox::with(&files)
        };
        init.map(|how| vault.run(&["init", how, "--yes", "--json"]).data());
        vault.run(&["snapshot", "--json"]).data();
        lose(&vault, SHED);
        assert_eq!(on_disk(&vault), ["history-rewrite MEMORY.md:3"]);
        if in_git {
            vault.run(&["setup", "--git-hook", "--json"]).data();
            vault.git(&["add", "MEMORY.md"]);
            assert_eq!(vault.run(&["guard"]).code, 1);
        }
        assert_eq!(as_agent(&vault, &ACCEPT).error(), "HUMAN_REQUIRED");
        let txn = accept(&vault);
        assert_eq!(on_disk(&vault), [""; 0], "{in_git} {init:?}");
        assert_eq!(vault.run(&ACCEPT).data()["status"], "unchanged");
        if in_git {
            vault.git(&["commit", "--allow-empty", "-m", "Go on"]);
        }
        vault.run(&["undo", &txn, "--yes", "--json"]).data();
        assert_eq!(vault.read("MEMORY.md"), MEMORY);
        vault.run(&["snapshot", "--json"]).data();
        lose(&vault, SHED);
        assert_eq!(on_disk(&vault).len(), 1, "what came back is guarded again");
    }
}

#[test]
fn an_approval_covers_its_own_lines_alone() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    vault.run(&["snapshot", "--json"]).data();
    lose(&vault, SHED);
    accept(&vault);
    lose(&vault, "- 2026-03-07: The gate sticks.\n");
    assert_eq!(on_disk(&vault).len(), 1);
    vault.run(&["restore", "--json"]).data();
    assert_eq!(vault.read("MEMORY.md"), MEMORY.replace(SHED, ""));
}

#[test]
fn undoing_an_accept_keeps_what_was_written_with_the_loss() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Plan.md", "one\n")]);
    let whole = format!("{MEMORY}- 2026-03-09: Plums ripen late.\n");
    vault.write("MEMORY.md", whole.replace(SHED, ""));
    vault.write("Plan.md", "two\n");
    let txn = accept(&vault);
    assert_eq!(vault.git(&["status", "--porcelain"]), " M Plan.md\n");
    vault.run(&["undo", &txn, "--yes", "--json"]).data();
    assert_eq!(vault.read("MEMORY.md"), whole);
}

#[test]
fn deleted_files_new_findings_and_committed_losses_can_be_accepted() {
    let changes: [fn(&Sandbox); 4] = [
        |vault| std::fs::remove_file(vault.path("MEMORY.md")).unwrap(),
        |vault| vault.write("MEMORY.md", format!("{MEMORY}- No date here.\n")),
        |vault| vault.write("MEMORY.md", MEMORY.replace("green", "red")),
        |vault| {
            lose(vault, SHED);
            vault.commit("Past the hook");
        },
    ];
    for change in changes {
        let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
        vault.run(&["snapshot", "--json"]).data();
        change(&vault);
        assert_eq!(on_disk(&vault).len(), 1);
        let txn = accept(&vault);
        assert_eq!(on_disk(&vault), [""; 0]);
        assert_eq!(vault.git(&["status", "--porcelain"]), "");
        vault.run(&["undo", &txn, "--yes", "--json"]).data();
        assert_eq!(vault.read("MEMORY.md"), MEMORY);
    }
}

#[test]
fn during_a_merge_it_names_the_way_past_the_hook() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    vault.git(&["switch", "-qc", "side"]);
    vault.commit("Side");
    vault.git(&["switch", "-q", "main"]);
    vault.git(&["merge", "--no-ff", "--no-commit", "side"]);
    lose(&vault, SHED);
    let ran = vault.run(&ACCEPT);
    assert_eq!(ran.error(), "GIT_BUSY");
    assert!(ran.stdout.contains("--no-verify"));
}

#[test]
fn a_range_takes_an_approval_only_on_trust_and_only_intact() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    vault.git(&["tag", "start"]);
    let range =
        |more: &[&str]| vault.run(&[&["guard", "--json", "--range", "start..HEAD"], more].concat());
    let added = vault.run(&["add", "The pump is solar.", "--json"]).data();
    vault
        .run(&["undo", added["txnId"].as_str().unwrap(), "--json"])
        .data();
    assert_eq!(range(&[]).code, 0, "an undo is no loss");
    lose(&vault, SHED);
    let txn = accept(&vault);
    assert_eq!(range(&[]).code, 1);
    let trusting = range(&["--trust-approvals"]).data();
    assert_eq!(trusting["allowed"], true);
    assert_eq!(trusting["approved"][0]["txnId"], *txn);
    assert_eq!(trusting["approved"][0]["approvedBy"], "Owner");
    lose(&vault, "- 2026-03-07: The gate sticks.\n");
    vault.git(&["commit", "--all", "--amend", "--no-edit", "--no-verify"]);
    assert_eq!(range(&["--trust-approvals"]).findings().len(), 2);
}

#[test]
fn pulled_approvals_and_undos_are_no_loss_on_disk() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let added = vault.run(&["add", "The pump is solar.", "--json"]).data();
    vault.git(&["clone", "--quiet", ".", "../other"]);
    vault.run(&["-C", "../other", "snapshot", "--json"]).data();
    vault
        .run(&["undo", added["txnId"].as_str().unwrap(), "--json"])
        .data();
    lose(&vault, SHED);
    accept(&vault);
    vault.git(&["-C", "../other", "pull", "--quiet"]);
    let ran = vault.run(&["-C", "../other", "guard", "--worktree"]);
    assert_eq!(ran.code, 0, "{ran:?}");
}

fn note(status: &str, text: &str) -> String {
    format!(
        "---\nledger:\n  id: mem_0123456789ab\n  status: {status}\n  created: 2026-11-30T10:00:00.000Z\n  \
         source: garden\n  reason: Seen\n  confidence: medium\n  supersedes: null\n  expires: null\n---\n{text}\n"
    )
}

#[test]
fn only_a_person_edits_provenance_or_settings_by_hand() {
    for (status, file, text, forged) in [
        ("working", NOTE, note("canonical", "Plums."), true),
        ("canonical", NOTE, note("canonical", "Plums, ripe."), true),
        (
            "working",
            ".ledger/memvet.yaml",
            "profile: plain\n".into(),
            true,
        ),
        ("working", NOTE, note("working", "Plums, ripe."), false),
    ] {
        let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), (NOTE, &note(status, "Plums."))]);
        vault.write(file, text);
        vault.git(&["add", "--all"]);
        let expected = Vec::from_iter(forged.then(|| format!("provenance-forged {file}:1")));
        assert_eq!(as_agent(&vault, &["guard"]).findings(), expected);
        assert_eq!(
            as_agent(&vault, &["guard", "--worktree"]).findings(),
            expected
        );
        assert_eq!(vault.run(&["guard"]).code, 0);
        vault.run(&ACCEPT).data();
        assert_eq!(as_agent(&vault, &["guard"]).code, 0);
    }
}

#[test]
fn a_write_does_not_commit_an_agents_forgery_along_the_way() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), (NOTE, &note("scratch", "Plums."))]);
    vault.write(NOTE, note("working", "Plums."));
    assert_eq!(
        as_agent(&vault, &["append", NOTE, "More."]).error(),
        "LEDGER_GUARD"
    );
}

#[test]
fn an_agent_may_mend_a_finding_or_repeat_a_commit() {
    let vault = Sandbox::initialised(&[
        ("MEMORY.md", MEMORY),
        (NOTE, &note("canonical", "See [[Gone]].")),
    ]);
    vault.write(NOTE, note("canonical", "See [[MEMORY]]."));
    vault.git(&["add", "--all"]);
    assert_eq!(as_agent(&vault, &["guard"]).findings(), [""; 0]);
    vault.commit("Mend");
    vault.git(&["switch", "-qc", "side"]);
    vault.write(NOTE, note("canonical", "See [[MEMORY]] first."));
    vault.commit("By a person");
    vault.git(&["switch", "-q", "main"]);
    vault.git(&["cherry-pick", "--no-commit", "side"]);
    assert_eq!(as_agent(&vault, &["guard"]).findings(), [""; 0]);
}
