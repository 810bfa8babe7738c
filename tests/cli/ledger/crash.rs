//! Many writers, killed writers and a full disk: a write happens once and whole, or not at all.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use super::{JUNE, MEMORY, PLAN, vault};
use crate::sandbox::{BINARY, Ran, Sandbox};

#[test]
fn sixteen_writers_land_ten_writes_each_once() {
    let vault = &vault();
    let line = |writer: usize, write: usize| format!("- writer {writer}, write {write}");
    thread::scope(|scope| {
        for writer in 0..16 {
            scope.spawn(move || {
                for write in 0..10 {
                    vault
                        .by_agent(&["append", "Agent/Log.md", &line(writer, write)])
                        .applied();
                }
            });
        }
    });
    let log = vault.read("Agent/Log.md");
    let mut landed: Vec<&str> = log.lines().collect();
    let mut sent: Vec<String> = (0..160).map(|n| line(n / 10, n % 10)).collect();
    landed.sort();
    sent.sort();
    assert_eq!(landed, sent);
    assert_eq!(
        vault.git(&["rev-list", "--count", "HEAD", "--", "Agent"]),
        "160\n"
    );
    vault.assert_nothing_left_over();
}

/// Stands in for git, and runs `$THEN` before or after the first call of one verb or the Nth of any.
/// Calls may overlap, so each claims its number by making a file.
const WRAPPER: &str = r#"#!/bin/sh
PATH=${PATH#*:}
n=1; until (set -C; : > "$HOME/calls/$n") 2>/dev/null; do n=$((n + 1)); done
case " $* $n " in *" $AT ") ;; *" $AT -"*) ;; *) exec git "$@" ;; esac
[ "$WHEN" = after ] && git "$@"
eval "$THEN"
"#;

/// `command` in a process group of its own, with git wrapped.
pub fn interrupted(
    vault: &Sandbox,
    command: &[&str],
    (when, at): (&str, &str),
    then: &str,
) -> Command {
    let wrapper = vault.path("../home/bin/git");
    if !wrapper.exists() {
        // A file that this process had open for writing may be busy in another test's child.
        vault.write("../home/bin/script", WRAPPER);
        Ran::of(
            vault
                .program("cp")
                .args(["../home/bin/script", "../home/bin/git"]),
        );
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let calls = vault.path("../home/calls");
    let _ = fs::remove_dir_all(&calls);
    fs::create_dir(calls).unwrap();
    let path = format!(
        "{}:{}",
        vault.path("../home/bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = vault.command(command);
    command.args(["--json", "--yes"]).process_group(0);
    command.envs([("PATH", &*path), ("WHEN", when), ("AT", at), ("THEN", then)]);
    command
}

pub const KILL: &str = "kill -s KILL 0";

#[track_caller]
fn assert_next_write_mends_it(vault: &Sandbox) {
    vault
        .by_agent(&["append", "Agent/Next.md", "next"])
        .applied();
    vault.assert_nothing_left_over();
}

#[test]
fn a_writer_killed_at_any_step_leaves_all_of_its_change_or_none() {
    let vault = vault();
    let start = vault.git(&["rev-parse", "HEAD"]);
    let edited = format!("{MEMORY}- 2026-04-01: Bees swarm in spring.\n");
    let add = ["add", "The shed is blue.", "--supersedes", "shed is green"];
    let (mut whole, mut rolled_back) = (0, 0);
    for (step, when) in (1..).flat_map(|step| [(step, "before"), (step, "after")]) {
        vault.git(&["reset", "--quiet", "--hard", start.trim()]);
        vault.write("MEMORY.md", &edited);
        let ran = Ran::of(&mut interrupted(
            &vault,
            &add,
            (when, &step.to_string()),
            KILL,
        ));
        vault.by_agent(&["add", "Mow on Fridays."]).applied();
        vault.assert_nothing_left_over();
        let (memory, archived) = (
            vault.read("MEMORY.md"),
            vault.path("MEMORY-Archive.md").exists(),
        );
        let found = ["Bees", "blue", "green"].map(|word| memory.contains(word));
        assert_eq!(found, [true, archived, !archived], "{when} {step}");
        assert!(archived || ran.code != 0);
        *(if archived {
            &mut whole
        } else {
            &mut rolled_back
        }) += usize::from(ran.code != 0);
        if ran.code == 0 && when == "before" {
            break;
        }
    }
    assert!(whole > 0 && rolled_back > 10, "{whole}, {rolled_back}");
    vault.git(&["fsck", "--strict"]);
}

#[test]
fn an_approval_killed_before_its_ref_moved_can_be_given_again() {
    let vault = vault();
    let approve = ["approve", &vault.by_agent(&JUNE).queued()];
    Ran::of(&mut interrupted(
        &vault,
        &approve,
        ("before", "update-ref"),
        KILL,
    ));
    assert!(vault.read("Plan.md").contains("June"));
    vault.by_person(&approve).applied();
    assert_eq!(vault.read("Plan.md"), PLAN.replace("May", "June"));
    vault.assert_nothing_left_over();
}

#[test]
fn an_edit_made_after_a_crash_is_not_rolled_back() {
    let vault = vault();
    Ran::of(&mut interrupted(
        &vault,
        &["add", "Mow on Fridays."],
        ("before", "update-ref"),
        KILL,
    ));
    let edited = vault.read("MEMORY.md") + "- 2026-12-01: Bees swarm in spring.\n";
    vault.write("MEMORY.md", &edited);
    vault.by_agent(&["sweep"]).data();
    assert_eq!(vault.read("MEMORY.md"), edited);
    assert_eq!(vault.git(&["status", "--porcelain"]), " M MEMORY.md\n");
}

#[test]
fn when_git_fails_the_reply_says_what_really_happened() {
    let (vault, add) = (vault(), ["add", "Mow on Fridays."]);
    for verb in ["update-index", "update-ref"] {
        let ran = Ran::of(&mut interrupted(&vault, &add, ("before", verb), "exit 1"));
        assert_eq!(ran.error(), "GIT_ERROR");
        assert_eq!(vault.read("MEMORY.md"), MEMORY);
        vault.assert_nothing_left_over();
    }
    Ran::of(&mut interrupted(
        &vault,
        &add,
        ("after", "update-ref"),
        "exit 1",
    ))
    .applied();
    vault.assert_nothing_left_over();
}

/// `command`, with a git that never ends once it gets to `step`.
fn stalled(vault: &Sandbox, command: &[&str], step: (&str, &str)) -> Ran {
    let mut command = interrupted(vault, command, step, "exec sleep 600");
    Ran::of(command.env("MEMVET_GIT_TIMEOUT", "1"))
}

#[test]
fn a_git_that_hangs_is_stopped_and_the_same_command_works_later() {
    let vault = vault();
    let approve = ["approve", &vault.by_agent(&JUNE).queued()];
    for verb in ["rev-parse", "cat-file", "update-index", "update-ref"] {
        let error = stalled(&vault, &approve, ("before", verb)).json()["error"].take();
        assert_eq!(error["code"], "GIT_BUSY", "{verb}: {error}");
        assert_eq!(error["retriable"], true);
        assert!(error["hint"].to_string().contains("MEMVET_GIT_TIMEOUT"));
        vault.by_agent(&["sweep"]).data();
        assert_eq!(vault.read("Plan.md"), PLAN);
        vault.assert_nothing_left_over();
    }
    let log = stalled(&vault, &["log"], ("before", "log"));
    assert_eq!(log.error(), "GIT_BUSY");
    vault.by_person(&approve).applied();
}

#[test]
fn a_filter_that_hangs_and_outlives_git_does_not_hold_up_the_reply() {
    let vault = vault();
    // It keeps git's standard error open after git has been ended.
    let filter = r#"while [ -e "$HOME/hang" ]; do sleep 1; done; cat"#;
    vault.git(&["config", "filter.slow.clean", filter]);
    vault.write(".git/info/attributes", "MEMORY.md filter=slow\n");
    vault.write("../home/hang", "");
    let mut add = vault.agent_command(&["add", "Mow on Fridays."]);
    let reply = Ran::of(add.env("MEMVET_GIT_TIMEOUT", "1"));
    assert!(reply.stdout.contains("gave no answer"), "{reply:?}");
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
    fs::remove_file(vault.path("../home/hang")).unwrap();
    vault.by_agent(&["add", "Mow on Fridays."]).applied();
    vault.assert_nothing_left_over();
}

#[test]
fn a_folder_that_git_already_objects_to_can_still_be_written() {
    let vault = vault();
    // `git add` takes this, and `git fsck` warns of it.
    std::os::unix::fs::symlink("Plan.md", vault.path(".mailmap")).unwrap();
    vault.commit("Link");
    vault.by_agent(&["add", "Mow on Fridays."]).applied();
    vault.assert_nothing_left_over();
}

#[test]
fn a_line_saved_by_an_editor_during_a_write_is_kept() {
    let vault = vault();
    let save = r#"[ -e "$HOME/saved" ] || echo '- 2026-04-01: Bees swarm.' >> MEMORY.md; : > "$HOME/saved""#;
    Ran::of(&mut interrupted(
        &vault,
        &["add", "Mow on Fridays."],
        ("after", "hash-object"),
        save,
    ))
    .applied();
    assert_eq!(
        vault.read("MEMORY.md"),
        format!("{MEMORY}- 2026-04-01: Bees swarm.\n- 2026-12-01: Mow on Fridays.\n")
    );
}

#[test]
fn a_hundred_kills_at_random_moments_lose_nothing_that_was_acknowledged() {
    let (vault, mut random) = (vault(), fastrand::Rng::with_seed(5));
    let mut acknowledged = Vec::new();
    let mut usual = std::time::Duration::ZERO;
    for round in 0..100 {
        let line = format!("- round {round}");
        let mut append = vault.agent_command(&["append", "Agent/Log.md", &line]);
        let writer = append
            .process_group(0)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        thread::sleep(usual.mul_f64(random.f64()));
        // Every other time git outlives the writer.
        let whom = format!("{}{}", ["-", ""][round % 2], writer.id());
        Ran::of(
            vault
                .program("sh")
                .args(["-c", &format!("kill -s KILL -- {whom}")]),
        );
        if String::from_utf8_lossy(&writer.wait_with_output().unwrap().stdout).contains("applied") {
            acknowledged.push(line);
        }
        let (next, started) = (format!("- after round {round}"), Instant::now());
        vault.by_agent(&["append", "Agent/Log.md", &next]).applied();
        usual = started.elapsed();
        acknowledged.push(next);
        vault.assert_nothing_left_over();
    }
    let log = vault.read("Agent/Log.md");
    for line in acknowledged {
        assert_eq!(
            log.lines().filter(|other| *other == line).count(),
            1,
            "{line}"
        );
    }
    vault.git(&["fsck", "--strict"]);
}

#[test]
fn a_full_disk_gives_an_error_and_no_change() {
    let vault = vault();
    vault.write("Agent/Log.md", "a line that compresses well\n".repeat(100));
    (0..150).for_each(|n| {
        vault.write(
            &format!("Notes/{n}/Note.md"),
            "So that the index is the largest file.\n",
        )
    });
    vault.commit("Grow");
    let (before, text) = (vault.git_state(), "and one more\n".repeat(300));
    fs::remove_dir_all(vault.path(".ledger/run")).unwrap();
    let mut failures = Vec::new();
    // Each limit, in blocks, stops another step; the first 0 stops the lock from being set up.
    for limit in [0, 1, 0, 4, 10, 20] {
        let script = format!("trap '' XFSZ; ulimit -f {limit}; exec \"$0\" \"$@\"");
        let append = [
            "-c",
            &script,
            BINARY,
            "append",
            "Agent/Log.md",
            &text,
            "--json",
        ];
        let ran = Ran::of(vault.program("sh").args(append));
        assert_eq!(ran.code, 3, "{limit}: {ran:?}");
        assert_eq!(vault.git_state(), before, "{limit}");
        failures.push(ran.stdout);
    }
    for step in ["loose object", "write Agent/Log.md", "update-index"] {
        assert!(
            failures.iter().any(|failure| failure.contains(step)),
            "{step}: {failures:?}"
        );
    }
    assert_next_write_mends_it(&vault);
}
