//! The start of a session and the end of its turns: what blocks, how often, and the way back.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{HOSTS, MEMORY, says};
use crate::sandbox::{BINARY, Ran, Sandbox};

const HERONS: &str = "- 2026-04-02: Herons come at dawn.\n";
const PUMP: &str = "- 2026-12-01: The pump is new.\n";
const INDEX: &str = "- [Tabs](tabs.md) — indent with tabs\n- [Tests](tests.md) — run them first\n";
const TABS: &str = "---\nname: Tabs\ntype: feedback\n---\nIndent with tabs.\n";

/// Runs the first `restore` command of `reason`, as an agent would.
#[track_caller]
pub fn restore_as_told(vault: &Sandbox, reason: &str) {
    let is_it = |line: &&str| line.starts_with("  memvet") && line.contains(" restore");
    let line = reason.lines().find(is_it).unwrap();
    let line = line.replacen("memvet", &format!("'{BINARY}'"), 1);
    let ran = Ran::of(
        vault
            .program("sh")
            .args(["-c", &line])
            .env("MEMVET_AGENT", "claude"),
    );
    assert_eq!(ran.code, 0, "{ran:?}");
}

/// Where Claude Code keeps its memory of the sandbox's project.
fn auto_memory(project: &Sandbox) -> String {
    let path = project.path("").canonicalize().unwrap();
    let name = path
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!("../home/.claude/projects/{name}/memory")
}

#[test]
fn an_overwrite_through_the_shell_blocks_once_and_can_be_restored() {
    for make in [Sandbox::with, Sandbox::committed, Sandbox::initialised] {
        let vault = make(&[("MEMORY.md", MEMORY)]);
        let host = vault.host("claude");
        host.start();
        vault.write("MEMORY.md", PUMP);
        let reason = says(host.stop(false), "4 | - 2026-04-02: Herons come at dawn.");
        assert!(reason.contains("\n  memvet restore\n"), "{reason}");
        assert_eq!(host.stop(true), None);
        assert_eq!(host.stop(false), None);
        restore_as_told(&vault, &reason);
        let memory = vault.read("MEMORY.md");
        assert!(memory.contains(HERONS) && memory.contains(PUMP), "{memory}");
        assert_eq!(host.stop(false), None);
    }
}

#[test]
fn no_two_stops_in_a_row_are_blocked_and_a_loss_keeps_until_the_next() {
    for name in HOSTS {
        let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
        let host = vault.host(name);
        host.start();
        vault.write("MEMORY.md", MEMORY.replace(HERONS, ""));
        // Another hook blocked the stop before this one.
        assert_eq!(host.stop(true), None);
        says(host.stop(false), "Herons");
        vault.write("MEMORY.md", PUMP);
        assert_eq!(host.stop(false), None);
        assert!(!says(host.stop(false), "shed key").contains("Herons"));
    }
}

#[test]
fn cursor_running_both_its_own_hook_and_claude_codes_is_blocked_once() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let (own, mut borrowed) = (vault.host("cursor"), vault.host("cursor"));
    borrowed.arguments = vec!["hook", "--host", "claude"];
    own.start();
    vault.write("MEMORY.md", PUMP);
    let stop =
        |status, count| borrowed.send(["stop"; 4], json!({"status": status, "loop_count": count}));
    assert!(stop("aborted", 0).is_null() && stop("completed", 1).is_null());
    assert_eq!(stop("completed", 0)["decision"], "block");
    assert_eq!(own.stop(false), None);
}

#[test]
fn only_a_breach_from_this_session_blocks() {
    let old = format!("{MEMORY}- Frogs spawn in March.\n{HERONS}");
    let vault = Sandbox::with(&[("MEMORY.md", &old)]);
    let host = vault.host("claude");
    says(host.start(), "undated at MEMORY.md:6");
    assert_eq!(host.stop(false), None);
    let untidy = format!("{old}- 2026-12-01: See [[Nowhere]].\n");
    vault.write("MEMORY.md", &untidy);
    assert_eq!(host.stop(false), None);
    vault.write("MEMORY.md", format!("{untidy}- Newts like the shade.\n"));
    assert!(!says(host.stop(false), "Newts like the shade.").contains("Frogs"));
    assert_eq!((host.stop(true), host.stop(false)), (None, None));
}

#[test]
fn a_loss_from_before_the_session_is_told_but_never_blocks_nor_is_undone() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    let pruned = MEMORY.replace(HERONS, "");
    vault.write("MEMORY.md", &pruned);
    let host = vault.host("claude");
    says(host.start(), "lost before this session");
    vault.write("MEMORY.md", format!("{pruned}{PUMP}"));
    assert_eq!(host.stop(false), None);
    vault.write("MEMORY.md", PUMP);
    let reason = says(host.stop(false), "shed key");
    restore_as_told(&vault, &reason);
    let memory = vault.read("MEMORY.md");
    assert!(
        memory.contains("shed key") && !memory.contains(HERONS),
        "{memory}"
    );
}

#[test]
fn a_session_whose_start_was_not_seen_is_watched_from_its_first_stop() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    vault.write("MEMORY.md", MEMORY.replace(HERONS, ""));
    let host = vault.host("cursor");
    assert_eq!(host.stop(false), None);
    vault.write("MEMORY.md", PUMP);
    says(host.stop(false), "shed key");
}

#[test]
fn compaction_forgives_nothing_and_resuming_starts_afresh() {
    for (source, blocks) in [("compact", true), ("resume", false)] {
        let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
        let host = vault.host("claude");
        host.start();
        vault.write("MEMORY.md", PUMP);
        host.start_from(source);
        assert_eq!(host.stop(false).is_some(), blocks, "{source}");
    }
}

#[test]
fn memvets_own_writes_a_persons_override_and_another_branch_do_not_block() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    vault.git(&["switch", "--quiet", "--create", "side"]);
    vault.write("MEMORY.md", format!("{PUMP}- Frogs spawn in March.\n"));
    vault.commit("Start over");
    vault.git(&["switch", "--quiet", "main"]);
    let host = vault.host("claude");
    host.start();
    for write in [
        &[
            "add",
            "Herons come at dusk now.",
            "--supersedes",
            "Herons come at dawn.",
        ][..],
        &["remember", "Carp live in the pond."],
    ] {
        assert_eq!(
            Ran::of(vault.command(write).env("MEMVET_AGENT", "claude")).code,
            0
        );
    }
    assert_eq!(host.stop(false), None);
    vault.write("MEMORY.md", PUMP);
    vault
        .run(&["accept", "--reason", "Tidy.", "--yes", "--json"])
        .data();
    assert_eq!(host.stop(false), None);
    vault.git(&["switch", "--quiet", "side"]);
    assert_eq!(host.stop(false), None);
    vault.git(&["switch", "--quiet", "--create", "third"]);
    vault.write("MEMORY.md", "");
    says(host.stop(false), "memory-deleted");
}

#[test]
fn a_memory_forged_through_the_shell_blocks() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let note = vault
        .run(&["remember", "Carp live in the pond.", "--json"])
        .data();
    let (host, path) = (vault.host("claude"), note["path"].as_str().unwrap());
    host.start();
    vault.write(path, vault.read(path).replace("scratch", "canonical"));
    says(host.stop(false), "provenance-forged");
}

#[test]
fn a_loss_is_found_and_restored_among_many_files() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let day = |n: usize| format!("01_Daily/2026-{:02}-{:02}.md", n / 28 + 1, n % 28 + 1);
    let text = |n: usize| format!("Counted {n} frogs.\n");
    (0..80).for_each(|n| vault.write(&day(n), text(n)));
    let host = vault.host("claude");
    host.start();
    assert_eq!(host.stop(false), None);
    fs::remove_dir_all(vault.path("01_Daily")).unwrap();
    restore_as_told(&vault, &says(host.stop(false), "80 memory files are gone"));
    (0..80).for_each(|n| assert_eq!(vault.read(&day(n)), text(n)));
}

#[test]
fn a_deleted_main_file_blocks_though_nothing_marks_the_vault_any_more() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let host = vault.host("codex");
    host.start();
    fs::remove_file(vault.path("MEMORY.md")).unwrap();
    restore_as_told(&vault, &says(host.stop(false), "memory-deleted"));
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
}

#[test]
fn claude_codes_own_memory_is_guarded_with_no_git_and_no_init() {
    let project = Sandbox::with(&[("main.rs", "")]);
    let folder = auto_memory(&project);
    let file = |name: &str| format!("{folder}/{name}");
    project.write(&file("MEMORY.md"), INDEX);
    project.write(&file("tabs.md"), TABS);
    project.write(&file("tests.md"), "Run the tests first.\n");
    assert_eq!(project.host("codex").start(), None);
    let host = project.host("claude");
    says(host.start(), "Memory: healthy; 2 entries");
    says(host.write(&file("MEMORY.md"), ""), "memory-deleted");
    assert_eq!(
        host.write(&file("tabs.md"), &format!("{TABS}Not in YAML.\n")),
        None
    );
    project.write(&file("MEMORY.md"), "");
    let reason = says(host.stop(false), "indent with tabs");
    assert_eq!(host.stop(true), None);
    restore_as_told(&project, &reason);
    assert_eq!(project.read(&file("MEMORY.md")), INDEX);
    fs::remove_dir_all(project.path(&folder)).unwrap();
    restore_as_told(&project, &says(host.stop(false), "memory-deleted"));
    assert_eq!(project.read(&file("tabs.md")), TABS);
    assert_eq!(fs::read_dir(project.path(&folder)).unwrap().count(), 3);
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 1);
}

#[test]
fn gemini_clis_own_memory_is_guarded_beside_the_projects() {
    let project = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let root = project.path("").canonicalize().unwrap();
    let registry = json!({"projects": {root.to_str().unwrap(): "pond"}});
    project.write("../home/.gemini/projects.json", registry.to_string());
    let own = "../home/.gemini/tmp/pond/memory/MEMORY.md";
    project.write(own, PUMP);
    let host = project.host("gemini");
    assert_eq!(host.start().unwrap().matches("memvet guards").count(), 2);
    project.write(own, "");
    restore_as_told(&project, &says(host.stop(false), "The pump is new."));
    assert_eq!(project.read(own), PUMP);
}

#[test]
fn the_end_of_a_session_takes_a_snapshot() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    vault.host("claude").end();
    vault.write("MEMORY.md", "");
    vault.run(&["restore", "--json"]).data();
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
}

#[test]
fn the_briefing_and_the_reason_fit_each_hosts_cap() {
    let line = |n| format!("- Day {n}: {}\n", "the water was clear and cold ".repeat(9));
    let diary: String = (0..400).map(line).collect();
    for (name, cap) in HOSTS.into_iter().zip([10_000, 8_000, 10_000, 10_000]) {
        let vault = Sandbox::with(&[("MEMORY.md", MEMORY), ("01_Daily/2026-11-30.md", &diary)]);
        let own = auto_memory(&vault);
        vault.write(&format!("{own}/MEMORY.md"), INDEX);
        let host = vault.host(name);
        let briefing = says(host.start(), "Day 399");
        assert!((3000..=cap).contains(&briefing.len()), "{}", briefing.len());
        vault.write("01_Daily/2026-11-30.md", "");
        assert!(says(host.stop(false), "memvet restore").len() <= cap);
    }
}

#[test]
fn the_start_applies_a_held_write_unless_another_writer_is_at_work() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    vault.write(".git/MERGE_HEAD", vault.git(&["rev-parse", "HEAD"]));
    assert_eq!(
        vault.run(&["add", "The pump is new.", "--json"]).data()["held"],
        true
    );
    fs::remove_file(vault.path(".git/MERGE_HEAD")).unwrap();
    let host = vault.host("claude");
    let lock = File::open(vault.path(".ledger/run/lock")).unwrap();
    lock.lock().unwrap();
    says(host.start(), "1 proposal waiting");
    lock.unlock().unwrap();
    says(host.start(), "applied 1 write");
    assert_eq!(
        vault.git(&["show", "HEAD:MEMORY.md"]),
        format!("{MEMORY}{PUMP}")
    );
    assert_eq!(host.stop(false), None);
}

#[test]
fn old_records_are_pruned_and_a_damaged_one_does_no_harm() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let host = vault.host("claude");
    let send = |event, id| {
        let mut command = vault.command(&["hook"]);
        command.env("XDG_DATA_HOME", vault.path("../data"));
        vault.fed(
            command,
            host.payload([event; 4], json!({"session_id": id}))
                .to_string(),
        )
    };
    let records = || {
        let all = fs::read_dir(vault.path("../data/memvet/sessions")).unwrap();
        let all = all.map(|entry| entry.unwrap().path());
        Vec::from_iter(all.filter(|file| file.extension().is_some()))
    };
    let age = |file: &Path| {
        let then = SystemTime::now() - Duration::from_secs(40 * 24 * 60 * 60);
        File::options()
            .write(true)
            .open(file)
            .unwrap()
            .set_modified(then)
            .unwrap();
    };
    send("SessionStart", "../first");
    let first = records().remove(0);
    fs::write(&first, "{").unwrap();
    let ran = send("Stop", "../first");
    assert_eq!(ran.stdout + &ran.stderr, "");
    age(&first);
    send("SessionStart", "second");
    assert!(records().len() == 1 && !first.exists());
}

#[test]
fn lines_that_went_along_to_a_new_branch_are_not_lost_on_the_old_one() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    let host = vault.host("claude");
    host.start();
    vault.write("MEMORY.md", format!("{MEMORY}{PUMP}"));
    assert_eq!(host.stop(false), None);
    vault.git(&["switch", "--create", "pump"]);
    vault.commit("Note the pump");
    vault.git(&["switch", "main"]);
    assert_eq!(host.stop(false), None);
    assert_eq!(vault.run(&["guard", "--worktree"]).code, 0);

    // That another branch has them excuses no loss of what was committed here.
    vault.write("MEMORY.md", MEMORY.replace(HERONS, ""));
    vault.commit("Tidy");
    says(host.stop(false), "Herons come at dawn.");
}

#[test]
fn a_linked_worktree_is_guarded_until_it_is_removed() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    vault.git(&["worktree", "add", "../side"]);
    let side = vault.path("../side").canonicalize().unwrap();
    let send = |event: &str, more: serde_json::Value| {
        let mut payload = vault.host("claude").payload([event; 4], more);
        payload["cwd"] = json!(side);
        let mut hook = vault.command(&["hook"]);
        hook.env("CLAUDE_PROJECT_DIR", vault.path(""));
        vault.fed(hook, payload.to_string()).stdout
    };
    send("SessionStart", json!({}));
    let wipe = json!({"file_path": side.join("MEMORY.md"), "content": PUMP});
    let answer = send(
        "PreToolUse",
        json!({"tool_name": "Write", "tool_input": wipe}),
    );
    assert!(answer.contains("deny"), "{answer}");
    vault.git(&["worktree", "remove", "../side"]);
    assert_eq!(send("Stop", json!({})), "");
}

#[test]
fn a_wipe_in_a_worktree_that_the_turn_has_made_is_blocked() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    let host = vault.host("claude");
    host.start();
    vault.git(&["worktree", "add", "../side"]);
    vault.write("../side/MEMORY.md", PUMP);
    let side = json!({"cwd": vault.path("../side").canonicalize().unwrap()});
    assert_eq!(host.send(["Stop"; 4], side)["decision"], "block");
}
