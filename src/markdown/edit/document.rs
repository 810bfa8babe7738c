//! A file as lines to edit. Its BOM, its line ends and a missing final newline survive every edit.

use std::collections::HashSet;
use std::ops::Range;

use encoding_rs::UTF_8;

use crate::markdown::encoding;
use crate::markdown::text::BOM;

/// Two lines are equal if their text is, however they end.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    /// Empty for a new line, which takes the file's usual end.
    end: &'static str,
}

impl PartialEq for Line {
    fn eq(&self, other: &Line) -> bool {
        self.text == other.text
    }
}

impl Line {
    pub fn new(text: impl Into<String>) -> Line {
        let text = text.into();
        Line { text, end: "" }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct Document {
    /// Line 1 of the note is `lines[0]`.
    pub lines: Vec<Line>,
    pub final_newline: bool,
    bom: bool,
    usual_end: &'static str,
    /// Whether its lines are [`encoding::escaped`].
    pub is_escaped: bool,
}

impl Document {
    pub fn parse(text: &str) -> Document {
        let mut rest = text.strip_prefix(BOM).unwrap_or(text);
        let mut lines = Vec::new();
        while !rest.is_empty() {
            let (line, after) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
            let end = ["\r\n", "\n", "\r"]
                .iter()
                .find(|end| after.starts_with(**end));
            let (text, end) = (line.to_owned(), *end.unwrap_or(&""));
            lines.push(Line { text, end });
            rest = &after[end.len()..];
        }
        let count = |end: &&str| lines.iter().filter(|line| line.end == *end).count();
        Document {
            final_newline: lines.last().is_none_or(|line| !line.end.is_empty()),
            bom: text.starts_with(BOM),
            usual_end: ["\r", "\r\n", "\n"]
                .into_iter()
                .max_by_key(count)
                .unwrap_or("\n"),
            is_escaped: false,
            lines,
        }
    }

    /// From any bytes. It is written back as UTF-8, and what did not decode as it was.
    pub fn decode(bytes: &[u8]) -> Document {
        Document {
            is_escaped: true,
            ..Document::parse(&encoding::escaped(bytes))
        }
    }

    /// Puts the lines of `text` in place of those at `range`.
    pub fn splice(&mut self, range: Range<usize>, text: &str) {
        let new = Document::parse(text).lines.into_iter();
        self.lines
            .splice(range, new.map(|line| Line::new(line.text)));
    }

    pub fn append(&mut self, text: &str) {
        self.splice(self.lines.len()..self.lines.len(), text);
    }

    /// The same file with other lines. A line end that the file does not use becomes its usual one.
    pub fn with_lines(&self, mut lines: Vec<Line>) -> Document {
        let ends: HashSet<&str> = self.lines.iter().map(|line| line.end).collect();
        for line in lines.iter_mut().filter(|line| !ends.contains(line.end)) {
            line.end = "";
        }
        Document { lines, ..*self }
    }

    pub fn texts(&self) -> Vec<&str> {
        self.lines.iter().map(|line| line.text.as_str()).collect()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        if self.is_escaped {
            return encoding::unescaped(&self.to_text(), UTF_8);
        }
        self.to_text().into_bytes()
    }

    /// For a document from [`Document::decode`]: its bytes in the encoding of `model`.
    pub fn encoded_like(&self, model: &[u8]) -> Vec<u8> {
        encoding::unescaped_like(&self.to_text(), model)
    }

    fn to_text(&self) -> String {
        let mut text = String::from(if self.bom { BOM } else { "" });
        for (number, line) in (1..).zip(&self.lines) {
            text.push_str(&line.text);
            if number < self.lines.len() || self.final_newline {
                text.push_str(if line.end.is_empty() {
                    self.usual_end
                } else {
                    line.end
                });
            }
        }
        text
    }
}
