//! How each command grows with the past: from 100 snapshots to 1,000, and from 1,000 transactions
//! to 10,000. Each snapshot or transaction adds an entry to the main file.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::Listed;
use super::hook::hook;
use crate::row::{Footprint, Job, Row};
use crate::workspace::Workspace;
use crate::{Result, generate};

use Past::{Snapshots, Transactions, Unrepaired};

pub const ROWS: &[Listed] = &[
    ("1k-snapshots/snapshot", snapshot),
    ("1k-snapshots/list", |it| {
        plain(it, Snapshots, &["snapshot", "--list"])
    }),
    ("1k-snapshots/guard", |it| {
        plain(it, Snapshots, &["guard", "--worktree"])
    }),
    ("1k-snapshots/restore", |it| restore(it, Snapshots)),
    ("1k-snapshots/restore-old-loss", |it| {
        growth(it, Unrepaired, |vault| Ok(Job::memvet(&["restore"], vault)))
    }),
    ("1k-snapshots/brief", |it| plain(it, Snapshots, &["brief"])),
    ("1k-snapshots/doctor", |it| {
        plain(it, Snapshots, &["doctor"])
    }),
    ("1k-snapshots/turn-end", |it| event(it, Snapshots, "Stop")),
    ("1k-snapshots/session-start", |it| {
        event(it, Snapshots, "SessionStart")
    }),
    ("10k-history/add", |it| {
        growth(it, Transactions, |vault| {
            Ok(Job::memvet(&["add", "The pond froze."], vault))
        })
    }),
    ("10k-history/why", |it| {
        plain(it, Transactions, &["why", "MEMORY.md:3"])
    }),
    ("10k-history/diff", |it| {
        // The last week of the generated transactions.
        let since = "--since=2026-09-14T14:00:00Z";
        beside_git(it, &["diff", since, "--json"], &["log", "-p", since])
    }),
    ("10k-history/search", |it| {
        beside_git(it, &["search", "--history", "pond"], &["log", "-Spond"])
    }),
    ("10k-history/fix", fix),
    ("10k-history/undo", undo),
    ("10k-history/restore", |it| restore(it, Transactions)),
    ("10k-history/guard", |it| {
        plain(it, Transactions, &["guard", "--worktree"])
    }),
    ("10k-history/brief", |it| {
        plain(it, Transactions, &["brief"])
    }),
    ("10k-history/doctor", |it| {
        plain(it, Transactions, &["doctor"])
    }),
    ("10k-history/turn-end", |it| event(it, Transactions, "Stop")),
    ("10k-history/session-start", |it| {
        event(it, Transactions, "SessionStart")
    }),
];

const MOST_GROWTH: f64 = 12.0;
const MOST_BESIDE_GIT: f64 = 2.0;
const MOST_HOOK_GROWTH: f64 = 2.0;
const MOST_MEGABYTES: f64 = 3.0;
const MOST_FILES: usize = 500;
/// How many entries a memory starts with, at least.
const FIRST_ENTRIES: usize = 20;
/// The size of the main file is not what these rows are about.
const SETTINGS: &str = "profile: dated\nrules:\n  bloat: off\n  over-budget: off\n";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Past {
    Snapshots,
    /// Snapshots, all but the first of which lack the entries that the memory started with.
    Unrepaired,
    /// After one snapshot.
    Transactions,
}

impl Past {
    /// The peer's length and its label. The subject's is ten times that.
    fn shorter(self) -> (usize, &'static str) {
        match self {
            Snapshots | Unrepaired => (100, "the same, 100 snapshots"),
            Transactions => (1_000, "the same, 1k transactions"),
        }
    }
}

fn plain(workspace: &Workspace, past: Past, arguments: &[&str]) -> Result<Row> {
    growth(workspace, past, |vault| Ok(Job::memvet(arguments, vault)))
}

/// Two commands that only read, in the longer past.
fn beside_git(workspace: &Workspace, own: &[&str], git: &[&str]) -> Result<Row> {
    let top = generated(
        workspace,
        Transactions,
        10 * Transactions.shorter().0,
        FIRST_ENTRIES,
    )?;
    copy(workspace, &top, "kept", "used")?;
    let vault = top.join("used/vault");
    Ok(Row {
        subject: in_its_home(Job::memvet(own, &vault)),
        peer: in_its_home(Job::new("git", git, &vault)),
        max_ratio: Some(MOST_BESIDE_GIT),
        max_megabytes: None,
    })
}

fn snapshot(workspace: &Workspace) -> Result<Row> {
    growth(workspace, Snapshots, |vault| {
        Ok(after(Job::memvet(&["snapshot"], vault), new_entry))
    })
    .map(|mut row| {
        row.subject.footprint = Some(Footprint {
            folder: row.subject.folder.with_file_name("home"),
            max_megabytes: MOST_MEGABYTES,
            max_files: MOST_FILES,
        });
        row
    })
}

fn restore(workspace: &Workspace, past: Past) -> Result<Row> {
    let wipe = |_: &Workspace, vault: &Path| Ok(fs::write(vault.join("MEMORY.md"), "# Memory\n")?);
    growth(workspace, past, |vault| {
        Ok(after(Job::memvet(&["restore"], vault), wipe))
    })
}

fn fix(workspace: &Workspace) -> Result<Row> {
    let undated = |workspace: &Workspace, vault: &Path| {
        append(vault, "- The pond froze.\n")?;
        let commit = ["commit", "--all", "--message=Add"];
        workspace.run(&Job::new("git", &commit, vault))
    };
    growth(workspace, Transactions, |vault| {
        Ok(after(Job::memvet(&["fix"], vault), undated))
    })
}

/// Of a transaction that both histories have, and that many later ones follow.
fn undo(workspace: &Workspace) -> Result<Row> {
    let id = generate::transaction_id(500);
    plain(workspace, Transactions, &["undo", &id, "--yes"])
}

/// The hook reads the whole memory, so the shorter past starts with the entries that it lacks.
fn event(workspace: &Workspace, past: Past, event: &str) -> Result<Row> {
    let job = |vault: &Path| {
        let job = hook(vault, event, json!({}))?;
        Ok(after(job, |workspace, vault| {
            // This writes the payload again, which went with the last copy.
            hook(vault, "Stop", json!({}))?;
            workspace.run(&in_its_home(hook(vault, "SessionStart", json!({}))?))?;
            new_entry(workspace, vault)
        }))
    };
    let row = compared(workspace, past, 9 * past.shorter().0, job)?;
    Ok(Row {
        max_ratio: Some(MOST_HOOK_GROWTH),
        ..row
    })
}

fn growth(workspace: &Workspace, past: Past, job: impl Fn(&Path) -> Result<Job>) -> Result<Row> {
    compared(workspace, past, 0, job)
}

/// The peer's memory starts with `padding` more entries.
fn compared(
    workspace: &Workspace,
    past: Past,
    padding: usize,
    job: impl Fn(&Path) -> Result<Job>,
) -> Result<Row> {
    let (length, label) = past.shorter();
    let side = |length, padding| -> Result<Job> {
        let top = generated(workspace, past, length, FIRST_ENTRIES + padding)?;
        let mut job = in_its_home(job(&top.join("used/vault"))?);
        let step = job.prepare.take();
        job.prepare = Some(Box::new(move |workspace, run| {
            copy(workspace, &top, "kept", "used")?;
            step.as_ref().map_or(Ok(()), |step| step(workspace, run))
        }));
        Ok(job)
    };
    Ok(Row {
        subject: side(10 * length, 0)?,
        peer: side(length, padding)?.labelled(label),
        max_ratio: Some(MOST_GROWTH),
        max_megabytes: None,
    })
}

/// A folder with `used/vault` and `used/home`. Every run starts from a copy of both, put back at
/// the same path, so that no run sees what another wrote.
fn generated(workspace: &Workspace, past: Past, length: usize, entries: usize) -> Result<PathBuf> {
    workspace.folder(&format!("{past:?}-{length}-{entries}"), |top| {
        let vault = top.join("used/vault");
        fs::create_dir_all(vault.join(".ledger"))?;
        workspace.make_home(&top.join("used/home"))?;
        fill(workspace, &vault, past, length, entries)?;
        copy(workspace, top, "used", "kept")
    })
}

fn fill(
    workspace: &Workspace,
    vault: &Path,
    past: Past,
    length: usize,
    entries: usize,
) -> Result<()> {
    let run = |arguments: &[&str]| workspace.run(&in_its_home(Job::memvet(arguments, vault)));
    let mut facts = generate::dated_entries(entries + length);
    let later = facts.split_off(entries);
    let start = format!("# Memory\n\n{}", facts.concat());
    fs::write(vault.join("MEMORY.md"), &start)?;
    fs::write(vault.join(".ledger/memvet.yaml"), SETTINGS)?;
    if past == Transactions {
        run(&["init", "--yes", "--no-hook"])?;
    }
    run(&["snapshot"])?;
    if past == Transactions {
        let import = Job::new("git", &["fast-import", "--quiet"], vault);
        workspace.feed(&import, |stream| generate::additions(stream, start, &later))?;
        workspace.run(&Job::new("git", &["reset", "--quiet", "--hard"], vault))?;
        // This fails if memvet takes the commits for ordinary ones.
        return run(&["why", &generate::transaction_id(length - 1)]);
    }
    if past == Unrepaired {
        fs::write(vault.join("MEMORY.md"), "# Memory\n\n")?;
    }
    for entry in &later {
        append(vault, entry)?;
        run(&["snapshot"])?;
    }
    Ok(())
}

fn copy(workspace: &Workspace, top: &Path, from: &str, to: &str) -> Result<()> {
    let script = "rm -rf \"$1\" && cp -Rp \"$0\" \"$1\"";
    workspace.run(&Job::new("sh", &["-c", script, from, to], top))
}

fn in_its_home(job: Job) -> Job {
    let home = Some(job.folder.with_file_name("home"));
    Job { home, ..job }
}

/// `job`, with an untimed step in its vault before each run.
fn after(job: Job, step: fn(&Workspace, &Path) -> Result<()>) -> Job {
    let vault = job.folder.clone();
    Job {
        prepare: Some(Box::new(move |workspace, _| step(workspace, &vault))),
        ..job
    }
}

fn new_entry(_: &Workspace, vault: &Path) -> Result<()> {
    append(vault, "- 2026-11-30: The pond froze.\n")
}

fn append(vault: &Path, entry: &str) -> Result<()> {
    let mut main = File::options().append(true).open(vault.join("MEMORY.md"))?;
    Ok(main.write_all(entry.as_bytes())?)
}
