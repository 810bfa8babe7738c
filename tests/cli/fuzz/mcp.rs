//! Damaged calls of every tool, made from the schemas that the server lists.

use fastrand::Rng;
use serde_json::{Value, json};

use super::text::{self, pick};
use super::{PATHS, json, runner};
use crate::mcp::Server;
use crate::sandbox::Sandbox;

const CALLS: usize = 30;
const PING: &str = r#"{"jsonrpc":"2.0","id":"alive","method":"ping"}"#;

/// A case is one session on a new vault, so that its seed alone repeats it.
#[test]
fn mcp() {
    runner::run("mcp", 5, |case| {
        let vault = super::vault();
        let mut server = Server::start(&vault, &["--allow-raw-diff"]);
        let listed = server.request("tools/list", json!({}));
        let tools = listed["result"]["tools"].as_array().unwrap();
        let mut ids = vec!["mem_00000000".to_owned()];
        for _ in 0..CALLS {
            let rng = &mut case.rng;
            let tool = rng.choice(tools).unwrap();
            let mut arguments = fitting(rng, "", &tool["inputSchema"], &ids);
            if arguments.get("expected_hash").is_some() {
                let path = arguments.get("from").unwrap_or(&arguments["path"]);
                let hash = server.call("vault_read", json!({"path": path}))["hash"].take();
                arguments["expected_hash"] = hash;
            }
            let params = json!({"name": tool["name"], "arguments": arguments});
            let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
            let line = json::damaged(rng, call);
            // A notification gets no reply, so a ping marks the end of whatever comes.
            let mut reply = server.send(&format!("{}\n{PING}", case.input("line", line)));
            while reply["id"] != "alive" {
                let batch = reply.as_array().map(Vec::as_slice);
                for one in batch.unwrap_or(std::slice::from_ref(&reply)) {
                    assert!(one.get("result").is_some() != one.get("error").is_some());
                    // Its `id` is the caller's own, and must come back as it was sent.
                    super::assert_discreet(&format!("{} {}", one["result"], one["error"]));
                }
                let id = reply["result"]["structuredContent"]["id"].as_str();
                ids.extend(id.map(str::to_owned));
                reply = server.reply();
            }
        }
        assert_whole(&vault);
    });
}

fn assert_whole(vault: &Sandbox) {
    assert_eq!(
        vault.git(&["status", "--porcelain"]),
        "",
        "a write is half done"
    );
    assert!(
        !vault.path("../home/Outside.md").exists(),
        "a write got out"
    );
    assert_eq!(vault.read("Private/Diary.md"), super::PRIVATE);
    let memory = vault.read("MEMORY.md");
    let archive = std::fs::read_to_string(vault.path("MEMORY-Archive.md")).unwrap_or_default();
    for line in crate::hook::MEMORY.lines() {
        assert!(
            memory.contains(line) || archive.contains(line),
            "a line is lost"
        );
    }
}

/// A value for the argument `name` that fits `schema`.
fn fitting(rng: &mut Rng, name: &str, schema: &Value, ids: &[String]) -> Value {
    if let Some(choices) = schema["enum"].as_array() {
        return rng.choice(choices).unwrap().clone();
    }
    match (schema["type"].as_str(), name) {
        (Some("object"), _) => {
            let required = schema["required"].as_array().cloned().unwrap_or_default();
            let mut object = json!({});
            for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
                if required.contains(&json!(name)) || rng.u8(..4) == 0 {
                    object[name] = fitting(rng, name, inner, ids);
                }
            }
            object
        }
        (Some("array"), _) => (0..rng.u8(1..3))
            .map(|_| fitting(rng, name, &schema["items"], ids))
            .collect(),
        (Some("integer" | "number"), _) => json!(rng.u32(..4) << rng.u8(..12)),
        (Some("boolean"), _) => json!(rng.bool()),
        (_, "path" | "from" | "to") => json!(pick(rng, PATHS)),
        (_, "id" | "sources" | "supersedes" | "superseded_by") => json!(rng.choice(ids)),
        (_, "old_text") => json!(pick(rng, "May¦door¦Herons¦\n")),
        (_, "patch") => json!(format!("@@ -1,0 +2 @@\n+{}\n", text::line(rng))),
        (_, "since") => json!("2026-03-06"),
        (_, "content") if rng.bool() => json!(text::note(rng)),
        _ => json!(text::sentence(rng)),
    }
}
