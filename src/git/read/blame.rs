//! Asks a history which commit wrote a line, and which commit stood at a time.

use jiff::Timestamp;

use crate::error::Result;
use crate::git::{Commit, Oid, Repo};

impl Repo {
    /// The commit that wrote `line` of `bytes`, which is what `path` holds now. `None` if no
    /// commit did. `HEAD` must have a file at `path`.
    pub fn blame(&self, path: &str, bytes: &[u8], line: usize) -> Result<Option<Commit>> {
        let plain = ["--porcelain", "--no-textconv", "--no-ignore-revs-file"];
        let lines = format!("-L{line},{line}");
        let blame = self.git("blame").args(plain);
        let said = blame.args(["--contents", "-", &lines, "--", path]);
        self.first_named(&said.run_with(bytes)?)
    }

    /// The last commit on the first-parent line of `tip` that was made at `time` or before.
    pub fn commit_at(&self, tip: &Oid, time: Timestamp) -> Result<Option<Commit>> {
        let until = format!("--min-age={}", time.as_second().max(0));
        let listed = self.git("rev-list").args(["-1", "--first-parent"]);
        self.first_named(&listed.args([&until, tip.as_str(), "--"]).run()?)
    }

    fn first_named(&self, output: &[u8]) -> Result<Option<Commit>> {
        let output = String::from_utf8_lossy(output);
        let oid = output.split_whitespace().next().and_then(Oid::parse);
        oid.map_or(Ok(None), |oid| self.commit(oid.as_str()))
    }
}
