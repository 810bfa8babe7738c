//! Trees: what a commit holds at a path, and where two commits differ.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::git::process::{failure, fields};
use crate::git::repo::lock;
use crate::git::{Oid, Repo};
use crate::sort::StableSort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
    Tree,
}

impl Mode {
    pub fn parse(octal: &[u8]) -> Mode {
        match octal {
            b"40000" | b"040000" => Mode::Tree,
            b"100755" => Mode::Executable,
            b"120000" => Mode::Symlink,
            b"160000" => Mode::Submodule,
            _ => Mode::File,
        }
    }

    /// The mode that `git add` would give the file at `path`.
    pub fn of_file(path: &std::path::Path) -> Mode {
        match path.metadata() {
            #[cfg(unix)]
            Ok(file) if std::os::unix::fs::MetadataExt::mode(&file) & 0o100 != 0 => {
                Mode::Executable
            }
            _ => Mode::File,
        }
    }

    pub fn octal(self) -> &'static str {
        ["100644", "100755", "120000", "160000", "040000"][self as usize]
    }

    pub fn is_file(self) -> bool {
        matches!(self, Mode::File | Mode::Executable)
    }
}

/// What a tree or the index holds under one name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    pub mode: Mode,
    pub oid: Oid,
}

impl Blob {
    pub(in crate::git) fn folder(oid: Oid) -> Blob {
        let mode = Mode::Tree;
        Blob { mode, oid }
    }
}

/// By name, which need not be UTF-8.
pub type Tree = BTreeMap<Vec<u8>, Blob>;

#[derive(Clone, Debug)]
pub struct Difference {
    pub path: String,
    pub before: Option<Blob>,
    pub after: Option<Blob>,
}

impl Repo {
    /// `None` is the empty tree.
    pub fn tree(&self, oid: Option<&Oid>) -> Result<Arc<Tree>> {
        /// Enough for every folder of a large vault, and little for a long history.
        const KEPT: usize = 4096;
        let Some(oid) = oid else {
            return Ok(Arc::default());
        };
        if let Some(tree) = lock(&self.trees).get(oid) {
            return Ok(tree.clone());
        }
        let tree = parse(&self.bytes(oid)?, oid.as_str().len() / 2).map(Arc::new);
        let tree = tree.ok_or_else(|| failure("cat-file", &format!("{oid} is no tree")))?;
        let mut cache = lock(&self.trees);
        let is_huge = |tree: &&Arc<Tree>| tree.len() > KEPT;
        if cache.len() >= KEPT || is_huge(&&tree) && cache.values().filter(is_huge).count() > 8 {
            cache.clear();
        }
        cache.insert(oid.clone(), tree.clone());
        Ok(tree)
    }

    /// What the tree `root` holds at `path`. The empty path is the tree itself.
    pub fn lookup(&self, root: Option<&Oid>, path: &str) -> Result<Option<Blob>> {
        let mut at = root.cloned().map(Blob::folder);
        for name in path.split_terminator('/') {
            let folder = self.tree(subtree(at.as_ref()))?;
            at = folder.get(name.as_bytes()).cloned();
        }
        Ok(at)
    }

    /// The paths of all symlinks in the tree `root`.
    pub fn symlinks(&self, root: &Oid) -> Result<Vec<String>> {
        let git = self.git("ls-tree -r -z --full-tree");
        let output = git.args([root.as_str()]).run()?;
        let links = fields(&output).filter(|field| field.starts_with(Mode::Symlink.octal()));
        let paths = links.filter_map(|field| Some(field.split_once('\t')?.1.to_owned()));
        Ok(paths.collect())
    }

    /// Every file that differs between two trees.
    pub fn differences(
        &self,
        before: Option<&Oid>,
        after: Option<&Oid>,
    ) -> Result<Vec<Difference>> {
        let mut found = Vec::new();
        let mut open = vec![(String::new(), before.cloned(), after.cloned())];
        while let Some((folder, before, after)) = open.pop() {
            let (before, after) = (self.tree(before.as_ref())?, self.tree(after.as_ref())?);
            let only_after = after.keys().filter(|name| !before.contains_key(*name));
            for name in before.keys().chain(only_after) {
                let (old, new) = (before.get(name), after.get(name));
                if old == new {
                    continue;
                }
                let path = format!("{folder}{}", String::from_utf8_lossy(name));
                let (old_tree, new_tree) = (subtree(old).cloned(), subtree(new).cloned());
                if old_tree.is_some() || new_tree.is_some() {
                    open.push((format!("{path}/"), old_tree, new_tree));
                }
                let leaf = |blob: Option<&Blob>| blob.filter(|b| b.mode != Mode::Tree).cloned();
                let (before, after) = (leaf(old), leaf(new));
                if before != after {
                    found.push(Difference {
                        path,
                        before,
                        after,
                    });
                }
            }
        }
        found.stable_sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }
}

pub fn subtree(blob: Option<&Blob>) -> Option<&Oid> {
    blob.filter(|blob| blob.mode == Mode::Tree)
        .map(|blob| &blob.oid)
}

fn parse(mut bytes: &[u8], oid_bytes: usize) -> Option<Tree> {
    let mut entries = Vec::new();
    while !bytes.is_empty() {
        let (head, rest) = bytes.split_at(bytes.iter().position(|byte| *byte == 0)?);
        let (mode, name) = head.split_at(head.iter().position(|byte| *byte == b' ')?);
        let oid;
        (oid, bytes) = rest[1..].split_at_checked(oid_bytes)?;
        let (mode, oid) = (Mode::parse(mode), Oid::from_raw(oid));
        entries.push((name[1..].to_vec(), Blob { mode, oid }));
    }
    Some(entries.into_iter().collect())
}
