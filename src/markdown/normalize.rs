//! Every form in which texts are compared, side by side so that their differences can be seen.
//! Some feed stored digests and ids, so a change to one needs a migration.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::encoding;

/// Obsidian reads each of these in a heading as a space.
const HEADING_PUNCTUATION: &str = "!\"#$%&()*+,.:;<=>?@^`{|}~/[]\\";

pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        text.into()
    } else {
        text.nfc().collect()
    }
}

fn joined<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// With one space between words, and none around them.
pub fn single_spaced(text: &str) -> String {
    joined(text.split_whitespace())
}

/// For file names and link targets: NFC, lower case, and plain spaces.
pub fn folded(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        nfc(text).replace('\u{a0}', " ").to_lowercase().into()
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

/// For entities, tags and types: [`folded`] and [`single_spaced`].
pub fn label(text: &str) -> String {
    single_spaced(&folded(text))
}

/// For a heading that a link names: a [`label`] without ASCII punctuation, as in Obsidian.
pub fn heading(text: &str) -> String {
    joined(folded(text).split(|c: char| c.is_whitespace() || HEADING_PUNCTUATION.contains(c)))
}

/// For the id of a conflict: a [`label`] without markup and punctuation around its words.
pub fn claim(text: &str) -> String {
    let marks = ['*', '_', '`', '.', ',', ':', '!', ';'];
    joined(
        folded(text)
            .split_whitespace()
            .map(|word| word.trim_matches(marks)),
    )
}

/// For following a line through a change: only its letters, digits and undecoded bytes, [`folded`].
pub fn words(text: &str) -> String {
    joined(folded(text).split(|c: char| !is_word_char(c)))
}

/// A byte that does not decode is most likely part of a letter.
pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || encoding::escaped_byte(c).is_some()
}

/// For a dated entry, which must not change: NFC, without bold marks and white space.
pub fn verbatim(text: &str) -> String {
    nfc(&text.replace("**", "")).replace(char::is_whitespace, "")
}

/// For finding an entry in old commits: without emphasis, white space and a final stop.
pub fn unformatted(text: &str) -> String {
    let is_format = |c: char| c.is_whitespace() || "*_`".contains(c);
    text.trim_end_matches('.').replace(is_format, "")
}

/// For `search`: NFC in lower case, one character for each, so that places in it can be mapped back.
pub fn searchable(text: &str) -> String {
    let lower = |c: char| match c {
        'ς' => 'σ',
        'ı' => 'i',
        _ => c.to_lowercase().next().unwrap_or(c),
    };
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        nfc(text).chars().map(lower).collect()
    }
}
