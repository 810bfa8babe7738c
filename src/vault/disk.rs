//! A vault's files as they are on disk.

use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::source::{Child, Destination, Kind, MAX_NOTE_BYTES, Source, Unreadable};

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
                Ok(name) => (name, entry.file_type().map_or(Kind::Special, kind)),
                Err(name) => (name.to_string_lossy().into_owned(), Kind::Misnamed),
            };
            children.push(Child { name, kind });
        }
        Ok(children)
    }

    fn kind(&self, path: &str) -> Option<Kind> {
        let metadata = fs::metadata(self.root.join(path)).ok()?;
        Some(kind(metadata.file_type()))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        // Most notes fit in the first piece, which spares asking for their size.
        const FIRST_PIECE: usize = 8192;
        let file = File::open(self.root.join(path))?;
        let mut bytes = Vec::with_capacity(FIRST_PIECE);
        if (&file).take(FIRST_PIECE as u64).read_to_end(&mut bytes)? == FIRST_PIECE {
            let size = file.metadata()?.len();
            if size > MAX_NOTE_BYTES {
                return Err(Unreadable::TooLarge);
            }
            bytes.reserve(size as usize);
            (&file).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    fn destination(&self, path: &str) -> Option<Destination> {
        let real = fs::canonicalize(self.root.join(path)).ok()?;
        Some(match real.strip_prefix(&self.root) {
            Ok(inside) => Destination::Inside(slashed(inside)),
            Err(_) if self.root.starts_with(&real) => Destination::Above,
            Err(_) => Destination::Outside(real),
        })
    }
}

/// A relative path with `/` between its parts on every platform.
pub fn slashed(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

fn kind(file_type: FileType) -> Kind {
    match file_type {
        _ if file_type.is_file() => Kind::File,
        _ if file_type.is_dir() => Kind::Folder,
        _ if file_type.is_symlink() => Kind::Symlink,
        _ => Kind::Special,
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
