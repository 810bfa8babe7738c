//! Entries: the units of memory in a main file.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::date::{self, DateValue};
use super::parse::fences;
use super::parse::structure::is_block_id;
use super::stamp::{self, Stamp};
use super::text::excerpt;
use super::{Heading, Note};

/// Text pasted from a web page or a word processor has these for spaces.
pub const FIXED_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{3000}'];

/// What one entry is in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryFormat {
    /// A top-level list item with its wrapped lines and children.
    Item,
    /// The text between two lines that hold only `§`.
    Block,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub lines: RangeInclusive<usize>,
    /// Its place in the note's text, bullet and children included.
    pub span: Range<usize>,
    /// What it says: no bullet, box, date or comment; unwrapped; each child on a line of its own.
    pub text: String,
    pub stamp: Option<Stamp>,
    /// The heading that it stands under.
    pub section: Arc<Section>,
}

/// What the headings above an entry say about it.
#[derive(Debug, Default)]
pub struct Section {
    /// The nearest heading that is more than a date, without its date.
    pub subject: Option<String>,
    /// All the headings above it, outermost first and a line each.
    pub trail: String,
    /// The dates in the headings of level 2 or deeper above it, nearest first.
    pub dates: Vec<(DateValue, String)>,
}

impl Entry {
    pub fn line(&self) -> usize {
        *self.lines.start()
    }

    /// The entry as it is written in `note`, which it was read from.
    pub fn source<'a>(&self, note: &'a Note) -> &'a str {
        note.text.get(self.span.clone()).unwrap_or("")
    }

    /// Its possible dates as read and as written, best first. A leading date has no rival.
    pub fn dates(&self) -> impl Iterator<Item = (DateValue, &str)> {
        let own = self.stamp.iter().map(|it| (it.value, it.written.as_str()));
        let inherited = self
            .section
            .dates
            .iter()
            .filter(|_| !self.leads_with_date());
        own.chain(inherited.map(|(value, written)| (*value, written.as_str())))
    }

    /// The lines of the child item that starts on `line`, if one does.
    pub fn child_at(&self, note: &Note, line: usize) -> Option<RangeInclusive<usize>> {
        let text = |line| &note.text[note.line_span(line)];
        let depth = |line| text(line).len() - text(line).trim_start().len();
        let is_child = line > self.line() && after_bullet(text(line)).is_some();
        let deeper = (line + 1..=*self.lines.end()).take_while(|it| depth(*it) > depth(line));
        is_child.then(|| line..=deeper.last().unwrap_or(line))
    }

    pub fn leads_with_date(&self) -> bool {
        self.stamp.as_ref().is_some_and(|stamp| stamp.leading)
    }
}

/// The entries of `note`, in order.
pub fn entries(note: &Note, shape: EntryFormat) -> Vec<Entry> {
    let spans = match shape {
        EntryFormat::Item => note.structure().items.clone(),
        EntryFormat::Block => blocks(note),
    };
    at_spans(note, spans, shape)
}

/// The entry that holds `line`, or else the paragraph or table row there, read as one.
pub fn at_line(note: &Note, shape: EntryFormat, line: usize) -> Option<Entry> {
    let own = entries(note, shape)
        .into_iter()
        .find(|it| it.lines.contains(&line));
    own.or_else(|| {
        let lines = note.block_at(line);
        let span = note.span_of(&lines);
        let below = &note.text[note.line_span(line + 1)];
        let heads_a_table =
            below.contains('|') && below.contains('-') && !below.contains(char::is_alphanumeric);
        let is_text = line > 0
            && !heads_a_table
            && span.start >= note.body
            && note.outline().all(|it| !it.span.contains(&span.start));
        at_spans(note, vec![span], EntryFormat::Block)
            .pop()
            .filter(|_| is_text)
    })
}

fn at_spans(note: &Note, spans: Vec<Range<usize>>, shape: EntryFormat) -> Vec<Entry> {
    let mut headings = note.outline().peekable();
    let mut above: Vec<(u8, Arc<Section>)> = Vec::new();
    let innermost = |above: &[(u8, Arc<Section>)]| above.last().map(|(_, it)| it.clone());
    let mut entries = Vec::with_capacity(spans.len());
    for span in spans {
        while let Some(heading) = headings.next_if(|heading| heading.span.start < span.start) {
            above.retain(|(level, _)| *level < heading.level);
            let parent = innermost(&above).unwrap_or_default();
            above.push((heading.level, section(heading, &parent).into()));
        }
        let section = innermost(&above).unwrap_or_default();
        entries.extend(entry(note, span, shape, section));
    }
    entries
}

/// Whether a line is the separator between blocks.
pub fn is_block_separator(line: &str) -> bool {
    line.trim() == "§"
}

fn blocks(note: &Note) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut start = note.body;
    let wrapper = fences::wrapper(&note.text, note.body);
    let is_fence = |offset: usize| {
        let mut fences = wrapper.iter().flat_map(|it| it.1.iter().chain([&it.0]));
        fences.any(|fence| fence.contains(&offset))
    };
    for (offset, line) in note.lines().filter(|(offset, _)| *offset >= note.body) {
        if is_block_separator(line) || is_fence(offset) {
            blocks.push(start..offset);
            start = offset + line.len();
        }
    }
    blocks.push(start..note.text.len());
    blocks
}

fn section(heading: &Heading, parent: &Section) -> Section {
    let mut title = excerpt(&heading.rendered, 200);
    let trail = format!("{}\n{}", parent.trail, title.to_lowercase());
    let mut dates = parent.dates.clone();
    if let Some((at, spelled)) = date::find(&title) {
        let written = title.drain(at..at + spelled.len).collect();
        if heading.level >= 2 {
            dates.insert(0, (spelled.value, written));
        }
    }
    let title = title.trim_matches(|c: char| c.is_whitespace() || "()[]:,-–—".contains(c));
    let named = title
        .contains(char::is_alphabetic)
        .then(|| title.to_owned());
    Section {
        subject: named.or_else(|| parent.subject.clone()),
        trail,
        dates,
    }
}

fn entry(
    note: &Note,
    span: Range<usize>,
    shape: EntryFormat,
    section: Arc<Section>,
) -> Option<Entry> {
    let source = &note.text[span.clone()];
    let start = span.end - source.trim_start().len();
    let span = start..start + source.trim().len();
    let (stamp, text) = read(&note.uncommented(span.clone()), shape == EntryFormat::Item);
    let says_something = text.contains(|c: char| !c.is_whitespace() && !c.is_ascii_punctuation());
    (says_something && (stamp.is_some() || !is_placeholder(&text))).then(|| Entry {
        lines: note.line_at(span.start)..=note.line_at(span.end.saturating_sub(1)),
        span,
        text,
        stamp,
        section,
    })
}

/// The stamp and the text of an entry with this source.
pub fn read(source: &str, bulleted: bool) -> (Option<Stamp>, String) {
    let source: Cow<str> = if source.is_ascii() {
        source.into()
    } else {
        source.replace(FIXED_SPACES, " ").into()
    };
    let mut lines = source
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or("");
    let mut text = after_bullet(first)
        .filter(|_| bulleted)
        .unwrap_or(first)
        .to_owned();
    for line in lines {
        let child = after_bullet(line);
        text.push(if child.is_some() { '\n' } else { ' ' });
        text.push_str(child.unwrap_or(line));
    }
    let (own, children) = text.split_at(text.find('\n').unwrap_or(text.len()));
    let own = match own.rsplit_once(" ^") {
        Some((before, id)) if is_block_id(id) => before,
        _ => own,
    };
    let (stamp, own) = match stamp::of(own) {
        Some((stamp, rest)) => (Some(stamp), after_box(rest)),
        None => (None, own),
    };
    (stamp, [own, children].concat().trim().to_owned())
}

/// The text of a list item's first line, after its bullet and its box.
pub fn after_bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match line.len() - unnumbered.len() {
        0 => line.strip_prefix(['-', '*', '+'])?,
        1..=9 => unnumbered.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| after_box(rest.trim_start()))
}

fn after_box(text: &str) -> &str {
    match text.as_bytes() {
        [b'[', mark, b']', b' ', ..] | [b'[', mark, b']'] if b" xX-/".contains(mark) => {
            text[3..].trim_start()
        }
        _ => text,
    }
}

/// `(nothing yet)`, in italics or not.
pub fn is_placeholder(text: &str) -> bool {
    let text = text.trim_matches(['*', '_', '.']);
    let inner = text
        .strip_prefix(['(', '（'])
        .and_then(|rest| rest.strip_suffix([')', '）']));
    inner.is_some_and(|inner| {
        inner
            .find(')')
            .is_none_or(|close| inner[..close].contains('('))
    })
}

/// What is in the box of the list item `source`: `x` if it is ticked, and a space if it is open.
pub fn tick(source: &str) -> Option<char> {
    let (bullet, rest) = source.trim_start().split_once(' ')?;
    let mark = rest.strip_prefix('[')?.split_once("] ")?.0;
    after_bullet(bullet).and(mark.to_lowercase().parse().ok())
}
