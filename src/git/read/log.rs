//! Streams a history newest first, so that a reader who stops early pays for no more.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout};

use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::git::{Commit, Oid, Repo};

#[derive(Default)]
pub struct Walk<'a> {
    /// Leave out this commit and all before it.
    pub after: Option<&'a Oid>,
    /// Only commits that change this file or folder.
    pub path: Option<&'a str>,
    /// Only commits whose message holds one of these.
    pub containing: &'a [&'a str],
    /// No parent before its children, whatever their clocks say. It costs reading the whole history.
    pub exact_order: bool,
}

pub struct LogStream {
    child: Child,
    records: BufReader<ChildStdout>,
}

impl Repo {
    pub fn log(&self, tip: &Oid, walk: &Walk) -> Result<LogStream> {
        let format = [
            "-z",
            "--format=%H%n%T%n%P%n%an%n%at%n%B",
            "--encoding=UTF-8",
        ];
        let plain = [
            "--no-show-signature",
            "--no-notes",
            "--no-follow",
            "--full-history",
            "--fixed-strings",
        ];
        let git = self
            .git("log")
            .args(format)
            .args(plain)
            .args(walk.exact_order.then_some("--date-order"));
        let git = git.args(walk.containing.iter().map(|text| format!("--grep={text}")));
        let git = git
            .args([tip.as_str()])
            .args(walk.after.map(|after| format!("^{after}")));
        let mut child = git
            .args(["--"])
            .args(walk.path.filter(|path| !path.is_empty()))
            .spawn()?;
        let records = BufReader::new(child.stdout.take().ok_or_else(|| Error::bug("no pipe"))?);
        Ok(LogStream { child, records })
    }
}

impl Iterator for LogStream {
    type Item = Commit;

    fn next(&mut self) -> Option<Commit> {
        let mut record = Vec::new();
        self.records.read_until(0, &mut record).ok()?;
        let record = String::from_utf8_lossy(&record);
        let mut fields = record.trim_end_matches('\0').splitn(6, '\n');
        Some(Commit {
            oid: Oid::parse(fields.next()?)?,
            tree: Oid::parse(fields.next()?)?,
            parents: fields.next()?.split(' ').filter_map(Oid::parse).collect(),
            author: fields.next()?.to_owned(),
            time: Timestamp::from_second(fields.next()?.parse().unwrap_or(0)).unwrap_or_default(),
            message: fields.next().unwrap_or("").to_owned(),
        })
    }
}

impl Drop for LogStream {
    fn drop(&mut self) {
        // It only reads, so it holds no lock that killing it could leave.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
