//! `setup --git-hook`, with real commits.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{BINARY, Ran, Sandbox};

pub const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n- 2026-03-07: Tomatoes go in after the last frost.\n";
const HOOK: &str = ".git/hooks/pre-commit";
/// Leaves a mark, and fails on request. Awk stands for any language that is not a shell.
const AWK: &str =
    "#!/usr/bin/awk -f\nBEGIN { print \"ran\" > \"../ran\"; exit system(\"test ! -e ../veto\") }\n";
const SHELL: &str = "#!/bin/sh -eu\necho ran > ../ran\ntest ! -e ../veto\nexit 0";

fn repository() -> Sandbox {
    Sandbox::committed(&[("MEMORY.md", MEMORY)])
}

pub fn script(vault: &Sandbox, path: &str, text: &str) {
    vault.write(path, text);
    fs::set_permissions(vault.path(path), Permissions::from_mode(0o750)).unwrap();
}

fn states(ran: &Ran) -> Vec<String> {
    let steps = ran.data()["steps"].as_array().unwrap().clone();
    let state = |step: &serde_json::Value| step["state"].as_str().unwrap().to_owned();
    let of_hooks = steps.iter().filter(|step| step["step"] != "merge-driver");
    of_hooks.map(state).collect()
}

fn setup(vault: &Sandbox, more: &[&str]) -> Vec<String> {
    states(&vault.run(&[&["setup", "--git-hook", "--json"], more].concat()))
}

fn commit(vault: &Sandbox) -> Ran {
    let arguments = ["commit", "--all", "--allow-empty", "--message", "Change"];
    Ran::of(vault.program("git").args(arguments))
}

#[track_caller]
fn assert_guarded(vault: &Sandbox) {
    vault.write("MEMORY.md", "");
    let refused = commit(vault);
    assert_eq!(refused.code, 1);
    assert!(refused.stderr.contains("memory-deleted"), "{refused:?}");
    vault.write("MEMORY.md", MEMORY);
    assert_eq!(commit(vault).code, 0);
}

/// Every name in the hooks folder, with its mode, link target and bytes.
fn hooks(vault: &Sandbox) -> Vec<String> {
    let describe = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let mode = path.symlink_metadata().unwrap().permissions();
        let (target, text) = (fs::read_link(&path).ok(), fs::read_to_string(&path).ok());
        format!("{path:?} {mode:?} {target:?} {text:?}")
    };
    let entries = fs::read_dir(vault.path(".git/hooks")).into_iter().flatten();
    let mut all: Vec<String> = entries.map(describe).collect();
    all.sort();
    all
}

#[test]
fn the_hook_guards_commits_until_it_is_removed() {
    let vault = repository();
    let before = hooks(&vault);
    assert_eq!(setup(&vault, &[]), ["created", "verified"]);
    assert_eq!(setup(&vault, &[]), ["already", "verified"]);
    assert_guarded(&vault);
    assert_eq!(setup(&vault, &["--remove", "--yes"]), ["removed"]);
    assert_eq!(setup(&vault, &["--remove", "--yes"]), ["already"]);
    assert_eq!(hooks(&vault), before);
}

#[test]
fn an_existing_hook_of_any_kind_keeps_its_say_and_comes_back_exactly() {
    for (text, linked) in [(SHELL, false), (AWK, false), (SHELL, true)] {
        let vault = repository();
        script(&vault, if linked { "../own" } else { HOOK }, text);
        if linked {
            fs::create_dir_all(vault.path(".git/hooks")).unwrap();
            symlink("../../../own", vault.path(HOOK)).unwrap();
        }
        let before = hooks(&vault);
        assert_eq!(setup(&vault, &[])[1], "verified");
        assert_eq!(setup(&vault, &[]), ["already", "verified"]);
        assert!(!vault.path("../ran").exists(), "setup ran the other hook");
        assert!(!linked || vault.read("../own") == text);
        assert_guarded(&vault);
        assert_eq!(vault.read("../ran"), "ran\n");
        vault.write("../veto", "");
        assert_eq!(commit(&vault).code, 1);
        assert_eq!(setup(&vault, &["--remove", "--yes"]), ["removed"]);
        assert_eq!(hooks(&vault), before);
    }
}

#[test]
fn a_shell_hook_keeps_its_name_and_what_it_stages_is_judged() {
    let vault = repository();
    script(&vault, HOOK, "#!/usr/bin/env bash\n. \"$0.d/tidy\"\n");
    let tidy = ": > MEMORY.md; git add MEMORY.md\n";
    vault.write(".git/hooks/pre-commit.d/tidy", tidy);
    setup(&vault, &[]);
    assert!(commit(&vault).stderr.contains("memory-deleted"));
}

#[test]
fn a_hook_that_would_break_under_another_name_is_left_alone() {
    let vault = repository();
    script(&vault, HOOK, "#!/usr/bin/ruby\nrun File.basename($0)\n");
    let before = hooks(&vault);
    assert_eq!(setup(&vault, &[]), ["failed"]);
    assert_eq!(hooks(&vault), before);
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let vault = repository();
    vault.write(HOOK, "#!/bin/sh\nexit 1\n");
    setup(&vault, &[]);
    assert_guarded(&vault);
}

#[test]
fn lines_added_to_the_hook_later_run_and_outlive_the_removal() {
    let vault = repository();
    script(&vault, HOOK, AWK);
    setup(&vault, &[]);
    vault.write(HOOK, vault.read(HOOK) + "echo later >> ../later\n");
    assert_eq!(commit(&vault).code, 0);
    assert_eq!(vault.read("../later"), "later\n");
    assert_eq!(setup(&vault, &[])[1], "verified");
    setup(&vault, &["--remove", "--yes"]);
    assert_eq!(commit(&vault).code, 0);
    assert_eq!(vault.read("../later"), "later\nlater\n");
    vault.write("../veto", "");
    assert_eq!(commit(&vault).code, 1);
}

#[test]
fn only_a_person_takes_a_guard_away() {
    let vault = repository();
    setup(&vault, &[]);
    for flag in ["--remove", "--replace-python-guard"] {
        let arguments = ["setup", "--git-hook", "--json", flag];
        assert_eq!(vault.run(&arguments).error(), "HUMAN_REQUIRED");
        let mut agent = vault.command(&arguments);
        agent.arg("--yes").env("MEMVET_AGENT", "scribe");
        assert_eq!(Ran::of(&mut agent).error(), "HUMAN_REQUIRED");
    }
    assert_guarded(&vault);
}

#[test]
fn nothing_is_written_outside_the_repository_or_through_a_symlink() {
    for (folder, linked) in [("../shared", false), ("../shared", true), ("own", true)] {
        let vault = repository();
        fs::create_dir(vault.path(folder)).unwrap();
        if linked {
            drop(fs::remove_dir_all(vault.path(".git/hooks")));
            symlink(vault.path(folder), vault.path(".git/hooks")).unwrap();
        } else {
            vault.git(&["config", "--global", "core.hooksPath", folder]);
        }
        let ran = vault.run(&["setup", "--git-hook"]);
        assert_eq!(ran.code, 1);
        assert!(ran.stdout.contains("`memvet guard || exit`"), "{ran:?}");
        assert_eq!(fs::read_dir(vault.path(folder)).unwrap().count(), 0);
    }
}

#[test]
fn a_hooks_folder_inside_the_repository_is_used() {
    let vault = repository();
    vault.git(&["config", "core.hooksPath", "tools/hooks"]);
    assert_eq!(setup(&vault, &[]), ["created", "verified"]);
    assert_guarded(&vault);
}

#[test]
fn a_hook_manager_is_told_apart_and_left_its_files() {
    for (sign, settings) in [
        ("", ".husky/pre-commit"),
        ("call_lefthook run \"pre-commit\"", "lefthook.yml"),
        ("# File generated by pre-commit", ".pre-commit-config.yaml"),
    ] {
        let vault = repository();
        script(&vault, HOOK, &format!("#!/bin/sh\n{sign}\n"));
        if sign.is_empty() {
            vault.git(&["config", "core.hooksPath", ".husky/_"]);
        }
        let before = hooks(&vault);
        let said = vault.run(&["setup", "--git-hook"]).stdout;
        let (_, addition) = said.split_once(&format!("to {settings}:\n")).unwrap();
        assert_eq!(setup(&vault, &[]), ["skipped"]);
        vault.write(settings, addition);
        assert_eq!(setup(&vault, &[]), ["already"]);
        assert_eq!(hooks(&vault), before);
    }
}

#[test]
fn the_python_guard_is_replaced_only_on_request_and_only_if_it_stands_alone() {
    let vault = repository();
    let replace = ["--replace-python-guard", "--yes"];
    script(&vault, HOOK, "#!/bin/sh\nexec python3 memory_guard.py\n");
    let before = hooks(&vault);
    let offer = vault.run(&["setup", "--git-hook"]).stdout;
    assert!(offer.contains(replace[0]), "{offer}");
    assert_eq!(commit(&vault).code, 1);
    assert_eq!(setup(&vault, &replace), ["removed", "created", "verified"]);
    assert_guarded(&vault);
    setup(&vault, &["--remove", "--yes"]);
    assert_eq!(hooks(&vault), before);

    script(&vault, HOOK, "#!/bin/sh\nmake lint\n./memory_guard.py\n");
    assert_eq!(setup(&vault, &replace), ["updated", "verified", "skipped"]);
}

#[test]
fn a_hook_installed_from_a_linked_worktree_guards_them_all() {
    let vault = repository();
    vault.git(&["worktree", "add", "--quiet", "../linked"]);
    assert_eq!(setup(&vault, &["-C", "../linked"]), ["created", "verified"]);
    assert_guarded(&vault);
    vault.write("../linked/MEMORY.md", "");
    let arguments = ["-C", "../linked", "commit", "--all", "--message", "Wipe"];
    let refused = Ran::of(vault.program("git").args(arguments));
    assert!(refused.stderr.contains("memory-deleted"), "{refused:?}");
}

#[test]
fn a_hook_whose_binary_is_gone_says_so_and_setup_mends_it() {
    let vault = repository();
    let copy = vault.path("../it's a copy");
    // A copy made by this process could still be open in another test's child, and not run.
    assert_eq!(Ran::of(vault.program("cp").arg(BINARY).arg(&copy)).code, 0);
    let mut from_copy = vault.program(copy.to_str().unwrap());
    let ran = Ran::of(from_copy.args(["setup", "--git-hook", "--json"]));
    assert_eq!(states(&ran), ["created", "verified"]);
    fs::remove_file(copy).unwrap();
    fs::create_dir(vault.path("../empty")).unwrap();
    let mut hook = vault.program(vault.path(HOOK).to_str().unwrap());
    let refused = Ran::of(hook.env("PATH", vault.path("../empty")));
    assert_eq!(refused.code, 1);
    assert!(
        refused.stderr.contains("neither on PATH nor at"),
        "{refused:?}"
    );
    assert_eq!(setup(&vault, &[]), ["updated", "verified"]);
    assert_guarded(&vault);
}

#[test]
fn without_a_repository_there_is_a_clear_error() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let ran = vault.run(&["setup", "--git-hook", "--json"]);
    assert_eq!((ran.code, ran.error().as_str()), (3, "GIT_ERROR"));
}
