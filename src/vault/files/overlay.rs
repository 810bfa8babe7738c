//! A vault's files with some of them changed: git's index, or a change that is not written yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Child, Destination, FileKind, Source, Unreadable, commit};
use crate::git::{Blob, Difference, Repo};
use crate::vault::path;

#[derive(Clone)]
pub enum Content {
    Absent,
    Bytes(Vec<u8>),
    /// With its path in the repository, which decides on its filter.
    Blob(Arc<Repo>, String, Blob),
    /// The file that this source has at the same path.
    From(Arc<dyn Source>),
}

impl Content {
    /// What a file holds after `difference`.
    pub fn after(repo: &Arc<Repo>, difference: &Difference) -> Content {
        let content = |blob| Content::Blob(repo.clone(), difference.path.clone(), blob);
        difference.after.clone().map_or(Content::Absent, content)
    }

    fn kind(&self) -> Option<FileKind> {
        match self {
            Content::Absent => None,
            Content::Bytes(_) | Content::From(_) => Some(FileKind::File),
            Content::Blob(.., blob) => Some(commit::kind(blob.mode)),
        }
    }
}

impl From<Option<Vec<u8>>> for Content {
    fn from(bytes: Option<Vec<u8>>) -> Content {
        bytes.map_or(Content::Absent, Content::Bytes)
    }
}

pub struct Overlay {
    base: Arc<dyn Source>,
    changes: BTreeMap<String, Content>,
}

impl Overlay {
    pub fn shared(
        base: &Arc<dyn Source>,
        changes: impl IntoIterator<Item = (String, Content)>,
    ) -> Arc<dyn Source> {
        let mut overlay = Overlay {
            base: base.clone(),
            changes: BTreeMap::new(),
        };
        overlay.changes.extend(changes);
        Arc::new(overlay)
    }

    /// The changes below `folder`, each with the rest of its path.
    fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &Content)> {
        let start = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let from = self.changes.range(start.clone()..);
        from.map_while(move |(file, content)| Some((file.strip_prefix(&start)?, content)))
    }
}

impl Source for Overlay {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        let mut children = BTreeMap::new();
        match self.base.children(folder) {
            Ok(found) => children.extend(found.into_iter().map(|child| (child.name, child.kind))),
            Err(Unreadable::Missing) => {}
            Err(cause) => return Err(cause),
        }
        for (rest, content) in self.below(folder) {
            match (rest.split_once('/'), content.kind()) {
                (None, None) => children.remove(rest),
                (None, Some(kind)) => children.insert(rest.to_owned(), kind),
                (Some((name, _)), Some(_)) => children.insert(name.to_owned(), FileKind::Folder),
                (Some(_), None) => None,
            };
        }
        Ok(children
            .into_iter()
            .map(|(name, kind)| Child { name, kind })
            .collect())
    }

    fn kind(&self, file: &str) -> Option<FileKind> {
        if self
            .below(file)
            .any(|(_, content)| content.kind().is_some())
        {
            return Some(FileKind::Folder);
        }
        self.changes
            .get(file)
            .map_or_else(|| self.base.kind(file), Content::kind)
    }

    fn read(&self, file: &str) -> Result<Vec<u8>, Unreadable> {
        match self.changes.get(file) {
            None => self.base.read(file),
            Some(Content::Absent) => Err(Unreadable::Missing),
            Some(Content::Bytes(bytes)) => Ok(bytes.clone()),
            Some(Content::Blob(repo, path, blob)) => commit::read(repo, path, blob),
            Some(Content::From(source)) => source.read(file),
        }
    }

    fn preload(&self, files: &[String]) {
        let unchanged = files.iter().filter(|it| !self.changes.contains_key(*it));
        self.base.preload(&Vec::from_iter(unchanged.cloned()));
    }

    fn leaves_alone(&self, base: &Arc<dyn Source>, file: &str) -> bool {
        Arc::ptr_eq(&self.base, base) && !self.changes.contains_key(file)
    }

    fn destination(&self, file: &str) -> Option<Destination> {
        let new = || Some(Destination::Inside(path::follow("", file)));
        self.base.destination(file).or_else(new)
    }
}
