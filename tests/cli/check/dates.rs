//! What an entry is, and what dates it.

use crate::sandbox::Sandbox;

fn findings(memory: &str) -> Vec<String> {
    Sandbox::with(&[("MEMORY.md", memory), ("01_Daily/2026-03-06.md", "Rain.")]).findings()
}

#[test]
fn a_date_counts_before_the_text_after_it_and_in_a_heading() {
    for memory in [
        "- 2026-03-06: The shed is green.",
        "- 2026-03-06 The shed is green.",
        "- **2026-03-06**: The shed is green.",
        "- [2026-03-06 17:54:35] - The shed is green.",
        "- [[2026-03-06]] The shed is green.",
        "- [2026-03-06](01_Daily/2026-03-06.md): The shed is green.",
        "- [x] 2026-03-06T10:00:00+01:00 The shed is green.",
        "- 2026-03-06 (T02): The shed is green.",
        "- The shed is green. (2026-03-06)",
        "- The shed is green (added 2026-03-06).",
        "- The shed is green (2026-03-06, by phone)",
        "- The shed is green (2026-03-06) #garden #paint",
        "- The shed is green ([2026-03-06](01_Daily/2026-03-06.md))",
        "## 2026-03-06\n- The shed is green.",
        "## Garden (2026-03-06)\n### Shed\n- The shed is green.",
        "- 2026-12-02: Tomorrow has begun in Auckland.",
    ] {
        assert_eq!(findings(memory), [""; 0], "{memory}");
    }
}

#[test]
fn other_dates_do_not_count() {
    for memory in [
        "\n\n- The lease ends on 2026-03-06 at noon.",
        "\n\n- The lease ends (due 2026-03-06)",
        "\n\n- 2026-03-06-report.md holds the figures.",
        "\n\n- 2026.7.7 is the installed version.",
        "\n\n- The shed\n  - 2026-03-06: is green",
        "# Memory 2026-03-06\n\n- The shed is green.",
        "## 2026-03-06\n## Garden\n- The shed is green.",
    ] {
        assert_eq!(findings(memory), ["undated MEMORY.md:3"], "{memory}");
    }
}

#[test]
fn a_bad_date_is_named_with_its_fault() {
    for (memory, message) in [
        (
            "- 2026-02-30: Frost.",
            "the entry's date, 2026-02-30, is not a day of the calendar",
        ),
        (
            "- 2026-12-03: Frost.",
            "the entry's date, 2026-12-03, lies in the future",
        ),
        (
            "- 03/06/2026: Frost.",
            "the entry's date, 03/06/2026, can be read as two different days",
        ),
        (
            "## 2062-03-06\n- Frost.",
            "the date in the entry's heading, 2062-03-06, lies in the future",
        ),
    ] {
        let data = Sandbox::with(&[("MEMORY.md", memory)])
            .run(&["check", "--json"])
            .data();
        assert_eq!(data["findings"][0]["rule"], "bad-date");
        assert_eq!(data["findings"][0]["message"], message);
        assert_eq!(data["exitCode"], 2);
    }
}

#[test]
fn code_comments_quotes_children_and_placeholders_are_no_entries() {
    let memory = "---\ntags:\n- memory\n---\n```\n- code\n```\n<!--\n- comment\n-->\n\n%%\n- aside\n%%\n\n\
        > - quote\n\n- (nothing yet)\n-\n- 2026-03-06: The shed\n  is green.\n  - a child\n";
    let ran = Sandbox::with(&[("MEMORY.md", memory)]).run(&["check", "--json"]);
    assert_eq!(ran.findings(), [""; 0]);
    assert_eq!(ran.data()["entries"], 1);
}

#[test]
fn a_memory_with_no_date_at_all_is_first_offered_the_plain_profile() {
    let vault = Sandbox::with(&[("MEMORY.md", "- The shed is green.\n")]);
    let hint = vault.run(&["check", "--json"]).data()["findings"][0]["hint"].to_string();
    assert!(hint.find("profile: plain").unwrap() < hint.find("memvet fix").unwrap());
    assert_eq!(vault.run(&["check", "--profile", "plain"]).code, 0);
}
