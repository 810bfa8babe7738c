//! `pending`, `log`, `why`, `status` and `--as-of`: what waits, and what happened.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n";
pub const PLAN: &str = "# Plan\n\nSow the beans in early May.\nWater daily.\n";

pub fn garden() -> Sandbox {
    Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Plan.md", PLAN)])
}

/// Runs a command as the agent `fern`, with `--json`.
pub fn agent(vault: &Sandbox, arguments: &[&str]) -> Ran {
    Ran::of(
        vault
            .command(arguments)
            .arg("--json")
            .env("MEMVET_AGENT", "fern"),
    )
}

pub fn propose(vault: &Sandbox, old: &str, new: &str) -> String {
    let reason = "The frost ended sooner.";
    let arguments = [
        "propose", "replace", "Plan.md", "--old", old, "--new", new, "--reason", reason,
    ];
    text(&agent(vault, &arguments).data()["approvalId"])
}

/// Puts `glob` in the excluded zone.
pub fn exclude(vault: &Sandbox, glob: &str) {
    let zones = format!("zones:\n  agent: [MEMORY.md, \"Agent/**\"]\n  excluded: [\"{glob}\"]\n");
    vault.write(".ledger/permissions.yaml", zones);
}

/// One field of each item of a list.
pub fn each(list: &Value, field: &str) -> Vec<String> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| text(&item[field])).collect()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn add(vault: &Sandbox, fact: &str, session: &str) -> String {
    text(&agent(vault, &["add", fact, "--session", session]).data()["txnId"])
}

fn logged(vault: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let log = agent(vault, &[&["log"], arguments].concat()).data();
    each(&log["transactions"], "id")
}

#[test]
fn a_proposal_is_listed_with_its_diff_and_check_says_that_it_waits() {
    let vault = garden();
    let id = propose(&vault, "early May", "late April");
    let listed = &agent(&vault, &["pending"]).data()["proposals"][0];
    assert_eq!(
        (&listed["actor"], &listed["state"]),
        (&json!("fern"), &json!("pending"))
    );
    assert_eq!(listed["waitsFor"], "Plan.md is in the trusted zone");
    let one = agent(&vault, &["pending", &id]).data();
    assert_eq!(
        one["diff"],
        "diff --git a/Plan.md b/Plan.md\n--- a/Plan.md\n+++ b/Plan.md\n@@ -1,4 +1,4 @@\n # Plan\n \n\
         -Sow the beans in early May.\n+Sow the beans in late April.\n Water daily.\n"
    );
    assert_eq!(one["proposals"][0]["diff"], one["diff"]);
    assert_eq!(vault.findings(), ["pending .ledger/proposals:1"]);
    assert_eq!(agent(&vault, &["pending", "apr_0"]).error(), "NOT_FOUND");
}

#[test]
fn git_applies_a_diff_to_the_same_bytes_as_approve() {
    let lines: Vec<String> = (0..40).map(|number| format!("-- row {number};")).collect();
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Plan.md", &lines.join("\r\n"))]);
    let mut arguments = vec!["propose", "replace", "Plan.md", "--reason", "Renamed."];
    for old in ["row 0;", "row 7;", "row 20;", "row 39;"] {
        arguments.extend(["--old", old, "--new", "bed\nand path"]);
    }
    let id = text(&agent(&vault, &arguments).data()["approvalId"]);
    vault.write(
        "../patch",
        text(&agent(&vault, &["pending", &id]).data()["diff"]),
    );
    vault.git(&["apply", "../patch"]);
    let patched = vault.read("Plan.md");
    vault.git(&["checkout", "Plan.md"]);
    vault.run(&["approve", &id, "--yes", "--json"]).data();
    assert_eq!(vault.read("Plan.md"), patched);
}

#[test]
fn a_proposal_goes_stale_and_says_whether_it_can_be_rebased() {
    let vault = garden();
    propose(&vault, "early May", "late April");
    for (plan, can_rebase) in [(format!("{PLAN}Weed.\n"), true), ("# Plan\n".into(), false)] {
        vault.write("Plan.md", plan);
        let listed = &agent(&vault, &["pending"]).data()["proposals"][0];
        assert_eq!(
            (&listed["state"], &listed["canRebase"]),
            (&json!("stale"), &json!(can_rebase))
        );
    }
}

#[test]
fn a_tampered_or_excluded_proposal_shows_only_its_id() {
    let tamper = |vault: &Sandbox, id: &str| {
        let file = format!(".ledger/proposals/{id}.json");
        vault.write(&file, vault.read(&file).replace("April", "June"));
    };
    for spoil in [tamper, |vault: &Sandbox, _: &str| exclude(vault, "Plan.md")] {
        let vault = garden();
        let id = propose(&vault, "early May", "late April");
        spoil(&vault, &id);
        assert_eq!(
            agent(&vault, &["pending"]).data()["proposals"][0]["state"],
            "stale"
        );
        for arguments in [
            &["pending"][..],
            &["pending", &id],
            &["why", &id],
            &["status"],
        ] {
            let said = agent(&vault, arguments).stdout;
            let leaks = ["Plan", "beans", "frost"]
                .iter()
                .any(|word| said.contains(word));
            assert!(said.contains(&id) && !leaks, "{said}");
        }
    }
}

#[test]
fn status_counts_what_waits_and_keeps_excluded_globs_from_an_agent() {
    let vault = garden();
    propose(&vault, "early May", "late April");
    vault.write(".git/MERGE_HEAD", vault.git(&["rev-parse", "HEAD"]));
    agent(&vault, &["add", "The pump is solar."]).data();
    exclude(&vault, "Diary/**");
    let status = agent(&vault, &["status"]).data();
    assert_eq!(
        (&status["pending"], &status["held"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(status["history"], "repository");
    assert_eq!(each(&status["recentTransactions"], "op"), ["init"]);
    assert!(!status.to_string().contains("Diary"));
    assert!(
        vault
            .run(&["status"])
            .stdout
            .contains("  excluded  Diary/**\n")
    );
    let bare = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    assert_eq!(agent(&bare, &["status"]).data()["initialised"], false);
}

#[test]
fn log_filters_by_path_and_by_a_session_that_is_asked_for() {
    let vault = garden();
    let (first, second) = (
        add(&vault, "The pump is solar.", "a"),
        add(&vault, "Leeks like sand.", "b"),
    );
    assert_eq!(logged(&vault, &["--session", "a"]), [first]);
    assert_eq!(logged(&vault, &["./memory.md", "--limit", "1"]), [second]);
    assert!(logged(&vault, &["Plan.md"]).is_empty());
    assert!(logged(&vault, &["--entity", "pump"]).is_empty());
    let in_session = Ran::of(vault.command(&["log", "--json"]).env("MEMVET_SESSION", "a"));
    assert_eq!(
        each(&in_session.data()["transactions"], "op"),
        ["add", "add", "init"]
    );
}

#[test]
fn log_counts_what_it_omits_only_so_far() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    for bed in 0..52 {
        add(&vault, &format!("Bed {bed} is dug."), "a");
    }
    for (offset, is_bound) in [("0", true), ("1", false)] {
        let log = agent(&vault, &["log", "--limit", "1", "--offset", offset]).data();
        assert_eq!(
            (&log["omitted"], &log["omittedIsLowerBound"]),
            (&json!(50), &json!(is_bound))
        );
    }
}

#[test]
fn the_history_of_an_excluded_note_is_that_of_none() {
    let vault = garden();
    let id = text(&agent(&vault, &["append", "Agent/Diary.md", "Dear diary."]).data()["txnId"]);
    vault.write("Agent/Diary.md", "More.\n");
    vault.write("Plan.md", "Rest.\n");
    vault.commit("Write the Diary");
    exclude(&vault, "Agent/Diary.md");
    assert!(!logged(&vault, &[]).contains(&id));
    assert!(
        logged(&vault, &["Agent"]).is_empty() && logged(&vault, &["Agent/Diary.md"]).is_empty()
    );
    assert_eq!(
        agent(&vault, &["why", &id]).stdout.replace(&id, "txn_0"),
        agent(&vault, &["why", "txn_0"]).stdout
    );
    assert_eq!(agent(&vault, &["why", "Plan.md:1"]).data()["reason"], "");
    assert_eq!(
        agent(&vault, &["read", "Agent/Diary.md", "--as-of", "HEAD"]).error(),
        "NOT_FOUND"
    );
}

#[test]
fn why_tells_a_transaction_from_a_commit_and_from_an_edit_on_disk() {
    for flags in [&[][..], &["--external-history"]] {
        let vault = Sandbox::committed(&[("garden/MEMORY.md", MEMORY), ("garden/Plan.md", PLAN)]);
        let run = |arguments: &[&str]| {
            vault.run(&[arguments, &["-C", "garden", "--yes", "--json"]].concat())
        };
        run(&[&["init"], flags].concat()).data();
        let change = [
            "propose", "replace", "Plan.md", "--old", "May", "--new", "June", "--reason", "Cold.",
            "-C", "garden",
        ];
        let id = text(&agent(&vault, &change).data()["approvalId"]);
        let txn = text(&run(&["approve", &id]).data()["txnId"]);
        vault.write(
            "garden/Plan.md",
            format!("Mine.\n{}", vault.read("garden/Plan.md")),
        );
        for target in ["Plan.md:4", &txn, &id] {
            let why = run(&["why", target]).data();
            let said = ["actor", "approvedBy", "reason", "undo"].map(|field| text(&why[field]));
            assert_eq!(
                said,
                ["fern", "Owner", "Cold.", &format!("memvet undo {txn}")]
            );
        }
        assert_eq!(run(&["why", "Plan.md:1"]).data()["kind"], "uncommitted");
        assert_eq!(run(&["why", "Plan.md:2"]).data()["reason"], "Start");
        assert_eq!(run(&["why", "Plan.md:9"]).error(), "NOT_FOUND");
        assert_eq!(run(&["why", "Plan.md"]).error(), "INVALID_ARGS");
    }
}

#[test]
fn why_gives_the_reason_of_a_rejection_and_no_undo_for_what_is_undone() {
    let vault = garden();
    let id = propose(&vault, "early May", "late April");
    vault
        .run(&["reject", &id, "--reason", "Too risky.", "--yes", "--json"])
        .data();
    let why = agent(&vault, &["why", &id]).data();
    assert_eq!(
        (text(&why["op"]), text(&why["reason"])),
        ("reject".into(), "Too risky.".into())
    );
    assert_eq!(why["proposal"]["actor"], "fern");
    let txn = add(&vault, "The pump is solar.", "a");
    agent(&vault, &["undo", &txn, "--session", "a"]).data();
    let why = agent(&vault, &["why", &txn]).data();
    assert_eq!(
        (&why["status"], &why["undo"]),
        (&json!("reverted"), &Value::Null)
    );
}

#[test]
fn a_memory_and_its_entity_are_found_by_their_trailers() {
    let vault = garden();
    let [first, second] = ["The pump is solar.", "The pump hums."].map(|fact| {
        let txn = add(&vault, fact, "a");
        let message = vault.git(&["log", "-1", "--format=%B"]);
        let about = "Ledger-Memory: mem_1\nLedger-Entity: pump";
        let message = format!("{}\n{about}", message.trim_end());
        vault.git(&["commit", "--amend", "--no-verify", "--message", &message]);
        txn
    });
    add(&vault, "Leeks like sand.", "a");
    let why = agent(&vault, &["why", "mem_1"]).data();
    assert_eq!(why["id"], second);
    assert_eq!(each(&why["earlier"], "id"), [first.as_str()]);
    assert_eq!(logged(&vault, &["--entity", "pump"]), [second, first]);
}

#[test]
fn as_of_reads_a_commit_or_the_end_of_a_day() {
    let vault = Sandbox::committed(&[]);
    for (date, memory) in [
        ("2031-03-06T18:00:00Z", MEMORY),
        ("2031-03-07T09:00:00Z", "- No date.\n"),
    ] {
        vault.write("MEMORY.md", memory);
        vault.git(&["add", "--all"]);
        Ran::of(
            vault
                .program("git")
                .args(["commit", "-m", "Edit"])
                .env("GIT_COMMITTER_DATE", date),
        );
    }
    let read = |when| agent(&vault, &["read", "MEMORY.md", "--as-of", when]);
    for when in ["HEAD~1", "2031-03-06", "2031-03-07T08:59:00Z"] {
        assert_eq!(read(when).data()["content"], MEMORY);
        assert_eq!(vault.run(&["check", "--as-of", when]).code, 0);
    }
    assert_eq!(vault.run(&["check", "--as-of", "2031-03-07"]).code, 2);
    assert_eq!(read("2001-01-01").error(), "NOT_FOUND");
    for when in [
        "2031-02-30",
        "last week",
        "",
        "--all",
        "HEAD:MEMORY.md",
        "@{u}",
    ] {
        let flag = format!("--as-of={when}");
        assert_eq!(
            agent(&vault, &["check", &flag]).error(),
            "INVALID_ARGS",
            "{when}"
        );
    }
}

#[test]
fn the_private_history_answers_before_init() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let txn = add(&vault, "The pump is solar.", "a");
    let then = vault.read("MEMORY.md");
    add(&vault, "Leeks like sand.", "a");
    assert_eq!(
        agent(&vault, &["read", "MEMORY.md", "--as-of", &txn]).data()["content"],
        then
    );
    assert_eq!(agent(&vault, &["why", "MEMORY.md:4"]).data()["id"], txn);
}
