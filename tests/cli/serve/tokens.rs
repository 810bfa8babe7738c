//! Who is let in, what `serve` needs to start, and its log.

use serde_json::json;

use super::{Answer, ROLES, Served, configure, team, token_of};
use crate::sandbox::{Ran, Sandbox};

const HEALTH: &str = "GET /api/v1/health";

#[test]
fn a_bad_token_is_never_a_guest() {
    let (_vault, served) = team("");
    let almost = token_of("writer") + "x";
    for (token, line) in [
        ("", HEALTH),
        (&almost, HEALTH),
        ("writer", "POST /mcp"),
        ("x", "GET /api/v1/nothing"),
    ] {
        let answer = served.send(token, line, "", "");
        assert_eq!(answer.refusal(), "401 UNAUTHORIZED");
        assert_eq!(answer.header("www-authenticate"), Some("Bearer"));
    }
    let without_tokens = Served::start(&Sandbox::initialised(&[]), &[]);
    let bare = without_tokens.open("POST /mcp HTTP/1.1\r\nHost: localhost\r\n\r\n");
    assert_eq!(Answer::of(bare).refusal(), "401 UNAUTHORIZED");
}

#[test]
fn no_token_of_the_settings_opens_the_page_or_the_bridge() {
    let (_vault, served) = team("");
    for user in ["writer", "lead"] {
        for line in [
            "GET /page/pulse",
            "POST /page/approve",
            "GET /status",
            "GET /approvals",
        ] {
            assert_eq!(
                served.send(&token_of(user), line, "", "").refusal(),
                "401 UNAUTHORIZED"
            );
        }
    }
}

#[test]
fn a_token_that_is_taken_out_ends_at_once() {
    let (vault, served) = team("");
    served.run("reader", "status", json!({})).ok();
    let settings = vault.read(".ledger/memvet.yaml");
    vault.write(
        ".ledger/memvet.yaml",
        settings.replace("READER_TOKEN", "OTHER_TOKEN"),
    );
    assert_eq!(
        served.run("reader", "status", json!({})).refusal(),
        "401 UNAUTHORIZED"
    );
    vault.write(
        ".ledger/memvet.yaml",
        settings.replace(", role: reader", ""),
    );
    assert_eq!(
        served.run("reader", "status", json!({})).refusal(),
        "403 FORBIDDEN_ZONE"
    );
    vault.write(".ledger/memvet.yaml", settings + "rolse: {}\n");
    assert_eq!(
        served.run("writer", "status", json!({})).refusal(),
        "503 INVALID_SETTINGS"
    );
}

#[test]
fn with_no_roles_a_token_is_an_agent_like_any_other() {
    let vault = Sandbox::initialised(&[("MEMORY.md", "- 2026-03-06: The shed is green.\n")]);
    configure(&vault, "", &[("bot", "")]);
    let served = Served::for_team(&vault, &["bot"]);
    assert_eq!(
        served
            .run("bot", "add", json!({"text": "The pond is full."}))
            .data()["status"],
        "applied"
    );
    assert_eq!(
        served.run("bot", "approve", json!({"all": true})).refusal(),
        "403 HUMAN_REQUIRED"
    );
}

/// None of these gets as far as listening.
#[test]
fn it_does_not_start_beyond_loopback_without_tokens_and_tls_or_with_a_weak_token() {
    let refusal = |settings: &str, users: &[(&str, &str)], values: &[(&str, &str)], bind| {
        let vault = Sandbox::initialised(&[]);
        configure(&vault, &format!("{ROLES}{settings}"), users);
        let ran = Ran::of(
            vault
                .command(&["serve", "--bind", bind])
                .envs(values.iter().copied()),
        );
        assert_eq!(ran.code, 3, "{ran:?}");
        assert!(values.iter().all(|it| !ran.stderr.contains(it.1)));
        ran.stderr
    };
    let (tls, good) = ("transport_security: external", token_of("any"));
    let (one, two) = ([("a", "writer")], [("a", "writer"), ("b", "reader")]);
    for (said, expected) in [
        (
            refusal("", &[], &[], "0.0.0.0"),
            "needs `tokens` and `transport_security",
        ),
        (refusal(tls, &[], &[], "[::]:8787"), "needs `tokens`\n"),
        (
            refusal("", &one, &[("A_TOKEN", &good)], "0.0.0.0:8787"),
            "needs `transport_security",
        ),
        (refusal(tls, &one, &[], "0.0.0.0"), "A_TOKEN is not set"),
        (
            refusal("", &one, &[("A_TOKEN", &good[..23])], "127.0.0.1"),
            "at least 24 characters",
        ),
        (
            refusal("", &two, &[("A_TOKEN", &good)], "localhost"),
            "B_TOKEN is not set",
        ),
        (
            refusal("", &two, &[("A_TOKEN", &good), ("B_TOKEN", &good)], "::1"),
            "shares the value",
        ),
        (refusal("", &[], &[], "example"), "is no IP address"),
    ] {
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn another_host_is_let_in_only_behind_a_proxy_and_never_to_the_page() {
    for (settings, status) in [("", 403), ("transport_security: external", 200)] {
        let (_vault, served) = team(settings);
        let through_proxy = |token: &str, line, more| {
            let head = served.head(line).replace("127.0.0.1", "memory.example.com");
            Answer::of(served.open(&format!("{}{more}\r\n", head.replace(&served.token, token))))
                .status
        };
        assert_eq!(through_proxy(&token_of("reader"), HEALTH, ""), status);
        assert_eq!(
            through_proxy(
                &token_of("reader"),
                HEALTH,
                "Origin: https://other.example\r\n"
            ),
            403
        );
        assert_eq!(through_proxy(&served.token, "GET /page/pulse", ""), 403);
        assert_ne!(through_proxy(&served.token, HEALTH, ""), 200);
    }
}

#[test]
fn failed_logins_lock_out_an_address_but_not_those_who_got_in_from_it() {
    let (_vault, served) = team("transport_security: external");
    let from = |address: &str, token: &str| {
        served.send(
            token,
            HEALTH,
            &format!("X-Forwarded-For: 127.0.0.1, {address}\r\n"),
            "",
        )
    };
    from("192.0.2.1", &token_of("reader")).ok();
    let statuses = Vec::from_iter((0..40).map(|_| from("192.0.2.1", "guess").status));
    assert_eq!((&statuses[..10], statuses[39]), (&[401; 10][..], 429));
    assert!(
        from("192.0.2.1", &token_of("writer"))
            .header("retry-after")
            .is_some()
    );
    from("192.0.2.1", &token_of("reader")).ok();
    from("192.0.2.2", &token_of("writer")).ok();
}

#[test]
fn each_request_has_a_line_in_the_log_and_no_secret() {
    let (vault, served) = team("");
    let token = token_of("writer");
    served.run("writer", "recall", json!({"query": token})).ok();
    served.rpc("reader", "tools/call", json!({"name": "memory_brief"}));
    served.send(
        &token,
        &format!("POST /api/v1/operations/{token}?t={token}"),
        "",
        "",
    );
    served.send("wrong-made-up-for-a-test", &format!("{token} /mcp"), "", "");
    served.get("/page/pulse").ok();
    let log = vault.read("../serve.log");
    let requests = log.lines().filter(|it| it.ends_with("ms"));
    let requests = Vec::from_iter(
        requests.map(|it| it.split_once(' ').unwrap().1.rsplit_once(' ').unwrap().0),
    );
    assert_eq!(
        requests,
        [
            "127.0.0.1 writer POST api:recall 200",
            "127.0.0.1 reader POST mcp:memory_brief 200",
            "127.0.0.1 writer POST api 404",
            "127.0.0.1 - - mcp 401",
            "127.0.0.1 - GET page 200",
        ]
    );
    assert!(
        !log.contains("made-up") && !log.contains(&served.token),
        "{log}"
    );
}
