//! `git blame`, over a file's recent commits only: it diffs every version, which takes quadratic
//! time on a file that grows.

use crate::error::Result;
use crate::git::process::text;
use crate::git::{Oid, Repo};

pub enum Blame {
    Uncommitted,
    Commit(Oid),
    /// The line is older than the commits that were searched.
    Older,
}

impl Repo {
    /// Which of the file's `newest` commits wrote `line` of `bytes`, which is what `path` holds
    /// now. `HEAD` must have a file at `path`.
    pub fn blame(&self, path: &str, bytes: &[u8], line: usize, newest: usize) -> Result<Blame> {
        let log = self.git("log --follow --no-show-signature --no-patch --format=%H");
        let most = format!("--max-count={}", newest + 1);
        let commits = log.args([&most, "HEAD", "--", path]).run()?;
        let boundary = text(&commits)
            .lines()
            .nth(newest)
            .map(|it| format!("^{it}"));
        let output = self
            .git("blame --porcelain --root --no-textconv --no-ignore-revs-file --contents -")
            .args(boundary)
            .args([&format!("-L{line},{line}"), "--", path])
            .run_with(bytes)?;
        let output = text(&output);
        Ok(match output.split(' ').next().and_then(Oid::parse) {
            None => Blame::Uncommitted,
            Some(_) if output.lines().any(|line| line == "boundary") => Blame::Older,
            Some(commit) => Blame::Commit(commit),
        })
    }
}
