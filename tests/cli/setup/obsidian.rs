//! `setup --obsidian`. What the plugin does is tested in `tests/browser/`.

use serde_json::Value;

use crate::ledger::MEMORY;
use crate::sandbox::Sandbox;

const PLUGIN: &str = ".obsidian/plugins/memvet";

fn state(vault: &Sandbox, flags: &[&str]) -> Value {
    let arguments = [&["setup", "--obsidian", "--yes", "--json"], flags].concat();
    vault.run(&arguments).data()["steps"][0]["state"].take()
}

#[test]
fn it_is_installed_updated_and_taken_out_beside_other_settings() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY), (".obsidian/app.json", "{}")]);
    assert_eq!(state(&vault, &[]), "created");
    assert_eq!(state(&vault, &[]), "already");
    vault.write(&format!("{PLUGIN}/main.js"), "// An older one.");
    assert_eq!(state(&vault, &[]), "updated");
    vault.run(&["setup", "--host", "claude", "--json"]).data();
    assert_eq!(state(&vault, &["--remove"]), "removed");
    assert!(!vault.path(".obsidian/plugins").exists());
    assert!(vault.path(".obsidian/app.json").exists() && vault.path(".claude").exists());
}

#[test]
fn a_vault_inside_obsidians_is_named_by_its_folder() {
    let vault = Sandbox::with(&[
        ("Work/Agent/MEMORY.md", MEMORY),
        (".obsidian/app.json", "{}"),
    ]);
    assert_eq!(state(&vault, &["-C", "Work/Agent"]), "created");
    let data: Value = serde_json::from_str(&vault.read(&format!("{PLUGIN}/data.json"))).unwrap();
    assert_eq!(data["folder"], "Work/Agent");
}

#[test]
fn it_is_taken_out_of_the_hosts_memory_that_it_was_put_in() {
    let project = Sandbox::committed(&[("main.c", "int main;\n")]);
    let root = project
        .path("")
        .components()
        .as_path()
        .display()
        .to_string();
    let slug = root.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let memory = format!("../home/.claude/projects/{slug}/memory");
    project.write(&format!("{memory}/MEMORY.md"), MEMORY);
    assert_eq!(state(&project, &[]), "created");
    assert!(project.path(&memory).join(PLUGIN).is_dir());
    assert_eq!(state(&project, &["--remove"]), "removed");
    assert!(!project.path(&memory).join(".obsidian").exists());
}
