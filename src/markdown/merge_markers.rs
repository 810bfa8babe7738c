//! Finds the conflict markers that a merge left in a note.

use memchr::memmem;

use super::Note;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    Open,
    /// Between the sides of a conflict.
    Divider,
    Close,
    /// A closing marker with no opening one before it.
    StrayClose,
}

/// Each marker with its line, counted from 1. One in code is an example, and opens nothing.
pub fn find(note: &Note) -> Vec<(usize, Marker)> {
    let has = |mark: &[u8]| memmem::find(note.text.as_bytes(), mark).is_some();
    if !has(b"<<<<<<<") && !has(b">>>>>>>") {
        return Vec::new();
    }
    let (mut markers, mut is_open) = (Vec::new(), false);
    for (number, (offset, line)) in (1..).zip(note.lines()) {
        let is_prose = || !note.structure().verbatim.contains(offset);
        let marker = match line.split(' ').next() {
            Some("<<<<<<<") if is_prose() => Marker::Open,
            Some("=======" | "|||||||") if is_open => Marker::Divider,
            Some(">>>>>>>") if is_open => Marker::Close,
            Some(">>>>>>>") if is_prose() => Marker::StrayClose,
            _ => continue,
        };
        is_open = matches!(marker, Marker::Open | Marker::Divider);
        markers.push((number, marker));
    }
    markers
}
