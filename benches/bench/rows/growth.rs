//! How each command's time and memory grow from 10,000 notes to 100,000.

use super::Listed;
use crate::row::{Job, Row};
use crate::workspace::Workspace;
use crate::{Result, generate};

pub const ROWS: &[Listed] = &[
    ("100k-notes/check", |workspace| {
        row(workspace, &["check"], DEGRADED)
    }),
    ("100k-notes/fix", |workspace| row(workspace, &["fix"], 0)),
    ("100k-notes/search", |workspace| {
        row(workspace, &["search", "the"], 0)
    }),
    ("100k-notes/links", |workspace| {
        row(workspace, &["links", "MEMORY.md"], 0)
    }),
    ("100k-notes/recall", |workspace| {
        row(workspace, &["recall", "pond"], 0)
    }),
    ("100k-notes/recall-notes", |workspace| {
        row(workspace, &["recall", "pond", "--notes"], 0)
    }),
    ("100k-notes/brief", |workspace| {
        row(workspace, &["brief"], 0)
    }),
    ("100k-notes/status", |workspace| {
        row(workspace, &["status"], 0)
    }),
    ("100k-notes/doctor", |workspace| {
        row(workspace, &["doctor"], 0)
    }),
    ("100k-notes/snapshot", |workspace| {
        row(workspace, &["snapshot"], 0)
    }),
    ("100k-notes/guard", |workspace| {
        row(workspace, &["guard", "--range", "HEAD~..HEAD"], 0)
    }),
    ("100k-notes/append", |workspace| {
        row(workspace, &["append", "--daily", "Rain."], 0)
    }),
];

const DEGRADED: i32 = 1;
const MOST_GROWTH: f64 = 12.0;

fn row(workspace: &Workspace, arguments: &[&str], exit_code: i32) -> Result<Row> {
    let job = |notes: usize| -> Result<Job> {
        let vault = workspace.repository(&format!("growth-{notes}"), |root| {
            generate::vault(root, notes)
        })?;
        if !vault.join(".ledger").exists() {
            workspace.run(&Job::memvet(&["init", "--yes"], &vault))?;
        }
        Ok(Job::memvet(arguments, &vault).exits(exit_code))
    };
    let smaller = job(10_000)?.labelled("the same, 10k notes");
    Ok(Row {
        max_megabytes: crate::measure::peak_megabytes(workspace, &smaller, 0)?
            .map(|peak| (peak * MOST_GROWTH).floor()),
        subject: job(100_000)?,
        peer: smaller,
        max_ratio: Some(MOST_GROWTH),
    })
}
