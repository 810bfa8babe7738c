//! Whether a line of memory was written before a removal. One that came after it knows better.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::claims::{self, Page};
use super::history::{Horizon, Removal};
use super::{Project, Timeline};
use crate::clock;
use crate::markdown::date::DateValue;
use crate::markdown::text;

/// What `fix` adds to a line, which does not make it a new one.
const WORDS_OF_FIX: [&str; 4] = ["is", "now", "or", "earlier"];
/// Where a memory note says when it was written.
const DATE_KEYS: [&str; 3] = ["ledger.created", "modified", "created"];

/// The texts that were read from git, by `revision:path`.
pub type Versions = RefCell<HashMap<String, Option<Rc<str>>>>;

impl Project {
    pub(super) fn version(&self, revision: &str, path: &str) -> Option<Rc<str>> {
        let read = |name: &String| {
            let (_, bytes) = self.repo()?.object(name).ok()??;
            Some(text::decode(bytes).0.into())
        };
        let mut versions = self.versions.borrow_mut();
        let version = versions.entry(format!("{revision}:{path}"));
        version.or_insert_with_key(read).clone()
    }

    /// The note as the project's repository had it in `revision`, which came before `step`.
    fn note_before(&self, page: &Page, step: usize, revision: &str) -> Option<Rc<str>> {
        let path = self.path_of_note(page.file)?;
        self.version(revision, self.history().name_before(&path, step).0)
    }

    /// How far back the text at `offset` could be shown to have stood.
    pub(super) fn horizon(&self, page: &Page, offset: usize) -> Horizon {
        let is_committed = self.note_before(page, 0, "HEAD").is_some();
        if let Some(path) = self.path_of_note(page.file).filter(|_| is_committed) {
            return Horizon::Added(path);
        }
        let times = [
            modified(&self.vault_root.join(page.file)),
            self.snapshots().last().map(|(time, _)| *time),
            dated(page, offset),
        ];
        let first = times.into_iter().flatten().min().unwrap_or_default();
        // A commit's time is rounded down to the second.
        Horizon::Time(later(first, -1))
    }

    /// Whether the line that holds `span` stood before `removal` took it from the file at `path`.
    pub(super) fn stood_before(
        &self,
        page: &Page,
        span: &Range<usize>,
        path: &str,
        removal: &Removal,
    ) -> bool {
        let (written, line) = (&page.note.text[span.clone()], page.line_around(span.start));
        let line = &page.note.text[line];
        let is_in = |old: &str| has_line(old, written, line);
        let before = self.note_before(page, removal.step, &removal.parent());
        if before.is_some_and(|old| is_in(&old)) {
            return true;
        }
        // Clocks decide only about a line that no commit has. It may lie between the removal and
        // the commit that recorded it.
        let committed = self.note_before(page, 0, "HEAD");
        if committed.as_ref().is_some_and(|it| is_in(it)) || claims::tells_of_removal(line) {
            return false;
        }
        // Removing a file is a change to its folder, so it cannot have come after the last one.
        let place = self.top.join(path);
        let by_disk = place.ancestors().find_map(modified);
        let gone = later(removal.time, 1).min(by_disk.unwrap_or(Timestamp::MAX));
        let in_snapshot = || {
            let (_, files) = self.snapshots().iter().find(|(time, _)| *time < gone)?;
            files.text(page.file).ok()?.filter(|old| is_in(old))
        };
        let by_date = || {
            let written = dated(page, span.start).filter(|time| *time < gone)?;
            let commit = self.history().commit_before(written)?;
            self.version(commit.as_str(), path)
        };
        modified(&self.vault_root.join(page.file)).is_some_and(|time| time < gone)
            || in_snapshot().is_some()
            || (committed.is_none() && by_date().is_some())
    }

    fn snapshots(&self) -> &Timeline {
        (self.snapshots).get_or_init(|| (self.read_snapshots)(&self.vault_root))
    }
}

/// Whether `old` names `written` in a line that has all the words of `line`.
fn has_line(old: &str, written: &str, line: &str) -> bool {
    let words = claims::words(line);
    let words = words
        .split_whitespace()
        .filter(|it| !WORDS_OF_FIX.contains(it));
    let is_same = |old: String| words.clone().all(|word| old.contains(&format!(" {word} ")));
    let lines = old.lines().filter(|line| line.contains(written));
    lines.map(claims::words).any(is_same)
}

/// The latest time at which the text at `offset` was written, by its own account.
fn dated(page: &Page, offset: usize) -> Option<Timestamp> {
    if let Some(DateValue::Valid(day)) = page.stamp_around(offset).map(|it| it.value) {
        let end = day.tomorrow().ok()?.to_zoned_datetime(TimeZone::UTC).ok()?;
        return Some(end.timestamp());
    }
    let mut values = DATE_KEYS.iter().flat_map(|key| page.note.values(key));
    Some(values.find_map(clock::moment)?.timestamp())
}

fn modified(place: &Path) -> Option<Timestamp> {
    place.metadata().ok()?.modified().ok()?.try_into().ok()
}

fn later(time: Timestamp, seconds: i64) -> Timestamp {
    let later = time.checked_add(SignedDuration::from_secs(seconds));
    later.unwrap_or(time)
}
