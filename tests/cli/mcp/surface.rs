//! Which tools a server has, its role, its resources and its prompts.

use regex::Regex;
use serde_json::{Value, json};

use super::{PLAN, Server, assert_has, modern, vault};
use crate::sandbox::Sandbox;

fn names(vault: &Sandbox, flags: &[&str]) -> Vec<String> {
    let mut server = Server::start(vault, flags);
    let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
    let names = tools.as_array().unwrap().iter();
    let names = Vec::from_iter(names.map(|it| it["name"].as_str().unwrap().to_owned()));
    let said = format!("{tools} {}", server.request("initialize", json!({})));
    for named in Regex::new("(memory|vault|ledger)_[a-z_]+")
        .unwrap()
        .find_iter(&said)
    {
        assert!(
            names.iter().any(|it| it == named.as_str()),
            "{flags:?} names {named:?}"
        );
    }
    names
}

#[test]
fn a_set_lists_its_tools_and_no_text_names_another() {
    let vault = vault();
    let of = |set| names(&vault, &["--tools", set]);
    assert_eq!(
        of("standard").join(" "),
        "memory_recall memory_remember memory_distill memory_revise memory_promote memory_forget \
         memory_retire vault_read vault_propose_replace vault_propose_create vault_propose_delete \
         vault_propose_move vault_list vault_search ledger_status"
    );
    let (usual, full) = (names(&vault, &[]), of("full"));
    assert_eq!(full[..usual.len()], usual);
    assert_eq!(
        full[usual.len()..].join(" "),
        "memory_diff memory_why memory_log vault_links memory_conflicts_log"
    );
    assert_eq!(of("core").len(), 6);
    assert_eq!(of("vault_search,why"), ["vault_search", "memory_why"]);
    assert_eq!(
        names(&vault, &["--tools", "standard", "--allow-raw-diff"]).len(),
        16
    );

    let refused = vault.run(&["mcp", "--tools", "core,vault_serch"]);
    assert!(
        refused.code == 3 && refused.stderr.contains("`vault_search`"),
        "{refused:?}"
    );
}

#[test]
fn the_tools_of_the_full_set_read_the_history() {
    let vault = vault();
    let mut server = Server::start(&vault, &["--tools", "full"]);
    let txn = server.call("memory_add", json!({"text": "See [[Plan]]."}))["txnId"].take();
    assert_eq!(
        server.call("memory_log", json!({"limit": 1}))["transactions"][0]["id"],
        txn
    );
    assert_eq!(
        server.call("memory_why", json!({"target": "MEMORY.md:4"}))["id"],
        txn
    );
    assert!(
        server
            .call("memory_diff", json!({"kind": "added"}))
            .to_string()
            .contains("See [[Plan]].")
    );
    assert_eq!(
        server.call("vault_links", json!({"path": "Plan.md"}))["inbound"][0]["path"],
        "MEMORY.md"
    );
    let logged = server.call(
        "memory_conflicts_log",
        json!({"a": "MEMORY.md:3", "b": "MEMORY.md:4"}),
    );
    assert_eq!(logged["status"], "applied");
}

#[test]
fn read_only_refuses_writes_and_a_role_narrows() {
    let vault = vault();
    vault.write(
        ".ledger/memvet.yaml",
        "roles:\n  corner: {read: ['Agent/**'], write: ['Agent/**']}\n",
    );
    let (before, add) = (vault.git_state(), json!({"text": "The pond is full."}));
    assert!(!names(&vault, &["--read-only"]).contains(&"memory_add".to_owned()));
    for flags in [
        &["--read-only"][..],
        &["--role", "corner"],
        &["--role", "nobody"],
    ] {
        assert_eq!(
            Server::start(&vault, flags).call("memory_add", add.clone())["error"]["code"],
            "FORBIDDEN_ZONE"
        );
    }
    assert_eq!(vault.git_state(), before);
    let search = |flags| Server::start(&vault, flags).call("vault_search", json!({"query": "Sow"}));
    assert_eq!(search(&["--read-only"])["matches"][0]["path"], "Plan.md");
    assert_eq!(search(&["--role", "corner"])["matches"], json!([]));
    assert_eq!(
        search(&["--role", "nobody"])["error"]["code"],
        "FORBIDDEN_ZONE"
    );
}

#[test]
fn remember_takes_all_that_the_command_does_within_stated_limits() {
    let vault = vault();
    let mut server = Server::start(&vault, &[]);
    let tool =
        server.request("tools/list", json!({}))["result"]["tools"][1]["inputSchema"]["properties"]
            .take();
    let command = vault.run(&["contract", "remember", "--json"]).data()["operations"][0]["inputSchema"]["properties"].take();
    assert_eq!(
        tool.as_object().unwrap().len(),
        command.as_object().unwrap().len()
    );

    let fact = json!({"content": "Budget: 90", "reason": "Quote.", "type": "decision", "source": "mail", "ttl_days": 9, "valid_from": "2026-01-01", "valid_until": "2027-01-01"});
    let note = vault.read(
        server.call("memory_remember", fact)["path"]
            .as_str()
            .unwrap(),
    );
    assert!(
        [
            "decision",
            "mail",
            "ttl_days: 9",
            "2026-01-01",
            "2027-01-01"
        ]
        .iter()
        .all(|it| note.contains(it)),
        "{note}"
    );

    let text = |limit: &Value, more| json!("é".repeat(limit.as_u64().unwrap() as usize + more));
    for (more, code) in [(0, Value::Null), (1, json!("INVALID_ARGS"))] {
        let many = (0..tool["tags"]["maxItems"].as_u64().unwrap() as usize + more)
            .map(|it| format!("t{it}"));
        for (key, value) in [
            ("entity", text(&tool["entity"]["maxLength"], more)),
            ("reason", text(&tool["reason"]["maxLength"], more)),
            ("tags", text(&tool["tags"]["items"]["maxLength"], more)),
            ("tags", Value::from_iter(many)),
        ] {
            let mut arguments = json!({"content": format!("About {key}."), "reason": "So."});
            arguments[key] = value;
            assert_eq!(
                server.call("memory_remember", arguments)["error"]["code"],
                code,
                "{key}"
            );
        }
    }
}

#[test]
fn notes_are_resources() {
    let vault = vault();
    (0..250).for_each(|it| {
        vault.write(
            &format!("Agent/Memory/Zoë #{it}.md"),
            format!("Note {it}.\n"),
        )
    });
    let mut server = Server::start(&vault, &[]);
    let first = server.request("resources/list", modern("2026-07-28"))["result"].take();
    assert_has(&first, "resultType ttlMs cacheScope nextCursor");
    let rest =
        server.request("resources/list", json!({"cursor": first["nextCursor"]}))["result"].take();
    assert_eq!(
        (
            rest["resources"].as_array().unwrap().len(),
            &rest["nextCursor"]
        ),
        (53, &Value::Null)
    );

    let mut read = |uri: &Value, mut params: Value| {
        params["uri"] = uri.clone();
        server.request("resources/read", params)
    };
    for listed in &first["resources"].as_array().unwrap()[..3] {
        let content = &read(&listed["uri"], json!({}))["result"]["contents"][0];
        assert!(
            content["mimeType"] == listed["mimeType"] && content["text"] != "",
            "{listed}"
        );
    }
    assert_eq!(
        read(&json!("memvet://note/Plan.md"), json!({}))["result"]["contents"][0]["text"],
        PLAN
    );
    for uri in [
        "memvet://note/Private/Diary.md",
        "memvet://note/Absent.md",
        "file:///etc/hostname",
    ] {
        assert_eq!(read(&json!(uri), json!({}))["error"]["code"], -32002);
        assert_eq!(
            read(&json!(uri), modern("2026-07-28"))["error"]["code"],
            -32602
        );
    }
}

#[test]
fn a_resource_that_is_not_current_comes_with_its_standing() {
    let vault = vault();
    let old = vault.by_agent(&["remember", "The gate is red."]).data();
    let newer = [
        "remember",
        "The gate is blue.",
        "--supersedes",
        old["id"].as_str().unwrap(),
    ];
    let new = vault.by_agent(&newer).data();
    let mut server = Server::start(&vault, &[]);
    let mut contents = |memory: &Value| {
        let uri = format!("memvet://note/{}", memory["path"].as_str().unwrap());
        server.request("resources/read", json!({"uri": uri}))["result"]["contents"].take()
    };
    assert_eq!(contents(&new).as_array().unwrap().len(), 1);
    let standing = contents(&old)[1].take();
    assert_eq!(standing["mimeType"], "application/json");
    assert_eq!(
        serde_json::from_str::<Value>(standing["text"].as_str().unwrap()).unwrap(),
        json!({"standing": "superseded", "supersededBy": new["id"], "doubts": [], "conflicts": []})
    );
}

#[test]
fn prompts_carry_the_brief_and_what_is_known_of_a_file() {
    let vault = vault();
    vault.write("src/pump.rs", "fn main() {}\n");
    vault
        .by_agent(&[
            "remember",
            "The pump is primed first.",
            "--file",
            "src/pump.rs",
        ])
        .data();
    let mut server = Server::start(&vault, &[]);
    assert_eq!(
        server.request("prompts/list", json!({}))["result"]["prompts"][1]["name"],
        "handoff"
    );
    let mut text = |params| server.request("prompts/get", params).to_string();
    assert!(text(json!({"name": "brief"})).contains("1 entry and 1 memory"));
    let handoff = text(json!({"name": "handoff", "arguments": {"path": "src/pump.rs"}}));
    assert!(
        handoff.contains("primed") && !handoff.contains("shed"),
        "{handoff}"
    );
    assert!(text(json!({"name": "other"})).contains("-32602"));
}

#[test]
fn an_exception_that_yaml_would_drop_is_refused() {
    let vault = vault();
    let read = |item: &str| {
        vault.write(
            ".ledger/memvet.yaml",
            format!("roles:\n  some:\n    read:\n      - '**'\n      - {item}\n"),
        );
        Server::start(&vault, &["--role", "some"]).call("vault_read", json!({"path": "Plan.md"}))["error"]["code"].take()
    };
    for item in [
        "!Plan.md",
        "!Plan/**",
        "!My Plans/**",
        "!!Plan.md",
        "'!'",
        "",
    ] {
        assert_eq!(read(item), "INVALID_SETTINGS", "{item}");
    }
    assert_eq!([read("'!Plan.md'"), read("'! plan.md '")], ["NOT_FOUND"; 2]);
}

#[test]
fn for_a_role_a_link_to_a_hidden_note_is_dead_and_its_move_is_stale_for_who_sees_more() {
    let vault = vault();
    vault.write("HR/Pay.md", "See [[Plan]].\n");
    vault.write("Index.md", "See [[HR/Pay]].\n");
    vault.write(
        ".ledger/memvet.yaml",
        "roles: {some: {read: ['**', '!HR', '!MEMORY.md'], write: ['**']}}\n",
    );
    vault.commit("Add HR");
    let mut server = Server::start(&vault, &["--role", "some"]);
    let findings = server.call("memory_check", json!({}))["findings"].take();
    assert_eq!(
        json!([findings[0]["target"], findings[1]]),
        json!(["HR/Pay", null])
    );

    let hash = server.call("vault_read", json!({"path": "Plan.md"}))["hash"].take();
    server.call(
        "vault_propose_move",
        json!({"from": "Plan.md", "to": "Plans.md", "expected_hash": hash, "reason": "Many."}),
    );
    let waiting = vault.by_person(&["pending", "--diffs"]).data()["proposals"][0].take();
    assert_eq!(
        json!([waiting["state"], waiting["canRebase"]]),
        json!(["stale", true])
    );
    assert!(
        waiting["diff"]
            .as_str()
            .unwrap()
            .contains("+See [[Plans]].")
    );
    let id = waiting["id"].as_str().unwrap();
    assert_eq!(vault.by_person(&["approve", id]).error(), "STALE_HASH");
    vault.by_person(&["approve", "--all", "--rebase"]).data();
    assert_eq!(vault.read("HR/Pay.md"), "See [[Plans]].\n");

    let hash = server.call("vault_read", json!({"path": "Index.md"}))["hash"].take();
    let unlinked =
        json!({"from": "Index.md", "to": "Home.md", "expected_hash": hash, "reason": "Short."});
    let id = server.call("vault_propose_move", unlinked)["approvalId"].take();
    vault
        .by_person(&["approve", id.as_str().unwrap()])
        .applied();
}

#[test]
fn a_receipt_is_given_and_verified() {
    let vault = vault();
    let mut server = Server::start(&vault, &[]);
    let receipt =
        server.call("memory_recall", json!({"query": "shed", "receipt": true}))["receipt"].take();
    vault.write("MEMORY.md", "- 2026-03-06: The shed is red.\n");
    let verified = server.call("memory_recall", json!({"verify": receipt}));
    assert_eq!(verified["verification"]["changes"][0]["change"], "changed");
}
