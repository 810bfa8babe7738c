//! `snapshot`, `guard --worktree` and `restore`.

use std::fs;

use crate::sandbox::{Ran, Sandbox};

const MEMORY: &str = "# Memory\n\n## Garden\n\n- 2026-03-06: The shed is green.\n- 2026-03-07: Tomatoes go in after the last frost.\n";
const NEW: &str = "- 2026-04-01: The pond pump was replaced.\n";

#[test]
fn a_wipe_without_git_is_noticed_and_undone_and_the_new_entry_stays() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    assert_eq!(
        vault.run(&["snapshot", "--json"]).data()["status"],
        "applied"
    );
    assert_eq!(
        vault.run(&["snapshot", "--json"]).data()["status"],
        "unchanged"
    );
    vault.write("MEMORY.md", NEW);
    assert_eq!(vault.run(&["snapshot", "--json"]).data()["passed"], false);
    assert_eq!(vault.run(&["guard", "--worktree"]).code, 1);
    assert_eq!(vault.run(&["restore"]).code, 0);
    assert_eq!(vault.read("MEMORY.md"), format!("{MEMORY}{NEW}"));
    assert_eq!(vault.run(&["guard", "--worktree"]).code, 0);
}

#[test]
fn a_committed_loss_comes_back_from_an_earlier_commit() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    vault.write("MEMORY.md", NEW);
    vault.commit("Tidy");
    let range = vault.run(&["guard", "--range", "HEAD~..HEAD", "--json"]);
    assert_eq!(
        range.findings(),
        ["history-rewrite MEMORY.md:5", "history-rewrite MEMORY.md:6"]
    );
    assert_eq!(vault.run(&["restore", "--from", "HEAD~"]).code, 0);
    assert_eq!(vault.read("MEMORY.md"), format!("{MEMORY}{NEW}"));
}

const FACTS: &str = "- Bins are collected on Tuesday.\n- Maria prefers tea.\n- Deploys need two reviews.\n- The boiler was serviced.\n- Backups run nightly.\n- Parking is behind the church.\n";
const INDEX: &str = "- [Home](home.md) - the house\n- [Work](work.md) - the job\n";

fn snapshotted(files: &[(&str, &str)]) -> Sandbox {
    let vault = Sandbox::with(files);
    snapshot(&vault);
    vault
}

/// Says whether it passed.
fn snapshot(vault: &Sandbox) -> bool {
    vault.run(&["snapshot", "--json"]).data()["passed"] == true
}

fn guard(vault: &Sandbox) -> i32 {
    vault.run(&["guard", "--worktree"]).code
}

/// Restores, and shows that nothing is then left to restore.
#[track_caller]
fn restore(vault: &Sandbox) {
    for status in ["applied", "unchanged"] {
        let mut command = vault.command(&["restore", "--json", "--vault", "vault"]);
        let ran = Ran::of(command.current_dir(vault.path("").parent().unwrap()));
        assert_eq!(ran.data()["status"], status);
    }
}

/// What a topic file holds after it went from `old` to `now`, and was restored.
fn restored(old: impl AsRef<[u8]>, now: impl AsRef<[u8]>) -> Vec<u8> {
    let vault = Sandbox::with(&[("MEMORY.md", INDEX)]);
    vault.write("home.md", old);
    snapshot(&vault);
    vault.write("home.md", now);
    restore(&vault);
    fs::read(vault.path("home.md")).unwrap()
}

#[track_caller]
fn assert_restored(old: &str, now: &str, expected: &str) {
    assert_eq!(String::from_utf8(restored(old, now)).unwrap(), expected);
}

#[test]
fn every_profile_is_rebuilt_after_its_folder_was_deleted() {
    let codex = format!("# Task Group: home\n\n{FACTS}");
    let vaults: [&[(&str, &str)]; 7] = [
        &[
            ("MEMORY.md", MEMORY),
            ("01_Daily/2026-03-06.md", FACTS),
            (".ledger/memvet.yaml", "version: 1\n"),
        ],
        &[
            ("MEMORY.md", INDEX),
            ("home.md", FACTS),
            ("work.md", "Shifts."),
        ],
        &[
            ("memories/MEMORY.md", "Likes tea\n§\nUses vim"),
            ("memories/USER.md", "Sam"),
        ],
        &[("MEMORY.md", FACTS), ("memory/2026-03-06.md", "Rain.\r\n")],
        &[
            ("memory-bank/activeContext.md", "Now."),
            ("memory-bank/progress.md", FACTS),
        ],
        &[("MEMORY.md", &codex)],
        &[(".agent/MEMORY.md", FACTS)],
    ];
    for (files, in_git) in vaults
        .iter()
        .flat_map(|files| [(files, false), (files, true)])
    {
        let vault = if in_git {
            Sandbox::committed(files)
        } else {
            Sandbox::with(files)
        };
        snapshot(&vault);
        fs::remove_dir_all(vault.path("")).unwrap();
        restore(&vault);
        for (path, text) in *files {
            assert_eq!(vault.read(path), *text);
        }
    }
}

#[test]
fn what_was_learned_between_two_losses_comes_back_too() {
    let vault = snapshotted(&[("MEMORY.md", MEMORY)]);
    let later = "- 2026-04-02: The gate needs oil.\n";
    vault.write("MEMORY.md", NEW);
    vault.write("01_Daily/2026-04-01.md", FACTS);
    assert!(!snapshot(&vault));
    vault.write("MEMORY.md", later);
    assert!(!snapshot(&vault));
    fs::remove_dir_all(vault.path("")).unwrap();
    restore(&vault);
    assert_eq!(vault.read("MEMORY.md"), format!("{MEMORY}{NEW}{later}"));
    assert_eq!(vault.read("01_Daily/2026-04-01.md"), FACTS);
}

#[test]
fn a_loss_that_was_mended_by_hand_leaves_nothing_to_restore() {
    let vault = snapshotted(&[("MEMORY.md", MEMORY)]);
    vault.write("MEMORY.md", NEW);
    snapshot(&vault);
    vault.write("MEMORY.md", MEMORY);
    assert_eq!(
        vault.run(&["restore", "--json"]).data()["status"],
        "unchanged"
    );
}

#[test]
fn topic_files_stay_in_the_snapshots_when_their_index_is_overwritten() {
    let vault = snapshotted(&[("MEMORY.md", INDEX), ("home.md", FACTS)]);
    vault.write("MEMORY.md", NEW);
    snapshot(&vault);
    fs::remove_dir_all(vault.path("")).unwrap();
    restore(&vault);
    assert_eq!(vault.read("home.md"), FACTS);
}

#[test]
fn a_new_section_stays_in_one_piece() {
    let old = format!("# Home\n\n## House\n\n{FACTS}\n## Car\n\n- It is red.\n");
    let new = "## Pond\n\n- The pump is new.\n";
    assert_restored(&old, &format!("# Home\n\n{new}"), &format!("{old}\n{new}"));
}

#[test]
fn lost_entries_come_back_below_their_edited_heading() {
    let (old, new) = ("## The house in town\n", "## The old house in town\n");
    assert_restored(&format!("{old}\n{FACTS}"), new, &format!("{new}\n{FACTS}"));
}

#[test]
fn a_block_that_comes_back_is_not_fused_with_a_new_one() {
    let old = "Likes tea\n§\nUses vim daily\n§\nLives in Leeds";
    let vault = snapshotted(&[("memories/MEMORY.md", old)]);
    vault.write("memories/MEMORY.md", "Has a dog");
    restore(&vault);
    assert_eq!(
        vault.read("memories/MEMORY.md"),
        format!("{old}\n§\nHas a dog")
    );
}

#[test]
fn frontmatter_stays_on_top_and_holds_no_key_twice() {
    let now = "---\nname: pond\n---\n- Fresh.\n";
    assert_restored(
        FACTS,
        now,
        &format!("---\nname: pond\n---\n{FACTS}- Fresh.\n"),
    );
    let old = format!("---\nname: house\ntags:\n  - bins\n---\n{FACTS}");
    let both = format!("---\nname: pond\n# name: house\ntags:\n  - bins\n---\n{FACTS}- Fresh.\n");
    assert_restored(&old, now, &both);
    assert_restored(&old, "- Fresh.\n", &format!("{old}- Fresh.\n"));
}

#[test]
fn encodings_and_line_ends_survive() {
    let whole = format!("# Café\n{FACTS}");
    let spellings: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
        |text| text.chars().map(|latin| latin as u8).collect(),
    ];
    for spell in spellings {
        let expected = spell(&format!("{whole}{NEW}"));
        assert_eq!(
            restored(spell(&whole), spell(&format!("# Café\n{NEW}"))),
            expected
        );
        assert_eq!(restored(spell(&whole), NEW), expected);
    }
}

#[test]
fn one_file_is_restored_by_its_path_however_it_is_written() {
    let vault = snapshotted(&[("MEMORY.md", MEMORY), ("01_Daily/2026-03-06.md", FACTS)]);
    fs::remove_dir_all(vault.path("01_Daily")).unwrap();
    for path in ["./MEMORY.md", vault.path("MEMORY.md").to_str().unwrap()] {
        vault.write("MEMORY.md", "");
        assert_eq!(vault.run(&["restore", path]).code, 0);
        assert_eq!(vault.read("MEMORY.md"), MEMORY);
    }
    assert_eq!(
        vault.run(&["restore", "other.md", "--json"]).error(),
        "NOT_FOUND"
    );
}

#[test]
fn a_checkout_is_no_loss() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    vault.git(&["checkout", "--quiet", "-b", "pond"]);
    vault.write("MEMORY.md", format!("{MEMORY}{NEW}"));
    vault.commit("Learn");
    for place in ["pond", "main", "pond~0", "main~0", "pond", "main"] {
        vault.git(&["checkout", "--quiet", place]);
        assert_eq!(guard(&vault), 0, "{place}");
        assert!(snapshot(&vault));
    }
}

#[test]
fn git_ignored_memory_is_guarded_across_branches() {
    for ignored in ["MEMORY.md\n", "MEMORY.md\n01_Daily/\n"] {
        let daily = ("01_Daily/2026-03-06.md", FACTS);
        let vault = Sandbox::committed(&[("MEMORY.md", MEMORY), daily, (".gitignore", ignored)]);
        snapshot(&vault);
        vault.git(&["checkout", "--quiet", "-b", "pond"]);
        vault.write("MEMORY.md", NEW);
        assert_eq!(guard(&vault), 1);
        restore(&vault);
        vault.git(&["checkout", "--quiet", "main"]);
        assert_eq!(guard(&vault), 0);
        vault.write("MEMORY.md", MEMORY);
        assert_eq!(guard(&vault), 1);
    }
}

#[test]
fn snapshots_taken_at_once_make_one() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert!(snapshot(&vault)));
        }
    });
    let listed = vault.run(&["snapshot", "--list", "--json"]).data();
    assert_eq!(listed["snapshots"].as_array().unwrap().len(), 1);
    assert_eq!(fs::read_dir(vault.path("")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn only_their_owner_can_read_snapshots() {
    use std::os::unix::fs::MetadataExt;
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let data = vault.path("../data");
    assert_eq!(
        Ran::of(vault.command(&["snapshot"]).env("XDG_DATA_HOME", &data)).code,
        0
    );
    assert_eq!(
        data.join("memvet").metadata().unwrap().mode() & 0o777,
        0o700
    );
}

#[test]
fn without_the_git_program_nothing_passes_for_safe() {
    let vault = snapshotted(&[("MEMORY.md", MEMORY)]);
    for command in [&["snapshot"][..], &["guard", "--worktree"], &["restore"]] {
        let ran = Ran::of(
            vault
                .command(command)
                .arg("--json")
                .env("PATH", vault.path("")),
        );
        assert_eq!((ran.code, ran.error().as_str()), (3, "GIT_MISSING"));
    }
}

#[test]
fn code_comes_back_inside_its_fences() {
    let old = "```sh\nmake one\n```\n\nRun it daily.\n";
    let both = "```sh\nmake one\n\nother thing\n```\n\nRun it daily.\n";
    assert_restored(old, "```sh\nother thing\n```\n", both);
}

#[test]
fn overwriting_a_short_index_is_a_loss_but_replacing_one_line_is_not() {
    let (first, second) = (
        "- [Style](style.md): short answers\n",
        "- [Deploys](deploys.md): on Tuesdays\n",
    );
    let vault = Sandbox::with(&[
        ("MEMORY.md", &[first, second].concat()),
        ("style.md", "Short."),
        ("deploys.md", "Tuesday."),
    ]);
    vault.run(&["snapshot", "--json"]).data();
    vault.write("MEMORY.md", format!("{first}- The pond is new.\n"));
    assert_eq!(vault.run(&["guard", "--worktree"]).code, 0);
    vault.write("MEMORY.md", "- The pond is new.\n");
    assert_eq!(
        vault.run(&["guard", "--worktree", "--json"]).findings(),
        ["memory-deleted MEMORY.md:1"]
    );
}

#[test]
fn words_on_the_line_that_closes_the_frontmatter_come_back() {
    let memory = |close: &str| format!("---\na: b\n{close}\n- 2026-03-06: The shed is green.\n");
    let vault = Sandbox::with(&[("MEMORY.md", &memory("--- ask the gardener first"))]);
    vault.run(&["snapshot", "--json"]).data();
    vault.write("MEMORY.md", memory("---"));
    vault.run(&["restore", "--json"]).data();
    assert_eq!(
        vault.read("MEMORY.md"),
        memory("# --- ask the gardener first\n---")
    );
}
