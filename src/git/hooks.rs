//! Where git looks for hooks, and running one as git would.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::running::{self, Running};
use super::{Repo, process};
use crate::error::{Error, Result};

impl Repo {
    /// The hooks folder, with its symlinks unresolved. `core.hooksPath` may put it anywhere.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let printed = self.git("rev-parse --git-path hooks").run()?;
        let printed = process::text(&printed);
        Ok(self.hooks_run_in().join(printed.trim_end_matches('\n')))
    }

    /// Runs `hook` with one more variable in its environment.
    pub fn run_hook(&self, hook: &Path, (name, value): (&str, &str)) -> Result<Output> {
        // Windows ignores the `#!` line.
        let mut command = Command::new(if cfg!(windows) { Path::new("sh") } else { hook });
        command.args(cfg!(windows).then_some(hook));
        process::forget_location(&mut command);
        command.current_dir(self.hooks_run_in()).env(name, value);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let deadline = running::deadline()?;
        let child = command.stdin(Stdio::null()).spawn();
        let child = child.map_err(|cause| Error::io(format!("run {}", hook.display()), cause))?;
        Running::new(child, "hook", deadline).finish(&[])
    }

    fn hooks_run_in(&self) -> &Path {
        self.work_tree.as_deref().unwrap_or(&self.git_dir)
    }
}
