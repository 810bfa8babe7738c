//! Which paths git ignores, whether or not they exist.

use std::collections::BTreeSet;
use std::path::Path;

use super::Repo;
use super::process::{self, Git, fields};
use crate::error::Result;

impl Repo {
    /// Those of `paths`, which count from `folder` in the work tree, that are ignored and untracked.
    pub fn ignored_among(&self, folder: &str, paths: &BTreeSet<String>) -> Result<Vec<String>> {
        let top = self.work_tree.as_deref().unwrap_or(Path::new("."));
        let mut command = process::base();
        process::forget_location(&mut command);
        // This verb refuses literal pathspecs; a leading `./` does as much.
        command
            .env_remove("GIT_LITERAL_PATHSPECS")
            .arg("-C")
            .arg(top);
        let lead = format!("./{folder}/");
        let input: String = paths.iter().map(|path| format!("{lead}{path}\0")).collect();
        let mut git = Git::new(command, "check-ignore").args(["-z", "--stdin"]);
        let output = git.attempt(input.as_bytes())?.stdout;
        let named = fields(&output).filter_map(|path| Some(path.strip_prefix(&lead)?.to_owned()));
        Ok(named.collect())
    }
}
