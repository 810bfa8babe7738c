//! A stretch of a history, with the files that each commit changed, from one run of git.

use jiff::Timestamp;

use super::log;
use crate::error::Result;
use crate::git::process::fields;
use crate::git::{Blob, Commit, Difference, Mode, Oid, Repo};

#[derive(Clone, Copy, Default)]
pub struct Stretch<'a> {
    /// Leave out this commit and all before it.
    pub after: Option<&'a Oid>,
    /// Leave out what was committed before this.
    pub since: Option<Timestamp>,
    /// Look for changes only in this folder. Every commit is listed all the same.
    pub folder: &'a str,
    /// List the commits of merged branches, and not the merges.
    pub with_branches: bool,
}

pub struct Revision {
    /// Its time is when it was committed.
    pub commit: Commit,
    /// Compared with its first parent.
    pub differences: Vec<Difference>,
}

impl Repo {
    /// Newest first.
    pub fn revisions(&self, tip: &Oid, stretch: Stretch) -> Result<Vec<Revision>> {
        let line = if stretch.with_branches {
            "--no-merges"
        } else {
            "--first-parent"
        };
        let output = self
            .plain_log()
            .env("GIT_FLUSH", "0")
            .args([
                "--format=%H%n%T%n%P%n%an%n%ct%n%B",
                "--sparse",
                "--raw",
                "--root",
            ])
            .args([
                "--no-abbrev",
                "--no-renames",
                "--diff-merges=first-parent",
                line,
            ])
            .args(stretch.since.map(log::max_age))
            .args(stretch.after.map(|after| format!("^{after}")))
            .args([tip.as_str(), "--"])
            .args(Some(stretch.folder).filter(|it| !it.is_empty()))
            .run()?;
        let (mut fields, mut revisions) = (fields(&output), Vec::<Revision>::new());
        while let Some(field) = fields.next() {
            let Some(raw) = field.trim_start().strip_prefix(':') else {
                let differences = Vec::new();
                revisions.extend(log::parse(&field).map(|commit| Revision {
                    commit,
                    differences,
                }));
                continue;
            };
            let (words, path) = (Vec::from_iter(raw.split(' ')), fields.next());
            let blob = |side: usize| {
                let (mode, oid) = (words.get(side)?, Oid::parse(words.get(side + 2)?)?);
                Some(Blob {
                    mode: Mode::parse(mode.as_bytes()),
                    oid,
                })
            };
            if let Some((revision, path)) = revisions.last_mut().zip(path) {
                revision.differences.push(Difference {
                    path: path.into(),
                    before: blob(0),
                    after: blob(1),
                });
            }
        }
        Ok(revisions)
    }
}
