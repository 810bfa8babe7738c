//! A project with no memory of its own takes a host's memory of it for its vault.

use std::fs;

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

const FACT: &str = "- The staging database listens on port 5433.\n";
const RULES: (&str, &str) = ("CLAUDE.md", "# Rules\n\nRun the tests before a commit.\n");

pub fn real(sandbox: &Sandbox, path: &str) -> String {
    let path = dunce::canonicalize(sandbox.path(path)).unwrap();
    path.to_str().unwrap().to_owned()
}

/// Gives Claude Code a memory of the sandbox's project, and returns its folder.
pub fn claudes(project: &Sandbox, text: &str) -> String {
    let name = real(project, "").replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = format!("../home/.claude/projects/{name}/memory");
    project.write(&format!("{folder}/MEMORY.md"), text);
    folder
}

fn run_in(sandbox: &Sandbox, folder: &str, arguments: &[&str]) -> Ran {
    fs::create_dir_all(sandbox.path(folder)).unwrap();
    Ran::of(sandbox.command(arguments).current_dir(sandbox.path(folder)))
}

/// The host's memory that is the vault in `folder`, if one is.
fn adopted(sandbox: &Sandbox, folder: &str) -> Option<String> {
    let reply = run_in(sandbox, folder, &["check", "--json"]).json();
    reply["hostMemory"]["root"].as_str().map(str::to_owned)
}

fn set_folder(project: &Sandbox, settings: &str, folder: &str) {
    // With a BOM, as Notepad saves it.
    project.write(
        settings,
        format!("\u{feff}{}", json!({"autoMemoryDirectory": folder})),
    );
}

#[test]
fn a_page_on_memory_and_a_folder_yet_to_be_made_start_no_second_memory() {
    let project = Sandbox::committed(&[RULES, ("src/memory.md", "# The allocator\n")]);
    let root = real(&project, &claudes(&project, FACT));
    assert_eq!(adopted(&project, "src"), Some(root));
    assert_eq!(project.run(&["check", "."]).code, 0);
    set_folder(&project, ".claude/settings.local.json", "~/later");
    let ran = project.run(&["add", "Dogs ride on deck.", "--json"]);
    assert_eq!(ran.error(), "VAULT_NOT_FOUND");
    assert!(ran.stdout.contains("later") && !project.path("MEMORY.md").exists());
}

#[test]
fn check_add_and_recall_use_it_say_so_and_create_nothing_in_the_project() {
    let project = Sandbox::committed(&[RULES, ("AGENTS.md", "Be brief.\n")]);
    let folder = claudes(&project, FACT);
    let root = real(&project, &folder);
    let first = format!("vault: Claude Code's memory of this project, {root}\n");
    for (arguments, said) in [
        (&["check"][..], "profile claude"),
        (&["add", "Releases go out on Tuesdays."], "applied"),
        (&["recall", "staging database"], "5433"),
        (&["brief"], "healthy"),
        (&["snapshot"], "took"),
        (&["doctor"], "profile claude"),
    ] {
        let ran = run_in(&project, "src", arguments);
        assert!(ran.code == 0 && ran.stdout.starts_with(&first), "{ran:?}");
        assert!(ran.stdout.contains(said), "{ran:?}");
    }
    let memory = project.read(&format!("{folder}/MEMORY.md"));
    assert_eq!(memory, format!("{FACT}- Releases go out on Tuesdays.\n"));
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");

    let read = project.run(&["read", "MEMORY.md"]);
    assert_eq!((read.stdout, read.stderr), (memory, first));
    let reply = project.run(&["status", "--json"]).json();
    assert_eq!(reply["hostMemory"], json!({"host": "claude", "root": root}));
    assert!(!project.run(&["explain"]).stdout.contains("vault: "));
    let named = project.run(&["check", ".", "--json"]);
    assert!(named.json()["hostMemory"].is_null());
    assert_eq!(named.data()["others"][0]["root"], root);
}

#[test]
fn the_server_uses_it_and_names_nothing_outside_it() {
    let project = Sandbox::with(&[RULES, ("agents/a/MEMORY.md", FACT)]);
    let folder = claudes(&project, FACT);
    let call = |name: &str, arguments| {
        let params = json!({"name": name, "arguments": arguments});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let ran = project.feed(&mut project.command(&["mcp"]), request.to_string());
        ran.json()["result"]["structuredContent"].take()
    };
    let added = call("memory_add", json!({"text": "Tabs are four wide."}));
    assert_eq!(added["hostMemory"]["host"], "claude");
    assert!(
        project
            .read(&format!("{folder}/MEMORY.md"))
            .contains("Tabs")
    );
    assert!(!project.path("MEMORY.md").exists());
    let report = call("memory_check", json!({}));
    assert!(
        report["entries"] == 2 && report["others"].is_null(),
        "{report}"
    );
    let typed = project.run(&["check"]).stdout;
    assert!(typed.contains("run `memvet check agents/a`"), "{typed}");
}

#[test]
fn it_is_found_from_a_linked_work_tree_and_below_a_project_without_git() {
    let project = Sandbox::committed(&[RULES]);
    project.git(&["worktree", "add", "--quiet", "../side"]);
    let root = real(&project, &claudes(&project, FACT));
    assert_eq!(adopted(&project, "../side/src"), Some(root));

    let project = Sandbox::with(&[]);
    let root = Some(real(&project, &claudes(&project, FACT)));
    assert_eq!(adopted(&project, ""), root);
    assert_eq!(adopted(&project, "unrelated"), None);
    project.write(RULES.0, RULES.1);
    assert_eq!(adopted(&project, "src"), root);
}

#[test]
fn geminis_serves_where_claudes_is_absent_or_empty() {
    let project = Sandbox::committed(&[RULES]);
    let registry = json!({"projects": {real(&project, ""): "shop"}});
    project.write("../home/.gemini/projects.json", registry.to_string());
    project.write("../home/.gemini/tmp/shop/memory/MEMORY.md", FACT);
    let geminis = real(&project, "../home/.gemini/tmp/shop/memory");
    let ran = run_in(&project, "src", &["check"]);
    assert!(
        ran.code == 0 && ran.stdout.starts_with("vault: Gemini CLI's"),
        "{ran:?}"
    );

    let folder = claudes(&project, FACT);
    assert_eq!(adopted(&project, ""), Some(real(&project, &folder)));
    assert_eq!(
        project.run(&["check", "--json"]).data()["others"][0]["root"],
        geminis
    );
    fs::remove_file(project.path(&format!("{folder}/MEMORY.md"))).unwrap();
    assert_eq!(adopted(&project, ""), Some(geminis));
}

#[test]
fn local_settings_beat_shared_ones_which_beat_the_users() {
    let project = Sandbox::committed(&[RULES]);
    claudes(&project, FACT);
    for (settings, name) in [
        ("../home/.claude/settings.json", "user"),
        (".claude/settings.json", "shared"),
        (".claude/settings.local.json", "local"),
    ] {
        project.write(&format!("../home/{name}/MEMORY.md"), FACT);
        set_folder(&project, settings, &format!("~/{name}"));
        let ran = run_in(&project, "src", &["check", "--json"]);
        let root = real(&project, &format!("../home/{name}"));
        assert_eq!(ran.json()["hostMemory"]["root"], root);
        assert_eq!(ran.data()["profile"], "claude");
    }
}

#[test]
fn committed_settings_cannot_name_a_folder_that_is_no_memory() {
    for settings in [".claude/settings.json", ".claude/settings.local.json"] {
        let project = Sandbox::committed(&[RULES]);
        let usual = real(&project, &claudes(&project, FACT));
        project.write("../home/papers/letter.md", "Dear all.\n");
        set_folder(&project, settings, "~/papers");
        let is_own = settings.contains("local");
        assert_eq!(adopted(&project, "") == Some(usual.clone()), !is_own);
        project.commit("Share the settings");
        assert_eq!(adopted(&project, ""), Some(usual));
        assert_eq!(project.run(&["add", "Tabs are four wide."]).code, 0);
        assert!(!project.path("../home/papers/MEMORY.md").exists());
    }
}

#[test]
fn a_project_with_memory_or_settings_of_its_own_keeps_them() {
    for own in [
        ("memory/MEMORY.md", FACT),
        ("memory/2026-03-06.md", "Rain.\n"),
        (".ledger/memvet.yaml", "version: 1\n"),
        (".obsidian/app.json", "{}"),
    ] {
        let project = Sandbox::with(&[RULES, own]);
        claudes(&project, FACT);
        assert_eq!(adopted(&project, ""), None, "{own:?}");
    }
}

#[test]
fn deleting_its_own_memory_does_not_switch_a_projects_vault() {
    let own = ("MEMORY.md", "- 2026-03-06: The shed is green.\n");
    let (in_git, copied, written) = (
        Sandbox::committed(&[RULES, own]),
        Sandbox::with(&[RULES, own]),
        Sandbox::with(&[RULES, own]),
    );
    copied.run(&["snapshot", "--json"]).data();
    written.run(&["add", "The pump is solar.", "--json"]).data();
    for project in [&in_git, &copied, &written] {
        claudes(project, FACT);
        fs::remove_file(project.path(own.0)).unwrap();
        assert_eq!(adopted(project, "src"), None);
    }
    copied.run(&["restore", "--json"]).data();
    assert_eq!(copied.read(own.0), own.1);
    in_git.commit("Drop the memory");
    assert_eq!(adopted(&in_git, ""), None);
    in_git.commit("Go on without it");
    assert!(adopted(&in_git, "").is_some());
}

#[test]
fn a_snapshot_of_instruction_files_is_no_memory_of_its_own() {
    let project = Sandbox::committed(&[RULES]);
    project.run(&["snapshot", "--json"]).data();
    claudes(&project, FACT);
    assert!(adopted(&project, "").is_some());
}

#[test]
fn restore_brings_back_the_hosts_whole_folder() {
    let project = Sandbox::with(&[RULES]);
    let folder = claudes(&project, FACT);
    project.run(&["snapshot", "--json"]).data();
    fs::remove_dir_all(project.path(&folder)).unwrap();
    let refused = project.run(&["add", "Tabs are four wide."]);
    assert!(
        refused.code == 3 && refused.stderr.contains("memvet restore"),
        "{refused:?}"
    );
    assert_eq!(project.run(&["guard", "--worktree"]).code, 1);
    project.run(&["restore", "--json"]).data();
    assert_eq!(project.read(&format!("{folder}/MEMORY.md")), FACT);
}

#[test]
fn setup_and_the_guard_of_commits_stay_with_the_project() {
    let entries = "- 2026-03-06: The shed is green.\n- 2026-03-07: The pump is solar.\n";
    let project = Sandbox::committed(&[
        RULES,
        ("bot/MEMORY.md", entries),
        ("bot/.ledger/memvet.yaml", "version: 1\n"),
    ]);
    let folder = claudes(&project, FACT);
    let set_up = ["setup", "--git-hook", "--host", "claude", "--mcp", "--json"];
    project.run(&set_up).data();
    assert!(project.path(".git/hooks/pre-commit").exists());
    for file in [".claude/settings.json", ".mcp.json"] {
        assert!(!project.read(file).contains("--vault"));
    }
    assert_eq!(fs::read_dir(project.path(&folder)).unwrap().count(), 1);

    project.git(&["rm", "--quiet", "bot/MEMORY.md"]);
    let refused = project.run(&["guard"]);
    assert!(
        refused.code == 1 && !refused.stdout.contains("vault: "),
        "{refused:?}"
    );
    assert!(
        refused.stdout.contains("memvet -C ./bot restore"),
        "{refused:?}"
    );
}

#[test]
fn init_gives_the_hosts_memory_a_ledger_and_no_starter() {
    let project = Sandbox::committed(&[RULES]);
    let folder = claudes(&project, FACT);
    fs::remove_file(project.path(&format!("{folder}/MEMORY.md"))).unwrap();
    let data = project.run(&["init", "--yes", "--json"]).data();
    assert_eq!(data["vault"], real(&project, &folder));
    assert!(!project.path(&format!("{folder}/01_Daily")).exists());
    let added = project
        .run(&["add", "Tabs are four wide.", "--json"])
        .data();
    assert_eq!(added["status"], "applied");
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
    project.run(&["init", ".", "--yes", "--json"]).data();
    assert_eq!(adopted(&project, ""), None);
}
