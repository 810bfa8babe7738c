//! What a role may not read does not exist for it. Two vaults get the same past, but for what is in
//! one folder, and the role must not be able to tell them apart.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use super::{Served, configure};
use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory\n\n- 2026-03-01: Deadline: 2026-05-01\n- 2026-03-02: See [[Salaries]] and [[HR/Gone]].\n- 2026-03-03: The shed is green.\n- 2026-03-03: The shed is green.\n";

/// Each step of the past, after the folder that it is about. `$NAME` is the id that the step which
/// ends in `=NAME` gave.
const PAST: &[(&str, &[&str])] = &[
    ("", &["add", "The pond is full.", "=added"]),
    (
        "HR",
        &[
            "append",
            "HR/Salaries.md",
            "Zebra rises.",
            "--reason",
            "zebra",
            "=waiting",
        ],
    ),
    ("HR", &["approve", "$waiting", "=hidden_txn"]),
    (
        "HR",
        &[
            "propose",
            "create",
            "HR/Zebra.md",
            "Zebra.",
            "--reason",
            "zebra",
            "=hidden_proposal",
        ],
    ),
    (
        "HR",
        &[
            "propose",
            "create",
            "HR/Other.md",
            "Zebra.",
            "--reason",
            "zebra",
            "=unwanted",
        ],
    ),
    ("HR", &["reject", "$unwanted", "--reason", "zebra"]),
    (
        "HR",
        &["undo", "$hidden_txn", "--reason", "zebra", "=hidden_undo"],
    ),
    (
        "Agent",
        &[
            "remember",
            "Budget: 90",
            "--entity",
            "shed",
            "--tag",
            "zebra",
            "=memory",
        ],
    ),
    (
        "Agent",
        &["remember", "Budget: 120", "--entity", "shed", "=rival"],
    ),
    (
        "Agent",
        &["remember", "Deadline: 2026-07-01", "--reason", "zebra"],
    ),
    (
        "Agent",
        &[
            "conflicts",
            "log",
            "MEMORY.md:5",
            "$rival",
            "--reason",
            "zebra",
        ],
    ),
    ("Agent", &["promote", "$memory", "working"]),
    ("Agent", &["promote", "$memory", "canonical"]),
    ("Agent", &["append", "Agent/Log.md", "Zebra, see [[Plan]]."]),
    (
        "",
        &[
            "propose", "move", "Old.md", "New.md", "--reason", "Renamed.", "=moved",
        ],
    ),
    ("", &["approve", "$moved", "=move"]),
    (
        "",
        &[
            "propose",
            "create",
            "Pond.md",
            "Dig.",
            "--reason",
            "New.",
            "=proposal",
        ],
    ),
    (
        "",
        &[
            "propose", "create", "Well.md", "Dig.", "--reason", "New.", "=second",
        ],
    ),
    (
        "",
        &[
            "propose", "move", "Plan.md", "Plans.md", "--reason", "Renamed.",
        ],
    ),
    ("", &["snapshot"]),
];

/// Each operation, with inputs that would show the hidden folder if anything did.
fn calls() -> Vec<(&'static str, Value)> {
    let mut calls = vec![
        ("check", json!({"all": true, "trend": true})),
        ("check", json!({"as_of": "2030-01-01"})),
        ("check", json!({"as_of": "HEAD^{/zebra}"})),
        ("explain", json!({"rule": "dead-link"})),
        ("fix", json!({})),
        ("pending", json!({"diffs": true})),
        ("pending", json!({"id": "$hidden_proposal"})),
        ("pending", json!({"id": "$hidden_undo"})),
        ("diff", json!({"since": "2000-01-01", "steps": true})),
        ("diff", json!({"since": "HEAD~3"})),
        ("log", json!({})),
        ("log", json!({"by_actor": true})),
        ("log", json!({"entity": "shed"})),
        ("status", json!({})),
        ("search", json!({"query": "zebra", "history": true})),
        ("search", json!({"query": "e", "limit": 1000})),
        (
            "recall",
            json!({"query": "zebra budget deadline", "notes": true}),
        ),
        ("recall", json!({"by": "scribe"})),
        ("recall", json!({"as_of": "2030-01-01"})),
        (
            "recall",
            json!({"themes": true, "receipt": true, "notes": true}),
        ),
        ("list", json!({"fields": true})),
        ("brief", json!({})),
        ("conflicts", json!({})),
        ("contract", json!({"name": "why"})),
        ("baseline", json!({})),
        ("accept", json!({"reason": "So."})),
        ("guard", json!({"worktree": true})),
        ("snapshot", json!({"list": true})),
        ("restore", json!({"dry_run": true})),
        ("sweep", json!({"dry_run": true})),
    ];
    for target in [
        "$hidden_txn",
        "$hidden_proposal",
        "$unwanted",
        "$memory",
        "$move",
        "$added",
        "MEMORY.md:3",
        "HR/Salaries.md:1",
    ] {
        calls.push(("why", json!({"target": target, "diff": true})));
    }
    for target in ["$hidden_txn", "$move", "session:s1", "$added"] {
        calls.push(("undo", json!({"target": target, "dry_run": true})));
    }
    for path in [
        ".",
        "Plan.md",
        "New.md",
        "Alias.md",
        "HR",
        "hr/salaries.md",
        "HR/Salaries.md",
        "Agent",
        "Agent/Log.md",
    ] {
        calls.extend(
            ["read", "list", "links", "log", "diff"].map(|name| (name, json!({"path": path}))),
        );
        calls.push(("read", json!({"path": path, "as_of": "2030-01-01"})));
        calls.push(("check", json!({"dir": path})));
        calls.push(("recall", json!({"like": path, "notes": true})));
        calls.push(("recall", json!({"file": path})));
        calls.push((
            "remember",
            json!({"text": format!("About {path}."), "file": path}),
        ));
        calls.push((
            "propose create",
            json!({"path": "Copy.md", "template": path, "reason": "So."}),
        ));
        calls.push(("append", json!({"path": path, "text": "More."})));
        calls.push((
            "propose create",
            json!({"path": path, "text": "New.", "reason": "So."}),
        ));
        calls.push(("propose delete", json!({"path": path, "reason": "So."})));
        calls.push((
            "propose move",
            json!({"from": path, "to": "Salaries.md", "reason": "So."}),
        ));
        calls.push((
            "propose replace",
            json!({"path": path, "old": "e", "new": "a", "reason": "So."}),
        ));
        calls.push((
            "propose patch",
            json!({"path": path, "patch": "@@ -0,0 +1 @@\n+New.\n", "reason": "So."}),
        ));
    }
    for id in ["$rival", "HR/Salaries.md:3"] {
        calls.push(("revise", json!({"id": id, "old": "120", "new": "130"})));
        calls.push(("reconfirm", json!({"id": id})));
        calls.push(("conflicts log", json!({"a": "MEMORY.md:5", "b": id})));
        calls.push(("distill", json!({"text": "It is dear.", "from": [id]})));
        calls.push(("promote", json!({"id": id, "status": "working"})));
        calls.extend(["retire", "forget"].map(|name| (name, json!({"id": id}))));
    }
    calls.extend([
        ("add", json!({"text": "Zebra earns 100."})),
        ("add", json!({"text": "Budget: 90"})),
        ("remember", json!({"text": "Budget: 90", "entity": "shed"})),
        ("conflicts resolve", json!({"id": "cf_0"})),
        ("conflicts dismiss", json!({"id": "cf_0"})),
        ("withdraw", json!({"id": "$hidden_proposal"})),
        ("reject", json!({"ids": ["$hidden_proposal", "$second"]})),
        ("approve", json!({"ids": ["$hidden_proposal"]})),
        ("approve", json!({"all": true})),
        ("fix", json!({"apply": true})),
        ("undo", json!({"target": "last", "session": "s1"})),
        ("log", json!({})),
    ]);
    calls
}

/// A value for each argument that a tool requires, and for some that it does not.
fn argument(name: &str, path: &str) -> Option<Value> {
    Some(match name {
        "path" | "from" => path.into(),
        "to" => "Moved.md".into(),
        "id" | "target" | "a" => "$memory".into(),
        "b" => "MEMORY.md:3".into(),
        "old" => "90".into(),
        "new" => "95".into(),
        "sources" => json!(["$memory"]),
        "query" => "zebra".into(),
        "content" | "text" | "reason" => "Zebra rises.".into(),
        "target_status" => "canonical".into(),
        "expected_hash" => format!("sha256:{}", "0".repeat(64)).into(),
        "replacements" => json!([{"old_text": "Zebra", "new_text": "Horse"}]),
        _ => return None,
    })
}

/// The vault, and the id that each step gave.
fn vault(without: &str, read: &str) -> (Sandbox, Vec<(String, String)>) {
    let mut files = vec![
        ("MEMORY.md", MEMORY),
        (
            "Plan.md",
            "Sow. See [[Salaries]], [[Salary]], [[Pay]] and [[Log]].\n",
        ),
        ("Old.md", "An old name.\n"),
        (
            "HR/Salaries.md",
            "# Salaries\n\n- Zebra earns 100. See [[Plan]], [[Old]] and [[Nowhere]].\n",
        ),
        ("HR/Deep/Pay.md", "---\naliases: [Salary]\n---\nZebra.\n"),
        ("HR/MEMORY.md", "- Zebra is undated.\n- Zebra is lost.\n"),
        ("Agent/Notes.md", "Zebra, see [[Old]].\n"),
    ];
    files.retain(|it| !it.0.starts_with(&format!("{without}/")));
    let vault = Sandbox::initialised(&files);
    #[cfg(unix)]
    std::os::unix::fs::symlink("HR/Salaries.md", vault.path("Alias.md")).unwrap();
    let role =
        format!("rate_limit: 0\nroles:\n  some: {{read: {read}, write: ['**'], ratify: true}}");
    configure(&vault, &role, &[("bot", "some")]);
    let mut ids: Vec<(String, String)> = Vec::new();
    for (folder, words) in PAST {
        vault.tick();
        let name = words.last().unwrap().strip_prefix('=');
        let words = Vec::from_iter(
            words
                .iter()
                .filter(|it| !it.starts_with('='))
                .map(|it| with_ids(it, &ids)),
        );
        let mut words = Vec::from_iter(words.iter().map(String::as_str));
        let data = match words[0] {
            _ if *folder == without => json!({"id": absent_id(name.unwrap_or(""))}),
            "approve" | "reject" => vault.by_person(&words).data(),
            _ => {
                words.extend(["--session", "s1"]);
                vault.by_agent(&words).data()
            }
        };
        let key = if words[0] == "remember" {
            "id"
        } else {
            "txnId"
        };
        let id = [key, "approvalId", "id"]
            .iter()
            .find_map(|key| data[key].as_str());
        ids.extend(name.map(|name| (format!("${name}"), id.unwrap().to_owned())));
    }
    // A commit by hand and a loss, in the folder alone.
    for (folder, file) in [("HR", "HR/MEMORY.md"), ("Agent", "Agent/Notes.md")] {
        if folder != without {
            vault.write(file, "- Zebra is undated.\n");
            vault.commit("Drop the zebra");
        }
    }
    if without != "Agent" && read.contains("!Agent") {
        std::fs::remove_dir_all(vault.path("Agent/Memory")).unwrap();
    }
    ids.sort_by_key(|it| std::cmp::Reverse(it.0.len()));
    (vault, ids)
}

fn absent_id(name: &str) -> String {
    match name {
        "hidden_txn" => "txn_0123456789abcdef",
        "memory" | "rival" => "mem_0123456789ab",
        _ => "apr_0123456789abcdef",
    }
    .to_owned()
}

fn with_ids(text: &str, ids: &[(String, String)]) -> String {
    ids.iter()
        .fold(text.to_owned(), |text, (name, id)| text.replace(name, id))
}

/// Each request, with its reply less the ids and times.
fn replies(without: &str, read: &str) -> Vec<(String, String)> {
    let (vault, ids) = vault(without, read);
    // A fixed clock stands still in a server, so each request gets a new one.
    let served = || {
        vault.tick();
        Served::for_team(&vault, &["bot"])
    };
    let filled =
        |input: &Value| serde_json::from_str::<Value>(&with_ids(&input.to_string(), &ids)).unwrap();
    let mut replies = Vec::new();
    let mut rpc = |method: &str, params: Value| {
        let reply = served().rpc("bot", method, filled(&params));
        replies.push((format!("{method} {params}"), reply.to_string()));
        reply["result"].clone()
    };
    for uri in [
        "brief",
        "note/HR/Salaries.md",
        "note/Agent/Log.md",
        "note/MEMORY.md",
    ] {
        rpc("resources/read", json!({"uri": format!("memvet://{uri}")}));
    }
    rpc("resources/list", json!({}));
    for name in ["brief", "handoff"] {
        rpc("prompts/get", json!({"name": name}));
    }
    let mut full = crate::mcp::Server::start(&vault, &["--tools", "full"]);
    for tool in full.request("tools/list", json!({}))["result"]["tools"]
        .as_array()
        .unwrap()
    {
        for path in ["HR/Salaries.md", "Agent/Log.md"] {
            let names = tool["inputSchema"]["properties"]
                .as_object()
                .unwrap()
                .keys();
            let arguments = serde_json::Map::from_iter(
                names.filter_map(|it| Some((it.clone(), argument(it, path)?))),
            );
            let result = rpc(
                "tools/call",
                json!({"name": tool["name"], "arguments": arguments}),
            );
            assert!(!result.to_string().contains("the input lacks"), "{result}");
        }
    }
    let listed = served().get("/api/v1/operations").data()["operations"].take();
    let listed = listed
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap());
    assert_eq!(
        BTreeSet::from_iter(listed),
        calls().iter().map(|it| it.0).collect()
    );
    for (name, input) in calls() {
        let answer = served().run("bot", name, filled(&input));
        assert!(
            !answer.body.contains("there is no argument") && answer.status != 500,
            "{answer:?}"
        );
        replies.push((
            format!("{name} {input}"),
            format!("{} {}", answer.status, answer.body),
        ));
    }
    let varying = Regex::new(
        r#"[0-9a-f]{10,}|T[0-9]{2}:[0-9:.]{5,}|estimatedTokens\\?":[0-9]+|\.tmp[A-Za-z0-9]+"#,
    )
    .unwrap();
    let plain = |(request, reply): (String, String)| {
        (request, varying.replace_all(&reply, "_").into_owned())
    };
    replies.into_iter().map(plain).collect()
}

/// The reply in pieces. A memory's file is named by its random id, so where such files are listed
/// by name the pieces are sorted. `recall` ranks them instead.
fn comparable((request, reply): &(String, String)) -> Vec<&str> {
    let mut pieces = Vec::from_iter(reply.split(['"', '\\', ',', '{', '}', '[', ']']));
    if reply.matches("mem__").count() > 1 && !request.contains("recall") {
        pieces.sort_unstable();
    }
    pieces
}

fn assert_hidden(folder: &str, read: &str) {
    let (with, without) = (replies("-", read), replies(folder, read));
    let differing = with
        .iter()
        .zip(&without)
        .filter(|(a, b)| comparable(a) != comparable(b));
    let differing =
        differing.map(|((request, a), (_, b))| format!("{request}\n  with: {a}\n  without: {b}"));
    let differing = Vec::from_iter(differing);
    assert!(differing.is_empty(), "{}", differing.join("\n"));
    assert!(with.iter().any(|it| it.1.contains("The shed is green")));
}

#[test]
fn a_folder_of_notes_does_not_exist_for_a_role_that_may_not_read_it() {
    assert_hidden("HR", r#"["*.md", "Agent/**"]"#);
}

#[test]
fn nor_does_the_folder_of_memories() {
    assert_hidden("Agent", r#"["**", "!Agent/**"]"#);
}

#[test]
fn a_role_that_may_read_the_folder_sees_the_difference() {
    let all = replies("-", r#"["**"]"#);
    let telling = all
        .iter()
        .filter(|it| !it.0.contains("HR") && it.1.contains("HR/"));
    assert!(telling.count() > 10);
}
