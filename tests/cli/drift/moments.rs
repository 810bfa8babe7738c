//! The guard and the hook speak when it happens, and stop nothing.
#![cfg(unix)]

use serde_json::{Value, json};

use super::outside::touch;
use super::{CODE, NONE, project, project_with, summed_up};
use crate::check::host_memory::claudes;
use crate::hook::{HOSTS, says};
use crate::sandbox::{Ran, Sandbox};

const RULES: &str = "Routing is in `src/router.rs`.\n\nSeed with `tools/seed.py`.\n";

#[test]
fn a_commit_that_moves_a_named_file_passes_with_a_warning_once() {
    let project = Sandbox::guarded(&[&CODE[..], &[("CLAUDE.md", RULES)]].concat());
    let commit = || Ran::of(project.program("git").args(["commit", "-qam", "Tidy"]));
    project.git(&["mv", "src/router.rs", "src/routes.rs"]);
    let warned = commit();
    let warning = "warning[dead-path]\n  \
        CLAUDE.md:1: `src/router.rs` was moved to `src/routes.rs` since the last commit\n     \
        1 | Routing is in `src/router.rs`.\n  \
        help: `memvet fix --apply` points the memory at what was moved\n\n\
        allowed by memvet guard, with 1 warning\n";
    assert_eq!((warned.code, &*warned.stderr), (0, warning));
    // Only git's temporary index has this deletion.
    std::fs::remove_file(project.path("tools/seed.py")).unwrap();
    let warned = commit().stderr;
    assert!(
        warned.contains("CLAUDE.md:3") && !warned.contains("router"),
        "{warned}"
    );
    project.git(&["rm", "-q", "src/store/disk.rs"]);
    assert_eq!(commit().stderr, "");
}

#[test]
fn the_guard_finds_memory_below_and_outside_the_project_and_never_refuses() {
    let project = project_with(&[
        (
            "agent/MEMORY.md",
            "# Memory\n\n- 2026-03-01: Build with `make docs`.\n",
        ),
        (
            "agent/.ledger/memvet.yaml",
            "rules:\n  dead-command: breach\n",
        ),
        ("Makefile", "docs:\n\ttrue\n"),
    ]);
    let main = format!("{}/MEMORY.md", claudes(&project, RULES));
    touch(&project, &main, -1);
    project.write("Makefile", "site:\n\ttrue\n");
    project.git(&["mv", "src/router.rs", "src/routes.rs"]);
    project.git(&["add", "--all"]);
    let guarded = project.run(&["guard", "--strict", "--json"]).data();
    assert_eq!(guarded["allowed"], true);
    assert_eq!(
        summed_up(&guarded["warnings"]),
        ["1 src/router.rs > src/routes.rs", "3 make docs"]
    );
    let hint = guarded["warnings"][0]["hint"].as_str().unwrap();
    project.succeeds(hint.split('`').nth(1).unwrap());
    let guarded = project.run(&["guard", "--json"]).data();
    assert_eq!(summed_up(&guarded["warnings"]), ["3 make docs"]);
}

#[test]
fn the_end_of_a_turn_tells_once_of_what_the_session_removed() {
    for name in HOSTS {
        let project = project(RULES);
        project.commit_removal("tools/seed.py");
        let host = project.host(name);
        let stop = || {
            host.send(
                ["Stop", "Stop", "AfterAgent", "stop"],
                json!({"status": "completed"}),
            )
        };
        host.start();
        assert_eq!(stop(), Value::Null);
        project.commit_move("src/router.rs", "web/router.rs");
        let mut answer = stop();
        let places = [
            "/hookSpecificOutput/additionalContext",
            "/systemMessage",
            "/systemMessage",
            "",
        ];
        let text = answer.pointer_mut(host.word(places)).unwrap().take();
        let context =
            json!({"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": null}});
        let message = json!({"systemMessage": null});
        assert_eq!(
            answer,
            host.word([context, message.clone(), message, Value::Null])
        );
        if name != "cursor" {
            let text = says(
                text.as_str().map(Into::into),
                "CLAUDE.md:1: `src/router.rs` was moved",
            );
            assert!(
                text.contains("fix --apply") && !text.contains("seed.py"),
                "{text}"
            );
        }
        assert_eq!(stop(), Value::Null);
    }
}

#[test]
fn a_loss_is_dealt_with_first_and_the_dead_path_is_told_afterwards() {
    let memory = format!(
        "{}- 2026-05-04: Routing is in `src/router.rs`.\n",
        crate::hook::MEMORY
    );
    let project = project_with(&[("MEMORY.md", &memory)]);
    let host = project.host("claude");
    host.start();
    project.git(&["rm", "-q", "src/router.rs"]);
    project.write("MEMORY.md", "# Memory\n");
    says(host.stop(false), "lost content");
    project.write("MEMORY.md", &memory);
    let stop = |again| {
        host.send(["Stop"; 4], json!({"stop_hook_active": again}))
            .to_string()
    };
    assert_eq!(stop(true), "null");
    assert!(stop(false).contains("`src/router.rs` was removed"));
    project.git(&["checkout", "HEAD", "src/router.rs"]);
    assert_eq!(project.dead(), NONE);
}
