//! The exit code of `check`.

use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory\n\n- 2026-03-06: The billing worker listens on port 7001.\n";

#[test]
fn a_healthy_vault_exits_0_and_scores_100() {
    let ran = Sandbox::with(&[("MEMORY.md", MEMORY)]).run(&["check"]);
    assert_eq!(ran.code, 0);
    assert_eq!(
        ran.stdout,
        "profile dated, MEMORY.md with 1 entry, 1 note\n\nhealthy: no findings; score 100/100\n"
    );
}

#[test]
fn hygiene_findings_exit_1() {
    for (path, text, finding) in [
        ("Note.md", "[[Nowhere]]", "dead-link Note.md:1"),
        (
            "01_Daily/monday.md",
            "Rain.",
            "note-name 01_Daily/monday.md:1",
        ),
    ] {
        let vault = Sandbox::with(&[("MEMORY.md", MEMORY), (path, text)]);
        assert_eq!(vault.findings(), [finding]);
        assert_eq!(vault.run(&["check"]).code, 1);
    }
}

#[test]
fn a_breach_exits_2_whatever_else_is_found() {
    for (entry, rule) in [
        ("The shed is green.", "undated"),
        (
            "2026-04-01: the **billing** worker listens on port 7001",
            "duplicate",
        ),
        (
            "2026-04-01: The billing worker listens on port 7001 internally.",
            "near-duplicate",
        ),
    ] {
        let memory = format!("{MEMORY}- {entry}\n");
        let vault = Sandbox::with(&[("MEMORY.md", &memory), ("Note.md", "[[Nowhere]]")]);
        assert_eq!(
            vault.findings(),
            [format!("{rule} MEMORY.md:4"), "dead-link Note.md:1".into()]
        );
        assert_eq!(vault.run(&["check"]).code, 2);
    }
}

#[test]
fn a_job_that_cannot_be_done_exits_3() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let bad_flag = vault.run(&["check", "--strcit"]);
    assert_eq!(bad_flag.code, 3);
    assert!(bad_flag.stderr.contains("'--strict'"), "{bad_flag:?}");
    let missing = vault.run(&["check", "nowhere", "--json"]);
    assert_eq!(
        (missing.code, missing.error()),
        (3, "VAULT_NOT_FOUND".into())
    );
    vault.write(".ledger/memvet.yaml", "profil: dated\n");
    let settings = vault.run(&["check", "--json"]);
    assert_eq!(
        (settings.code, settings.error()),
        (3, "INVALID_SETTINGS".into())
    );
    assert_eq!(settings.json()["error"]["hint"], "did you mean `profile`?");
}
