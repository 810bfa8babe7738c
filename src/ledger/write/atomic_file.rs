//! Replaces a file whole or not at all, and keeps its permissions.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::digest;

/// A file's next content, written beside it. It is removed unless it is published.
pub struct TempFile {
    draft: PathBuf,
    target: PathBuf,
}

impl TempFile {
    /// It gets the owner and permissions of `model`, if that exists.
    pub fn beside(target: &Path, bytes: &[u8], model: &Path) -> io::Result<TempFile> {
        fs::create_dir_all(folder(target))?;
        TempFile::discard_beside(target);
        let draft = TempFile {
            draft: TempFile::name(target),
            target: target.to_owned(),
        };
        // Creating it anew fails on a symlink that was planted under its name.
        let mut file = File::create_new(&draft.draft)?;
        if let Ok(metadata) = fs::metadata(model) {
            // Only a privileged process can give a file away, and only it would take one over.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(&file, Some(metadata.uid()), Some(metadata.gid()));
            }
            file.set_permissions(metadata.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all().map(|()| draft)
    }

    /// The name follows from the target's, so that what a crash left can be found.
    fn name(target: &Path) -> PathBuf {
        let name = target.file_name().unwrap_or_default().as_encoded_bytes();
        folder(target).join(format!(".memvet-{}.tmp", digest::short(name)))
    }

    pub fn discard_beside(target: &Path) {
        let _ = fs::remove_file(TempFile::name(target));
    }

    /// Lets whoever may read it run it, as git does.
    pub fn make_executable(&self) -> io::Result<()> {
        let mode = permissions(&self.draft).map(|mode| mode | (mode & 0o444) >> 2);
        set_permissions(&self.draft, mode)
    }

    /// A reader sees the old bytes or the new, never a part.
    pub fn publish(&self) -> io::Result<()> {
        fs::rename(&self.draft, &self.target)?;
        // Not every system can sync a folder, and the rename has happened either way.
        let _ = File::open(folder(&self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.draft);
    }
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new("."))
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    TempFile::beside(path, bytes, path)?.publish()
}

/// The Unix mode of a file, where there is one.
pub fn permissions(file: &Path) -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::PermissionsExt::mode(
        &fs::metadata(file).ok()?.permissions(),
    ));
    #[cfg(not(unix))]
    fs::metadata(file).ok().and(None)
}

pub fn set_permissions(file: &Path, mode: Option<u32>) -> io::Result<()> {
    #[cfg(unix)]
    return mode.map_or(Ok(()), |mode| {
        fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(mode))
    });
    #[cfg(not(unix))]
    mode.map_or(Ok(()), |_| fs::metadata(file).map(drop))
}
