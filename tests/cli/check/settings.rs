//! `.ledger/memvet.yaml` and `.ledger/permissions.yaml`.

use crate::sandbox::Sandbox;

const FILE: &str = ".ledger/memvet.yaml";
const MEMORY: (&str, &str) = ("MEMORY.md", "- 2026-03-06: The shed is green.\n");

#[test]
fn a_rule_takes_the_class_that_it_is_given() {
    for (level, code, count) in [
        ("breach", 2, 1),
        ("hygiene", 1, 1),
        ("Advice", 0, 1),
        ("off", 0, 0),
    ] {
        let settings = format!("rules: {{dead-link: {level}}}");
        let vault = Sandbox::with(&[MEMORY, ("Note.md", "[[Gone]]"), (FILE, &settings)]);
        assert_eq!(
            (vault.run(&["check"]).code, vault.findings().len()),
            (code, count)
        );
    }
}

#[test]
fn settings_name_the_main_file_the_profile_and_the_budget() {
    let settings = "\u{feff}version: '1'\r\nprofile: dated\r\nmemory: .bot/facts.md\r\n\
        budget: {lines: \"1\", inbox: }\r\nguard:\r\nignore: [2026, ~]\r\nrules: {secret: }\r\n";
    let facts = (".bot/facts.md", "- Clay.\n- 2026-03-06: Glaze.\n");
    assert_eq!(
        Sandbox::with(&[MEMORY, facts, (FILE, settings)]).findings(),
        ["undated .bot/facts.md:1", "over-budget .bot/facts.md:1"]
    );
}

#[test]
fn ignored_and_excluded_notes_yield_no_findings() {
    let vault = Sandbox::with(&[
        MEMORY,
        ("Clippings/Page.md", "[[Gone]]"),
        ("Private/Diary.md", "[[Gone]]"),
        (
            "Note.md",
            "[[Page]] [[Private/Diary]] [[Private/Other]]\n[[Gone]]",
        ),
        (FILE, "ignore: [\"Clippings/**\"]"),
        (
            ".ledger/permissions.yaml",
            "zones: {excluded: [\"Private/**\"]}",
        ),
    ]);
    assert_eq!(vault.findings(), ["dead-link Note.md:2"]);
}

#[test]
fn bad_settings_exit_3_with_the_cause_and_the_remedy() {
    for (settings, expected) in [
        ("budget: {line: 5}", "did you mean `lines`?"),
        (
            "budget: {lines: many}",
            "`budget.lines` must be a whole number",
        ),
        ("rules: {dead-links: off}", "did you mean `dead-link`?"),
        ("rules: {dead-link: advise}", "did you mean `advice`?"),
        ("profile: cluade", "did you mean `claude`?"),
        ("later: 1\nversion: 2", "upgrade memvet"),
        ("ignor:", "did you mean `ignore`?"),
        ("budget: [5]", "`budget` must be a mapping"),
        ("ignore: [a, [b]]", "`ignore.2` must be a text"),
        ("memory: ../MEMORY.md", "inside the vault"),
        ("ignore: Clippings", "must be a list"),
        ("ignore: [\"a[\"]", "is no glob"),
        ("// Mine\nversion: 1", "line 1 holds a `//` comment"),
        ("budget:\n\tlines: 5", "line 2 holds a tab"),
        (
            "version:\u{a0}1\nprofile: dated",
            "line 1 holds a no-break space",
        ),
        (
            "```yaml\nprofile: dated\n```",
            "line 1 holds a markdown fence",
        ),
    ] {
        let ran = Sandbox::with(&[MEMORY, (FILE, settings)]).run(&["check"]);
        assert_eq!((ran.code, ran.stdout.as_str()), (3, ""), "{settings}");
        assert!(
            ran.stderr.contains(FILE) && ran.stderr.contains(expected),
            "{ran:?}"
        );
    }
}

#[test]
fn a_misspelled_zone_is_an_error_and_not_an_open_door() {
    let zones = (
        ".ledger/permissions.yaml",
        "zones: {exclude: [\"Private/**\"]}",
    );
    let ran = Sandbox::with(&[MEMORY, zones]).run(&["check", "--json"]);
    assert_eq!((ran.code, ran.error()), (3, "INVALID_SETTINGS".into()));
    assert_eq!(ran.json()["error"]["hint"], "did you mean `excluded`?");
}
