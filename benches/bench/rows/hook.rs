//! `hook`: what it adds to a tool call, a session's start and end, and the end of a turn.
//! A tenth of the vault's notes are daily notes, and so memory that each snapshot covers.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Listed;
use crate::row::{Job, Row};
use crate::workspace::Workspace;
use crate::{Result, generate};

pub const ROWS: &[Listed] = &[
    ("hook/tool", tool),
    ("hook/session-start", |it| unchanged(it, "SessionStart")),
    ("hook/turn-end", |it| unchanged(it, "Stop")),
    ("hook/turn-end-changed", |it| changed(it, "Stop")),
    ("hook/session-end", |it| changed(it, "SessionEnd")),
];

fn tool(workspace: &Workspace) -> Result<Row> {
    let vault = vault(workspace)?;
    let input = json!({"command": "cargo test --all 2>&1 | tail -n 20"});
    let fields = json!({"tool_name": "Bash", "tool_input": input});
    Ok(Row {
        subject: hook(&vault, "PreToolUse", fields)?,
        peer: Job::new("git", &["--version"], &vault),
        max_ratio: Some(2.0),
        max_megabytes: None,
    })
}

fn unchanged(workspace: &Workspace, event: &str) -> Result<Row> {
    let vault = vault(workspace)?;
    workspace.run(&hook(&vault, "SessionStart", json!({}))?)?;
    Ok(Row {
        subject: hook(&vault, event, json!({}))?,
        peer: Job::new("git", &["status"], &vault),
        max_ratio: Some(3.0),
        max_megabytes: None,
    })
}

/// The main file gains an entry before each run, so each takes a new snapshot.
fn changed(workspace: &Workspace, event: &'static str) -> Result<Row> {
    let mut row = unchanged(workspace, event)?;
    let main = row.subject.folder.join("MEMORY.md");
    row.subject.prepare = Some(Box::new(move |_, run| {
        let mut file = File::options().append(true).open(&main)?;
        Ok(writeln!(
            file,
            "- 2026-11-30: Invoice {run} for {event} was paid."
        )?)
    }));
    Ok(row)
}

fn vault(workspace: &Workspace) -> Result<PathBuf> {
    let vault = workspace.repository("hook-notes", |root| generate::vault(root, 10_000))?;
    if !vault.join(".ledger").exists() {
        workspace.run(&Job::memvet(&["init", "--yes"], &vault))?;
    }
    Ok(vault)
}

pub fn hook(vault: &Path, event: &str, mut payload: Value) -> Result<Job> {
    payload["hook_event_name"] = event.into();
    payload["session_id"] = "benchmark".into();
    payload["cwd"] = json!(vault);
    let file = vault.with_file_name(format!("{event}.json"));
    fs::write(&file, payload.to_string())?;
    Ok(Job {
        stdin: Some(file),
        ..Job::memvet(&["hook", "--host", "claude"], vault)
    })
}
