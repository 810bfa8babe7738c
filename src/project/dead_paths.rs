//! The paths that a note names, that the project had when the line was written, and has no more.

use std::ops::Range;

use super::claims::{self, Page};
use super::files::ends_in;
use super::history::History;
use super::mentions::{self, Mention};
use super::{Project, Removal};
use crate::vault::files::disk::slashed;
use crate::vault::links::gitignore::Ignored;
use crate::vault::{Disk, path};

pub struct DeadPath {
    pub span: Range<usize>,
    /// From the project's top.
    pub path: String,
    pub evidence: Evidence,
}

pub enum Evidence {
    Removed(Removal),
    Moved(Removal, String),
    /// There is no history to ask, and this is the one path with the same name.
    Namesake(String),
}

/// The paths of the project that a mention may mean.
pub(super) struct Reading {
    /// From the project's top, the vault, and the note's folder.
    pub places: Vec<String>,
    /// Or any path that ends in this, as one does that counts from a package of a monorepo.
    pub end: Option<String>,
}

impl Project {
    /// Those in the lines at `span`.
    pub fn dead_paths(&self, page: &Page, span: Range<usize>) -> Vec<DeadPath> {
        let mut mentions = mentions::within(page.note, span);
        mentions.retain(|mention| mention.is_path(page.note));
        let dead = mentions.iter().filter_map(|it| self.dead_path(page, it));
        dead.collect()
    }

    fn dead_path(&self, page: &Page, mention: &Mention) -> Option<DeadPath> {
        let (span, reading) = (&mention.span, self.reading(page, mention)?);
        // A name may also be that of a note beside this one, wherever the vault lies.
        let beside = path::follow(path::parent(page.file), mention.written(page.note));
        if self.is_anywhere_on_disk(&reading)
            || self.vault_root.join(beside).exists()
            || page.block_around(span.start).is_some()
            || !page.claims(span)
        {
            return None;
        }
        let (path, evidence) = match self.former_place(page, mention, &reading) {
            Some((path, removal)) if self.stood_before(page, span, &path, &removal) => {
                match self
                    .new_place(&path)
                    .filter(|_| self.is_the_only(&path, &reading))
                {
                    Some(new) if names_too(page, mention, &new) => return None,
                    Some(new) => (path, Evidence::Moved(removal, new)),
                    None => (path, Evidence::Removed(removal)),
                }
            }
            Some(_) => return None,
            None => self.by_namesake(page, mention, reading)?,
        };
        if page.may_be_report && matches!(evidence, Evidence::Removed(_)) {
            return None;
        }
        let is_nested = path::folders(&path).any(|it| self.files().all.contains(it));
        let is_folder = mentions::extension(&path).is_none();
        let is_ignored =
            Ignored::new(&Disk::new(&self.top), String::new()).covers(&path, is_folder);
        let item = &page.note.text[page.item_around(span.start)];
        let is_fixed = item.contains(&marker(mention.written(page.note)));
        (!is_nested && !is_ignored && !is_fixed && !self.hides(&path)).then(|| DeadPath {
            span: span.clone(),
            path,
            evidence,
        })
    }

    pub(super) fn reading(&self, page: &Page, mention: &Mention) -> Option<Reading> {
        let written = mention.written(page.note).replace('\\', "/");
        let inside = std::path::Path::new(&written).strip_prefix(&self.top);
        if let Some(path) = inside.ok().map(|it| path::follow("", &slashed(it))) {
            let (places, end) = (vec![path], None);
            return Some(Reading { places, end });
        }
        let note = self.path_of_note(page.file);
        let bases = [
            Some(&*self.home),
            Some(""),
            note.as_deref().map(path::parent),
        ];
        let places = bases
            .into_iter()
            .flatten()
            .map(|it| path::follow(it, &written));
        let mut places =
            Vec::from_iter(places.filter(|it| !it.starts_with("..") && !it.is_empty()));
        places.dedup();
        let is_anchored = written.starts_with('/') || written.contains("../");
        let end = (!is_anchored).then(|| path::follow("", &written));
        (!places.is_empty()).then_some(Reading { places, end })
    }

    pub(super) fn is_anywhere_on_disk(&self, reading: &Reading) -> bool {
        reading.places.iter().any(|place| self.is_on_disk(place))
    }

    /// The path that `mention` meant and the change that removed it, if nothing else fits it now.
    pub(super) fn former_place(
        &self,
        page: &Page,
        mention: &Mention,
        reading: &Reading,
    ) -> Option<(String, Removal)> {
        let ends = reading
            .end
            .iter()
            .flat_map(|end| self.files().by_name.ending_in(end));
        let present = Vec::from_iter(ends.filter(|path| self.has(path)));
        let is_name = reading.end.as_ref().is_some_and(|end| !end.contains('/'));
        if is_name && !present.is_empty() {
            return None;
        }
        let find = |history: &History| {
            let end = reading.end.iter().filter(|_| present.is_empty());
            let ends = end.flat_map(|end| history.removed_names.ending_in(end));
            let mut places = reading.places.iter().map(String::as_str).chain(ends);
            places.find_map(|path| Some((path.to_owned(), history.removal_of(path)?)))
        };
        let horizon = self.horizon(page, mention.span.start);
        let (path, removal) = self.history().search(&horizon, find)?;
        // `src/a.rs` may mean that of another package, unless it is the very file that went there.
        let is_meant = match present[..] {
            [] => true,
            [only] => self.new_place(&path).as_deref() == Some(only),
            _ => false,
        };
        (is_meant && !self.has(&path)).then_some((path, removal))
    }

    /// Whether no other path that was removed along with `path` fits `reading` as well.
    fn is_the_only(&self, path: &str, reading: &Reading) -> bool {
        let history = self.history();
        let step = |path| history.removal_of(path).map(|it| it.step);
        let mut rivals = reading
            .end
            .iter()
            .flat_map(|end| history.removed_names.ending_in(end));
        reading.places.iter().any(|place| place == path)
            || rivals.all(|rival| rival == path || step(rival) != step(path))
    }

    /// Whether `path` is on disk, or left out of a sparse checkout.
    pub(super) fn has(&self, path: &str) -> bool {
        let is_listed = || self.files().by_name.ending_in(path).any(|it| it == path);
        self.is_on_disk(path)
            || (is_listed() && self.history().removal_of(path).is_none_or(|it| it.step > 0))
    }

    /// Where the history, as far as it was read, shows that `old` is now.
    pub(super) fn new_place(&self, old: &str) -> Option<String> {
        let new = self.history().new_place(old, |path| self.is_on_disk(path));
        new.filter(|new| !self.hides(new))
    }

    fn by_namesake(
        &self,
        page: &Page,
        mention: &Mention,
        reading: Reading,
    ) -> Option<(String, Evidence)> {
        let (written, end) = (mention.written(page.note), reading.end?);
        let by_name = &self.files().by_name;
        if !end.contains('/')
            || self.is_guess
            || by_name.ending_in(&end).any(|path| self.has(path))
            || self.history().gap.is_none()
        {
            return None;
        }
        self.lacked_history.set(true);
        let mut namesakes = by_name
            .ending_in(path::name(&end))
            .filter(|it| self.has(it));
        let only = namesakes.next().filter(|_| namesakes.next().is_none())?;
        let is_plain = mention.in_code
            && (written.ends_with('/') || mentions::extension(written).is_some())
            && !ends_in(&end, only)
            && !claims::tells_of_removal(&page.note.text[page.line_around(mention.span.start)])
            && !names_too(page, mention, only);
        is_plain.then(|| (end.clone(), Evidence::Namesake(only.to_owned())))
    }
}

/// How `fix` starts to say, in an entry that must keep its words, where `written` has gone.
pub fn marker(written: &str) -> String {
    format!("`{written}` is now ")
}

/// Whether the line of `mention` names the path `new` as well.
fn names_too(page: &Page, mention: &Mention, new: &str) -> bool {
    let others = mentions::within(page.note, page.line_around(mention.span.start));
    others.iter().any(|other| {
        let written = other.written(page.note);
        written != mention.written(page.note)
            && written.contains('/')
            && ends_in(new, &path::follow("", written))
    })
}
