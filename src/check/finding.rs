//! One thing that is wrong, where it is, and what to do about it.

use std::borrow::Cow;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use super::rule::Rule;
use super::secret;
use crate::markdown::Note;
use crate::markdown::entry::{self, Entry};
use crate::markdown::text::excerpt;
use crate::vault::memories::statements::{Owner, Statement};
use crate::vault::settings::Class;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub rule: &'static str,
    pub class: Class,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub hint: String,
    /// A link's target without its label, a path or a command, as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Where git shows that a dead path is now, from the project's top.
    #[serde(rename = "movedTo", skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    /// The offending text, cut short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The other places that the finding is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Place>,
    /// Whether it is in a file that is neither memory nor instructions. It then leaves the score alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(default)]
    pub outside: bool,
    /// What the finding is about, in words that outlast moved lines. It is an old finding only
    /// if every one of these was there before.
    #[serde(skip)]
    pub marks: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Place {
    pub path: String,
    pub line: usize,
    #[serde(skip)]
    pub text: String,
}

/// Text from a note as a finding may show it: short, on one line, and with no secret.
pub fn redacted_excerpt(text: &str) -> String {
    // Cutting comes last, or half a key, or a table on one line, would no longer look like one.
    excerpt(&secret::redacted(secret::head(text, 20_000)), 160)
}

/// The value of a frontmatter key, which may be a secret by that key alone.
pub fn redacted_field(key: &str, value: &str) -> String {
    let line = redacted_excerpt(&format!("{key}: {value}"));
    let value = line.strip_prefix(key).and_then(|it| it.strip_prefix(": "));
    value.unwrap_or(&line).to_owned()
}

/// `text`, which was read from `span` of `note`. If a secret lies there, it is read again, masked.
pub fn redacted_reading<'a>(note: &Note, span: Range<usize>, text: &'a str) -> Cow<'a, str> {
    match secret::redacted_part(note, span) {
        Cow::Borrowed(_) => text.into(),
        Cow::Owned(masked) => entry::read(&masked, true).1.into(),
    }
}

/// The [`redacted_excerpt`] of what a statement says, which may be a table's row without its head.
pub fn redacted_statement(it: &Statement) -> String {
    let span = match (it.owner, it.lead) {
        (Owner::Entry(entry), None) => entry.span.clone(),
        (_, Some(_)) if it.text.contains('|') => it.note.line_span(it.line),
        _ => return redacted_excerpt(it.text),
    };
    redacted_excerpt(&redacted_reading(it.note, span, it.text))
}

/// An entry as it is written, and any other statement as it is read.
fn quoted<'a>(it: &'a Statement) -> Cow<'a, str> {
    match it.lead {
        Some(_) => redacted_statement(it).into(),
        None => it.source().into(),
    }
}

impl Finding {
    pub fn new(rule: &Rule, path: &str, line: usize, message: impl Into<String>) -> Finding {
        Finding {
            rule: rule.id,
            class: rule.class,
            path: path.to_owned(),
            line,
            message: message.into(),
            hint: rule.hint.to_owned(),
            target: None,
            moved_to: None,
            text: None,
            related: Vec::new(),
            outside: false,
            marks: Vec::new(),
        }
    }

    /// Shows `text`, and makes it what the finding is about.
    pub fn about(self, text: &str) -> Finding {
        self.showing(text).marked(text)
    }

    /// Shows an entry as it is written, and makes what it says what the finding is about.
    pub fn about_entry(self, entry: &Entry, note: &Note) -> Finding {
        self.showing(entry.source(note)).marked(&entry.text)
    }

    pub fn about_statement(self, statement: &Statement) -> Finding {
        self.showing(&quoted(statement)).marked(statement.text)
    }

    /// Adds another place, and makes its text part of what the finding is about.
    pub fn and(self, path: &str, line: usize, text: &str) -> Finding {
        self.also_at(path, line, text).marked(text)
    }

    /// As [`Finding::and`], for a whole line of `note`.
    pub fn and_line(self, path: &str, note: &Note, line: usize) -> Finding {
        let span = note.line_span(line);
        self.also_at(path, line, &secret::redacted_part(note, span.clone()))
            .marked(&note.text[span])
    }

    /// As [`Finding::and`], for another entry of the same note.
    pub fn and_entry(self, entry: &Entry, note: &Note) -> Finding {
        let (path, source) = (self.path.clone(), entry.source(note));
        self.also_at(&path, entry.line(), source)
            .marked(&entry.text)
    }

    pub fn and_statement(self, it: &Statement) -> Finding {
        self.also_at(it.path, it.line, &quoted(it)).marked(it.text)
    }

    /// The one finding about facts that belong together, at the second of them.
    pub fn among(rule: &Rule, verb: &str, members: &[Statement]) -> Option<Finding> {
        let [first, second, others @ ..] = members else {
            return None;
        };
        let message = match others.len() {
            0 if first.noun() == second.noun() => {
                format!("the {} {verb} an earlier one", second.noun())
            }
            0 => format!("the {} {verb} an {}", second.noun(), first.noun()),
            more => format!("the {} {verb} {} others", second.noun(), more + 1),
        };
        let finding = Finding::new(rule, second.path, second.line, message).about_statement(second);
        let rest = [first].into_iter().chain(others);
        Some(rest.fold(finding, Finding::and_statement))
    }

    pub fn marked(mut self, mark: &str) -> Finding {
        self.marks.push(mark.to_owned());
        self
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Finding {
        self.hint = hint.into();
        self
    }

    fn showing(mut self, text: &str) -> Finding {
        self.text = Some(redacted_excerpt(text));
        self
    }

    fn also_at(mut self, path: &str, line: usize, text: &str) -> Finding {
        let (path, text) = (path.to_owned(), redacted_excerpt(text));
        self.related.push(Place { path, line, text });
        self
    }
}
