//! The payloads of Copilot CLI, Hermes and Cline, and the tools of OpenCode and OpenClaw.

use serde_json::{Value, json};

use super::{MEMORY, says};
use crate::sandbox::Sandbox;

const LOST: &str = "Herons come at dawn.";

fn vault() -> Sandbox {
    Sandbox::with(&[("MEMORY.md", MEMORY)])
}

/// The answer to `fields`, added to what each payload has in `common`. Null for none.
#[track_caller]
fn answer(vault: &Sandbox, host: &str, common: &Value, mut fields: Value) -> Value {
    let all = fields.as_object_mut().unwrap();
    all.extend(common.as_object().unwrap().clone());
    vault.host(host).answer(&fields)
}

#[track_caller]
fn has(text: &Value, words: &str) {
    says(text.as_str().map(str::to_owned), words);
}

#[test]
fn copilot_is_answered_in_its_dialect_through_claude_codes_hook_too() {
    for named in ["copilot", "claude"] {
        let vault = vault();
        let common =
            json!({"session_id": "s", "cwd": vault.path(""), "timestamp": "2026-12-01T12:00:00Z"});
        let send = |fields| answer(&vault, named, &common, fields);
        let start = send(json!({"hook_event_name": "SessionStart", "source": "new"}));
        has(&start["additionalContext"], "Memory: healthy");
        let patch = "*** Begin Patch\n*** Delete File: MEMORY.md\n*** End Patch\n";
        let denial = send(
            json!({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": patch}),
        );
        assert_eq!(denial["permissionDecision"], "deny");
        has(&denial["permissionDecisionReason"], "MEMORY.md");
        vault.write("MEMORY.md", "");
        let stop = send(json!({"hook_event_name": "Stop"}));
        assert_eq!(stop["decision"], "block");
        has(&stop["reason"], LOST);
    }
}

#[test]
fn hermes_is_briefed_once_and_hears_of_a_loss_as_soon_as_it_can() {
    let vault = vault();
    let common = json!({"session_id": "s", "cwd": vault.path("")});
    let send = |fields| answer(&vault, "hermes", &common, fields);
    let turn =
        |first| send(json!({"hook_event_name": "pre_llm_call", "extra": {"is_first_turn": first}}));
    has(&turn(true)["context"], "Memory: healthy");
    assert_eq!(turn(false), Value::Null);
    let input = json!({"path": "MEMORY.md", "content": ""});
    let denial = send(
        json!({"hook_event_name": "pre_tool_call", "tool_name": "write_file", "tool_input": input}),
    );
    assert_eq!(denial["decision"], "block");
    has(&denial["reason"], LOST);
    vault.write("MEMORY.md", "");
    assert_eq!(
        send(json!({"hook_event_name": "on_session_end"})),
        Value::Null
    );
    has(&turn(false)["context"], LOST);
}

#[test]
fn cline_is_cancelled_before_a_loss_and_told_of_one_with_the_next_prompt() {
    let vault = vault();
    let common = json!({"taskId": "t", "workspaceRoots": [vault.path("")]});
    let send = |fields| answer(&vault, "cline", &common, fields);
    let event = |name| send(json!({"hookName": name}));
    has(
        &event("TaskStart")["contextModification"],
        "Memory: healthy",
    );
    let diff = format!("------- SEARCH\n{MEMORY}=======\n+++++++ REPLACE\n");
    for (tool, parameters) in [
        ("write_to_file", json!({"path": "MEMORY.md", "content": ""})),
        (
            "replace_in_file",
            json!({"path": "MEMORY.md", "diff": diff}),
        ),
    ] {
        let call = json!({"toolName": tool, "parameters": parameters});
        let denial = send(json!({"hookName": "PreToolUse", "preToolUse": call}));
        assert_eq!(denial["cancel"], true);
        has(&denial["errorMessage"], LOST);
    }
    vault.write("MEMORY.md", "");
    assert_eq!(event("TaskComplete"), Value::Null);
    let next = event("UserPromptSubmit");
    assert_eq!(next["cancel"], false);
    has(&next["contextModification"], LOST);
}

#[test]
fn the_tools_of_each_host_are_read_by_its_own_names() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Private/Diary.md", "Hush.\n")]);
    let edits = json!([{"oldText": MEMORY, "newText": ""}]);
    let calls = [
        (
            "write",
            json!({"filePath": "MEMORY.md", "content": ""}),
            LOST,
        ),
        (
            "edit",
            json!({"filePath": "MEMORY.md", "oldString": MEMORY, "newString": ""}),
            LOST,
        ),
        ("edit", json!({"path": "MEMORY.md", "edits": edits}), LOST),
        (
            "exec",
            json!({"command": "memvet approve --all"}),
            "approve",
        ),
        (
            "terminal",
            json!({"command": "cat Private/Diary.md"}),
            "Private",
        ),
        (
            "grep_search",
            json!({"pattern": "a", "include_pattern": "Private/**"}),
            "Private",
        ),
    ];
    for (tool, input, reason) in calls {
        says(vault.host("claude").tool(tool, input), reason);
    }
}

#[test]
fn an_answer_is_cut_to_the_bytes_that_a_host_passes_on() {
    let entry = |n| format!("- 2026-03-01: 第{n}号{}\n", "池塘的水深两米".repeat(40));
    let vault = Sandbox::with(&[("MEMORY.md", &String::from_iter((0..200).map(entry)))]);
    let host = vault.host("codex");
    let (briefing, denial) = (host.start(), host.write("MEMORY.md", ""));
    vault.write("MEMORY.md", "");
    for text in [briefing, denial, host.stop(false)] {
        assert!(text.unwrap().len() <= 8_000);
    }
}
