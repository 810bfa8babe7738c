//! Writes a memory note's `ledger:` block: a new one whole, and an old one line by line, so that
//! its comments and the order of its keys survive.

use std::fmt::Write;
use std::ops::Range;

use crate::error::{Code, Error, Result};
use crate::markdown::Note;
use crate::markdown::edit::document::Document;
use crate::project::citation::Citation;

/// Words that some YAML reader takes for something other than text.
const NOT_TEXT: [&str; 11] = [
    "null", "true", "false", "yes", "no", "on", "off", "y", "n", "nan", "inf",
];

/// Besides control characters: those that YAML takes for a line break, or forbids.
const ESCAPED: [char; 5] = ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'];

/// `text` as a YAML scalar on one line, which every reader takes for that very text.
pub fn scalar(text: &str) -> String {
    let simple = |c: char| c.is_alphanumeric() || " _-./".contains(c);
    let is_plain =
        text.starts_with(char::is_alphabetic) && !text.ends_with(' ') && text.chars().all(simple);
    let needs_escape = |c: char| c.is_control() || ESCAPED.contains(&c);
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
    let (mut ids, mut seen) = (String::new(), String::new());
    for (id, state) in sources {
        ids += &format!("\n    - {}", scalar(id));
        seen += &format!("\n    {}: {state}", scalar(id));
    }
    format!("\n  kind: distilled\n  sources:{ids}\n  seen:{seen}")
}

/// The value of the key `files`.
pub fn files(cited: &[Citation]) -> String {
    let items = cited
        .iter()
        .map(|it| format!("\n  - {}", scalar(&it.stored())));
    items
        .reduce(|all, item| all + &item)
        .unwrap_or("null".to_owned())
}

/// One key with its value, which is YAML already and may have lines of its own.
pub fn line(indent: &str, key: &str, value: &str) -> String {
    let gap = if value.starts_with('\n') { "" } else { " " };
    let value = value.replace('\n', &format!("\n{indent}"));
    format!("{indent}{key}:{gap}{value}\n")
}

/// The note `text` with these keys of its block set.
pub fn with(path: &str, text: &str, settings: &[(&str, String)]) -> Result<String> {
    let mut document = Document::parse(text);
    let unusual = || {
        let message =
            format!("the `ledger:` block of {path} is laid out in a way that memvet cannot edit");
        let hint = "write it with one key on each line";
        Error::new(Code::SyntaxBreak, message, hint)
    };
    for (key, value) in settings {
        let (old, new) = setting(&document.texts(), key, value).ok_or_else(unusual)?;
        document.splice(old, &new);
    }
    let bytes = document.to_bytes();
    if Note::from_bytes(bytes.clone()).frontmatter_flaw().is_some() {
        return Err(unusual());
    }
    String::from_utf8(bytes).map_err(Error::bug)
}

/// The lines to replace so that `key` has `value`, and their new text. A new key goes last.
fn setting(lines: &[&str], key: &str, value: &str) -> Option<(Range<usize>, String)> {
    let opens = |line: &&str| line.strip_prefix("ledger:").is_some_and(is_filler);
    let start = 1 + lines.iter().position(opens)?;
    let end = end_of_children(lines, start, 0);
    let first = lines[start..end].iter().find(|line| !is_filler(line))?;
    let indent = &first[..depth(first)];
    let new = line(indent, key, value);
    let prefix = format!("{indent}{key}:");
    let Some(at) = (start..end).find(|at| lines[*at].starts_with(&prefix)) else {
        return Some((end..end, new));
    };
    let end = end_of_children(lines, at + 1, indent.len());
    let inner = lines[at + 1..end]
        .iter()
        .filter(|line| line.trim_start().starts_with('#'));
    let mut comments = vec![trailing_comment(lines[at])];
    comments.extend(inner);
    let new = new.replacen('\n', &(comments.join("\n") + "\n"), 1);
    Some((at..end, new))
}

/// Where the lines from `at` that lie deeper than `above` end, less the filler after the last.
fn end_of_children(lines: &[&str], at: usize, above: usize) -> usize {
    let is_inside = |line: &&&str| is_filler(line) || depth(line) > above;
    let inside = &lines[at..at + lines[at..].iter().take_while(is_inside).count()];
    let last = inside.iter().rposition(|line| !is_filler(line));
    at + last.map_or(0, |last| last + 1)
}

/// With the spaces before it; empty if there is none.
fn trailing_comment(line: &str) -> &str {
    let is_unquoted = |at: &usize| line[..*at].matches(['\'', '"']).count().is_multiple_of(2);
    let start = line.match_indices(" #").map(|(at, _)| at).find(is_unquoted);
    start.map_or("", |at| &line[line[..at].trim_end().len()..])
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Blank, or a comment.
fn is_filler(line: &str) -> bool {
    line.trim().is_empty() || line.trim().starts_with('#')
}
