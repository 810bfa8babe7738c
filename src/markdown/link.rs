//! The syntax of wikilinks and markdown links, as Obsidian reads it.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use super::bytes::first_of;
use super::parse::hidden::Spans;
use super::parse::skim::{ScanItem, skim};
use super::yaml::frontmatter::Property;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Wiki,
    Markdown,
    /// `![text](target)`, which differs only in how a malformed escape is read.
    Image,
}

/// A link to something in the vault. Links to the web are none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub syntax: Syntax,
    /// As written, without its label.
    pub target: String,
    /// The whole link in the note's text.
    pub span: Range<usize>,
    /// Inside a `%%` comment.
    pub commented: bool,
}

/// Every `[[…]]` in `text` from `start` on, with no regard for code or comments.
pub fn wikilinks(text: &str, start: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
    let bytes = text.as_bytes();
    let mut at = start;
    std::iter::from_fn(move || {
        loop {
            at += first_of(bytes.get(at..)?, *b"[")? + 1;
            if bytes.get(at) != Some(&b'[') {
                continue;
            }
            let mut open = at - 1;
            loop {
                at += first_of(bytes.get(at..)?, *b"[]\n")?;
                match bytes.get(at..at + 2)? {
                    b"[[" => open = at,
                    b"]]" => {
                        at += 2;
                        return Some((open..at, &text[open + 2..at - 2]));
                    }
                    [b'\n', _] => break,
                    _ => {}
                }
                at += 1;
            }
        }
    })
}

/// The target in the text between a wikilink's brackets.
pub fn wiki_target(inner: &str) -> Option<&str> {
    let cut = first_of(inner.as_bytes(), *b"|")
        .filter(|at| *at > 0)
        .unwrap_or(inner.len());
    let target = inner[..cut].trim();
    let target = target.strip_suffix('\\').unwrap_or(target).trim();
    (!target.is_empty()).then_some(target)
}

/// Whether a markdown link's destination is in the vault.
pub fn is_internal(destination: &str) -> bool {
    let relative = destination.starts_with("./") || destination.starts_with("../");
    let elsewhere = destination.contains(':') || destination.starts_with("//");
    !destination.is_empty() && (relative || !elsewhere)
}

/// Whether `text` holds something that a template engine will replace.
pub fn has_placeholder(text: &str) -> bool {
    let is_mark = |pair: &[u8]| matches!(pair, b"{{" | b"<%" | b"${" | b"{%");
    text.as_bytes().windows(2).any(is_mark)
}

/// The link that a property's whole value is, if it is one.
pub fn of_property(property: &Property) -> Option<Link> {
    let value = property.value.as_str();
    let (syntax, target) = match value.strip_prefix("[[") {
        Some(rest) => {
            let inner = rest
                .strip_suffix("]]")
                .filter(|inner| !inner.contains("[[") && !inner.contains("]]"))?;
            (Syntax::Wiki, wiki_target(inner)?)
        }
        None => {
            let (_, target) = value
                .strip_prefix('[')?
                .strip_suffix(')')?
                .split_once("](")
                .filter(|(_, target)| !target.contains("]("))?;
            let bracketed = target.strip_prefix('<').and_then(|t| t.strip_suffix('>'));
            let target = bracketed.or((!target.contains(' ')).then_some(target))?;
            (Syntax::Markdown, is_internal(target).then_some(target)?)
        }
    };
    Some(Link {
        syntax,
        target: target.to_owned(),
        span: property.offset..property.offset + value.len(),
        commented: false,
    })
}

/// Whether `fine` holds for every link that the body of `text` could have, found without parsing
/// it. Most notes pass, and are spared the parser. Anything unusual fails, to be looked at closely.
pub fn all_candidates(text: &str, body: usize, fine: impl Fn(Syntax, &str) -> bool) -> bool {
    let code = LazyCell::new(|| {
        let mut code = Spans::default();
        skim(text, body, |sure| {
            if let ScanItem::Code(span) = sure {
                code.push(span);
            }
        });
        code
    });
    // A shell's `[[ -f x ]]` is common in code, and the lookup that would fail is dear.
    let wiki = |(span, inner): (Range<usize>, &str)| {
        let in_code = || code.contains(span.start);
        (inner.starts_with(' ') && in_code())
            || wiki_target(inner).is_none_or(|target| fine(Syntax::Wiki, target))
            || in_code()
    };
    let markdown = |at: usize| {
        let rest = &text[at + 1..];
        if !text[..at].ends_with(']') || rest.starts_with("http://") || rest.starts_with("https://")
        {
            return true;
        }
        let end = rest.find(|c: char| "()<\\&".contains(c) || c.is_whitespace());
        let simple = end.filter(|end| rest[*end..].starts_with(')'));
        simple.is_some_and(|end| !is_internal(&rest[..end]) || fine(Syntax::Image, &rest[..end]))
    };
    let next_open = |from: usize| Some(from + first_of(&text.as_bytes()[from..], *b"(")?);
    let mut opens = std::iter::successors(next_open(body), |at| next_open(at + 1));
    wikilinks(text, body).all(wiki) && opens.all(|at| markdown(at) || code.contains(at))
}

/// Decodes percent escapes, except those of the characters in `kept`. `None` if one is malformed.
pub fn percent_decoded<'a>(text: &'a str, kept: &str) -> Option<Cow<'a, str>> {
    let Some((head, rest)) = text.split_once('%') else {
        return Some(text.into());
    };
    let mut bytes = head.as_bytes().to_vec();
    for piece in rest.split('%') {
        let (digits, tail) = piece.split_at_checked(2)?;
        let byte = u8::from_str_radix(digits, 16)
            .ok()
            .filter(|_| !digits.starts_with('+'))?;
        if kept.as_bytes().contains(&byte) {
            bytes.extend([b'%'].iter().chain(digits.as_bytes()))
        } else {
            bytes.push(byte)
        }
        bytes.extend(tail.as_bytes());
    }
    String::from_utf8(bytes).ok().map(Cow::Owned)
}
