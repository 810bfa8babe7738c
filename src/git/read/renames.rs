//! Follows files back through a history: what they were called, and what they held.

use std::borrow::Cow;
use std::collections::HashSet;

use jiff::civil::Date;

use crate::error::Result;
use crate::git::process::{Git, fields};
use crate::git::{Oid, Repo};

/// What one commit made of a file.
pub struct Version {
    pub commit: Oid,
    /// By the author's own clock.
    pub day: Date,
    pub path: String,
    pub blob: Oid,
    /// Whether the commit's first parent has no file of this name.
    pub is_first: bool,
}

impl Repo {
    /// Each old and new path of a file that was renamed inside `folder`, newest first.
    pub fn renames(&self, tip: &Oid, folder: &str) -> Result<Vec<(String, String)>> {
        let log = self.plain_log().args(["--format=", "--date-order"]);
        renamed(log, tip, Some(folder).filter(|folder| !folder.is_empty()))
    }

    /// Every version of the file at `path`, under its earlier names too, in no order.
    pub fn versions(&self, tip: &Oid, path: &str) -> Result<Vec<Version>> {
        let mut versions = Vec::new();
        let mut followed = HashSet::new();
        let mut names = vec![(tip.clone(), path.to_owned())];
        while let Some((tip, name)) = names.pop() {
            let found = versions_named(self.plain_log(), &tip, &name)?;
            for first in found.iter().filter(|version| version.is_first) {
                let earlier = self.earlier_name(&first.commit, &name)?;
                let earlier = earlier.map(|old| (first.commit.clone(), old));
                names.extend(earlier.filter(|earlier| followed.insert(earlier.clone())));
            }
            versions.extend(found);
        }
        Ok(versions)
    }

    /// The versions on the first-parent line of `tip`, newest first, since the file got this name.
    pub fn first_parent_versions(&self, tip: &Oid, path: &str) -> Result<Vec<Version>> {
        let mut versions = versions_named(self.plain_log().args(["--first-parent"]), tip, path)?;
        let first = versions.iter().position(|version| version.is_first);
        versions.truncate(first.map_or(usize::MAX, |first| first + 1));
        Ok(versions)
    }

    /// The path that `commit` renamed to `path`.
    pub fn earlier_name(&self, commit: &Oid, path: &str) -> Result<Option<String>> {
        let pairs = renamed(self.git("diff-tree -r -z --no-commit-id"), commit, None)?;
        Ok(pairs
            .into_iter()
            .find(|(_, new)| new == path)
            .map(|(old, _)| old))
    }
}

fn versions_named(log: Git, tip: &Oid, path: &str) -> Result<Vec<Version>> {
    let output = log
        .args(["--no-patch", "--raw", "--root", "--no-abbrev"])
        .args(["--no-renames", "--diff-merges=first-parent"])
        .args(["--format=%H %as", tip.as_str(), "--", path])
        .run()?;
    let mut fields = fields(&output);
    let (mut versions, mut commit) = (Vec::new(), None);
    while let Some(field) = fields.next() {
        match field.split_whitespace().collect::<Vec<_>>()[..] {
            [oid, day] => commit = Oid::parse(oid).zip(day.parse::<Date>().ok()),
            [_, mode, _, blob, status] if fields.next().is_some_and(|name| name == path) => {
                let blob = Oid::parse(blob).filter(|_| mode.starts_with("100"));
                if let Some(((commit, day), blob)) = commit.clone().zip(blob) {
                    versions.push(Version {
                        commit,
                        day,
                        path: path.to_owned(),
                        blob,
                        is_first: status == "A",
                    });
                }
            }
            _ => {}
        }
    }
    Ok(versions)
}

/// The old and the new path of each rename that a `log` or a `diff-tree` finds.
fn renamed(git: Git, commit: &Oid, folder: Option<&str>) -> Result<Vec<(String, String)>> {
    let output = git
        // Two empty files are not the same file.
        .args(["-M", "--no-rename-empty", "--diff-filter=R"])
        .args(["--name-status", commit.as_str(), "--"])
        .args(folder)
        .run()?;
    let fields = Vec::from_iter(fields(&output));
    let pair = |[_, old, new]: &[Cow<str>; 3]| (old.to_string(), new.to_string());
    Ok(fields.as_chunks().0.iter().map(pair).collect())
}
