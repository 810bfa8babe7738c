//! An agent's shell with a read-only home and `.git`, and the writes that are held meanwhile.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use super::{Setup, dated, entries, fact};
use crate::sandbox::{BINARY, Ran, Sandbox};

impl Sandbox {
    /// Runs a shell line as an agent that can write to the vault's files, and to nothing else.
    pub fn confined(&self, line: &str) -> Ran {
        const NOBODY: u32 = 65534;
        // No permission binds root, and the build folder may be closed to anyone else.
        let is_root = self.path("..").metadata().unwrap().uid() == 0;
        self.succeeds(&format!(
            "mkdir -p ../bin && (ln -f '{BINARY}' ../bin || cp '{BINARY}' ../bin)"
        ));
        self.git(&["config", "--global", "safe.directory", "*"]);
        let mut shell = self.program("sh");
        if is_root {
            self.succeeds(&format!("chmod a+rx .. && chown -R {NOBODY} . ../home"));
            shell.uid(NOBODY);
        }
        self.succeeds("chmod -R a-w ../home && (test ! -e .git || chmod -R a-w .git)");
        let line = format!("PATH=$PWD/../bin:$PATH; {line}");
        let ran = Ran::of(shell.args(["-c", &line]).env("MEMVET_AGENT", "scribe"));
        self.succeeds("chmod -R u+w . ../home");
        if is_root {
            self.succeeds("chown -R 0 . ../home");
        }
        ran
    }
}

#[test]
fn an_overwrite_is_blocked_and_the_advised_command_repairs_it_in_the_sandbox() {
    for setup in Setup::ALL {
        let vault = setup.vault(&[
            ("MEMORY.md", &dated(0..4)),
            ("01_Daily/2026-03-06.md", "Rain.\n"),
        ]);
        let host = vault.host("codex");
        host.start();
        vault.adds(4);
        vault.confined(&format!(
            "rm -r 01_Daily; printf %s '{}' > MEMORY.md",
            entries(5..6)
        ));
        let reason = host.stop(false).unwrap();
        let advised = reason
            .lines()
            .find(|line| line.starts_with("  memvet restore"));
        let ran = vault.confined(&format!("{} && memvet guard --worktree", advised.unwrap()));
        assert_eq!(ran.code, 0, "{setup:?} {ran:?}");
        vault.assert_holds(0..6);
        assert_eq!(vault.read("01_Daily/2026-03-06.md"), "Rain.\n");
        assert_eq!((host.stop(true), host.stop(false)), (None, None));
        vault.adds(6);
    }
}

#[test]
fn an_add_in_the_sandbox_is_held_and_then_applied_from_outside() {
    for (setup, by_hook) in Setup::ALL
        .into_iter()
        .flat_map(|it| [(it, true), (it, false)])
    {
        let vault = setup.vault(&[("MEMORY.md", &dated(0..4))]);
        by_hook.then(|| vault.host("codex").start());
        let ran = vault.confined(&format!("memvet add --json '{}'", fact(4)));
        assert_eq!(ran.data()["held"], true, "{setup:?}");
        if by_hook {
            assert_eq!(vault.host("codex").stop(false), None);
        } else {
            vault.by_person(&["sweep"]).data();
        }
        vault.assert_holds(0..5);
        assert_eq!(vault.by_person(&["status"]).data()["held"], 0);
        let is_initialised = !matches!(setup, Setup::Folder | Setup::Repository);
        assert_eq!(vault.path(".ledger").exists(), is_initialised);
    }
}

#[test]
fn a_held_write_survives_an_aborted_merge_and_git_clean() {
    for (clean, applies) in [("-fd", "sweep"), ("-fdx", "restore")] {
        let vault = Sandbox::initialised(&[("MEMORY.md", &dated(0..4))]);
        vault.succeeds("git switch -c side && git commit --allow-empty -m Side && git switch main");
        vault.git(&["merge", "--no-ff", "--no-commit", "side"]);
        vault.by_agent(&["add", &fact(4)]).queued();
        vault.succeeds(&format!(
            "git add --all && git merge --abort && git clean {clean}"
        ));
        assert_eq!(vault.by_agent(&["status"]).data()["held"], 1);
        for _ in 0..2 {
            vault.by_agent(&[applies]).data();
            vault.assert_holds(0..5);
        }
        vault.assert_nothing_left_over();
    }
}

#[test]
fn a_write_held_in_the_sandbox_survives_git_clean_there_and_a_rejected_one_stays_gone() {
    let vault = Sandbox::initialised(&[("MEMORY.md", &dated(0..4))]);
    let add = |number| {
        vault.confined(&format!(
            "memvet add --json '{}' && git clean -qfd",
            fact(number)
        ))
    };
    let (_, rejected) = (add(4), add(5).queued());
    vault.by_person(&["reject", &rejected]).applied();
    vault.by_agent(&["sweep"]).data();
    vault.assert_holds(0..5);
    assert!(!vault.read("MEMORY.md").contains(&fact(5)));
    vault.assert_nothing_left_over();
}
