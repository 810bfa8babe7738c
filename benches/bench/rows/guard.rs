//! `guard`: its cost on an everyday commit, and its growth when a whole file is rewritten.

use std::fs;
use std::path::PathBuf;

use super::Listed;
use crate::row::{Job, Row};
use crate::workspace::Workspace;
use crate::{Result, generate};

pub const ROWS: &[Listed] = &[
    ("guard/one-line", one_line),
    ("guard/1k-memories", among_memories),
    ("guard/100k-rewrite", rewrite),
];

const REFUSED: i32 = 1;

fn one_line(workspace: &Workspace) -> Result<Row> {
    let vault = workspace.repository("guard-notes", |root| generate::vault(root, 10_000))?;
    beside_status(workspace, vault, 1.0)
}

/// The new entry is compared with every memory.
fn among_memories(workspace: &Workspace) -> Result<Row> {
    let vault = super::memory::with_memories(workspace, "guard-memories")?;
    beside_status(workspace, vault, 1.5)
}

fn beside_status(workspace: &Workspace, vault: PathBuf, max_ratio: f64) -> Result<Row> {
    let entry = "- 2026-11-30: The pond pump was replaced.\n";
    let vault = staged(workspace, vault, |memory| format!("{memory}{entry}"))?;
    Ok(Row {
        subject: Job::memvet(&["guard"], &vault),
        peer: Job::new("git", &["status"], &vault),
        max_ratio: Some(max_ratio),
        max_megabytes: None,
    })
}

/// Every entry keeps its date and half of its words, so each is sought among many that are alike.
fn rewrite(workspace: &Workspace) -> Result<Row> {
    let reworded = |line: &str| {
        let words = line.split(' ').enumerate().map(|(at, word)| {
            if at > 1 && at % 2 == 0 {
                word.chars().rev().collect()
            } else {
                word.to_owned()
            }
        });
        words.collect::<Vec<String>>().join(" ") + "\n"
    };
    let guard = |count: usize| -> Result<Job> {
        let name = format!("guard-entries-{count}");
        let vault = workspace.repository(&name, |root| generate::repetitive_memory(root, count))?;
        let vault = staged(workspace, vault, |memory| {
            memory.lines().map(reworded).collect()
        })?;
        Ok(Job::memvet(&["guard"], &vault).exits(REFUSED))
    };
    Ok(Row {
        subject: guard(100_000)?,
        peer: guard(10_000)?.labelled("memvet guard, 10k lines"),
        max_ratio: Some(15.0),
        max_megabytes: None,
    })
}

/// `vault`, with an edit of its main file staged.
fn staged(workspace: &Workspace, vault: PathBuf, edit: impl Fn(&str) -> String) -> Result<PathBuf> {
    let main = vault.join("MEMORY.md");
    fs::write(&main, edit(&fs::read_to_string(&main)?))?;
    workspace.run(&Job::new("git", &["add", "MEMORY.md"], &vault))?;
    Ok(vault)
}
