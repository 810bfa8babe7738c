//! Another source's files, less those that a role may not read. For its caller they do not exist.

use std::sync::Arc;

use super::{Child, Destination, FileKind, Source, Unreadable};
use crate::vault::path;
use crate::vault::settings::role::Role;

pub struct Readable {
    source: Arc<dyn Source>,
    role: Arc<Role>,
}

impl Readable {
    pub fn shared(source: Arc<dyn Source>, role: Arc<Role>) -> Arc<dyn Source> {
        Arc::new(Readable { source, role })
    }

    /// A folder that the role's globs do not cover exists only if it leads to something they do.
    fn has(&self, path: &str) -> bool {
        let leads_to_some = || self.source.is_folder(path) && !self.listed(path).is_empty();
        is_needed(path)
            || self.role.read.covers(path)
            || (!self.role.reads_nothing_at(path) && leads_to_some())
    }

    fn listed(&self, folder: &str) -> Vec<Child> {
        let children = self.source.children(folder).unwrap_or_default();
        self.kept(folder, children)
    }

    fn kept(&self, folder: &str, mut children: Vec<Child>) -> Vec<Child> {
        children.retain(|child| {
            let path = path::join(folder, &child.name);
            match child.kind {
                FileKind::Folder => self.has(&path),
                _ => is_needed(&path) || self.role.read.covers(&path),
            }
        });
        children
    }

    /// A symlink to what is hidden leads nowhere.
    fn reaches(&self, path: &str) -> bool {
        let is_hidden = |real: &str| real != path && !self.has(real);
        self.has(path)
            && !matches!(self.source.destination(path), Some(Destination::Inside(real)) if is_hidden(&real))
    }
}

/// memvet itself reads the settings and git's files at the root. The zones keep callers from them.
fn is_needed(path: &str) -> bool {
    path.is_empty() || path.starts_with('.')
}

impl Source for Readable {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        if !self.reaches(folder) {
            return Err(Unreadable::Missing);
        }
        Ok(self.kept(folder, self.source.children(folder)?))
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.source.kind(path).filter(|_| self.reaches(path))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        if !self.reaches(path) {
            return Err(Unreadable::Missing);
        }
        self.source.read(path)
    }

    fn preload(&self, paths: &[String]) {
        self.source.preload(paths);
    }

    fn destination(&self, path: &str) -> Option<Destination> {
        self.source.destination(path).filter(|_| self.reaches(path))
    }

    fn leaves_alone(&self, base: &Arc<dyn Source>, path: &str) -> bool {
        self.source.leaves_alone(base, path)
    }
}
