//! Walks a vault and says what each file is good for.

use std::path::PathBuf;

use super::{Child, Destination, FileKind, Source, Unreadable};
use crate::parallel;
use crate::sort::StableSort;
use crate::vault::path;
use crate::vault::settings::zones::Zones;

/// Never notes, and often vast.
const NEVER_WALKED: [&str; 3] = ["node_modules", "__pycache__", "site-packages"];
/// Files by which tools mark a folder as their own output.
const OUTPUT_MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
const MISNAMED: &str = "its name is not UTF-8";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readability {
    Readable,
    /// A link may point at it, but it is not read: a cloud placeholder, or a second name for a
    /// file of the vault.
    Unread,
    /// In the excluded zone: never read, named or suggested.
    Excluded,
    /// Why it cannot be read.
    Broken(String),
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub state: Readability,
}

impl File {
    pub fn is_readable_note(&self) -> bool {
        self.state == Readability::Readable && path::is_note(&self.path)
    }

    /// A note or a canvas, which may be read.
    pub fn may_hold_links(&self) -> bool {
        self.state == Readability::Readable && path::may_hold_links(&self.path)
    }
}

/// Every file below `top`, by path. Dot-folders are passed over, unless they lead to `wanted`.
pub fn walk(source: &dyn Source, zones: &Zones, top: &str, wanted: &str) -> Vec<File> {
    let walker = Walker {
        source,
        zones,
        wanted,
    };
    let mut files = Vec::new();
    let mut followed: Vec<PathBuf> = Vec::new();
    let mut linked = Vec::new();
    let mut level = vec![top.to_owned()];
    while !level.is_empty() {
        let visits = parallel::map(&level, 4, |folder| walker.visit(folder));
        level.clear();
        for visit in visits {
            files.extend(visit.files);
            level.extend(visit.folders);
            linked.extend(visit.linked);
            for (folder, real) in visit.outside {
                let overlaps = |seen: &PathBuf| real.starts_with(seen) || seen.starts_with(&real);
                if !followed.iter().any(overlaps) {
                    followed.push(real);
                    level.push(folder);
                }
            }
        }
    }
    if !linked.is_empty() {
        hide_second_names(&mut files, &linked, zones);
    }
    // Each folder's files are in order already, which a stable sort makes use of.
    files.stable_sort_by(|a, b| a.path.cmp(&b.path));
    files
}

/// What a symlink in the excluded zone leads to is excluded under any other name too.
fn hide_second_names(files: &mut [File], linked: &[(String, PathBuf)], zones: &Zones) {
    let excluded = |name: &str| zones.excludes(name) || zones.excludes(&path::join(name, "*"));
    let hidden: Vec<_> = linked.iter().filter(|(name, _)| excluded(name)).collect();
    let overlaps = |a: &PathBuf, b: &PathBuf| a.starts_with(b) || b.starts_with(a);
    for (name, real) in linked {
        if hidden.iter().any(|(_, other)| overlaps(real, other)) {
            let under =
                |file: &&mut File| file.path == *name || path::below(&file.path, name).is_some();
            files
                .iter_mut()
                .filter(under)
                .for_each(|file| file.state = Readability::Excluded);
        }
    }
}

/// Whether a file or folder of this name holds no notes.
pub fn is_passed_over(name: &str) -> bool {
    name.starts_with('.') || NEVER_WALKED.contains(&name)
}

/// The name that a cloud placeholder such as `.Note.md.icloud` stands for.
pub fn evicted_name(name: &str) -> Option<&str> {
    name.strip_prefix('.')?.strip_suffix(".icloud")
}

/// Whether `path` exists only as a cloud placeholder.
pub fn is_evicted(source: &dyn Source, path: &str) -> bool {
    let placeholder = format!(".{}.icloud", path::name(path));
    source.is_file(&path::join(path::parent(path), &placeholder))
}

struct Walker<'a> {
    source: &'a dyn Source,
    zones: &'a Zones,
    wanted: &'a str,
}

#[derive(Default)]
struct Visit {
    files: Vec<File>,
    folders: Vec<String>,
    /// Symlinks to folders outside the vault, with where they end.
    outside: Vec<(String, PathBuf)>,
    /// The same for files and folders alike.
    linked: Vec<(String, PathBuf)>,
}

impl Walker<'_> {
    fn visit(&self, folder: &str) -> Visit {
        let mut visit = Visit::default();
        let children = match self.source.children(folder) {
            Ok(children) => children,
            Err(Unreadable::Missing) => return visit,
            Err(cause) => {
                self.add(
                    &mut visit,
                    folder.to_owned(),
                    Readability::Broken(cause.to_string()),
                );
                return visit;
            }
        };
        if folder.is_empty() || !children.iter().any(|c| OUTPUT_MARKS.contains(&&*c.name)) {
            for child in &children {
                self.sort_out(folder, child, &mut visit);
            }
        }
        visit.files.stable_sort_by(|a, b| a.path.cmp(&b.path));
        visit
    }

    fn sort_out(&self, folder: &str, child: &Child, visit: &mut Visit) {
        if let Some(name) = evicted_name(&child.name) {
            let path = path::join(folder, name);
            if self.source.kind(&path).is_none() {
                self.add(visit, path, Readability::Unread);
            }
            return;
        }
        let path = path::join(folder, &child.name);
        let passed_over = is_passed_over(&child.name);
        if passed_over && path != self.wanted && path::below(self.wanted, &path).is_none() {
            return;
        }
        let broken = |cause: &str| {
            if path::is_note(&path) {
                Readability::Broken(cause.to_owned())
            } else {
                Readability::Unread
            }
        };
        let state = match child.kind {
            FileKind::File => Readability::Readable,
            FileKind::Folder => return visit.folders.push(path),
            FileKind::Special => broken("it is not a regular file"),
            // A folder so named may hold any number of notes.
            FileKind::Misnamed if !child.name.contains('.') => {
                Readability::Broken(MISNAMED.to_owned())
            }
            FileKind::Misnamed => broken(MISNAMED),
            FileKind::Symlink => match (self.source.kind(&path), self.source.destination(&path)) {
                (Some(FileKind::Folder), Some(Destination::Outside(real))) => {
                    visit.linked.push((path.clone(), real.clone()));
                    return visit.outside.push((path, real));
                }
                (Some(FileKind::Folder), _) => return,
                (Some(FileKind::File), Some(Destination::Outside(real))) => {
                    visit.linked.push((path.clone(), real));
                    Readability::Readable
                }
                (Some(FileKind::File), _) => Readability::Unread,
                _ => broken("it is a symlink that leads to no file"),
            },
        };
        self.add(visit, path, state);
    }

    fn add(&self, visit: &mut Visit, path: String, state: Readability) {
        let state = if self.zones.excludes(&path) {
            Readability::Excluded
        } else {
            state
        };
        visit.files.push(File { path, state });
    }
}
