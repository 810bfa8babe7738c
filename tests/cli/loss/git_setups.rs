//! Git as people set it up: filters, sparse checkouts, overlooked files, symlinks and signing.

use std::os::unix::fs::symlink;

use super::{Setup, dated, entries, fact};
use crate::sandbox::Sandbox;

const DAILY: &str = "01_Daily/2026-12-01.md";

/// Its notes are gzipped in git, from the last commit on.
fn encrypted() -> Sandbox {
    let vault = Sandbox::initialised(&[("MEMORY.md", &dated(0..8))]);
    vault.git(&["config", "filter.zip.clean", "gzip -n"]);
    vault.git(&["config", "filter.zip.smudge", "gunzip"]);
    vault.write(".gitattributes", "*.md filter=zip\n");
    vault.succeeds("git add --renormalize . && git add --all && git commit -m Encrypt");
    vault
}

#[test]
fn filtered_files_are_judged_and_restored_as_the_user_sees_them() {
    let vault = encrypted();
    vault.assert_nothing_lost();
    vault.edit("MEMORY.md", "\n\n", &format!("\n\n{}", entries(8..9)));
    vault.allows();
    let added = vault.adds(9);
    vault.adds(10);
    vault.by_agent(&["undo", &added]).applied();
    vault.drops(2..4);
    vault.refuses("history-rewrite");
    vault.assert_restores([0, 1, 2, 3, 8, 10]);
    vault.write("MEMORY.md", "");
    vault.by_agent(&["restore", "--from", "HEAD"]).applied();
    vault.assert_holds(0..9);
    vault.succeeds("memvet guard --range $(git rev-list --max-parents=0 HEAD)..HEAD");
}

#[test]
fn a_filter_that_does_not_give_the_text_is_named_and_nothing_passes() {
    for smudge in ["false", "cat"] {
        let vault = encrypted();
        vault.git(&["config", "filter.zip.smudge", smudge]);
        vault.drops(2..4);
        vault.git(&["add", "--all"]);
        let damaged = vault.read("MEMORY.md");
        for command in [&["guard"][..], &["guard", "--worktree"], &["restore"]] {
            let ran = vault.by_agent(command);
            assert!(
                ran.code == 3 && ran.stdout.contains("cannot judge MEMORY.md"),
                "{ran:?}"
            );
        }
        assert_eq!(vault.read("MEMORY.md"), damaged);
    }
}

#[test]
fn what_a_sparse_checkout_hides_is_still_there() {
    for cone in ["src .ledger", "src"] {
        let days = Vec::from_iter(
            (1..6).map(|day| (format!("01_Daily/2026-11-0{day}.md"), fact(day + 20))),
        );
        let mut files = Vec::from_iter(days.iter().map(|(path, text)| (&**path, &**text)));
        let (memory, today) = (dated(0..4), entries(10..16));
        files.extend([("MEMORY.md", &*memory), (DAILY, &today), ("src/a", "a\n")]);
        let vault = Sandbox::initialised(&files);
        vault.snapshot();
        vault.succeeds(&format!("git sparse-checkout set {cone}"));
        vault.assert_nothing_lost();
        vault
            .by_agent(&["append", "--daily", "One more."])
            .applied();
        assert_eq!(
            vault.git(&["show", &format!("HEAD:{DAILY}")]),
            today + "One more.\n"
        );
        vault.assert_nothing_left_over();
        vault.assert_commits_pass();
    }
}

#[test]
fn edits_that_git_is_told_to_overlook_are_kept_and_never_committed() {
    for (flag, tag) in [("--skip-worktree", "S"), ("--assume-unchanged", "h")] {
        let vault = Sandbox::initialised(&[("MEMORY.md", &dated(0..4))]);
        vault.git(&["update-index", flag, "MEMORY.md"]);
        vault.extend("MEMORY.md", &entries(4..5));
        vault.adds(5);
        vault.assert_holds(0..6);
        let committed = vault.git(&["show", "HEAD:MEMORY.md"]);
        assert!(committed.contains(&fact(5)) && !committed.contains(&fact(4)));
        assert!(vault.git(&["ls-files", "-v", "MEMORY.md"]).starts_with(tag));
        vault.write("MEMORY.md", "");
        vault.assert_restores([0, 1, 2, 3, 5]);
    }
}

#[test]
fn a_main_file_that_links_into_the_repository_is_guarded_and_written() {
    for is_absolute in [false, true] {
        let vault = Sandbox::committed(&[("docs/mem.md", &dated(0..8))]);
        let target = vault.path("docs/mem.md").canonicalize().unwrap();
        symlink(
            if is_absolute {
                target
            } else {
                "docs/mem.md".into()
            },
            vault.path("MEMORY.md"),
        )
        .unwrap();
        vault.commit("Link");
        vault.by_person(&["init"]).applied();
        let added = vault.adds(8);
        assert!(vault.git(&["show", "HEAD:docs/mem.md"]).contains(&fact(8)));
        vault.by_agent(&["undo", &added]).applied();
        vault.assert_nothing_left_over();
        vault.write("MEMORY.md", "# Memory\n");
        vault.refuses("history-rewrite");
        vault.assert_restores(0..8);
        assert!(vault.path("MEMORY.md").is_symlink());
    }
}

#[test]
fn a_commit_is_guarded_where_only_a_link_from_another_folder_makes_the_note_memory() {
    let vault = Sandbox::guarded(&[("shared/mem.md", &dated(0..8)), ("bot/SOUL.txt", "")]);
    symlink("../shared/mem.md", vault.path("bot/MEMORY.md")).unwrap();
    vault.allows();
    vault.write("shared/mem.md", dated(0..7));
    vault.refuses("history-rewrite");
}

#[test]
fn a_main_file_that_links_out_of_the_vault_is_written_and_restored() {
    for setup in Setup::ALL {
        let vault = setup.vault(&[("Plan.md", "Dig.\n")]);
        vault.write("../dotfiles/mem.md", dated(0..8));
        symlink("../dotfiles/mem.md", vault.path("MEMORY.md")).unwrap();
        vault.succeeds(
            "sed -i.old 's|^  agent:.*|&\\n    - MEMORY.md|' .ledger/permissions.yaml || true",
        );
        vault.snapshot();
        assert_eq!(
            vault.by_agent(&["add", &fact(8)]).data()["status"],
            "applied",
            "{setup:?}"
        );
        vault.write("MEMORY.md", "# Memory\n");
        vault.assert_restores(0..9);
        std::fs::remove_file(vault.path("../dotfiles/mem.md")).unwrap();
        vault.assert_restores(0..9);
        assert!(vault.path("MEMORY.md").is_symlink());
    }
}

#[test]
fn a_link_to_anything_but_a_note_is_never_written_through() {
    let vault = Sandbox::with(&[("../home/.profile", "umask 022\n")]);
    symlink("../home/.profile", vault.path("MEMORY.md")).unwrap();
    assert_eq!(vault.by_agent(&["add", &fact(0)]).error(), "FORBIDDEN_ZONE");
}

#[test]
fn restore_needs_no_commit() {
    let obstacles = [
        "git config gpg.format ssh && git config user.signingkey absent && git config commit.gpgsign true",
        "git rev-parse HEAD > .git/MERGE_HEAD",
    ];
    for obstacle in obstacles {
        let vault = Sandbox::initialised(&[("MEMORY.md", &dated(0..8))]);
        vault.succeeds(obstacle);
        vault.drops(3..4);
        vault.assert_restores(0..8);
        vault.assert_nothing_left_over();
    }
}

#[test]
fn a_proposal_that_quotes_a_filtered_file_is_not_committed_in_clear() {
    let vault = encrypted();
    let old = format!("--old={}", fact(1));
    let proposal = [
        "propose",
        "replace",
        "MEMORY.md",
        &old,
        "--new=Gone.",
        "--reason=Over.",
    ];
    let id = vault.by_agent(&proposal).queued();
    vault.by_agent(&["sweep"]).data();
    let search = format!("git grep -F '{}' HEAD", fact(1));
    assert_eq!(vault.shell(&search).code, 1);
    vault.by_person(&["approve", &id]).applied();
    vault.assert_nothing_left_over();
}
