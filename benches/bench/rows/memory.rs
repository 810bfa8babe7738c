//! `recall` and `remember` in a vault of 10,000 notes and 1,000 memories.

use std::fs;
use std::path::PathBuf;

use super::Listed;
use crate::row::{Job, Prepare, Row};
use crate::workspace::Workspace;
use crate::{Result, generate};

pub const ROWS: &[Listed] = &[
    ("recall/1k-memories", recall),
    ("remember/1k-memories", |it| {
        remember(it, "remember", "--entity plot-7")
    }),
    ("remember/no-entity", |it| {
        remember(it, "remember-plain", "")
    }),
];

/// Two common words, so that many memories are ranked and their conflicts looked for.
const QUERY: &str = "server backup";

fn recall(workspace: &Workspace) -> Result<Row> {
    let vault = with_memories(workspace, "recall")?;
    Ok(Row {
        subject: Job::memvet(&["recall", QUERY], &vault),
        peer: Job::new("rg", &["-n", "-i", "-F", QUERY, "."], &vault),
        max_ratio: Some(1.0),
        max_megabytes: None,
    })
}

/// Both run in a shell, which the peer needs for its two commands.
fn remember(workspace: &Workspace, name: &str, options: &str) -> Result<Row> {
    let vault = with_memories(workspace, name)?;
    let shell = |script: &str, input: PathBuf| {
        let new_fact: Prepare =
            Box::new(move |_, run| Ok(fs::write(&input, format!("Bed {run} was weeded.\n"))?));
        Job {
            prepare: Some(new_fact),
            ..Job::new("sh", &["-c", script, env!("CARGO_BIN_EXE_memvet")], &vault)
        }
    };
    let by_memvet = &format!("\"$0\" remember - {options} < ../fact");
    let by_hand = "git add Agent/Fact.md && git commit --quiet --message Add";
    Ok(Row {
        subject: shell(by_memvet, vault.with_file_name("fact")).labelled("memvet remember"),
        peer: shell(by_hand, vault.join("Agent/Fact.md")).labelled("git add, git commit"),
        max_ratio: Some(1.5),
        max_megabytes: None,
    })
}

pub fn with_memories(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let vault = workspace.repository(name, |root| {
        generate::vault(root, 10_000)?;
        generate::memories(root, 1_000)
    })?;
    workspace.run(&Job::memvet(&["init", "--yes", "--no-hook"], &vault))?;
    Ok(vault)
}
