//! memvet's own folder outside every vault, for snapshots and external histories.

use std::env;
use std::fs::{DirBuilder, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use crate::digest;
use crate::error::{Code, Error, Result};

const PATIENCE: Duration = Duration::from_secs(30);

/// Whether the session that `file` belongs to has been still for so long that it can go.
pub fn is_abandoned(file: &Path) -> bool {
    const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
    let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
    age() > Some(KEPT_FOR)
}

/// Where the private git directory `name` of some `kind` is, or would be.
pub fn git_dir(kind: &str, name: &str) -> Result<PathBuf> {
    Ok(folder(kind)?.join(format!("{name}.git")))
}

/// Whether a vault that began at this real path has snapshots.
pub fn has_snapshots(root: &Path) -> bool {
    git_dir("snapshots", &key(root)).is_ok_and(|folder| folder.is_dir())
}

/// Where the private files of some `kind` are, or would be.
pub fn folder(kind: &str) -> Result<PathBuf> {
    let usual = || match env::consts::OS {
        "windows" => given("LOCALAPPDATA"),
        "macos" => Some(env::home_dir()?.join("Library/Application Support")),
        _ => Some(env::home_dir()?.join(".local/share")),
    };
    let data = given("XDG_DATA_HOME").or_else(usual).ok_or_else(no_home)?;
    Ok(data.join("memvet").join(kind))
}

/// Where `serve` keeps its token, in a folder for each vault. VaultLedger's plugin looks there.
pub fn bridges() -> Result<PathBuf> {
    let data = match env::consts::OS {
        "windows" => given("APPDATA"),
        "macos" => env::home_dir().map(|home| home.join("Library/Application Support")),
        _ => given("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share"))),
    };
    Ok(data.ok_or_else(no_home)?.join("VaultLedger"))
}

fn given(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
}

fn no_home() -> Error {
    let message = "there is no home folder to keep private data in";
    Error::new(Code::IoError, message, "set HOME or XDG_DATA_HOME")
}

/// A name for the vault at this real path.
pub fn key(root: &Path) -> String {
    digest::short(root.as_os_str().as_encoded_bytes())
}

/// Creates `folder`, readable by this user only, and waits up to 30 seconds for its lock.
/// The lock lasts as long as the file that is returned, and dies with the process.
pub fn lock(folder: &Path) -> Result<File> {
    lock_within(folder, PATIENCE)
}

pub fn lock_within(folder: &Path, patience: Duration) -> Result<File> {
    let failed = |cause| Error::io(format!("lock {}", folder.display()), cause);
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    // Windows locks no file that is open only for appending.
    let mut options = File::options();
    options.create(true).append(true).read(true);
    let made = builder.recursive(true).create(folder);
    let file = made.and_then(|()| options.open(folder.join("lock")));
    wait_for(file.map_err(failed)?, folder, patience)
}

/// As [`lock`], where nothing can be created. If there is no lock yet, `instead` serves as one.
pub fn lock_read_only(folder: &Path, instead: &Path) -> Result<File> {
    let file = File::open(folder.join("lock")).or_else(|_| File::open(instead));
    let file = file.map_err(|cause| Error::io(format!("lock {}", folder.display()), cause))?;
    wait_for(file, folder, PATIENCE)
}

fn wait_for(file: File, folder: &Path, patience: Duration) -> Result<File> {
    let failed = |cause| Error::io(format!("lock {}", folder.display()), cause);
    let deadline = Instant::now() + patience;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(failed(cause)),
            Err(_) if Instant::now() < deadline => thread::sleep(Duration::from_millis(4)),
            Err(_) => break,
        }
    }
    let message = format!(
        "another memvet still holds the lock in {}",
        folder.display()
    );
    let hint = "try again; if it stays locked, end the memvet process that is stuck";
    Err(Error::new(Code::ConcurrentWrite, message, hint))
}

/// Whether [`lock`] would have to wait just now.
pub fn is_locked(folder: &Path) -> bool {
    File::open(folder.join("lock")).is_ok_and(|file| file.try_lock().is_err())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_lock_gives_a_retriable_error_at_the_deadline() {
        let folder = tempfile::tempdir().unwrap();
        let _held = lock(folder.path()).unwrap();
        let error = lock_within(folder.path(), Duration::ZERO).unwrap_err();
        assert!(error.code == Code::ConcurrentWrite && error.retriable);
    }
}
