//! Each request that must not be served gets its refusal, and the server goes on.

use std::io::Read;

use super::{Answer, Served, proposed};
use crate::ledger::{JUNE, MEMORY, PLAN, key, vault};
use crate::sandbox::Sandbox;

#[test]
fn host_origin_and_token_are_checked_before_the_body_comes() {
    let vault = vault();
    let (id, server) = (proposed(&vault, &JUNE), Served::start(&vault, &[]));
    let bearer = format!("Authorization: Bearer {}\r\n", server.token);
    let wrong = format!("Authorization: Bearer {}\r\n", "0".repeat(48));
    let (foreign, unknown) = ("403 FORBIDDEN_ORIGIN", "401 UNAUTHORIZED");
    for (host, origin, token, refusal) in [
        ("localhost", "", "", unknown),
        ("localhost:1", "", &wrong, unknown),
        (
            "[::1]:1",
            "Origin: http://localhost:2\r\n",
            "Authorization: Bearer \r\n",
            unknown,
        ),
        ("notes.example", "", &bearer, foreign),
        ("notes.example", "", "", foreign),
        ("127.0.0.1.notes.example", "", &bearer, foreign),
        ("notes.example@localhost", "", &bearer, foreign),
        (
            "localhost",
            "Origin: http://notes.example\r\n",
            &bearer,
            foreign,
        ),
        (
            "localhost",
            "Origin: http://localhost.notes.example\r\n",
            &bearer,
            foreign,
        ),
        ("localhost", "Origin: null\r\n", &bearer, foreign),
    ] {
        for path in [format!("/approvals/{id}/approve"), "/page/approve".into()] {
            let request = format!(
                "POST {path} HTTP/1.1\r\nHost: {host}\r\n{origin}{token}Content-Length: 99\r\n\r\n"
            );
            assert_eq!(
                Answer::of(server.open(&request)).refusal(),
                refusal,
                "{request}"
            );
        }
    }
    let page = |host| Answer::of(server.open(&format!("GET / HTTP/1.1\r\nHost: {host}\r\n\r\n")));
    assert_eq!(page("notes.example").refusal(), foreign);
    assert!(
        page("localhost")
            .head
            .contains("content-security-policy: default-src 'none'; script-src 'self';")
    );
    assert_eq!(vault.read("Plan.md"), PLAN);
    assert_eq!(server.get("/approvals").ok()[0]["id"], *id);
}

#[test]
fn a_bad_body_or_head_is_refused() {
    let vault = vault();
    let server = Served::start(&vault, &[]);
    let padded = |size: usize| format!("{{{}}}", " ".repeat(size - 2));
    assert_eq!(
        server.post("/undo", &padded(16 * 1024)).refusal(),
        "400 BAD_REQUEST"
    );
    assert_eq!(
        server.post("/undo", &padded(16 * 1024 + 1)).refusal(),
        "413 BAD_REQUEST"
    );
    assert_eq!(
        server.post("/page/status", &padded(5 << 20)).refusal(),
        "413 BAD_REQUEST"
    );
    assert_eq!(server.post("/undo", "{").refusal(), "400 BAD_REQUEST");
    let raw = |rest: &str| Answer::of(server.open(&(server.head("POST /undo") + rest)));
    assert_eq!(
        raw("Content-Length: 99999999999\r\n\r\n").refusal(),
        "413 BAD_REQUEST"
    );
    let chunked = format!(
        "Transfer-Encoding: chunked\r\n\r\n5000\r\n{}\r\n0\r\n\r\n",
        padded(0x5000)
    );
    assert_eq!(raw(&chunked).refusal(), "413 BAD_REQUEST");
    assert_eq!(
        raw(&format!("Padding: {}\r\n", "x".repeat(8100))).status,
        400
    );
    let form = server
        .head("POST /undo")
        .replace("application/json", "text/plain");
    assert_eq!(
        Answer::of(server.open(&(form + "Content-Length: 2\r\n\r\n{}"))).refusal(),
        "415 BAD_REQUEST"
    );
    server.get("/status").ok();
}

#[test]
fn stalled_connections_are_closed_and_hold_up_nobody() {
    let vault = vault();
    let server = Served::start(&vault, &[]);
    let in_head = Vec::from_iter((0..40).map(|_| server.open("GET /status HTTP/1.1\r\nHo")));
    let in_body = server.open(&(server.head("POST /undo") + "Content-Length: 20\r\n\r\n{"));
    server.get("/status").ok();
    assert_eq!(Answer::of(in_body).refusal(), "408 BAD_REQUEST");
    for mut stream in in_head {
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        assert!(!reply.contains("200 OK"), "{reply}");
    }
    server.get("/status").ok();
}

#[test]
fn nothing_outside_the_vault_and_nothing_of_the_machine_is_served() {
    let vault = vault();
    vault.write("../home/Outside.md", "# Outside\n");
    let server = Served::start(&vault, &[]);
    for path in [
        "/../home/Outside.md",
        "/%2e%2e/home/Outside.md",
        "/Plan.md",
        "/page/../Plan.md",
    ] {
        assert_eq!(server.get(path).refusal(), "404 NOT_FOUND", "{path}");
    }
    assert_eq!(
        server
            .get("/provenance?path=..%2Fhome%2FOutside.md")
            .refusal(),
        "403 FORBIDDEN_ZONE"
    );
    assert_eq!(
        server.post("/approvals/..%2Fconfig/reject", "").refusal(),
        "404 NOT_FOUND"
    );
    for (operation, input) in [
        ("read", r#"{"path": "../home/Outside.md"}"#),
        ("check", r#"{"dir": "../home"}"#),
        ("setup", r#"{"git_hook": true}"#),
        ("init", "{}"),
        ("doctor", "{}"),
    ] {
        let answer = server.post(&format!("/page/{operation}"), input);
        assert_eq!(answer.refusal(), "403 FORBIDDEN_ZONE", "{operation}");
    }
}

#[test]
fn an_excluded_note_does_not_exist_and_a_secret_is_masked() {
    let plan = format!(
        "---\nledger:\n  reason: {0}\n---\n{PLAN}Token: {0}\n",
        key()
    );
    let vault = Sandbox::initialised(&[
        ("MEMORY.md", MEMORY),
        ("Plan.md", &plan),
        ("Private/Diary.md", "The pond is a folly. See [[Plan]].\n"),
    ]);
    let id = proposed(&vault, &JUNE);
    let server = Served::start(&vault, &[]);
    let answers = |name: &str| {
        let input = format!(r#"{{"path": "{name}"}}"#);
        let mut all = Vec::from(
            ["read", "links", "log"].map(|it| server.post(&format!("/page/{it}"), &input)),
        );
        all.push(server.get(&format!("/provenance?path={name}")));
        Vec::from_iter(all.iter().map(|it| (it.status, it.body.replace(name, ""))))
    };
    assert_eq!(answers("Private/Diary.md"), answers("Elsewhere/Diary.md"));
    let mut bodies = Vec::from_iter(answers("Plan.md").into_iter().map(|it| it.1));
    for (operation, input) in [
        ("status", "{}"),
        ("list", "{}"),
        ("check", "{}"),
        ("recall", r#"{"notes": true}"#),
        ("pending", r#"{"diffs": true}"#),
        ("pending", &format!(r#"{{"id": "{id}", "draft": true}}"#)),
    ] {
        bodies.push(
            server
                .post(&format!("/page/{operation}"), input)
                .ok()
                .to_string(),
        );
    }
    bodies.extend(["/approvals", "/status"].map(|it| server.get(it).ok().to_string()));
    for body in bodies {
        assert!(
            !["Private", "folly", &key()]
                .iter()
                .any(|it| body.contains(it)),
            "{body}"
        );
    }
    let revision = || server.get("/page/pulse").ok()["data"]["revision"].take();
    let before = revision();
    vault.write("Private/Diary.md", "More doubts.\n");
    assert_eq!(revision(), before);
    vault.write("Plan.md", PLAN);
    assert_ne!(revision(), before);
}
