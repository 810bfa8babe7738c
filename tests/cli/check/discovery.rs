//! Which folder is taken for the vault.

use std::fs;

use crate::sandbox::{Ran, Sandbox};

/// The number of entries tells the vaults apart.
fn memory(entries: usize) -> String {
    (0..entries).map(|n| format!("- item{n}\n")).collect()
}

fn check_in(sandbox: &Sandbox, folder: &str, flags: &[&str]) -> Ran {
    fs::create_dir_all(sandbox.path(folder)).unwrap();
    let mut command = sandbox.command(&["check", "--json"]);
    Ran::of(command.args(flags).current_dir(sandbox.path(folder)))
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_current_folder() {
    let (one, two, three) = (memory(1), memory(2), memory(3));
    let vault = Sandbox::with(&[
        ("MEMORY.md", &one),
        ("a/MEMORY.md", &two),
        ("b/MEMORY.md", &three),
    ]);
    let entries = |flags: &[&str], variable| {
        let mut command = vault.command(&["check", "--json"]);
        Ran::of(command.args(flags).env("MEMVET_VAULT", variable)).data()["entries"].take()
    };
    assert_eq!(entries(&[], ""), 1);
    assert_eq!(entries(&[], "a"), 2);
    assert_eq!(entries(&["-C", "b"], "a"), 3);
    assert_eq!(entries(&["b"], "a"), 3);
}

#[test]
fn settings_further_up_beat_a_nearer_main_file() {
    let vault = Sandbox::with(&[("MEMORY.md", &memory(1)), ("a/MEMORY.md", &memory(2))]);
    assert_eq!(check_in(&vault, "a/deep", &[]).data()["entries"], 2);
    vault.write(".ledger/permissions.yaml", "version: 1");
    assert_eq!(check_in(&vault, "a/deep", &[]).data()["entries"], 1);
}

#[test]
fn the_search_ends_at_the_repositorys_root() {
    let vault = Sandbox::with(&[("MEMORY.md", &memory(1)), ("repo/.git/HEAD", "")]);
    assert_eq!(
        check_in(&vault, "repo/src", &[]).findings(),
        ["memory-missing MEMORY.md:1"]
    );
}

#[test]
fn the_home_folder_is_a_vault_only_by_name() {
    let vault = Sandbox::with(&[("../home/MEMORY.md", &memory(1))]);
    assert_eq!(check_in(&vault, "../home", &[]).error(), "VAULT_NOT_FOUND");
    assert_eq!(check_in(&vault, "../home/work", &[]).data()["entries"], 0);
    assert_eq!(check_in(&vault, "../home", &["."]).data()["entries"], 1);
}

#[test]
fn auto_is_claude_codes_memory_of_the_project_from_any_work_tree() {
    let vault = Sandbox::with(&[
        (".git/worktrees/side/commondir", "../..\n"),
        ("../side/.git", "gitdir: ../vault/.git/worktrees/side\n"),
    ]);
    let none = check_in(&vault, "", &["-C", "auto"]);
    assert_eq!((none.code, none.error()), (3, "VAULT_NOT_FOUND".into()));
    let project = dunce::canonicalize(vault.path("")).unwrap();
    let name = project
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    vault.write(
        &format!("../home/.claude/projects/{name}/memory/MEMORY.md"),
        memory(2),
    );
    for folder in ["src", "../side"] {
        assert_eq!(
            check_in(&vault, folder, &["-C", "auto"]).data()["entries"],
            2
        );
    }

    vault.write(
        &format!("../config/projects/{name}/memory/MEMORY.md"),
        memory(3),
    );
    let mut command = vault.command(&["check", "--json", "-C", "auto"]);
    let moved = Ran::of(command.env("CLAUDE_CONFIG_DIR", vault.path("../config"))).data();
    assert_eq!(moved["entries"], 3);
    assert_eq!(moved["profile"], "claude");

    vault.write(
        "../home/.claude/settings.json",
        r#"{"autoMemoryDirectory":"~/kept"}"#,
    );
    vault.write("../home/kept/MEMORY.md", memory(4));
    assert_eq!(check_in(&vault, "", &["-C", "auto"]).data()["entries"], 4);
}
