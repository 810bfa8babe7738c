//! `doctor` finds each fault of a set-up, and what it advises mends it.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::hosts::{EVERYTHING, copy_of_memvet, tree};
use crate::guard::git_hook::script;
use crate::ledger::{FILES, vault};
use crate::sandbox::{Ran, Sandbox};

/// The checks that warn or fail, each as `name status`. All of them say what to do.
#[track_caller]
fn faults_in(ran: &Ran) -> Vec<String> {
    let data = ran.data();
    let checks = data["checks"].as_array().unwrap().iter();
    let brief = |check: &Value| {
        assert!(check["remediation"].is_string(), "{check}");
        format!("{} {}", check["name"], check["status"]).replace('"', "")
    };
    let bad = checks.filter(|check| check["status"] == "warn" || check["status"] == "fail");
    let faults: Vec<String> = bad.map(brief).collect();
    assert_eq!(
        ran.code,
        i32::from(faults.iter().any(|f| f.ends_with("fail")))
    );
    faults
}

#[track_caller]
fn faults(vault: &Sandbox) -> Vec<String> {
    faults_in(&vault.run(&["doctor", "--json"]))
}

fn check(vault: &Sandbox, name: &str) -> Value {
    let data = vault.run(&["doctor", "--json"]).data();
    let mut checks = data["checks"].as_array().unwrap().iter();
    checks.find(|check| check["name"] == name).unwrap().clone()
}

#[track_caller]
fn assert_sound(vault: &Sandbox) {
    let ran = vault.run(&["doctor", "--strict"]);
    assert_eq!(ran.code, 0, "{}", ran.stdout);
}

#[test]
fn a_sound_vault_passes_and_nothing_is_written() {
    for vault in [vault(), Sandbox::with(&FILES)] {
        let before = tree(&vault.path(".."));
        assert_sound(&vault);
        assert_eq!(tree(&vault.path("..")), before);
        assert_eq!(check(&vault, "snapshot")["status"], "info");
        vault.run(&["snapshot", "--json"]).data();
        assert_eq!(check(&vault, "snapshot")["status"], "ok");
    }
}

#[test]
fn git_that_is_missing_or_too_old_fails_alone() {
    let vault = vault();
    let with_path = || {
        let mut doctor = vault.command(&["doctor", "--json"]);
        Ran::of(doctor.env("PATH", vault.path("../home/bin")))
    };
    assert_eq!(faults_in(&with_path()), ["git fail"]);
    script(
        &vault,
        "../home/bin/old",
        "#!/bin/sh\necho git version 2.9.5\n",
    );
    // A file that this process had open for writing may be busy in another test's child.
    Ran::of(
        vault
            .program("cp")
            .args(["../home/bin/old", "../home/bin/git"]),
    );
    assert_eq!(faults_in(&with_path()), ["git fail"]);
    assert!(with_path().stdout.contains("git 2.9.5 is too old"));
}

#[test]
fn invalid_settings_fail_and_what_depends_on_them_is_skipped() {
    for file in ["memvet.yaml", "permissions.yaml", "config.json"] {
        let vault = vault();
        vault.write(&format!(".ledger/{file}"), "{[");
        assert_eq!(faults(&vault), ["settings fail"]);
        assert_eq!(check(&vault, "private-folders")["status"], "skipped");
    }
}

#[test]
fn a_git_hook_that_is_missing_or_off_warns_and_fails_only_when_strict() {
    let vault = Sandbox::committed(&FILES);
    assert_eq!(faults(&vault), ["git-hook warn"]);
    assert_eq!(vault.run(&["doctor", "--strict"]).code, 1);
    vault.run(&["setup", "--git-hook", "--json"]).data();
    assert_sound(&vault);
    let hook = vault.path(".git/hooks/pre-commit");
    fs::set_permissions(hook, Permissions::from_mode(0o644)).unwrap();
    assert_eq!(faults(&vault), ["git-hook warn"]);
}

#[test]
fn hooks_and_servers_whose_binary_is_gone_fail_until_setup_runs_again() {
    let vault = vault();
    let copy = copy_of_memvet(&vault, "../home/Jo's tools/memvet");
    Ran::of(vault.program(&copy).args(EVERYTHING).arg("--git-hook")).data();
    assert_sound(&vault);
    fs::remove_file(&copy).unwrap();
    let found = faults(&vault);
    // The git hook falls back on a memvet on `PATH`, and then only warns.
    assert!(found[0].starts_with("git-hook"));
    assert_eq!(found[1..], ["host-hooks fail", "mcp fail"]);
    for name in ["host-hooks", "mcp"] {
        let detail = check(&vault, name)["detail"].as_str().unwrap().to_owned();
        assert_eq!(
            detail.matches("memvet, which is missing").count(),
            4,
            "{detail}"
        );
    }
    Ran::of(vault.command(&EVERYTHING).arg("--git-hook")).data();
    assert_sound(&vault);
}

#[test]
fn a_host_that_lacks_one_hook_or_has_broken_settings_is_found() {
    let (vault, file) = (vault(), ".claude/settings.json");
    vault.run(&EVERYTHING).data();
    vault.write(file, vault.read(file).replace("\"Stop\"", "\"Other\""));
    assert_eq!(faults(&vault), ["host-hooks warn"]);
    vault.write(file, vault.read(file) + ",");
    assert_eq!(faults(&vault), ["host-hooks fail"]);
}

#[test]
fn a_git_lock_warns_and_fails_once_it_is_old() {
    for lock in [".git/index.lock", ".git/refs/heads/main.lock"] {
        let vault = vault();
        let file = File::create(vault.path(lock)).unwrap();
        assert_eq!(faults(&vault), ["git-lock warn"]);
        file.set_modified(SystemTime::now() - Duration::from_secs(3600))
            .unwrap();
        assert_eq!(faults(&vault), ["git-lock fail"]);
        assert!(
            check(&vault, "git-lock")["remediation"]
                .to_string()
                .contains(lock)
        );
    }
}

#[test]
fn a_crash_record_fails_unless_a_writer_holds_the_lock() {
    let vault = vault();
    let record = "{\"version\":1,\"owner\":\"memvet\",\"commit\":null,\"files\":[]}\n";
    vault.write(".ledger/run/crash", record);
    assert_eq!(faults(&vault), ["transaction fail"]);
    let lock = File::open(vault.path(".ledger/run/lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(check(&vault, "transaction")["status"], "info");
    lock.unlock().unwrap();
    vault.by_agent(&["sweep"]).data();
    assert_sound(&vault);
}

#[test]
fn held_writes_warn_until_they_are_swept() {
    let vault = vault();
    vault.git(&["bisect", "start"]);
    vault.by_agent(&["add", "Mow on Fridays."]).queued();
    vault.git(&["bisect", "reset"]);
    assert_eq!(faults(&vault), ["held-writes warn"]);
    vault.by_agent(&["sweep"]).data();
    assert_sound(&vault);
}

#[test]
fn a_private_folder_must_be_excluded_and_nothing_excluded_is_named() {
    let (vault, zones) = (vault(), ".ledger/permissions.yaml");
    vault.write("Work/Private/Salary.md", "x");
    vault.write("Hidden/Clinic/Private/Results.md", "x");
    assert_sound(&vault);
    vault.write(
        zones,
        vault.read(zones).replace("**/Private/**", "Hidden/**"),
    );
    assert_eq!(faults(&vault), ["private-folders fail"]);
    assert_eq!(
        check(&vault, "private-folders")["detail"],
        "agents can read Work/Private"
    );
}

#[test]
fn a_repository_in_a_synced_folder_warns() {
    let cases = [
        ("Dropbox (Acme)", "", Some("Dropbox")),
        ("box", ".dropbox", Some("Dropbox")),
        (
            "Library/Mobile Documents/iCloud~md~obsidian",
            "",
            Some("iCloud"),
        ),
        ("OneDrive - Acme", "", Some("OneDrive")),
        (
            "Library/CloudStorage/GoogleDrive-jo/My Drive",
            "",
            Some("Google Drive"),
        ),
        ("Sync", ".stfolder/mark", Some("Syncthing")),
        ("cloud", ".sync_4f2a.db", Some("Nextcloud")),
        ("jo", ".dropbox/info.json", None),
        ("Dropbox-client", ".sync_notes", None),
    ];
    for (folder, marker, service) in cases {
        let sandbox = Sandbox::with(&[]);
        let notes = format!("{folder}/notes");
        sandbox.git(&["init", "--quiet", &notes]);
        if !marker.is_empty() {
            sandbox.write(&format!("{folder}/{marker}"), "");
        }
        let ran = sandbox.run(&["doctor", "--json", "-C", &notes]);
        let warned = faults_in(&ran).contains(&"cloud-sync warn".to_owned());
        assert_eq!(warned, service.is_some(), "{folder}");
        assert!(service.is_none_or(|name| ran.stdout.contains(&format!("synced by {name}"))));
    }
}

#[test]
fn sync_copies_under_git_and_the_ledger_warn() {
    for copy in [
        ".git/index 2",
        ".git/config (Jo's conflicted copy 2026-03-06)",
        ".ledger/config (1).json",
        ".ledger/conflicts/a.sync-conflict-20260306-101500-ABC.json",
    ] {
        let vault = vault();
        vault.write(copy, "");
        assert_eq!(faults(&vault), ["sync-copies warn"], "{copy}");
    }
}

#[test]
fn an_external_history_is_safe_from_sync_and_is_missed_when_it_is_gone() {
    let vault = Sandbox::with(&[FILES[0], (".stfolder/mark", "")]);
    vault.by_person(&["init", "--external-history"]).data();
    assert_sound(&vault);
    fs::remove_dir_all(vault.path("../home")).unwrap();
    assert_eq!(faults(&vault), ["history warn"]);
    vault.by_person(&["init", "--external-history"]).data();
    assert_sound(&vault);
}

#[test]
fn hooks_that_the_host_has_turned_off_are_found() {
    let vault = vault();
    vault.run(&["setup", "--host", "claude", "--json"]).data();
    assert_eq!(check(&vault, "host-hooks")["status"], "ok");
    vault.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    assert_eq!(check(&vault, "host-hooks")["status"], "warn");
}

#[test]
fn hooks_that_a_host_will_not_load_from_a_subfolder_warn_until_the_user_has_them() {
    let vault = vault();
    vault.write("src/main.rs", "");
    vault.run(&["setup", "--host", "claude", "--json"]).data();
    let from_below = || {
        Ran::of(
            vault
                .command(&["doctor", "--json"])
                .current_dir(vault.path("src")),
        )
    };
    assert_eq!(faults_in(&from_below()), ["host-hooks warn"]);
    assert!(from_below().stdout.contains("--user"));
    vault
        .run(&["setup", "--user", "--host", "claude", "--json"])
        .data();
    assert_eq!(faults_in(&from_below()), [""; 0]);
}

#[test]
fn a_host_that_does_not_trust_what_is_installed_warns() {
    let vault = vault();
    let root = vault.path("");
    let said = || check(&vault, "host-hooks")["detail"].to_string();
    vault
        .run(&["setup", "--user", "--host", "gemini", "--json"])
        .data();
    assert_eq!(faults(&vault), ["host-hooks warn", "mcp warn"]);
    assert!(said().contains("Gemini CLI does not trust this folder"));
    let trusted = serde_json::json!({root.to_str().unwrap(): "TRUST_FOLDER"});
    vault.write("../home/.gemini/trustedFolders.json", trusted.to_string());
    assert_sound(&vault);

    vault.write("../home/.codex/config.toml", "");
    vault.run(&["setup", "--host", "codex", "--json"]).data();
    assert_eq!(faults(&vault), ["host-hooks warn"]);
    assert!(said().contains("Codex does not trust this project"));
    let trusted = format!("[projects.{root:?}]\ntrust_level = \"trusted\"\n");
    vault.write("../home/.codex/config.toml", trusted);
    assert!(said().contains("skips, SessionStart, PreToolUse, Stop, SessionEnd"));
}

#[test]
fn a_plugin_counts_as_set_up_if_memvet_is_on_path() {
    let vault = vault();
    let enabled = r#"{"enabledPlugins": {"memvet@memvet": true}}"#;
    vault.write("../home/.claude/settings.json", enabled);
    assert_eq!(faults(&vault), ["host-hooks fail", "mcp fail"]);
    let ran = vault.on_path(&["doctor", "--strict"]);
    assert!(
        ran.code == 0 && ran.stdout.contains("by the plugin"),
        "{ran:?}"
    );
}

#[test]
fn a_vault_in_a_subfolder_warns_until_a_hook_names_it() {
    let vault = Sandbox::committed(&[("notes/MEMORY.md", "# Memory\n")]);
    vault
        .run(&["setup", "--user", "--host", "claude", "--json"])
        .data();
    let in_notes = |words: &[&str]| {
        Ran::of(
            vault
                .command(words)
                .arg("--json")
                .current_dir(vault.path("notes")),
        )
    };
    assert!(faults_in(&in_notes(&["doctor"])).contains(&"host-hooks warn".to_owned()));
    in_notes(&["setup", "--host", "claude"]).data();
    assert!(!faults_in(&in_notes(&["doctor"])).contains(&"host-hooks warn".to_owned()));
}

#[test]
fn what_is_turned_off_or_not_setups_to_mend_is_named() {
    let vault = vault();
    vault
        .run(&[
            "setup", "--user", "--host", "cline", "--host", "claude", "--json",
        ])
        .data();
    let script = vault.path("../home/Documents/Cline/Hooks/PreToolUse");
    fs::set_permissions(script, Permissions::from_mode(0o644)).unwrap();
    let mut state = super::hosts::settings(&vault, "../home/.claude.json");
    let root = fs::canonicalize(vault.path("")).unwrap();
    state["projects"][root.to_str().unwrap()]["disabledMcpServers"] = ["memvet"].into();
    vault.write("../home/.claude.json", state.to_string());
    assert_eq!(faults(&vault), ["host-hooks fail", "mcp warn"]);
    vault
        .run(&["setup", "--user", "--host", "cline", "--json"])
        .data();
    assert_eq!(faults(&vault), ["mcp warn"]);

    let server = r#"{"mcp": {"memvet": {"command": ["/gone/memvet", "mcp"]}}}"#;
    vault.write("opencode.jsonc", server);
    let step = check(&vault, "mcp")["remediation"].to_string();
    assert!(step.contains("correct that in opencode.jsonc"), "{step}");
    vault.write("opencode.jsonc", format!("// Mine.\n{server}"));
    assert_eq!(faults(&vault), ["mcp warn"]);
}
