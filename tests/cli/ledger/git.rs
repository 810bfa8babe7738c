//! A write leaves the user's own work in git alone, and waits when git cannot take it.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt};
#[cfg(unix)]
use std::os::unix::process::CommandExt;

use super::{JUNE, MEMORY, PLAN, vault};
use crate::sandbox::{Ran, Sandbox};

const PUMP: [&str; 2] = ["add", "The pond pump is solar."];
const WITH_PUMP: &str =
    "# Memory\n\n- 2026-03-06: The shed is green.\n- 2026-12-01: The pond pump is solar.\n";

#[test]
fn other_staged_and_dirty_files_are_untouched_by_every_command() {
    let vault = vault();
    vault.write("Half.md", "staged\n");
    vault.git(&["add", "Half.md"]);
    vault.write("Half.md", "staged\nand more\n");
    vault.write("Loose.md", "untracked\n");
    let theirs = || vault.git_state().split_once('\n').unwrap().1.to_owned();
    let before = theirs();
    let added = vault.by_agent(&PUMP).applied();
    vault.by_agent(&["append", "--daily", "Rain."]).applied();
    vault
        .by_agent(&["withdraw", &vault.by_agent(&JUNE).queued()])
        .applied();
    vault
        .by_person(&["reject", &vault.by_agent(&JUNE).queued()])
        .applied();
    vault
        .by_person(&["approve", &vault.by_agent(&JUNE).queued()])
        .applied();
    vault.by_agent(&["undo", &added]).applied();
    vault.by_agent(&["sweep"]).data();
    assert_eq!(theirs(), before);
}

#[cfg(unix)]
#[test]
fn failing_hooks_and_a_missing_identity_do_not_stop_a_write() {
    let vault = vault();
    for hook in [
        "pre-commit",
        "commit-msg",
        "reference-transaction",
        "post-index-change",
    ] {
        let hook = format!(".git/hooks/{hook}");
        vault.write(&hook, "#!/bin/sh\nexit 1\n");
        fs::set_permissions(vault.path(&hook), fs::Permissions::from_mode(0o755)).unwrap();
    }
    vault.write("../home/.gitconfig", "[user]\nuseConfigOnly = true\n");
    vault.by_agent(&PUMP).applied();
    assert_eq!(vault.git(&["show", "HEAD:MEMORY.md"]), WITH_PUMP);
    vault.assert_nothing_left_over();
}

#[test]
fn a_missing_signing_key_changes_nothing_and_a_working_one_signs() {
    let vault = vault();
    let proposal = vault.by_agent(&JUNE).queued();
    let key = vault.path("../home/key");
    let key = key.to_str().unwrap();
    for (name, value) in [
        ("commit.gpgsign", "true"),
        ("gpg.format", "ssh"),
        ("user.signingkey", key),
    ] {
        vault.git(&["config", name, value]);
    }
    assert_eq!(vault.refuses_agent(&PUMP, "GIT_ERROR").code, 3);
    assert_eq!(
        vault.by_person(&["approve", &proposal]).error(),
        "GIT_ERROR"
    );
    vault.assert_nothing_left_over();
    let made = Ran::of(
        vault
            .program("ssh-keygen")
            .args(["-q", "-t", "ed25519", "-N", "", "-f", key]),
    );
    assert_eq!(made.code, 0, "{made:?}");
    vault.by_person(&["approve", &proposal]).applied();
    assert!(
        vault
            .git(&["cat-file", "commit", "HEAD"])
            .contains("SSH SIGNATURE")
    );
}

/// Makes the branches `main` and `side` disagree about the month.
fn fork(vault: Sandbox) -> Sandbox {
    vault.commit("Fork");
    for (switch, month) in [
        (&["switch", "-qc", "side"][..], "July"),
        (&["switch", "-q", "main"], "April"),
    ] {
        vault.git(switch);
        vault.write("Plan.md", PLAN.replace("May", month));
        vault.commit(month);
    }
    vault
}

#[track_caller]
fn held(ran: &Ran) -> String {
    assert_eq!(ran.data()["held"], true, "{ran:?}");
    ran.queued()
}

#[track_caller]
fn assert_sweep_applies_it(vault: &Sandbox) {
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
    assert_eq!(vault.by_agent(&["sweep"]).code, 0);
    assert_eq!(vault.git(&["show", "HEAD:MEMORY.md"]), WITH_PUMP);
    vault.assert_nothing_left_over();
}

#[test]
fn a_write_is_held_during_a_merge_rebase_or_cherry_pick() {
    for verb in ["merge", "rebase", "cherry-pick"] {
        let vault = fork(vault());
        assert_eq!(Ran::of(vault.program("git").args([verb, "side"])).code, 1);
        let resolved = PLAN.replace("May", "April or July");
        vault.write("Plan.md", &resolved);
        vault.git(&["add", "Plan.md"]);
        let staged = vault.git(&["diff", "--cached"]);
        held(&vault.by_agent(&PUMP));
        assert_eq!(
            vault.by_agent(&["sweep"]).data()["failed"][0]["error"]["code"],
            "GIT_BUSY"
        );
        assert_eq!(vault.git(&["diff", "--cached"]), staged);
        let hooks_off = "core.hooksPath=none";
        vault.git(&[
            "-c",
            "core.editor=true",
            "-c",
            hooks_off,
            verb,
            "--continue",
        ]);
        assert_sweep_applies_it(&vault);
        assert_eq!(vault.read("Plan.md"), resolved);
    }
}

#[test]
fn a_write_held_during_a_bisect_waits_for_its_own_branch() {
    let vault = fork(vault());
    vault.commit("Later");
    vault.git(&["bisect", "start", "HEAD", "HEAD~2"]);
    held(&vault.by_agent(&PUMP));
    vault.git(&["bisect", "reset", "side"]);
    vault.by_agent(&["sweep"]).data();
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
    vault.git(&["switch", "--quiet", "main"]);
    assert_sweep_applies_it(&vault);
}

#[test]
fn an_undo_and_a_proposal_wait_out_a_cherry_pick() {
    let vault = fork(vault());
    let txn = vault.by_agent(&PUMP).applied();
    Ran::of(vault.program("git").args(["cherry-pick", "side"]));
    held(&vault.by_agent(&["undo", &txn]));
    let proposal = vault
        .by_agent(&["propose", "create", "Fish.md", "Carp.", "--reason", "New."])
        .queued();
    assert_eq!(vault.by_person(&["approve", &proposal]).error(), "GIT_BUSY");
    vault.git(&["cherry-pick", "--abort"]);
    assert_eq!(vault.by_agent(&["sweep"]).code, 0);
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
    assert!(!vault.path("Fish.md").exists());
    vault.assert_nothing_left_over();
}

#[test]
fn a_partly_staged_target_keeps_both_of_its_states() {
    let vault = vault();
    vault.write("MEMORY.md", format!("{MEMORY}- 2026-04-01: Only staged.\n"));
    vault.git(&["add", "MEMORY.md"]);
    vault.write("MEMORY.md", MEMORY);
    held(&vault.by_agent(&PUMP));
    assert!(vault.git(&["show", ":MEMORY.md"]).contains("Only staged"));
    vault.git(&["reset", "--quiet"]);
    assert_sweep_applies_it(&vault);
}

#[test]
fn another_commands_index_lock_is_never_removed() {
    let vault = vault();
    vault.write(".git/index.lock", "");
    held(&vault.by_agent(&PUMP));
    fs::remove_file(vault.path(".git/index.lock")).unwrap();
    assert_sweep_applies_it(&vault);
}

#[test]
fn a_held_write_that_is_tried_again_lands_once() {
    let vault = vault();
    let append = ["append", "Agent/Log.md", "Fed the fish."];
    vault.git(&["bisect", "start"]);
    held(&vault.by_agent(&append));
    let overtaken = held(&vault.by_agent(&PUMP));
    vault.git(&["bisect", "reset"]);
    vault.by_agent(&append).applied();
    vault.by_agent(&["add", "the pond pump is solar"]).applied();
    let hint = vault.by_agent(&["sweep"]).data()["failed"][0]["error"]["hint"].to_string();
    assert!(
        hint.contains(&format!("memvet withdraw {overtaken}")),
        "{hint}"
    );
    vault.by_agent(&["withdraw", &overtaken]).applied();
    assert_eq!(vault.read("Agent/Log.md"), "Fed the fish.\n");
    vault.assert_nothing_left_over();
}

#[cfg(unix)]
#[test]
fn a_write_is_held_while_git_is_read_only() {
    const NOBODY: u32 = 65534;
    let vault = vault();
    let shell =
        |script: &str| assert_eq!(Ran::of(vault.program("sh").args(["-c", script])).code, 0);
    let mut add = vault.agent_command(&PUMP);
    // No permission binds root, and the build folder may be closed to anyone else.
    if vault.path("").metadata().unwrap().uid() == 0 {
        let binary = vault.path("../home/memvet");
        shell(&format!("cp '{}' ../home/memvet", crate::sandbox::BINARY));
        vault.git(&["config", "--global", "safe.directory", "*"]);
        shell(&format!("chown -R {NOBODY} .."));
        add = vault.program(binary.to_str().unwrap());
        add.args(PUMP).arg("--json").uid(NOBODY);
    }
    let owner = || vault.path("MEMORY.md").metadata().unwrap().uid();
    let before = owner();
    shell("chmod -R a-w .git");
    let ran = Ran::of(&mut add);
    shell("chmod -R u+w .git");
    held(&ran);
    assert_sweep_applies_it(&vault);
    assert_eq!(owner(), before);
}

#[test]
fn nothing_of_an_ignored_note_is_committed_not_even_in_a_proposal() {
    let vault = vault();
    vault.write(".git/info/exclude", "Local.md\nAgent/\n");
    vault.write("Local.md", "The gate code is on the fridge.\n");
    let replace = [
        "propose", "replace", "Local.md", "--old", "fridge", "--new", "door", "--reason", "Moved.",
    ];
    let delete = ["propose", "delete", "Local.md", "--reason", "Old."];
    for command in [
        &replace[..],
        &delete,
        &["append", "Local.md", "More."],
        &["append", "Agent/Log.md", "More."],
    ] {
        assert!(
            vault
                .refuses_agent(command, "GIT_IGNORED")
                .stdout
                .contains("--external-history")
        );
    }
    assert!(!vault.path("Agent").exists());
}

#[test]
fn proposals_that_git_ignores_wait_uncommitted() {
    let vault = vault();
    vault.write(".git/info/exclude", ".ledger/proposals/\n");
    vault
        .by_person(&["approve", &vault.by_agent(&JUNE).queued()])
        .applied();
    assert_eq!(
        vault.git(&["log", "--oneline", "--", ".ledger/proposals"]),
        ""
    );
    vault.assert_nothing_left_over();
}

#[test]
fn a_note_that_is_only_intended_to_be_added_is_not_partly_staged() {
    let vault = vault();
    vault.write("Agent/Log.md", "One.\n");
    vault.git(&["add", "--intent-to-add", "Agent"]);
    vault
        .by_agent(&["append", "Agent/Log.md", "Two."])
        .applied();
    vault.assert_nothing_left_over();
}

#[test]
fn a_filter_that_scrambles_what_git_stores_is_honoured_and_is_no_edit() {
    let vault = vault();
    for way in ["filter.hide.clean", "filter.hide.smudge"] {
        vault.git(&["config", way, "tr a-z n-za-m"]);
    }
    vault.write(".gitattributes", "*.md filter=hide\n");
    vault.git(&["add", "--renormalize", "."]);
    vault.commit("Hide");
    let txn = vault.by_agent(&PUMP).applied();
    assert!(vault.git(&["show", "HEAD:MEMORY.md"]).contains("cbaq chzc"));
    let by_hand = "- 2026-04-01: Bees swarm in spring.\n";
    vault.write("MEMORY.md", format!("{WITH_PUMP}{by_hand}"));
    vault.by_agent(&["undo", &txn]).applied();
    assert_eq!(vault.read("MEMORY.md"), format!("{MEMORY}{by_hand}"));
    vault.assert_nothing_left_over();
}

#[test]
fn a_cherry_pick_is_seen_in_the_newest_formats_too() {
    let vault = Sandbox::committed(&crate::ledger::FILES);
    fs::remove_dir_all(vault.path(".git")).unwrap();
    // A git that has no reftables ignores the variable.
    let mut init = vault.program("git");
    Ran::of(
        init.args(["init", "--object-format=sha256"])
            .env("GIT_DEFAULT_REF_FORMAT", "reftable"),
    );
    vault.by_person(&["init"]).data();
    let vault = fork(vault);
    Ran::of(vault.program("git").args(["cherry-pick", "side"]));
    held(&vault.by_agent(&PUMP));
    vault.git(&["cherry-pick", "--abort"]);
    assert_sweep_applies_it(&vault);
}

#[test]
fn a_folder_beside_a_file_that_starts_alike_gives_a_sound_tree() {
    let vault = Sandbox::initialised(&[("Agent/a.md", "A.\n"), ("Agent/a0.md", "B.\n")]);
    vault
        .run(&["append", "Agent/a/b.md", "C.", "--json"])
        .data();
    vault.git(&["fsck", "--strict"]);
    assert_eq!(
        vault.git(&["write-tree"]),
        vault.git(&["rev-parse", "HEAD^{tree}"])
    );
}
