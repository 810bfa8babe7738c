//! `check`: its cost beside only reading the notes, and its growth with the number of entries.

use std::path::Path;

use super::Listed;
use crate::row::{Job, Row};
use crate::workspace::Workspace;
use crate::{Result, generate};

pub const ROWS: &[Listed] = &[
    ("check/10k-notes", notes),
    ("check/10k-notes-in-git", notes_in_git),
    ("check/10k-notes-lychee", beside_lychee),
    ("check/100k-entries", entries),
];

const DEGRADED: i32 = 1;
const BREACH: i32 = 2;

fn notes(workspace: &Workspace) -> Result<Row> {
    let vault = workspace.folder("notes", |root| generate::vault(root, 10_000))?;
    Ok(beside_ripgrep(&vault))
}

/// Most vaults are repositories, and the thousands of files in `.git` must cost nothing.
fn notes_in_git(workspace: &Workspace) -> Result<Row> {
    let vault = workspace.repository("notes-in-git", |root| generate::vault(root, 10_000))?;
    Ok(beside_ripgrep(&vault))
}

/// Any vault. A first run of each command tells which exit code it gives there.
pub fn folder(workspace: &Workspace, vault: &Path) -> Result<Row> {
    if !vault.is_dir() {
        return Err(format!("{} is not a folder", vault.display()).into());
    }
    let mut row = beside_ripgrep(vault);
    row.subject.exit_code = workspace.exit_code(&row.subject)?.min(BREACH);
    if row.peer.is_installed() {
        row.peer.exit_code = workspace.exit_code(&row.peer)?;
    }
    Ok(row)
}

fn beside_ripgrep(vault: &Path) -> Row {
    Row {
        subject: Job::memvet(&["check", "."], vault).exits(DEGRADED),
        peer: Job::new("rg", &["-c", "-F", "[[", "."], vault).labelled("rg -c -F '[['"),
        max_ratio: Some(3.0),
        max_megabytes: Some(32.0),
    }
}

/// lychee checks links alone, and by other rules, so it finds other links dead.
fn beside_lychee(workspace: &Workspace) -> Result<Row> {
    const LINKS_FAILED: i32 = 2;
    let row = notes(workspace)?;
    let vault = &row.subject.folder;
    let base = vault.to_string_lossy();
    let arguments = [
        "--offline",
        "--no-progress",
        "--include-wikilinks",
        "--fallback-extensions",
        "md",
        "--base-url",
        &base,
        ".",
    ];
    Ok(Row {
        peer: Job::new("lychee", &arguments, vault)
            .exits(LINKS_FAILED)
            .labelled("lychee --offline --include-wikilinks"),
        max_ratio: None,
        max_megabytes: None,
        ..row
    })
}

fn entries(workspace: &Workspace) -> Result<Row> {
    let check = |count: usize| -> Result<Job> {
        let name = format!("entries-{count}");
        let vault = workspace.folder(&name, |root| generate::repetitive_memory(root, count))?;
        Ok(Job::memvet(&["check", "."], &vault).exits(BREACH))
    };
    Ok(Row {
        subject: check(100_000)?,
        peer: check(10_000)?.labelled("memvet check, 10k entries"),
        max_ratio: Some(15.0),
        max_megabytes: None,
    })
}
