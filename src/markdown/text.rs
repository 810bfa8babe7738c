//! Decodes a file's bytes, whatever saved them, to text with no BOM and `\n` line ends.

use encoding_rs::UTF_8;
use memchr::{memchr, memchr_iter};

use super::encoding;

pub const BOM: &str = "\u{feff}";

/// `bytes` as text that can be edited and written back: valid UTF-8 with no NUL.
pub fn strict(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
}

/// The text of `bytes`, and the bytes themselves unless they are [`strict`]. A BOM says what the
/// encoding is, and no BOM means UTF-8. What does not decode becomes U+FFFD.
pub fn decode(bytes: Vec<u8>) -> (String, Option<Vec<u8>>) {
    let (mut text, not_utf8) = decode_exactly(bytes);
    if text.starts_with(BOM) {
        text.drain(..BOM.len());
    }
    if memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    (text, not_utf8)
}

/// As [`decode`], but the BOM and line ends stay.
pub fn decode_exactly(bytes: Vec<u8>) -> (String, Option<Vec<u8>>) {
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if memchr(0, text.as_bytes()).is_none() => return (text, None),
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let encoding = encoding::named_by_bom(&bytes).unwrap_or(UTF_8);
    let text = encoding.decode_without_bom_handling(&bytes).0.into_owned();
    (text, Some(bytes))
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

/// The title of a line that is a heading with `#` marks.
pub fn title_of(line: &str) -> Option<&str> {
    line.strip_prefix('#')?
        .trim_start_matches('#')
        .strip_prefix(' ')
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
