//! Bounds how deep quotes and lists nest. The parser's work on each line grows with the depth,
//! so without a bound a small file could take minutes.

use std::borrow::Cow;

use crate::markdown::text;

/// No block opens further than this into a line.
const DEEPEST_COLUMN: usize = 160;

/// `text` with each marker that would nest too deep turned into a letter. Offsets stay the same.
pub fn bounded(text: &str) -> Cow<'_, str> {
    let mut bounded = Cow::Borrowed(text);
    for (start, line) in text::lines(text) {
        if let Some(at) = first_too_deep(line.as_bytes()) {
            bounded.to_mut().replace_range(start + at..=start + at, "x");
        }
    }
    bounded
}

fn first_too_deep(line: &[u8]) -> Option<usize> {
    for (at, byte) in line.iter().enumerate() {
        let spaced = || line.get(at + 1).is_none_or(u8::is_ascii_whitespace);
        match byte {
            b' ' | b'\t' | b'0'..=b'9' => continue,
            b'>' => {}
            b'-' | b'+' | b'*' | b'.' | b')' if spaced() => {}
            _ => return None,
        }
        if at >= DEEPEST_COLUMN {
            return Some(at);
        }
    }
    None
}
