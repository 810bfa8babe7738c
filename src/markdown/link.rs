//! The syntax of wikilinks and markdown links, as Obsidian reads it, and of a host's `@imports`.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr3};

use super::yaml::frontmatter::Property;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Wiki,
    Markdown,
    /// `![text](target)`, which differs only in how a malformed escape is read.
    Image,
    /// `@path`, which Claude Code and Gemini CLI replace with that file.
    Import,
    /// The file that a canvas shows on a card, or behind a group, by its whole path.
    Node,
}

/// A link to something in the vault. Links to the web are left out.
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

impl Link {
    pub fn new(syntax: Syntax, target: &str, span: Range<usize>) -> Link {
        Link {
            syntax,
            target: target.to_owned(),
            span,
            commented: false,
        }
    }
}

/// Every `[[…]]` in `text` from `start` on, with no regard for code or comments.
pub fn wikilinks(text: &str, start: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
    let bytes = text.as_bytes();
    let mut at = start;
    std::iter::from_fn(move || {
        loop {
            at += memchr(b'[', bytes.get(at..)?)? + 1;
            if bytes.get(at) != Some(&b'[') {
                continue;
            }
            let mut open = at - 1;
            loop {
                at += memchr3(b'[', b']', b'\n', bytes.get(at..)?)?;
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

/// Every `@path` in `text` from `start` on, with no regard for code or comments.
pub fn imports(text: &str, start: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
    memchr_iter(b'@', &text.as_bytes()[start..]).filter_map(move |at| {
        let at = start + at;
        let before = text[start..at].trim_end_matches('*').chars().next_back();
        before.is_none_or(char::is_whitespace).then_some(())?;
        let target = import_target(&text[at + 1..])?;
        Some((at..at + 1 + target.len(), target))
    })
}

/// The relative path that `rest` starts with, if it could be a file's: `a.md` or `README`, but not
/// `orla` or `types/node`. A space in it is written `\ `.
pub fn import_target(rest: &str) -> Option<&str> {
    let ends = |(at, c): &(usize, char)| match c {
        '\\' => !rest[at + 1..].starts_with(' '),
        ' ' => !rest[..*at].ends_with('\\'),
        _ => !c.is_alphanumeric() && !"./-_+~".contains(*c),
    };
    let end = rest.char_indices().find(ends);
    let target = rest[..end.map_or(rest.len(), |(at, _)| at)].trim_end_matches('.');
    let name = target.rsplit('/').next()?;
    let is_file = match name.rsplit_once('.') {
        Some((_, ending)) => ending.starts_with(char::is_alphabetic),
        None => name.len() > 1 && name.bytes().all(|byte| byte.is_ascii_uppercase()),
    };
    (is_file && !target.starts_with(['/', '~'])).then_some(target)
}

/// The target in the text between a wikilink's brackets.
pub fn wiki_target(inner: &str) -> Option<&str> {
    let cut = memchr(b'|', inner.as_bytes())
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
    text.as_bytes().windows(2).any(is_mark) || matches!(text, "..." | "…")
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
    let span = property.offset..property.offset + value.len();
    Some(Link::new(syntax, target, span))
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

pub fn percent_encoded(text: &str, is_escaped: impl Fn(char) -> bool) -> String {
    let mut encoded = String::new();
    for c in text.chars() {
        if is_escaped(c) {
            encoded.extend(c.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            encoded.push(c);
        }
    }
    encoded
}
