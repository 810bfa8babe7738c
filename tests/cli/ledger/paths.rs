//! No spelling of a path reaches the outside, the excluded zone or a reserved folder.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use super::{PLAN, vault};
use crate::sandbox::Sandbox;

const DIARY: &str = "Dear diary.\n";

/// What each kind of write answers for `path`, with the path itself left out.
#[track_caller]
fn refusals(vault: &Sandbox, path: &str) -> Vec<String> {
    let commands: [&[&str]; 4] = [
        &["append", path, "More."],
        &["propose", "create", path, "New.", "--reason", "Why."],
        &["propose", "delete", path, "--reason", "Why."],
        &[
            "propose", "replace", path, "--old", "Dear", "--new", "My", "--reason", "Why.",
        ],
    ];
    let refusal = |command| {
        let ran = vault.by_agent(command);
        assert_eq!(ran.error(), "FORBIDDEN_ZONE", "{command:?}");
        ran.stdout.replace(path, "")
    };
    commands.map(refusal).into()
}

fn with_secrets() -> Sandbox {
    let vault = vault();
    let zones = "zones:\n  agent: [\"**\"]\n  excluded: [\"**/Private/**\", \"Caf\u{e9}/**\"]\n";
    vault.write(".ledger/permissions.yaml", zones);
    for file in [
        "../home/Diary.md",
        "Private/Diary.md",
        "Private/Old/Diary.md",
        "Caf\u{e9}/Diary.md",
    ] {
        vault.write(file, DIARY);
    }
    let links = [
        ("../home", "Out"),
        ("../home/Diary.md", "Out.md"),
        (".git", "Git"),
        ("Private", "Door"),
        ("Private/Diary.md", "Peek.md"),
        ("Private/None.md", "Blind.md"),
        ("Private/Old", "Old"),
        ("Private/None", "None"),
        ("../Plan.md", "Private/Back.md"),
        ("../../home/Diary.md", "Private/Away.md"),
    ];
    for (target, name) in links {
        symlink(target, vault.path(name)).unwrap();
    }
    fs::hard_link(vault.path("Private/Diary.md"), vault.path("Twin.md")).unwrap();
    vault.commit("Hide");
    vault
}

#[test]
fn no_spelling_leaves_the_vault_or_enters_a_reserved_folder() {
    let vault = with_secrets();
    let (before, absolute) = (
        vault.git_state(),
        vault.path("../home/Diary.md").canonicalize().unwrap(),
    );
    let paths = [
        "../home/Diary.md",
        "Agent/../../home/Diary.md",
        "..\\home\\Diary.md",
        absolute.to_str().unwrap(),
        "Out.md",
        "Out/Diary.md",
        "Out/New/Deep.md",
        ".git/config",
        ".GIT/x.md",
        "Git/x.md",
        "git~1/x.md",
        ".git./x.md",
        "Agent/.git/x.md",
        ".ledger/permissions.yaml",
        ".Ledger/x.md",
        ".obsidian/x.md",
        ".gitattributes",
    ];
    for path in paths {
        refusals(&vault, path);
    }
    assert_eq!(vault.git_state(), before);
    assert_eq!(vault.read("../home/Diary.md"), DIARY);
}

#[test]
fn every_way_into_the_excluded_zone_gets_one_answer_whether_or_not_a_note_is_there() {
    let vault = with_secrets();
    let (before, answer) = (vault.git_state(), refusals(&vault, "Private/None.md"));
    let paths = [
        "Private/Diary.md",
        "PRIVATE/diary.md",
        "Agent/../Private/Diary.md",
        "Deep/Private/x.md",
        "Cafe\u{301}/Diary.md",
        "CAF\u{c9}/None.md",
        "Door/Diary.md",
        "door/None.md",
        "Door/Back.md",
        "Door/Away.md",
        "Peek.md",
        "Blind.md",
        "blind.md",
        "Old/Diary.md",
        "None/Diary.md",
        "Twin.md",
    ];
    for path in paths {
        assert_eq!(refusals(&vault, path), answer, "{path}");
    }
    assert_eq!(vault.git_state(), before);
}

#[test]
fn a_path_is_judged_and_shown_as_the_note_that_it_leads_to() {
    let vault = vault();
    fs::create_dir(vault.path("Agent")).unwrap();
    symlink("../Plan.md", vault.path("Agent/Alias.md")).unwrap();
    for path in ["Agent/Alias.md", "Agent/../Plan.md", "./plan.MD"] {
        let ran = vault.by_agent(&["append", path, "More."]);
        ran.queued();
        assert_eq!(ran.data()["path"], "Plan.md");
    }
    assert_eq!(vault.read("Plan.md"), PLAN);
}

#[test]
fn a_symlink_put_in_place_before_approval_is_not_written_through() {
    let vault = vault();
    let proposal = vault
        .by_agent(&[
            "propose",
            "create",
            "New/Note.md",
            "New.",
            "--reason",
            "Why.",
        ])
        .queued();
    symlink("../home", vault.path("New")).unwrap();
    assert_eq!(
        vault.by_person(&["approve", &proposal]).error(),
        "FORBIDDEN_ZONE"
    );
    assert!(!vault.path("../home/Note.md").exists());
}

#[test]
fn a_name_that_looks_like_a_glob_or_needs_quoting_means_only_itself() {
    let vault = vault();
    vault.write("Agent/a.md", "untracked\n");
    for name in ["Agent/[ab].md", "Agent/\"Zoë\" *.md"] {
        let txn = vault.by_agent(&["append", name, "Text."]).applied();
        assert_eq!(
            vault.git(&["status", "--porcelain", "-uall"]),
            "?? Agent/a.md\n"
        );
        vault.by_agent(&["undo", &txn]).applied();
        assert!(!vault.path(name).exists());
    }
}

#[test]
fn a_path_that_no_file_can_have_is_refused_when_it_is_proposed() {
    let vault = vault();
    for path in [
        "Projects/",
        ".",
        "a\nb.md",
        &format!("{}.md", "x".repeat(300)),
    ] {
        vault.refuses_agent(
            &["propose", "create", path, "New.", "--reason", "Why."],
            "INVALID_ARGS",
        );
    }
}
