//! The commits that a branch, or `HEAD`, has pointed at. They include those that a reset or a rebase
//! left behind.

use std::fs;

use crate::git::process::text;
use crate::git::{Oid, Repo};

/// One move of a branch, or of `HEAD`.
pub struct BranchMove {
    pub from: Option<Oid>,
    pub to: Option<Oid>,
    /// The line of the reflog, which tells this move from the others.
    pub line: String,
}

/// It is empty where git keeps none, or keeps it in a reftable.
pub struct Reflog(Vec<u8>);

impl Repo {
    pub fn reflog(&self, branch: &str) -> Reflog {
        let file = self.common_dir.join("logs/refs/heads").join(branch);
        Reflog(fs::read(file).unwrap_or_default())
    }

    /// That of this worktree's `HEAD`.
    pub fn head_reflog(&self) -> Reflog {
        Reflog(fs::read(self.git_dir.join("logs/HEAD")).unwrap_or_default())
    }
}

impl Reflog {
    pub fn newest_first(&self) -> impl Iterator<Item = BranchMove> {
        self.0.rsplit(|byte| *byte == b'\n').filter_map(|line| {
            let line = text(line).into_owned();
            let mut oids = line.split(' ').map(Oid::parse);
            Some(BranchMove {
                from: oids.next()?,
                to: oids.next()?,
                line,
            })
        })
    }
}

impl BranchMove {
    fn reason(&self) -> &str {
        self.line.split_once('\t').map_or("", |(_, reason)| reason)
    }

    /// The commit that it went to, if that was made here, and not fetched or rewritten.
    pub fn new_commit(&self) -> Option<Oid> {
        let is_commit = self.reason() == "memvet" || self.reason().starts_with("commit");
        self.to.clone().filter(|_| is_commit)
    }

    /// For a checkout, what it left and what it went to, each a branch or a revision.
    pub fn checkout(&self) -> Option<(&str, &str)> {
        let names = self.reason().strip_prefix("checkout: moving from ")?;
        names.split_once(" to ")
    }

    /// The branch's old name and its new one.
    pub fn rename(&self) -> Option<(&str, &str)> {
        let names = self.reason().strip_prefix("Branch: renamed refs/heads/")?;
        names.split_once(" to refs/heads/")
    }

    pub fn is_rebase(&self) -> bool {
        self.reason().contains(" (start): checkout ")
    }
}
