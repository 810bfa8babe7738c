//! Whether a line of memory was written before a removal. One that came after it knows better.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::claims::MemoryFile;
use super::history::{Removal, SearchLimit};
use super::phrases::Words;
use super::{Project, Timeline, VaultCopy, remark};
use crate::clock;
use crate::markdown::date::DateValue;
use crate::markdown::{stamp, text};
use crate::vault::files::disk::modified;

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
    fn note_before(&self, source: &MemoryFile, step: usize, revision: &str) -> Option<Rc<str>> {
        let path = self.path_of_note(source.file)?;
        self.version(revision, self.history().name_before(&path, step))
    }

    /// How far back the text at `offset` could be shown to have stood.
    pub(super) fn limit(&self, source: &MemoryFile, offset: usize) -> SearchLimit {
        let is_committed = self.note_before(source, 0, "HEAD").is_some();
        if let Some(path) = self.path_of_note(source.file).filter(|_| is_committed) {
            return SearchLimit::Added(path);
        }
        let times = [
            modified(&self.vault_root.join(source.file)),
            self.snapshots()
                .iter()
                .map(|copy| unchanged_since(copy, source.file))
                .min(),
            dated(source, offset),
        ];
        let first = times.into_iter().flatten().min().unwrap_or_default();
        // A commit's time is rounded down to the second.
        SearchLimit::Time(later(first, -1))
    }

    /// Whether the line that holds `span` stood before `removal` took it from the file at `path`.
    pub(super) fn stood_before(
        &self,
        source: &MemoryFile,
        span: &Range<usize>,
        path: &str,
        removal: &Removal,
    ) -> bool {
        let (written, line) = (
            &source.note.text[span.clone()],
            source.line_around(span.start),
        );
        let line = &source.note.text[line];
        let is_in = |old: &str| has_line(old, written, line);
        let before = self.note_before(source, removal.step, &removal.parent());
        if before.is_some_and(|old| is_in(&old)) {
            return true;
        }
        // Clocks decide only about a line that no commit has. It may lie between the removal and
        // the commit that recorded it.
        let committed = self.note_before(source, 0, "HEAD");
        if committed.as_ref().is_some_and(|it| is_in(it)) || Words::of(line).tell_of_removal() {
            return false;
        }
        // Removing a file is a change to its folder, so it cannot have come after the last one.
        let place = self.top.join(path);
        let by_disk = place.ancestors().find_map(modified);
        let gone = later(removal.time, 1).min(by_disk.unwrap_or(Timestamp::MAX));
        let in_snapshot = || {
            let mut copies = self.snapshots().iter();
            let copy = copies.find(|copy| unchanged_since(copy, source.file) < gone)?;
            copy.files.text(source.file).ok()?.filter(|old| is_in(old))
        };
        let by_date = || {
            let written = dated(source, span.start).filter(|time| *time < gone)?;
            let commit = self.history().commit_before(written)?;
            self.version(commit.as_str(), path)
        };
        let by_file = modified(&self.vault_root.join(source.file)).is_some_and(|time| time < gone);
        self.trusted_a_file_time.update(|so_far| so_far || by_file);
        by_file || in_snapshot().is_some() || (committed.is_none() && by_date().is_some())
    }

    /// Whether some line is known to be old only by when its file was last written.
    pub fn has_trusted_a_file_time(&self) -> bool {
        self.trusted_a_file_time.get()
    }

    fn snapshots(&self) -> &Timeline {
        (self.snapshots).get_or_init(|| (self.read_snapshots)(&self.vault_root))
    }
}

/// Whether `old` names `written` in a line that has all the words of `line`.
fn has_line(old: &str, written: &str, line: &str) -> bool {
    // What `fix` adds to a line does not make it a new one.
    let words = Words::of(&remark::stripped(line).replace(stamp::OR_EARLIER, ""));
    let lines = old.lines().filter(|line| line.contains(written));
    lines
        .map(Words::of)
        .any(|old| words.each().all(|word| old.has_any(word)))
}

/// The latest time at which the text at `offset` was written, by its own account.
fn dated(source: &MemoryFile, offset: usize) -> Option<Timestamp> {
    if let Some(DateValue::Valid(day)) = source.stamp_around(offset).map(|it| it.value) {
        let end = day.tomorrow().ok()?.to_zoned_datetime(TimeZone::UTC).ok()?;
        return Some(end.timestamp());
    }
    let mut values = DATE_KEYS.iter().flat_map(|key| source.note.values(key));
    Some(values.find_map(clock::moment)?.timestamp())
}

fn unchanged_since(copy: &VaultCopy, file: &str) -> Timestamp {
    let (millis, taken) = (copy.modified.get(file), later(copy.time, 1));
    let written = millis.and_then(|it| Timestamp::from_millisecond(*it).ok());
    written.map_or(taken, |time| time.min(taken))
}

fn later(time: Timestamp, seconds: i64) -> Timestamp {
    let later = time.checked_add(SignedDuration::from_secs(seconds));
    later.unwrap_or(time)
}
