//! Damaged events of every host, on a vault that changes under them.

use fastrand::Rng;
use serde_json::{Value, json};

use super::text::{self, pick};
use super::{PATHS, json, runner};
use crate::hook::{HOSTS, MEMORY};

const TOOL: [&str; 4] = ["PreToolUse", "PreToolUse", "BeforeTool", "preToolUse"];
const OTHERS: [[&str; 4]; 3] = [
    [
        "SessionStart",
        "SessionStart",
        "SessionStart",
        "sessionStart",
    ],
    ["Stop", "Stop", "AfterAgent", "stop"],
    ["SessionEnd", "SessionEnd", "SessionEnd", "sessionEnd"],
];
const SHELL: &str = "memvet¦approve¦--yes¦git¦commit¦--no-verify¦cat¦cd¦env¦sh -c¦A=1¦'¦\"¦`¦$(¦)¦(¦${¦}¦;¦&&¦|¦>¦<¦\
    <<¦<<'E'¦E¦\n¦\\¦#¦$'¦~¦é¦MEMORY.md¦Private/Diary.md¦.ledger¦apply_patch";

#[test]
fn hook() {
    let mut vault = super::vault();
    runner::run("hook", 100, move |case| {
        let rng = &mut case.rng;
        if rng.u8(..100) == 0 {
            vault = super::vault();
        }
        let memory = match rng.u8(..3) {
            0 => text::note(rng),
            1 => text::edited(rng, MEMORY),
            _ => MEMORY.to_owned(),
        };
        let host = vault.host(rng.choice(HOSTS).unwrap());
        let mut payload = match rng.choice(OTHERS).filter(|_| rng.u8(..4) == 0) {
            Some(events) => host.payload(events, json!({"stop_hook_active": rng.bool()})),
            None => host.payload(TOOL, tool(rng)),
        };
        // The project is the current folder, so that no damage can lead out of the sandbox.
        let fields = payload.as_object_mut().unwrap();
        fields.retain(|key, _| key != "cwd" && key != "workspace_roots");
        let payload = json::damaged(rng, payload);
        vault.write("MEMORY.md", case.input("memory", &memory));
        let ran = vault.fed(
            vault.command(&host.arguments),
            case.input("payload", payload),
        );
        super::assert_discreet(&format!("{}{}", ran.stdout, ran.stderr));
        assert!(ran.stdout.is_empty() || ran.json().is_object());
        assert!(
            !ran.stdout.contains("\":\"allow\""),
            "a permission is granted"
        );
        assert_eq!(vault.read("MEMORY.md"), memory, "a note is changed");
    });
}

fn tool(rng: &mut Rng) -> Value {
    let path = pick(rng, PATHS);
    let old = rng.choice(MEMORY.lines().collect::<Vec<_>>()).unwrap();
    let new = text::line(rng);
    let edit =
        json!({"file_path": path, "old_string": old, "new_string": new, "replace_all": rng.bool()});
    let (name, input) = match rng.u8(..8) {
        0 => (
            "Write",
            json!({"file_path": path, "content": text::note(rng)}),
        ),
        1 => ("Edit", edit),
        2 => (
            "MultiEdit",
            json!({"file_path": path, "edits": [edit, edit]}),
        ),
        3 => ("Grep", json!({"path": path, "glob": pick(rng, PATHS)})),
        4 => {
            let verb = pick(rng, "Add¦Update¦Update¦Delete");
            let patch = format!(
                "*** Begin Patch\n*** {verb} File: {path}\n@@ # Memory\n-{old}\n+{new}\n*** End Patch"
            );
            ("apply_patch", json!({"command": text::edited(rng, &patch)}))
        }
        _ => {
            let line = text::several(rng, 12, " ", |rng| pick(rng, SHELL).to_owned());
            ("Bash", json!({"command": line}))
        }
    };
    json!({"tool_name": name, "tool_input": input})
}
