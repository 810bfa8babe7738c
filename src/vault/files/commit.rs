//! A vault's files as a commit holds them.

use std::path::Path;
use std::sync::Arc;

use super::{Child, Destination, FileKind, MAX_NOTE_BYTES, Source, Unreadable, disk};
use crate::error::Error;
use crate::git::{Blob, Mode, Oid, Repo};
use crate::markdown::text;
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
            .map_err(|error| Unreadable::Other(error.to_string()))?
            .ok_or(Unreadable::Missing)
    }

    /// Whether a `.gitattributes` of this commit above `file` names a filter.
    fn names_a_filter(&self, file: &str) -> bool {
        let folders = path::folders(file);
        folders.chain([""]).any(|folder| {
            let blob = self.blob(&path::join(folder, ".gitattributes")).ok();
            let text = blob.and_then(|blob| self.repo.bytes(&blob.oid).ok());
            text.is_some_and(|text| String::from_utf8_lossy(&text).contains("filter="))
        })
    }
}

impl Source for CommitFiles {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        let folder = Some(self.blob(folder)?).filter(|blob| blob.mode == Mode::Tree);
        let tree = self
            .repo
            .tree(Some(&folder.ok_or(Unreadable::Missing)?.oid));
        let tree = tree.map_err(|error| Unreadable::Other(error.to_string()))?;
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
        read(&self.repo, path, &blob).or_else(|cause| {
            // A commit from before the filter was set up holds plain text, which it may reject.
            let stored = self.repo.bytes(&blob.oid).ok();
            let is_plain = |it: &Vec<u8>| text::strict(it).is_some() && !self.names_a_filter(path);
            let plain = stored
                .filter(|_| cause != Unreadable::TooLarge)
                .filter(is_plain);
            plain.ok_or(cause)
        })
    }

    fn preload(&self, paths: &[String]) {
        let oids = paths.iter().filter_map(|it| Some(self.blob(it).ok()?.oid));
        // If git fails, the reads that follow say why.
        let _ = self.repo.preload(&Vec::from_iter(oids));
    }
}

pub fn kind(mode: Mode) -> FileKind {
    match mode {
        Mode::Tree => FileKind::Folder,
        Mode::File | Mode::Executable => FileKind::File,
        Mode::Symlink => FileKind::Symlink,
        Mode::Submodule => FileKind::Special,
    }
}

/// The content of the file at `file` in the repository. That of a symlink is where it points,
/// as a relative path if that is in the work tree.
pub fn read(repo: &Repo, file: &str, blob: &Blob) -> Result<Vec<u8>, Unreadable> {
    let unreadable = |error: Error| Unreadable::Git {
        message: error.message.clone(),
        hint: error.hint.clone(),
    };
    if blob.mode == Mode::Symlink {
        let target = repo.bytes(&blob.oid).map_err(unreadable)?;
        let inside = || {
            let top = repo.work_tree.as_ref()?;
            let below = Path::new(text::strict(&target)?).strip_prefix(top).ok()?;
            Some("../".repeat(file.matches('/').count()) + &disk::slashed(below))
        };
        return Ok(inside().map_or(target, String::into_bytes));
    }
    match repo.as_seen(file, &blob.oid) {
        Ok(bytes) if bytes.len() as u64 > MAX_NOTE_BYTES => Err(Unreadable::TooLarge),
        read => read.map_err(unreadable),
    }
}

/// One folder of a whole repository, as a vault of its own. Symlinks are followed here, where a
/// commit and the changes on top of it are seen together.
pub struct Subfolder {
    whole: Arc<dyn Source>,
    folder: String,
}

impl Subfolder {
    pub fn shared(whole: &Arc<dyn Source>, folder: &str) -> Arc<dyn Source> {
        let (whole, folder) = (whole.clone(), folder.to_owned());
        Arc::new(Subfolder { whole, folder })
    }

    fn real(&self, file: &str) -> Result<String, Unreadable> {
        real_path(&*self.whole, &path::follow(&self.folder, file)).ok_or(Unreadable::Missing)
    }
}

/// `file` with the symlinks of the repository `whole` followed. `None` if one leads out of it.
pub fn real_path(whole: &dyn Source, file: &str) -> Option<String> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let mut file = file.to_owned();
    for _ in 0..MOST_LINKS {
        if matches!(whole.kind(&file), Some(FileKind::File | FileKind::Folder)) {
            return Some(file);
        }
        let mut ends = file
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([file.len()]);
        let Some(end) = ends.find(|end| whole.kind(&file[..*end]) == Some(FileKind::Symlink))
        else {
            return Some(file);
        };
        let (link, rest) = file.split_at(end);
        let target = String::from_utf8(whole.read(link).ok()?).ok()?;
        file = path::follow(path::parent(link), &format!("{target}{rest}"));
        if target.starts_with('/') || file.split('/').next() == Some("..") {
            return None;
        }
    }
    None
}

impl Source for Subfolder {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        self.whole.children(&self.real(folder)?)
    }

    fn kind(&self, file: &str) -> Option<FileKind> {
        let whole = path::follow(&self.folder, file);
        match self.whole.kind(&whole) {
            kind @ Some(FileKind::File | FileKind::Folder) => kind,
            // Git holds nothing of a file outside the repository.
            kind => (self.real(file))
                .map_or(kind.and(Some(FileKind::Special)), |it| self.whole.kind(&it)),
        }
    }

    fn read(&self, file: &str) -> Result<Vec<u8>, Unreadable> {
        self.whole.read(&self.real(file)?)
    }

    fn preload(&self, files: &[String]) {
        let whole = files.iter().map(|file| path::join(&self.folder, file));
        self.whole.preload(&Vec::from_iter(whole));
    }

    fn destination(&self, file: &str) -> Option<Destination> {
        let real = self.real(file).ok()?;
        Some(match path::below(&real, &self.folder) {
            _ if real == self.folder => Destination::Inside(String::new()),
            Some(inside) => Destination::Inside(inside.to_owned()),
            None if path::below(&self.folder, &real).is_some() => Destination::Above,
            None => Destination::Outside(real.into()),
        })
    }
}
