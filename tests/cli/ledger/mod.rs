//! What the tests of the ledger share: an agent, a person, and the proof that nothing is half done.

mod add;
mod bytes;
pub mod crash;
mod daily_and_inbox;
mod git;
pub mod history;
mod model;
mod moves;
mod paths;
mod proposals;
mod review;
mod sections;
mod shown;
mod undo;
mod whole_loop;

use std::process::Command;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

pub const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n";
pub const PLAN: &str = "# Plan\n\nDig the pond in May.\nBuy the liner first.\n";
pub const FILES: [(&str, &str); 2] = [("MEMORY.md", MEMORY), ("Plan.md", PLAN)];

/// The command with which an agent proposes a later month for the pond.
pub const JUNE: [&str; 9] = [
    "propose", "replace", "Plan.md", "--old", "May", "--new", "June", "--reason", "Frost.",
];

pub fn vault() -> Sandbox {
    Sandbox::initialised(&FILES)
}

/// A made-up key of a real shape.
pub fn key() -> String {
    ["ghp", "_", "r8Kq2ZxW7mN4bV1cT6yH9jL3sD5fG0pAeUi2"].concat()
}

impl Sandbox {
    pub fn agent_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command.arg("--json").env("MEMVET_AGENT", "scribe");
        command
    }

    pub fn by_agent(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.agent_command(arguments))
    }

    pub fn by_person(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(arguments).args(["--json", "--yes"]))
    }

    /// The commit and every difference from it, staged or on disk.
    pub fn git_state(&self) -> String {
        let asked: [&[&str]; 4] = [
            &["rev-parse", "HEAD"],
            &["status", "--porcelain", "-uall"],
            &["diff"],
            &["diff", "--cached"],
        ];
        asked.map(|arguments| self.git(arguments)).concat()
    }

    #[track_caller]
    pub fn assert_nothing_left_over(&self) {
        assert_eq!(self.git(&["status", "--porcelain", "-uall"]), "");
        assert!(!self.path(".git/index.lock").exists());
        assert!(!self.path(".ledger/run/crash").exists());
    }

    /// An agent's command is refused with `code`, and changes nothing.
    #[track_caller]
    pub fn refuses_agent(&self, arguments: &[&str], code: &str) -> Ran {
        let before = self.git_state();
        let ran = self.by_agent(arguments);
        assert_eq!(ran.error(), code, "{arguments:?}: {ran:?}");
        assert_eq!(self.git_state(), before, "{arguments:?}");
        ran
    }
}

impl Ran {
    /// The id of the transaction that it applied.
    #[track_caller]
    pub fn applied(&self) -> String {
        id_of(&self.data(), "applied", "txnId")
    }

    /// The id of the proposal that it filed.
    #[track_caller]
    pub fn queued(&self) -> String {
        id_of(&self.data(), "queued", "approvalId")
    }
}

#[track_caller]
fn id_of(data: &Value, status: &str, key: &str) -> String {
    assert_eq!(data["status"], status, "{data}");
    data[key].as_str().unwrap().to_owned()
}
