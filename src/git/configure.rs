//! Makes a repository, and changes its configuration.

use std::fs;
use std::path::Path;

use super::Repo;
use super::process::{self, Git, text};
use crate::error::Result;

impl Repo {
    /// As a person's own `git init` would, with their template and branch name.
    pub fn init(folder: &Path) -> Result<()> {
        Git::new(process::inside(folder), "init --quiet").run()?;
        Ok(())
    }

    /// Makes a private repository, if it is not there yet.
    pub fn create(&self) -> Result<()> {
        if !self.exists() {
            // The caller holds our own lock, so these can only be from a `git init` that was killed.
            for stale in ["HEAD.lock", "config.lock"] {
                let _ = fs::remove_file(self.git_dir.join(stale));
            }
            let init = "init --quiet --bare --template= --initial-branch=main";
            Repo::private(self.git_dir.clone(), None).git(init).run()?;
        }
        Ok(())
    }

    /// A value of this repository's own configuration.
    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        self.git("config --local --get").args([key]).ask()
    }

    /// `None` removes the key.
    pub fn set(&self, key: &str, value: Option<&str>) -> Result<()> {
        let how = value.map_or("--unset-all", |_| "--replace-all");
        let git = self.git("config --local").args([how, key]);
        git.args(value).run().map(drop)
    }

    /// The attribute `name` of each of `paths`, which need not exist: its value, `set` or `unset`.
    /// `None` where nothing specifies it.
    pub fn attribute(&self, name: &str, paths: &[&str]) -> Result<Vec<Option<String>>> {
        let input = String::from_iter(paths.iter().flat_map(|path| [path, "\0"]));
        let git = self.git("check-attr -z --stdin").args([name]);
        let output = git.run_with(input.as_bytes())?;
        let value = |value: &str| (value != "unspecified").then(|| value.to_owned());
        let printed = text(&output);
        Ok(printed.split('\0').skip(2).step_by(3).map(value).collect())
    }

    /// Gives this private repository, which has no commit yet, the history of `other`.
    pub fn take_history_of(&self, other: &Repo) -> Result<()> {
        let git = Repo::private(self.git_dir.clone(), None).git("fetch --quiet --update-head-ok");
        let git = git.args([&other.git_dir]).args(["HEAD:refs/heads/main"]);
        git.run().map(drop)
    }
}
