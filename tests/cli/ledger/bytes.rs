//! A write changes the bytes that it is about, and no others.

use super::{JUNE, MEMORY};
use crate::sandbox::Sandbox;

const FRONT: &str = "\u{feff}---\n# kept by hand\nzip: 01234\nversion: 1.10   # as text\n---\n";

/// With a BOM, YAML that a serialiser would spoil, CRLF, and no final newline.
fn awkward(text: &str) -> String {
    format!("{FRONT}{}", text.trim_end()).replace('\n', "\r\n")
}

#[test]
fn bom_line_ends_and_yaml_survive_every_write_and_its_undo() {
    for autocrlf in ["false", "true", "input"] {
        let (memory, plan) = (awkward(MEMORY), awkward("Dig\nin May."));
        let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
        vault.git(&["config", "core.autocrlf", autocrlf]);
        vault.write("MEMORY.md", &memory);
        vault.write("Plan.md", &plan);
        vault.commit("Awkward");
        let approved = |command: &[&str]| {
            vault
                .by_person(&["approve", &vault.by_agent(command).queued()])
                .applied()
        };
        let txns = [
            vault
                .by_agent(&["add", "Mow on Fridays,\nunless it rains."])
                .applied(),
            approved(&[
                "propose",
                "replace",
                "Plan.md",
                "--old",
                "Dig\nin",
                "--new",
                "Dig\ndeep\nin",
                "--reason",
                "Fish.",
            ]),
            approved(&["append", "Plan.md", "Rest.\nSwim.\n"]),
        ];
        assert_eq!(
            vault.read("MEMORY.md"),
            format!("{memory}\r\n- 2026-12-01: Mow on Fridays,\r\n  unless it rains.")
        );
        assert_eq!(
            vault.read("Plan.md"),
            awkward("Dig\ndeep\nin May.\nRest.\nSwim.")
        );
        for txn in txns {
            vault.by_person(&["undo", &txn]).applied();
        }
        assert_eq!(
            [vault.read("MEMORY.md"), vault.read("Plan.md")],
            [memory, plan],
            "{autocrlf}"
        );
        vault.assert_nothing_left_over();
        assert_eq!(vault.git(&["log", "--oneline", "--grep=uncommitted"]), "");
    }
}

#[test]
fn mixed_line_ends_stay_as_they_are() {
    let mixed = "one\r\ntwo\nin May\r\nfour\n";
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Plan.md", mixed)]);
    let txn = vault
        .by_person(&["approve", &vault.by_agent(&JUNE).queued()])
        .applied();
    assert_eq!(vault.read("Plan.md"), mixed.replace("May", "June"));
    vault.write("Plan.md", vault.read("Plan.md") + "five\n");
    vault.by_person(&["undo", &txn]).applied();
    assert_eq!(vault.read("Plan.md"), format!("{mixed}five\n"));
}

#[cfg(unix)]
#[test]
fn a_files_mode_survives_every_write_and_its_undo() {
    use std::os::unix::fs::PermissionsExt;
    let vault = crate::ledger::vault();
    let modes = [("MEMORY.md", 0o600), ("Plan.md", 0o755)];
    for (file, mode) in modes {
        std::fs::set_permissions(vault.path(file), PermissionsExt::from_mode(mode)).unwrap();
    }
    vault.commit("Modes");
    vault.by_agent(&["add", "Mow on Fridays."]).applied();
    vault
        .by_person(&["approve", &vault.by_agent(&JUNE).queued()])
        .applied();
    vault
        .by_person(&["undo", "session:scribe-2026-12-01"])
        .applied();
    let delete = vault
        .by_agent(&["propose", "delete", "Plan.md", "--reason", "Old."])
        .queued();
    vault
        .by_person(&["undo", &vault.by_person(&["approve", &delete]).applied()])
        .applied();
    for (file, mode) in modes {
        assert_eq!(
            vault.path(file).metadata().unwrap().permissions().mode() & 0o700,
            mode & 0o700
        );
    }
    assert_eq!(
        vault
            .path("MEMORY.md")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    assert_eq!(vault.git(&["diff", "--summary", ":/Modes", "HEAD"]), "");
    vault.assert_nothing_left_over();
}

#[test]
fn a_note_in_another_encoding_is_not_spliced() {
    let vault = crate::ledger::vault();
    vault.write("Agent/Old.md", b"caf\xe9\n");
    vault.refuses_agent(&["append", "Agent/Old.md", "More."], "NOT_TEXT");
}
