//! The everyday commands: `search` and `add` beside their peers, and the growth of `status` and
//! `log` with the history.

use std::fs;
use std::path::{Path, PathBuf};

use super::Listed;
use crate::row::{Job, Prepare, Row};
use crate::workspace::Workspace;
use crate::{Result, generate};

pub const ROWS: &[Listed] = &[
    ("search/no-match", |workspace| {
        search(workspace, "pond pump", NO_MATCH)
    }),
    ("search/common-word", |workspace| {
        search(workspace, "the", 0)
    }),
    ("add/10k-notes", add),
    ("status/10k-transactions", |workspace| {
        growth(workspace, &["status"])
    }),
    ("log/10k-transactions", |workspace| {
        growth(workspace, &["log", "--limit", "20"])
    }),
];

const NO_MATCH: i32 = 1;

/// ripgrep prints every matching line; memvet counts them all and prints the first.
fn search(workspace: &Workspace, text: &str, peer_exit: i32) -> Result<Row> {
    let vault = workspace.folder("notes", |root| generate::vault(root, 10_000))?;
    Ok(Row {
        subject: Job::memvet(&["search", text], &vault),
        peer: Job::new("rg", &["-n", "-i", "-F", text, "."], &vault).exits(peer_exit),
        max_ratio: Some(1.5),
        max_megabytes: None,
    })
}

/// Both run in a shell, which the peer needs for its two commands.
fn add(workspace: &Workspace) -> Result<Row> {
    let vault = initialised(workspace, "add-notes")?;
    let shell = |script: &str, prepare: Prepare| Job {
        prepare: Some(prepare),
        ..Job::new("sh", &["-c", script, env!("CARGO_BIN_EXE_memvet")], &vault)
    };
    let (fact, main) = (vault.with_file_name("fact"), vault.join("MEMORY.md"));
    let new_fact: Prepare =
        Box::new(move |_, run| Ok(fs::write(&fact, format!("Bed {run} was weeded."))?));
    let new_line: Prepare = Box::new(move |_, run| {
        let memory = fs::read_to_string(&main)?;
        Ok(fs::write(
            &main,
            format!("{memory}- 2026-12-01: Row {run} was sown.\n"),
        )?)
    });
    let by_hand = "git add MEMORY.md && git commit --quiet --message Add";
    Ok(Row {
        subject: shell("\"$0\" add - < ../fact", new_fact).labelled("memvet add"),
        peer: shell(by_hand, new_line).labelled("git add, git commit"),
        max_ratio: Some(1.5),
        max_megabytes: None,
    })
}

fn growth(workspace: &Workspace, arguments: &[&str]) -> Result<Row> {
    let shorter = Job::memvet(arguments, &with_history(workspace, 1_000)?);
    Ok(Row {
        subject: Job::memvet(arguments, &with_history(workspace, 10_000)?),
        peer: shorter.labelled("the same, 1k transactions"),
        max_ratio: Some(2.0),
        max_megabytes: None,
    })
}

fn initialised(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let vault = workspace.repository(name, |root| generate::vault(root, 10_000))?;
    workspace.run(&Job::memvet(&["init", "--yes", "--no-hook"], &vault))?;
    Ok(vault)
}

fn with_history(workspace: &Workspace, count: usize) -> Result<PathBuf> {
    let vault = initialised(workspace, &format!("history-{count}"))?;
    if !vault.join("Agent/Readings").exists() {
        import(workspace, &vault, &generate::transactions(count))?;
    }
    // This fails if memvet takes the commits for ordinary ones, which would be quicker to pass over.
    let last = generate::transaction_id(count - 1);
    workspace.run(&Job::memvet(&["why", &last], &vault))?;
    Ok(vault)
}

fn import(workspace: &Workspace, vault: &Path, stream: &str) -> Result<()> {
    fs::write(vault.with_file_name("stream"), stream)?;
    let script = "git fast-import --quiet < ../stream && git reset --quiet --hard";
    workspace.run(&Job::new("sh", &["-c", script], vault))
}
