//! The commits that a branch has pointed at. They include those that a reset or a rebase left behind.

use std::fs;

use crate::git::process::text;
use crate::git::{Oid, Repo};

/// One move of a branch.
pub struct BranchMove {
    pub from: Option<Oid>,
    pub to: Option<Oid>,
    /// Whether `to` was committed here, and not fetched or rewritten.
    pub is_commit: bool,
    /// The line of the reflog, which tells this move from the others.
    pub line: String,
}

/// A branch's reflog. It is empty where git keeps none, or keeps it in a reftable.
pub struct Reflog(Vec<u8>);

impl Repo {
    pub fn reflog(&self, branch: &str) -> Reflog {
        let file = self.common_dir.join("logs/refs/heads").join(branch);
        Reflog(fs::read(file).unwrap_or_default())
    }
}

impl Reflog {
    pub fn newest_first(&self) -> impl Iterator<Item = BranchMove> {
        self.0.rsplit(|byte| *byte == b'\n').filter_map(|line| {
            let line = text(line).into_owned();
            let (head, why) = line.split_once('\t').unwrap_or((&line, ""));
            let mut oids = head.split(' ').map(Oid::parse);
            Some(BranchMove {
                from: oids.next()?,
                to: oids.next()?,
                is_commit: why == "memvet" || why.starts_with("commit"),
                line,
            })
        })
    }
}
