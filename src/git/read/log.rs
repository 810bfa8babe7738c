//! Streams a history newest first, so that a reader who stops early pays for no more.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use jiff::Timestamp;

use super::commit::timestamp;
use crate::error::Result;
use crate::git::process::{Git, text};
use crate::git::running::Running;
use crate::git::{Commit, Oid, Repo};

#[derive(Default)]
pub struct Walk<'a> {
    /// Leave out this commit and all before it.
    pub after: Option<&'a Oid>,
    /// Leave out what was committed before this.
    pub since: Option<Timestamp>,
    /// Only commits that change this file or folder.
    pub path: Option<&'a str>,
    /// Only commits whose message holds one of these.
    pub containing: &'a [&'a str],
    /// No parent before its children, whatever their clocks say. It costs reading the whole history.
    pub exact_order: bool,
}

pub struct LogStream(BufReader<Running>);

impl Repo {
    /// `git log`, in one form whatever the user's configuration says.
    pub(super) fn plain_log(&self) -> Git {
        self.git(
            "log -z --no-show-signature --no-notes --no-follow --no-relative --no-color \
            --full-history --encoding=UTF-8",
        )
    }

    pub fn log(&self, tip: &Oid, walk: &Walk) -> Result<LogStream> {
        let git = self
            .plain_log()
            .args(["--format=%H%n%T%n%P%n%an%n%at%n%B", "--fixed-strings"])
            .args(walk.exact_order.then_some("--date-order"))
            .args(walk.containing.iter().map(|text| format!("--grep={text}")))
            .args(walk.since.map(max_age))
            .args(walk.after.map(|after| format!("^{after}")))
            .args([tip.as_str(), "--"])
            .args(walk.path.filter(|path| !path.is_empty()));
        let mut records = BufReader::new(git.spawn()?);
        if let Err(cause) = records.fill_buf() {
            return Err(records.get_ref().error(cause));
        }
        // The iterator cannot report an error, and a history that ends early would look whole.
        records.get_mut().deadline = Duration::MAX;
        Ok(LogStream(records))
    }
}

impl Iterator for LogStream {
    type Item = Commit;

    fn next(&mut self) -> Option<Commit> {
        let mut record = Vec::new();
        self.0.read_until(0, &mut record).ok()?;
        parse(&text(&record))
    }
}

pub(super) fn max_age(time: Timestamp) -> String {
    format!("--max-age={}", time.as_second().max(0))
}

pub(super) fn parse(record: &str) -> Option<Commit> {
    let mut fields = record.trim_end_matches('\0').splitn(6, '\n');
    Some(Commit {
        oid: Oid::parse(fields.next()?)?,
        tree: Oid::parse(fields.next()?)?,
        parents: fields.next()?.split(' ').filter_map(Oid::parse).collect(),
        author: fields.next()?.to_owned(),
        time: timestamp(fields.next()?),
        message: fields.next().unwrap_or("").to_owned(),
    })
}
