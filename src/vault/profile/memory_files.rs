//! Lists a vault's memory files without walking the rest of it.

use std::collections::BTreeSet;

use super::kind::NoteKind;
use super::layout::ARCHIVE;
use super::{Dailies, Topics};
use crate::vault::files::walk::{self, Readability};
use crate::vault::{Vault, path};

impl Vault {
    /// Whether `file` is memory, or an instruction file.
    pub fn guards(&self, file: &str) -> bool {
        self.is_memory(file) || self.kind(file) == NoteKind::Instructions
    }

    /// Whether `file` has a role in the memory, or is a note that the settings protect.
    pub fn is_memory(&self, file: &str) -> bool {
        let protected = || path::is_note(file) && self.settings.guard.protect.covers(file);
        (self.layout.role(file).is_some() || protected()) && !self.zones.excludes(file)
    }

    pub fn archive(&self) -> String {
        path::join(self.layout.folder(), ARCHIVE)
    }

    /// Every guarded file that can be read, by path.
    pub fn guarded_files(&self) -> Vec<String> {
        let instructions = self.instruction_files().iter().cloned();
        let files = BTreeSet::from_iter(self.memory_files().into_iter().chain(instructions));
        files.into_iter().collect()
    }

    /// Those of them that are memory.
    pub fn memory_files(&self) -> Vec<String> {
        let (source, layout) = (&*self.source, &self.layout);
        let beside = |name: &str| path::join(layout.folder(), name);
        let mut single: Vec<String> = layout
            .main
            .iter()
            .cloned()
            .chain([self.archive()])
            .collect();
        let mut folders = layout.note_folders.clone();
        for Dailies::All(folder) | Dailies::Dated(folder) in layout.profile.dailies {
            folders.push((*folder).to_owned());
        }
        match layout.profile.topics {
            Topics::None => {}
            Topics::Named(names) => single.extend(names.iter().map(|name| beside(name))),
            Topics::Folder(folder) if source.is_folder(folder) => folders.push(folder.to_owned()),
            Topics::Folder(_) | Topics::Indexed => {
                let children = source.children(layout.folder()).unwrap_or_default();
                single.extend(children.iter().map(|child| beside(&child.name)));
                single.extend(layout.indexed().map(str::to_owned));
                folders.push(if layout.is_dedicated() {
                    layout.folder().to_owned()
                } else {
                    beside("memory")
                });
            }
        }
        if !self.settings.guard.protect.is_empty() {
            folders = vec![String::new()];
        }
        single.retain(|file| {
            self.is_memory(file) && source.is_file(file) && !self.zones.hides(source, file)
        });
        let walked = folders
            .iter()
            .flat_map(|top| walk::walk(source, &self.zones, top, layout.folder()));
        let walked =
            walked.filter(|file| file.state == Readability::Readable && self.is_memory(&file.path));
        let files = BTreeSet::from_iter(walked.map(|file| file.path).chain(single));
        files.into_iter().collect()
    }
}
