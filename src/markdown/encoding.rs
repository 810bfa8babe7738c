//! Files that are not plain UTF-8: converting them on request, and handling their lines without
//! changing a byte. Only a BOM or the caller says what an encoding is.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::text;

/// A byte that does not decode stands as this private-use code point plus its value, much as with
/// Python's `surrogateescape`.
const ESCAPES: u32 = 0x10_ff00;
/// In a double-byte encoding, a line with fewer wide characters can be valid UTF-8 by chance.
const FEWEST_WIDE_CHARS: usize = 4;

/// Why a file is not converted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// Part of it is in another encoding, and would turn into noise.
    Mixed,
    /// It does not decode cleanly, or holds a NUL.
    Malformed,
}

pub fn named_by_bom(bytes: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding)
}

/// The text of `bytes`, without a BOM. A BOM overrules `encoding`.
pub fn convert(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Obstacle> {
    let (text, encoding, has_errors) = encoding.decode(bytes);
    let is_mixed = if is_utf16(encoding) {
        has_utf8_line(bytes) || (bytes.contains(&b'\n') && !text.contains('\n'))
    } else {
        encoding != UTF_8 && has_wide_utf8(bytes, encoding)
    };
    if is_mixed {
        Err(Obstacle::Mixed)
    } else if has_errors || text.contains('\0') {
        Err(Obstacle::Malformed)
    } else {
        Ok(text.into_owned())
    }
}

pub fn is_utf16(encoding: &Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}

/// Whether supposed UTF-16 holds a line of words in UTF-8. Its own line breaks have a NUL beside them.
fn has_utf8_line(bytes: &[u8]) -> bool {
    let lines = || bytes.split(|byte| *byte == b'\n');
    lines().zip(lines().skip(1)).any(|(line, next)| {
        let line = text::strict(line.strip_prefix(b"\0").unwrap_or(line));
        let is_control = |c: char| c.is_control() && !c.is_whitespace();
        line.is_some_and(|line| line.contains(' ') && !line.contains(is_control))
            && !next.starts_with(b"\0")
    })
}

/// Whether `bytes` hold more UTF-8 beyond ASCII than text in `encoding` does by chance.
fn has_wide_utf8(bytes: &[u8], encoding: &'static Encoding) -> bool {
    let wide = |text: &str| text.chars().filter(|c| !c.is_ascii()).count();
    let valid: usize = bytes.utf8_chunks().map(|it| wide(it.valid())).sum();
    let invalid: usize = bytes.utf8_chunks().map(|it| it.invalid().len()).sum();
    let fewest = if encoding.is_single_byte() {
        1
    } else {
        FEWEST_WIDE_CHARS
    };
    let mut lines = bytes.split(|byte| *byte == b'\n').filter_map(text::strict);
    valid >= invalid.max(1) || lines.any(|line| wide(line) >= fewest)
}

/// The byte that `c` stands for in [`escaped`] text.
pub fn escaped_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(ESCAPES)?).ok()
}

/// As [`text::decode_exactly`], line for line, but [`unescaped`] can give every byte back.
pub fn escaped(bytes: &[u8]) -> String {
    let escape = |byte: &u8| char::from_u32(ESCAPES + u32::from(*byte));
    let encoding = named_by_bom(bytes).unwrap_or(UTF_8);
    let mut text = String::with_capacity(bytes.len());
    let push = |text: &mut String, c: char| match escaped_byte(c) {
        Some(_) => text.extend(spelled(c, encoding).iter().filter_map(escape)),
        None => text.push(c),
    };
    if !is_utf16(encoding) {
        for chunk in bytes.utf8_chunks() {
            chunk.valid().chars().for_each(|c| push(&mut text, c));
            text.extend(chunk.invalid().iter().filter_map(escape));
        }
        return text;
    }
    let (pairs, odd) = bytes.as_chunks();
    let unit = |pair: &[u8; 2]| u16::from_le_bytes(ordered(*pair, encoding));
    for decoded in char::decode_utf16(pairs.iter().map(unit)) {
        match decoded.map_err(|error| error.unpaired_surrogate().to_le_bytes()) {
            Ok(c) => push(&mut text, c),
            Err(pair) => text.extend(ordered(pair, encoding).iter().filter_map(escape)),
        }
    }
    text.extend(odd.iter().filter_map(escape));
    text
}

/// [`escaped`] text as bytes, in UTF-8 or UTF-16.
pub fn unescaped(text: &str, encoding: &Encoding) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        if let Some(byte) = escaped_byte(c) {
            bytes.push(byte);
        } else if is_utf16(encoding) {
            // An odd byte must not shift all that follows it.
            bytes.extend((bytes.len() % 2 == 1).then_some(b' '));
            bytes.extend(spelled(c, encoding));
        } else {
            bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
        }
    }
    bytes
}

/// The same, in the encoding of `model`.
pub fn unescaped_like(text: &str, model: &[u8]) -> Vec<u8> {
    unescaped(text, named_by_bom(model).unwrap_or(UTF_8))
}

fn spelled(c: char, encoding: &Encoding) -> Vec<u8> {
    if !is_utf16(encoding) {
        return c.to_string().into();
    }
    let pair = |unit: &u16| ordered(unit.to_le_bytes(), encoding);
    c.encode_utf16(&mut [0; 2]).iter().flat_map(pair).collect()
}

/// Turns little-endian order into that of `encoding`, and back.
fn ordered([a, b]: [u8; 2], encoding: &Encoding) -> [u8; 2] {
    if encoding == UTF_16BE { [b, a] } else { [a, b] }
}
