//! What a memory says that it is about: a folder, a glob, a file or some of its lines.
//! Lines are known by their digest, so they are found again wherever they have moved.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use jiff::Timestamp;

use super::history::SearchLimit;
use super::{Project, before_wildcards};
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::markdown::text::counted;
use crate::sort::StableSort;
use crate::vault::files::{Destination, Source};
use crate::vault::memories::note::MemoryNote;
use crate::vault::settings::{self, globs::Globs};
use crate::vault::{Disk, path};

/// It is stored as `PATH[:A-B][ @DIGEST]`.
#[derive(Clone, PartialEq)]
pub struct Citation {
    /// From the project's top. A folder's ends in a slash.
    pub path: String,
    /// Counted from 0.
    lines: Option<Range<usize>>,
    /// Of all the lines. For a part of a file there follow, after dashes: that of its first line,
    /// that of its last, and how often the last one occurs in it.
    digest: Option<String>,
}

/// What has become of a citation.
pub enum Fate {
    /// With its place now.
    Holds(Citation),
    /// With the lines that stand in its place now, if any do.
    Changed(Option<Citation>),
    Gone,
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.lines {
            Some(lines) => write!(f, "{}:{}-{}", self.path, lines.start + 1, lines.end),
            None => f.write_str(&self.path),
        }
    }
}

impl Citation {
    pub fn all_of(memory: &MemoryNote) -> Vec<Citation> {
        let stored = memory.note.values("ledger.files");
        stored
            .filter(|_| memory.is_own())
            .map(Citation::parse)
            .collect()
    }

    /// Also reads what a caller gives, where one line may stand as `PATH:A`.
    pub fn parse(text: &str) -> Citation {
        let is_digest = |text: &str| {
            text.len() >= 16 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        };
        let split = text
            .rsplit_once(" @")
            .filter(|(_, digest)| is_digest(digest));
        let (place, digest) = split.map_or((text, None), |(place, it)| (place, Some(it.into())));
        let with_lines = place.rsplit_once(':').and_then(|(path, lines)| {
            let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
            let first = first.parse::<usize>().ok()?.checked_sub(1)?;
            Some((path, Some(first..last.parse().ok()?)))
        });
        let (path, lines) = with_lines.unwrap_or((place, None));
        let path = path.to_owned();
        Citation {
            path,
            lines,
            digest,
        }
    }

    pub fn stored(&self) -> String {
        let digest = self.digest.as_ref().map(|digest| format!(" @{digest}"));
        format!("{self}{}", digest.unwrap_or_default())
    }

    /// Whether it is a glob that matches `file`.
    pub fn covers(&self, file: &str) -> bool {
        self.globs().is_some_and(|globs| globs.covers(file))
    }

    /// A file or a folder may have brackets in its name.
    fn globs(&self) -> Option<Globs> {
        let is_literal = self.digest.is_some() || self.path.ends_with('/');
        (!is_literal).then(|| Globs::new(vec![self.path.clone()]).ok())?
    }

    /// Whether both are lines that start with the same one, or neither is lines.
    pub fn starts_like(&self, other: &Citation) -> bool {
        let [own, others] = [self, other].map(|it| it.digest.as_ref()?.split('-').nth(1));
        own == others
    }

    /// `None` if the file has no such lines.
    fn of_file(path: &str, text: &str, lines: Option<Range<usize>>) -> Option<Citation> {
        let all = lines_of(text);
        let digest = match &lines {
            None => digest_of(&all),
            Some(lines) => {
                let part = all.get(lines.clone())?;
                let (first, last) = (part.first()?, part.last()?);
                let repeats = part.iter().filter(|line| *line == last).count();
                let [first, last] = [first, last].map(|line| mark(line));
                format!("{}-{first}-{last}-{repeats}", digest_of(part))
            }
        };
        let (path, digest) = (path.to_owned(), Some(digest));
        Some(Citation {
            path,
            lines,
            digest,
        })
    }

    /// What has become of it in the file at `path`, which now holds `text`.
    fn fate_in(&self, path: &str, text: &str) -> Fate {
        let at = |lines: Option<Range<usize>>| Citation::of_file(path, text, lines);
        let holds = |now: &Citation| self.digest.is_none() || now.digest == self.digest;
        let in_place = at(self.lines.clone());
        let parts = Vec::from_iter(self.digest.iter().flat_map(|digest| digest.split('-')));
        let (old, [whole, first, last, repeats]) = match (&in_place, &self.lines, &parts[..]) {
            (Some(now), ..) if holds(now) => return Fate::Holds(now.clone()),
            (_, Some(old), &[whole, first, last, repeats]) => (old, [whole, first, last, repeats]),
            _ => return Fate::Changed(in_place),
        };
        let all = lines_of(text);
        let marks = Vec::from_iter(all.iter().map(|line| mark(line)));
        let mut starts = Vec::from_iter((0..all.len()).filter(|at| marks[*at] == first));
        starts.stable_sort_by_key(|start| start.abs_diff(old.start));
        let mut windows = starts
            .iter()
            .map(|start| *start..start.saturating_add(old.len()));
        let same = windows.find(|it| all.get(it.clone()).is_some_and(|it| digest_of(it) == whole));
        if let Some(now) = same.and_then(|lines| at(Some(lines))) {
            return Fate::Holds(now);
        }
        // An edited function mostly keeps its first line and its last.
        let start = starts.first().copied().unwrap_or(old.start);
        let mut ends = (start..all.len()).filter(|at| marks[*at] == last);
        let end = ends.nth(repeats.parse::<usize>().unwrap_or(1).saturating_sub(1));
        let end = end.map_or(all.len().min(start.saturating_add(old.len())), |last| {
            last + 1
        });
        Fate::Changed(at(Some(start..end)))
    }
}

/// Line ends, and spaces before them, differ between checkouts of the same code.
fn lines_of(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).collect()
}

fn digest_of(lines: &[&str]) -> String {
    digest::short(lines.join("\n").as_bytes())
}

fn mark(line: &str) -> String {
    digest_of(&[line])[..6].to_owned()
}

impl Project {
    /// The citations of what a caller in `here` gave, each as `PATH[:A-B]`.
    pub fn cite_all(&self, given: &[String], here: &Path) -> Result<Vec<Citation>> {
        given.iter().map(|one| self.cite(one, here)).collect()
    }

    fn cite(&self, given: &str, here: &Path) -> Result<Citation> {
        let wanted = Citation::parse(given);
        let inside = self.path_of(&wanted.path, here).filter(|_| !self.is_guess);
        let path = inside.ok_or_else(|| self.outside(given))?;
        if path.is_empty() {
            let hint = "give a file or a folder in it, or leave `--file` out";
            return Err(Error::usage(
                format!("`{given}` is the whole project"),
                hint,
            ));
        }
        let mut citation = Citation {
            path,
            digest: None,
            ..wanted
        };
        if self.ignores(&citation.path) && !self.files().all.contains(&citation.path) {
            // Other clones lack it, and the digest of a short secret could be guessed.
            let message = format!("git ignores `{given}`, so it cannot be cited");
            return Err(Error::usage(
                message,
                "cite a file that is part of the project",
            ));
        }
        if let Some(text) = self.text(&citation.path)? {
            return Citation::of_file(&citation.path, &text, citation.lines).ok_or_else(|| {
                let lines = counted(text.lines().count(), "line");
                let message =
                    format!("`{given}` names lines that the file does not have: it has {lines}");
                Error::usage(
                    message,
                    "give the first and the last line, like `src/main.rs:10-25`",
                )
            });
        }
        if citation.lines.is_some() || !self.has_match(&citation) {
            let message = format!(
                "the project in {} has no file `{given}`",
                self.top.display()
            );
            let hint = format!(
                "give `PATH`, `PATH:A-B`, a folder or a glob; if the code is elsewhere, set `project:` in {}",
                settings::FILE
            );
            return Err(Error::new(Code::NotFound, message, hint));
        }
        citation
            .path
            .extend(self.is_on_disk(&citation.path).then_some('/'));
        Ok(citation)
    }

    pub fn outside(&self, given: &str) -> Error {
        let message = format!("`{given}` is outside the project that this memory is about");
        let hint = format!(
            "name the folder of the code with `project:` in {}",
            settings::FILE
        );
        Error::new(Code::ForbiddenZone, message, hint)
    }

    /// `None` where that cannot be told.
    pub fn fate(&self, citation: &Citation) -> Option<Fate> {
        let old = path::follow("", &citation.path);
        let in_file = |path: &str| Some(citation.fate_in(path, &self.text(path).ok()??));
        if self.is_guess || old.starts_with("..") {
            return None;
        }
        if let Some(fate) = in_file(&old) {
            return Some(fate);
        }
        if citation.digest.is_none() && self.has_match(citation) {
            return Some(Fate::Holds(citation.clone()));
        }
        // Of a glob, the folder before its wildcards can move.
        let fixed = match citation.digest {
            Some(_) => &old,
            None => before_wildcards(&old),
        };
        if let Some(new) = Some(fixed)
            .filter(|it| !self.is_on_disk(it))
            .and_then(|it| self.follow(it))
        {
            let moved = Citation::parse(&citation.path.replacen(fixed, &new, 1));
            let holds = citation.digest.is_none() && self.has_match(&moved);
            return in_file(&new).or(Some(if holds {
                Fate::Holds(moved)
            } else {
                Fate::Gone
            }));
        }
        // Git takes a file that was moved and much changed for a new one.
        let namesakes = self.files().by_name.ending_in(path::name(&old));
        let found = namesakes
            .filter_map(in_file)
            .find(|it| matches!(it, Fate::Holds(_)));
        let is_gone =
            !self.exists(&old) && (self.is_on_disk(fixed) || self.history().is_whole_for(fixed));
        found.or(is_gone.then_some(Fate::Gone))
    }

    /// Whether its file or folder is gone, which takes no reading of files that are there.
    pub fn has_lost(&self, citation: &Citation) -> bool {
        let is_missing = citation.globs().is_none() && !self.is_on_disk(&citation.path);
        is_missing && matches!(self.fate(citation), Some(Fate::Gone))
    }

    /// Where the missing `old` has moved to, however long ago.
    pub(super) fn follow(&self, old: &str) -> Option<String> {
        let limit = SearchLimit::Time(Timestamp::MIN);
        self.history().search(&limit, |it| it.removal_of(old))?;
        self.new_place(old)
    }

    /// Whether the folder or the glob has any file.
    fn has_match(&self, citation: &Citation) -> bool {
        let is_match = |globs: Globs| {
            let mut files = self.files().all.iter();
            let is_dead_link =
                |file: &str| self.top.join(file).is_symlink() && self.real_place(file).is_none();
            files.any(|file| globs.covers(file) && self.exists(file) && !is_dead_link(file))
        };
        let is_folder = self.top.join(&citation.path).is_dir() && self.is_on_disk(&citation.path);
        !self.hides(&citation.path) && (is_folder || citation.globs().is_some_and(is_match))
    }

    fn text(&self, path: &str) -> Result<Option<String>> {
        self.real_place(path)
            .map_or(Ok(None), |real| Disk::new(&self.top).text(&real))
    }

    /// A file that is hidden, or that a symlink leads out to, is as good as missing.
    fn real_place(&self, path: &str) -> Option<String> {
        match Disk::new(&self.top).destination(path) {
            Some(Destination::Inside(real)) if !self.hides(&real) => Some(real),
            _ => None,
        }
    }
}
