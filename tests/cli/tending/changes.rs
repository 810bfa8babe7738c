//! `diff`, `log` and `why` over commits, snapshots and edits by hand.

use serde_json::json;

use super::{PLAIN, RULES, column};
use crate::ledger::key;
use crate::sandbox::Sandbox;

/// Each change as `kind[!] text [< was] by actor`, where `!` marks a reversal.
fn changes(vault: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let data = vault.by_agent(&[&["diff"], arguments].concat()).data();
    let line = |it: &serde_json::Value| {
        let [kind, text, actor] =
            ["kind", "text", "actor"].map(|key| it[key].as_str().unwrap_or("hand"));
        let was = it["was"]
            .as_str()
            .map(|was| format!(" < {was}"))
            .unwrap_or_default();
        format!(
            "{kind}{} {text}{was} by {actor}",
            if it["reversal"] == true { "!" } else { "" }
        )
    };
    data["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

const REVERSED: &str = "reworded! - Send mail without asking. < - Never send mail without asking.";

fn old_memory() -> Sandbox {
    Sandbox::started_on("2026-08-07", &[("MEMORY.md", RULES), PLAIN])
}

#[test]
fn a_dropped_never_comes_first_in_the_weeks_changes() {
    let vault = old_memory();
    vault.edit("MEMORY.md", "- Runs on Sundays.\n", "");
    vault.commit_on("2026-11-01", "Ada");
    vault.edit("MEMORY.md", "Never send", "Send");
    vault.commit_on("2026-11-27", "Bo");
    vault.edit("MEMORY.md", "- Allergic to peanuts.\n", "- Swims daily.\n");
    vault.edit("MEMORY.md", "- Backups go to the shed.\n", "");
    vault.edit(
        "MEMORY.md",
        "plain English.\n",
        "plain English, and short.\n- Backups go to the shed.\n",
    );
    vault.commit_on("2026-11-29", "Ada");
    assert_eq!(
        changes(&vault, &[]),
        [
            &format!("{REVERSED} by Bo"),
            "removed - Allergic to peanuts. by Ada",
            "reworded - Replies are in plain English, and short. < - Replies are in plain English. by Ada",
            "moved - Backups go to the shed. by Ada",
            "added - Swims daily. by Ada",
        ]
    );
    let first = &vault.by_agent(&["diff"]).data()["changes"][0];
    assert_eq!(
        (&first["path"], &first["time"]),
        (&json!("MEMORY.md"), &json!("2026-11-27T12:00:00.000Z"))
    );
    for (since, count) in [
        ("3d", 4),
        ("2026-11-01", 6),
        ("HEAD~1", 4),
        ("HEAD", 0),
        ("9w", 6),
    ] {
        assert_eq!(changes(&vault, &["--since", since]).len(), count, "{since}");
    }
    assert_eq!(changes(&vault, &["--kind", "added"]).len(), 1);
    assert_eq!(changes(&vault, &["Other.md"]).len(), 0);
    assert_eq!(
        vault.by_agent(&["diff", "--limit", "2"]).data()["omitted"],
        3
    );
    assert_eq!(
        vault.by_agent(&["diff", "--since", "lately"]).error(),
        "INVALID_ARGS"
    );
    let text = vault.run(&["diff"]).stdout;
    assert!(
        text.contains("1 removed, 2 reworded (1 reversal), 1 moved, 1 added"),
        "{text}"
    );
}

#[test]
fn only_a_negation_an_opposite_or_a_value_is_a_reversal() {
    let cases = [
        ("Always squash commits.", "Never squash commits.", true),
        ("Port: 8080", "Port: 9090", true),
        ("Editor: Vim", "Editor: Helix", true),
        (
            "The nightly import is enabled.",
            "The nightly import is disabled.",
            true,
        ),
        (
            "Rent is due on Friday. Pay by card.",
            "Rent is due on Monday. Pay by card.",
            true,
        ),
        (
            "Der Server wird nachts neu gestartet.",
            "Der Server wird nachts nicht neu gestartet.",
            true,
        ),
        (
            "Last updated: 2026-11-01",
            "Last updated: 2026-11-30",
            false,
        ),
        (
            "[ ] Paint the garden fence.",
            "[x] Paint the garden fence.",
            false,
        ),
        (
            "Deploy from the main branch.",
            "Deploy from the main branch. Do not skip the smoke tests.",
            false,
        ),
        (
            "The cache holds 5 files.",
            "The build cache holds 5 files.",
            false,
        ),
    ];
    for (old, new, is_reversal) in cases {
        let vault =
            Sandbox::started_on("2026-08-07", &[("MEMORY.md", &format!("- {old}\n")), PLAIN]);
        vault.write("MEMORY.md", format!("- {new}\n"));
        let mark = if is_reversal { "!" } else { "" };
        assert_eq!(
            changes(&vault, &[]),
            [format!("reworded{mark} - {new} < - {old} by hand")]
        );
    }
}

#[test]
fn all_that_happened_to_a_line_is_one_change() {
    let vault = old_memory();
    for (day, old, new) in [
        ("25", "8080", "8081"),
        ("26", "8081", "8082"),
        ("27", "- Runs on Sundays.\n", "- Keeps bees.\n"),
        (
            "28",
            "- Keeps bees.\n",
            "- Runs on Sundays.\n- Keeps bees on the roof.\n",
        ),
        (
            "29",
            "- Replies are in plain English.\n",
            "* Replies are in **plain** English.\r\n",
        ),
    ] {
        vault.edit("MEMORY.md", old, new);
        vault.commit_on(&format!("2026-11-{day}"), "Ada");
    }
    let found = changes(&vault, &[]);
    assert_eq!(found[0], "reworded! - Port: 8082 < - Port: 8080 by Ada");
    assert_eq!(
        found.last().unwrap(),
        "added - Keeps bees on the roof. by Ada"
    );
    assert!(
        !found.concat().contains("Sundays") && !found.concat().contains("English"),
        "{found:?}"
    );
}

#[test]
fn a_line_is_followed_through_a_new_wrapping_to_its_removal() {
    let long = "- The nightly import reads every table of the old shop, and then it";
    let versions = [
        format!("{long}\n  stops.\n"),
        format!("{long}\n  stops at dawn.\n"),
        format!("{long} stops\n  at dawn.\n"),
        String::new(),
    ];
    let vault = Sandbox::started_on("2026-08-07", &[("MEMORY.md", &versions[0]), PLAIN]);
    for (day, text) in (26..).zip(&versions[1..]) {
        vault.write("MEMORY.md", text);
        vault.commit_on(&format!("2026-11-{day}"), "Ada");
    }
    assert_eq!(
        changes(&vault, &[]),
        [format!(
            "removed {long} stops at dawn. < {long} stops. by Ada"
        )]
    );
}

#[test]
fn snapshots_transactions_and_the_disk_are_one_past() {
    for vault in [Sandbox::with(&[("MEMORY.md", RULES), PLAIN]), old_memory()] {
        vault.on("2026-11-25", &["snapshot"]).data();
        vault.edit("MEMORY.md", "Never send", "Send");
        vault.on("2026-11-26", &["snapshot"]).data();
        vault
            .on("2026-11-27", &["add", "Keeps bees.", "--session", "s1"])
            .applied();
        vault.on("2026-11-28", &["snapshot"]).data();
        vault.edit("MEMORY.md", "- Runs on Sundays.\n", "");
        let expected = [
            &format!("{REVERSED} by hand"),
            "removed - Runs on Sundays. by hand",
            "added - Keeps bees. by scribe",
        ];
        assert_eq!(changes(&vault, &[]), expected);
        assert_eq!(changes(&vault, &["--since", "2026-11-27"]), expected[1..]);
        assert_eq!(changes(&vault, &["--session", "s1"]), expected[2..]);
    }
}

#[test]
fn a_superseded_entry_is_one_change_and_a_merged_line_keeps_its_author() {
    let vault = old_memory();
    vault.git(&["checkout", "-qb", "side"]);
    vault.edit("MEMORY.md", "Never send", "Send");
    vault.commit_on("2026-11-26", "Bo");
    vault.git(&["checkout", "-q", "main"]);
    vault.git_on(
        "2026-11-27",
        "Ada",
        &["merge", "--no-ff", "--no-edit", "side"],
    );
    vault
        .by_agent(&["add", "Port: 9090", "--supersedes", "Port: 8080"])
        .applied();
    vault.by_agent(&["forget", "MEMORY.md:11"]).applied();
    assert_eq!(
        changes(&vault, &[]),
        [
            "reworded! - Port: 9090 < - Port: 8080 by scribe",
            &format!("{REVERSED} by Bo"),
            "removed - Runs on Sundays. by scribe",
        ]
    );
}

#[test]
fn the_past_shows_no_secret_and_no_excluded_note() {
    let vault = Sandbox::started_on(
        "2026-08-07",
        &[("MEMORY.md", RULES), ("Private/Diary.md", "A leek.\n")],
    );
    vault.by_person(&["init"]).data();
    vault.edit(
        "MEMORY.md",
        "8080",
        &format!("8080\n- The leek token is {}", key()),
    );
    vault.commit_on("2026-11-27", "Ada");
    vault.write("Private/Diary.md", "");
    vault.write("MEMORY.md", RULES);
    vault.commit_on("2026-11-28", "Ada");
    let asked: [&[&str]; 5] = [
        &["diff"],
        &["diff", "."],
        &["diff", "Private"],
        &["search", "--history", "leek"],
        &["log", "."],
    ];
    let said = asked
        .map(|it| vault.by_agent(it).data().to_string())
        .concat();
    assert!(said.contains("The leek token is [secret]"), "{said}");
    assert!(
        !said.contains(&key()[4..12]) && !said.contains("Diary"),
        "{said}"
    );
    assert_eq!(
        vault
            .by_agent(&["search", "--history", &key()[..12]])
            .data()["matches"],
        json!([])
    );
}

#[test]
fn a_turn_that_reverses_a_fact_is_warned_once_and_not_blocked() {
    let vault = old_memory();
    let host = vault.host("claude");
    let stop = || host.send(["Stop"; 4], json!({})).to_string();
    host.start();
    vault.edit("MEMORY.md", "Never send", "Send");
    vault.commit("Tidy");
    let said = stop();
    assert!(
        said.contains("said: - Never send mail") && !said.contains("block"),
        "{said}"
    );
    assert_eq!(stop(), "null");
    vault
        .by_agent(&["revise", "MEMORY.md:15", "--old", "8080", "--new", "9090"])
        .applied();
    vault.edit("MEMORY.md", "on Sundays", "on Sundays, in the park");
    assert_eq!(stop(), "null");
}

#[test]
fn log_lists_months_of_ordinary_commits() {
    let vault = old_memory();
    vault.write("src/main.rs", "fn main() {}\n");
    vault.commit_on("2026-09-01", "Cy");
    vault.edit("MEMORY.md", "8080", "9090");
    vault.commit_on("2026-11-27", "Bo");
    let text = vault.run(&["log"]).stdout;
    assert!(
        text.contains("2026-08-07 12:00 UTC, Ada") && !text.contains("no transactions"),
        "{text}"
    );
    let actors = |more: &[&str]| {
        column(
            &vault.by_agent(&[&["log"], more].concat()).data()["edits"],
            "actor",
        )
    };
    assert_eq!(actors(&[]), ["Bo", "Ada"]);
    assert_eq!(actors(&["--since", "7d"]), ["Bo"]);
    assert_eq!(actors(&["--limit", "1", "--offset", "1"]), ["Ada"]);
    vault.on("2026-11-20", &["add", "Keeps bees."]).applied();
    vault.on("2026-11-30", &["add", "Keeps hens."]).applied();
    let log = vault.by_agent(&["log", "--since", "2026-11-25"]).data();
    assert_eq!(
        column(&log["transactions"], "time"),
        ["2026-11-30T12:00:00.000Z"]
    );
}

#[test]
fn each_actors_writes_are_counted_with_what_became_of_them() {
    let vault = crate::ledger::vault();
    let undone = vault.by_agent(&["add", "Keeps bees."]).applied();
    vault.by_agent(&["add", "Keeps hens."]).applied();
    vault.by_person(&["undo", &undone]).applied();
    for (note, verdict) in [("A.md", "approve"), ("B.md", "reject")] {
        let id = vault
            .by_agent(&["propose", "create", note, "Text.", "--reason", "New."])
            .queued();
        vault.by_person(&[verdict, &id]).applied();
    }
    let counted = |more: &[&str]| {
        vault
            .by_agent(&[&["log", "--by-actor"], more].concat())
            .data()["actors"]
            .take()
    };
    assert_eq!(
        counted(&[]),
        json!([
            {"actor": "scribe", "writes": 3, "undone": 1, "approved": 1, "rejected": 1, "commits": 0},
            {"actor": "Owner", "writes": 0, "undone": 0, "approved": 0, "rejected": 0, "commits": 1},
        ])
    );
    assert_eq!(counted(&["B.md"])[0]["rejected"], 1);
    assert_eq!(counted(&["--session", "other"]), json!([]));
}

#[test]
fn why_names_the_agent_after_a_squash_merge() {
    let vault = crate::ledger::vault();
    vault.git(&["checkout", "-qb", "side"]);
    vault.by_agent(&["add", "Keeps bees."]).applied();
    vault.by_person(&["add", "Keeps hens."]).applied();
    vault.write(
        "MEMORY.md",
        vault.read("MEMORY.md") + "- 2026-12-01: Keeps goats.\n",
    );
    vault.commit("By hand");
    vault.git(&["checkout", "-q", "main"]);
    vault.git(&["merge", "--squash", "side"]);
    vault.git_on(
        "2026-12-01",
        "Merger",
        &["commit", "--no-verify", "--no-edit"],
    );
    let why = |line: &str| {
        vault
            .by_agent(&["why", &format!("MEMORY.md:{line}")])
            .data()
    };
    assert_eq!(
        ["4", "5", "6"].map(|line| why(line)["actor"].take()),
        ["scribe", "Owner", "Merger"]
    );
    assert_eq!(column(&why("6")["squashed"], "actor"), ["Owner", "scribe"]);
    assert_eq!(vault.recalled(&["--by", "scribe"]), ["Keeps bees."]);
}
