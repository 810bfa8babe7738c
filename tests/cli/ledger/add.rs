//! `add` and `append` write as the file's owner would, and refuse what would spoil the memory.

use std::fs::File;

use super::{MEMORY, key, vault};
use crate::sandbox::{Ran, Sandbox};

const SECTIONS: &str = "# Memory\n\n## Garden\n\n- 2026-03-06: The shed is green.\n\n## The `work` log\n\n- 2026-03-07: Deploys go out on Tuesdays.\n";

#[test]
fn an_entry_is_written_in_the_files_own_style() {
    let styles = [
        (
            "MEMORY.md",
            "* **2026-03-06** — Sheds rot.\n",
            "* **2026-12-01** — Mow often.\n",
        ),
        (
            "MEMORY.md",
            "1. [2026-03-06] Sheds rot.\n",
            "2. [2026-12-01] Mow often.\n",
        ),
        (
            "MEMORY.md",
            "- 06.03.2026: Sheds rot.\n  - Oak less so.\n",
            "- 01.12.2026: Mow often.\n",
        ),
        (
            "MEMORY.md",
            "- Sheds rot. (2026-03-06)\n",
            "- Mow often. (2026-12-01)\n",
        ),
        ("MEMORY.md", "# Memory\n", "\n- 2026-12-01: Mow often.\n"),
        ("MEMORY.md", "Sheds rot.\n§\nBees sting.", "\n§\nMow often."),
        (
            ".claude/memory/MEMORY.md",
            "- [Shed](shed.md) — its paint\n",
            "- Mow often.\n",
        ),
        ("memory/MEMORY.md", "+ Sheds rot.\n", "+ Mow often.\n"),
        (
            "memory-bank/activeContext.md",
            "## Focus\n\nThe shed.\n",
            "\n- Mow often.\n",
        ),
    ];
    for (file, old, added) in styles {
        let vault = Sandbox::with(&[(file, old)]);
        vault.by_agent(&["add", "- Mow often."]).applied();
        assert_eq!(vault.read(file), format!("{old}{added}"));
    }
}

#[test]
fn a_section_is_found_by_its_name_or_else_started() {
    let vault = Sandbox::with(&[("MEMORY.md", SECTIONS)]);
    let entries = [
        ("2026-05-01: Mow often.", "## garden"),
        ("Tag each release.", "The `work` log"),
        ("Carp like shade.", "Pond"),
    ];
    for (text, section) in entries {
        vault
            .by_agent(&["add", text, "--section", section])
            .applied();
    }
    let expected = SECTIONS.replace("green.\n", "green.\n- 2026-05-01: Mow often.\n")
        + "- 2026-12-01: Tag each release.\n\n## Pond\n\n- 2026-12-01: Carp like shade.\n";
    assert_eq!(vault.read("MEMORY.md"), expected);
}

#[test]
fn a_successor_goes_in_the_section_of_the_entry_that_it_archives() {
    let vault = Sandbox::with(&[("MEMORY.md", SECTIONS)]);
    assert_eq!(
        vault
            .by_agent(&["add", "New.", "--supersedes", "2026-03"])
            .error(),
        "AMBIGUOUS_MATCH"
    );
    assert_eq!(
        vault
            .by_agent(&["add", "New.", "--supersedes", "barn"])
            .error(),
        "TEXT_NOT_FOUND"
    );
    let txn = vault
        .by_agent(&["add", "The shed is blue.", "--supersedes", "shed is green"])
        .applied();
    assert_eq!(
        vault.read("MEMORY.md"),
        SECTIONS.replace("03-06: The shed is green", "12-01: The shed is blue")
    );
    assert_eq!(
        vault.read("MEMORY-Archive.md"),
        "# Archive\n\n## Garden\n\n- 2026-03-06: The shed is green. <!-- memvet: superseded -->\n"
    );
    vault.by_agent(&["undo", &txn]).applied();
    assert_eq!(vault.read("MEMORY.md"), SECTIONS);
    assert!(!vault.path("MEMORY-Archive.md").exists());
}

#[test]
fn superseding_with_a_fact_that_was_added_before_archives_the_old_one() {
    let vault = vault();
    vault.by_agent(&["add", "The shed is blue."]).applied();
    vault
        .by_agent(&["add", "The shed is blue.", "--supersedes", "shed is green"])
        .applied();
    assert_eq!(
        vault.read("MEMORY.md"),
        "# Memory\n\n- 2026-12-01: The shed is blue.\n"
    );
    assert!(vault.read("MEMORY-Archive.md").contains("green"));
}

#[test]
fn what_is_known_secret_or_no_entry_is_not_added() {
    let vault = vault();
    vault
        .by_agent(&["add", "Deploys go out on Tuesdays after the review."])
        .applied();
    assert_eq!(
        vault.run(&["add", "the **shed** is green"]).stdout,
        "unchanged: MEMORY.md says this already\n"
    );
    let near = vault.refuses_agent(
        &["add", "After the review, deploys go out on Tuesdays."],
        "DUPLICATE",
    );
    assert!(near.stdout.contains("--supersedes"));
    vault.refuses_agent(&["add", &format!("The token is {}", key())], "SECRET");
    vault.refuses_agent(&["add", "2026-02-30: Mow often."], "RULE_VIOLATION");
    vault.refuses_agent(&["add", " "], "INVALID_ARGS");
    vault.refuses_agent(&["add", "--secton"], "INVALID_ARGS");
}

#[test]
fn a_line_that_the_host_would_not_load_is_refused_until_room_is_made() {
    let full: String = (0..200)
        .map(|n| format!("- [Topic {n}](t{n}.md)\n"))
        .collect();
    let vault = Sandbox::with(&[(".claude/memory/MEMORY.md", &full)]);
    assert_eq!(vault.by_agent(&["add", "Mow often."]).error(), "OVER_LIMIT");
    vault
        .by_agent(&["add", "Mow often.", "--supersedes", "(t7.md)"])
        .applied();
}

#[test]
fn what_codex_generates_is_not_written_to() {
    let vault = Sandbox::with(&[("MEMORY.md", "# Task Group: shed\n\n- It is green.\n")]);
    assert_eq!(
        vault.by_agent(&["add", "Mow often."]).error(),
        "FORBIDDEN_ZONE"
    );
}

#[test]
fn a_text_may_start_with_a_dash_or_come_from_stdin() {
    let vault = vault();
    vault.write("../home/text", "- Piped \"in\".\n");
    let piped = |command: &[&str]| {
        let text = File::open(vault.path("../home/text")).unwrap();
        Ran::of(vault.agent_command(command).stdin(text)).applied()
    };
    vault
        .by_agent(&["add", "-5 degrees kills basil."])
        .applied();
    piped(&["add", "-"]);
    piped(&["append", "--inbox", "-"]);
    vault
        .by_agent(&["append", "- Flag last.", "--inbox", "--reason", "- Why."])
        .applied();
    vault
        .by_agent(&["append", "00_Inbox/2026-12-01.md", "--force is risky."])
        .applied();
    let added = "- 2026-12-01: -5 degrees kills basil.\n- 2026-12-01: Piped \"in\".\n";
    assert_eq!(vault.read("MEMORY.md"), format!("{MEMORY}{added}"));
    assert_eq!(
        vault.read("00_Inbox/2026-12-01.md"),
        "- Piped \"in\".\n- Flag last.\n--force is risky.\n"
    );
    for unclear in [
        &["append", "Plan.md"][..],
        &["append", "--daily"],
        &["append", "--daily", "Plan.md", "Text."],
    ] {
        vault.refuses_agent(unclear, "INVALID_ARGS");
    }
}

#[test]
fn a_daily_note_starts_from_its_template_once() {
    let vault = vault();
    vault.write(
        "02_Templates/Daily.md",
        "---\nday: {{date}}\n---\n# {{date:DD.MM.YYYY}} {{mood}}\n",
    );
    vault.by_agent(&["append", "--daily", "- Rain."]).applied();
    vault.by_agent(&["append", "--daily", "- Sun."]).applied();
    let expected = "---\nday: 2026-12-01\n---\n# 01.12.2026 {{mood}}\n- Rain.\n- Sun.\n";
    assert_eq!(vault.read("01_Daily/2026-12-01.md"), expected);
}

#[test]
fn before_init_only_memory_files_are_written() {
    let vault = Sandbox::with(&crate::ledger::FILES);
    vault.by_agent(&["append", "--daily", "- Rain."]).applied();
    for command in [&["append", "Plan.md", "More."][..], &crate::ledger::JUNE] {
        assert_eq!(vault.by_agent(command).error(), "NOT_INITIALISED");
    }
    assert!(!vault.path(".ledger").exists() && !vault.path(".git").exists());
}
