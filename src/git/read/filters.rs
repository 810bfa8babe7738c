//! Reads a blob as the user sees it: through the filter that encrypts it, or that keeps it in LFS.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use crate::error::{Code, Error, Result};
use crate::git::process::text;
use crate::git::repo::lock;
use crate::git::running::Running;
use crate::git::{Oid, Repo};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// What has been asked about filters so far.
#[derive(Default)]
pub(in crate::git) struct Filters {
    check_attr: Option<BufReader<Running>>,
    is_filtered: HashMap<String, bool>,
    smudged: HashMap<Oid, Vec<u8>>,
}

impl Repo {
    /// The content of `blob` at `path`, but for line ends. It starts no process of its own unless
    /// the path has a filter.
    pub fn as_seen(&self, path: &str, blob: &Oid) -> Result<Vec<u8>> {
        let stored = self.bytes(blob)?;
        let is_opaque = stored.contains(&0) || stored.starts_with(LFS_POINTER);
        // Most files are on disk as they are stored, or have only grown, and then git need not be asked.
        let file = self
            .work_tree
            .as_ref()
            .filter(|_| !self.is_private())
            .map(|top| top.join(path));
        let on_disk = || fs::read(file.filter(|it| it.is_file())?).ok();
        if (!is_opaque && on_disk().is_some_and(|it| it.starts_with(&stored)))
            || !self.is_filtered(path)?
        {
            return Ok(stored);
        }
        if let Some(seen) = lock(&self.filters).smudged.get(blob) {
            return Ok(seen.clone());
        }
        let git = self.git("cat-file --filters");
        let git = git.args([&format!("--path={path}"), blob.as_str()]);
        let output = git.attempt(&[])?;
        // Unless a filter is `required`, git prints the stored bytes when it fails, or is not set up.
        let failed = text(&output.stderr).contains("error: ");
        if !output.status.success() || (output.stdout == stored && (failed || is_opaque)) {
            let message = format!("cannot judge {path}: its git filter does not give its text");
            let hint = "unlock the repository or set up the filter, and fetch what LFS holds";
            return Err(Error::new(Code::GitError, message, hint));
        }
        let smudged = &mut lock(&self.filters).smudged;
        Ok(smudged.entry(blob.clone()).or_insert(output.stdout).clone())
    }

    /// A blob's bytes exactly as a checkout would put them at `path`.
    pub fn checked_out(&self, path: &str, blob: &Oid) -> Result<Vec<u8>> {
        if self.is_private() || self.is_filtered(path)? {
            return self.as_seen(path, blob);
        }
        let git = self.git("cat-file --filters");
        git.args([&format!("--path={path}"), blob.as_str()]).run()
    }

    /// Whether git converts the file at `path` by more than its line ends.
    pub fn is_filtered(&self, path: &str) -> Result<bool> {
        if self.is_private() {
            return Ok(false);
        }
        let mut filters = lock(&self.filters);
        if let Some(known) = filters.is_filtered.get(path) {
            return Ok(*known);
        }
        let answers = match filters.check_attr.take() {
            Some(running) => running,
            None => BufReader::new(self.check_attr()?),
        };
        let answers = filters.check_attr.insert(answers);
        // In a git hook, a relative path would count from the current folder.
        let whole = self
            .work_tree
            .as_deref()
            .unwrap_or(Path::new(""))
            .join(path);
        let question = [whole.as_os_str().as_encoded_bytes(), b"\0"].concat();
        let sent = answers.get_mut().send(&question);
        let is_set = sent.and_then(|()| Ok(next_is_set(answers)? | next_is_set(answers)?));
        let is_set = is_set.map_err(|cause| answers.get_ref().error(cause))?;
        filters.is_filtered.insert(path.to_owned(), is_set);
        Ok(is_set)
    }

    fn check_attr(&self) -> Result<Running> {
        let mut git = self.git("check-attr -z --stdin filter working-tree-encoding");
        // A bare repository has its attributes only in its commits. Git reads them from 2.41 on.
        if let (None, Some(head)) = (&self.work_tree, self.head()?) {
            git = git.env("GIT_ATTR_SOURCE", head.tree.as_str());
        }
        git.env("GIT_FLUSH", "1").spawn()
    }
}

/// Reads one answer of `check-attr`: a path, an attribute and its value.
fn next_is_set(answers: &mut impl BufRead) -> io::Result<bool> {
    let mut value = Vec::new();
    for _ in 0..3 {
        value.clear();
        if answers.read_until(0, &mut value)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(!matches!(&value[..], b"unspecified\0" | b"unset\0"))
}
