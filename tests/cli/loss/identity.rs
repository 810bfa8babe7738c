//! Whose past is whose: vaults that are moved, copied or replaced.

use super::{Setup, dated, entries, fact};
use crate::sandbox::Sandbox;

/// Runs `line` beside the vault's folder.
fn beside(vault: &Sandbox, line: &str) {
    vault.succeeds(&format!("cd .. && {line}"));
}

fn transactions(vault: &Sandbox, folder: &str) -> usize {
    let log = vault.by_person(&["log", "-C", folder]).data();
    log["transactions"].as_array().unwrap().len()
}

#[test]
fn a_moved_vault_keeps_its_past() {
    // Between file systems, a move is a copy and a deletion.
    let moves = [
        "mv vault new/vault",
        "cp -a vault new/vault && rm -rf vault",
    ];
    for (setup, how) in Setup::ALL
        .into_iter()
        .flat_map(|it| moves.map(|how| (it, how)))
    {
        let vault = setup.vault(&[("MEMORY.md", &dated(0..4))]);
        vault.extend("MEMORY.md", &entries(4..5));
        vault.snapshot();
        vault.adds(5);
        let before = transactions(&vault, ".");
        beside(&vault, &format!("mkdir new && {how} && mkdir vault"));
        if how.starts_with("cp") {
            beside(
                &vault,
                "rmdir vault && memvet -C new/vault snapshot && mkdir vault",
            );
        }
        assert_eq!(
            transactions(&vault, "../new/vault"),
            before,
            "{setup:?} {how}"
        );
        vault.write("../new/vault/MEMORY.md", "# Memory\n");
        vault.by_agent(&["restore", "-C", "../new/vault"]).applied();
        let memory = vault.read("../new/vault/MEMORY.md");
        assert!(
            (0..6).all(|it| memory.contains(&fact(it))),
            "{setup:?} {how}"
        );
    }
}

#[test]
fn a_copy_shares_no_past() {
    for setup in Setup::ALL {
        let vault = setup.vault(&[("MEMORY.md", &dated(0..4))]);
        vault.snapshot();
        beside(&vault, "cp -a vault copy");
        vault.adds(4);
        vault
            .by_agent(&["add", &fact(5), "-C", "../copy"])
            .applied();
        vault.adds(6);
        vault.assert_nothing_lost();
        assert_eq!(
            vault
                .by_person(&["guard", "--worktree", "-C", "../copy"])
                .code,
            0
        );
    }
}

#[test]
fn a_new_project_at_an_old_path_has_no_past() {
    for setup in Setup::ALL {
        let vault = setup.vault(&[("MEMORY.md", &dated(0..8))]);
        vault.adds(8);
        vault.host("claude").start();
        beside(&vault, "mv vault old && mkdir vault");
        vault.write("MEMORY.md", dated(20..22));
        assert!(
            vault
                .host("claude")
                .start()
                .unwrap()
                .contains("Memory: healthy")
        );
        vault.adds(22);
        vault.assert_nothing_lost();
        assert_eq!(vault.by_agent(&["restore"]).data()["status"], "unchanged");
        vault.write("../old/MEMORY.md", "");
        vault.by_agent(&["restore", "-C", "../old"]).applied();
    }
}

#[test]
fn a_folder_that_is_deleted_and_made_anew_is_still_the_vault() {
    let remade = || {
        let vault = Sandbox::with(&[("MEMORY.md", &dated(0..8))]);
        vault.host("claude").start();
        beside(&vault, "rm -rf vault && mkdir vault");
        vault
    };
    remade().assert_restores(0..8);
    let from_a_backup = remade();
    from_a_backup.write("MEMORY.md", dated(0..2));
    from_a_backup.assert_restores(0..8);
    let with_its_home = remade();
    beside(&with_its_home, "mv home old && cp -a old home");
    with_its_home.write("MEMORY.md", "# Memory\n");
    with_its_home.assert_restores(0..8);
    let within_a_turn = remade();
    within_a_turn.write("MEMORY.md", dated(20..21));
    let said = within_a_turn.run(&["guard", "--worktree"]).stdout;
    assert!(said.contains("an earlier folder at this path"), "{said}");
    assert!(within_a_turn.host("claude").stop(false).is_some());
    within_a_turn.assert_restores(0..8);
}

#[test]
fn an_agent_cannot_move_the_history() {
    for (setup, flags) in [
        (Setup::Initialised, &["--external-history"][..]),
        (Setup::Repository, &[]),
    ] {
        let vault = setup.vault(&[("MEMORY.md", &dated(0..4))]);
        let added = vault.adds(4);
        vault.refuses_agent(&[&["init", "--yes"], flags].concat(), "HUMAN_REQUIRED");
        vault.by_agent(&["undo", &added]).applied();
        vault.by_person(&[&["init"], flags].concat()).applied();
    }
    for edit in [
        "echo 'history: external' >> .ledger/memvet.yaml",
        "rm .ledger/permissions.yaml",
    ] {
        let vault = Sandbox::initialised(&[("MEMORY.md", &dated(0..4))]);
        vault.succeeds(edit);
        vault.refuses_agent(&["add", &fact(4)], "HUMAN_REQUIRED");
    }
}

#[test]
fn a_line_of_boilerplate_does_not_make_a_new_project_the_old_one() {
    const OPENING: &str = "This file is the long-term memory.\n";
    for (setup, own) in [
        (Setup::Folder, dated(20..22)),
        (Setup::Repository, String::new()),
    ] {
        let vault = setup.vault(&[("MEMORY.md", &(OPENING.to_owned() + &dated(0..8)))]);
        vault.snapshot();
        beside(&vault, "rm -rf vault && mkdir vault");
        vault.write("MEMORY.md", OPENING.to_owned() + &own);
        if setup.has_repository() {
            vault.git(&["init"]);
            vault.commit("Begin");
        }
        vault.snapshot();
        vault.assert_nothing_lost();
    }
}
