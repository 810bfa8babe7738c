//! The one interface through which a vault's files are read, wherever they are kept.

pub mod cached;
pub mod commit;
pub mod disk;
pub mod overlay;
pub mod reachable;
pub mod readable;
pub mod safe_path;
pub mod walk;
pub mod work_tree;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Code, Error, Result};
use crate::markdown::text;

/// The largest note that is read.
pub const MAX_NOTE_BYTES: u64 = 16 * 1024 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Symlink,
    /// A pipe, a socket or a device.
    Special,
    /// Its name is not UTF-8, so it is known only lossily.
    Misnamed,
}

/// One name in a folder.
#[derive(Clone, Debug)]
pub struct Child {
    pub name: String,
    pub kind: FileKind,
}

/// Where a symlink ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// At this path of the vault.
    Inside(String),
    /// At a folder that holds the vault.
    Above,
    Outside(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Missing,
    TooLarge,
    /// Git does not give it.
    Git {
        message: String,
        hint: String,
    },
    Other(String),
}

impl Unreadable {
    /// The error of a request that cannot do without the file at `path`.
    pub fn error(self, path: &str) -> Error {
        match self {
            Unreadable::TooLarge => Error::new(
                Code::FileTooLarge,
                format!("{path} is over the limit of 16 MiB"),
                "split it into smaller notes",
            ),
            Unreadable::Git { message, hint } => Error::new(Code::GitError, message, hint),
            cause => Error::io(format!("read {path}"), cause),
        }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Unreadable::Missing => "it does not exist",
            Unreadable::TooLarge => "it is over the limit of 16 MiB",
            Unreadable::Git { message: cause, .. } | Unreadable::Other(cause) => cause,
        })
    }
}

pub trait Source: Send + Sync {
    /// What is in `folder`, in any order.
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable>;

    /// What is at `path`, after following symlinks.
    fn kind(&self, path: &str) -> Option<FileKind>;

    /// The bytes of a path that is known to be a [`FileKind::File`].
    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable>;

    /// Says that these files are about to be read, so that a commit can get them in one batch.
    fn preload(&self, _paths: &[String]) {}

    /// Where `path` really lies, if that can be told.
    fn destination(&self, path: &str) -> Option<Destination> {
        Some(Destination::Inside(path.to_owned()))
    }

    /// Whether this is `base` with some changes, none of them to `path`.
    fn leaves_alone(&self, _base: &Arc<dyn Source>, _path: &str) -> bool {
        false
    }

    fn is_file(&self, path: &str) -> bool {
        self.kind(path) == Some(FileKind::File)
    }

    /// Whether another letter case leads to something too, so that `path` may not be spelled as it
    /// is stored. Linux has such file systems as well, under WSL or Docker Desktop.
    fn ignores_case_of(&self, path: &str) -> bool {
        let name = super::path::name(path);
        let other = Some(name.to_lowercase()).filter(|lower| lower != name);
        let other = other.unwrap_or_else(|| name.to_uppercase());
        self.kind(&super::path::join(super::path::parent(path), &other))
            .is_some()
    }

    fn is_folder(&self, path: &str) -> bool {
        self.kind(path) == Some(FileKind::Folder)
    }

    /// The sandboxes of Codex and Gemini CLI put an empty `.git` wherever they start, which git too
    /// passes over.
    fn has_git(&self, folder: &str) -> bool {
        let git = super::path::join(folder, ".git");
        self.kind(&git).is_some() && !self.children(&git).is_ok_and(|inside| inside.is_empty())
    }

    /// The bytes at `path`, or `None` if no file is there.
    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match self.is_file(path).then(|| self.read(path)) {
            None | Some(Err(Unreadable::Missing)) => Ok(None),
            Some(Ok(bytes)) => Ok(Some(bytes)),
            Some(Err(cause)) => Err(cause.error(path)),
        }
    }

    /// The text at `path` in whatever encoding, or `None` if no file is there.
    fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.bytes(path)?.map(|bytes| text::decode(bytes).0))
    }
}
