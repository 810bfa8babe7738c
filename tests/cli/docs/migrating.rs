//! What the pages on agents and on migrating promise about exit codes.
#![cfg(unix)]

use std::path::Path;

use crate::ledger::MEMORY;
use crate::sandbox::{BINARY, Ran, Sandbox};

#[test]
fn the_documented_shutdown_script_gates_on_the_verdict() {
    let page = include_str!("../../../docs/agents.md");
    let script = &page[page.find("#!/bin/sh").unwrap()..];
    let script = script.split("```").next().unwrap();
    let folder = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    let cases = [
        ("", "", 0, ""),
        ("See [[Nowhere]].\n", "", 0, "degraded"),
        ("- The gate sticks.\n", "", 2, "breach"),
        ("", "profile: nonsense\n", 3, "not checked"),
    ];
    for (more, settings, code, message) in cases {
        let vault = Sandbox::with(&[
            ("MEMORY.md", &format!("{MEMORY}\n{more}")),
            (".ledger/memvet.yaml", settings),
        ]);
        let ran = Ran::of(vault.program("sh").args(["-c", script]).env("PATH", &path));
        assert_eq!(ran.code, code, "{ran:?}");
        assert!(ran.stderr.contains(message) && ran.stderr.is_empty() == message.is_empty());
    }
}

#[test]
fn check_differs_from_the_python_script_as_documented() {
    let cases = [
        ("MEMORY.md", "", 1),
        (
            "MEMORY.md",
            "- **2026-03-06** The shed is green.\n  - So is the gate.\n",
            0,
        ),
        ("MEMORY.md", "- 2026-02-30: The shed is green.\n", 2),
        ("MEMORY.md", "1. The shed is green.\n", 2),
        (
            "MEMORY.md",
            "- 2026-03-06: Ann pays Ben.\n- 2026-03-07: Ben pays Ann.\n",
            0,
        ),
        ("Plan.md", "[[memory]] [[MEMORY.md]] `[[Nowhere]]`\n", 0),
        ("Plan.md", "[[MEMORY#Nowhere]]\n", 1),
        ("Plan.md", "[a](Nowhere.md)\n", 1),
        ("01_Daily/photo.png", "x", 0),
        ("01_Daily/2026-02-30.md", "x", 1),
    ];
    for (file, text, code) in cases {
        let vault = Sandbox::with(&[("MEMORY.md", MEMORY), (file, text)]);
        assert_eq!(vault.run(&["check"]).code, code, "{file}: {text}");
    }
}
