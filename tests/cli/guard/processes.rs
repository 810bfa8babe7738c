//! The guard reads git in batches.
#![cfg(unix)]

use super::git_hook::{MEMORY, script};
use crate::sandbox::{Ran, Sandbox};

const COUNTING_GIT: &str =
    "#!/bin/sh\necho >> \"$HOME/started\"\nPATH=${PATH#*:} exec git \"$@\"\n";

/// How often each form of the guard starts git, when `changed` of 200 daily notes grew.
fn processes(changed: usize) -> [usize; 3] {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    let write = |count: usize, text: &str| {
        for day in 0..count {
            let path = format!("01_Daily/2025-{:02}-{:02}.md", day / 20 + 1, day % 20 + 1);
            vault.write(&path, format!("- Day {day}.\n{text}"));
        }
    };
    script(&vault, "../bin/git", COUNTING_GIT);
    let path = format!(
        "{}:{}",
        vault.path("../bin").display(),
        std::env::var("PATH").unwrap()
    );
    let count = |arguments: &[&str]| {
        vault.write("../home/started", "");
        assert_eq!(Ran::of(vault.command(arguments).env("PATH", &path)).code, 0);
        vault.read("../home/started").len()
    };
    write(200, "");
    vault.commit("Write");
    write(changed, "- It rained.\n");
    vault.git(&["add", "--all"]);
    let (staged, on_disk) = (count(&["guard"]), count(&["guard", "--worktree"]));
    vault.commit("Write more");
    [staged, on_disk, count(&["guard", "--range", "HEAD~..HEAD"])]
}

#[test]
fn the_guard_starts_as_many_git_processes_for_200_files_as_for_one() {
    let for_one = processes(1);
    assert!(
        for_one.iter().all(|count| (1..=5).contains(count)),
        "{for_one:?}"
    );
    assert_eq!(processes(200), for_one);
}
