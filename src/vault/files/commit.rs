//! A vault's files as a commit holds them.

use std::sync::Arc;

use super::{Child, Kind, MAX_NOTE_BYTES, Source, Unreadable};
use crate::git::{Blob, Mode, Oid, Repo};
use crate::vault::path;

pub struct Stored {
    repo: Arc<Repo>,
    /// `None` is the empty tree.
    tree: Option<Oid>,
}

impl Stored {
    pub fn shared(repo: &Arc<Repo>, tree: Option<&Oid>) -> Arc<dyn Source> {
        let (repo, tree) = (repo.clone(), tree.cloned());
        Arc::new(Stored { repo, tree })
    }

    fn blob(&self, path: &str) -> Result<Blob, Unreadable> {
        let found = self.repo.lookup(self.tree.as_ref(), path);
        found
            .map_err(|error| Unreadable::Other(error.message))?
            .ok_or(Unreadable::Missing)
    }
}

impl Source for Stored {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        let folder = Some(self.blob(folder)?).filter(|blob| blob.mode == Mode::Tree);
        let tree = self
            .repo
            .tree(Some(&folder.ok_or(Unreadable::Missing)?.oid));
        let tree = tree.map_err(|error| Unreadable::Other(error.message))?;
        let child = |(name, blob): (&Vec<u8>, &Blob)| Child {
            name: String::from_utf8_lossy(name).into_owned(),
            kind: kind(blob.mode),
        };
        Ok(tree.iter().map(child).collect())
    }

    fn kind(&self, path: &str) -> Option<Kind> {
        self.blob(path).ok().map(|blob| kind(blob.mode))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        read(&self.repo, &self.blob(path)?.oid)
    }
}

/// Git holds a symlink's text, not what it points at.
pub fn kind(mode: Mode) -> Kind {
    match mode {
        Mode::Tree => Kind::Folder,
        _ if mode.is_file() => Kind::File,
        _ => Kind::Special,
    }
}

pub fn read(repo: &Repo, oid: &Oid) -> Result<Vec<u8>, Unreadable> {
    match repo.bytes(oid) {
        Ok(bytes) if bytes.len() as u64 > MAX_NOTE_BYTES => Err(Unreadable::TooLarge),
        read => read.map_err(|error| Unreadable::Other(error.message)),
    }
}

/// One folder of another source, as a vault of its own.
pub struct Folder {
    whole: Arc<dyn Source>,
    folder: String,
}

impl Folder {
    pub fn shared(whole: &Arc<dyn Source>, folder: &str) -> Arc<dyn Source> {
        let (whole, folder) = (whole.clone(), folder.to_owned());
        Arc::new(Folder { whole, folder })
    }
}

impl Source for Folder {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        self.whole.children(&path::follow(&self.folder, folder))
    }

    fn kind(&self, file: &str) -> Option<Kind> {
        self.whole.kind(&path::follow(&self.folder, file))
    }

    fn read(&self, file: &str) -> Result<Vec<u8>, Unreadable> {
        self.whole.read(&path::follow(&self.folder, file))
    }
}
