//! `snapshot`: a private copy of the memory files.

use crate::ledger::snapshots::{SnapshotGuard, store};
use crate::ops::prelude::*;

const USUAL_LIMIT: usize = 50;

/// Copy the memory files to a private place outside the vault
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TakeSnapshot {
    /// List the snapshots, newest first, and take none
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Snapshotted {
    Taken {
        /// `applied`, or `unchanged` if the last snapshot says the same.
        status: &'static str,
        /// How many memory files there are.
        files: usize,
        #[serde(flatten)]
        snapshot: Option<ListedSnapshot>,
    },
    Listed {
        /// Newest first.
        snapshots: Vec<ListedSnapshot>,
        omitted: usize,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct ListedSnapshot {
    /// What `restore --from` takes.
    id: String,
    time: String,
    /// Whether no memory was lost since the last snapshot that passed.
    passed: bool,
}

impl From<&store::Snapshot> for ListedSnapshot {
    fn from(snapshot: &store::Snapshot) -> ListedSnapshot {
        ListedSnapshot {
            id: snapshot.commit.oid.short().to_owned(),
            time: snapshot.commit.time.to_string(),
            passed: snapshot.label.passed,
        }
    }
}

impl Operation for TakeSnapshot {
    const NAME: &str = "snapshot";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "--vault ~/.openclaw/workspace";
    type Output = Snapshotted;

    fn run(&self, context: &Context) -> Result<Snapshotted> {
        let root = if self.list {
            context.root_or_its_place()?
        } else {
            context.root()?
        };
        let snapshot_guard = SnapshotGuard::new(&root, &context.clock)?;
        if !self.list {
            let taken = snapshot_guard.snapshot()?;
            return Ok(Snapshotted::Taken {
                status: if taken.is_new { "applied" } else { "unchanged" },
                files: taken.files,
                snapshot: taken.snapshot.as_ref().map(ListedSnapshot::from),
            });
        }
        let mut snapshots = Vec::new();
        let mut next = snapshot_guard.snapshots.latest()?;
        while let Some(snapshot) = next {
            snapshots.push(ListedSnapshot::from(&snapshot));
            next = snapshot_guard.snapshots.before(&snapshot)?;
        }
        let (snapshots, omitted) = self.paging.cut(snapshots, USUAL_LIMIT);
        Ok(Snapshotted::Listed { snapshots, omitted })
    }

    fn text(&self, output: &Snapshotted, screen: &mut Screen) {
        match output {
            Snapshotted::Taken { snapshot: None, .. } => {
                screen.lines("there are no memory files here to copy");
            }
            Snapshotted::Taken {
                status,
                files,
                snapshot: Some(ListedSnapshot { id, passed, .. }),
            } => {
                let is_new = *status == "applied";
                let files = counted(*files, "memory file");
                screen.put(Style::Good, if is_new { "took" } else { "unchanged since" });
                screen.line(format!(" snapshot {id}, of {files}"));
                if !passed {
                    screen.put(Style::Warning, "warning: ");
                    screen.lines("memory was lost since the last snapshot that passed");
                    screen.help(
                        "",
                        "`memvet guard --worktree` shows what, and `memvet restore` puts it back",
                    );
                }
            }
            Snapshotted::Listed { snapshots, omitted } => {
                if snapshots.is_empty() && *omitted == 0 {
                    screen.lines("there are no snapshots of this vault");
                }
                for ListedSnapshot { id, time, passed } in snapshots {
                    screen.put(Style::Strong, id).plain(format!("  {time}"));
                    screen
                        .put(Style::Warning, if *passed { "" } else { "  after a loss" })
                        .end();
                }
                screen.omitted(*omitted, self.paging.end(USUAL_LIMIT));
            }
        }
    }
}
