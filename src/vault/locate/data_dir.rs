//! memvet's own folder outside every vault, for snapshots and external histories.

use std::env;
use std::fs::{DirBuilder, File};
use std::path::{Path, PathBuf};

use crate::digest;
use crate::error::{Code, Error, Result};

/// Where the private git directory `name` of some `kind` is, or would be.
pub fn git_dir(kind: &str, name: &str) -> Result<PathBuf> {
    Ok(folder(kind)?.join(format!("{name}.git")))
}

/// Where the private files of some `kind` are, or would be.
pub fn folder(kind: &str) -> Result<PathBuf> {
    let given = |name: &str| {
        env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let usual = || match env::consts::OS {
        "windows" => given("LOCALAPPDATA"),
        "macos" => Some(env::home_dir()?.join("Library/Application Support")),
        _ => Some(env::home_dir()?.join(".local/share")),
    };
    let data = given("XDG_DATA_HOME").or_else(usual).ok_or_else(|| {
        Error::new(
            Code::IoError,
            "there is no home folder to keep private data in",
            "set HOME or XDG_DATA_HOME",
        )
    })?;
    Ok(data.join("memvet").join(kind))
}

/// A name for the vault at this real path.
pub fn key(root: &Path) -> String {
    digest::short(root.as_os_str().as_encoded_bytes())
}

/// Makes `folder`, for this user's eyes only, and waits until no other process works in it.
/// The lock lasts as long as the file that is returned, and dies with the process.
pub fn lock(folder: &Path) -> Result<File> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let locked = builder.recursive(true).create(folder).and_then(|()| {
        let file = File::options()
            .create(true)
            .append(true)
            // Windows locks no file that is open only for appending.
            .read(true)
            .open(folder.join("lock"))?;
        file.lock().map(|()| file)
    });
    locked.map_err(|cause| Error::io(format!("lock {}", folder.display()), cause))
}

/// Whether [`lock`] would have to wait just now.
pub fn is_locked(folder: &Path) -> bool {
    File::open(folder.join("lock")).is_ok_and(|file| file.try_lock().is_err())
}
