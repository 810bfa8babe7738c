//! `dead-path` in a project of 10,000 commits, whose memory names 500 paths.

use std::path::PathBuf;

use serde_json::json;

use super::Listed;
use super::hook::hook;
use crate::Result;
use crate::generate::project;
use crate::row::{Job, Row};
use crate::workspace::Workspace;

pub const ROWS: &[Listed] = &[
    // Reading the history would take as long as the peer.
    ("drift/none-missing", |it| check(it, 0, 0.1)),
    ("drift/50-missing", |it| check(it, 50, 1.5)),
    ("drift/guard-move", guard),
    ("drift/turn-end", turn_end),
];

const DEGRADED: i32 = 1;

fn check(workspace: &Workspace, missing: usize, max_ratio: f64) -> Result<Row> {
    let top = generated(workspace, "check", missing)?;
    let arguments = ["check", "--strict", "--rule", "dead-path"];
    Ok(Row {
        subject: Job::memvet(&arguments, &top).exits(if missing > 0 { DEGRADED } else { 0 }),
        peer: Job::new("git", &["log", "--name-status"], &top),
        max_ratio: Some(max_ratio),
        max_megabytes: None,
    })
}

/// A named file's move is staged.
fn guard(workspace: &Workspace) -> Result<Row> {
    let top = generated(workspace, "guard", 50)?;
    workspace.run(&Job::new("git", &["mv", &project::path(99), "src"], &top))?;
    Ok(beside_status(Job::memvet(&["guard"], &top)))
}

fn turn_end(workspace: &Workspace) -> Result<Row> {
    let top = generated(workspace, "hook", 50)?;
    workspace.run(&hook(&top, "SessionStart", json!({}))?)?;
    Ok(beside_status(hook(&top, "Stop", json!({}))?))
}

fn beside_status(subject: Job) -> Row {
    Row {
        peer: Job::new("git", &["status"], &subject.folder),
        subject,
        max_ratio: None,
        max_megabytes: None,
    }
}

fn generated(workspace: &Workspace, name: &str, missing: usize) -> Result<PathBuf> {
    workspace.folder(&format!("drift-{name}-{missing}"), |top| {
        let git = |arguments: &[&str]| Job::new("git", arguments, top);
        workspace.run(&git(&["init"]))?;
        let import = git(&["fast-import", "--quiet"]);
        workspace.feed(&import, |stream| project::history(stream, missing))?;
        // `fast-import` packs badly, which would slow both sides alike and hide memvet's share.
        workspace.run(&git(&["repack", "-adfq"]))?;
        workspace.run(&git(&["reset", "--quiet", "--hard"]))
    })
}
