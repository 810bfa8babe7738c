//! Edits a JSON file by splicing its text, so that order, spacing and spelling survive.
//! Taking out what was put in gives back the same bytes.

use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, Value, json};

pub const HAS_COMMENTS: &str = "it has comments, which memvet cannot keep";
const USUAL_INDENT: &str = "  ";

/// A text that is one JSON object. A path into it has keys, and places in lists as digits.
pub struct Json {
    text: String,
}

/// A member of an object, or an element of a list.
struct Item {
    key: String,
    start: usize,
    value: Range<usize>,
}

impl Json {
    /// No text is as good as an empty object. The error says what is wrong with it.
    pub fn parse(text: &str) -> Result<Json, String> {
        match serde_json::from_str(body(text)) {
            _ if body(text).is_empty() => Ok(Json::from("{}\n")),
            Ok(Value::Object(_)) => Ok(Json::from(text)),
            Ok(_) => Err("it is not a JSON object".to_owned()),
            Err(_) if text.lines().any(|line| line.trim_start().starts_with("//")) => {
                Err(HAS_COMMENTS.to_owned())
            }
            Err(cause) => Err(format!("it is not valid JSON ({cause})")),
        }
    }

    fn from(text: &str) -> Json {
        let text = text.to_owned();
        Json { text }
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(body(&self.text)).unwrap_or_default()
    }

    /// Empty, if the object is.
    pub fn finish(self) -> String {
        if self.value() == json!({}) {
            String::new()
        } else {
            self.text
        }
    }

    /// Replaces what is at `path`, or adds it last, in as many new objects as that takes.
    pub fn put(&mut self, path: &[&str], value: Value) {
        let (place, missing) = self.descend(path);
        let Some((key, below)) = missing.split_first() else {
            return self.text.replace_range(place, &value.to_string());
        };
        let wrap = |inner, key: &&str| json!({ *key: inner });
        self.append(place, key, &below.iter().rev().fold(value, wrap));
    }

    /// Removes what is at `path`, and whatever that leaves empty.
    pub fn take(&mut self, path: &[&str]) {
        let Some((key, above)) = path.split_last() else {
            return *self = Json::from("{}\n");
        };
        let (place, missing) = self.descend(above);
        let items = self.items(&place);
        let found = items.iter().rposition(|item| item.key == *key);
        let Some(at) = found.filter(|_| missing.is_empty()) else {
            return;
        };
        let gone = match (items[..at].last(), items.get(at + 1)) {
            (Some(before), _) => before.value.end..items[at].value.end,
            (None, Some(after)) => items[at].start..after.start,
            (None, None) => return self.take(above),
        };
        self.text.replace_range(gone, "");
    }

    /// The last value on `path` that exists, and the rest of the path.
    fn descend<'a>(&self, mut path: &'a [&'a str]) -> (Range<usize>, &'a [&'a str]) {
        let mut place = self.root();
        while let Some((key, rest)) = path.split_first()
            && let Some(item) = self.items(&place).into_iter().rfind(|i| i.key == *key)
        {
            (place, path) = (item.value, rest);
        }
        (place, path)
    }

    fn root(&self) -> Range<usize> {
        self.text.find('{').unwrap_or(0)..self.text.trim_end().len()
    }

    fn items(&self, container: &Range<usize>) -> Vec<Item> {
        let opening = self.text[container.clone()].chars().next();
        let next = |index: usize, from: usize| {
            let start = self.past_separators(from);
            let (key, after_key) = match opening? {
                '{' => self.read::<String>(start)?,
                '[' => (index.to_string(), start),
                _ => return None,
            };
            let from = self.past_separators(after_key);
            let value = from..self.read::<IgnoredAny>(from)?.1;
            Some(Item { key, start, value })
        };
        let (mut items, mut from) = (Vec::new(), container.start + 1);
        while let Some(item) = next(items.len(), from) {
            from = item.value.end;
            items.push(item);
        }
        items
    }

    fn past_separators(&self, from: usize) -> usize {
        let rest = self.text[from..].trim_start_matches([',', ':', ' ', '\t', '\r', '\n']);
        self.text.len() - rest.len()
    }

    /// The value that starts at `from`, and where it ends.
    fn read<T: DeserializeOwned>(&self, from: usize) -> Option<(T, usize)> {
        let mut values = Deserializer::from_str(&self.text[from..]).into_iter();
        Some((values.next()?.ok()?, from + values.byte_offset()))
    }

    fn append(&mut self, container: Range<usize>, key: &str, value: &Value) {
        let key = self.text[container.clone()].starts_with('{').then_some(key);
        let (place, text) = match self.items(&container).last() {
            Some(last) => {
                let lead = self.space_before(last.start);
                let item = self.item(lead, key, value);
                (last.value.end..last.value.end, format!(",{lead}{item}"))
            }
            None => {
                let outer = self.new_line_as_at(container.start);
                let lead = format!("{outer}{}", self.indent());
                let item = self.item(&lead, key, value);
                let inside = container.start + 1..container.end - 1;
                (inside, format!("{lead}{item}{outer}"))
            }
        };
        self.text.replace_range(place, &text);
    }

    /// On one line, unless `lead`, the space before it, starts a new one.
    fn item(&self, lead: &str, key: Option<&str>, value: &Value) -> String {
        let key = key.map_or(String::new(), |key| format!("{}: ", json!(key)));
        let Some((_, margin)) = lead.rsplit_once('\n') else {
            return format!("{key}{value}");
        };
        let indented = |line: &str| {
            let depth = (line.len() - line.trim_start().len()) / USUAL_INDENT.len();
            self.indent().repeat(depth) + line.trim_start()
        };
        let lines: Vec<String> = format!("{value:#}").lines().map(indented).collect();
        key + &lines.join(&format!("{}{margin}", line_ending(&self.text)))
    }

    fn space_before(&self, at: usize) -> &str {
        &self.text[self.text[..at].trim_end().len()..at]
    }

    /// A line break, and the margin of the line that `at` is in.
    fn new_line_as_at(&self, at: usize) -> String {
        let line = self.text[..at].rsplit('\n').next().unwrap_or("");
        let margin = &line[..line.len() - line.trim_start().len()];
        format!("{}{margin}", line_ending(&self.text))
    }

    /// One level, as the file's first key has it.
    fn indent(&self) -> &str {
        let first = self.past_separators(self.root().start + 1);
        let lead = self.space_before(first).rsplit_once('\n');
        let own = lead.filter(|_| self.text[first..].starts_with('"'));
        own.map_or(USUAL_INDENT, |(_, indent)| indent)
    }
}

fn body(text: &str) -> &str {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if text.trim_ascii().is_empty() {
        ""
    } else {
        text
    }
}

pub fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
