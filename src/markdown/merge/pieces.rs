//! A file cut into what a merge must keep whole: entries, code blocks, and other lines one by one.

use std::collections::HashMap;

use crate::markdown::Note;
use crate::markdown::edit::document::{Document, Line};
use crate::markdown::entry::{self, Entry, EntryFormat};

#[derive(Clone)]
pub struct Piece {
    /// The blank lines and `§` above it.
    pub gap: Vec<Line>,
    pub lines: Vec<Line>,
    pub entry: Option<Entry>,
    pub follows_entry: bool,
}

impl Piece {
    pub fn text(&self) -> String {
        let lines: Vec<&str> = self.lines.iter().map(|line| line.text.as_str()).collect();
        lines.join("\n")
    }
}

pub struct Pieces {
    pub document: Document,
    pub all: Vec<Piece>,
    /// What comes after the last.
    pub tail: Vec<Line>,
}

impl Pieces {
    pub fn parse(text: &str, format: EntryFormat) -> Pieces {
        let (document, note) = (Document::parse(text), Note::from_bytes(text.into()));
        let entries = entry::entries(&note, format).into_iter();
        let mut entries: HashMap<usize, Entry> = entries.map(|one| (one.line(), one)).collect();
        let in_code = |line| {
            note.structure()
                .verbatim
                .contains(note.line_span(line).start)
        };
        let (mut all, mut gap): (Vec<Piece>, Vec<Line>) = Default::default();
        let mut open_until = 0;
        for (number, line) in (1..).zip(&document.lines) {
            if line.is_blank() || (format == EntryFormat::Block && is_separator(line)) {
                gap.push(line.clone());
                continue;
            }
            let continues = match format {
                EntryFormat::Block => !gap.iter().any(is_separator),
                EntryFormat::Item => {
                    number <= open_until || (number > 1 && in_code(number) && in_code(number - 1))
                }
            };
            match all.last_mut().filter(|_| continues) {
                Some(piece) => piece.lines.extend(gap.drain(..).chain([line.clone()])),
                None => {
                    let entry = entries.remove(&number);
                    open_until = entry.as_ref().map_or(0, |entry| *entry.lines.end());
                    all.push(Piece {
                        gap: std::mem::take(&mut gap),
                        lines: vec![line.clone()],
                        follows_entry: all.last().is_some_and(|last| last.entry.is_some()),
                        entry,
                    });
                }
            }
        }
        let tail = gap;
        Pieces {
            document,
            all,
            tail,
        }
    }

    pub fn texts(&self) -> Vec<String> {
        self.all.iter().map(Piece::text).collect()
    }
}

pub fn is_separator(line: &Line) -> bool {
    entry::is_block_separator(&line.text)
}
