//! `setup --user`, and the plugins that bring the same files.
#![cfg(unix)]

use std::fs;

use serde_json::{Value, json};

use super::hosts::{settings, steps, tree};
use crate::contract::assert_current;
use crate::ledger::FILES;
use crate::mcp::Server;
use crate::sandbox::{Ran, Sandbox};

const HERMES: &str = "../home/.hermes/config.yaml";

fn set_up(vault: &Sandbox, host: &str) -> Ran {
    vault.on_path(&["setup", "--user", "--host", host, "--json"])
}

/// The home folder, without what memvet keeps for itself.
fn home(vault: &Sandbox) -> Vec<String> {
    let mut all = tree(&vault.path("../home"));
    all.retain(|path, _| !path.starts_with(vault.path("../home/.local")));
    Vec::from_iter(all.iter().map(|it| format!("{it:?}")))
}

#[test]
fn with_no_host_named_it_offers_those_that_it_finds() {
    let vault = Sandbox::with(&[("../home/.codex/config.toml", "model = \"m\"\n")]);
    // The tester's own hosts are on their `PATH`.
    let run = |flags: &[&str]| {
        let mut setup = vault.command(&["setup", "--user", "--json"]);
        Ran::of(setup.args(flags).env("PATH", vault.path("nowhere")))
    };
    let before = home(&vault);
    assert_eq!(
        steps(&run(&[])),
        ["hooks planned", "mcp planned", "skill planned"]
    );
    assert_eq!(home(&vault), before);
    run(&["--yes"]).data();
    assert!(vault.read("../home/.codex/hooks.json").contains("--user"));
    assert!(!vault.path("../home/.claude").exists());

    fs::remove_dir_all(vault.path("../home/.codex")).unwrap();
    assert!(run(&["--yes"]).stdout.contains("no agent host was found"));
}

#[test]
fn every_host_is_set_up_once_and_given_back_whole() {
    let theirs = [
        ("../home/.claude.json", "{\n  \"numStartups\": 7\n}\n"),
        ("../home/.config/opencode/opencode.json", "{\"mcp\": {}}"),
        (HERMES, "# Mine.\nmodel: small\n"),
    ];
    let hosts = "claude codex gemini cursor opencode copilot hermes openclaw cline";
    for host in hosts.split(' ') {
        let vault = Sandbox::with(&[&FILES[..], &theirs].concat());
        let (before, project) = (home(&vault), tree(&vault.path("")));
        let first = steps(&set_up(&vault, host));
        for proof in ["hooks verified", "mcp verified", "skill created"] {
            assert!(first.contains(&proof.to_owned()), "{host}: {first:?}");
        }
        let installed = home(&vault);
        set_up(&vault, host).data();
        assert_eq!(tree(&vault.path("")), project);
        assert_eq!(vault.on_path(&["doctor"]).code, 0, "{host}");

        vault.by_person(&["setup", "--remove"]).data();
        assert_eq!(home(&vault), installed, "{host}");
        let remove = ["setup", "--user", "--remove"];
        assert_eq!(vault.by_agent(&remove).error(), "HUMAN_REQUIRED");
        vault.by_person(&remove).data();
        assert_eq!(home(&vault), before, "{host}");
    }
}

#[test]
fn a_hosts_variable_moves_its_settings() {
    let vault = Sandbox::with(&FILES);
    let mut setup = vault.command(&["setup", "--user", "--host", "codex", "--json"]);
    Ran::of(setup.env("CODEX_HOME", vault.path("../work"))).data();
    assert!(vault.path("../work/hooks.json").exists() && !vault.path("../home/.codex").exists());
}

#[test]
fn yaml_keeps_its_comments_and_other_hooks() {
    let theirs = "# Mine.\nhooks:\n  pre_tool_call:\n    - command: chime # loud\n\n\
                  mcp_servers:\n  other: {command: x}\nmodel: small\n";
    for text in [theirs.to_owned(), theirs.replace('\n', "\r\n")] {
        let vault = Sandbox::with(&[(HERMES, &text)]);
        set_up(&vault, "hermes").data();
        let written = vault.read(HERMES);
        assert!(text.lines().all(|line| written.contains(line)), "{written}");
        assert_eq!(written.matches("hook --host hermes").count(), 5);
        assert_eq!(written.matches("pre_tool_call").count(), 1);
        vault.by_person(&["setup", "--user", "--remove"]).data();
        assert_eq!(vault.read(HERMES), text);
    }
    let vault = Sandbox::with(&[(HERMES, "hooks: {} # None yet.\n")]);
    set_up(&vault, "hermes").data();
    assert!(vault.read(HERMES).starts_with("# None yet.\nhooks:\n"));
    let vault = Sandbox::with(&[(HERMES, "hooks: [\n")]);
    assert_eq!(set_up(&vault, "hermes").code, 1);
    assert_eq!(vault.read(HERMES), "hooks: [\n");
}

#[test]
fn a_script_or_plugin_that_a_person_edited_stays() {
    let files = [
        ("cline", "../home/Documents/Cline/Hooks/PreToolUse"),
        ("opencode", "../home/.config/opencode/plugins/memvet.js"),
    ];
    for (host, file) in files {
        let vault = Sandbox::with(&FILES);
        set_up(&vault, host).data();
        let edited = vault.read(file).replacen('\n', "\n\n", 1);
        vault.write(file, &edited);
        assert!(steps(&set_up(&vault, host)).contains(&"hooks skipped".to_owned()));
        vault.by_person(&["setup", "--user", "--remove"]).data();
        assert_eq!(vault.read(file), edited);
    }
}

#[test]
fn the_users_server_starts_no_memory_in_a_project_that_has_none() {
    let project = Sandbox::committed(&[("README.md", "Hello.\n")]);
    let add =
        || Server::start(&project, &["--existing"]).call("memory_add", json!({"text": "Hi."}));
    assert_eq!(add()["error"]["code"], "VAULT_NOT_FOUND");
    assert!(!project.path("MEMORY.md").exists());
    project.write("MEMORY.md", "# Memory\n");
    add();
    assert!(project.read("MEMORY.md").contains("Hi."));
}

#[test]
fn the_plugin_and_the_extension_hold_what_setup_writes() {
    let vault = Sandbox::with(&[]);
    let pretty = |value: Value| format!("{value:#}\n").replace("--user", "--plugin");
    for (host, package) in [("claude", "claude-plugin"), ("gemini", "gemini-extension")] {
        set_up(&vault, host).data();
        let (package, home) = (format!("packaging/{package}"), format!("../home/.{host}"));
        let hooks = &settings(&vault, &format!("{home}/settings.json"))["hooks"];
        let hooks = pretty(json!({"hooks": hooks}));
        assert_current(&format!("{package}/hooks/hooks.json"), &hooks);
        let skill = vault.read(&format!("{home}/skills/memvet/SKILL.md"));
        let unsigned = skill
            .split_inclusive('\n')
            .filter(|it| !it.starts_with("<!--"));
        let file = format!("{package}/skills/memvet/SKILL.md");
        assert_current(&file, &String::from_iter(unsigned));
    }
    let servers = &settings(&vault, "../home/.claude.json")["mcpServers"];
    for manifest in [
        include_str!("../../../packaging/claude-plugin/.mcp.json"),
        include_str!("../../../packaging/gemini-extension/gemini-extension.json"),
    ] {
        let manifest: Value = serde_json::from_str(manifest).unwrap();
        assert_eq!(manifest["mcpServers"], *servers);
    }
}

#[test]
fn a_named_vault_outlasts_a_second_run_and_auto_stays_a_word() {
    let vault = Sandbox::with(&[FILES[0], ("../home/notes/MEMORY.md", "# Memory\n")]);
    for (name, written) in [("../home/notes", "'~/notes'"), ("auto", "auto")] {
        let setup = ["setup", "--user", "--host", "claude", "--vault", name];
        assert_eq!(vault.on_path(&setup).code, 0);
        let before = home(&vault);
        let hooks = vault.read("../home/.claude/settings.json");
        assert!(hooks.contains(&format!("--vault {written} ;")), "{hooks}");
        set_up(&vault, "claude").data();
        assert_eq!(home(&vault), before);
    }
}

#[test]
fn remove_keeps_what_a_dotfiles_link_leads_to_on_another_machine() {
    let vault = Sandbox::with(&[("../home/dot/claude.json", "{}\n")]);
    let link = |to, from| std::os::unix::fs::symlink(to, vault.path(from)).unwrap();
    for folder in ["../home/.claude", "../home/dot/skills"] {
        fs::create_dir(vault.path(folder)).unwrap();
    }
    link("../dot/claude.json", "../home/.claude/settings.json");
    link("../dot/skills", "../home/.claude/skills");
    let before = home(&vault);
    set_up(&vault, "claude").data();
    fs::remove_dir_all(vault.path("../home/.local")).unwrap();
    vault.by_person(&["setup", "--user", "--remove"]).data();
    assert_eq!(home(&vault), before);
}

#[test]
fn the_users_hooks_leave_a_project_with_only_instructions_alone() {
    let project = Sandbox::committed(&[("CLAUDE.md", &"Run the tests.\n".repeat(20))]);
    assert!(project.host("claude").write("CLAUDE.md", "").is_some());
    for flag in ["--user", "--plugin"] {
        let mut host = project.host("claude");
        host.arguments.push(flag);
        assert_eq!(host.start(), None);
        assert_eq!(host.write("CLAUDE.md", ""), None);
    }
    assert!(
        !project
            .path("../home/.local/share/memvet/snapshots")
            .exists()
    );
}

#[test]
fn the_skill_of_a_host_with_one_memory_names_it() {
    let vault = Sandbox::with(&[]);
    set_up(&vault, "hermes").data();
    let skill = vault.read("../home/.hermes/skills/memvet/SKILL.md");
    assert!(skill.contains("--vault ~/.hermes/memories"), "{skill}");
}
