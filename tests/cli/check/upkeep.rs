//! Daftari's rules: advice in its vaults, and off elsewhere unless the settings name them.

use crate::ledger::MEMORY;
use crate::sandbox::Sandbox;

fn note(status: &str, updated: &str, more: &str) -> String {
    format!(
        "---\nstatus: {status}\nupdated: {updated}\nprovenance: direct\nupdated_by: agent:a\n{more}\n---\nText.\n"
    )
}

fn upkeep(vault: &Sandbox) -> Vec<String> {
    let mut findings = vault.findings();
    findings.retain(|it| !it.starts_with("memory-missing"));
    findings.sort();
    findings
}

#[test]
fn each_rule_is_advice_in_a_daftari_vault() {
    let (new, sources) = (
        "2026-11-30",
        "sources: [\"repo:pump.rs#L3\", \"repo:gone.rs\", \"repo:../out\", a-book]",
    );
    let hub = note("canonical", new, "questions_answered: [how deep]")
        + "[[draft]] [[old]] [[asks]] [[cites]] [[unsure]]\n";
    let vault = Sandbox::committed(&[
        ("hub.md", &hub),
        (
            "draft.md",
            &note("draft", "2026-10-01", "sources: [\"vault:hub.md\"]"),
        ),
        (
            "unsure.md",
            &note("canonical", "2026-10-01", "confidence: low"),
        ),
        ("old.md", &note("canonical", "2025-01-01", "")),
        (
            "asks.md",
            &note("draft", new, "questions_raised:\n- How deep?\n- How wide?"),
        ),
        ("cites.md", &note("canonical", new, sources)),
        ("alone.md", &(note("canonical", new, "") + "[[alone]]\n")),
        (
            "excused.md",
            &(note("canonical", new, "") + "<!-- memvet: ignore orphan -->\n"),
        ),
        ("ended.md", &note("archived", "2020-01-01", "")),
        ("Plain.md", "Not in that format.\n"),
        ("pump.rs", ""),
    ]);
    assert_eq!(
        upkeep(&vault),
        [
            "aged old.md:3",
            "dead-source cites.md:6",
            "old-draft draft.md:2",
            "old-draft unsure.md:6",
            "open-question asks.md:8",
            "orphan alone.md:1"
        ]
    );
    assert_eq!(
        vault
            .run(&["check", "--rule", "orphan", "--rule", "aged"])
            .code,
        0
    );
    vault.write(".ledger/memvet.yaml", "rules: {orphan: off}\n");
    assert_eq!(upkeep(&vault).len(), 5);
}

#[test]
fn elsewhere_a_rule_is_off_until_it_is_named() {
    let vault = Sandbox::with(&[
        ("MEMORY.md", MEMORY),
        ("README.md", "Read me.\n"),
        ("Plan.md", "---\nupdated: 2020-01-01\n---\nDig.\n"),
        ("Stray.md", &note("canonical", "2026-11-30", "")),
    ]);
    assert!(upkeep(&vault).is_empty());
    assert!(
        vault
            .run(&["check", "--rule", "orphan"])
            .stdout
            .contains("`orphan` is off")
    );
    vault.write(".daftari/config.yaml", "version: 1\n");
    assert_eq!(upkeep(&vault), ["orphan Stray.md:1"]);
    std::fs::remove_dir_all(vault.path(".daftari")).unwrap();
    vault.write(".ledger/memvet.yaml", "rules: {orphan: advice}\n");
    assert_eq!(upkeep(&vault), ["orphan Plan.md:1", "orphan Stray.md:1"]);
}
