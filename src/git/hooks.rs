//! Where git looks for hooks, and running one as git would.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::{Repo, process};
use crate::error::{Error, Result};

impl Repo {
    /// The hooks folder, with its symlinks unresolved. `core.hooksPath` may put it anywhere.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let printed = self.git("rev-parse").args(["--git-path", "hooks"]).run()?;
        let printed = String::from_utf8_lossy(&printed);
        Ok(self.hooks_run_in().join(printed.trim_end_matches('\n')))
    }

    /// Runs `hook` with one more variable in its environment.
    pub fn run_hook(&self, hook: &Path, (name, value): (&str, &str)) -> Result<Output> {
        // Windows knows no `#!` line.
        let mut command = Command::new(if cfg!(windows) { Path::new("sh") } else { hook });
        command.args(cfg!(windows).then_some(hook));
        process::forget_location(&mut command);
        command
            .current_dir(self.hooks_run_in())
            .env(name, value)
            .stdin(Stdio::null())
            .output()
            .map_err(|cause| Error::io(format!("run {}", hook.display()), cause))
    }

    fn hooks_run_in(&self) -> &Path {
        self.work_tree.as_deref().unwrap_or(&self.git_dir)
    }
}
