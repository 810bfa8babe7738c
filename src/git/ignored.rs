//! Which paths git ignores, whether or not they exist.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use super::Repo;
use super::process::{self, Git, fields};
use crate::error::Result;

type Paths = BTreeSet<String>;

impl Repo {
    /// Those of `paths`, relative to `folder` in the work tree, that are ignored and untracked.
    pub fn ignored_among(&self, folder: &str, paths: &Paths) -> Result<Vec<String>> {
        let top = self.work_tree.as_deref().unwrap_or(Path::new("."));
        check_ignore(process::inside(top), &format!("./{folder}/"), paths)
    }

    /// Those of `paths` that a new repository in `folder` would ignore. Nothing is written there.
    pub fn would_ignore(folder: &Path, paths: &Paths, name: &str) -> Result<Vec<String>> {
        let temporary = Repo::private(env::temp_dir().join(name), None);
        temporary.create()?;
        let mut command = process::inside(folder);
        command.envs([("GIT_DIR", &*temporary.git_dir), ("GIT_WORK_TREE", folder)]);
        let ignored = check_ignore(command, "./", paths);
        let _ = fs::remove_dir_all(&temporary.git_dir);
        ignored
    }
}

fn check_ignore(mut command: Command, prefix: &str, paths: &Paths) -> Result<Vec<String>> {
    // `check-ignore` refuses literal pathspecs; the leading `./` has the same effect.
    command.env_remove("GIT_LITERAL_PATHSPECS");
    let input = String::from_iter(paths.iter().flat_map(|path| [prefix, path, "\0"]));
    let output = Git::new(command, "check-ignore -z --stdin").attempt(input.as_bytes())?;
    let named = fields(&output.stdout).filter_map(|path| Some(path.strip_prefix(prefix)?.into()));
    Ok(named.collect())
}
