//! The paths that a note names, that the project had when the line was written, and has no more.

use std::ops::Range;

use super::claims::MemoryFile;
use super::files::ends_in;
use super::history::History;
use super::mentions::{self, Mention};
use super::{Project, Removal, remark};
use crate::vault::files::disk::slashed;
use crate::vault::path;

pub struct DeadPath {
    pub span: Range<usize>,
    pub in_code: bool,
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
pub(super) struct Candidates {
    /// From the project's top, the vault, and the note's folder.
    pub places: Vec<String>,
    /// Or any path that ends in this, as one does that counts from a package of a monorepo.
    pub end: Option<String>,
}

impl Project {
    /// Those in the lines at `span`.
    pub fn dead_paths(&self, source: &MemoryFile, span: Range<usize>) -> Vec<DeadPath> {
        let mut mentions = mentions::within(source.note, span);
        mentions.retain(|mention| mention.is_path(source.note));
        let dead = mentions.iter().filter_map(|it| self.dead_path(source, it));
        dead.collect()
    }

    fn dead_path(&self, source: &MemoryFile, mention: &Mention) -> Option<DeadPath> {
        let (span, candidates) = (&mention.span, self.candidates(source, mention)?);
        // A name may also be that of a note beside this one, wherever the vault lies.
        let beside = path::follow(path::parent(source.file), mention.written(source.note));
        if self.is_anywhere_on_disk(&candidates)
            || self.vault_root.join(beside).is_file()
            || source.block_around(span.start).is_some()
            || !source.claims(span)
        {
            return None;
        }
        let (path, evidence) = match self.former_place(source, mention, &candidates) {
            Some((path, removal)) if self.stood_before(source, span, &path, &removal) => match self
                .new_place(&path)
                .filter(|_| self.is_the_only(&path, &candidates))
            {
                Some(new) if names_too(source, mention, &new) => return None,
                Some(new) => (path, Evidence::Moved(removal, new)),
                None => (path, Evidence::Removed(removal)),
            },
            Some(_) => return None,
            None => self.by_namesake(source, mention, candidates)?,
        };
        let is_no_news = matches!(evidence, Evidence::Removed(_))
            && (source.may_be_report || source.sentence_before(span.start).forbid());
        let in_submodule = path::folders(&path).any(|it| self.files().all.contains(it));
        let item = &source.note.text[source.item_around(span.start)];
        let is_fixed = remark::is_in(item, mention.written(source.note));
        (!is_no_news && !in_submodule && !is_fixed && !self.ignores(&path) && !self.hides(&path))
            .then(|| DeadPath {
                span: span.clone(),
                in_code: mention.in_code,
                path,
                evidence,
            })
    }

    pub(super) fn candidates(&self, source: &MemoryFile, mention: &Mention) -> Option<Candidates> {
        let written = mention.written(source.note).replace('\\', "/");
        let inside = std::path::Path::new(&written).strip_prefix(&self.top);
        if let Some(path) = inside.ok().map(|it| path::follow("", &slashed(it))) {
            let (places, end) = (vec![path], None);
            return Some(Candidates { places, end });
        }
        let note = self.path_of_note(source.file);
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
        (!places.is_empty()).then_some(Candidates { places, end })
    }

    pub(super) fn is_anywhere_on_disk(&self, candidates: &Candidates) -> bool {
        candidates.places.iter().any(|place| self.is_on_disk(place))
    }

    /// The path that `mention` meant and the change that removed it, if nothing else fits it now.
    pub(super) fn former_place(
        &self,
        source: &MemoryFile,
        mention: &Mention,
        candidates: &Candidates,
    ) -> Option<(String, Removal)> {
        let ends = candidates
            .end
            .iter()
            .flat_map(|end| self.files().by_name.ending_in(end));
        let present = Vec::from_iter(ends.filter(|path| self.exists(path)));
        let is_name = candidates
            .end
            .as_ref()
            .is_some_and(|end| !end.contains('/'));
        if is_name && !present.is_empty() {
            return None;
        }
        let find = |history: &History| {
            let end = candidates.end.iter().filter(|_| present.is_empty());
            let ends = end.flat_map(|end| history.removed_names.ending_in(end));
            let mut places = candidates.places.iter().map(String::as_str).chain(ends);
            places.find_map(|path| Some((path.to_owned(), history.removal_of(path)?)))
        };
        let limit = self.limit(source, mention.span.start);
        let (path, removal) = self.history().search(&limit, find)?;
        if mentions::extension(&path).is_none() {
            // Where a folder went may show only in the commits that took its other files.
            self.history().search(&limit, |_| None::<()>);
        }
        // `src/a.rs` may mean that of another package, unless it is the very file that went there.
        let is_meant = match present[..] {
            [] => true,
            [only] => self.new_place(&path).as_deref() == Some(only),
            _ => false,
        };
        (is_meant && !self.exists(&path)).then_some((path, removal))
    }

    /// Whether no other path that was removed along with `path` fits `candidates` as well.
    fn is_the_only(&self, path: &str, candidates: &Candidates) -> bool {
        let history = self.history();
        let step = |path| history.removal_of(path).map(|it| it.step);
        let mut rivals = candidates
            .end
            .iter()
            .flat_map(|end| history.removed_names.ending_in(end));
        candidates.places.iter().any(|place| place == path)
            || rivals.all(|rival| rival == path || step(rival) != step(path))
    }

    /// Whether `path` is on disk, or left out of a sparse checkout.
    pub(super) fn exists(&self, path: &str) -> bool {
        let is_listed = || self.files().by_name.contains(path);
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
        source: &MemoryFile,
        mention: &Mention,
        candidates: Candidates,
    ) -> Option<(String, Evidence)> {
        let (written, end) = (mention.written(source.note), candidates.end?);
        let by_name = &self.files().by_name;
        if !end.contains('/')
            || self.is_guess
            || by_name.ending_in(&end).any(|path| self.exists(path))
            || self.history().why_incomplete.is_none()
        {
            return None;
        }
        self.lacked_history.set(true);
        let mut namesakes = by_name
            .ending_in(path::name(&end))
            .filter(|it| self.exists(it));
        let only = namesakes.next().filter(|_| namesakes.next().is_none())?;
        let is_host = end
            .split('/')
            .next()
            .and_then(mentions::extension)
            .is_some();
        let is_plain = mention.in_code
            && mentions::extension(written).is_some()
            && !is_host
            && !ends_in(&end, only)
            && !source.words_around(mention.span.start).tell_of_removal()
            && !names_too(source, mention, only);
        is_plain.then(|| (end.clone(), Evidence::Namesake(only.to_owned())))
    }
}

/// Whether the line of `mention` names the path `new` as well.
fn names_too(source: &MemoryFile, mention: &Mention, new: &str) -> bool {
    let others = mentions::within(source.note, source.line_around(mention.span.start));
    others.iter().any(|other| {
        let written = other.written(source.note);
        written != mention.written(source.note)
            && written.contains('/')
            && ends_in(new, &path::follow("", written))
    })
}
