//! Writes blobs, trees and commits. Until a ref points at them they change nothing.

pub mod import;
pub mod land;
mod pack;
mod rewrite;

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::process::{self, Git, c_quoted, fields, text};
use super::read::tree::subtree;
use super::{Blob, Mode, Oid, Repo};
use crate::error::{Code, Result};
use crate::sort::StableSort;

/// What the user's configuration says about commits.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub name: Option<String>,
    email: Option<String>,
    signs: bool,
}

pub struct NewCommit<'a> {
    pub tree: &'a Oid,
    pub parent: Option<&'a Oid>,
    pub message: &'a str,
    pub time: Timestamp,
    pub identity: &'a Identity,
}

impl Repo {
    pub fn identity(&self) -> Result<Identity> {
        let line = r"config -z --get-regexp ^(user\.(name|email)|commit\.gpgsign)$";
        let git = if self.is_private() {
            Git::new(process::base(), line)
        } else {
            self.git(line)
        };
        let answer = git.ask()?.unwrap_or_default();
        let mut identity = Identity::default();
        for setting in fields(answer.as_bytes()) {
            let (key, value) = setting.split_once('\n').unwrap_or((&setting, "true"));
            let given = Some(value.to_owned()).filter(|value| !value.is_empty());
            match key {
                "user.name" => identity.name = given,
                "user.email" => identity.email = given,
                _ => identity.signs = ["true", "yes", "on", "1"].contains(&&*value.to_lowercase()),
            }
        }
        identity.signs &= !self.is_private();
        Ok(identity)
    }

    /// Stores `bytes` as `git add` would store them from the file at `path`.
    pub fn write_blob(&self, path: &str, bytes: &[u8]) -> Result<Oid> {
        let how = if self.is_private() {
            "--no-filters".to_owned()
        } else {
            format!("--path={path}")
        };
        self.git("hash-object -w --stdin").args([how]).oid(bytes)
    }

    /// Stores files of the work tree, all in one process.
    pub fn write_files(&self, paths: &[&str]) -> Result<Vec<Oid>> {
        let input: String = paths.iter().map(|path| c_quoted(path) + "\n").collect();
        let git = self.git("hash-object -w --stdin-paths");
        let git = git.args(self.is_private().then_some("--no-filters"));
        let names = git.run_with(input.as_bytes())?;
        let oid = |name| Oid::parse(name).ok_or_else(|| process::failure("hash-object", name));
        text(&names).lines().map(oid).collect()
    }

    /// Signs it if the user's commits are signed.
    pub fn write_commit(&self, commit: &NewCommit) -> Result<Oid> {
        let Identity { name, email, signs } = commit.identity;
        let mut git = self
            .git("commit-tree")
            .args([commit.tree.as_str()])
            .args(commit.parent.iter().flat_map(|oid| ["-p", oid.as_str()]))
            .args(signs.then_some("-S"));
        let date = format!("@{} +0000", commit.time.as_second().max(0));
        // Memory is saved even where nobody has told git a name.
        let name = name.as_deref().unwrap_or("memvet");
        let email = email.as_deref().unwrap_or("memvet@localhost");
        for role in ["AUTHOR", "COMMITTER"] {
            git = git.env(&format!("GIT_{role}_DATE"), &date);
            for (field, value) in [("NAME", name), ("EMAIL", email)] {
                let variable = format!("GIT_{role}_{field}");
                if std::env::var_os(&variable).is_none_or(|set| set.is_empty()) {
                    git = git.env(&variable, value);
                }
            }
        }
        git.oid(commit.message.as_bytes())
    }

    /// The tree `base` with these paths set, or removed. Only the folders above them are rewritten.
    pub fn write_tree(&self, base: Option<&Oid>, changes: &[Change]) -> Result<Oid> {
        let root = self.write_folder(base, changes)?;
        root.map_or_else(|| self.git(WRITE_TREE).oid(&[]), Ok)
    }

    /// `None` if nothing is left in it.
    fn write_folder(&self, base: Option<&Oid>, changes: &[Change]) -> Result<Option<Oid>> {
        let old = self.tree(base)?;
        let mut changed = BTreeMap::new();
        let mut deeper: BTreeMap<&str, Vec<Change>> = BTreeMap::new();
        for (path, blob) in changes {
            match path.split_once('/') {
                Some((name, rest)) => deeper.entry(name).or_default().push((rest, blob.clone())),
                None => drop(changed.insert(path.as_bytes(), blob.clone())),
            }
        }
        for (name, changes) in deeper {
            let tree = self.write_folder(subtree(old.get(name.as_bytes())), &changes)?;
            changed.insert(name.as_bytes(), tree.map(Blob::folder));
        }
        let kept = old.iter().map(|(name, blob)| (&name[..], blob));
        let kept = kept.filter(|(name, _)| !changed.contains_key(name));
        let set = (changed.iter()).filter_map(|(name, blob)| Some((*name, blob.as_ref()?)));
        let tree = encode(kept.chain(set).collect());
        if tree.is_empty() {
            return Ok(None);
        }
        let was_invalid = |base| -> Result<bool> {
            let rewritten = self.git(WRITE_TREE).attempt(&self.bytes(base)?)?;
            Ok(!rewritten.status.success())
        };
        match self.git(WRITE_TREE).oid(&tree) {
            // Git also objects to what a folder may hold already, like a symlinked `.gitignore`.
            Err(error)
                if error.code == Code::GitError && base.map_or(Ok(false), was_invalid)? =>
            {
                self.git(WRITE_TREE).args(["--literally"]).oid(&tree)
            }
            written => written,
        }
        .map(Some)
    }
}

/// A path, and what it is to hold.
type Change<'a> = (&'a str, Option<Blob>);

/// From git 2.40 on this runs the checks of `git fsck`. `git mktree` checks less (it takes a name
/// twice, and `.git`), and is three times slower in a folder of 3,000 notes.
const WRITE_TREE: &str = "hash-object -w --stdin -t tree";

/// A tree object's bytes.
fn encode(mut entries: Vec<(&[u8], &Blob)>) -> Vec<u8> {
    // Git sorts a folder as if its name ended in a slash.
    let slash = |blob: &Blob| (blob.mode == Mode::Tree).then_some(&b'/');
    entries.stable_sort_by(|a, b| (a.0.iter().chain(slash(a.1))).cmp(b.0.iter().chain(slash(b.1))));
    let mut tree = Vec::new();
    for (name, Blob { mode, oid }) in entries {
        let mode = mode.octal().trim_start_matches('0').as_bytes();
        tree.extend([mode, b" ", name, b"\0"].concat());
        tree.extend(oid.raw());
    }
    tree
}
