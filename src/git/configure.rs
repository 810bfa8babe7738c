//! Makes a repository, and changes its configuration.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use super::Repo;
use super::process::{self, Git, fields};
use crate::error::Result;

fn git_in(folder: &Path, verb: &'static str) -> Git {
    let mut command = process::base();
    process::forget_location(&mut command);
    // `check-ignore` refuses literal pathspecs.
    command.env_remove("GIT_LITERAL_PATHSPECS");
    command.arg("-C").arg(folder);
    Git::new(command, verb)
}

impl Repo {
    /// As a person's own `git init` would, with their template and branch name.
    pub fn init(folder: &Path) -> Result<()> {
        git_in(folder, "init").args(["--quiet"]).run().map(drop)
    }

    /// Those of `paths` that a new repository in `folder` would ignore. Nothing is written there.
    pub fn would_ignore(
        folder: &Path,
        paths: &BTreeSet<String>,
        name: &str,
    ) -> Result<Vec<String>> {
        let stand_in = Repo::private(env::temp_dir().join(name), None);
        stand_in.create()?;
        let input: String = paths.iter().map(|path| format!("./{path}\0")).collect();
        let answer = git_in(folder, "check-ignore")
            .env("GIT_DIR", &stand_in.git_dir)
            .env("GIT_WORK_TREE", folder)
            .args(["-z", "--stdin"])
            .attempt(input.as_bytes());
        let _ = fs::remove_dir_all(&stand_in.git_dir);
        let output = answer?.stdout;
        let named = fields(&output).filter_map(|path| Some(path.strip_prefix("./")?.to_owned()));
        Ok(named.collect())
    }

    /// A value of this repository's own configuration.
    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        self.git("config").args(["--local", "--get", key]).ask()
    }

    /// `None` takes the key out.
    pub fn set(&self, key: &str, value: Option<&str>) -> Result<()> {
        let how = value.map_or("--unset-all", |_| "--replace-all");
        let git = self.git("config").args(["--local", how, key]);
        git.args(value).run().map(drop)
    }

    /// Gives this private repository, which has no commit yet, the history of `other`.
    pub fn take_history_of(&self, other: &Repo) -> Result<()> {
        let bare = Repo::private(self.git_dir.clone(), None);
        let git = bare.git("fetch").args(["--quiet", "--update-head-ok"]);
        let git = git.args([&other.git_dir]).args(["HEAD:refs/heads/main"]);
        git.run().map(drop)
    }
}
