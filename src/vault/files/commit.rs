//! A vault's files as a commit holds them.

use std::collections::HashMap;
use std::sync::{Arc, RwLock};

use super::disk::Disk;
use super::{Child, FileKind, MAX_NOTE_BYTES, Source, Unreadable};
use crate::git::{Blob, Mode, Oid, Repo};
use crate::vault::path;

pub struct CommitFiles {
    repo: Arc<Repo>,
    /// `None` is the empty tree.
    tree: Option<Oid>,
    /// The preloaded files that are unchanged in the work tree, and their blobs.
    unmodified: RwLock<HashMap<String, Blob>>,
}

impl CommitFiles {
    pub fn shared(repo: &Arc<Repo>, tree: Option<&Oid>) -> Arc<dyn Source> {
        Arc::new(CommitFiles {
            repo: repo.clone(),
            tree: tree.cloned(),
            unmodified: RwLock::default(),
        })
    }

    /// The work tree's copy of `blob`, if it is known to have one at `path`.
    fn copy(&self, path: &str, blob: &Blob) -> Option<Disk> {
        let is_same = self.unmodified.read().ok()?.get(path) == Some(blob);
        Some(Disk::new(self.repo.work_tree.as_ref().filter(|_| is_same)?))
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
        let blob = self.blob(path)?;
        let copy = self.copy(path, &blob).and_then(|disk| disk.read(path).ok());
        copy.map_or_else(|| read(&self.repo, &blob.oid), Ok)
    }

    /// Git takes five times as long to print a loose object as the disk takes to read a file, so
    /// only what the work tree lacks comes from git, in one batch. A failure here costs only time.
    fn preload(&self, folder: &str) {
        let tree = self
            .blob(folder)
            .ok()
            .and_then(|it| self.repo.tree(Some(&it.oid)).ok());
        let Some(tree) = tree.filter(|tree| tree.len() >= Repo::SMALLEST_BATCH) else {
            return;
        };
        if let (Ok(files), Ok(mut known)) = (self.repo.unmodified(folder), self.unmodified.write())
        {
            known.extend(files);
        }
        let missing = tree.iter().filter(|(name, blob)| {
            let file = path::join(folder, &String::from_utf8_lossy(name));
            self.copy(&file, blob).is_none()
        });
        let _ = self
            .repo
            .preload(&Vec::from_iter(missing.map(|(_, blob)| blob.oid.clone())));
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

    fn preload(&self, folder: &str) {
        self.whole.preload(&path::follow(&self.folder, folder));
    }
}
