//! Decodes a file's bytes, whatever saved them, to text with no BOM and `\n` line ends.

use memchr::{memchr, memchr_iter};

/// How a file's bytes spell its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16 {
        big_endian: bool,
    },
    /// Not UTF-8 from this offset. The stray bytes are read as Windows-1252.
    Legacy {
        offset: usize,
        line: usize,
    },
    /// No text at all.
    Binary,
}

pub const BOM: &str = "\u{feff}";

/// Windows-1252 from 0x80 to 0x9F. Its other bytes are their own code points.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// `bytes` as text that can be edited and written back: valid UTF-8 with no NUL.
pub fn strict(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
}

/// The text of `bytes`, and how it was spelled.
pub fn decode(bytes: Vec<u8>) -> (String, Encoding) {
    let (mut text, encoding) = decode_exactly(bytes);
    if text.starts_with(BOM) {
        text.drain(..BOM.len());
    }
    if memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    (text, encoding)
}

/// As [`decode`], but the BOM and line ends stay.
pub fn decode_exactly(bytes: Vec<u8>) -> (String, Encoding) {
    let head = &bytes[..bytes.len().min(4096)];
    let has_zero = memchr(0, head).is_some();
    if let Some(big_endian) = utf16_order(head, has_zero) {
        return (utf16(&bytes, big_endian), Encoding::Utf16 { big_endian });
    }
    if has_zero && is_binary(head) {
        return (String::new(), Encoding::Binary);
    }
    match String::from_utf8(bytes) {
        Ok(text) => (text, Encoding::Utf8),
        Err(error) => {
            let offset = error.utf8_error().valid_up_to();
            let line = error.as_bytes()[..offset]
                .split(|byte| *byte == b'\n')
                .count();
            (legacy(error.as_bytes()), Encoding::Legacy { offset, line })
        }
    }
}

fn utf16_order(head: &[u8], has_zero: bool) -> Option<bool> {
    match head {
        [0xff, 0xfe, ..] => return Some(false),
        [0xfe, 0xff, ..] => return Some(true),
        _ if !has_zero => return None,
        _ => {}
    }
    // With no BOM, the zero halves of markdown's ASCII all fall on one side.
    let zeros = |side| {
        head.iter()
            .skip(side)
            .step_by(2)
            .filter(|b| **b == 0)
            .count()
    };
    let (even, odd) = (zeros(0), zeros(1));
    (even.max(odd) * 8 > head.len() && even.min(odd) * 8 < even.max(odd)).then_some(even > odd)
}

fn is_binary(head: &[u8]) -> bool {
    let control = |byte: &&u8| **byte < 0x20 && !byte.is_ascii_whitespace();
    head.iter().filter(control).count() * 16 > head.len()
}

fn utf16(bytes: &[u8], big_endian: bool) -> String {
    let unit = if big_endian {
        u16::from_be_bytes
    } else {
        u16::from_le_bytes
    };
    char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit))
        .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

/// Keeps whatever is UTF-8, since a file often has just one byte from another editor.
fn legacy(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| {
            let special = WINDOWS_1252.chars().nth(usize::from(byte & 0x7f));
            special.unwrap_or(char::from(byte))
        }));
    }
    text
}

/// Each line with its offset, and without its line break.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    let ends = memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.filter_map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        (start < text.len()).then(|| (start, &text[start..end]))
    })
}

const LONGEST_CUT_WORD: usize = 11;

/// `text` on one line, cut to `most` characters.
pub fn excerpt(text: &str, most: usize) -> String {
    // By character, so that the cost depends on `most` and not on the longest word.
    let mut after_space = true;
    let mut chars = text.trim_end().chars().filter_map(|c| {
        let repeated = std::mem::replace(&mut after_space, c.is_whitespace()) && after_space;
        (!repeated).then_some(if after_space { ' ' } else { c })
    });
    let mut short: String = chars.by_ref().take(most).collect();
    if let Some(next) = chars.next() {
        // Part of a key is no longer known as one, and would go unmasked.
        let in_key = |c: char| c.is_ascii_alphanumeric() || "-_./+".contains(c);
        let word = short.trim_end_matches(in_key).len();
        if in_key(next) && short.len() - word > LONGEST_CUT_WORD {
            short.truncate(word + 4);
        }
        short.push('…');
    }
    short
}

/// As [`excerpt`], with control characters turned into spaces.
pub fn one_line(text: &str, most: usize) -> String {
    excerpt(&text.replace(char::is_control, " "), most)
}

/// A count with its noun, as in `1 entry` and `3 entries`.
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ries"),
        _ if noun.ends_with("ch") => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}

/// The sentences of one line. A stop ends one only after a word, and before a capital, so that
/// `6. März` and `e.g. this` stay whole.
pub fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let ends = line.char_indices().filter_map(|(at, stop)| {
        let end = at + stop.len_utf8();
        let ends_word = || {
            line[..at].rsplit(' ').next().is_some_and(|word| {
                word.chars().count() > 3
                    || word.len() > 2 && word.starts_with(char::is_lowercase) && !word.contains('.')
            })
        };
        let starts_anew = || {
            line[end..]
                .strip_prefix(' ')
                .is_some_and(|rest| rest.starts_with(char::is_uppercase))
        };
        ("。！？".contains(stop) || (".!?".contains(stop) && starts_anew() && ends_word()))
            .then_some(end)
    });
    let mut start = 0;
    let cut = ends
        .chain([line.len()])
        .map(move |end| line[std::mem::replace(&mut start, end)..end].trim());
    cut.filter(|sentence| !sentence.is_empty())
}
