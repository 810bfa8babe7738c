//! Which files a work tree has, and which ones each commit added, moved or deleted.

use std::io::{BufRead, BufReader};

use jiff::Timestamp;

use super::commit::timestamp;
use crate::error::Result;
use crate::git::process::{failure, fields, text};
use crate::git::running::Running;
use crate::git::{Oid, Repo};

/// What became of one file. A rename has two different paths.
pub struct PathChange {
    pub before: Option<String>,
    pub after: Option<String>,
}

/// One commit's changes, or with no `commit` those that are not committed yet.
#[derive(Default)]
pub struct ChangeSet {
    pub commit: Option<Oid>,
    /// When it was committed.
    pub time: Timestamp,
    pub subject: String,
    pub changes: Vec<PathChange>,
}

/// Newest first. A merge has no changes of its own.
pub struct ChangeStream {
    output: Option<BufReader<Running>>,
    /// The commit whose changes are being read.
    open: Option<ChangeSet>,
}

impl Repo {
    /// The files in the index, and the untracked ones that are not ignored.
    pub fn tracked_and_untracked(&self) -> Result<[Vec<String>; 2]> {
        let git = self.git("ls-files -z -t --full-name --cached --others --exclude-standard");
        let mut files = [Vec::new(), Vec::new()];
        for field in fields(&git.run()?) {
            let (tag, path) = field.split_once(' ').unwrap_or_default();
            files[usize::from(tag == "?")].push(path.to_owned());
        }
        Ok(files)
    }

    /// How the work tree, or only the index, differs from `HEAD`.
    pub fn uncommitted(&self, only_staged: bool) -> Result<Vec<PathChange>> {
        let git = self.git("diff-index -z --name-status -M --no-rename-empty --ignore-submodules");
        let git = git.args(only_staged.then_some("--cached"));
        let output = git.args(["HEAD", "--"]).run()?;
        let mut fields = fields(&output).map(String::from);
        let next = || change(&fields.next()?, || fields.next());
        Ok(std::iter::from_fn(next).collect())
    }

    /// The commits that led to `HEAD`, less the first `skipped`. With `exact`, only a file that is
    /// unchanged counts as renamed, which can be told without its content.
    pub fn changes(&self, skipped: usize, most: usize, exact: bool) -> Result<ChangeStream> {
        let git = self
            .plain_log()
            .env("GIT_NO_LAZY_FETCH", "1")
            // Git would otherwise make a system call for each commit.
            .env("GIT_FLUSH", "0")
            .args(["--format=%H %ct %s", "--name-status", "--root"])
            .args([if exact { "-M100%" } else { "-M" }, "--no-rename-empty"])
            .args([format!("--skip={skipped}"), format!("--max-count={most}")]);
        Ok(ChangeStream {
            output: Some(BufReader::new(git.args(["HEAD", "--"]).spawn()?)),
            open: None,
        })
    }
}

impl ChangeStream {
    pub fn read(&mut self) -> Result<Option<ChangeSet>> {
        while let Some(field) = self.field() {
            let mut words = field.trim_start().splitn(3, ' ');
            let first = words.next().unwrap_or("");
            let Some(commit) = Oid::parse(first) else {
                let change = change(first, || self.field());
                if let Some(open) = &mut self.open {
                    open.changes.extend(change);
                }
                continue;
            };
            let done = self.open.replace(ChangeSet {
                commit: Some(commit),
                time: timestamp(words.next().unwrap_or("")),
                subject: words.next().unwrap_or("").to_owned(),
                changes: Vec::new(),
            });
            if done.is_some() {
                return Ok(done);
            }
        }
        let ended = self.output.take().map(|it| it.into_inner().finish(&[]));
        match ended.transpose()? {
            Some(ended) if !ended.status.success() => Err(failure("log", &text(&ended.stderr))),
            _ => Ok(self.open.take()),
        }
    }

    fn field(&mut self) -> Option<String> {
        let mut bytes = Vec::new();
        self.output.as_mut()?.read_until(0, &mut bytes).ok()?;
        Some(text(bytes.strip_suffix(&[0])?).into_owned())
    }
}

fn change(status: &str, mut next: impl FnMut() -> Option<String>) -> Option<PathChange> {
    let path = next()?;
    let (before, after) = match status.get(..1)? {
        "A" => (None, Some(path)),
        "D" => (Some(path), None),
        "R" => (Some(path), next()),
        _ => (Some(path.clone()), Some(path)),
    };
    Some(PathChange { before, after })
}
