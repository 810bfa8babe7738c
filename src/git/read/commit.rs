//! Reads commits, and lists them.

use jiff::Timestamp;

use crate::error::{Code, Error, Result};
use crate::git::process::failure;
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
        let seconds = rest
            .rsplit(' ')
            .nth(1)
            .and_then(|seconds| seconds.parse().ok());
        Some(Commit {
            oid,
            tree: field("tree ").find_map(Oid::parse)?,
            parents: field("parent ").filter_map(Oid::parse).collect(),
            author: author.trim().to_owned(),
            time: Timestamp::from_second(seconds.unwrap_or(0)).unwrap_or_default(),
            message: message.to_owned(),
        })
    }

    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or("")
    }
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
        let mut wanted = format!("{tip}\n");
        match known {
            Some(known) => wanted += &format!("^{known}\n"),
            None => {
                let refs = self
                    .git("for-each-ref")
                    .args(["--format=%(objectname)"])
                    .run()?;
                let refs = String::from_utf8_lossy(&refs);
                wanted.extend(
                    refs.lines()
                        .filter(|oid| *oid != tip.as_str())
                        .map(|oid| format!("^{oid}\n")),
                );
            }
        }
        let listed = self
            .git("rev-list")
            .args(["--reverse", "--topo-order", "--stdin"]);
        let listed = listed.run_with(wanted.as_bytes())?;
        let read = |oid: &str| self.commit(oid)?.ok_or_else(|| failure("rev-list", oid));
        String::from_utf8_lossy(&listed).lines().map(read).collect()
    }

    /// Whether some branch or tag holds `commit`.
    pub fn is_on_a_ref(&self, commit: &Oid) -> Result<bool> {
        let holders = self.git("for-each-ref");
        let holders = holders.args(["--count=1", "--contains", commit.as_str()]);
        Ok(!holders.run()?.is_empty())
    }

    /// The tips of the latest branches that went on from `commit`, and not to `HEAD`.
    pub fn branches_after(&self, commit: &Oid) -> Result<Vec<Commit>> {
        let asked = [
            "--count=8",
            "--sort=-committerdate",
            "--format=%(objectname)",
        ];
        let git = self.git("for-each-ref").args(asked);
        let git = git.args([
            "--no-merged=HEAD",
            "--contains",
            commit.as_str(),
            "refs/heads",
        ]);
        let tips = git.ask()?.unwrap_or_default();
        tips.lines()
            .filter_map(|tip| self.commit(tip).transpose())
            .collect()
    }

    /// Whether a commit in `reach` has had `blob`.
    pub fn has_committed(&self, blob: &Oid, reach: CommitRange) -> Result<bool> {
        let asked = ["-1", "--format=%H", "--branches", "--remotes", "--tags"];
        let git = self.git("log").args(asked);
        let git = git.args([format!("--find-object={blob}")]);
        let git = match reach {
            CommitRange::Anywhere => git,
            CommitRange::OtherBranches => git.args(["--ignore-missing", "^HEAD"]),
        };
        Ok(!git.run()?.is_empty())
    }

    pub fn merge_base(&self, one: &Oid, other: &Oid) -> Result<Option<Commit>> {
        match self
            .git("merge-base")
            .args([one.as_str(), other.as_str()])
            .ask()?
        {
            Some(base) => self.commit(&base),
            None => Ok(None),
        }
    }
}
