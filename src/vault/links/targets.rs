//! What is known about the anchors of each listed note. As little as will do is parsed, and a
//! note that is read early, for a link's sake, is kept until its own turn.

use std::sync::{Mutex, OnceLock};

use super::anchors::Anchors;
use crate::markdown::Note;
use crate::markdown::parse::skim::{ScanItem, skim};
use crate::vault::files::Unreadable;

/// A larger note is read again rather than kept.
const MOST_KEPT: usize = 8192;
/// Skimmed anchors are searched one by one, so only this many bytes of them are kept.
const MOST_SKIMMED: usize = 1024;

#[derive(Default)]
pub struct Target {
    /// One a line.
    skimmed: OnceLock<String>,
    parsed: OnceLock<Option<Box<Anchors>>>,
    kept: Mutex<Option<Box<Note>>>,
}

type Read = Result<Note, Unreadable>;

impl Target {
    /// The note, for its own turn.
    pub fn take(&self, read: impl FnOnce() -> Read) -> Read {
        if let Some(note) = self.kept.lock().ok().and_then(|mut kept| kept.take()) {
            return Ok(*note);
        }
        let note = read()?;
        self.skimmed.get_or_init(|| skimmed(&note));
        Ok(note)
    }

    /// Whether the note has `subpath` beyond doubt. If not, [`AppendTarget::anchors`] decides.
    pub fn has_anchor_fast(&self, subpath: &str, read: impl FnOnce() -> Read) -> bool {
        let anchors = self.skimmed.get_or_init(|| {
            let Ok(note) = read() else {
                return String::new();
            };
            let anchors = skimmed(&note);
            if let Ok(mut kept) = self.kept.lock() {
                *kept = (note.text.len() <= MOST_KEPT).then(|| note.into());
            }
            anchors
        });
        let same = |anchor: &[u8]| anchor.eq_ignore_ascii_case(subpath.as_bytes());
        !subpath.contains('#') && anchors.as_bytes().split(|byte| *byte == b'\n').any(same)
    }

    pub fn anchors(&self, read: impl FnOnce() -> Read) -> Option<&Anchors> {
        let parse = || Some(Anchors::of(&read().ok()?).into());
        self.parsed.get_or_init(parse).as_deref()
    }
}

fn skimmed(note: &Note) -> String {
    let mut anchors = String::with_capacity(96);
    skim(&note.text, note.body, |sure| {
        if let ScanItem::Anchor(anchor) = sure
            && anchors.len() + anchor.len() < MOST_SKIMMED
        {
            anchors.push_str(anchor);
            anchors.push('\n');
        }
    });
    anchors
}
