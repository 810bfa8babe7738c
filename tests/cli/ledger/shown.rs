//! `--shown`: a decision applies to what was previewed, and to nothing else.

use serde_json::Value;

use super::{JUNE, MEMORY, PLAN, key, vault};
use crate::sandbox::{Ran, Sandbox};

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

#[test]
fn a_rebase_is_refused_if_its_note_has_changed_again() {
    let vault = vault();
    let id = text(&vault.by_agent(&JUNE).data()["approvalId"]);
    let view = || text(&vault.by_person(&["pending", "--diffs"]).data()["proposals"][0]["viewId"]);
    vault.write("Plan.md", format!("{PLAN}Fill it.\n"));
    let seen = view();
    vault.write("Plan.md", PLAN.replace("# Plan", "# Never"));
    let approve = |view: &str| vault.by_person(&["approve", &id, "--rebase", "--shown", view]);
    assert_eq!(approve(&seen).error(), "STALE_HASH");
    assert_eq!(approve(&view()).data()["status"], "applied");
    assert!(
        vault
            .read("Plan.md")
            .contains("# Never\n\nDig the pond in June.")
    );
}

#[test]
fn an_edited_draft_keeps_the_secrets_and_line_ends_that_it_did_not_show() {
    let plan = format!(
        "\u{feff}# Plan\r\n\r\nToken: {}\r\nDig the pond in May.\r\nBuy the liner first.",
        key()
    );
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Plan.md", &plan)]);
    let id = text(&vault.by_agent(&JUNE).data()["approvalId"]);
    let draft = vault.by_person(&["pending", &id, "--draft"]).data()["draft"].take();
    let (shown, view) = (text(&draft["text"]), text(&draft["viewId"]));
    assert_eq!(
        shown,
        "# Plan\n\nToken: [secret]\nDig the pond in June.\nBuy the liner first.\n"
    );
    let approve =
        |typed: &str| vault.by_person(&["approve", &id, "--shown", &view, "--text", typed]);
    assert_eq!(approve(&shown.replace("Token", "Key")).error(), "SECRET");
    assert_eq!(
        approve(&shown.replace("June.", "July.\nFill it.")).data()["status"],
        "applied"
    );
    assert_eq!(
        vault.read("Plan.md"),
        plan.replace("May.", "July.\r\nFill it.")
    );
}

#[test]
fn a_draft_does_not_overwrite_a_later_edit_to_other_lines() {
    let vault = vault();
    let id = text(&vault.by_agent(&JUNE).data()["approvalId"]);
    vault.write("Plan.md", format!("{PLAN}Fill it.\n"));
    let draft = vault.by_person(&["pending", &id, "--draft"]).data()["draft"].take();
    let later = format!("{PLAN}Fill it.\nAdd the fish.\n");
    vault.write("Plan.md", &later);
    let (view, typed) = (
        text(&draft["viewId"]),
        text(&draft["text"]).replace("June", "July"),
    );
    let ran = vault.by_person(&["approve", &id, "--shown", &view, "--text", &typed]);
    assert_eq!(
        (&*ran.error(), vault.read("Plan.md")),
        ("STALE_HASH", later)
    );
}

#[test]
fn each_preview_changes_nothing_and_binds_its_write() {
    let undated =
        format!("{MEMORY}- 2026-03-07: Herons come at dawn.\n- 2026-03-08: Herons come at dawn.\n");
    let cases: [(&[&str], &[&str], &str); 3] = [
        (&["undo", "last", "--dry-run"], &["undo", "last"], ""),
        (&["fix"], &["fix", "--apply"], &undated),
        (&["restore", "--dry-run"], &["restore"], "# Memory\n"),
    ];
    for (preview, write, memory) in cases {
        let vault = vault();
        if memory.is_empty() {
            vault.by_person(&["add", "The pump is solar."]).data();
        } else {
            vault.write("MEMORY.md", memory);
        }
        let state = || (vault.read("MEMORY.md"), vault.git(&["rev-parse", "HEAD"]));
        let before = state();
        let view = text(&vault.by_person(preview).data()["viewId"]);
        let apply = |view: &str| vault.by_person(&[write, &["--shown", view]].concat());
        assert_eq!(apply("0123456789abcdef").error(), "STALE_HASH", "{write:?}");
        assert_eq!(state(), before, "{write:?}");
        assert_eq!(apply(&view).data()["status"], "applied", "{write:?}");
        assert_ne!(state().0, before.0, "{write:?}");
    }
}

#[test]
fn a_dry_sweep_forgets_nothing_and_binds_reconfirm() {
    let vault = vault();
    let id = text(
        &vault
            .by_agent(&["remember", "The liner is ordered."])
            .data()["id"],
    );
    let later = |arguments: &[&str]| {
        Ran::of(
            vault
                .command(arguments)
                .arg("--json")
                .env("MEMVET_NOW", "2027-06-01"),
        )
    };
    let head = vault.git(&["rev-parse", "HEAD"]);
    let doubt = later(&["sweep", "--dry-run"]).data()["review"][0].take();
    assert_eq!(doubt["text"], "The liner is ordered.");
    assert_eq!(vault.git(&["rev-parse", "HEAD"]), head);
    vault
        .by_agent(&["revise", &id, "--old", "ordered", "--new", "torn"])
        .data();
    assert_eq!(
        later(&["reconfirm", &id, "--shown", &text(&doubt["viewId"])]).error(),
        "STALE_HASH"
    );
}

#[test]
fn the_trend_spans_the_history_and_counts_no_excluded_note() {
    let vault = vault();
    let mut memory = MEMORY.to_owned();
    for day in 10..25 {
        memory += &format!("- 2026-03-{day}: Bed {day} was weeded.\n");
        vault.write("MEMORY.md", &memory);
        vault.commit("Weed");
    }
    vault.write("MEMORY.md", memory + "- 2026-04-01: See [[Nowhere]].\n");
    vault.commit("Link");
    let last = vault.git(&["rev-parse", "HEAD"]);
    vault.write("Private/Diary.md", "Doubts.\n");
    vault.commit("Diary");
    let report = vault.by_person(&["check", "--trend"]).data();
    let points = report["trend"].as_array().unwrap();
    assert_eq!(points.len(), 12);
    assert_eq!(
        (&points[0]["bytes"], &points[0]["score"]),
        (&MEMORY.len().into(), &100.into())
    );
    assert_eq!(
        (&points[11]["commit"], &points[11]["score"]),
        (&last.trim().into(), &report["score"])
    );
    assert_eq!(points[11]["verdict"], "degraded");
}
