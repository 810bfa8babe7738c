//! Finds a note's frontmatter and reads its properties.

use std::ops::Range;

use serde_json::Value;

use super::{Flaw, quick};
use crate::markdown::{text, yaml};

/// Each value gets a copy of its key, so a longer key is cut.
const LONGEST_KEY: usize = 256;
const MOST_MISSES: usize = 64;

/// One scalar of the frontmatter, however deep it lies.
#[derive(Clone, Debug)]
pub struct Property {
    /// The keys above it, joined by dots, as in `ledger.id`. A list's items have the list's key.
    pub key: String,
    /// As written, but without quotes. Nulls are left out.
    pub value: String,
    /// Where in the note it stands, as nearly as can be told.
    pub offset: usize,
}

/// The YAML between the two `---` lines, and where the body starts.
pub fn split(text: &str) -> Option<(Range<usize>, usize)> {
    let mut lines = text::lines(text);
    let (_, first) = lines.next().filter(|(_, line)| line.trim_end() == "---")?;
    let (end, last) = lines.find(|(_, line)| line.starts_with("---"))?;
    Some((first.len() + 1..end, text.len().min(end + last.len() + 1)))
}

/// The properties of the frontmatter at `span` in `text`.
pub fn properties(text: &str, span: Range<usize>) -> Result<Vec<Property>, Flaw> {
    let source = &text[span.clone()];
    yaml::within_size(source)?;
    let Some(scalars) = quick::scalars(source) else {
        return parsed(text, span);
    };
    let property = |(key, value): (String, &str)| Property {
        key,
        value: value.to_owned(),
        offset: value.as_ptr().addr() - text.as_ptr().addr(),
    };
    Ok(scalars.into_iter().map(property).collect())
}

pub fn dotted(parent: &str, name: &str) -> String {
    let name = &name[..name.floor_char_boundary(LONGEST_KEY)];
    let mut key = [parent, if parent.is_empty() { "" } else { "." }, name].concat();
    key.truncate(key.floor_char_boundary(LONGEST_KEY));
    key
}

/// As [`properties`], by the YAML parser.
pub(super) fn parsed(text: &str, span: Range<usize>) -> Result<Vec<Property>, Flaw> {
    let document = yaml::parse_as_written(&text[span.clone()])?;
    let mut finder = Finder {
        text: &text[..span.end],
        at: span.start,
        misses: 0,
        found: Vec::new(),
    };
    for (key, value) in document.as_object().into_iter().flatten() {
        finder.go_to_key(key);
        finder.visit(&dotted("", key), value);
    }
    Ok(finder.found)
}

/// The parser keeps no positions, so each value is sought in the text after the one before it.
struct Finder<'a> {
    text: &'a str,
    at: usize,
    /// Each miss reads to the end, so after many the search is given up.
    misses: usize,
    found: Vec<Property>,
}

impl Finder<'_> {
    /// An earlier value may quote the same text, so a key's values are sought from its own line.
    fn go_to_key(&mut self, key: &str) {
        let start = self.text.floor_char_boundary(self.at.saturating_sub(1));
        let line =
            (self.misses <= MOST_MISSES).then(|| self.text[start..].find(&format!("\n{key}:")));
        match line.flatten() {
            Some(found) => self.at = start + found + 1,
            None => self.misses += 1,
        }
    }

    fn visit(&mut self, key: &str, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.visit(key, item)),
            Value::Object(map) => {
                for (name, inner) in map {
                    self.visit(&dotted(key, name), inner);
                }
            }
            Value::String(value) => {
                let (key, value, offset) = (key.to_owned(), value.clone(), self.seek(value));
                self.found.push(Property { key, value, offset });
            }
            _ => {}
        }
    }

    fn seek(&mut self, value: &str) -> usize {
        let rest = &self.text[self.at..];
        // Only a link's place is ever shown, and a link is a quoted value.
        if !value.starts_with('[') || self.misses > MOST_MISSES {
            return self.at;
        }
        let head = value.split(['\'', '"', '\\']).next().unwrap_or(value);
        let quoted = |(at, _): &(usize, &str)| {
            rest[..*at].ends_with(['"', '\'']) && !ends_in_comment(&self.text[..self.at + *at])
        };
        let Some((found, _)) = rest.match_indices(head).find(quoted) else {
            self.misses += 1;
            return self.at;
        };
        self.at += found + head.len();
        self.at - head.len()
    }
}

/// Whether the last line of `yaml` has a `#` that starts a comment. Only its end is looked at, so
/// that one long line of links stays linear.
fn ends_in_comment(yaml: &str) -> bool {
    const REACH: usize = 256;
    let bytes = yaml.bytes().rev().take(REACH);
    let length = bytes.take_while(|byte| *byte != b'\n').count();
    let (mut quote, mut previous) = (None, b' ');
    for &byte in &yaml.as_bytes()[yaml.len() - length..] {
        match (quote, byte) {
            (None, b'#') if previous.is_ascii_whitespace() => return length < REACH,
            (None, b'"' | b'\'') if !previous.is_ascii_alphanumeric() => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
        previous = byte;
    }
    false
}
