//! A repository's hooks folder: whether it is ours to write, and reading and writing its files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Code, Error, Result};
use crate::git::{Repo, real_path};
use crate::ledger::write::atomic_file;
use crate::setup::hook_script as script;
use crate::vault::locate;

pub struct Hooks<'a> {
    pub repo: &'a Repo,
    pub top: &'a Path,
    pub folder: PathBuf,
}

impl<'a> Hooks<'a> {
    pub fn of(repo: &'a Repo) -> Result<Hooks<'a>> {
        let top = repo.work_tree.as_deref().ok_or_else(|| {
            let message = "this repository has no work tree, so nothing is committed in it";
            let hint = "guard it with a pre-receive hook that runs `memvet guard --range OLD..NEW`";
            Error::new(Code::GitError, message, hint)
        })?;
        let folder = repo.hooks_folder()?;
        Ok(Hooks { repo, top, folder })
    }

    /// Why nothing may be written here: other repositories may run the same hooks.
    pub fn why_shared(&self) -> Option<String> {
        let common = self.repo.common_dir.as_path();
        let main_tree = common.parent().filter(|_| common.ends_with(".git"));
        let own = [Some(self.top), Some(common), main_tree];
        let is_own = |folder: &Path| own.contains(&real_path(folder).ok().as_deref());
        let real = locate::place(&self.folder).unwrap_or_default();
        let mut parents = self.folder.ancestors().take_while(|folder| !is_own(folder));
        let problem = if !real.ancestors().any(is_own) {
            "is outside this repository"
        } else if parents.any(Path::is_symlink) {
            "is reached through a symlink"
        } else {
            return None;
        };
        Some(format!(
            "the hooks folder {} {problem}, so it was left alone; \
            add `memvet guard || exit` to the pre-commit hook there yourself",
            real.display()
        ))
    }

    /// The hook without memvet's lines, if it has them.
    pub fn without_guard(&self, name: &str) -> Option<String> {
        script::without_guard(&self.editable(name)?)
    }

    pub fn editable(&self, name: &str) -> Option<String> {
        let path = Some(self.folder.join(name)).filter(|path| !path.is_symlink())?;
        fs::read_to_string(path).ok()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.join(name)).unwrap_or_default()).into_owned()
    }

    pub fn has(&self, name: &str) -> bool {
        self.folder.join(name).symlink_metadata().is_ok()
    }

    pub fn show(&self, name: &str) -> String {
        let path = self.folder.join(name);
        let short = path.strip_prefix(self.top).unwrap_or(&path);
        short.display().to_string()
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        fs::rename(self.folder.join(from), self.folder.join(to))
            .map_err(|cause| Error::io(format!("move {}", self.show(from)), cause))
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        write_executable(&self.folder.join(name), text)
            .map_err(|cause| Error::io(format!("write {}", self.show(name)), cause))
    }
}

/// An executable file keeps its mode.
fn write_executable(path: &Path, text: &str) -> io::Result<()> {
    let kept = fs::metadata(path).ok().filter(|_| is_executable(path));
    atomic_file::replace(path, text.as_bytes())?;
    match kept {
        Some(kept) => fs::set_permissions(path, kept.permissions()),
        #[cfg(unix)]
        None => fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)),
        #[cfg(not(unix))]
        None => Ok(()),
    }
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| {
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 == 0 {
            return false;
        }
        metadata.is_file()
    })
}
