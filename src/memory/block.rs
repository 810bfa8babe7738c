//! Writes a memory note's `ledger:` block: a new one whole, and an old one line by line, so that
//! its comments and the order of its keys survive.

use std::fmt::Write;

use crate::error::{Code, Error, Result};
use crate::markdown::Note;
use crate::markdown::document::Document;

/// Words that some YAML reader takes for something other than text.
const NOT_TEXT: [&str; 11] = [
    "null", "true", "false", "yes", "no", "on", "off", "y", "n", "nan", "inf",
];

/// `text` as a YAML scalar on one line, which every reader takes for that very text.
pub fn scalar(text: &str) -> String {
    let simple = |c: char| c.is_alphanumeric() || " _-./".contains(c);
    let is_plain =
        text.starts_with(char::is_alphabetic) && !text.ends_with(' ') && text.chars().all(simple);
    let needs_escape = |c: char| {
        c.is_control()
            || matches!(
                c,
                '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
            )
    };
    if is_plain && !NOT_TEXT.contains(&&*text.to_lowercase()) {
        return text.to_owned();
    }
    if !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '\n' => write!(quoted, "\\n"),
            '"' | '\\' => write!(quoted, "\\{c}"),
            _ if needs_escape(c) => write!(quoted, "\\u{:04x}", u32::from(c)),
            _ => write!(quoted, "{c}"),
        };
    }
    quoted + "\""
}

/// The lines below a `derivation:` key, for sources with their states.
pub fn derivation(sources: &[(&str, String)]) -> String {
    let ids: String = sources
        .iter()
        .map(|(id, _)| format!("\n    - {}", scalar(id)))
        .collect();
    let seen: String = sources
        .iter()
        .map(|(id, state)| format!("\n    {}: {state}", scalar(id)))
        .collect();
    format!("\n  kind: distilled\n  sources:{ids}\n  seen:{seen}")
}

/// One key with its value, which is YAML already and may have lines of its own.
pub fn line(indent: &str, key: &str, value: &str) -> String {
    let gap = if value.starts_with('\n') { "" } else { " " };
    format!(
        "{indent}{key}:{gap}{}\n",
        value.replace('\n', &format!("\n{indent}"))
    )
}

/// The note `text` with these keys of its block set.
pub fn with(path: &str, text: &str, settings: &[(&str, String)]) -> Result<String> {
    let mut document = Document::parse(text);
    let unusual = || {
        let message =
            format!("the `ledger:` block of {path} is laid out in a way that memvet cannot edit");
        Error::new(
            Code::SyntaxBreak,
            message,
            "write it with one key on each line",
        )
    };
    for (key, value) in settings {
        let lines = document.texts();
        let is_start = |line: &&str| {
            line.strip_prefix("ledger:")
                .is_some_and(|rest| rest.trim().is_empty() || rest.trim().starts_with('#'))
        };
        let start = 1 + lines.iter().position(is_start).ok_or_else(unusual)?;
        let depth = |line: &str| line.len() - line.trim_start().len();
        let is_filler = |line: &str| line.trim().is_empty() || line.trim().starts_with('#');
        // The lines from `at` that lie deeper than `above`, less the blanks and comments at their end.
        let end_of = |at: usize, above: usize| {
            let inside = lines[at..]
                .iter()
                .take_while(|line| is_filler(line) || depth(line) > above);
            at + inside
                .enumerate()
                .filter(|(_, line)| !is_filler(line))
                .last()
                .map_or(0, |(last, _)| last + 1)
        };
        let end = end_of(start, 0);
        let indent = lines[start..end]
            .iter()
            .find(|line| !is_filler(line))
            .map_or(2, |line| depth(line));
        let prefix = format!("{}{key}:", " ".repeat(indent));
        let mut new = line(&" ".repeat(indent), key, value);
        let old = match (start..end).find(|at| lines[*at].starts_with(&prefix)) {
            Some(at) => {
                let comment = lines[at]
                    .split_once(" #")
                    .filter(|(before, _)| before.matches(['\'', '"']).count() % 2 == 0);
                if let Some((before, comment)) = comment {
                    new = new.replacen(
                        '\n',
                        &format!("{} #{comment}\n", &before[before.trim_end().len()..]),
                        1,
                    );
                }
                at..end_of(at + 1, indent)
            }
            None => end..end,
        };
        document.splice(old, &new);
    }
    let bytes = document.to_bytes();
    Note::from_bytes(bytes.clone())
        .fields()
        .map_err(|_| unusual())?;
    String::from_utf8(bytes).map_err(Error::bug)
}
