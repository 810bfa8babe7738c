//! A receipt says later whether what an answer rested on still holds.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

const MEMORY: &str =
    "# Memory\n\n- 2026-03-06: The pond is deep.\n- 2026-03-07: The shed is green.\n";

/// Saves the reply beside the vault, and gives its receipt.
fn receipt(vault: &Sandbox, arguments: &[&str]) -> Value {
    let ran = vault.run(&[&["recall", "--receipt", "--json"], arguments].concat());
    vault.write("../answer.json", &ran.stdout);
    ran.data()["receipt"].take()
}

fn verify(vault: &Sandbox) -> Ran {
    vault.run(&["recall", "--verify", "../answer.json", "--json"])
}

fn changes(vault: &Sandbox) -> Vec<String> {
    let (ran, mut changes) = (verify(vault), Vec::new());
    for it in ran.data()["verification"]["changes"].as_array().unwrap() {
        changes.push(format!("{} {}", it["change"], it["now"]).replace('"', ""));
    }
    assert_eq!(ran.code, i32::from(!changes.is_empty()));
    changes
}

#[test]
fn an_entry_holds_until_its_own_text_changes() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    let receipt = receipt(&vault, &["pond"]);
    assert_eq!(receipt["commit"], vault.git(&["rev-parse", "HEAD"]).trim());
    let moved = MEMORY.replace("\n\n", "\n\n- 2026-03-01: Buy twine.\n");
    vault.write("MEMORY.md", moved.replace('\n', "\r\n"));
    assert!(changes(&vault).is_empty());
    vault.write("MEMORY.md", MEMORY.replace("deep", "shallow"));
    assert_eq!(changes(&vault), ["changed null"]);
    let text = vault.run(&["recall", "--verify", "../answer.json"]).stdout;
    assert!(
        text.starts_with("MEMORY.md:3 was edited or removed\n"),
        "{text}"
    );
    let then = ["recall", "--verify", "../answer.json", "--as-of", "HEAD"];
    assert_eq!(vault.run(&then).code, 0);
}

#[test]
fn a_memory_that_ages_or_is_forgotten_breaks_the_receipt() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let id = vault.run(&["remember", "The pump hums.", "--json"]).data()["id"].take();
    let source = receipt(&vault, &["pump"])["sources"][0].take();
    let read = vault.run(&["read", source["path"].as_str().unwrap(), "--json"]);
    assert_eq!(source["hash"], read.data()["hash"]);
    let later =
        |arguments: &[&str]| Ran::of(vault.command(arguments).env("MEMVET_NOW", "2027-06-01"));
    let aged = later(&["recall", "--verify", "../answer.json"]);
    assert!(
        aged.stdout.contains("is now stale (it was current)"),
        "{aged:?}"
    );
    let stale = later(&["recall", "pump", "--receipt", "--json"]).data();
    assert_eq!(stale["receipt"]["flags"], json!(["cites-stale"]));
    vault
        .run(&[
            "forget",
            id.as_str().unwrap(),
            "--reason",
            "Fixed.",
            "--json",
        ])
        .data();
    assert_eq!(changes(&vault), ["changed superseded"]);
}

#[test]
fn any_wrapping_is_read_and_an_edit_is_told_apart() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let mut bare = receipt(&vault, &[]);
    bare.sort_all_objects();
    let fed = |given: String| {
        vault.feed(
            &mut vault.command(&["recall", "--verify", "-", "--json"]),
            given,
        )
    };
    for given in [bare.clone(), json!({"receipt": bare})] {
        assert_eq!(
            fed(format!("{given:#}")).data()["verification"]["sources"],
            2
        );
    }
    bare["sources"][0]["standing"] = "stale".into();
    let edited = fed(bare.to_string());
    assert_eq!((edited.code, &*edited.error()), (1, "TAMPERED"));
    bare["version"] = 2.into();
    assert!(fed(bare.to_string()).stdout.contains("upgrade memvet"));
    for junk in ["", "[]", "{\"data\": 1}", "pond"] {
        assert_eq!(fed(junk.into()).error(), "INVALID_ARGS");
    }
    let filtered = ["recall", "pond", "--verify", "../answer.json", "--json"];
    assert_eq!(vault.run(&filtered).error(), "INVALID_ARGS");
}

#[test]
fn call_takes_the_receipt_and_opens_no_file() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let bare = receipt(&vault, &["pond"]);
    let call = |given: Value| vault.run(&["call", "recall", &json!({"verify": given}).to_string()]);
    for given in [bare.to_string().into(), bare] {
        assert_eq!(call(given).data()["verification"]["changes"], json!([]));
    }
    let named = call("../answer.json".into());
    assert_eq!(named.error(), "INVALID_ARGS");
    for other in ["../missing.json", "-"] {
        assert_eq!(call(other.into()).stdout, named.stdout);
    }
}

#[test]
fn an_excluded_source_looks_like_one_that_is_gone() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY), ("Diary/May.md", "We saw a heron.\n")]);
    receipt(&vault, &["heron", "--notes"]);
    assert!(changes(&vault).is_empty());
    vault.write(
        ".ledger/permissions.yaml",
        "zones: {excluded: [\"Diary/**\"]}\n",
    );
    let excluded = verify(&vault).stdout;
    fs::remove_file(vault.path(".ledger/permissions.yaml")).unwrap();
    fs::remove_file(vault.path("Diary/May.md")).unwrap();
    assert_eq!(verify(&vault).stdout, excluded);
    assert_eq!(changes(&vault), ["gone null"]);
}

#[test]
fn a_masked_secret_and_a_budget_leave_the_receipt_valid() {
    let key = crate::ledger::key();
    let memory = format!("{MEMORY}- 2026-03-08: The pond camera takes {key}.\n");
    let vault = Sandbox::with(&[("MEMORY.md", &memory)]);
    let whole = receipt(&vault, &[&format!("pond {key}")]);
    assert!(!whole.to_string().contains(&key));
    assert!(changes(&vault).is_empty());
    let cut = receipt(&vault, &["--budget", "400"]);
    let reply: Value = serde_json::from_str(&vault.read("../answer.json")).unwrap();
    let count = |list: &Value| list.as_array().unwrap().len();
    assert_eq!(count(&cut["sources"]), count(&reply["data"]["memories"]));
    assert_eq!(reply["data"]["truncated"], true);
    assert!(changes(&vault).is_empty());
}
