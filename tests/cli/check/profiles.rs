//! Which profile a vault gets, and what that changes.

use serde_json::Value;

use crate::sandbox::Sandbox;

const TWICE: &str = "- The kiln is fired on Mondays.\n- The kiln is fired on Mondays.\n";

fn fixture(name: &str) -> Value {
    let folder = format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    Sandbox::with(&[]).run(&["check", &folder, "--json"]).data()
}

/// Each finding as `class rule`.
fn classes(data: &Value) -> Vec<String> {
    let brief = |f: &Value| format!("{} {}", f["class"], f["rule"]).replace('"', "");
    data["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

fn checked(files: &[(&str, &str)]) -> Value {
    Sandbox::with(files).run(&["check", "--json"]).data()
}

#[test]
fn each_profile_has_a_healthy_fixture() {
    for name in "memory-bank hermes codex dated openclaw claude plain notes".split(' ') {
        let data = fixture(&format!("profiles/{name}"));
        assert_eq!(data["profile"], name);
        assert_eq!(data["score"], 100, "{data}");
    }
}

#[test]
fn the_verdict_fixtures_hold_what_their_readme_says() {
    assert_eq!(fixture("healthy")["score"], 100);
    assert_eq!(
        classes(&fixture("degraded")),
        [
            "hygiene dead-anchor",
            "hygiene dead-link",
            "hygiene note-name"
        ]
    );
    assert_eq!(
        classes(&fixture("breached")),
        [
            "breach bad-date",
            "breach duplicate",
            "breach near-duplicate",
            "breach undated",
            "hygiene dead-link",
            "advice conflict"
        ]
    );
}

#[test]
fn the_first_sign_decides() {
    let (fact, dated, soul) = ("- Clay.\n", "- 2026-03-06: Clay.\n", ("SOUL.md", "Calm."));
    let cases: [(&str, &[(&str, &str)]); 12] = [
        (
            "memory-bank",
            &[("memory-bank/activeContext.md", dated), soul],
        ),
        (
            "hermes",
            &[("memories/MEMORY.md", "Clay.\n§\nGlaze."), soul],
        ),
        ("codex", &[("MEMORY.md", "# Task Group: kiln\n"), soul]),
        ("dated", &[("MEMORY.md", dated), soul]),
        (
            "dated",
            &[("MEMORY.md", fact), ("01_Daily/2026-03-06.md", fact), soul],
        ),
        (
            "openclaw",
            &[("MEMORY.md", fact), ("memory/2026-03-06-kiln.md", fact)],
        ),
        ("claude", &[(".claude/memory/MEMORY.md", fact)]),
        (
            "claude",
            &[
                ("MEMORY.md", "- [Kiln](kiln.md): firing"),
                ("kiln.md", fact),
            ],
        ),
        ("dated", &[("MEMORY.md", "- Clay.\n```\n§\n```\n")]),
        ("plain", &[(".agent/MEMORY.md", fact)]),
        ("plain", &[("Agent/Memory/mem_1.md", fact)]),
        ("notes", &[("Kiln.md", fact)]),
    ];
    for (profile, files) in cases {
        assert_eq!(checked(files)["profile"], profile, "{files:?}");
    }
}

#[test]
fn duplicates_are_advice_where_the_file_is_working_state_or_generated() {
    let codex = format!("# Task Group: kiln\n{TWICE}");
    for (file, class) in [
        (("memory-bank/activeContext.md", TWICE), "advice duplicate"),
        (("MEMORY.md", &codex), "advice duplicate"),
        (("memory/MEMORY.md", TWICE), "breach duplicate"),
    ] {
        assert_eq!(classes(&checked(&[file])), [class]);
    }
}

#[test]
fn duplicates_are_not_sought_in_the_archive_or_daily_notes() {
    let memory = ("MEMORY.md", "- 2026-03-06: The kiln is fired on Mondays.");
    let files = [
        memory,
        ("MEMORY-Archive.md", TWICE),
        ("01_Daily/2026-03-06.md", TWICE),
    ];
    assert_eq!(Sandbox::with(&files).findings(), [""; 0]);
}

#[test]
fn findings_outside_a_hosts_memory_are_advice() {
    let data = checked(&[
        ("MEMORY.md", "- Clay."),
        ("memory/2026-03-06.md", "[[Gone]]"),
        ("docs/Guide.md", "[[Gone]]"),
    ]);
    assert_eq!(classes(&data), ["hygiene dead-link", "advice dead-link"]);
}

#[test]
fn openclaws_reply_tags_are_no_links() {
    let daily = (
        "memory/2026-03-06.md",
        "[[reply_to_current]] [[reply_to:41]]\n[[reply]]",
    );
    let vault = Sandbox::with(&[("MEMORY.md", "- Clay."), daily]);
    assert_eq!(vault.findings(), ["dead-link memory/2026-03-06.md:2"]);
}

#[test]
fn memory_is_missing_unless_the_notes_profile_is_asked_for() {
    let vault = Sandbox::with(&[("Kiln.md", "Hot.")]);
    assert_eq!(vault.findings(), ["memory-missing MEMORY.md:1"]);
    assert_eq!(vault.run(&["check", "--profile", "notes"]).code, 0);
    vault.write("memory/MEMORY.md", "");
    assert_eq!(vault.findings(), ["memory-missing memory/MEMORY.md:1"]);
}
