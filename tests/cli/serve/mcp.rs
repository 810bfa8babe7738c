//! MCP's Streamable HTTP transport. The official clients are in `tests/official_client/`.

use serde_json::{Value, json};

use super::{team, token_of};

fn modern(method: &str, mut params: Value) -> String {
    params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
}

#[test]
fn headers_must_say_what_the_body_does() {
    let (vault, served) = team("");
    vault.write("Zoë.md", "Hello.\n");
    let (brief, note) = (
        modern("tools/call", json!({"name": "memory_brief"})),
        modern("resources/read", json!({"uri": "memvet://note/Zoë.md"})),
    );
    let ping = r#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#.to_owned();
    let later = modern("tools/list", json!({})).replace("2026-07-28", "2027-01-01");
    for (body, version, method, name, expected) in [
        (
            &brief,
            "2026-07-28",
            "tools/call",
            "memory_brief",
            "200 null",
        ),
        (
            &note,
            "2026-07-28",
            "resources/read",
            "=?base64?bWVtdmV0Oi8vbm90ZS9ab8OrLm1k?=",
            "200 null",
        ),
        (
            &brief,
            "2026-07-28",
            "tools/call",
            "memory_add",
            "400 -32020",
        ),
        (&brief, "2026-07-28", "tools/call", "", "400 -32020"),
        (
            &brief,
            "2026-07-28",
            "tools/list",
            "memory_brief",
            "400 -32020",
        ),
        (
            &brief,
            "2025-11-25",
            "tools/call",
            "memory_brief",
            "400 -32020",
        ),
        (&brief, "", "", "", "400 -32020"),
        (&later, "2027-01-01", "tools/list", "", "400 -32022"),
        (
            &modern("ping", json!({})),
            "2026-07-28",
            "ping",
            "",
            "404 -32601",
        ),
        (&ping, "2026-07-28", "ping", "", "400 -32602"),
        (&ping, "2025-06-18", "", "", "200 null"),
        (&ping, "2024-01-01", "", "", "400 -32022"),
        (&"{".to_owned(), "", "", "", "400 -32700"),
        (&"{}".to_owned(), "", "", "", "400 -32600"),
    ] {
        let headers = [
            ("MCP-Protocol-Version", version),
            ("Mcp-Method", method),
            ("Mcp-Name", name),
        ];
        let given = headers.iter().filter(|it| !it.1.is_empty());
        let headers = String::from_iter(given.map(|(name, value)| format!("{name}: {value}\r\n")));
        let answer = served.send(&token_of("reader"), "POST /mcp", &headers, body);
        let reply: Value = serde_json::from_str(&answer.body).unwrap();
        assert_eq!(
            format!("{} {}", answer.status, reply["error"]["code"]),
            expected,
            "{headers}{body}"
        );
    }
}

#[test]
fn it_has_no_stream_and_no_session() {
    let (_vault, served) = team("");
    let send = |line, body| served.send(&token_of("reader"), line, "", body);
    let opened = send(
        "POST /mcp",
        r#"{"jsonrpc": "2.0", "id": 1, "method": "initialize"}"#,
    );
    assert_eq!(
        (opened.status, opened.header("mcp-session-id")),
        (200, None)
    );
    let notified = send(
        "POST /mcp",
        r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#,
    );
    assert_eq!((notified.status, &*notified.body), (202, ""));
    assert_eq!(
        [send("GET /mcp", "").status, send("DELETE /mcp", "").status],
        [405, 405]
    );
}

#[test]
fn a_tool_acts_as_the_tokens_user_in_their_role() {
    let (vault, served) = team("");
    let add = json!({"name": "memory_add", "arguments": {"text": "The pond is full."}, "_meta": {"threadId": "t1"}});
    assert_eq!(
        served.rpc("reader", "tools/call", add.clone())["result"]["isError"],
        true
    );
    assert_eq!(
        served.rpc("writer", "tools/call", add)["result"]["isError"],
        false
    );
    let last = &vault.by_person(&["log"]).data()["transactions"][0];
    assert_eq!([&last["actor"], &last["session"]], ["writer", "t1"]);
    let listed = served.rpc("reader", "tools/list", json!({}))["result"]["tools"].take();
    assert!(
        listed
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["annotations"]["readOnlyHint"] == true)
    );

    // The person's own token approves nothing through a tool.
    let append = json!({"name": "vault_append", "arguments": {"path": "Plan.md", "text": "Reap."}});
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": append});
    assert_eq!(
        served.post("/mcp", &message.to_string()).ok()["result"]["structuredContent"]["queued"],
        true
    );
}
