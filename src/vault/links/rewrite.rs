//! Points a link at another file. Its syntax, label, anchor and way of escaping stay as they are.

use std::ops::Range;

use super::resolve::{self, Resolution, Resolver};
use crate::markdown::edit::document::Document;
use crate::markdown::link::percent_encoded;
use crate::markdown::link::{self, Link, Syntax};
use crate::markdown::normalize::folded;
use crate::markdown::{Note, canvas};
use crate::sort::StableSort;
use crate::vault::path;

/// New text for a part of one line of a note.
pub struct Splice {
    pub span: Range<usize>,
    pub text: String,
}

/// Where a link's path counts from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Just the name, with as many folders as it takes to tell it from its namesakes.
    Shortest,
    FromRoot,
    /// From the root, with a `/` in front.
    Rooted,
    Relative,
}

/// The path in a link, decoded, and without its anchor.
pub fn file_of(link: &Link) -> String {
    let written = written_file(&link.target);
    match link.syntax {
        Syntax::Wiki | Syntax::Node => written.to_owned(),
        Syntax::Import => written.replace("\\ ", " "),
        _ => link::percent_decoded(written, "").map_or(written.to_owned(), String::from),
    }
}

fn written_file(target: &str) -> &str {
    target.split('#').next().unwrap_or(target).trim_end()
}

pub fn starts_with_dots(file: &str) -> bool {
    file.starts_with("./") || file.starts_with("../")
}

impl Resolver<'_> {
    /// The listed file that a link in the note at `from` leads to, whatever its anchor.
    pub fn file_behind(&self, from: &str, syntax: Syntax, target: &str) -> Option<usize> {
        match self.resolve(from, syntax, written_file(target)) {
            Resolution::Found(index) => Some(index),
            _ => None,
        }
    }

    /// The form in which `link`, in the note at `from`, names the file `to`.
    pub fn form_of(&self, from: &str, link: &Link, to: &str) -> Form {
        let file = file_of(link);
        // Only Obsidian finds the file of a markdown link by its name alone.
        let is_walked = link.syntax != Syntax::Wiki && (file.contains('/') || !self.in_obsidian);
        let is_tie = self.in_obsidian && path::parent(from).is_empty();
        match &file {
            _ if link.syntax == Syntax::Node => Form::Shortest,
            _ if file.starts_with('/') => Form::Rooted,
            _ if starts_with_dots(&file) => Form::Relative,
            _ if link.syntax == Syntax::Import && walks_to(from, &file, to) => Form::Relative,
            _ if link.syntax == Syntax::Import => Form::FromRoot,
            _ if is_walked && !is_tie && walks_to(from, &file, to) => Form::Relative,
            _ if file.contains('/') => Form::FromRoot,
            _ => Form::Shortest,
        }
    }

    /// Whether `link`, which has this `form`, leads from the note at `from` to the file `to`.
    pub fn leads(&self, from: &str, link: &Link, form: Form, to: &str) -> bool {
        let walked = form == Form::Relative && (!self.in_obsidian || link.syntax == Syntax::Import);
        self.file_behind(from, link.syntax, &link.target)
            .is_some_and(|index| self.files[index].path == to)
            && (!walked || walks_to(from, &file_of(link), to))
    }

    /// Makes `link` of `note`, which lies at `from`, lead to `to`. `None` if no link can.
    pub fn repoint(
        &self,
        from: &str,
        note: &Note,
        link: &Link,
        form: Form,
        to: &str,
    ) -> Option<Splice> {
        let written = WrittenPath::of(note, link)?;
        let old = file_of(link);
        let stem = path::stem(to).filter(|_| !path::is_note(&old));
        let mut wordings = stem.into_iter().chain([to]).flat_map(|to| {
            let tails = to.rmatch_indices('/').map(|(at, _)| to[at + 1..].into());
            let preferred: Vec<String> = match form {
                Form::Shortest => tails.collect(),
                Form::Relative => vec![relative_like(link, from, to)],
                Form::FromRoot | Form::Rooted => Vec::new(),
            };
            let from_root = (form != Form::Rooted).then(|| to.to_owned());
            let dotted =
                format!("./{}", relative(path::parent(from), to)).replacen("./../", "../", 1);
            preferred
                .into_iter()
                .chain(from_root)
                .chain([format!("/{to}"), dotted])
        });
        wordings.find_map(|wording| {
            let target = written.encoded(&wording)?;
            let new = Link {
                target,
                ..link.clone()
            };
            let leads = resolve::split(new.syntax, &new.target).is_some()
                && self.leads(from, &new, form, to);
            leads.then(|| written.replaced_by(&new.target))
        })
    }
}

/// Makes a relative link lead from the note at `from` to `place`, whatever is or is not there.
pub fn redirect(from: &str, note: &Note, link: &Link, place: &str) -> Option<Splice> {
    let written = WrittenPath::of(note, link)?;
    let mut way = relative_like(link, from, place);
    way.extend(file_of(link).ends_with('/').then_some('/'));
    let target = written.encoded(&way)?;
    Some(written.replaced_by(&target))
}

/// The file that `note` was read from, with `splices` made.
pub fn spliced(mut document: Document, note: &Note, mut splices: Vec<Splice>) -> Vec<u8> {
    splices.stable_sort_by_key(|splice| std::cmp::Reverse(splice.span.start));
    for Splice { span, text } in splices {
        let number = note.line_at(span.start);
        let start = note.line_span(number).start;
        if let Some(line) = document.lines.get_mut(number - 1) {
            line.text
                .replace_range(span.start - start..span.end - start, &text);
        }
    }
    document.to_bytes()
}

fn walks_to(from: &str, file: &str, to: &str) -> bool {
    let (reached, to) = (path::follow(path::parent(from), file), folded(to));
    let reached = folded(&reached);
    reached == to || Some(&*reached) == path::stem(&to)
}

/// The way from `folder` to `to`.
pub fn relative(folder: &str, to: &str) -> String {
    let (mut folder, mut up) = (folder, String::new());
    loop {
        if let Some(rest) = path::below(to, folder) {
            return up + rest;
        }
        folder = path::parent(folder);
        up.push_str("../");
    }
}

/// With `./` in front if the link has it, or is a wikilink, which is relative only with it.
fn relative_like(link: &Link, from: &str, to: &str) -> String {
    let way = relative(path::parent(from), to);
    let dotted = link.target.starts_with("./") || link.syntax == Syntax::Wiki;
    if dotted && !way.starts_with("../") {
        format!("./{way}")
    } else {
        way
    }
}

/// `file` as the destination of a markdown link.
pub fn destination(file: &str) -> String {
    percent_encoded(file, |c| " ()<>%#?\\\"".contains(c))
}

/// The path in a link as it stands in the note.
struct WrittenPath<'a> {
    span: Range<usize>,
    link: &'a Link,
    /// In `<…>`, where a space needs no escape.
    bracketed: bool,
    /// The quote around the YAML value that the link is, or the JSON string that it is in.
    quote: Option<char>,
}

impl<'a> WrittenPath<'a> {
    fn of(note: &Note, link: &'a Link) -> Option<WrittenPath<'a>> {
        let Range { start, mut end } = link.span;
        let in_yaml = start < note.body;
        let mut quote = note.is_canvas.then_some('"');
        if in_yaml {
            quote = note.text.get(..start)?.chars().next_back();
            // YAML's escapes make a value longer than its link.
            end = note.line_span(note.line_at(start)).end;
        }
        let source = note.text.get(start..end)?;
        let mut openings: Vec<usize> = match link.syntax {
            Syntax::Wiki => source.starts_with("[[").then_some(2).into_iter().collect(),
            Syntax::Import => vec![1],
            Syntax::Node => vec![0],
            _ => source.match_indices("](").map(|(at, _)| at + 2).collect(),
        };
        // In the body, an earlier one is an image in the label.
        if !in_yaml {
            openings.reverse();
        }
        let file = quoted(written_file(&link.target), quote);
        openings.into_iter().find_map(|opening| {
            let rest = source[opening..].trim_start();
            let inside = rest
                .strip_prefix('<')
                .filter(|_| link.syntax != Syntax::Wiki);
            let rest = inside.unwrap_or(rest);
            let length = if note.is_canvas {
                json_length(rest, written_file(&link.target))?
            } else {
                spelled_length(rest, &file)?
            };
            Some(WrittenPath {
                span: end - rest.len()..end - rest.len() + length,
                link,
                bracketed: inside.is_some(),
                quote,
            })
        })
    }

    fn encoded(&self, file: &str) -> Option<String> {
        if self.link.syntax == Syntax::Wiki {
            return (!file.contains(['#', '|', '[', ']'])).then(|| file.to_owned());
        }
        if self.link.syntax == Syntax::Node {
            return (!file.contains(['#', '\\'])).then(|| file.to_owned());
        }
        if self.link.syntax == Syntax::Import {
            let target = file.replace(' ', "\\ ");
            return (link::import_target(&target) == Some(&target)).then_some(target);
        }
        let old = written_file(&self.link.target);
        let only_ascii = old.is_ascii() && !file_of(self.link).is_ascii();
        let plain = if self.bracketed {
            percent_encoded(file, |c| "<>%#?\\".contains(c))
        } else {
            destination(file)
        };
        // It could be read as an entity, and Obsidian decodes no percent escape of either mark.
        if plain.find('&').is_some_and(|at| plain[at..].contains(';')) {
            return None;
        }
        Some(percent_encoded(&plain, |c| only_ascii && !c.is_ascii()))
    }

    fn replaced_by(&self, target: &str) -> Splice {
        Splice {
            span: self.span.clone(),
            text: quoted(target, self.quote),
        }
    }
}

fn quoted(text: &str, quote: Option<char>) -> String {
    match quote {
        Some('\'') => text.replace('\'', "''"),
        Some('"') => text.replace('"', "\\\""),
        _ => text.to_owned(),
    }
}

/// How many bytes at the start of `source`, which is part of a JSON string, spell `wanted`.
fn json_length(source: &str, wanted: &str) -> Option<usize> {
    let step = |at: usize, c| Some(at + canvas::written_length(source.get(at..)?, c));
    let length = wanted.chars().try_fold(0, step)?;
    let spelled: String = serde_json::from_str(&format!("\"{}\"", source.get(..length)?)).ok()?;
    (spelled == wanted).then_some(length)
}

/// How many bytes at the start of `source` spell `wanted`, markdown's escapes included.
fn spelled_length(source: &str, wanted: &str) -> Option<usize> {
    if source.starts_with(wanted) {
        return Some(wanted.len());
    }
    let rest = wanted.chars().try_fold(source, |rest, c| {
        let entity = rest.strip_prefix("&amp;").filter(|_| c == '&');
        let escaped = || rest.strip_prefix('\\')?.strip_prefix(c);
        entity.or_else(escaped).or_else(|| rest.strip_prefix(c))
    })?;
    Some(source.len() - rest.len())
}
