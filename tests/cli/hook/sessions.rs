//! An event is handled once, and a write is put down to the session that made it.

use serde_json::json;

use super::{MEMORY, says};
use crate::mcp::Server;
use crate::sandbox::{Ran, Sandbox};

#[test]
fn an_event_that_reaches_several_hooks_is_answered_by_the_first() {
    let pairs: [(&str, &[&str]); 3] = [
        ("claude", &["hook", "--host", "claude", "--user"]),
        ("gemini", &["hook", "--host", "gemini", "--plugin"]),
        ("cursor", &["hook", "--host", "claude"]),
    ];
    for (name, arguments) in pairs {
        let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
        let (first, mut second) = (vault.host(name), vault.host(name));
        second.arguments = arguments.to_vec();
        for _ in 0..2 {
            says(first.start(), "Memory: healthy");
            assert_eq!(second.start(), None);
            says(first.write("MEMORY.md", ""), "Herons");
            assert_eq!(second.write("MEMORY.md", ""), None);
        }
        vault.write("MEMORY.md", "");
        says(first.stop(false), "Herons");
        assert_eq!(second.stop(false), None);
    }
}

#[test]
fn the_agent_of_each_host_cannot_approve() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let approve = |name, value| {
        let mut command = vault.command(&["approve", "--all", "--yes", "--json"]);
        Ran::of(command.env(name, value))
    };
    let marks = "OPENCODE AGENT AI_AGENT COPILOT_CLI HERMES_AGENT OPENCLAW_SHELL CLINE_ACTIVE";
    for name in marks.split(' ') {
        assert_eq!(approve(name, "1").error(), "HUMAN_REQUIRED", "{name}");
    }
    approve("AGENT", "build-7").data();
}

#[track_caller]
fn assert_undone(vault: &Sandbox, session: &str, left: &str) {
    let undo = ["undo", &format!("session:{session}")];
    vault.by_person(&undo).data();
    assert_eq!(vault.read("MEMORY.md"), left);
}

#[test]
fn a_session_that_only_the_hook_hears_of_owns_its_shell_and_mcp_writes() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let (host, fact) = (vault.host("gemini"), json!({"text": "The pump is new."}));
    host.start();
    assert_eq!(
        host.shell("memvet add 'Frogs spawn in March.' --json"),
        None
    );
    assert_eq!(host.tool("mcp_memvet_memory_add", fact.clone()), None);
    // Another session has begun in the same project since.
    host.send(["SessionStart"; 4], json!({"session_id": "s2"}));
    let mut add = vault.command(&["add", "Frogs spawn in March.", "--json"]);
    Ran::of(add.env("GEMINI_CLI", "1")).data();
    Server::start(&vault, &[]).call("memory_add", fact);
    assert_eq!(vault.read("MEMORY.md").lines().count(), 7);
    assert_undone(&vault, "s1", MEMORY);
}

#[test]
fn a_call_of_codex_names_its_own_session() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let mut server = Server::start(&vault, &[]);
    let mut add = |text, thread| {
        let call = json!({"name": "memory_add", "arguments": {"text": text}, "_meta": {"threadId": thread}});
        server.request("tools/call", call);
        vault.read("MEMORY.md")
    };
    let after_first = add("The pump is new.", "t1");
    assert_ne!(add("Frogs spawn in March.", "t2"), after_first);
    assert_undone(&vault, "t2", &after_first);
}

#[test]
fn the_empty_git_folder_that_a_sandbox_makes_is_no_repository() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("src/Plan.md", "Sow.\n")]);
    std::fs::create_dir(vault.path("src/.git")).unwrap();
    let from_below = |arguments: &[&str]| {
        let mut command = vault.command(arguments);
        Ran::of(command.arg("--json").current_dir(vault.path("src"))).data()
    };
    from_below(&["add", "The pump is new."]);
    assert!(vault.read("MEMORY.md").contains("pump"));
    from_below(&["propose", "create", "New.md", "Reap.", "--reason", "Due."]);
}
