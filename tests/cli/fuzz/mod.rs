//! Fuzzers for what other programs send to the real binary. They share the runner of `src/fuzz/`.

mod hook;
mod json;
mod mcp;
#[path = "../../../src/fuzz/runner.rs"]
mod runner;
#[path = "../../../src/fuzz/text.rs"]
mod text;

use crate::hook::MEMORY;
use crate::sandbox::Sandbox;

/// Stands only in the excluded zone, so it must never be shown.
const PRIVATE: &str = "zebra-crossing-1734";
const PATHS: &str = "MEMORY.md¦MEMORY.md¦Plan.md¦Agent/Notes.md¦Agent/New.md¦Private/Diary.md¦private/diary.md¦\
    .ledger/memvet.yaml¦.git/config¦../home/Outside.md¦Agent/../MEMORY.md¦Agent¦.¦*.md¦Priv*/**";

fn vault() -> Sandbox {
    Sandbox::initialised(&[
        ("MEMORY.md", MEMORY),
        ("Plan.md", "# Plan\n\nSow in May.\nReap in autumn.\n"),
        (
            "Agent/Notes.md",
            "# Notes\n\nThe [[Plan]] is on the door.\n",
        ),
        ("Private/Diary.md", PRIVATE),
    ])
}

#[track_caller]
fn assert_discreet(output: &str) {
    assert!(!output.contains("INTERNAL_ERROR"), "a panic: {output}");
    assert!(!output.contains(text::KEY_BODY), "a key is shown: {output}");
    assert!(!output.contains(PRIVATE), "a private note is shown");
}
