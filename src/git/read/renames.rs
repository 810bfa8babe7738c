//! Follows files back through a history: what they were called, and what they held.

use std::collections::HashSet;
use std::fs;

use jiff::civil::Date;

use crate::error::Result;
use crate::git::process::fields;
use crate::git::{Oid, Repo};

/// Whatever the user's configuration says, a log has this form.
const PLAIN: [&str; 7] = [
    "-z",
    "--no-show-signature",
    "--no-notes",
    "--no-follow",
    "--no-relative",
    "--no-color",
    "--full-history",
];
/// Two empty files are not the same file.
const RENAMES: [&str; 4] = [
    "-M",
    "--no-rename-empty",
    "--diff-filter=R",
    "--name-status",
];

/// What one commit made of a file.
pub struct Version {
    pub commit: Oid,
    /// By the author's own clock.
    pub day: Date,
    pub blob: Oid,
    /// Whether the commit's first parent has no file of this name.
    pub is_first: bool,
}

impl Repo {
    /// Each old and new path of a file that was renamed inside `folder`, newest first.
    pub fn renames(&self, tip: &Oid, folder: &str) -> Result<Vec<(String, String)>> {
        let log = self
            .git("log")
            .args(PLAIN)
            .args(RENAMES)
            .args(["--format=", "--date-order"]);
        let folder = (!folder.is_empty()).then_some(folder);
        Ok(pairs(&log.args([tip.as_str(), "--"]).args(folder).run()?))
    }

    /// Every version of the file at `path`, under its earlier names too, in no order.
    pub fn versions(&self, tip: &Oid, path: &str) -> Result<Vec<Version>> {
        let mut versions = Vec::new();
        let mut followed = HashSet::new();
        let mut names = vec![(tip.clone(), path.to_owned())];
        while let Some((tip, name)) = names.pop() {
            let found = self.versions_named(&tip, &name)?;
            for first in found.iter().filter(|version| version.is_first) {
                let diff = self
                    .git("diff-tree")
                    .args(["-r", "-z", "--no-commit-id"])
                    .args(RENAMES);
                let renamed = pairs(&diff.args([first.commit.as_str()]).run()?).into_iter();
                let earlier = renamed.filter(|(_, new)| *new == name);
                let earlier = earlier.map(|(old, _)| (first.commit.clone(), old));
                names.extend(earlier.filter(|earlier| followed.insert(earlier.clone())));
            }
            versions.extend(found);
        }
        Ok(versions)
    }

    fn versions_named(&self, tip: &Oid, path: &str) -> Result<Vec<Version>> {
        let raw = [
            "--raw",
            "--root",
            "--no-abbrev",
            "--no-renames",
            "--diff-merges=first-parent",
        ];
        let log = self.git("log").args(PLAIN).args(["--no-patch"]).args(raw);
        let output = log
            .args(["--format=%H %as", tip.as_str(), "--", path])
            .run()?;
        let mut fields = fields(&output);
        let (mut versions, mut commit) = (Vec::new(), None);
        while let Some(field) = fields.next() {
            match field.split_whitespace().collect::<Vec<_>>()[..] {
                [oid, day] => commit = Oid::parse(oid).zip(day.parse::<Date>().ok()),
                [_, mode, _, blob, status] if fields.next().is_some_and(|name| name == path) => {
                    let blob = Oid::parse(blob).filter(|_| mode.starts_with("100"));
                    versions.extend(commit.clone().zip(blob).map(|((commit, day), blob)| {
                        Version {
                            commit,
                            day,
                            blob,
                            is_first: status == "A",
                        }
                    }));
                }
                _ => {}
            }
        }
        Ok(versions)
    }

    /// The commits at which a shallow clone's history is cut off.
    pub fn shallow_ends(&self) -> Vec<Oid> {
        let listed = fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default();
        listed.lines().filter_map(Oid::parse).collect()
    }
}

fn pairs(name_status: &[u8]) -> Vec<(String, String)> {
    let fields: Vec<_> = fields(name_status).collect();
    let renames = fields.as_chunks().0.iter();
    renames
        .map(|[_, old, new]| (old.to_string(), new.to_string()))
        .collect()
}
