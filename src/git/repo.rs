//! A repository: the user's own, or one of memvet's private ones.

use std::collections::HashMap;
use std::fs;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::process::{self, Git, text};
use super::read::filters::Filters;
use super::read::tree::Tree;
use super::running::Running;
use super::{Oid, real_path};
use crate::error::Result;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum RepoKind {
    /// Wherever the environment says, as in a git hook: its index may be a temporary one.
    Inherited,
    Found,
    /// Ours alone, so none of the user's configuration applies.
    #[default]
    Private,
}

#[derive(Default)]
pub struct Repo {
    kind: RepoKind,
    pub git_dir: PathBuf,
    /// Differs from `git_dir` in a linked worktree.
    pub common_dir: PathBuf,
    pub work_tree: Option<PathBuf>,
    pub(super) reader: Mutex<Option<BufReader<Running>>>,
    pub(super) trees: Mutex<HashMap<Oid, Arc<Tree>>>,
    pub(super) preloaded: Mutex<HashMap<Oid, Vec<u8>>>,
    pub(super) filters: Mutex<Filters>,
}

/// The caches stay valid if another thread panics.
pub(super) fn lock<T>(cache: &Mutex<T>) -> MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Repo {
    /// The repository that git itself would use here and now.
    pub fn inherited() -> Result<Option<Repo>> {
        Repo::locate(process::base(), RepoKind::Inherited)
    }

    /// The repository that `folder` is in.
    pub fn around(folder: &Path) -> Result<Option<Repo>> {
        Repo::locate(process::inside(folder), RepoKind::Found)
    }

    /// A private repository, which may not exist yet.
    pub fn private(git_dir: PathBuf, work_tree: Option<PathBuf>) -> Repo {
        Repo {
            common_dir: git_dir.clone(),
            git_dir,
            work_tree,
            ..Repo::default()
        }
    }

    fn locate(command: Command, kind: RepoKind) -> Result<Option<Repo>> {
        // In a bare repository the last of these fails, after the others were printed.
        let line = "rev-parse --path-format=absolute --git-dir --git-common-dir --show-toplevel";
        let output = Git::new(command, line).attempt(&[])?;
        let (printed, errors) = (text(&output.stdout), text(&output.stderr));
        let mut paths = printed.lines().map_while(|line| real_path(line).ok());
        match paths.next().zip(paths.next()) {
            Some((git_dir, common_dir)) => Ok(Some(Repo {
                kind,
                common_dir,
                ..Repo::private(git_dir, paths.next())
            })),
            None if errors.contains("not a git repository") => Ok(None),
            None => Err(process::failure("rev-parse", &errors)),
        }
    }

    /// A command for this repository. `line` is as for [`Git::new`].
    pub(super) fn git(&self, line: &'static str) -> Git {
        let mut command = process::base();
        if self.kind != RepoKind::Inherited {
            process::forget_location(&mut command);
            command.env("GIT_DIR", &self.git_dir);
            if let Some(tree) = self.work_tree.as_ref().filter(|tree| tree.is_dir()) {
                command.env("GIT_WORK_TREE", tree).arg("-C").arg(tree);
            }
        }
        if self.is_private() {
            command
                .env("GIT_CONFIG_GLOBAL", self.git_dir.join("no-such-config"))
                .env("GIT_CONFIG_NOSYSTEM", "1")
                .env_remove("GIT_CONFIG_PARAMETERS")
                .env_remove("GIT_CONFIG_COUNT")
                // On macOS and Windows, `fast-import` would take a rename by case for a deletion.
                .args(["-c", "core.ignorecase=false"]);
        }
        // By default git reports success before anything is on disk.
        command.args(["-c", "core.fsync=committed"]);
        // `update-ref` and `update-index` have hooks too, and memvet runs none of the user's.
        if line.starts_with("update-") {
            command.args(["-c", "core.hooksPath=/dev/null"]);
            command.args(["-c", "core.fsmonitor=false"]);
        }
        Git::new(command, line)
    }

    pub fn is_private(&self) -> bool {
        self.kind == RepoKind::Private
    }

    pub fn exists(&self) -> bool {
        // `git init` makes this folder last.
        self.git_dir.join("HEAD").is_file() && self.common_dir.join("objects").is_dir()
    }

    /// The git directory of the work tree at `top`, found without starting git.
    pub fn git_dir_of(top: &Path) -> PathBuf {
        let pointer = fs::read_to_string(top.join(".git")).unwrap_or_default();
        top.join(pointer.strip_prefix("gitdir:").map_or(".git", str::trim))
    }

    /// The branch that is checked out, or `None` if `HEAD` is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).unwrap_or_default();
        match head.trim().strip_prefix("ref: refs/heads/") {
            // With the reftable format the file is only a placeholder.
            Some(".invalid") => self.git("symbolic-ref --quiet --short HEAD").ask(),
            branch => Ok(branch.map(str::to_owned)),
        }
    }

    /// The other parents of the merge that is being committed.
    pub fn merge_heads(&self) -> Vec<Oid> {
        listed_in(&self.git_dir.join("MERGE_HEAD"))
    }

    /// The commits at which a shallow clone's history is cut off.
    pub fn shallow_ends(&self) -> Vec<Oid> {
        listed_in(&self.common_dir.join("shallow"))
    }
}

fn listed_in(file: &Path) -> Vec<Oid> {
    let lines = fs::read_to_string(file).unwrap_or_default();
    lines.lines().filter_map(Oid::parse).collect()
}
