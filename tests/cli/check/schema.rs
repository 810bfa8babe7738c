//! The setting `schema`, its rule, and `list --fields`.

use serde_json::json;

use crate::ledger::MEMORY;
use crate::sandbox::Sandbox;

const SCHEMA: &str = "schema:
  status: {required: true, values: [open, done], paths: [Projects]}
  due: {type: date}
  owner: {type: string}
";

fn vault() -> Sandbox {
    Sandbox::with(&[
        ("MEMORY.md", MEMORY),
        (
            "Projects/A.md",
            "---\nstatus: open\ndue: 2026-05-01\n---\nA\n",
        ),
        ("Projects/B.md", "---\nstatus: done\ndue: soon\n---\nB\n"),
        ("Projects/C.md", "---\nstauts: open\n---\nC\n"),
        ("Projects/D.md", "---\nstatus: opne\n---\nD\n"),
        ("Projects/E.md", "E <!-- memvet: ignore schema -->\n"),
        ("Projects/Templates/T.md", "---\ndue: never\n---\nT\n"),
        ("Projects/Private/P.md", "---\nhidden: 1\n---\nP\n"),
        (
            ".ledger/permissions.yaml",
            "zones: {excluded: [\"**/Private/**\"]}\n",
        ),
    ])
}

#[test]
fn frontmatter_is_held_against_the_schema() {
    let vault = vault();
    assert!(vault.findings().is_empty());
    vault.write(".ledger/memvet.yaml", SCHEMA);
    let expected = ["B.md:3", "C.md:2", "D.md:2"].map(|it| format!("schema Projects/{it}"));
    assert_eq!(vault.findings(), expected);
    let ran = vault.run(&["check"]);
    assert_eq!(ran.code, 1);
    for said in [
        "is a string, not a date",
        "is `stauts` meant",
        "did you mean `open`?",
    ] {
        assert!(ran.stdout.contains(said), "{said}: {ran:?}");
    }
    vault.write(".ledger/memvet.yaml", "schema: {due: {type: dat}}\n");
    assert!(
        vault
            .run(&["check"])
            .stderr
            .contains("did you mean `date`?")
    );
}

#[test]
fn fields_are_counted_among_what_may_be_read() {
    let vault = vault();
    vault.write(".ledger/memvet.yaml", SCHEMA);
    let listed = vault
        .run(&["list", "--fields", "Projects", "--json"])
        .data();
    assert_eq!(listed["notes"], 5);
    let fields = listed["fields"].as_array().unwrap().iter();
    assert_eq!(
        json!(Vec::from_iter(fields.map(|it| [
            &it["key"],
            &it["count"],
            &it["declared"]
        ]))),
        json!([
            ["status", 3, true],
            ["due", 2, true],
            ["stauts", 1, false],
            ["owner", 0, true]
        ])
    );
    assert_eq!(listed["fields"][1]["types"], json!(["date", "string"]));
    assert_eq!(listed["fields"][1]["share"], 0.4);
    let hidden = vault.run(&["list", "--fields", "Projects/Private", "--json"]);
    assert_eq!(hidden.error(), "NOT_FOUND");
}

#[test]
fn an_example_is_masked_as_read_would_mask_it() {
    let key = crate::ledger::key();
    let note = format!("---\napi: {key}\npassword: Xk29fjq0Lm3z\n---\nText\n");
    let vault = Sandbox::with(&[("Router.md", &note)]);
    let (listed, read) = (
        vault.run(&["list", "--fields"]),
        vault.run(&["read", "Router.md"]),
    );
    for secret in [&*key, "Xk29fjq0Lm3z"] {
        assert_eq!(
            listed.stdout.contains(secret),
            read.stdout.contains(secret),
            "{listed:?}"
        );
    }
}
