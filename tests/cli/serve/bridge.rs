//! VaultLedger's routes, and where memvet answers them differently.

use std::thread;

use serde_json::{Value, json};

use super::{Served, proposed};
use crate::ledger::{JUNE, MEMORY, PLAN, vault};
use crate::sandbox::{Ran, Sandbox};

fn column(rows: &Value, key: &str) -> Vec<String> {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| row[key].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_proposal_is_listed_approved_in_the_persons_name_and_undone() {
    let vault = vault();
    let id = proposed(&vault, &JUNE);
    let server = Served::start(&vault, &[]);
    let row = server.get("/approvals").ok()[0].take();
    assert_eq!(
        [&row["id"], &row["zone"], &row["reason"], &row["state"]],
        [&*id, "trusted", "Frost.", "pending"]
    );
    assert!(
        row["diff"]
            .as_str()
            .unwrap()
            .contains("\n+Dig the pond in June.\n")
    );
    assert_eq!(server.get("/status").ok()["pendingApprovals"], 1);
    assert_eq!(
        server.post(&format!("/approvals/{id}/approve"), "").ok(),
        json!({"applied": true})
    );
    assert!(vault.git(&["log", "-1"]).contains("Approved-By: Owner"));
    assert_eq!(
        server
            .post(&format!("/approvals/{id}/reject"), "")
            .refusal(),
        "404 NOT_FOUND"
    );

    let txn = server.get("/transactions").ok()[0].take();
    assert_eq!(
        [&txn["path"], &txn["status"], &txn["approval_id"]],
        ["Plan.md", "applied", &id]
    );
    let undone = server
        .post("/undo", &json!({"target": txn["id"]}).to_string())
        .ok();
    assert_eq!(
        undone["revertSha"],
        vault.git(&["rev-parse", "HEAD"]).trim()
    );
    assert_eq!(vault.read("Plan.md"), PLAN);
    let after = server.get("/transactions").ok();
    assert_eq!(after[0]["id"], undone["revertTxnId"]);
    assert_eq!(column(&after, "status"), ["applied", "reverted"]);
}

#[test]
fn a_move_shows_its_links_and_a_deletion_is_marked() {
    let vault = Sandbox::initialised(&[
        ("MEMORY.md", MEMORY),
        ("Plan.md", PLAN),
        ("Index.md", "See [[Plan]].\n"),
        ("Old.md", "Old.\n"),
    ]);
    proposed(
        &vault,
        &[
            "propose", "move", "Plan.md", "Pond.md", "--reason", "Clearer.",
        ],
    );
    proposed(
        &vault,
        &["propose", "delete", "Old.md", "--reason", "Unused."],
    );
    let rows = Served::start(&vault, &[]).get("/approvals").ok();
    let op = |held: &String| serde_json::from_str::<Value>(held).unwrap()["op"].take();
    assert_eq!(
        Vec::from_iter(column(&rows, "held_operation").iter().map(op)),
        ["move", "propose_delete"]
    );
    assert!(column(&rows, "diff")[0].contains("+See [[Pond]]."));
}

#[test]
fn a_stale_proposal_says_why_and_stays() {
    let vault = vault();
    let id = proposed(&vault, &JUNE);
    vault.write("Plan.md", "# Plan\n\nNo pond.\n");
    let server = Served::start(&vault, &[]);
    assert_eq!(
        server
            .post(&format!("/approvals/{id}/approve"), "")
            .refusal(),
        "409 STALE_HASH"
    );
    assert!(column(&server.get("/approvals").ok(), "diff")[0].starts_with("stale: Plan.md"));
    assert_eq!(
        server.post(&format!("/approvals/{id}/reject"), "").ok(),
        json!({"rejected": true})
    );
    // Neither that nor `init` can be undone, so neither is listed.
    assert_eq!(server.get("/transactions").ok(), json!([]));
    assert_eq!(server.get("/status").ok()["recentTransactions"], json!([]));
}

#[test]
fn a_long_diff_is_cut_and_says_so() {
    let vault = vault();
    proposed(
        &vault,
        &[
            "propose",
            "create",
            "Long.md",
            &"Ünder the pond.\n".repeat(2000),
            "--reason",
            "Long.",
        ],
    );
    let diff = column(&Served::start(&vault, &[]).get("/approvals").ok(), "diff").remove(0);
    assert_eq!(diff.chars().count(), 20_000);
    assert!(diff.ends_with("shows it all"));
}

#[test]
fn a_request_that_is_repeated_while_it_runs_succeeds_and_applies_once() {
    let vault = vault();
    let id = proposed(&vault, &JUNE);
    vault
        .by_agent(&["add", "The pump is solar.", "--session", "night"])
        .data();
    let memory = vault.by_agent(&["remember", "Herons come at dawn."]).data()["id"].take();
    let server = Served::start(&vault, &[]);
    let count = || {
        vault
            .git(&["rev-list", "--count", "HEAD"])
            .trim()
            .parse::<u32>()
            .unwrap()
    };
    for (path, key, body) in [
        (&*format!("/approvals/{id}/approve"), "", String::new()),
        ("/undo", "", json!({"target": "session:night"}).to_string()),
        (
            "/page/promote",
            "Idempotency-Key: 1\r\n",
            json!({"id": memory, "status": "working"}).to_string(),
        ),
    ] {
        let before = count();
        let replies = thread::scope(|scope| {
            let all = [(); 3].map(|()| scope.spawn(|| server.post_with(path, key, &body).ok()));
            all.map(|it| it.join().unwrap())
        });
        assert!(replies.iter().all(|it| *it == replies[0]), "{replies:?}");
        assert_eq!(count(), before + 1, "{path}");
    }
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
    assert_eq!(
        server.post("/undo", r#"{"target": "last"}"#).refusal(),
        "400 BAD_REQUEST"
    );
}

#[test]
fn memories_their_conflicts_and_their_provenance_are_served() {
    let vault = vault();
    let remember = |text: &str, entity: &str| {
        let arguments = [
            "remember", text, "--entity", entity, "--tag", "dates", "--reason", "Said so.",
        ];
        vault.by_agent(&arguments).data()
    };
    let first = remember("Deadline: 2027-03-15", "the pond");
    remember("Deadline: 2027-04-01", "the pond");
    remember("Colour: green", "shed");
    remember("Colour: red", "shed");
    let old = ["remember", "The liner is ordered.", "--json"];
    let old = Ran::of(vault.command(&old).env("MEMVET_NOW", "2026-01-01")).data();
    let server = Served::start(&vault, &[]);
    assert_eq!(
        column(
            &server.get("/memories?entity=the+pond&tag=dates").ok(),
            "status"
        ),
        ["scratch"; 2]
    );
    assert_eq!(
        column(&server.get("/staleness").ok(), "id"),
        [old["id"].as_str().unwrap()]
    );
    assert_eq!(
        column(&server.get("/transactions?entity=shed&limit=1").ok(), "op"),
        ["create"]
    );
    let path = first["path"].as_str().unwrap();
    let block = server
        .get(&format!("/provenance?path={}", path.replace('/', "%2F")))
        .ok()["ledger"]
        .take();
    assert_eq!(
        [&block["status"], &block["reason"]],
        ["scratch", "Said so."]
    );
    assert_eq!(
        server.get("/provenance?path=Plan.md").ok(),
        json!({"path": "Plan.md", "ledger": null})
    );

    let open = server.get("/conflicts").ok();
    for (index, verb, flag) in [(0, "resolve", "resolved"), (1, "dismiss", "dismissed")] {
        let (row, side) = (&open[index]["row"], &open[index]["memoryA"]);
        assert_eq!(
            (&row["memory_a"], &row["entity"]),
            (&side["id"], &side["entity"])
        );
        let path = format!("/conflicts/{}/{verb}", row["id"].as_str().unwrap());
        assert_eq!(server.post(&path, "").ok(), json!({flag: true}));
        assert_eq!(server.post(&path, "").ok(), json!({flag: true}));
    }
    assert_eq!(server.get("/conflicts").ok(), json!([]));
}

#[test]
fn a_transaction_is_listed_under_the_note_that_it_is_about() {
    let vault = vault();
    let disputing = [
        "remember",
        "The shed was painted red.",
        "--disputes",
        "MEMORY.md:3",
    ];
    let memory = vault.by_agent(&disputing).data()["path"].take();
    vault.by_person(&["retire", "MEMORY.md:3"]).data();
    let rows = Served::start(&vault, &[]).get("/transactions").ok();
    assert_eq!(
        column(&rows, "path"),
        ["MEMORY.md", memory.as_str().unwrap()]
    );
    assert_eq!(rows[0]["reason"], Value::Null);
}
