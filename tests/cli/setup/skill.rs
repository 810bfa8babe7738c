//! The skill teaches the commands that work in its vault.
#![cfg(unix)]

use crate::hook::MEMORY;
use crate::sandbox::{Ran, Sandbox, path_with_binary};

/// Runs each command that the skill shows, in its order, and gives their first words.
#[track_caller]
fn follow_the_skill(vault: &Sandbox) -> Vec<String> {
    vault
        .on_path(&["setup", "--host", "claude", "--json"])
        .data();
    let skill = vault.read(".claude/skills/memvet/SKILL.md");
    let shown = skill.split('`').filter(|it| it.starts_with("memvet "));
    let (mut taught, mut id) = (Vec::new(), String::new());
    for command in shown.filter(|it| !it.contains("TXN") && *it != "memvet setup") {
        let line = command
            .replace("PATH:LINE", "MEMORY.md:3")
            .replace("SOME WORDS", "2026")
            .replace("PATH", "Plan.md")
            .replace("\"OLD\"", "Herons")
            .replace("\"FACT\" --entity", "'Plan A is on.' --entity")
            .replace(" ID", &format!(" {id}"));
        let mut shell = vault.program("sh");
        shell.env("PATH", path_with_binary()).env("OPENCODE", "1");
        let ran = Ran::of(shell.args(["-c", &format!("{line} --json")]));
        let data = ran.data();
        id = data["id"]
            .as_str()
            .filter(|it| it.starts_with("mem"))
            .map_or(id, str::to_owned);
        taught.extend(command.split(' ').nth(1).map(str::to_owned));
    }
    taught
}

#[test]
fn every_command_that_it_shows_works_with_a_ledger_and_without() {
    let files = [("MEMORY.md", MEMORY), ("Plan.md", "Plan A\n")];
    let plain = follow_the_skill(&Sandbox::committed(&files));
    let with_ledger = follow_the_skill(&Sandbox::initialised(&files));
    let teaches = |taught: &[String], command| taught.iter().any(|it| it == command);
    assert!(teaches(&plain, "add") && teaches(&with_ledger, "add"));
    for command in ["remember", "propose", "revise", "retire"] {
        assert!(teaches(&with_ledger, command) && !teaches(&plain, command));
    }
}

#[test]
fn an_entry_that_is_archived_by_hand_is_no_loss() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    let (host, entry) = (vault.host("claude"), "- 2026-04-02: Herons come at dawn.\n");
    host.start();
    for (file, text) in [
        ("MEMORY-Archive.md", entry),
        ("MEMORY.md", &MEMORY.replace(entry, "")),
    ] {
        assert_eq!(host.write(file, text), None);
        vault.write(file, text);
    }
    assert_eq!(host.stop(false), None);
}
