//! A vault's files as they are on disk.

use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{Child, Destination, FileKind, MAX_NOTE_BYTES, Source, Unreadable};
use crate::markdown::normalize::nfc;

pub struct Disk {
    /// With no symlink in it.
    root: PathBuf,
}

impl Disk {
    pub fn new(root: &Path) -> Disk {
        let root = root.to_owned();
        Disk { root }
    }
}

impl Source for Disk {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        let mut children = Vec::new();
        for entry in fs::read_dir(self.root.join(folder))? {
            let entry = entry?;
            let (name, kind) = match entry.file_name().into_string() {
                Ok(name) => (
                    as_in_git(name),
                    entry.file_type().map_or(FileKind::Special, kind),
                ),
                Err(name) => (name.to_string_lossy().into_owned(), FileKind::Misnamed),
            };
            children.push(Child { name, kind });
        }
        Ok(children)
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        let metadata = fs::metadata(self.root.join(path)).ok()?;
        Some(kind(metadata.file_type()))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        // Most notes fit, and are then read without asking for their size.
        let mut bytes = Vec::with_capacity(4096);
        let file = File::open(self.root.join(path))?;
        file.take(MAX_NOTE_BYTES + 1).read_to_end(&mut bytes)?;
        bytes.shrink_to_fit();
        if bytes.len() as u64 > MAX_NOTE_BYTES {
            return Err(Unreadable::TooLarge);
        }
        Ok(bytes)
    }

    fn destination(&self, path: &str) -> Option<Destination> {
        let real = crate::git::real_path(self.root.join(path)).ok()?;
        Some(match real.strip_prefix(&self.root) {
            Ok(inside) => Destination::Inside(slashed(inside)),
            Err(_) if self.root.starts_with(&real) => Destination::Above,
            Err(_) => Destination::Outside(real),
        })
    }
}

/// When the file or folder at `place` was last written.
pub fn modified(place: &Path) -> Option<Timestamp> {
    place.metadata().ok()?.modified().ok()?.try_into().ok()
}

/// A relative path with `/` between its parts on every platform.
pub fn slashed(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    as_in_git(parts.join("/"))
}

/// macOS opens a name in either Unicode form, and git stores it composed there.
pub fn as_in_git(name: String) -> String {
    if cfg!(target_os = "macos") {
        nfc(&name).into_owned()
    } else {
        name
    }
}

fn kind(file_type: FileType) -> FileKind {
    match file_type {
        _ if file_type.is_file() => FileKind::File,
        _ if file_type.is_dir() => FileKind::Folder,
        _ if file_type.is_symlink() => FileKind::Symlink,
        _ => FileKind::Special,
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Unreadable {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Unreadable::Missing,
            _ => Unreadable::Other(error.to_string()),
        }
    }
}
