//! Where other programs find memvet, in a way that lasts after `npx` or `uvx` has tidied up.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::git_hook::is_executable;
use crate::error::{Error, Result};
use crate::vault::locate::data_dir;

/// From the home folder. It is the same on every Unix, as a team's shared settings name it.
pub const KEPT_IN: &str = ".local/share/memvet/bin";
/// How the names of folders start into which `npx`, `uvx` and their kin unpack a program for a run.
const CACHES: [&str; 6] = ["_npx", "dlx", "bunx-", "archive-v", ".cache", "Cache"];

/// Whether `name` is found on `PATH`, and will be in another shell too.
pub fn is_on_path(name: &str) -> bool {
    let is_passing = |folder: &Path| {
        folder.is_relative()
            || folder.ends_with("node_modules/.bin")
            || folder.ends_with(KEPT_IN)
            || folder.with_file_name("pyvenv.cfg").exists()
    };
    folders_with(name).any(|folder| !is_passing(&folder))
}

/// The folders on `PATH` that have the program `name`.
pub fn folders_with(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    // On Windows, npm installs a batch file.
    let files = [env::consts::EXE_SUFFIX, ".cmd"].map(|end| format!("{name}{end}"));
    let has_it = move |folder: &PathBuf| files.iter().any(|it| is_executable(&folder.join(it)));
    folders.into_iter().filter(has_it)
}

pub fn running() -> Result<PathBuf> {
    env::current_exe().map_err(|cause| Error::io("find memvet itself", cause))
}

/// Where the copy of memvet, or the link to it, is or would be.
pub fn kept() -> Result<PathBuf> {
    let folder = match env::home_dir().filter(|_| cfg!(unix)) {
        Some(home) => home.join(KEPT_IN),
        None => data_dir::folder("bin")?,
    };
    Ok(folder.join(format!("memvet{}", env::consts::EXE_SUFFIX)))
}

/// The path of this program, or of a copy if it runs from a cache.
pub fn lasting() -> Result<PathBuf> {
    let own = running()?;
    if is_cached(&own) { keep() } else { Ok(own) }
}

/// Makes [`kept`] this program: a link follows its upgrades, and a copy outlives a cache.
pub fn keep() -> Result<PathBuf> {
    let (own, kept) = (running()?, kept()?);
    if crate::git::real_path(&kept).is_ok_and(|real| real == own) {
        return Ok(kept);
    }
    let draft = kept.with_extension("new");
    let make = || -> io::Result<()> {
        #[cfg(unix)]
        if !is_cached(&own) {
            return std::os::unix::fs::symlink(&own, &draft);
        }
        fs::copy(&own, &draft).map(drop)
    };
    let _lock = kept.parent().map(data_dir::lock).transpose()?;
    let _ = fs::remove_file(&draft);
    make()
        .and_then(|()| fs::rename(&draft, &kept))
        .map_err(|cause| Error::io(format!("keep memvet as {}", kept.display()), cause))?;
    Ok(kept)
}

fn is_cached(program: &Path) -> bool {
    program.iter().any(|part| {
        CACHES
            .iter()
            .any(|it| part.to_string_lossy().starts_with(it))
    })
}
