//! Writes blobs, trees and commits. Until a ref points at them they change nothing.

pub mod import;
pub mod land;

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::process::{self, Git, failure, fields};
use super::read::tree::subtree;
use super::{Blob, Mode, Oid, Repo};
use crate::error::Result;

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
        let git = if self.is_private() {
            Git::new(process::base(), "config")
        } else {
            self.git("config")
        };
        let asked = [
            "-z",
            "--get-regexp",
            r"^(user\.(name|email)|commit\.gpgsign)$",
        ];
        let answer = git.args(asked).ask()?.unwrap_or_default();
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
        oid(
            "hash-object",
            &self
                .git("hash-object")
                .args(["-w", "--stdin", &how])
                .run_with(bytes)?,
        )
    }

    /// Stores files of the work tree, all in one process.
    pub fn write_files(&self, paths: &[&str]) -> Result<Vec<Oid>> {
        let quoted =
            |path: &&str| format!("\"{}\"\n", path.replace('\\', "\\\\").replace('"', "\\\""));
        let git = self.git("hash-object").args(["-w", "--stdin-paths"]);
        let git = git.args(self.is_private().then_some("--no-filters"));
        let names = git.run_with(paths.iter().map(quoted).collect::<String>().as_bytes())?;
        names
            .split_inclusive(|byte| *byte == b'\n')
            .map(|name| oid("hash-object", name))
            .collect()
    }

    /// A blob's bytes as a checkout would put them at `path`.
    pub fn checked_out(&self, path: &str, blob: &Oid) -> Result<Vec<u8>> {
        if self.is_private() {
            self.bytes(blob)
        } else {
            self.git("cat-file")
                .args(["--filters", &format!("--path={path}"), blob.as_str()])
                .run()
        }
    }

    /// The tree `base` with these paths set, or removed. Only the folders on their way are rewritten.
    pub fn write_tree(&self, base: Option<&Oid>, changes: &[(&str, Option<Blob>)]) -> Result<Oid> {
        let root = self.write_folder(base, changes)?;
        root.map_or_else(|| self.write_entries(Vec::new()), Ok)
    }

    /// Signs it if the user's commits are signed.
    pub fn write_commit(&self, commit: &NewCommit) -> Result<Oid> {
        let mut git = self.git("commit-tree").args([commit.tree.as_str()]);
        git = git.args(
            commit
                .parent
                .iter()
                .flat_map(|parent| ["-p", parent.as_str()]),
        );
        git = git.args(commit.identity.signs.then_some("-S"));
        let date = format!("@{} +0000", commit.time.as_second().max(0));
        let name = commit.identity.name.as_deref().unwrap_or("memvet");
        let email = commit
            .identity
            .email
            .as_deref()
            .unwrap_or("memvet@localhost");
        for role in ["AUTHOR", "COMMITTER"] {
            git = git.env(&format!("GIT_{role}_DATE"), &date);
            // Memory is still saved where nobody told git a name.
            for (field, value) in [("NAME", name), ("EMAIL", email)] {
                let variable = format!("GIT_{role}_{field}");
                if std::env::var_os(&variable).is_none_or(|set| set.is_empty()) {
                    git = git.env(&variable, value);
                }
            }
        }
        oid("commit-tree", &git.run_with(commit.message.as_bytes())?)
    }
}

fn oid(verb: &str, printed: &[u8]) -> Result<Oid> {
    Oid::parse(&String::from_utf8_lossy(printed))
        .ok_or_else(|| failure(verb, "no object name was printed"))
}

impl Repo {
    /// `None` if nothing is left in it.
    fn write_folder(
        &self,
        base: Option<&Oid>,
        changes: &[(&str, Option<Blob>)],
    ) -> Result<Option<Oid>> {
        let old = self.tree(base)?;
        let mut changed: BTreeMap<&[u8], Option<Blob>> = BTreeMap::new();
        let mut deeper: BTreeMap<&str, Vec<(&str, Option<Blob>)>> = BTreeMap::new();
        for (path, blob) in changes {
            match path.split_once('/') {
                Some((name, rest)) => deeper.entry(name).or_default().push((rest, blob.clone())),
                None => drop(changed.insert(path.as_bytes(), blob.clone())),
            }
        }
        for (name, changes) in deeper {
            let tree = self.write_folder(subtree(old.get(name.as_bytes())), &changes)?;
            changed.insert(
                name.as_bytes(),
                tree.map(|oid| Blob {
                    mode: Mode::Tree,
                    oid,
                }),
            );
        }
        let kept = old.iter().map(|(name, blob)| (name.as_slice(), blob));
        let kept = kept.filter(|(name, _)| !changed.contains_key(name));
        let set = changed
            .iter()
            .filter_map(|(name, blob)| Some((*name, blob.as_ref()?)));
        let entries: Vec<_> = kept.chain(set).collect();
        (!entries.is_empty())
            .then(|| self.write_entries(entries))
            .transpose()
    }

    /// `git mktree` would look up every entry's object, which in a folder of a thousand notes
    /// takes longer than all the rest of a commit.
    fn write_entries(&self, mut entries: Vec<(&[u8], &Blob)>) -> Result<Oid> {
        // Git sorts a folder as if its name ended in a slash.
        fn key<'a>((name, blob): &(&'a [u8], &Blob)) -> impl Iterator<Item = u8> + use<'a> {
            (name.iter().copied()).chain((blob.mode == Mode::Tree).then_some(b'/'))
        }
        entries.sort_unstable_by(|a, b| key(a).cmp(key(b)));
        let mut tree = Vec::new();
        for (name, Blob { mode, oid }) in entries {
            let mode = mode.octal().trim_start_matches('0').as_bytes();
            tree.extend([mode, b" ", name, b"\0"].concat());
            tree.extend(oid.raw());
        }
        // Literally, since a name that the repository holds already is not ours to refuse.
        let asked = ["-w", "--stdin", "-t", "tree", "--literally"];
        oid(
            "hash-object",
            &self.git("hash-object").args(asked).run_with(&tree)?,
        )
    }
}
