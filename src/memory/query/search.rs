//! Finds the lines that hold a literal text, in any letter case and any script.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::check::secret;
use crate::markdown::{marks, normalize, text};
use crate::parallel;
use crate::vault::files::reachable;
use crate::vault::files::walk::{File, Readability};
use crate::vault::profile::layout::NOTE_FOLDERS;
use crate::vault::{Vault, path};

const SNIPPET_CHARS: usize = 200;
/// Attachments, which are large and would be read only to find that they are no text.
const NOT_TEXT: [&str; 22] = [
    "png", "jpg", "jpeg", "gif", "webp", "avif", "heic", "bmp", "pdf", "epub", "mp3", "m4a", "wav",
    "ogg", "flac", "mp4", "mov", "mkv", "webm", "zip", "docx", "xlsx",
];

#[derive(Default, Serialize, JsonSchema)]
pub struct Match {
    pub path: String,
    /// The alias of the mount that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vault: Option<String>,
    pub line: usize,
    /// The line, or the part of a long one around the text.
    pub snippet: String,
    /// For a line that is gone: when it went. Its number is that which it last had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed: Option<String>,
    /// Who removed it, if a commit says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
    /// The command that brings it back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restore: Option<String>,
}

/// The `wanted` ones of all matching lines, by path and line, and how many there are in all.
pub fn search(vault: &Vault, needle: &Needle, wanted: Range<usize>) -> (Vec<Match>, usize) {
    let mut files = reachable::files(vault);
    files.retain(is_searched);
    // Counting first keeps memory small where nearly every line matches.
    let counts = parallel::map(&files, 64, |file| {
        needle
            .text_of(vault, file)
            .map_or(0, |text| needle.lines(&text).count())
    });
    let (mut matches, mut before) = (Vec::new(), 0);
    for (file, count) in files.iter().zip(counts) {
        let (start, end) = (wanted.start.max(before), wanted.end.min(before + count));
        if start < end
            && let Some(text) = needle.text_of(vault, file)
        {
            let found = needle.lines(&text).take(end - before).skip(start - before);
            matches.extend(found.map(|(line, text)| Match {
                path: file.path.clone(),
                line,
                snippet: needle.snippet(text),
                ..Match::default()
            }));
        }
        before += count;
    }
    (matches, before)
}

fn is_searched(file: &File) -> bool {
    let [_, forgotten] = NOTE_FOLDERS;
    let ending = file.path.rsplit('.').next().unwrap_or("");
    file.state == Readability::Readable
        && path::below(&file.path, forgotten).is_none()
        && !NOT_TEXT
            .iter()
            .any(|known| known.eq_ignore_ascii_case(ending))
}

/// What is sought, folded.
pub struct Needle(String);

impl Needle {
    pub fn new(text: &str) -> Needle {
        Needle(normalize::searchable(text))
    }

    /// A file's masked text, if the needle is anywhere in it.
    fn text_of(&self, vault: &Vault, file: &File) -> Option<String> {
        let bytes = vault.source.read(&file.path).ok()?;
        let is_text = || text::strict(&bytes).is_some();
        let text = (path::is_note(&file.path) || is_text()).then(|| text::decode(bytes).0)?;
        // Matches within a secret do not count, or a key could be guessed letter by letter.
        let text = secret::redacted(Some(&text).filter(|it| self.is_in(it))?);
        Some(if file.path == vault.archive() {
            marks::without_forgotten(&text)
        } else {
            text.into_owned()
        })
    }

    fn lines<'a>(&self, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        (1..).zip(text.lines()).filter(|(_, line)| self.is_in(line))
    }

    pub fn is_in(&self, text: &str) -> bool {
        // Only Turkish has other letters that fold to plain ones.
        if self.0.is_ascii() && (text.is_ascii() || !text.contains(['İ', 'ı'])) {
            text.to_ascii_lowercase().contains(&self.0)
        } else {
            normalize::searchable(text).contains(&self.0)
        }
    }

    pub fn snippet(&self, line: &str) -> String {
        let line = line.trim();
        let chars: Vec<char> = line.nfc().collect();
        if chars.len() <= SNIPPET_CHARS {
            return line.to_owned();
        }
        let folded = normalize::searchable(line);
        let at = folded.split(&self.0).next().unwrap_or("").chars().count();
        let lead = SNIPPET_CHARS.saturating_sub(self.0.chars().count()) / 2;
        let start = at.saturating_sub(lead).min(chars.len() - SNIPPET_CHARS);
        let end = start + SNIPPET_CHARS;
        let is_cut = |at| (at == start && start > 0) || (at + 1 == end && end < chars.len());
        let window = chars.iter().enumerate().take(end).skip(start);
        window
            .map(|(at, c)| if is_cut(at) { '…' } else { *c })
            .collect()
    }
}
