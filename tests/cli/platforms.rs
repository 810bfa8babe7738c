//! What differs on macOS and Windows: letter case, Unicode forms, reserved names and open files.
//! On Linux, the ignored tests run with `TMPDIR` on a file system that ignores case.

use std::fs;

use crate::ledger::{MEMORY, PLAN, vault};
use crate::sandbox::Sandbox;

#[test]
fn another_letter_case_means_the_note_that_is_there() {
    let vault = vault();
    vault
        .by_agent(&["append", "Agent/Pond.md", "Dug."])
        .applied();
    vault
        .by_agent(&["append", "agent/pond.md", "Lined."])
        .applied();
    assert_eq!(vault.git(&["ls-files", ":(icase)agent"]), "Agent/Pond.md\n");
    assert!(vault.read("Agent/Pond.md").contains("Lined."));
    let create = ["propose", "create", "plan.md", "New.", "--reason", "Why."];
    vault.refuses_agent(&create, "TARGET_EXISTS");
}

#[test]
fn a_note_named_memory_is_not_the_main_file() {
    let vault = Sandbox::with(&[("Memory.md", PLAN)]);
    assert!(vault.run(&["check", "--json"]).data()["memory"].is_null());
}

#[test]
fn a_snapshot_keeps_a_note_that_was_renamed_by_case_alone() {
    for (old, new) in [("Pond", "pond"), ("pond", "Pond")] {
        let [old, new] = [old, new].map(|name| format!("01_Daily/2026-03-06 {name}.md"));
        let vault = Sandbox::with(&[("MEMORY.md", MEMORY), (&old, PLAN)]);
        vault.run(&["snapshot", "--json"]).data();
        let stores = fs::read_dir(vault.path("../home/.local/share/memvet/snapshots"));
        let store = stores.unwrap().next().unwrap().unwrap().path();
        let git = |arguments: &[&str]| {
            vault.git(&[&["--git-dir", store.to_str().unwrap()], arguments].concat())
        };
        // `git init` sets this where the file system ignores case.
        git(&["config", "core.ignorecase", "true"]);
        fs::remove_file(vault.path(&old)).unwrap();
        vault.write(&new, PLAN);
        vault.run(&["snapshot", "--json"]).data();
        let kept = git(&["ls-tree", "-r", "--name-only", "main"]);
        assert_eq!(kept, format!("{new}\nMEMORY.md\n"));
    }
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "needs a file system that ignores case")]
fn a_write_waits_until_git_knows_of_a_rename_by_case() {
    let vault = vault();
    vault
        .by_agent(&["append", "Agent/pond.md", "Dug."])
        .applied();
    fs::rename(vault.path("Agent/pond.md"), vault.path("Agent/Pond.md")).unwrap();
    let ran = vault.by_agent(&["append", "Agent/Pond.md", "Lined."]);
    ran.queued();
    assert!(ran.stdout.contains("as Agent/pond.md"), "{ran:?}");
    vault.git(&["mv", "Agent/pond.md", "Agent/Pond.md"]);
    vault.commit("Rename");
    vault.by_agent(&["sweep"]).data();
    assert_eq!(vault.git(&["ls-files", "Agent"]), "Agent/Pond.md\n");
    assert!(vault.read("Agent/Pond.md").contains("Lined."));
}

#[cfg(unix)]
#[test]
fn an_absolute_path_may_reach_the_vault_through_a_symlink() {
    let vault = vault();
    vault.write("Private/Diary.md", "Dear diary.\n");
    for (target, name) in [("vault", "../alias"), ("vault/Private", "../door")] {
        std::os::unix::fs::symlink(target, vault.path(name)).unwrap();
    }
    let top = vault.path("..").canonicalize().unwrap();
    let beside = |path: &str| vault.by_agent(&["read", top.join(path).to_str().unwrap()]);
    assert_eq!(beside("alias/Plan.md").data()["path"], "Plan.md");
    assert_eq!(beside("alias/Private/Diary.md").error(), "NOT_FOUND");
    assert_eq!(beside("door/Diary.md").error(), "FORBIDDEN_ZONE");
}

#[cfg(target_os = "macos")]
#[test]
fn a_decomposed_name_is_committed_as_git_spells_it() {
    let vault = vault();
    vault.write("Agent/Cafe\u{301}.md", "Open.\n");
    vault.commit("Note");
    vault
        .by_agent(&["append", "Agent/Cafe\u{301}.md", "Shut."])
        .applied();
    assert_eq!(
        vault.git(&["ls-files", "-z", "Agent"]),
        "Agent/Caf\u{e9}.md\0"
    );
    vault.assert_nothing_left_over();
}

#[cfg(windows)]
#[test]
fn a_name_that_windows_cannot_hold_is_refused() {
    let vault = vault();
    for path in [
        "Agent/NUL.md",
        "Agent/Why?.md",
        "Plan.md:draft.md",
        "C:Plan.md",
    ] {
        vault.refuses_agent(&["append", path, "Text."], "INVALID_ARGS");
    }
}

#[cfg(windows)]
#[test]
fn a_note_that_another_program_holds_open_is_left_whole() {
    const FILE_SHARE_READ: u32 = 1;
    let vault = vault();
    let mut options = fs::File::options();
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, FILE_SHARE_READ);
    let _held = options.read(true).open(vault.path("MEMORY.md")).unwrap();
    vault.refuses_agent(&["add", "The pump is solar."], "CONCURRENT_WRITE");
}
