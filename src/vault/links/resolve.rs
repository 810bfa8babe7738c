//! Decides whether a link is alive: by Obsidian's rules, and outside Obsidian by GitHub's too.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use super::anchors::Anchors;
use super::gitignore::Ignored;
use super::name_index::NameIndex;
use super::parent_vault::ParentVault;
use crate::markdown::Note;
use crate::markdown::link::{self, Syntax};
use crate::markdown::normalize::folded;
use crate::vault::files::walk::{self, File, Readability};
use crate::vault::profile::Topics;
use crate::vault::profile::layout::FileRole;
use crate::vault::{Vault, locate, path};

/// JavaScript's `decodeURI`, which Obsidian uses, leaves the escapes of these as they are.
const STAY_ENCODED: &str = ";/?:@&=+$,#";
/// A link that starts so is about one machine, and cannot be judged on another.
const MACHINE_FOLDERS: [&str; 9] = [
    "~/", "/Users/", "/home/", "/root/", "/tmp/", "/var/", "/etc/", "/opt/", "/mnt/",
];
/// No file system has a longer one, and matching globs against its every part would be slow.
const LONGEST_PATH: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// To this file of the listing.
    Found(usize),
    /// To something that is not listed, or that cannot be known.
    Alive,
    NoFile,
    /// The file is there, but not the heading or block.
    NoAnchor {
        file: usize,
        on_github: bool,
    },
}

pub struct Resolver<'a> {
    pub vault: &'a Vault,
    pub files: Vec<File>,
    names: NameIndex,
    pub in_obsidian: bool,
    /// For each file, parsed when a link first asks for them.
    anchors: Vec<OnceLock<Option<Box<Anchors>>>>,
    topic_names: OnceLock<HashMap<String, usize>>,
    ignored: OnceLock<Ignored<'a>>,
    enclosing: OnceLock<Option<ParentVault>>,
}

/// A link's path and subpath, decoded as Obsidian does. `None` if it takes the link for plain text.
pub fn split<'a>(syntax: Syntax, target: &'a str) -> Option<(Cow<'a, str>, Option<Cow<'a, str>>)> {
    let decoded = |text: &'a str| match syntax {
        Syntax::Wiki | Syntax::Node => Some(Cow::Borrowed(text)),
        Syntax::Import => Some(text.replace("\\ ", " ").into()),
        Syntax::Markdown => link::percent_decoded(text, STAY_ENCODED),
        Syntax::Image => link::percent_decoded(text, STAY_ENCODED).or(Some(Cow::Borrowed(text))),
    };
    match target.split_once('#') {
        Some((file, subpath)) => Some((decoded(file.trim_end())?, Some(decoded(subpath)?))),
        None => Some((decoded(target)?, None)),
    }
}

/// A note's name, whatever its letter case and whatever stands between its words.
pub fn loose(name: &str) -> String {
    folded(path::stem(name).unwrap_or(name)).replace(['_', ' '], "-")
}

impl<'a> Resolver<'a> {
    pub fn new(vault: &'a Vault) -> Resolver<'a> {
        let files = walk::walk(&*vault.source, &vault.zones, "", vault.layout.folder());
        Resolver::of_files(vault, files)
    }

    /// As if the vault held only `files`, which are in the order of their paths.
    pub fn of_files(vault: &'a Vault, files: Vec<File>) -> Resolver<'a> {
        Resolver {
            vault,
            names: NameIndex::new(&files),
            in_obsidian: vault.source.is_folder(".obsidian"),
            anchors: files.iter().map(|_| OnceLock::new()).collect(),
            topic_names: OnceLock::new(),
            ignored: OnceLock::new(),
            enclosing: OnceLock::new(),
            files,
        }
    }

    pub fn index_of(&self, file: &str) -> Option<usize> {
        self.files
            .binary_search_by(|other| other.path.as_str().cmp(file))
            .ok()
    }

    /// The file that a bare name means, unless it must not be named.
    pub fn visible_file(&self, name: &str) -> Option<&File> {
        let file = &self.files[self.names.find("", name)?];
        (file.state != Readability::Excluded).then_some(file)
    }

    /// Where a link in the note at `from` leads.
    pub fn resolve(&self, from: &str, syntax: Syntax, target: &str) -> Resolution {
        let mut anchored = |file, subpath: &str| self.anchored(file, subpath);
        self.resolve_with(from, syntax, target, &mut anchored)
    }

    /// As [`Resolver::resolve`], but `anchored` judges the part after the `#`, given the file.
    pub fn resolve_with(
        &self,
        from: &str,
        syntax: Syntax,
        target: &str,
        anchored: &mut dyn FnMut(usize, &str) -> Resolution,
    ) -> Resolution {
        let Some((file, subpath)) = split(syntax, target) else {
            return Resolution::Alive;
        };
        if file.len() > LONGEST_PATH {
            return Resolution::NoFile;
        }
        if syntax == Syntax::Import {
            return self.import(from, &file);
        }
        let found = match &*file {
            "" => self.index_of(from),
            file if syntax == Syntax::Node => self.node(from, file),
            file => self
                .names
                .find(from, file)
                .or_else(|| self.topic(syntax, file)),
        };
        let resolution = match (found, subpath) {
            (Some(index), Some(subpath)) => anchored(index, &subpath),
            (Some(index), None) => Resolution::Found(index),
            (None, _) if self.is_excluded(from, &file) => Resolution::Alive,
            (None, _) => Resolution::NoFile,
        };
        match resolution {
            // With no `.obsidian/` in the checkout, any folder above a canvas may be its vault.
            Resolution::NoFile if syntax == Syntax::Node && !self.in_obsidian => {
                let is_top = |top| self.vault.source.is_file(&path::join(top, &file));
                let found = path::folders(from).any(is_top).then_some(Resolution::Alive);
                let found = found.or_else(|| self.in_enclosing_vault(from, &file));
                found.unwrap_or(resolution)
            }
            Resolution::NoFile | Resolution::NoAnchor { .. } if !self.in_obsidian => self
                .as_on_github(from, syntax, target, anchored)
                .or_else(|| self.in_enclosing_vault(from, &file))
                .unwrap_or(resolution),
            _ => resolution,
        }
    }

    /// A listed file's note, if it may be read.
    pub fn note(&self, file: &File) -> Option<Note> {
        file.is_readable_note()
            .then(|| self.vault.note(&file.path).ok())?
    }

    /// The anchors of a note that may be read.
    pub fn anchors(&self, index: usize) -> Option<&Anchors> {
        let parse = || Some(Box::new(Anchors::of(&self.note(&self.files[index])?)));
        self.anchors[index].get_or_init(parse).as_deref()
    }

    fn anchored(&self, file: usize, subpath: &str) -> Resolution {
        let Some(anchors) = self.anchors(file).filter(|anchors| !anchors.has(subpath)) else {
            return Resolution::Found(file);
        };
        let fragment = link::percent_decoded(subpath, "").unwrap_or(subpath.into());
        let on_github = anchors.has_slug(&fragment);
        if on_github && !self.in_obsidian {
            return Resolution::Found(file);
        }
        Resolution::NoAnchor { file, on_github }
    }

    /// Alive whether the note exists or not, so that no finding tells which.
    fn is_excluded(&self, from: &str, file: &str) -> bool {
        let excluded = |folder| {
            let file = path::follow(folder, file);
            let note = format!("{file}.md");
            !path::is_hidden(&file)
                && [file, note]
                    .iter()
                    .any(|f| self.vault.zones.excludes_for_all(f))
        };
        excluded("") || excluded(path::parent(from))
    }

    /// A canvas counts from the root of the Obsidian vault that it is in.
    fn node(&self, from: &str, file: &str) -> Option<usize> {
        let is_vault = |top: &&str| self.vault.source.is_folder(&path::join(top, ".obsidian"));
        let top = path::folders(from).filter(is_vault).last().unwrap_or("");
        self.names
            .find(from, &format!("/{}", path::join(top, file)))
    }

    /// Claude Code's topic files link to each other by their `name:`, or loosely by file name.
    fn topic(&self, syntax: Syntax, name: &str) -> Option<usize> {
        if syntax != Syntax::Wiki || self.vault.layout.profile.topics != Topics::Indexed {
            return None;
        }
        let names = self.topic_names.get_or_init(|| {
            let mut names = HashMap::new();
            for (index, file) in self.files.iter().enumerate() {
                if self.vault.layout.role(&file.path) == Some(FileRole::Topic)
                    && let Some(note) = self.note(file)
                {
                    // Read by line, as the host does: these files are often not strict YAML.
                    let head = note.text[..note.body].lines();
                    let named = head.filter_map(|line| line.strip_prefix("name:"));
                    let named = named.map(|name| name.trim().trim_matches(['"', '\'']));
                    let named = named.chain([path::name(&file.path)]);
                    names.extend(named.map(|name| (loose(name), index)));
                }
            }
            names
        });
        names.get(&loose(name)).copied()
    }

    fn as_on_github(
        &self,
        from: &str,
        syntax: Syntax,
        target: &str,
        anchored: &mut dyn FnMut(usize, &str) -> Resolution,
    ) -> Option<Resolution> {
        let (file, fragment) = target.split_once('#').unwrap_or((target, ""));
        // Agents point at code as `./src/main.rs:12`.
        let file = file.split(['?', ':']).next().filter(|it| !it.is_empty())?;
        let file = link::percent_decoded(file, "").unwrap_or(file.into());
        if MACHINE_FOLDERS.iter().any(|it| file.starts_with(it)) {
            return Some(Resolution::Alive);
        }
        let mut places = if file.starts_with('/') {
            vec![
                path::follow(&self.ignored().repository(), &file),
                path::follow("", &file),
            ]
        } else {
            vec![path::follow(path::parent(from), &file)]
        };
        if syntax == Syntax::Wiki {
            places.extend(places.clone().into_iter().map(|place| place + ".md"));
            places.retain(|place| !self.vault.source.is_folder(place));
        }
        let source = &*self.vault.source;
        match places.iter().find(|place| source.kind(place).is_some()) {
            Some(place) => Some(match self.index_of(place) {
                Some(index) => anchored(index, fragment),
                None => Resolution::Alive,
            }),
            None if syntax != Syntax::Wiki && self.is_elsewhere(from, &file) => {
                Some(Resolution::Alive)
            }
            None => {
                // A checkout lacks what git ignores. If the note is ignored too, this is no checkout.
                let is_ignored = |place: &String| self.ignored().covers(place, file.ends_with('/'));
                let unknown = syntax != Syntax::Wiki && places.iter().any(is_ignored);
                (unknown && !self.ignored().covers(from, false)).then_some(Resolution::Alive)
            }
        }
    }

    fn in_enclosing_vault(&self, from: &str, file: &str) -> Option<Resolution> {
        let enclosing = self
            .enclosing
            .get_or_init(|| ParentVault::of(&self.vault.root));
        let inside = enclosing.as_ref()?.find(from, file)?;
        let role = self.vault.zones.partial_role();
        if inside
            .zip(role)
            .is_some_and(|(path, role)| !role.read.covers(path))
        {
            return None;
        }
        match inside.and_then(|path| self.index_of(path)) {
            // Its anchor was judged already.
            Some(index) if self.names.find(from, file) == Some(index) => None,
            _ => Some(Resolution::Alive),
        }
    }

    pub(super) fn ignored(&self) -> &Ignored<'a> {
        let Vault { root, source, .. } = self.vault;
        let new = || Ignored::new(&**source, locate::folder_in_repository(root));
        self.ignored.get_or_init(new)
    }
}
