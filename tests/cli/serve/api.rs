//! The JSON API, and what each role may do through it.

use serde_json::{Value, json};

use super::{Served, team, token_of};

fn propose(served: &Served, user: &str, path: &str) -> Value {
    let input = json!({"path": path, "text": "Dig.", "reason": "New."});
    served.run(user, "propose create", input).data()["approvalId"].take()
}

#[test]
fn a_reply_is_the_commands_envelope_with_its_exit_code_in_a_header() {
    let (vault, served) = team("");
    vault.write("Plan.md", "See [[Nowhere]].\n");
    let (answer, ran) = (
        served.run("reader", "check", json!({})),
        vault.run(&["check", "--json"]),
    );
    assert_eq!((answer.ok(), ran.code), (ran.json(), 1));
    assert_eq!(answer.header("ledger-exit-code"), Some("1"));

    for (operation, input, refusal, exit) in [
        ("recall", json!({"qurey": "shed"}), "400 INVALID_ARGS", "3"),
        ("recall", json!([]), "400 INVALID_ARGS", "3"),
        ("recal", json!({}), "404 NOT_FOUND", "1"),
        (
            "read",
            json!({"path": "../x.md"}),
            "403 FORBIDDEN_ZONE",
            "1",
        ),
        ("check", json!({"dir": "Agent"}), "403 FORBIDDEN_ZONE", "1"),
    ] {
        let answer = served.run("writer", operation, input);
        assert_eq!(
            (&*answer.refusal(), answer.header("ledger-exit-code")),
            (refusal, Some(exit))
        );
    }
    let send = |line, body| served.send(&token_of("reader"), line, "", body);
    assert_eq!(
        send("POST /api/v1/operations/propose%20create", "{").refusal(),
        "400 BAD_REQUEST"
    );
    assert_eq!(
        send("GET /api/v1/operations/check", "").header("allow"),
        Some("POST")
    );
    assert_eq!(send("GET /api/v2/health", "").refusal(), "404 NOT_FOUND");
    assert_eq!(send("GET /api/v1/health", "").data()["apiVersion"], 1);
}

#[test]
fn what_touches_the_machine_is_not_served() {
    let (_vault, served) = team("");
    let listed = served.get("/api/v1/operations").data();
    let names = Vec::from_iter(
        listed["operations"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["name"]),
    );
    assert!(names.contains(&&json!("propose replace")));
    for name in [
        "setup",
        "init",
        "doctor",
        "merge-driver",
        "serve",
        "mcp",
        "hook",
    ] {
        assert!(!names.contains(&&json!(name)));
        // Not for the person either.
        assert_eq!(
            served
                .post(&format!("/api/v1/operations/{name}"), "")
                .refusal(),
            "404 NOT_FOUND"
        );
    }
    let purge = json!({"purge": true}).to_string();
    assert_eq!(
        served.post("/api/v1/operations/snapshot", &purge).refusal(),
        "403 FORBIDDEN_ZONE"
    );
}

#[test]
fn a_role_narrows_the_zones_and_never_widens_them() {
    let (vault, served) = team("");
    let append = |user, path| {
        served.run(
            user,
            "append",
            json!({"path": path, "text": format!("By {user}.")}),
        )
    };
    assert_eq!(append("corner", "Agent/Log.md").data()["status"], "applied");
    assert_eq!(append("intern", "Agent/Log.md").data()["status"], "queued");
    assert_eq!(append("writer", "Plan.md").data()["status"], "queued");
    // A reviewer's own change waits like any other.
    assert_eq!(append("lead", "Plan.md").data()["status"], "queued");
    let before = vault.git_state();
    for (user, path) in [
        ("corner", "Plan.md"),
        ("corner", "Agent/../MEMORY.md"),
        ("reader", "Agent/Log.md"),
        ("reviewer", "Agent/Log.md"),
        ("ghost", "Agent/Log.md"),
        ("writer", "Private/Diary.md"),
    ] {
        assert_eq!(
            append(user, path).refusal(),
            "403 FORBIDDEN_ZONE",
            "{user} {path}"
        );
    }
    let moved = json!({"from": "Agent/Log.md", "to": "Log.md", "reason": "Up."});
    assert_eq!(
        served.run("corner", "propose move", moved).refusal(),
        "403 FORBIDDEN_ZONE"
    );
    assert_eq!(
        served.run("ghost", "status", json!({})).refusal(),
        "403 FORBIDDEN_ZONE"
    );
    assert_eq!(vault.git_state(), before);
    assert_eq!(
        served.run("corner", "status", json!({})).data()["role"]["write"],
        json!(["Agent/**"])
    );
}

#[test]
fn only_a_ratifier_decides_and_never_its_own() {
    let (vault, served) = team("");
    let (theirs, own) = (
        propose(&served, "writer", "Pond.md"),
        propose(&served, "lead", "Shed.md"),
    );
    let before = vault.git_state();
    for (user, operation, input) in [
        ("writer", "approve", json!({"ids": [own]})),
        ("intern", "reject", json!({"all": true})),
        ("writer", "conflicts dismiss", json!({"id": "cf_1"})),
        ("lead", "approve", json!({"ids": [own]})),
        ("lead", "reject", json!({"ids": [own]})),
        (
            "lead",
            "approve",
            json!({"ids": [theirs], "shown": ["x"], "text": "Mine."}),
        ),
        ("lead", "accept", json!({"reason": "Mine."})),
        ("lead", "baseline", json!({})),
    ] {
        assert_eq!(
            served.run(user, operation, input).refusal(),
            "403 HUMAN_REQUIRED",
            "{user} {operation}"
        );
    }
    assert_eq!(vault.git_state(), before);

    let all = served.run("lead", "approve", json!({"all": true})).data();
    assert_eq!(
        (&all["results"][0]["approvalId"], &all["failed"][0]["id"]),
        (&theirs, &own)
    );
    served
        .run("reviewer", "approve", json!({"ids": [own]}))
        .ok();
    let last = &vault.by_person(&["log"]).data()["transactions"][0];
    assert_eq!(
        [&last["actor"], &last["approvedBy"], &last["approvedVia"]],
        ["lead", "reviewer", "token"]
    );
    // Taking an approved write back is a change of one's own.
    assert_eq!(
        served
            .run("lead", "undo", json!({"target": last["id"]}))
            .data()["status"],
        "queued"
    );
}

#[test]
fn a_write_that_is_sent_again_with_its_key_is_made_once() {
    let (vault, served) = team("");
    let append = |user, text| {
        let (line, body) = (
            "POST /api/v1/operations/append",
            json!({"path": "Agent/Log.md", "text": text}),
        );
        let headers = "Idempotency-Key: 1\r\nLedger-Session: night\r\n";
        served
            .send(&token_of(user), line, headers, &body.to_string())
            .data()["txnId"]
            .take()
    };
    assert_eq!(append("writer", "Dug."), append("writer", "Dug."));
    assert_ne!(append("writer", "Dug."), append("corner", "Sown."));
    assert_eq!(vault.read("Agent/Log.md").matches("Dug.").count(), 1);
    let logged = vault.by_person(&["log", "--session", "night"]).data();
    assert_eq!(logged["transactions"].as_array().unwrap().len(), 2);
}

#[test]
fn a_ratifier_closes_a_conflict_but_does_not_change_a_note_that_way() {
    let (vault, served) = team("");
    let facts = "- 2026-03-06: Deadline: 2027-03-15\n- 2026-03-07: Deadline: 2027-04-01\n";
    vault.write("MEMORY.md", vault.read("MEMORY.md") + facts);
    let id = served.run("reader", "conflicts", json!({})).data()["conflicts"][0]["id"].take();
    let keep = json!({"id": id, "keep": "b"});
    assert_eq!(
        served
            .run("reviewer", "conflicts resolve", keep.clone())
            .refusal(),
        "403 FORBIDDEN_ZONE"
    );
    assert_eq!(
        served.run("lead", "conflicts resolve", keep).data()["status"],
        "queued"
    );
    assert_eq!(
        served
            .run("reviewer", "conflicts dismiss", json!({"id": id}))
            .data()["status"],
        "applied"
    );
    assert_eq!(
        served.run("reader", "conflicts", json!({})).data()["conflicts"],
        json!([])
    );
}

#[test]
fn a_role_that_cannot_restore_is_told_to_ask() {
    let (vault, served) = team("  partial: {read: ['MEMORY.md'], write: ['MEMORY.md']}\n");
    vault.write("MEMORY.md", "");
    let hint = |served: &Served| {
        let answer = served.run("writer", "add", json!({"text": "The pond is full."}));
        assert_eq!(answer.refusal(), "409 MEMORY_LOSS");
        answer.body
    };
    assert!(hint(&served).contains(r#""hint":"`memvet restore`"#));
    let settings = vault.read(".ledger/memvet.yaml");
    vault.write(
        ".ledger/memvet.yaml",
        settings.replace("role: writer", "role: partial"),
    );
    assert!(hint(&served).contains(r#""hint":"ask the user: `memvet restore`"#));
}

#[test]
fn a_role_that_only_reads_has_the_lists_and_previews_of_commands_that_write() {
    let (vault, served) = team("");
    vault.by_agent(&["snapshot"]).data();
    vault.write("MEMORY.md", "- The pond is undated.\n");
    let before = vault.git_state();
    for (name, reading, writing) in [
        ("snapshot", json!({"list": true}), json!({})),
        (
            "snapshot",
            json!({"verify": "latest"}),
            json!({"purge": true}),
        ),
        ("fix", json!({}), json!({"apply": true})),
        ("sweep", json!({"dry_run": true}), json!({})),
        ("restore", json!({"dry_run": true}), json!({})),
    ] {
        served.run("reader", name, reading).ok();
        assert_eq!(
            served.run("reader", name, writing).refusal(),
            "403 FORBIDDEN_ZONE"
        );
    }
    assert_eq!(vault.git_state(), before);
}
