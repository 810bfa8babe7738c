//! `snapshot`: a private copy of the memory files.

use std::collections::BTreeSet;

use crate::check::secret;
use crate::git::Commit;
use crate::ledger::account::Account;
use crate::ledger::snapshots::{Label, SETTINGS};
use crate::ops::input::day;
use crate::ops::operation::human_required;
use crate::ops::prelude::*;
use crate::vault::Vault;
use crate::vault::files::walk;

const USUAL_LIMIT: usize = 50;
const LATEST: &str = "latest";

/// Copy the memory files to a private place outside the vault
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct TakeSnapshot {
    /// List the snapshots, newest first, and take none
    #[arg(long)]
    list: bool,
    /// Rewrite the private store without the secrets that it holds, and take none; for a person
    #[arg(long, conflicts_with = "list")]
    purge: bool,
    /// With --purge: also drop the snapshots from before this day, but never the last that passed
    #[arg(long, value_name = "DATE", requires = "purge")]
    before: Option<String>,
    /// List the files that differ from this snapshot, by default `latest`, and take none
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = LATEST)]
    #[arg(conflicts_with_all = ["list", "purge", "limit", "offset"])]
    verify: Option<String>,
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
        /// How many memory files it holds.
        files: usize,
        /// The memory files that could not be copied.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        #[schemars(default)]
        skipped: Vec<SkippedFile>,
        #[serde(flatten)]
        snapshot: Option<ListedSnapshot>,
    },
    Listed {
        /// Newest first.
        snapshots: Vec<ListedSnapshot>,
        omitted: usize,
    },
    Purged {
        /// How many stored versions of files held a secret.
        masked: usize,
        /// How many snapshots are gone, and how many are left.
        dropped: usize,
        kept: usize,
        notices: Vec<String>,
    },
    Verified {
        /// What the files were compared with.
        snapshot: ListedSnapshot,
        added: Vec<String>,
        removed: Vec<String>,
        changed: Vec<String>,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct SkippedFile {
    path: String,
    reason: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedSnapshot {
    /// What `restore --from` takes.
    id: String,
    time: String,
    /// Whether no memory was lost since the last snapshot that passed.
    passed: bool,
}

impl From<(Commit, Label)> for ListedSnapshot {
    fn from((commit, label): (Commit, Label)) -> ListedSnapshot {
        ListedSnapshot {
            id: commit.oid.short().to_owned(),
            time: commit.time.to_string(),
            passed: label.passed,
        }
    }
}

impl TakeSnapshot {
    fn purge(&self, context: &Context) -> Result<Snapshotted> {
        if !context.caller.may(Right::UseMachine) {
            let message = "`snapshot --purge` is local only";
            return Err(Error::new(
                Code::ForbiddenZone,
                message,
                "run it on the command line",
            ));
        }
        if !context.caller.may(Right::Approve) {
            return Err(human_required("snapshot --purge", &context.caller));
        }
        let before = day("--before", &self.before)?.map(|it| it.timestamp());
        let root = context.root_or_its_place()?;
        let account = Account::of_former(&root, &context.clock)?;
        let purged = account.purge(before)?;
        let mut files = Vault::read_leniently(&root, account.present.clone()).guarded_files();
        files.retain(|file| {
            account
                .present
                .read(file)
                .is_ok_and(|it| secret::purged(&it).is_some())
        });
        let notice = |file| {
            format!(
                "{file} still holds a secret, which the next snapshot will copy; take it out, and purge again"
            )
        };
        Ok(Snapshotted::Purged {
            masked: purged.masked,
            dropped: purged.dropped,
            kept: purged.kept,
            notices: files.into_iter().map(notice).collect(),
        })
    }
}

fn verify(id: &str, context: &Context) -> Result<Snapshotted> {
    let vault = context.vault()?;
    let account = Account::of_former(&vault.root, &context.clock)?;
    let (snapshots, now) = (&account.snapshots, &*account.present);
    let is_wanted =
        |commit: &Commit| id == LATEST || (id.len() >= 4 && commit.oid.as_str().starts_with(id));
    let (commit, label) = snapshots.newest_first()?.find(|it| is_wanted(&it.0)).ok_or_else(|| {
        let hint = "`memvet snapshot --list` shows those of this vault, and `memvet snapshot` takes one";
        Error::new(Code::NotFound, format!("there is no snapshot `{id}`"), hint)
    })?;
    let then = snapshots.files(&commit);
    let held = snapshots.repo().differences(None, Some(&commit.tree))?;
    let mut files = BTreeSet::from_iter(held.into_iter().map(|it| it.path));
    files.extend(vault.with_source(account.present.clone()).guarded_files());
    files.retain(|file| !vault.zones.hides(now, file) && !walk::is_evicted(now, file));
    files.extend(SETTINGS.map(str::to_owned));
    let files = Vec::from_iter(files);
    then.preload(&files);
    let (mut added, mut removed, mut changed) = (Vec::new(), Vec::new(), Vec::new());
    for file in files {
        match (then.bytes(&file)?, now.bytes(&file)?) {
            (old, new) if old == new => {}
            (None, _) => added.push(file),
            (_, None) => removed.push(file),
            _ => changed.push(file),
        }
    }
    Ok(Snapshotted::Verified {
        snapshot: (commit, label).into(),
        added,
        removed,
        changed,
    })
}

impl Operation for TakeSnapshot {
    const NAME: &str = "snapshot";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "--vault ~/.openclaw/workspace";
    const NEEDS: Option<Right> = Some(Right::ReadAll);
    type Output = Snapshotted;

    fn only_reads(&self) -> bool {
        self.list || self.verify.is_some()
    }

    fn run(&self, context: &Context) -> Result<Snapshotted> {
        if let Some(id) = &self.verify {
            return verify(id, context);
        } else if self.purge {
            return self.purge(context);
        } else if self.list {
            let account = Account::of_former(&context.root_or_its_place()?, &context.clock)?;
            let all = account.snapshots.newest_first()?.map(ListedSnapshot::from);
            let (snapshots, omitted) = self.paging.cut(all.collect(), USUAL_LIMIT);
            return Ok(Snapshotted::Listed { snapshots, omitted });
        }
        let taken = Account::of(&context.root()?, &context.clock)?.snapshot()?;
        let skipped = taken.skipped.into_iter();
        Ok(Snapshotted::Taken {
            status: if taken.is_new { "applied" } else { "unchanged" },
            files: taken.files,
            skipped: skipped
                .map(|(path, reason)| SkippedFile { path, reason })
                .collect(),
            snapshot: taken.snapshot.map(ListedSnapshot::from),
        })
    }

    fn exit(output: &Snapshotted) -> Exit {
        Exit::refused_if(
            matches!(output, Snapshotted::Verified { added, removed, changed, .. }
            if added.len() + removed.len() + changed.len() > 0),
        )
    }

    fn text(&self, output: &Snapshotted, screen: &mut Screen) {
        match output {
            Snapshotted::Verified {
                snapshot: ListedSnapshot { id, time, .. },
                added,
                removed,
                changed,
            } => {
                for (verb, files) in [("added", added), ("removed", removed), ("changed", changed)]
                {
                    for file in files {
                        screen.put(Style::Warning, format!("{verb:8}")).line(file);
                    }
                }
                let differing = match added.len() + removed.len() + changed.len() {
                    0 => "no file differs".to_owned(),
                    1 => "1 file differs".to_owned(),
                    count => format!("{count} files differ"),
                };
                screen.line(format!("{differing} from snapshot {id}, of {time}"));
            }
            Snapshotted::Taken { snapshot: None, .. } => {
                screen.lines("there are no memory files here to copy");
            }
            Snapshotted::Taken {
                status,
                files,
                skipped,
                snapshot: Some(ListedSnapshot { id, passed, .. }),
            } => {
                let is_new = *status == "applied";
                let files = counted(*files, "memory file");
                screen.put(Style::Good, if is_new { "took" } else { "unchanged since" });
                screen.line(format!(" snapshot {id}, of {files}"));
                for SkippedFile { path, reason } in skipped {
                    screen.put(Style::Warning, "warning: ");
                    screen.line(format!("{path} was not copied: {reason}"));
                }
                if !passed {
                    screen.put(Style::Warning, "warning: ");
                    screen.lines("memory was lost since the last snapshot that passed");
                    screen.help(
                        "",
                        "`memvet guard --worktree` shows what, and `memvet restore` puts it back",
                    );
                }
            }
            Snapshotted::Purged {
                masked,
                dropped,
                kept,
                notices,
            } => {
                let (masked, dropped) = (
                    counted(*masked, "stored file"),
                    counted(*dropped, "snapshot"),
                );
                screen.put(Style::Good, "purged");
                screen.line(format!(
                    ": masked the secrets in {masked}, dropped {dropped} and kept {kept}"
                ));
                for notice in notices {
                    screen.put(Style::Warning, "warning: ").line(notice);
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
