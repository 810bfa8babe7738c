//! Topic files, daily notes, repeated sections and the inbox.

use crate::sandbox::Sandbox;

const MEMORY: (&str, &str) = ("MEMORY.md", "- 2026-03-06: The shed is green.\n");

#[test]
fn a_topic_file_must_be_reached_from_the_index() {
    let vault = Sandbox::with(&[
        ("memory/MEMORY.md", "- [Kiln](kiln.md): see also `clay.md`"),
        ("memory/kiln.md", "See [[glazes]]."),
        ("memory/feedback_glaze.md", "---\nname: glazes\n---\nThin."),
        ("memory/clay.md", "Wet."),
        ("memory/README.md", "About."),
        ("memory/archive/old.md", "Old."),
        (
            "memory/draft.md",
            "Soon.\n\n<!-- memvet: ignore dead-link, unindexed -->",
        ),
        (
            "memory/wheel.md",
            "Write `memvet: ignore unindexed` in a comment.",
        ),
    ]);
    assert_eq!(vault.findings(), ["unindexed memory/wheel.md:1"]);
}

#[test]
fn daily_notes_are_named_by_a_real_day_in_obsidians_format() {
    let vault = Sandbox::with(&[MEMORY]);
    for name in [
        "2026-03-06",
        "2026/2026-03-07",
        "_README",
        "2026-02-30",
        "08.03.2026",
    ] {
        vault.write(&format!("01_Daily/{name}.md"), "Rain.");
    }
    let impossible = "note-name 01_Daily/2026-02-30.md:1";
    assert_eq!(
        vault.findings(),
        ["note-name 01_Daily/08.03.2026.md:1", impossible]
    );
    vault.write(
        ".obsidian/daily-notes.json",
        r#"{"folder":"01_Daily","format":"DD.MM.YYYY"}"#,
    );
    assert_eq!(vault.findings(), [impossible]);
}

#[test]
fn sections_repeated_by_one_write_are_one_finding() {
    let twice = "## Kiln\nFired.\n## Glaze\nMixed.\n".repeat(2);
    let files = [
        MEMORY,
        ("01_Daily/2026-03-06.md", &twice),
        ("Diary.md", &twice),
    ];
    assert_eq!(
        Sandbox::with(&files).findings(),
        ["repeated-section 01_Daily/2026-03-06.md:5"]
    );
}

#[test]
fn a_short_section_may_recur_under_other_headings() {
    let form = "### Morning\n#### Status\nAll quiet.\n";
    let daily = format!("## North kiln\n{form}## South kiln\n{form}");
    let vault = Sandbox::with(&[MEMORY, ("01_Daily/2026-03-06.md", &daily)]);
    assert_eq!(vault.findings(), [""; 0]);
}

#[test]
fn a_full_inbox_is_advice() {
    let vault = Sandbox::with(&[MEMORY, ("00_Inbox/_README.md", "Drop notes here.")]);
    for n in 0..20 {
        vault.write(&format!("00_Inbox/{n}.md"), "Later.");
    }
    assert_eq!(vault.findings(), [""; 0]);
    vault.write("00_Inbox/20.md", "Later.");
    assert_eq!(vault.findings(), ["inbox 00_Inbox:1"]);
    assert_eq!(vault.run(&["check"]).code, 0);
}
