//! A vault's files as a commit holds them.

use std::sync::Arc;

use super::{Child, FileKind, MAX_NOTE_BYTES, Source, Unreadable};
use crate::git::{Blob, Mode, Oid, Repo};
use crate::vault::path;

pub struct CommitFiles {
    repo: Arc<Repo>,
    /// `None` is the empty tree.
    tree: Option<Oid>,
}

impl CommitFiles {
    pub fn shared(repo: &Arc<Repo>, tree: Option<&Oid>) -> Arc<dyn Source> {
        let (repo, tree) = (repo.clone(), tree.cloned());
        Arc::new(CommitFiles { repo, tree })
    }

    fn blob(&self, path: &str) -> Result<Blob, Unreadable> {
        let found = self.repo.lookup(self.tree.as_ref(), path);
        found
            .map_err(|error| Unreadable::Other(error.message))?
            .ok_or(Unreadable::Missing)
    }
}

impl Source for CommitFiles {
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

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.blob(path).ok().map(|blob| kind(blob.mode))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        read(&self.repo, &self.blob(path)?.oid)
    }

    fn preload(&self, paths: &[String]) {
        let oids = paths.iter().filter_map(|it| Some(self.blob(it).ok()?.oid));
        // If git fails, the reads that follow say why.
        let _ = self.repo.preload(&Vec::from_iter(oids));
    }
}

/// Git holds a symlink's text, not what it points at.
pub fn kind(mode: Mode) -> FileKind {
    match mode {
        Mode::Tree => FileKind::Folder,
        _ if mode.is_file() => FileKind::File,
        _ => FileKind::Special,
    }
}

pub fn read(repo: &Repo, oid: &Oid) -> Result<Vec<u8>, Unreadable> {
    match repo.bytes(oid) {
        Ok(bytes) if bytes.len() as u64 > MAX_NOTE_BYTES => Err(Unreadable::TooLarge),
        read => read.map_err(|error| Unreadable::Other(error.message)),
    }
}

/// One folder of another source, as a vault of its own.
pub struct Subfolder {
    whole: Arc<dyn Source>,
    folder: String,
}

impl Subfolder {
    pub fn shared(whole: &Arc<dyn Source>, folder: &str) -> Arc<dyn Source> {
        let (whole, folder) = (whole.clone(), folder.to_owned());
        Arc::new(Subfolder { whole, folder })
    }
}

impl Source for Subfolder {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        self.whole.children(&path::follow(&self.folder, folder))
    }

    fn kind(&self, file: &str) -> Option<FileKind> {
        self.whole.kind(&path::follow(&self.folder, file))
    }

    fn read(&self, file: &str) -> Result<Vec<u8>, Unreadable> {
        self.whole.read(&path::follow(&self.folder, file))
    }

    fn preload(&self, files: &[String]) {
        let whole = files.iter().map(|file| path::join(&self.folder, file));
        self.whole.preload(&Vec::from_iter(whole));
    }
}
