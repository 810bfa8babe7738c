//! Where git looks for hooks, and running one as git would.

use std::path::{Path, PathBuf};
use std::process::Output;

use super::Repo;
use super::process::{self, Git};
use crate::error::Result;

impl Repo {
    /// The hooks folder, with its symlinks unresolved. `core.hooksPath` may put it anywhere.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let printed = self.git("rev-parse --git-path hooks").run()?;
        let printed = process::text(&printed);
        Ok(self.hooks_run_in().join(printed.trim_end_matches('\n')))
    }

    /// Runs `hook` with one more variable in its environment.
    pub fn run_hook(&self, hook: &Path, (name, value): (&str, &str)) -> Result<Output> {
        // Windows ignores the `#!` line and has no `sh` on its PATH. An alias runs in git's own.
        let mut command = process::inside(self.hooks_run_in());
        command.args(["-c", "alias.memvet-hook=!\"$MEMVET_HOOK_FILE\""]);
        let git = Git::new(command, "memvet-hook").env("MEMVET_HOOK_FILE", hook);
        git.env(name, value).attempt(&[])
    }

    fn hooks_run_in(&self) -> &Path {
        self.work_tree.as_deref().unwrap_or(&self.git_dir)
    }
}
