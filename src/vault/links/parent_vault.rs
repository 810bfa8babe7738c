//! The Obsidian vault around a folder that is checked by itself, such as an agent's corner of a
//! person's notes. Only the names of its files are read.

use std::path::Path;

use super::name_index::NameIndex;
use crate::vault::files::disk::{Disk, slashed};
use crate::vault::files::walk::{self, File};
use crate::vault::path;
use crate::vault::settings::zones::Zones;

pub struct ParentVault {
    /// The way down from its root to the checked folder.
    folder: String,
    files: Vec<File>,
    names: NameIndex,
}

impl ParentVault {
    pub fn of(root: &Path) -> Option<ParentVault> {
        let mut above = root.ancestors().skip(1);
        let top = above.find(|top| top.join(".obsidian").is_dir())?;
        let files = walk::walk(&Disk::new(top), &Zones::default(), "", "");
        Some(ParentVault {
            folder: slashed(root.strip_prefix(top).ok()?),
            names: NameIndex::new(&files),
            files,
        })
    }

    /// Whether `target` means a file, with its path if that lies in the checked folder.
    pub fn find(&self, from: &str, target: &str) -> Option<Option<&str>> {
        let index = self.names.find(&path::join(&self.folder, from), target)?;
        Some(path::below(&self.files[index].path, &self.folder))
    }
}
