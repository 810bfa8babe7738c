//! How findings are chosen and printed.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

const MEMORY: &str = "# Memory

- 2026-03-06: The kiln is fired on Mondays.
- The shed is green.
- 2026-04-01: the **kiln** is fired on Mondays
";

fn untidy() -> Sandbox {
    Sandbox::with(&[
        ("MEMORY.md", MEMORY),
        ("Notes/Clay.md", "[[Gone]]"),
        ("Empty.md", ""),
    ])
}

#[test]
fn text_shows_the_place_the_source_the_other_entry_and_the_remedy() {
    assert_eq!(
        untidy().run(&["check", "--path", "MEMORY.md"]).stdout,
        "\
profile dated, MEMORY.md with 3 entries, 3 notes

breach[duplicate]
  MEMORY.md:5: the entry repeats an earlier one
    5 | - 2026-04-01: the **kiln** is fired on Mondays
    3 | - 2026-03-06: The kiln is fired on Mondays.  (MEMORY.md:3)
  help: keep one, and move the others to MEMORY-Archive.md (`memvet fix` does)

breach[undated]
  MEMORY.md:4: the entry has no date
    4 | - The shed is green.
  help: start the entry with the day it was learned (`- YYYY-MM-DD: …`), or let `memvet fix` find it in git;
        if this memory needs no dates, set `profile: plain` in .ledger/memvet.yaml

`memvet explain duplicate` says more about a rule
breach: 2 breach; score 70/100
"
    );
}

#[test]
fn thousands_of_findings_fit_a_screen_unless_all_are_asked_for() {
    let vault = Sandbox::with(&[("MEMORY.md", "- 2026-03-06: Clay.")]);
    for note in 0..30 {
        vault.write(&format!("{note}.md"), "[[Nowhere]]\n".repeat(100));
    }
    let few = vault.run(&["check"]).stdout;
    assert!(
        few.lines().count() < 25 && few.contains("… and 2988 more"),
        "{few}"
    );
    assert_eq!(
        vault
            .run(&["check", "--all"])
            .stdout
            .matches("`Nowhere`")
            .count(),
        3000
    );
    assert_eq!(vault.findings().len(), 3000);
}

#[test]
fn json_is_one_envelope_under_either_flag() {
    let vault = untidy();
    let ran = vault.run(&["check", "--json"]);
    assert_eq!(ran.stdout, vault.run(&["check", "--format", "json"]).stdout);
    assert_eq!((ran.code, ran.stdout.lines().count()), (2, 1));
    let mut reply = ran.json();
    let findings = reply["data"]["findings"].take();
    let data = json!({"verdict": "breach", "exitCode": 2, "score": 68, "profile": "dated",
        "memory": "MEMORY.md", "notes": 3, "entries": 3, "baselined": 0, "findings": null});
    assert_eq!(
        reply,
        json!({"schemaVersion": 1, "ok": true, "command": "check", "data": data})
    );
    assert_eq!(
        findings[0]["related"],
        json!([{"path": "MEMORY.md", "line": 3}])
    );
    assert_eq!(findings[2]["target"], "Gone");
}

#[test]
fn github_annotations_count_paths_from_the_repositorys_root() {
    let vault = Sandbox::with(&[
        (".git/HEAD", ""),
        ("bot/MEMORY.md", "- 100% clay\n"),
        ("bot/a,b.md", "[[Gone]]"),
        ("bot/Empty.md", ""),
    ]);
    let ran = vault.run(&["check", "bot", "--format", "github"]);
    let starts = [
        "::error file=bot/MEMORY.md,line=1,title=memvet undated::the entry has no date%0A- 100%25 clay%0Ahelp: ",
        "::warning file=bot/a%2Cb.md,line=1,title=memvet dead-link::",
        "::notice file=bot/Empty.md,line=1,title=memvet empty-note::",
        "breach: 1 breach, 1 hygiene, 1 advice",
    ];
    assert_eq!((ran.code, ran.stdout.lines().count()), (2, starts.len()));
    for (line, start) in ran.stdout.lines().zip(starts) {
        assert!(line.starts_with(start), "{line}");
    }
}

#[test]
fn the_verdict_follows_rule_path_and_strict() {
    let vault = untidy();
    let checked = |flags: &[&str]| {
        let ran = Ran::of(vault.command(&["check", "--json"]).args(flags));
        (ran.code, ran.findings().join(", "))
    };
    let (link, empty) = ("dead-link Notes/Clay.md:1", "empty-note Empty.md:1");
    assert_eq!(checked(&["--rule", "dead-link"]), (1, link.into()));
    assert_eq!(checked(&["--path", "Notes/**"]), (1, link.into()));
    assert_eq!(checked(&["--rule", "empty-note"]), (0, empty.into()));
    assert_eq!(
        checked(&["--rule", "empty-note", "--strict"]),
        (1, empty.into())
    );
    assert_eq!(vault.run(&["check", "--rule", "dead-lnik"]).code, 3);
    assert_eq!(vault.run(&["check", "--path", "a["]).code, 3);
}

#[test]
fn a_filter_that_can_select_nothing_says_so() {
    let vault = untidy();
    let off = vault.run(&["check", "--profile", "plain", "--rule", "undated"]);
    assert!(off.stdout.contains("note: `undated` is off"), "{off:?}");
    let nowhere = vault.run(&["check", "--path", "Ntoes/**"]);
    assert!(
        nowhere.stdout.contains("note: `--path` matches no file"),
        "{nowhere:?}"
    );
}

#[test]
fn control_characters_in_notes_are_shown_and_not_obeyed() {
    let vault = Sandbox::with(&[(
        "MEMORY.md",
        "- Red \x1b[31m\x07 \u{9b}2J \u{202e}text [[a\x1bb]]",
    )]);
    for format in ["text", "github"] {
        let stdout = vault.run(&["check", "--format", format]).stdout;
        assert!(stdout.contains(r"Red \u{1b}[31m"), "{stdout}");
        assert!(
            !stdout.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{stdout}"
        );
    }
}

#[test]
fn a_closed_pipe_keeps_the_verdict_and_is_no_panic() {
    let vault = untidy();
    for (arguments, code) in [
        (&["check"][..], 2),
        (&["check", "--json"], 2),
        (&["--help"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(vault.command(arguments).stdout(writer));
        assert_eq!((ran.code, ran.stderr.as_str()), (code, ""));
    }
}

#[test]
fn every_rule_is_explained_and_listed_in_the_manual() {
    let vault = Sandbox::with(&[]);
    let manual = concat!(
        include_str!("../../../docs/checking.md"),
        include_str!("../../../docs/guarding.md")
    );
    for rule in vault.run(&["explain", "--json"]).data()["rules"]
        .as_array()
        .unwrap()
    {
        let (id, class) = (
            rule["rule"].as_str().unwrap(),
            rule["class"].as_str().unwrap(),
        );
        let page = vault.run(&["explain", id]).stdout;
        assert!(page.starts_with(&format!("{class}[{id}]: ")) && page.lines().count() > 3);
        assert!(manual.contains(&format!("| `{id}` | {class} |")), "{id}");
    }
    let unknown = vault.run(&["explain", "undatd"]);
    assert_eq!(unknown.code, 1);
    assert!(unknown.stderr.contains("did you mean `undated`?"));
}
