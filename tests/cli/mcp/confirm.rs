//! `mcp --confirm`. The official clients answer yes, no and nothing in `tests/official_client/`.

use serde_json::{Value, json};

use super::{PLAN, Server, modern, vault};
use crate::sandbox::Sandbox;

fn append(text: &str) -> Value {
    let mut params = modern("2026-07-28");
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({"elicitation": {}});
    (params["name"], params["arguments"]) = (
        "vault_append".into(),
        json!({"path": "Plan.md", "text": text}),
    );
    params
}

fn yes(mut params: Value, asked: &Value) -> Value {
    params["requestState"] = asked["requestState"].clone();
    params["inputResponses"] =
        json!({"confirm": {"action": "accept", "content": {"confirm": true}}});
    params
}

fn ask(server: &mut Server, params: Value) -> Value {
    server.request("tools/call", params)["result"].take()
}

fn waiting(vault: &Sandbox) -> Value {
    vault.by_person(&["status"]).data()["pending"].take()
}

#[test]
fn a_yes_approves_the_change_that_was_shown_once_and_no_other() {
    let vault = vault();
    let (mut server, mut other) = (
        Server::start(&vault, &["--confirm"]),
        Server::start(&vault, &["--confirm"]),
    );
    let asked = ask(&mut server, append("Weed."));
    assert!(
        asked["inputRequests"]["confirm"]["params"]["message"]
            .as_str()
            .unwrap()
            .contains("+Weed.")
    );
    ask(&mut server, append("Burn it all."));

    let mut is_refused = |params| server.request("tools/call", params)["error"]["code"] == -32602;
    assert!(is_refused(yes(append("Burn it all."), &asked)));
    assert!(is_refused(yes(
        append("Weed."),
        &json!({"requestState": "confirm_0"})
    )));
    assert_eq!(
        other.request("tools/call", yes(append("Weed."), &asked))["error"]["code"],
        -32602
    );
    assert_eq!(vault.read("Plan.md"), PLAN);

    assert!(!is_refused(yes(append("Weed."), &asked)));
    assert!(is_refused(yes(append("Weed."), &asked)));
    assert!(vault.read("Plan.md").ends_with("Weed.\n") && waiting(&vault) == 1);
    let log = vault.run(&["log"]).stdout;
    assert!(
        log.contains("mcp (session") && log.contains("approved by Owner via mcp-form"),
        "{log}"
    );
}

#[test]
fn nothing_is_approved_unasked_or_once_the_note_has_changed() {
    let vault = vault();
    let mut server = Server::start(&vault, &["--confirm"]);
    let unasked = ask(&mut server, yes(append("Weed."), &json!({})));
    assert_eq!(unasked["resultType"], "input_required");
    let long = ask(&mut server, append(&"Weed and water. ".repeat(600)));
    assert_eq!(long["structuredContent"]["confirmation"], "unavailable");
    let plain = ask(&mut Server::start(&vault, &[]), append("Rake."));
    assert_eq!(plain["structuredContent"]["queued"], true);

    let mut delete = append("");
    let hash = server.call("vault_read", json!({"path": "Plan.md"}))["hash"].take();
    (delete["name"], delete["arguments"]) = (
        "vault_propose_delete".into(),
        json!({"path": "Plan.md", "expected_hash": hash, "reason": "Done."}),
    );
    let asked = ask(&mut server, delete.clone());
    vault.write("Plan.md", format!("{PLAN}A new line.\n"));
    let result = &ask(&mut server, yes(delete, &asked))["structuredContent"];
    assert_eq!(
        [
            &result["confirmation"],
            &result["confirmationError"]["code"]
        ],
        ["failed", "STALE_HASH"]
    );
    assert_eq!(waiting(&vault), 4);
}

#[test]
fn before_2026_the_server_goes_on_while_a_form_is_open() {
    let vault = vault();
    let mut server = Server::start(&vault, &["--confirm"]);
    server.request(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}}}),
    );
    let id = server.call(
        "memory_remember",
        json!({"content": "Budget: 90", "reason": "Quote."}),
    )["id"]
        .take();
    server.call(
        "memory_promote",
        json!({"id": id, "target_status": "working", "reason": "Used."}),
    );
    let arguments = json!({"id": id, "target_status": "canonical", "reason": "Sure."});
    let call = json!({"jsonrpc": "2.0", "id": "open", "method": "tools/call", "params": {"name": "memory_promote", "arguments": arguments}});
    let accept = |form: &Value| json!({"jsonrpc": "2.0", "id": form["id"], "result": {"action": "accept", "content": {"confirm": true}}});

    // The answer to a call that was cancelled decides nothing.
    let cancelled = server.send(&call.to_string());
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "open"}});
    let form = server.send(&format!("{cancel}\n{}\n{call}", accept(&cancelled)));
    assert_eq!(
        (&form["method"], waiting(&vault)),
        (&json!("elicitation/create"), json!(1))
    );

    assert_eq!(
        server.call("memory_add", json!({"text": "No lock is held."}))["status"],
        "applied"
    );
    let reply = server.send(&accept(&form).to_string());
    let result = &reply["result"]["structuredContent"];
    assert_eq!(
        json!([
            reply["id"],
            result["promoted"],
            result["queued"],
            result["confirmation"]
        ]),
        json!(["open", true, false, "approved"])
    );
}
