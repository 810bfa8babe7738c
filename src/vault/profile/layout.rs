//! Which of a vault's files are its memory, and what part each plays.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::detect::Evidence;
use super::{Dailies, Profile, ProfileName, Topics};
use crate::markdown::entry::{self, Entry, EntryFormat};
use crate::markdown::{Note, date, link};
use crate::vault::files::safe_path::spelled_as_in;
use crate::vault::files::{Source, walk};
use crate::vault::path;
use crate::vault::settings::Settings;
use crate::vault::settings::zones::Zones;

/// The first of these that exists is the main file.
pub const MAIN_FILES: [&str; 8] = [
    "MEMORY.md",
    "memory/MEMORY.md",
    "memories/MEMORY.md",
    ".claude/memory/MEMORY.md",
    ".codex/memories/MEMORY.md",
    ".agent/MEMORY.md",
    "memory-bank/activeContext.md",
    LOWER_CASE_MAIN,
];
pub const LOWER_CASE_MAIN: &str = "memory.md";
pub const ARCHIVE: &str = "MEMORY-Archive.md";
/// Where memory notes live, and where forgotten ones go.
pub const NOTE_FOLDERS: [&str; 2] = ["Agent/Memory", "Agent/Archive"];
/// How the names of the memory notes that memvet writes start. In a folder of `memory_dir` only
/// these are memory, so that the setting changes nothing about a person's notes there.
pub const NOTE_PREFIX: &str = "mem_";

/// The part that a memory file plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    Main,
    Archive,
    Daily,
    Topic,
    /// A memory note: one fact with a lifecycle.
    Note,
}

/// A main file, parsed.
#[derive(Debug)]
pub struct Main {
    pub note: Note,
    pub entries: Vec<Entry>,
}

impl Main {
    pub fn new(note: Note, shape: EntryFormat) -> Main {
        let entries = entry::entries(&note, shape);
        Main { note, entries }
    }
}

pub struct Layout {
    pub profile: &'static Profile,
    /// Whether the profile was asked for, and not recognised.
    pub chosen: bool,
    /// The main file's path, if it exists or the settings name it.
    pub main: Option<String>,
    /// The main file, if it can be read.
    pub content: Option<Arc<Main>>,
    topics: Topics,
    /// Whether the main file's folder is there for memory alone.
    dedicated: bool,
    /// The notes that an index links to.
    indexed: HashSet<String>,
    /// Every folder that may hold memory notes. New ones go to the first.
    pub note_folders: Vec<String>,
}

impl Layout {
    /// If the main file is as in the `earlier` layout, it is not parsed again.
    pub fn detect(
        root: &Path,
        source: &dyn Source,
        settings: &Settings,
        zones: &Zones,
        earlier: Option<&Layout>,
    ) -> Layout {
        let named = |names: &[&str]| {
            root.file_name()
                .is_some_and(|name| names.iter().any(|n| name == *n))
        };
        let in_bank = named(&["memory-bank"]) && source.is_file("activeContext.md");
        let found = || {
            find_main(source)
                .or(in_bank.then_some("activeContext.md"))
                .or(named(&[".hermes"]).then_some("memories/MEMORY.md"))
                .map(str::to_owned)
        };
        let main = settings.memory.clone().or_else(found).filter(|main| {
            settings.profile != Some(ProfileName::Notes) && !zones.hides(source, main)
        });
        let bytes = main
            .as_ref()
            .and_then(|main| source.bytes(main).ok().flatten());
        let mut note_folders = Vec::new();
        for folder in settings
            .memory_dir
            .iter()
            .map(String::as_str)
            .chain(NOTE_FOLDERS)
        {
            let folder = spelled_as_stored(source, folder);
            if !note_folders.contains(&folder) {
                note_folders.push(folder);
            }
        }
        let readable = bytes.is_some();
        let note = Note::from_bytes(bytes.unwrap_or_default());
        let is_same = |main: &Arc<Main>| {
            (&main.note.text, &main.note.not_utf8) == (&note.text, &note.not_utf8)
        };
        let earlier = earlier.filter(|it| Some(it.profile.name) == settings.profile);
        let (profile, content) =
            match earlier.and_then(|it| Some((it.profile, it.content.clone().filter(is_same)?))) {
                Some(parsed) => parsed,
                None => {
                    let mut content = Main::new(note, EntryFormat::Item);
                    let evidence = Evidence {
                        root,
                        source,
                        main: main.as_deref(),
                        note: &content.note,
                        items: &content.entries,
                        note_folders: &note_folders,
                    };
                    let profile = settings.profile.unwrap_or_else(|| evidence.profile()).row();
                    if profile.entry != EntryFormat::Item {
                        content = Main::new(content.note, profile.entry);
                    }
                    (profile, Arc::new(content))
                }
            };
        let folder = path::parent(main.as_deref().unwrap_or(""));
        let dedicated = match folder {
            "" => named(&["memory", "memories"]),
            _ => matches!(path::name(folder), "memory" | "memories"),
        };
        Layout {
            profile,
            chosen: settings.profile.is_some(),
            topics: match profile.topics {
                Topics::Folder("memory-bank") if in_bank => Topics::Folder(""),
                topics => topics,
            },
            dedicated,
            indexed: match profile.topics {
                Topics::Indexed => linked_notes(&content.note, folder),
                _ => HashSet::new(),
            },
            content: readable.then_some(content),
            main,
            note_folders,
        }
    }

    /// The main file's folder.
    pub fn folder(&self) -> &str {
        path::parent(self.main.as_deref().unwrap_or(""))
    }

    /// The main file's entries.
    pub fn entries(&self) -> &[Entry] {
        self.content.as_ref().map_or(&[], |main| &main.entries)
    }

    /// The main file with its path, if it can be read.
    pub fn main_file(&self) -> Option<(&str, &Main)> {
        self.main.as_deref().zip(self.content.as_deref())
    }

    /// Whether the main file would be `dated`, were it not free-form.
    pub fn is_free_form(&self) -> bool {
        !self.chosen
            && self.profile.name == ProfileName::Plain
            && self.main.as_deref() == Some(MAIN_FILES[0])
    }

    pub fn is_dedicated(&self) -> bool {
        self.dedicated
    }

    pub fn indexed(&self) -> impl Iterator<Item = &str> {
        self.indexed.iter().map(String::as_str)
    }

    /// `None` for a file that is not memory.
    pub fn role(&self, file: &str) -> Option<FileRole> {
        if self.profile.name == ProfileName::Notes || !path::is_note(file) {
            return None;
        }
        let beside = path::below(file, self.folder());
        let is_daily = |dailies: &Dailies| match dailies {
            Dailies::All(folder) => path::below(file, folder).is_some(),
            Dailies::Dated(folder) => {
                path::below(file, folder).is_some() && is_dated(path::name(file))
            }
        };
        let is_topic = || match self.topics {
            Topics::None => false,
            Topics::Folder(folder) => path::below(file, folder).is_some(),
            Topics::Named(names) => beside.is_some_and(|name| names.contains(&name)),
            Topics::Indexed => beside.is_some_and(|rest| self.is_indexed_topic(file, rest)),
        };
        match file {
            _ if self.main.as_deref() == Some(file) => Some(FileRole::Main),
            _ if beside == Some(ARCHIVE) => Some(FileRole::Archive),
            _ if self.is_memory_note(file) => Some(FileRole::Note),
            _ if self.profile.dailies.iter().any(is_daily) => Some(FileRole::Daily),
            _ => is_topic().then_some(FileRole::Topic),
        }
    }

    /// Whether `file` lies where a memory note does, whatever the profile.
    pub fn is_memory_note(&self, file: &str) -> bool {
        let folder = path::parent(file);
        NOTE_FOLDERS.contains(&folder)
            || (path::name(file).starts_with(NOTE_PREFIX)
                && self.note_folders.iter().any(|it| it == folder))
    }

    /// An index at a project's root shares its folder with `README.md`, `docs/` and the like.
    fn is_indexed_topic(&self, file: &str, rest: &str) -> bool {
        let is_upper_case = |name: &str| {
            let first = name.split('.').next().unwrap_or(name);
            first.contains(char::is_uppercase) && !first.contains(char::is_lowercase)
        };
        let is_near =
            || !rest.contains('/') || rest.starts_with("memory/") || self.indexed.contains(file);
        self.dedicated || (!is_upper_case(path::name(file)) && is_near())
    }
}

/// A write finds a folder of `memory_dir` in any letter case, so reading must too.
fn spelled_as_stored(source: &dyn Source, folder: &str) -> String {
    if NOTE_FOLDERS.contains(&folder) {
        return folder.to_owned();
    }
    folder.split('/').fold(String::new(), |above, name| {
        spelled_as_in(source, &above, name).unwrap_or_else(|| path::join(&above, name))
    })
}

/// Whether one of these folders exists, leaving aside that of the forgotten notes.
pub fn has_note_folder(source: &dyn Source, folders: &[String]) -> bool {
    folders
        .iter()
        .any(|it| it != NOTE_FOLDERS[1] && source.is_folder(it))
}

pub fn find_main(source: &dyn Source) -> Option<&'static str> {
    let exists = |main: &&str| match source.kind(main) {
        Some(_) => is_spelled_so(source, main),
        None => walk::is_evicted(source, main),
    };
    MAIN_FILES.into_iter().find(exists)
}

/// Where the file system ignores case, a note named `Memory.md` would pass for the main file.
pub fn is_spelled_so(source: &dyn Source, file: &str) -> bool {
    let listed = || source.children(path::parent(file)).unwrap_or_default();
    !source.ignores_case_of(file) || listed().iter().any(|child| child.name == path::name(file))
}

/// Whether `folder` holds a note whose name starts with a date.
pub fn has_dated_notes(source: &dyn Source, folder: &str) -> bool {
    let children = source.children(folder).unwrap_or_default();
    children
        .iter()
        .any(|child| path::is_note(&child.name) && is_dated(&child.name))
}

pub fn is_dated(name: &str) -> bool {
    date::leading(name).is_some()
}

fn linked_notes(index: &Note, folder: &str) -> HashSet<String> {
    let targets = index.structure().links.iter().filter_map(|link| {
        let target = link::percent_decoded(link.target.split('#').next()?, "")?;
        Some(path::follow(folder, &target))
    });
    targets.collect()
}
