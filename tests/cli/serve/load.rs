//! Many clients at once, and the limits.

use std::fs::File;
use std::sync::mpsc;
use std::thread;

use serde_json::{Value, json};

use super::{ROLES, Served, configure, team, token_of};
use crate::sandbox::Sandbox;

#[test]
fn each_write_of_32_clients_is_there_once_under_its_callers_name() {
    const REQUESTS: usize = 2000;
    let vault = Sandbox::initialised(&[("MEMORY.md", "- 2026-03-06: The shed is green.\n")]);
    let users = Vec::from_iter((0..32).map(|it| format!("bot{it}")));
    let users = Vec::from_iter(users.iter().map(String::as_str));
    let roles = Vec::from_iter(users.iter().map(|it| (*it, "writer")));
    configure(&vault, &format!("{ROLES}rate_limit: 0"), &roles);
    let served = Served::for_team(&vault, &users);
    let request = |number: usize| {
        let (user, path) = (users[number % 32], format!("Agent/Log {}.md", number % 3));
        let write = json!({"path": path, "text": format!("Request {number}.")});
        let tool = |name, arguments| {
            let mut reply = served.rpc(
                user,
                "tools/call",
                json!({"name": name, "arguments": arguments}),
            );
            assert_eq!(reply["result"]["isError"], false, "{reply}");
            reply["result"]["structuredContent"].take()
        };
        let mut data = match number % 15 {
            0 | 5 => served.run(user, "append", write).data(),
            10 => tool("vault_append", write),
            1..5 => served.run(user, "recall", json!({"query": "shed"})).data(),
            6..10 => tool("vault_search", json!({"query": "Request 10."})),
            _ => served
                .run(user, "read", json!({"path": "MEMORY.md"}))
                .data(),
        };
        (number, data["txnId"].take())
    };
    let mut answered: Vec<(usize, Value)> = thread::scope(|scope| {
        let client =
            |first| scope.spawn(move || Vec::from_iter((first..REQUESTS).step_by(32).map(request)));
        let clients = Vec::from_iter((0..32).map(client));
        clients
            .into_iter()
            .flat_map(|it| it.join().unwrap())
            .collect()
    });
    answered.retain(|(_, txn)| !txn.is_null());
    assert_eq!(answered.len(), REQUESTS / 5);

    let logged = vault.by_person(&["log", "--limit", "1000"]).data()["transactions"].take();
    let logged = Vec::from_iter(
        logged
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["op"] == "append"),
    );
    assert_eq!(logged.len(), answered.len());
    for (number, txn) in answered {
        let note = vault.read(&format!("Agent/Log {}.md", number % 3));
        assert_eq!(note.matches(&format!("Request {number}.")).count(), 1);
        assert_eq!(
            logged.iter().find(|it| it["id"] == txn).unwrap()["actor"],
            users[number % 32]
        );
    }
    assert_eq!(vault.git(&["status", "--porcelain"]), "");
}

#[test]
fn past_its_rate_a_user_gets_429_and_the_others_do_not() {
    let (_vault, served) = team("rate_limit: 6");
    let health = |user| served.send(&token_of(user), "GET /api/v1/health", "", "");
    assert_eq!(
        [health("reader").status, health("reader").status],
        [200, 200]
    );
    let refused = health("reader");
    assert_eq!(refused.refusal(), "429 RATE_LIMITED");
    assert!(
        refused
            .header("retry-after")
            .unwrap()
            .parse::<u8>()
            .unwrap()
            <= 10
    );
    health("writer").ok();

    // Each message of a batch counts.
    let batch = Value::from(vec![
        json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
        3
    ]);
    assert_eq!(
        served
            .send(&token_of("lead"), "POST /mcp", "", &batch.to_string())
            .status,
        413
    );
    let batch = Value::from(&batch.as_array().unwrap()[1..]);
    assert_eq!(
        served
            .send(&token_of("intern"), "POST /mcp", "", &batch.to_string())
            .status,
        200
    );
    assert_eq!(health("intern").status, 429);
}

#[test]
fn the_33rd_request_at_once_gets_503_while_the_others_wait() {
    let (vault, served) = team("");
    let lock = File::open(vault.path(".ledger/run/lock")).unwrap();
    lock.lock().unwrap();
    let (answered, statuses) = mpsc::channel();
    thread::scope(|scope| {
        for number in 0..33 {
            let (input, answered, served) = (
                json!({"path": "Agent/Log.md", "text": format!("Line {number}.")}),
                &answered,
                &served,
            );
            scope.spawn(move || answered.send(served.run("writer", "append", input).status));
        }
        assert_eq!(statuses.recv(), Ok(503));
        served.get("/page/pulse").ok();
        drop(lock);
    });
    assert_eq!(Vec::from_iter(statuses.try_iter()), [200; 32]);
}
