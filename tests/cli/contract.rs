//! `contract`, `call`, and the files that are generated from the registry.
//! `UPDATE=1 cargo test contract` writes those files anew.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};
use crate::schema;

const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n";

pub fn assert_current(file: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE").is_some() {
        fs::write(&path, generated).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let differing = stored.lines().zip(generated.lines()).find(|(a, b)| a != b);
    assert!(
        stored == generated,
        "{file} is out of date at {differing:?}; if that is meant, run with UPDATE=1"
    );
}

fn names() -> impl Iterator<Item = &'static str> {
    schema::operations()
        .iter()
        .map(|one| one["name"].as_str().unwrap())
}

/// One line for each field of a schema, with its types. Wording is free to change, and is left out.
fn outline(at: &str, schema: &Value, lines: &mut BTreeSet<String>) {
    let facts = ["type", "enum", "const"]
        .iter()
        .filter_map(|key| schema.get(key));
    let each = facts.flat_map(|fact| fact.as_array().cloned().unwrap_or(vec![fact.clone()]));
    let is_choice = schema.get("enum").or(schema.get("const")).is_some();
    let each = each
        .filter(|fact| !(is_choice && fact == "string"))
        .map(|fact| fact.as_str().unwrap_or("null").to_owned());
    lines.extend(each.map(|fact| format!("{at} {} {fact}", if is_choice { "=" } else { ":" })));
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let required = schema["required"]
            .as_array()
            .is_some_and(|all| all.contains(&json!(key)));
        outline(
            &format!("{at}.{key}{}", if required { "" } else { "?" }),
            property,
            lines,
        );
    }
    schema
        .get("items")
        .into_iter()
        .for_each(|items| outline(&format!("{at}[]"), items, lines));
    let choices = ["anyOf", "oneOf"]
        .into_iter()
        .filter_map(|key| schema[key].as_array())
        .flatten();
    choices.for_each(|choice| outline(at, choice, lines));
}

/// A line may be added to the golden file. One that goes breaks somebody's program.
#[test]
fn the_contract_is_as_pinned() {
    let mut lines = BTreeSet::new();
    for operation in schema::operations() {
        let name = operation["name"].as_str().unwrap();
        lines.insert(format!(
            "{name} access = {}",
            operation["access"].as_str().unwrap()
        ));
        outline(&format!("{name} in"), &operation["inputSchema"], &mut lines);
        outline(
            &format!("{name} out"),
            &operation["outputSchema"],
            &mut lines,
        );
    }
    assert_current(
        "tests/golden/contract.txt",
        &lines
            .into_iter()
            .map(|line| line + "\n")
            .collect::<String>(),
    );
}

#[test]
fn the_command_reference_is_current() {
    let sandbox = Sandbox::with(&[]);
    let mut page = String::from(
        "# Commands\n\nGenerated from `--help`, which comes from the registry; `UPDATE=1 cargo test contract` writes it anew.\n",
    );
    page += &format!("\n```text\n{}```\n", sandbox.run(&["--help"]).stdout);
    for name in names().chain(["call", "hook", "mcp", "serve"]) {
        let help = sandbox
            .run(&name.split(' ').chain(["-h"]).collect::<Vec<_>>())
            .stdout;
        let own = help
            .split("\n\n")
            .filter(|part| !part.starts_with("Options of every command"));
        let own = own.collect::<Vec<_>>().join("\n\n");
        assert!(
            own.contains(&format!("Example:\n  memvet {name}")),
            "{help}"
        );
        let lines = own
            .lines()
            .filter(|line| !line.contains("-h, --help"))
            .map(str::trim_end);
        let text = lines
            .collect::<Vec<_>>()
            .join("\n")
            .replace("Options:\n\n", "");
        page += &format!("\n## {name}\n\n```text\n{text}\n```\n");
    }
    assert_current("docs/commands.md", &page);
}

/// Reading a reply's data holds it against its schema.
#[test]
fn every_command_gives_what_its_schema_says() {
    let vault = Sandbox::committed(&[
        ("MEMORY.md", MEMORY),
        ("Plan.md", "In May. [[MEMORY]]\n"),
        ("Old.md", "x\n"),
    ]);
    let mut seen = BTreeSet::new();
    let mut run = |line: &str| {
        let ran = vault.run(
            &line
                .split('|')
                .chain(["--json", "--yes"])
                .collect::<Vec<_>>(),
        );
        seen.insert(ran.json()["command"].as_str().unwrap().to_owned());
        ran.data()
    };
    let id = |data: Value, key: &str| data[key].as_str().unwrap().to_owned();
    let simple = "init;setup|--git-hook;doctor;snapshot;check;explain;explain|undated;baseline;guard;append|--daily|Rain.;fix;diff;status;list;search|May;links|Plan.md;contract";
    simple.split(';').for_each(|line| _ = run(line));
    let added = id(run("add|The pond pump is solar."), "txnId");
    let hash = id(run("read|Plan.md"), "hash");
    let proposals = [
        "propose|replace|Plan.md|--old|May|--new|June",
        "propose|create|New.md|Text.",
        "propose|delete|Old.md",
        "propose|move|Old.md|Older.md",
        &format!("propose|patch|Plan.md|@@ -1,0 +2 @@\n+More.\n|--hash|{hash}"),
    ];
    let [approved, rejected, withdrawn, ..] =
        proposals.map(|line| id(run(&format!("{line}|--reason|Why.")), "approvalId"));
    let [one, two, three] = [
        "Deadline: 2027-03-15",
        "Deadline: 2027-04-01",
        "Deadline: 2027-05-01",
    ]
    .map(|text| id(run(&format!("remember|{text}|--entity|shed")), "id"));
    let open = run("conflicts")["conflicts"].take();
    let rest = format!(
        "pending;pending|{approved};brief;approve|{approved};reject|{rejected};withdraw|{withdrawn};undo|{added};log;why|{added};recall;\
         conflicts|dismiss|{};conflicts|resolve|{};conflicts|log|{one}|MEMORY.md:3;revise|{one}|--old|15|--new|16;promote|{one}|working;\
         reconfirm|{one};distill|The shed is late.|--from|{two};retire|{one};forget|{three};sweep",
        open[0]["id"].as_str().unwrap(),
        open[1]["id"].as_str().unwrap()
    );
    rest.split(';').for_each(|line| _ = run(line));
    vault.write("MEMORY.md", "");
    run("restore");
    vault.write("MEMORY.md", "- 2026-04-01: All is new.\n");
    run("accept|--reason|A fresh start.");
    run("merge-driver|Old.md|Old.md|Plan.md");
    assert_eq!(seen, names().map(str::to_owned).collect());
}

#[test]
fn a_reply_of_another_shape_does_not_fit() {
    let vault = Sandbox::with(&[("MEMORY.md", "- No date.\n")]);
    let report = vault.run(&["check", "--json"]).data();
    let schema =
        &vault.run(&["contract", "check", "--json"]).data()["operations"][0]["outputSchema"];
    for (pointer, wrong) in [
        ("/verdict", json!("fine")),
        ("/findings/0/line", json!("1")),
        ("/findings/0", json!({})),
    ] {
        let mut altered = report.clone();
        *altered.pointer_mut(pointer).unwrap() = wrong;
        assert!(!schema::fits(schema, &altered), "{pointer}");
    }
}

#[test]
fn call_runs_an_operation_on_json() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Plan.md", "In May.\n")]);
    let proposed = vault.run(&[
        "call",
        "propose_replace",
        r#"{"path":"Plan.md","old":"May","new":"June","reason":"Late."}"#,
    ]);
    assert_eq!(
        (
            proposed.json()["command"].as_str(),
            proposed.data()["status"].as_str()
        ),
        (Some("propose replace"), Some("queued"))
    );
    let approve = Ran::of(
        vault
            .command(&["call", "approve", r#"{"all":true}"#, "--yes"])
            .env("MEMVET_AGENT", "bot"),
    );
    assert_eq!(
        (approve.code, approve.error()),
        (1, "HUMAN_REQUIRED".into())
    );
    vault.write("MEMORY.md", "- No date.\n");
    assert_eq!(vault.run(&["call", "check"]).code, 2);
}

#[test]
fn call_names_what_is_wrong_with_its_input() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    for (name, input, said) in [
        ("recal", "{}", "did you mean `recall`?"),
        ("recall", r#"{"limt":1}"#, "did you mean `limit`?"),
        ("recall", r#"{"limit":"many"}"#, "`limit` cannot take"),
        ("recall", "[]", "not a JSON object"),
        ("add", "{", "not JSON"),
        ("add", "{}", "lacks `text`"),
        (
            "guard",
            r#"{"range":"A..B","worktree":true}"#,
            "`range` cannot be given with `worktree`",
        ),
        ("guard", r#"{"trust_approvals":true}"#, "lacks `range`"),
        ("distill", r#"{"text":"A.","from":[]}"#, "lacks `from`"),
        (
            "approve",
            r#"{"ids":"apr_1","all":true}"#,
            "`ids` cannot be given with `all`",
        ),
        (
            "revise",
            r#"{"id":"mem_1","patch":"-","old":"a"}"#,
            "`old` cannot be given with `patch`",
        ),
        (
            "remember",
            r#"{"text":"Clay.","ttl_days":4000000000}"#,
            "`ttl_days` does not fit",
        ),
        (
            "promote",
            r#"{"id":"mem_1","status":"up"}"#,
            "one of: working, canonical",
        ),
        ("read", r#"{"path":"a\u0000"}"#, "NUL"),
    ] {
        let ran = vault.run(&["call", name, input]);
        assert_eq!((ran.code, ran.error()), (3, "INVALID_ARGS".into()));
        assert!(ran.stdout.contains(said), "{ran:?}");
    }
}

#[test]
fn call_takes_a_dir_only_inside_its_vault() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Sub/Plan.md", "In May.\n")]);
    vault.write("../other/MEMORY.md", MEMORY);
    let mut outside = vec!["../other", "..", "../missing", "New/../../missing"];
    #[cfg(unix)]
    std::os::unix::fs::symlink("../other", vault.path("Link")).unwrap();
    outside.extend(cfg!(unix).then_some("Link"));
    let call = |name, dir| vault.run(&["call", name, &json!({"dir": dir}).to_string(), "--yes"]);
    for dir in outside {
        for name in ["check", "init"] {
            assert_eq!(call(name, dir).error(), "FORBIDDEN_ZONE", "{name} {dir}");
        }
    }
    assert!(!vault.path("../missing").exists() && !vault.path("../other/.ledger").exists());
    assert_eq!(call("check", "Sub").data()["notes"], 1);
    assert_eq!(call("check", ".").data()["memory"], "MEMORY.md");
    let typed = vault.run(&["check", "../other", "--json"]);
    assert_eq!(typed.data()["memory"], "MEMORY.md");
}

#[test]
fn call_cannot_write_a_note_through_the_merge_driver() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Plan.md", "- In May.\n")]);
    vault.write("../theirs", "- In June.\n");
    let input = r#"{"base":"Plan.md","ours":"Plan.md","theirs":"../theirs"}"#;
    let ran = vault.run(&["call", "merge-driver", input]);
    assert_eq!((ran.code, ran.error()), (1, "FORBIDDEN_ZONE".into()));
    assert_eq!(vault.read("Plan.md"), "- In May.\n");
}
