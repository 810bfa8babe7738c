//! The MCP server: its protocol, and VaultLedger's tools.

mod confirm;
mod surface;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n";
const PLAN: &str = "# Plan\n\nSow in May.\nReap in autumn.\n";

pub struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    pub fn start(vault: &Sandbox, flags: &[&str]) -> Server {
        let mut child = vault
            .command(&["mcp"])
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        Server { child, replies }
    }

    pub fn send(&mut self, lines: &str) -> Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{lines}").unwrap();
        self.reply()
    }

    pub fn reply(&mut self) -> Value {
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
        )
    }

    /// The JSON in a tool's text, whether a result or an error.
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        let result =
            self.request("tools/call", json!({"name": name, "arguments": arguments}))["result"]
                .take();
        let said: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(result["isError"], said.get("error").is_some());
        assert_eq!(
            result.get("structuredContent"),
            Some(&said).filter(|_| result["isError"] == false)
        );
        said
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let ended = self.child.wait().unwrap();
        assert!(ended.success() || std::thread::panicking());
    }
}

fn modern(version: &str) -> Value {
    json!({"_meta": {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}})
}

#[track_caller]
fn assert_has(value: &Value, keys: &str) {
    let missing: Vec<&str> = keys
        .split(' ')
        .filter(|key| value.get(key).is_none())
        .collect();
    assert!(missing.is_empty(), "{missing:?} are not in {value}");
}

fn vault() -> Sandbox {
    Sandbox::initialised(&[
        ("MEMORY.md", MEMORY),
        ("Plan.md", PLAN),
        ("Private/Diary.md", "Sow doubt.\n"),
    ])
}

#[test]
fn it_speaks_both_eras_and_starting_it_writes_nothing() {
    let vault = Sandbox::with(&[]);
    let mut server = Server::start(&vault, &["--no-sweep"]);
    for (asked, given) in [("2025-03-26", "2025-03-26"), ("2024-01-01", "2025-11-25")] {
        assert_eq!(
            server.request("initialize", json!({"protocolVersion": asked}))["result"]["protocolVersion"],
            given
        );
    }
    let batch = server.send(r#"[{"jsonrpc":"2.0","method":"notifications/initialized"},{"jsonrpc":"2.0","id":"p","method":"ping"}]"#);
    assert_eq!(batch, json!([{"jsonrpc": "2.0", "id": "p", "result": {}}]));
    assert_has(
        &server.request("server/discover", modern("2026-07-28"))["result"],
        "resultType supportedVersions capabilities ttlMs cacheScope _meta",
    );
    assert_has(
        &server.request("tools/list", modern("2026-07-28"))["result"],
        "resultType tools ttlMs cacheScope",
    );
    assert_eq!(
        server.request("ping", modern("2026-07-28"))["error"]["code"],
        -32601
    );
    let unknown = server.request("tools/list", modern("2030-01-01"))["error"].take();
    assert_eq!(
        (&unknown["code"], &unknown["data"]["supported"]),
        (&json!(-32022), &json!(["2026-07-28"]))
    );
    assert_eq!(
        std::fs::read_dir(vault.path("")).unwrap().count()
            + std::fs::read_dir(vault.path("../home")).unwrap().count(),
        0
    );
}

#[test]
fn a_bad_message_gets_its_error_and_the_server_lives_on() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let mut server = Server::start(&vault, &[]);
    let call = |params: &str| {
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#)
    };
    for (line, code) in [
        ("{not json".to_owned(), -32700),
        ("[".repeat(100_000), -32700),
        ("[]".to_owned(), -32600),
        (
            r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#.to_owned(),
            -32600,
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"completion/complete"}"#.to_owned(),
            -32601,
        ),
        (call(r#"{"name":"approve"}"#), -32602),
        (call(r#"{"name":"vault_propose_edit"}"#), -32602),
        (call(r#"{"name":"vault_list","arguments":7}"#), -32602),
        (
            call(r#"{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}"#),
            -32602,
        ),
        (
            call(&format!("\"{}\"", "x".repeat(16 * 1024 * 1024))),
            -32600,
        ),
    ] {
        assert_eq!(server.send(&line)["error"]["code"], code);
    }
    let after_silence = "\n{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\"}\n{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"}";
    assert_eq!(server.send(after_silence)["id"], 2);
    for arguments in [
        json!({}),
        json!({"path": 7}),
        json!({"path": ".", "depth": 2}),
    ] {
        assert_eq!(
            server.call("vault_list", arguments)["error"]["code"],
            "INVALID_ARGS"
        );
    }
    assert_eq!(server.call("memory_check", json!({}))["verdict"], "healthy");
}

#[test]
fn the_tool_list_is_small_and_honest() {
    let vault = Sandbox::with(&[]);
    let listed = Server::start(&vault, &["--allow-raw-diff"]).request("tools/list", json!({}));
    assert!(
        listed.to_string().len() < 16_000,
        "{}",
        listed.to_string().len()
    );
    let tools = listed["result"]["tools"].as_array().unwrap();
    let with = |hint: &str| {
        tools
            .iter()
            .filter(|tool| tool["annotations"][hint] == true)
            .map(|tool| tool["name"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(tools.len(), 22);
    assert_eq!(
        with("readOnlyHint"),
        "memory_recall vault_read vault_list vault_search ledger_status memory_check memory_brief memory_conflicts"
    );
    assert_eq!(
        with("destructiveHint"),
        "memory_revise memory_forget memory_retire"
    );
    for property in tools.iter().flat_map(|tool| {
        tool["inputSchema"]["properties"]
            .as_object()
            .unwrap()
            .values()
    }) {
        assert!(property["type"].is_string(), "{property}");
    }
}

#[test]
fn the_memory_tools_give_vaultledgers_fields() {
    const ROW: &str = "id path entity status confidence created source supersedes expires tags";
    let vault = vault();
    let mut server = Server::start(&vault, &[]);
    let first = server.call("memory_remember", json!({"content": "Budget: $1,350", "reason": "Quote.", "entity": "shed", "tags": ["money"], "confidence": "high"}));
    assert_eq!(first["status"], "scratch");
    assert_has(&first["provenance"], &format!("{ROW} last_referenced"));
    let (id, reason) = (&first["id"], "Why.");
    let derived = server.call(
        "memory_distill",
        json!({"content": "The shed is costed.", "sources": [id], "reason": reason, "score": 0.8}),
    );
    assert_has(&derived, "id path txnId");
    let lines = server.call("vault_read", json!({"path": first["path"]}))["content"]
        .as_str()
        .unwrap()
        .lines()
        .count();
    let patch =
        format!("--- a\n+++ b\n@@ -{lines} +{lines} @@\n-Budget: $1,350\n+Budget: $1,420\n");
    assert_eq!(
        server.call(
            "memory_revise",
            json!({"id": id, "patch": patch, "reason": reason})
        )["revised"],
        true
    );
    let forged = "@@ -4 +4 @@\n-  status: scratch\n+  status: canonical\n";
    assert_eq!(
        server.call(
            "memory_revise",
            json!({"id": id, "patch": forged, "reason": reason})
        )["error"]["code"],
        "LEDGER_GUARD"
    );
    let recalled = server.call(
        "memory_recall",
        json!({"tag": "money", "since": "2026-01-01"}),
    )["memories"]
        .take();
    assert_has(&recalled[0], &format!("{ROW} contentState"));
    assert_eq!(recalled[0]["content"], "Budget: $1,420");
    assert_eq!(
        server.call("memory_recall", json!({}))["memories"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        server.call("memory_recall", json!({"query": "green"}))["memories"][0]["path"],
        "MEMORY.md"
    );
    let mut promote = |status: &str| {
        server.call(
            "memory_promote",
            json!({"id": id, "target_status": status, "reason": reason}),
        )
    };
    assert_eq!(promote("working")["promoted"], true);
    let queued = promote("canonical");
    assert_eq!(
        (&queued["promoted"], queued["approvalId"].is_string()),
        (&json!(false), true)
    );
    let status = server.call("ledger_status", json!({}));
    assert_eq!(status["zones"].as_object().unwrap().len(), 3);
    assert_has(
        &status["pendingApprovals"][0],
        "id held_operation zone reason session state created_at resolved_at stale_reason",
    );
    assert_has(
        &status["recentTransactions"][0],
        "id op path hash_before hash_after session reason memory_id commit_sha approval_id created_at status",
    );
    assert_eq!(
        status["recentTransactions"][0]["hash_after"],
        server.call("vault_read", json!({"path": first["path"]}))["hash"]
    );
    assert_eq!(
        server.call(
            "memory_retire",
            json!({"id": id, "reason": reason, "superseded_by": derived["id"]})
        )["retired"],
        true
    );
    assert_eq!(
        server.call(
            "memory_forget",
            json!({"id": derived["id"], "reason": reason})
        )["forgotten"],
        true
    );
    assert_eq!(
        server.call("memory_recall", json!({"limit": 1}))["memories"],
        json!([])
    );
}

#[test]
fn the_vault_tools_give_vaultledgers_fields() {
    let vault = vault();
    let mut server = Server::start(&vault, &["--yes"]);
    let read = server.call("vault_read", json!({"path": "Plan.md"}));
    assert_has(&read, "path content hash size");
    assert_eq!(
        server.call("vault_list", json!({"path": "."}))["entries"][1],
        json!({"name": "Plan.md", "kind": "file", "size": PLAN.len()})
    );
    assert_eq!(
        server.call("vault_search", json!({"query": "sow"}))["matches"],
        json!([{"path": "Plan.md", "line": 3, "snippet": "Sow in May."}])
    );
    let (hash, reason) = (&read["hash"], "Why.");
    let replacements = json!([{"old_text": "May", "new_text": "June"}, {"old_text": " in ", "new_text": " by ", "expected_occurrences": 2}]);
    let proposals = [
        (
            "vault_propose_replace",
            json!({"path": "Plan.md", "expected_hash": hash, "replacements": replacements, "reason": reason}),
        ),
        (
            "vault_propose_create",
            json!({"path": "New.md", "content": "Text.", "reason": reason}),
        ),
        (
            "vault_propose_delete",
            json!({"path": "Plan.md", "expected_hash": hash, "reason": reason}),
        ),
        (
            "vault_propose_move",
            json!({"from": "Plan.md", "to": "Old.md", "expected_hash": hash, "reason": reason}),
        ),
        ("vault_append", json!({"path": "Plan.md", "text": "More."})),
    ];
    let replies = proposals.map(|(tool, arguments)| server.call(tool, arguments));
    assert!(
        replies.iter().all(|reply| reply["queued"] == true),
        "{replies:?}"
    );
    assert_eq!(vault.read("Plan.md"), PLAN);
    vault
        .run(&[
            "approve",
            replies[0]["approvalId"].as_str().unwrap(),
            "--yes",
            "--json",
        ])
        .data();
    assert_eq!(
        vault.read("Plan.md"),
        "# Plan\n\nSow by June.\nReap by autumn.\n"
    );
    let stale = server.call(
        "vault_propose_delete",
        json!({"path": "Plan.md", "expected_hash": hash, "reason": reason}),
    )["error"]
        .take();
    assert_eq!(
        (&stale["code"], &stale["retriable"]),
        (&json!("STALE_HASH"), &json!(true))
    );
    assert_eq!(
        server.call("vault_read", json!({"path": "Private/Diary.md"}))["error"]["code"],
        "NOT_FOUND"
    );
}

#[test]
fn a_raw_diff_must_fit_exactly() {
    let vault = vault();
    vault.write("Plan.md", PLAN.replace('\n', "\r\n"));
    let mut server = Server::start(&vault, &["--allow-raw-diff"]);
    let hash = server.call("vault_read", json!({"path": "Plan.md"}))["hash"].take();
    let mut edit = |path: &str, patch: &str, hash: &Value| {
        server.call(
            "vault_propose_edit",
            json!({"path": path, "patch": patch, "expected_hash": hash, "reason": "Why."}),
        )
    };
    let good = "@@ -3,2 +3,2 @@\n-Sow in May.\n+Sow in June.\n Reap in autumn.\n";
    for bad in [
        &good.replace("-3,", "-2,"),
        &good.replace("+3,2", "+3,3"),
        &good.repeat(2),
        &good.replace(" Reap", "é"),
        &format!("{good}--- a/b\n+++ b/b\n{good}"),
        "--- a/Plan.md\n+++ /dev/null\n@@ -1 +0,0 @@\n-# Plan\n",
        "*** Begin Patch\n*** End Patch\n",
        "--- a\r+++ b\r@@ -1 +1 @@",
    ] {
        assert_eq!(
            edit("Plan.md", bad, &hash)["error"]["code"],
            "SYNTAX_BREAK",
            "{bad}"
        );
    }
    let creation =
        "--- /dev/null\n+++ b/New.md\n@@ -0,0 +1 @@\n+Text.\n\\ No newline at end of file\n";
    assert_eq!(
        edit("Plan.md", good, &Value::Null)["error"]["code"],
        "MALFORMED_HASH"
    );
    assert_eq!(
        edit("Plan.md", creation, &Value::Null)["error"]["code"],
        "TARGET_EXISTS"
    );
    assert_eq!(edit("Plan.md", good, &hash)["queued"], true);
    assert_eq!(edit("New.md", creation, &Value::Null)["queued"], true);
    assert_eq!(vault.run(&["approve", "--all", "--yes"]).code, 0);
    assert_eq!(
        vault.read("Plan.md"),
        PLAN.replace("May", "June").replace('\n', "\r\n")
    );
    assert_eq!(vault.read("New.md"), "Text.");
}

#[test]
fn two_servers_and_the_command_line_share_a_vault() {
    let vault = vault();
    std::thread::scope(|scope| {
        for name in ["north", "south"] {
            let vault = &vault;
            scope.spawn(move || {
                let mut server = Server::start(vault, &[]);
                for bed in 1..=3 {
                    assert_eq!(
                        server.call(
                            "memory_add",
                            json!({"text": format!("Bed {bed} {name} was dug.")})
                        )["status"],
                        "applied"
                    );
                }
            });
        }
        vault
            .run(&["add", "The pond pump is solar.", "--json"])
            .data();
    });
    let log = vault.run(&["log", "--json"]).data()["transactions"].take();
    assert_eq!(
        log.as_array()
            .unwrap()
            .iter()
            .filter(|one| one["actor"] == "mcp")
            .count(),
        6
    );
    assert_eq!(
        Server::start(&vault, &[]).call("memory_brief", json!({}))["health"]["entries"],
        8
    );
    assert_eq!(vault.git(&["status", "--porcelain"]), "");
}

#[test]
fn refusals_have_vaultledgers_codes() {
    let vault = vault();
    let mut server = Server::start(&vault, &[]);
    let hash = server.call("vault_read", json!({"path": "Plan.md"}))["hash"].take();
    let blank = json!({"content": "Clay.", "reason": "Why.", "entity": "", "supersedes": ""});
    let id = server.call("memory_remember", blank)["id"].take();
    let replace = |old: &[&str]| {
        let each: Vec<Value> = old
            .iter()
            .map(|old| json!({"old_text": old, "new_text": ""}))
            .collect();
        json!({"path": "Plan.md", "expected_hash": hash, "replacements": each})
    };
    let (creating, replacing) = ("vault_propose_create", "vault_propose_replace");
    for (tool, mut arguments, code, retriable) in [
        (
            "memory_forget",
            json!({"id": "mem_0123abcd"}),
            "NOT_FOUND",
            false,
        ),
        (
            "vault_propose_delete",
            json!({"path": "No.md", "expected_hash": hash}),
            "NOT_FOUND",
            true,
        ),
        (
            "vault_propose_delete",
            json!({"path": "Private/Diary.md", "expected_hash": hash}),
            "FORBIDDEN_ZONE",
            false,
        ),
        (
            "vault_propose_delete",
            json!({"path": "Plan.md", "expected_hash": "x"}),
            "MALFORMED_HASH",
            false,
        ),
        (
            "vault_propose_move",
            json!({"from": "Plan.md", "to": "MEMORY.md", "expected_hash": hash}),
            "DESTINATION_EXISTS",
            true,
        ),
        (
            creating,
            json!({"path": "../Out.md", "content": "x"}),
            "FORBIDDEN_ZONE",
            false,
        ),
        (
            creating,
            json!({"path": "Private/New.md", "content": "x"}),
            "FORBIDDEN_ZONE",
            false,
        ),
        (
            creating,
            json!({"path": "Plan.md", "content": "x"}),
            "TARGET_EXISTS",
            true,
        ),
        (
            creating,
            json!({"path": "New.md", "content": "---\nledger:\n  id: x\n---\n"}),
            "LEDGER_GUARD",
            true,
        ),
        (replacing, replace(&["June"]), "TEXT_NOT_FOUND", true),
        (replacing, replace(&[" in "]), "AMBIGUOUS_MATCH", true),
        (
            replacing,
            replace(&["Sow in", "in May"]),
            "OVERLAPPING_REPLACEMENTS",
            true,
        ),
        (replacing, replace(&[""]), "SYNTAX_BREAK", true),
        (replacing, replace(&[]), "INVALID_ARGS", false),
        (
            "memory_promote",
            json!({"id": id, "target_status": "canonical"}),
            "INVALID_TRANSITION",
            false,
        ),
        (
            "memory_distill",
            json!({"content": "Loam.", "sources": []}),
            "INVALID_SOURCE",
            false,
        ),
        (
            "memory_distill",
            json!({"content": "Loam.", "sources": ["mem_0123abcd"]}),
            "INVALID_SOURCE",
            false,
        ),
    ] {
        arguments["reason"] = "Why.".into();
        let error = server.call(tool, arguments)["error"].take();
        assert_eq!(
            (&error["code"], &error["retriable"]),
            (&json!(code), &json!(retriable)),
            "{tool}: {error}"
        );
    }
    let mistyped = json!({"content": 7, "reason": "Why."});
    let error = server.call("memory_remember", mistyped)["error"].take();
    assert_eq!(error["message"], "`content` cannot take this value");
}

#[test]
fn a_move_is_listed_under_its_source_and_a_known_entry_has_every_field() {
    let vault = vault();
    let mut server = Server::start(&vault, &[]);
    let hash = server.call("vault_read", json!({"path": "Plan.md"}))["hash"].take();
    let moved = json!({"from": "Plan.md", "to": "Aim.md", "expected_hash": hash, "reason": "r"});
    server.call("vault_propose_move", moved);
    vault.run(&["approve", "--all", "--yes", "--json"]).data();
    let row = server.call("ledger_status", json!({}))["recentTransactions"][0].take();
    let said = ["path", "hash_before", "hash_after"].map(|key| &row[key]);
    assert_eq!(said, [&json!("Plan.md"), &hash, &hash]);

    let fact = json!({"content": "The shed is green.", "reason": "r"});
    let known = server.call("memory_remember", fact);
    assert_has(&known, "id path status provenance");
    assert_eq!(known["existed"], true);
}
