//! `pending` with 1,000 proposals, in the vault on which `benches/page/` times the review page.

use std::fs;

use super::{Listed, memory};
use crate::Result;
use crate::row::{Job, Row};
use crate::workspace::Workspace;

pub const ROWS: &[Listed] = &[("pending/1k-proposals", pending)];

const PROPOSALS: usize = 1000;
const SESSIONS: usize = 20;

/// The first 20 with their diffs, as the page asks for them, beside the plain listing.
fn pending(workspace: &Workspace) -> Result<Row> {
    let vault = memory::with_memories(workspace, "review")?;
    fs::create_dir(vault.join("Beds"))?;
    for bed in 0..PROPOSALS {
        fs::write(
            vault.join(format!("Beds/{bed}.md")),
            format!("# Bed {bed}\n\nSow in May.\nWater daily.\n"),
        )?;
    }
    workspace.run(&Job::new("git", &["add", "Beds"], &vault))?;
    workspace.run(&Job::new("git", &["commit", "-m", "Add beds"], &vault))?;
    for bed in 0..PROPOSALS {
        let session = bed * SESSIONS / PROPOSALS;
        let line = format!(
            "propose replace Beds/{bed}.md --old May --new June --reason Frost. --session day-{session}"
        );
        workspace.run(&Job::memvet(&Vec::from_iter(line.split(' ')), &vault))?;
    }
    Ok(Row {
        subject: Job::memvet(&["pending", "--diffs", "--limit", "20"], &vault),
        peer: Job::memvet(&["pending"], &vault),
        max_ratio: Some(2.0),
        max_megabytes: None,
    })
}
