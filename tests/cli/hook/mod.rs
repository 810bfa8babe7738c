//! Each host's payloads, and the shape of the answers that it gets.

mod other_hosts;
mod sessions;
mod tools;
pub mod turns;

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

pub const MEMORY: &str = "# Memory\n\n\
- 2026-03-01: The pond is two metres deep.\n\
- 2026-04-02: Herons come at dawn.\n\
- 2026-05-03: The shed key hangs by the gate.\n";
pub const HOSTS: [&str; 4] = ["claude", "codex", "gemini", "cursor"];

/// Plays a host.
pub struct Host<'a> {
    pub sandbox: &'a Sandbox,
    pub name: &'a str,
    pub arguments: Vec<&'a str>,
}

impl Sandbox {
    pub fn host<'a>(&'a self, name: &'a str) -> Host<'a> {
        Host {
            sandbox: self,
            name,
            arguments: vec!["hook", "--host", name],
        }
    }

    /// Runs the hook, which must exit with 0.
    #[track_caller]
    pub fn fed(&self, mut command: Command, input: impl AsRef<[u8]>) -> Ran {
        self.write("../event.json", input);
        let ran = Ran::of(command.stdin(File::open(self.path("../event.json")).unwrap()));
        assert_eq!(ran.code, 0, "{ran:?}");
        ran
    }
}

impl Host<'_> {
    /// The word that this host has, of those in the order of [`HOSTS`].
    pub fn word<T: Clone>(&self, words: [T; 4]) -> T {
        words[HOSTS.iter().position(|name| *name == self.name).unwrap()].clone()
    }

    pub fn payload(&self, events: [&str; 4], fields: Value) -> Value {
        let root = self.sandbox.path("");
        let mut payload = self.word([
            json!({"session_id": "s1", "transcript_path": "/t/s1.jsonl", "cwd": root, "permission_mode": "default"}),
            json!({"session_id": "s1", "transcript_path": null, "cwd": root, "model": "m", "turn_id": "t1"}),
            json!({"session_id": "s1", "transcript_path": "/t/s1.json", "cwd": root, "timestamp": "2026-12-01T12:00:00Z"}),
            json!({"conversation_id": "s1", "generation_id": "g1", "cursor_version": "3.1", "workspace_roots": [root], "transcript_path": null}),
        ]);
        payload["hook_event_name"] = self.word(events).into();
        payload
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        payload
    }

    /// The answer; null for none.
    #[track_caller]
    pub fn send(&self, events: [&str; 4], fields: Value) -> Value {
        self.answer(&self.payload(events, fields))
    }

    /// As [`Host::send`], for a whole payload.
    #[track_caller]
    pub fn answer(&self, payload: &Value) -> Value {
        let mut command = self.sandbox.command(&self.arguments);
        // Only the payload says where the project is.
        command.current_dir(self.sandbox.path("../home"));
        let ran = self.sandbox.fed(command, payload.to_string());
        assert_eq!(ran.stderr, "");
        if ran.stdout.is_empty() {
            Value::Null
        } else {
            ran.json()
        }
    }

    /// The text in `answer`, which must have exactly the shape that this host has among `shapes`.
    #[track_caller]
    fn text_in(&self, answer: Value, shapes: [Value; 4]) -> Option<String> {
        fn blank(value: &mut Value, found: &mut Option<String>) {
            for (key, inner) in value.as_object_mut().into_iter().flatten() {
                let key = key.to_lowercase();
                if ["reason", "context", "message"]
                    .iter()
                    .any(|end| key.ends_with(end))
                {
                    *found = Some(inner.take().as_str().unwrap().to_owned());
                }
                blank(inner, found);
            }
        }
        let (mut shape, mut text) = (answer, None);
        blank(&mut shape, &mut text);
        assert!(shape.is_null() || shape == self.word(shapes), "{shape}");
        text
    }

    #[track_caller]
    pub fn start_from(&self, source: &str) -> Option<String> {
        let events = [
            "SessionStart",
            "SessionStart",
            "SessionStart",
            "sessionStart",
        ];
        let nested = json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": null}});
        let shapes = [
            nested.clone(),
            nested.clone(),
            nested,
            json!({"additional_context": null}),
        ];
        self.text_in(self.send(events, json!({"source": source})), shapes)
    }

    #[track_caller]
    pub fn start(&self) -> Option<String> {
        self.start_from("startup")
    }

    /// Why the tool is denied, if it is.
    #[track_caller]
    pub fn tool(&self, name: &str, input: Value) -> Option<String> {
        let events = ["PreToolUse", "PreToolUse", "BeforeTool", "preToolUse"];
        let nested = json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": null
        }});
        let shapes = [
            nested.clone(),
            nested,
            json!({"decision": "deny", "reason": null}),
            json!({"permission": "deny", "user_message": null, "agent_message": null}),
        ];
        self.text_in(
            self.send(events, json!({"tool_name": name, "tool_input": input})),
            shapes,
        )
    }

    #[track_caller]
    pub fn shell(&self, line: &str) -> Option<String> {
        let tool = self.word(["Bash", "Bash", "run_shell_command", "Shell"]);
        self.tool(tool, json!({"command": line}))
    }

    #[track_caller]
    pub fn write(&self, path: &str, text: &str) -> Option<String> {
        let added: String = text.lines().map(|line| format!("+{line}\n")).collect();
        let patch = format!("*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n");
        let whole = json!({"file_path": self.sandbox.path(path), "content": text});
        let (tool, input) = self.word([
            ("Write", whole.clone()),
            ("apply_patch", json!({"command": patch})),
            ("write_file", json!({"file_path": path, "content": text})),
            ("Write", whole),
        ]);
        self.tool(tool, input)
    }

    /// Why the turn may not end, if it may not. It is `again` after a block.
    #[track_caller]
    pub fn stop(&self, again: bool) -> Option<String> {
        let fields = match self.name {
            "cursor" => json!({"status": "completed", "loop_count": u8::from(again)}),
            _ => json!({"stop_hook_active": again}),
        };
        let block = json!({"decision": "block", "reason": null});
        let deny = json!({"decision": "deny", "reason": null});
        let shapes = [
            block.clone(),
            block,
            deny,
            json!({"followup_message": null}),
        ];
        self.text_in(
            self.send(["Stop", "Stop", "AfterAgent", "stop"], fields),
            shapes,
        )
    }

    #[track_caller]
    pub fn end(&self) {
        let events = ["SessionEnd", "SessionEnd", "SessionEnd", "sessionEnd"];
        assert_eq!(self.send(events, json!({"reason": "other"})), Value::Null);
    }
}

#[track_caller]
pub fn says(text: Option<String>, words: &str) -> String {
    let text = text.unwrap_or_else(|| panic!("no answer, where `{words}` was due"));
    assert!(text.contains(words), "`{words}` is not in:\n{text}");
    text
}

#[test]
fn each_host_is_answered_in_its_own_dialect_named_or_not() {
    for (name, named) in HOSTS.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
        let mut host = vault.host(name);
        host.arguments.truncate(if named { 3 } else { 1 });
        says(host.start(), "Memory: healthy; 3 entries");
        assert_eq!(host.shell("cargo test"), None);
        assert_eq!(host.write("src/main.rs", "fn main() {}\n"), None);
        let longer = format!("{MEMORY}- 2026-12-01: The pump is new.\n");
        assert_eq!(host.write("MEMORY.md", &longer), None);
        says(
            host.write("MEMORY.md", "# Memory\n"),
            "Herons come at dawn.",
        );
        assert_eq!(host.stop(false), None);
        vault.write("MEMORY.md", "# Memory\n");
        says(host.stop(false), "Herons come at dawn.");
        assert_eq!(host.stop(true), None);
        host.end();
    }
}

#[test]
fn input_that_cannot_be_used_gets_no_answer_and_exit_code_0() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let odd_tool = r#"{"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":7}"#;
    let deep = "[".repeat(100_000);
    let inputs = [
        "",
        "{",
        "[]",
        "null",
        "\0",
        r#"{"hook_event_name":"New"}"#,
        odd_tool,
        &deep,
    ];
    for input in inputs {
        assert_eq!(vault.fed(vault.command(&["hook"]), input).stdout, "");
    }
    let ran = vault.fed(vault.command(&["hook"]), vec![b' '; (16 << 20) + 1]);
    assert!(
        ran.stdout.is_empty() && ran.stderr.contains("16 MiB"),
        "{ran:?}"
    );
}

#[test]
fn a_bad_flag_is_passed_over() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    for flags in [
        &["--bogus", "x"][..],
        &["--host", "emacs"],
        &["--host"],
        &["--json", "-C"],
    ] {
        let mut host = vault.host("gemini");
        host.arguments = [&["hook"], flags].concat();
        assert_eq!(host.shell("ls"), None);
        says(host.write("MEMORY.md", ""), "memory-deleted");
    }
}

#[test]
fn a_vault_with_broken_settings_is_still_guarded() {
    let vault = Sandbox::with(&[
        ("MEMORY.md", MEMORY),
        (".ledger/memvet.yaml", "profil: ["),
        (".ledger/permissions.yaml", "zones: 7"),
    ]);
    let host = vault.host("claude");
    says(host.start(), ".ledger/memvet.yaml");
    says(host.write("MEMORY.md", ""), "memory-deleted");
    vault.write("MEMORY.md", "");
    says(host.stop(false), "memory-deleted");
}

#[test]
fn a_failure_blocks_nothing_and_does_not_sound_like_a_missing_hook() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    let host = vault.host("claude");
    host.start();
    let mut without_git = vault.command(&["hook"]);
    without_git.env("PATH", vault.path("nowhere"));
    let ran = vault.fed(
        without_git,
        host.payload(["Stop"; 4], json!({})).to_string(),
    );
    assert!(
        ran.stdout.is_empty() && ran.stderr.contains("git"),
        "{ran:?}"
    );
    assert!(!ran.stderr.contains("No such file or directory"), "{ran:?}");
}

#[test]
fn a_project_with_no_memory_gets_silence_and_no_trace() {
    for files in [[("README.md", "Hello.\n")], [(".obsidian/app.json", "{}")]] {
        let project = Sandbox::with(&files);
        for host in HOSTS.map(|name| project.host(name)) {
            assert_eq!(host.start(), None);
            assert_eq!(host.write("README.md", ""), None);
            assert_eq!(host.shell("cat .obsidian/app.json .ledger/x"), None);
            assert_eq!(host.stop(false), None);
            host.end();
        }
        let count = |folder| fs::read_dir(project.path(folder)).unwrap().count();
        assert_eq!((count(""), count("../home")), (1, 0));
    }
}

#[test]
fn a_named_vault_counts_from_the_project() {
    let project = Sandbox::with(&[("my notes/MEMORY.md", MEMORY)]);
    for flags in [
        &["--vault", "my notes"][..],
        &["--vault=my notes"],
        &["-Cmy notes"],
    ] {
        let mut host = project.host("cursor");
        host.arguments.extend(flags);
        says(host.write("my notes/MEMORY.md", ""), "my notes' add NEW");
    }
}

#[test]
fn the_project_stays_covered_when_the_agent_changes_folder() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let input = json!({"file_path": vault.path("MEMORY.md"), "content": ""});
    let fields = json!({"cwd": vault.path("../home"), "tool_name": "Write", "tool_input": input});
    let payload = vault.host("claude").payload(["PreToolUse"; 4], fields);
    let mut command = vault.command(&["hook"]);
    command.env("CLAUDE_PROJECT_DIR", vault.path(""));
    says(
        Some(vault.fed(command, payload.to_string()).stdout),
        "memory-deleted",
    );
}
