//! One pass of the markdown parser over a note: its headings, items, links and block ids.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::hidden::{self, Spans, Unclosed};
use super::nesting;
use crate::markdown::link::{self, Link, Syntax};
use crate::sort::StableSort;

#[derive(Clone, Debug)]
pub struct Heading {
    pub level: u8,
    /// Its source between the marks, markup included.
    pub source: String,
    /// Its text as a reader sees it.
    pub rendered: String,
    pub span: Range<usize>,
    /// Inside a quote or a list, where Obsidian does not see it.
    pub nested: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Structure {
    pub headings: Vec<Heading>,
    /// The list items that are inside no other block.
    pub items: Vec<Range<usize>>,
    /// The body's links, in order.
    pub links: Vec<Link>,
    /// Each with its `^`. A footnote is `[^name]`.
    pub block_ids: Vec<String>,
    /// Code, HTML and mathematics: where markdown means nothing.
    pub verbatim: Spans,
    /// `<!-- -->` and `%%` comments.
    pub comments: Spans,
    /// Line breaks that only wrap the text of a list item.
    pub wraps: Vec<usize>,
}

impl Structure {
    /// Parses `text` from `body` on. Offsets count from the start of `text`.
    pub fn parse(text: &str, body: usize) -> Structure {
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_MATH;
        let mut reader = StructureBuilder {
            text,
            ..StructureBuilder::default()
        };
        let bounded = nesting::bounded(&text[body..]);
        for (event, span) in Parser::new_ext(&bounded, options).into_offset_iter() {
            reader.read(event, body + span.start..body + span.end);
        }
        reader.finish(body)
    }

    /// The top-level list item that holds `offset`.
    pub fn item_at(&self, offset: usize) -> Option<Range<usize>> {
        let item = self
            .items
            .get(self.items.partition_point(|item| item.end <= offset))?;
        (item.start <= offset).then(|| item.clone())
    }
}

#[derive(Default)]
struct StructureBuilder<'a> {
    text: &'a str,
    found: Structure,
    tables: Spans,
    /// Open blocks, and how many of them are list items.
    depth: usize,
    open_items: usize,
    heading: Option<Heading>,
    /// The inline content since the last block boundary, and where its last piece starts.
    run: Option<Range<usize>>,
    last_piece: usize,
    /// A top-level block keeps only its last id, so this one may yet be replaced.
    block_id: Option<String>,
}

impl StructureBuilder<'_> {
    fn read(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Start(tag) if is_block(tag.to_end()) => self.open(tag, span),
            Event::End(tag) if is_block(tag) => self.close(tag),
            Event::Html(_) | Event::Rule => {}
            inline => self.inline(inline, span),
        }
    }

    fn open(&mut self, tag: Tag, span: Range<usize>) {
        self.end_run();
        let source = &self.text[span.clone()];
        if self.depth == 0 && !source.trim().strip_prefix('^').is_some_and(is_block_id) {
            self.found.block_ids.extend(self.block_id.take());
        }
        match tag {
            Tag::Heading { level, .. } => {
                self.heading = Some(Heading {
                    level: level as u8,
                    source: String::new(),
                    rendered: String::new(),
                    span,
                    nested: self.depth > 0,
                });
            }
            Tag::Item => {
                self.open_items += 1;
                self.found.items.extend((self.depth == 1).then_some(span));
            }
            Tag::HtmlBlock => {
                hidden::html_comments(self.text, span.clone(), &mut self.found.comments);
                self.found.verbatim.push(span);
            }
            Tag::CodeBlock(_) => self.found.verbatim.push(span),
            Tag::Table(_) => self.tables.push(span),
            Tag::FootnoteDefinition(name) => self.found.block_ids.push(format!("[^{name}]")),
            _ => {}
        }
        self.depth += 1;
    }

    fn close(&mut self, tag: TagEnd) {
        if let Some(mut heading) = self.heading.take() {
            heading.source = self.text[self.run.clone().unwrap_or(0..0)].to_owned();
            self.found.headings.push(heading);
        }
        match tag {
            TagEnd::CodeBlock | TagEnd::HtmlBlock => self.run = None,
            _ => self.end_run(),
        }
        self.open_items -= usize::from(tag == TagEnd::Item);
        self.depth -= 1;
    }

    fn inline(&mut self, event: Event, span: Range<usize>) {
        let run = self.run.get_or_insert(span.clone());
        run.end = run.end.max(span.end);
        self.last_piece = span.start;
        if let (Some(heading), Event::Text(text) | Event::Code(text)) = (&mut self.heading, &event)
        {
            heading.rendered.push_str(text);
        }
        let before_digit = || self.text[span.end..].starts_with(|c: char| c.is_ascii_digit());
        match event {
            Event::InlineMath(_) if before_digit() => {}
            Event::Code(_) | Event::InlineMath(_) => self.found.verbatim.push(span),
            Event::InlineHtml(_) => {
                hidden::html_comments(self.text, span.clone(), &mut self.found.comments);
                self.found.verbatim.push(span);
            }
            Event::SoftBreak if self.open_items > 0 => self.found.wraps.push(span.start),
            Event::Start(Tag::Link {
                link_type: LinkType::Inline,
                dest_url,
                ..
            }) => self.link(Syntax::Markdown, &dest_url, span),
            Event::Start(Tag::Image {
                link_type: LinkType::Inline,
                dest_url,
                ..
            }) => self.link(Syntax::Image, &dest_url, span),
            _ => {}
        }
    }

    fn link(&mut self, syntax: Syntax, target: &str, span: Range<usize>) {
        // In `[[1]](x)` the wikilink wins.
        let source = self.text[span.clone()].trim_start_matches('!');
        let after_wikilink = source
            .strip_prefix("[[")
            .and_then(|rest| rest.get(rest.find(['[', ']'])?..));
        if link::is_internal(target) && !after_wikilink.is_some_and(|rest| rest.starts_with("]]("))
        {
            self.found.links.push(Link::new(syntax, target, span));
        }
    }

    /// A block id is the last thing in its paragraph or item.
    fn end_run(&mut self) {
        let Some(run) = self.run.take() else {
            return;
        };
        let source = self.text[run.clone()].trim_end();
        let (before, id) = source.split_at(source.trim_end_matches(is_id_character).len());
        let id = before.strip_suffix('^').and_then(|before| {
            let own_piece = run.start + before.len() == self.last_piece;
            let apart = own_piece || before.ends_with(|c: char| c.is_whitespace() || c == ']');
            (apart && is_block_id(id)).then(|| format!("^{id}"))
        });
        match self.open_items {
            0 => self.block_id = id,
            _ => self.found.block_ids.extend(id),
        }
    }

    fn finish(mut self, body: usize) -> Structure {
        let (text, found) = (self.text, &mut self.found);
        found.block_ids.extend(self.block_id);
        let math = hidden::fenced(text, body, "$$", &found.verbatim, Unclosed::IsText);
        found.verbatim = found.verbatim.joined(&math);
        let comments = hidden::fenced(text, body, "%%", &found.verbatim, Unclosed::RunsToEnd);
        for (span, inner) in link::wikilinks(text, body) {
            // In a table, a bare `|` ends the cell before the link does.
            let split = self.tables.contains(span.start) && inner.replace("\\|", "").contains('|');
            let backslashes = text[..span.start].bytes().rev().take_while(|b| *b == b'\\');
            let escaped = backslashes.count() % 2 == 1;
            if let Some(target) = link::wiki_target(inner).filter(|_| !split && !escaped)
                && !found.verbatim.contains(span.start)
            {
                found.links.push(Link::new(Syntax::Wiki, target, span));
            }
        }
        found.links.stable_sort_by_key(|link| link.span.start);
        let mut linked = Spans::default();
        found
            .links
            .iter()
            .for_each(|it| linked.push(it.span.clone()));
        for (span, target) in link::imports(text, body) {
            if !found.verbatim.contains(span.start) && !linked.contains(span.start) {
                found.links.push(Link::new(Syntax::Import, target, span));
            }
        }
        found.links.retain(|link| !math.contains(link.span.start));
        found.links.stable_sort_by_key(|link| link.span.start);
        for link in &mut found.links {
            link.commented = comments.contains(link.span.start);
        }
        let shown =
            |span: &Range<usize>| !comments.contains(span.start) && !math.contains(span.start);
        found.headings.retain(|heading| shown(&heading.span));
        found.items.retain(shown);
        found.comments = found.comments.joined(&comments);
        self.found
    }
}

fn is_block(tag: TagEnd) -> bool {
    !matches!(
        tag,
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image
    )
}

pub fn is_block_id(id: &str) -> bool {
    !id.is_empty() && id.chars().all(is_id_character)
}

fn is_id_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}
