//! How closely a note speaks of one file: by citation or by name, now or formerly, or of its folder.

use std::ops::Range;

use super::Project;
use super::citation::{Citation, Fate};
use super::claims::MemoryFile;
use super::dead_paths::Candidates;
use super::files::ends_in;
use super::mentions::{self, Mention};
use crate::vault::path;

/// The closer is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    /// A folder above it, or a glob, with this many parts.
    Around(usize),
    /// Something in it, if it is a folder.
    Inside,
    Named,
    Cited,
}

/// The file or folder that is asked about.
pub struct FileQuery<'a> {
    project: &'a Project,
    /// As it was given and, if it has moved, as it is now.
    names: Vec<String>,
}

impl<'a> FileQuery<'a> {
    pub fn new(project: &'a Project, path: String) -> FileQuery<'a> {
        let new = (!project.is_on_disk(&path)).then(|| project.follow(&path));
        let names = [path].into_iter().chain(new.flatten()).collect();
        FileQuery { project, names }
    }

    pub fn in_citations(&self, citations: &[Citation]) -> Option<Closeness> {
        let closeness = |cited: &Citation| {
            let is_missing = !self.project.is_on_disk(&cited.path);
            let now = match is_missing.then(|| self.project.fate(cited)).flatten() {
                Some(Fate::Holds(now) | Fate::Changed(Some(now))) => now,
                _ => cited.clone(),
            };
            let by_glob = self.names.iter().any(|name| now.covers(name));
            let by_glob = by_glob.then(|| Closeness::Around(now.path.matches('/').count()));
            match self.to_place(&cited.path).max(self.to_place(&now.path)) {
                Some(Closeness::Named) => Some(Closeness::Cited),
                other => other.or(by_glob),
            }
        };
        citations.iter().filter_map(closeness).max()
    }

    /// In the lines at `span`.
    pub fn in_text(&self, source: &MemoryFile, span: Range<usize>) -> Option<Closeness> {
        let mentions = mentions::within(source.note, span);
        mentions
            .iter()
            .filter_map(|it| self.in_mention(source, it))
            .max()
    }

    fn in_mention(&self, source: &MemoryFile, mention: &Mention) -> Option<Closeness> {
        let project = self.project;
        let candidates = project.candidates(source, mention)?;
        let Candidates { places, end } = &candidates;
        let exact = places.iter().filter_map(|place| self.to_place(place)).max();
        if exact.is_some() || project.is_anywhere_on_disk(&candidates) {
            return exact;
        }
        let is_path = mention.is_path(source.note);
        let by_end = |name: &String| {
            let parts = path::folders(name)
                .filter(|_| is_path)
                .chain([name.as_str()]);
            let part = parts
                .filter(|it| end.as_ref().is_some_and(|end| ends_in(it, end)))
                .last();
            self.to_place(part?)
        };
        let formerly = || {
            let (old, _) =
                is_path.then(|| project.former_place(source, mention, &candidates))??;
            self.to_place(&project.new_place(&old)?)
        };
        let by_only_match = || {
            let end = end.as_ref().filter(|_| is_path)?;
            let mut matches = project.files().by_name.ending_in(end);
            self.to_place(matches.next().filter(|_| matches.next().is_none())?)
        };
        let closeness = self.names.iter().filter_map(by_end).max();
        closeness.or_else(by_only_match).or_else(formerly)
    }

    fn to_place(&self, place: &str) -> Option<Closeness> {
        let place = place.trim_end_matches('/');
        let to_name = |name: &String| match place {
            _ if place == name => Some(Closeness::Named),
            _ if path::below(place, name).is_some() => Some(Closeness::Inside),
            _ => path::below(name, place).map(|_| Closeness::Around(place.split('/').count())),
        };
        self.names.iter().filter_map(to_name).max()
    }
}
