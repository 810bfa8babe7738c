//! The files that a caller could also ask for by name: none that is excluded or behind a symlink.

use super::walk::{self, File, Readability};
use super::{Child, FileKind, Source, Unreadable};
use crate::vault::Vault;

/// By path.
pub fn files(vault: &Vault) -> Vec<File> {
    let source = WithoutSymlinks(&*vault.source);
    let mut files = walk::walk(&source, &vault.zones, "", vault.layout.folder());
    files.retain(|file| file.state != Readability::Excluded);
    files
}

/// A symlink leads out of the vault, or to a file that is listed under its own name.
struct WithoutSymlinks<'a>(&'a dyn Source);

impl Source for WithoutSymlinks<'_> {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        let mut children = self.0.children(folder)?;
        children.retain(|child| child.kind != FileKind::Symlink);
        Ok(children)
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.0.kind(path)
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.0.read(path)
    }
}
