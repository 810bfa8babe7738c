//! `brief` and the start of a session judge the memory files as `check` does.

use serde_json::json;

use crate::sandbox::Sandbox;

const MEMORY: (&str, &str) = ("MEMORY.md", "- 2026-03-01: The shed is green.\n");
const DAILY: &str = "01_Daily/2026-03-01.md";
const INDEX: (&str, &str) = ("memory/MEMORY.md", "- [Shed](shed.md) — its colour\n");
const CLAUDE: (&str, &str) = (".ledger/memvet.yaml", "profile: claude\n");

#[test]
fn whatever_fails_check_in_a_memory_file_is_in_the_briefing() {
    let key = format!("- The token is ghp_{}\n", "a1B2c3D4e5F6".repeat(3));
    let conflict = "<<<<<<< ours\n- Rain.\n=======\n- Sun.\n>>>>>>> theirs\n";
    let cases: &[(&str, &[(&str, &str)])] = &[
        (
            "dead-link",
            &[("MEMORY.md", "- 2026-03-01: See [[Gone]].\n")],
        ),
        (
            "dead-anchor",
            &[MEMORY, (DAILY, "[[Plan#Roof]]\n"), ("Plan.md", "# Wall\n")],
        ),
        ("secret", &[MEMORY, (DAILY, &key)]),
        ("merge-marker", &[MEMORY, ("MEMORY-Archive.md", conflict)]),
        ("encoding", &[MEMORY, (DAILY, "- Rain.\0\n")]),
        ("note-name", &[MEMORY, ("01_Daily/Monday.md", "- Rain.\n")]),
        (
            "sync-conflict",
            &[MEMORY, ("MEMORY (conflicted copy).md", "- Rain.\n")],
        ),
        (
            "sync-conflict",
            &[MEMORY, ("MEMORY.sync-conflict-1-A.md", "- Rain.\n")],
        ),
        ("memory-missing", &[("Plan.md", "# Wall\n")]),
        (
            "unindexed",
            &[
                CLAUDE,
                INDEX,
                ("memory/shed.md", "Green.\n"),
                ("memory/pond.md", "Deep.\n"),
            ],
        ),
    ];
    for (rule, files) in cases {
        let vault = Sandbox::with(files);
        let (checked, briefed) = (vault.findings(), vault.run(&["brief", "--json"]));
        assert!(checked[0].starts_with(rule), "{rule}: {checked:?}");
        assert_eq!(briefed.findings(), checked);
        assert_ne!(briefed.data()["health"]["verdict"], "healthy");
    }
}

#[test]
fn other_notes_and_accepted_findings_leave_it_healthy() {
    let vault = Sandbox::with(&[
        MEMORY,
        ("Plan.md", "[[Gone]]\n"),
        ("Plan (conflicted copy).md", "x"),
    ]);
    let start =
        json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": vault.path("")});
    let is_healthy = || {
        let mut hook = vault.command(&["hook", "--host", "claude"]);
        let said = vault.feed(&mut hook, start.to_string()).stdout;
        said.contains("Memory: healthy")
    };
    assert!(is_healthy());
    vault.write(DAILY, "See [[Gone]].\n");
    assert!(!is_healthy());
    vault.run(&["baseline", "--yes", "--json"]).data();
    assert!(is_healthy());
}
