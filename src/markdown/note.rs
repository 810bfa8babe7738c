//! A note: its text, and whatever has been parsed from it so far.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use super::canvas;
use super::entry::{self, FIXED_SPACES};
use super::link::{self, Link};
use super::parse::fences;
use super::parse::structure::{Heading, Structure};
use super::text;
use super::yaml::Flaw;
use super::yaml::frontmatter::{self, Property};
use crate::sort::StableSort;

/// Each part is parsed when it is first asked for, since most notes need few of them.
#[derive(Clone, Debug)]
pub struct Note {
    /// With no BOM, and `\n` line ends.
    pub text: String,
    /// The file's bytes, if they are not UTF-8 or hold a NUL.
    pub not_utf8: Option<Vec<u8>>,
    /// Where the text after the frontmatter starts.
    pub body: usize,
    /// Its text is JSON, and of its structure it has only links.
    pub is_canvas: bool,
    /// Where its secrets lie. `check` fills it in when it first quotes the note.
    pub secrets: OnceLock<Box<[Range<usize>]>>,
    frontmatter: Option<Range<usize>>,
    properties: OnceLock<Result<Vec<Property>, Flaw>>,
    structure: OnceLock<Box<Structure>>,
    line_starts: OnceLock<Vec<usize>>,
    ignores: OnceLock<Vec<Ignore>>,
}

/// The lines that one `<!-- memvet: ignore RULE -->` covers.
#[derive(Clone, Debug)]
struct Ignore {
    span: Range<usize>,
    rules: Vec<String>,
}

impl Note {
    pub fn from_bytes(bytes: Vec<u8>) -> Note {
        let (text, not_utf8) = text::decode(bytes);
        let (frontmatter, body) = frontmatter::split(&text).unzip();
        Note {
            text,
            not_utf8,
            body: body.unwrap_or(0),
            is_canvas: false,
            frontmatter,
            properties: OnceLock::new(),
            structure: OnceLock::new(),
            line_starts: OnceLock::new(),
            secrets: OnceLock::new(),
            ignores: OnceLock::new(),
        }
    }

    /// As [`Note::from_bytes`], for a file that may be a canvas.
    pub fn of_file(path: &str, bytes: Vec<u8>) -> Note {
        let mut note = Note::from_bytes(bytes);
        if canvas::is_canvas(path) {
            let mut structure = Box::<Structure>::default();
            structure.links = canvas::links(&note.text);
            (note.structure, note.is_canvas) = (structure.into(), true);
        }
        note
    }

    pub fn structure(&self) -> &Structure {
        self.structure.get_or_init(|| {
            let text = fences::unwrapped(with_plain_bullets(&self.text), self.body);
            Structure::parse(&text, self.body).into()
        })
    }

    /// The headings that divide it: those inside no quote or list.
    pub fn outline(&self) -> impl Iterator<Item = &Heading> {
        self.structure().headings.iter().filter(|it| !it.nested)
    }

    /// The text of its first heading, if that is of level 1.
    pub fn title(&self) -> Option<&str> {
        let first = self.structure().headings.first()?;
        (first.level == 1).then_some(&first.rendered)
    }

    /// The other names that it gives itself.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        self.values("aliases").chain(self.values("alias"))
    }

    fn parsed_properties(&self) -> &Result<Vec<Property>, Flaw> {
        self.properties
            .get_or_init(|| match self.frontmatter.clone() {
                Some(span) => frontmatter::properties(&self.text, span),
                None => Ok(Vec::new()),
            })
    }

    /// None at all if the frontmatter has a flaw, as in Obsidian.
    pub fn properties(&self) -> &[Property] {
        self.parsed_properties().as_deref().unwrap_or(&[])
    }

    /// The whole frontmatter, parsed anew; `None` if there is none, or it has a flaw.
    pub fn frontmatter(&self) -> Option<serde_json::Value> {
        super::yaml::parse_as_written(&self.text[self.frontmatter.clone()?]).ok()
    }

    pub fn frontmatter_flaw(&self) -> Option<&Flaw> {
        self.parsed_properties().as_ref().err()
    }

    /// The values at or below a dotted key.
    pub fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.properties().iter().filter_map(move |property| {
            let rest = property.key.strip_prefix(key)?;
            (rest.is_empty() || rest.starts_with('.')).then_some(property.value.as_str())
        })
    }

    /// The properties whose keys start with `prefix`: the rest of each key, and the value.
    pub fn below<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let all = self.properties().iter();
        all.filter_map(move |it| Some((it.key.strip_prefix(prefix)?, it.value.as_str())))
    }

    /// Every link, those of the frontmatter first.
    pub fn links(&self) -> impl Iterator<Item = Link> {
        let in_frontmatter = self.properties().iter().filter_map(link::of_property);
        in_frontmatter.chain(self.structure().links.iter().cloned())
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            [0].into_iter().chain(after_breaks).collect()
        })
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|start| *start <= offset)
    }

    /// Where a line lies, without its line break.
    pub fn line_span(&self, line: usize) -> Range<usize> {
        let start = |line: usize| self.line_starts().get(line.checked_sub(1)?).copied();
        let end = self.text.len();
        match start(line) {
            Some(first) => first..start(line + 1).map_or(end, |next| next - 1),
            None => end..end,
        }
    }

    /// Where a run of lines lies, without the last line break.
    pub fn span_of(&self, lines: &RangeInclusive<usize>) -> Range<usize> {
        self.line_span(*lines.start()).start..self.line_span(*lines.end()).end
    }

    /// The lines that belong with `line`: its list item, its fenced code or its paragraph. A
    /// heading and a table's row stand alone.
    pub fn block_at(&self, line: usize) -> RangeInclusive<usize> {
        let (span, structure) = (self.line_span(line), self.structure());
        let text = |line| self.text[self.line_span(line)].trim();
        let is_code = |it: &Range<usize>| fences::is_fence(text(self.line_at(it.start)));
        let last = span.end.saturating_sub(1).max(span.start);
        let code = || structure.verbatim.within(span.clone()).find(is_code);
        if let Some(block) = structure.item_at(last).or_else(code) {
            return self.line_at(block.start)
                ..=self.line_at(self.text[..block.end].trim_end().len().saturating_sub(1));
        }
        let is_prose = |at: &usize| {
            let start = self.line_span(*at).start;
            start >= self.body
                && text(*at).contains(char::is_alphanumeric)
                && !text(*at).starts_with(['#', '|', '<'])
                && !fences::is_fence(text(*at))
                && structure.item_at(start).is_none()
        };
        let first = (1..=line).rev().take_while(is_prose).last();
        first.unwrap_or(line)..=(line..).take_while(is_prose).last().unwrap_or(line)
    }

    /// Every line, with its offset.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.line_starts().iter().copied().zip(self.text.lines())
    }

    /// The text at `span`, less its comments.
    pub fn uncommented(&self, span: Range<usize>) -> String {
        let mut text = String::new();
        let mut at = span.start;
        for comment in self.structure().comments.within(span.clone()) {
            text.push_str(&self.text[at..comment.start.max(at)]);
            at = comment.end.min(span.end);
        }
        text + &self.text[at..span.end]
    }

    /// Whether an ignore comment silences `rule` on `line`.
    pub fn ignores(&self, line: usize, rule: &str) -> bool {
        let ignores = self.ignores.get_or_init(|| self.find_ignores());
        if ignores.is_empty() {
            return false;
        }
        let offset = self.line_span(line).start;
        let started = &ignores[..ignores.partition_point(|ignore| ignore.span.start <= offset)];
        let covering = started
            .iter()
            .rev()
            .take_while(|ignore| offset < ignore.span.end);
        covering
            .flat_map(|ignore| &ignore.rules)
            .any(|named| named == rule)
    }

    /// Whether any ignore comment names `rule`, for a rule about the note as a whole.
    pub fn ignores_anywhere(&self, rule: &str) -> bool {
        let ignores = self.ignores.get_or_init(|| self.find_ignores());
        let mut named = ignores.iter().flat_map(|ignore| &ignore.rules);
        named.any(|named| named == rule)
    }

    fn find_ignores(&self) -> Vec<Ignore> {
        if !self.text.contains("memvet:") {
            return Vec::new();
        }
        let comments = self.structure().comments.within(0..self.text.len());
        let comments: Vec<Range<usize>> = comments.collect();
        let mut ignores = Vec::new();
        // Backwards, so that each of a stack of comments knows the text below the last one.
        let (mut next_comment, mut next_text) = (usize::MAX, 0);
        for comment in comments.into_iter().rev() {
            let after = self.text.len() - self.text[comment.end..].trim_start().len();
            if after != next_comment {
                next_text = after;
            }
            next_comment = comment.start;
            ignores.extend(self.ignore(comment, next_text));
        }
        ignores.stable_sort_by_key(|ignore| ignore.span.start);
        ignores
    }

    /// A comment covers the entry or line that it is in; alone on its line, the next one.
    fn ignore(&self, comment: Range<usize>, next_text: usize) -> Option<Ignore> {
        let inner = self.text[comment.clone()]
            .strip_prefix("<!--")?
            .strip_suffix("-->")?;
        let named = inner
            .trim()
            .strip_prefix("memvet:")?
            .trim_start()
            .strip_prefix("ignore")?;
        let item_at = |offset: usize| self.structure().item_at(offset);
        let own_line = self.line_span(self.line_at(comment.start));
        let alone = self.text[own_line].trim().len() == comment.len();
        let anchor = if alone && item_at(comment.start).is_none() {
            next_text
        } else {
            comment.start
        };
        let covered = item_at(anchor).unwrap_or(anchor..anchor + 1);
        Some(Ignore {
            span: self.line_span(self.line_at(covered.start)).start..covered.end,
            rules: named
                .split([' ', ',', '\t', '\n'])
                .map(str::to_owned)
                .collect(),
        })
    }
}

/// A no-break space after a bullet looks like a space, but would hide the entry in the one above.
/// It becomes one space and filler, so that offsets, and the indent of children, stay as they are.
fn with_plain_bullets(text: &str) -> Cow<'_, str> {
    let mut plain = Cow::Borrowed(text);
    if text.is_ascii() || !FIXED_SPACES.iter().any(|space| text.contains(*space)) {
        return plain;
    }
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let marked =
            line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t-*+.)".contains(c));
        let at = start + line.len() - marked.len();
        if let Some(space) = marked.chars().next().filter(|c| FIXED_SPACES.contains(c))
            && entry::after_bullet(&text[start..at]) == Some("")
        {
            let length = space.len_utf8();
            plain
                .to_mut()
                .replace_range(at..at + length, &" ,,"[..length]);
        }
        start += line.len();
    }
    plain
}
