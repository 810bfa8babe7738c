//! A repository: the user's own, or one of memvet's private ones.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::process::{self, Git};
use super::read::objects::{ObjectReader, Oid};
use super::read::tree::Tree;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
enum RepoKind {
    /// Wherever the environment says, as in a git hook: its index may be a temporary one.
    Inherited,
    Found,
    /// Ours alone, so none of the user's configuration applies.
    Private,
}

pub struct Repo {
    kind: RepoKind,
    pub git_dir: PathBuf,
    /// Differs from `git_dir` in a linked worktree.
    pub common_dir: PathBuf,
    pub work_tree: Option<PathBuf>,
    pub reader: Mutex<Option<ObjectReader>>,
    pub trees: Mutex<HashMap<Oid, Arc<Tree>>>,
    pub preloaded: Mutex<HashMap<Oid, Vec<u8>>>,
}

impl Repo {
    /// The repository that git itself would use here and now.
    pub fn inherited() -> Result<Option<Repo>> {
        Repo::locate(process::base(), RepoKind::Inherited)
    }

    /// The repository that `folder` is in.
    pub fn around(folder: &Path) -> Result<Option<Repo>> {
        let mut command = process::base();
        process::forget_location(&mut command);
        command.arg("-C").arg(folder);
        Repo::locate(command, RepoKind::Found)
    }

    /// A private repository, which may not exist yet.
    pub fn private(git_dir: PathBuf, work_tree: Option<PathBuf>) -> Repo {
        Repo::new(RepoKind::Private, git_dir.clone(), git_dir, work_tree)
    }

    fn new(
        kind: RepoKind,
        git_dir: PathBuf,
        common_dir: PathBuf,
        work_tree: Option<PathBuf>,
    ) -> Repo {
        Repo {
            kind,
            git_dir,
            common_dir,
            work_tree,
            reader: Mutex::default(),
            trees: Mutex::default(),
            preloaded: Mutex::default(),
        }
    }

    fn locate(command: std::process::Command, kind: RepoKind) -> Result<Option<Repo>> {
        let asked = [
            "--path-format=absolute",
            "--git-dir",
            "--git-common-dir",
            "--show-toplevel",
        ];
        // In a bare repository the last of these fails, after the others were printed.
        let output = Git::new(command, "rev-parse").args(asked).attempt(&[])?;
        let said = String::from_utf8_lossy(&output.stderr);
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut paths = printed.lines().map(|line| super::real_path(line).ok());
        match (paths.next(), paths.next()) {
            (Some(Some(git_dir)), Some(Some(common_dir))) => Ok(Some(Repo::new(
                kind,
                git_dir,
                common_dir,
                paths.next().flatten(),
            ))),
            _ if said.contains("not a git repository") => Ok(None),
            _ => Err(process::failure("rev-parse", &said)),
        }
    }

    pub fn git(&self, verb: &'static str) -> Git {
        let mut command = process::base();
        if self.kind != RepoKind::Inherited {
            process::forget_location(&mut command);
            command.env("GIT_DIR", &self.git_dir);
            if let Some(work_tree) = self.work_tree.as_ref().filter(|tree| tree.is_dir()) {
                command
                    .env("GIT_WORK_TREE", work_tree)
                    .arg("-C")
                    .arg(work_tree);
            }
        }
        if self.kind == RepoKind::Private {
            let nothing = self.git_dir.join("no-such-config");
            command
                .env("GIT_CONFIG_GLOBAL", nothing)
                .env("GIT_CONFIG_NOSYSTEM", "1");
            command
                .env_remove("GIT_CONFIG_PARAMETERS")
                .env_remove("GIT_CONFIG_COUNT");
        }
        // By default git reports success before anything is on disk.
        command.args(["-c", "core.fsync=committed"]);
        // Plumbing has hooks too, and they are as little ours to run as the commit hooks.
        if matches!(verb, "update-ref" | "update-index") {
            command.args([
                "-c",
                "core.hooksPath=/dev/null",
                "-c",
                "core.fsmonitor=false",
            ]);
        }
        Git::new(command, verb)
    }

    pub fn is_private(&self) -> bool {
        self.kind == RepoKind::Private
    }

    pub fn exists(&self) -> bool {
        // `git init` makes this folder last.
        self.git_dir.join("HEAD").is_file() && self.common_dir.join("objects").is_dir()
    }

    /// Makes a private repository, if it is not there yet.
    pub fn create(&self) -> Result<()> {
        if !self.exists() {
            // The caller holds our own lock, so these can only be from a `git init` that was killed.
            for stale in ["HEAD.lock", "config.lock"] {
                let _ = fs::remove_file(self.git_dir.join(stale));
            }
            let bare = Repo::private(self.git_dir.clone(), None);
            bare.git("init")
                .args(["--quiet", "--bare", "--template=", "--initial-branch=main"])
                .run()?;
        }
        Ok(())
    }

    /// The branch that is checked out, or `None` if `HEAD` is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).unwrap_or_default();
        match head.trim().strip_prefix("ref: refs/heads/") {
            // With the reftable format the file is only a stand-in.
            Some(".invalid") => self
                .git("symbolic-ref")
                .args(["--quiet", "--short", "HEAD"])
                .ask(),
            branch => Ok(branch.map(str::to_owned)),
        }
    }

    /// The other parents of the merge that is being committed.
    pub fn merge_heads(&self) -> Vec<Oid> {
        let heads = fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        heads.lines().filter_map(Oid::parse).collect()
    }
}
