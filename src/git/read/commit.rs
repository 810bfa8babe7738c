//! Reads, lists and searches commits.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::error::{Code, Error, Result};
use crate::git::process::{failure, text};
use crate::git::{Oid, Repo};

#[derive(Clone, Debug)]
pub struct Commit {
    pub oid: Oid,
    pub tree: Oid,
    pub parents: Vec<Oid>,
    pub author: String,
    /// When it was written.
    pub time: Timestamp,
    pub message: String,
}

impl Commit {
    pub fn parse(oid: Oid, raw: &[u8]) -> Option<Commit> {
        let raw = String::from_utf8_lossy(raw);
        let (head, message) = raw.split_once("\n\n").unwrap_or((&raw, ""));
        let field =
            |name: &'static str| head.lines().filter_map(move |line| line.strip_prefix(name));
        let (author, rest) = field("author ").next()?.split_once('<')?;
        Some(Commit {
            oid,
            tree: field("tree ").find_map(Oid::parse)?,
            parents: field("parent ").filter_map(Oid::parse).collect(),
            author: author.trim().to_owned(),
            time: timestamp(rest.rsplit(' ').nth(1).unwrap_or("")),
            message: message.to_owned(),
        })
    }

    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or("")
    }
}

pub(super) fn timestamp(seconds: &str) -> Timestamp {
    Timestamp::from_second(seconds.parse().unwrap_or(0)).unwrap_or_default()
}

/// Which commits of the branches and tags are searched.
#[derive(Clone, Copy)]
pub enum CommitRange {
    Anywhere,
    /// Not those that led to `HEAD`.
    OtherBranches,
}

impl Repo {
    /// The commit that `revision` names, if there is one.
    pub fn commit(&self, revision: &str) -> Result<Option<Commit>> {
        let object = self.object(&format!("{revision}^{{commit}}"))?;
        Ok(object.and_then(|(oid, raw)| Commit::parse(oid, &raw)))
    }

    /// The commit that a caller named.
    pub fn named_commit(&self, revision: &str) -> Result<Commit> {
        self.commit(revision)?.ok_or_else(|| {
            let hint = "check the name; a shallow clone needs `git fetch --unshallow`, or `fetch-depth: 0` in CI";
            Error::new(Code::GitError, format!("`{revision}` names no commit"), hint)
        })
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Commit>> {
        self.commit("HEAD")
    }

    /// The commits that `tip` has and `known` has not, parents first. With no `known`, those that
    /// are on no ref but the ones that point at `tip` itself.
    pub fn commits_between(&self, known: Option<&Oid>, tip: &Oid) -> Result<Vec<Commit>> {
        let excluded = match known {
            Some(known) => format!("^{known}\n"),
            None => {
                let refs = self.git("for-each-ref --format=^%(objectname)").run()?;
                text(&refs).replace(&format!("^{tip}\n"), "")
            }
        };
        let git = self.git("rev-list --reverse --topo-order --stdin");
        self.listed(&git.run_with(format!("{tip}\n{excluded}").as_bytes())?)
    }

    /// Whether some branch or tag holds `commit`.
    pub fn is_on_a_ref(&self, commit: &Oid) -> Result<bool> {
        let git = self.git("for-each-ref --count=1 --contains");
        Ok(!git.args([commit.as_str()]).run()?.is_empty())
    }

    /// The tips of the latest branches that are not merged into `HEAD`, and whether each is local.
    pub fn other_branches(&self) -> Result<Vec<(Commit, bool)>> {
        let git = self.git("for-each-ref --count=16 --sort=-committerdate --no-merged=HEAD");
        let git = git.args([
            "--format=%(objectname) %(refname)",
            "refs/heads",
            "refs/remotes",
        ]);
        let mut tips = Vec::new();
        for line in git.ask()?.unwrap_or_default().lines() {
            let (oid, name) = line.split_once(' ').unwrap_or_default();
            tips.extend(
                self.commit(oid)?
                    .map(|it| (it, name.starts_with("refs/heads/"))),
            );
        }
        Ok(tips)
    }

    /// The newest commits of all that led to `tips`, and that neither `HEAD`, a local branch nor
    /// `known` has.
    pub fn left_behind(&self, tips: &[Oid], known: &Oid) -> Result<Vec<Commit>> {
        let input: String = tips.iter().map(|tip| format!("{tip}\n")).collect();
        let git = self.git("rev-list --ignore-missing --stdin --not --branches HEAD");
        let mut all = self.listed(&git.args([known.as_str()]).run_with(input.as_bytes())?)?;
        let parents: HashSet<Oid> = all.iter().flat_map(|it| it.parents.clone()).collect();
        all.retain(|commit| !parents.contains(&commit.oid));
        Ok(all)
    }

    /// Whether a commit in `range` has had `blob`.
    pub fn has_committed(&self, blob: &Oid, range: CommitRange) -> Result<bool> {
        let git = self.git("log -1 --format=%H --branches --remotes --tags");
        let git = git.args([format!("--find-object={blob}")]);
        let git = match range {
            CommitRange::Anywhere => git,
            CommitRange::OtherBranches => git.args(["--ignore-missing", "^HEAD"]),
        };
        Ok(!git.run()?.is_empty())
    }

    pub fn merge_base(&self, one: &Oid, other: &Oid) -> Result<Option<Commit>> {
        let git = self.git("merge-base").args([one.as_str(), other.as_str()]);
        git.ask()?.map_or(Ok(None), |base| self.commit(&base))
    }

    /// The last commit on the first-parent line of `tip` that was made at `time` or before.
    pub fn commit_at(&self, tip: &Oid, time: Timestamp) -> Result<Option<Commit>> {
        let until = format!("--min-age={}", time.as_second().max(0));
        let git = self.git("rev-list -1 --first-parent");
        let found = git.args([&until, tip.as_str(), "--"]).run()?;
        Ok(self.listed(&found)?.pop())
    }

    /// The commits that `output` names, one to a line.
    fn listed(&self, output: &[u8]) -> Result<Vec<Commit>> {
        let read = |oid: &str| self.commit(oid)?.ok_or_else(|| failure("rev-list", oid));
        text(output).lines().map(read).collect()
    }
}
