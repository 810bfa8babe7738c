//! Finds the words of a note that may be paths. It needs no markdown parser, since most of them
//! turn out to exist and are not looked at again.

use std::ops::Range;

use crate::markdown::Note;
use crate::vault::path;

/// A name with no folder is taken for a file's only with one of these endings.
const EXTENSIONS: &str = "astro bat c cc cfg cjs clj conf cpp cs csproj css csv dart erb ex exs go \
    gradle graphql h hpp hs html ini ipynb java js json jsonc jsx kt kts lock lua md mdx mjs mts nix \
    php prisma properties proto ps1 py rb rs scala scss sh sln sql svelte swift tf toml ts tsx txt vue \
    xml yaml yml zig";
/// These make it a glob, a placeholder or a piece of code.
const PATTERN_MARKS: [char; 10] = ['*', '?', '{', '}', '<', '>', '$', '|', '=', '…'];

pub struct Mention {
    /// Where it is written in the note, without a `:line` after it.
    pub span: Range<usize>,
    pub in_code: bool,
}

impl Mention {
    pub fn written<'a>(&self, note: &'a Note) -> &'a str {
        &note.text[self.span.clone()]
    }

    /// Whether it has the shape of a path. Outside code, `and/or` and `Node.js` have not.
    pub fn is_path(&self, note: &Note) -> bool {
        let written = self.written(note);
        let ending = extension(written);
        if !written.contains(['/', '\\']) {
            let is_product = ending == Some("js") && written.starts_with(char::is_uppercase);
            let is_known = EXTENSIONS.split(' ').any(|known| Some(known) == ending);
            return is_known && (self.in_code || !is_product);
        }
        // `/api/users` is a route.
        ending.is_some() || written.ends_with('/') || (self.in_code && !written.starts_with('/'))
    }
}

pub fn extension(written: &str) -> Option<&str> {
    let (stem, ending) = path::name(written).rsplit_once('.')?;
    let is_word = ending.starts_with(|c: char| c.is_ascii_alphabetic())
        && ending.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_word && (!stem.is_empty() || written.contains('/'))).then_some(ending)
}

/// The parts of the lines at `span`, each with whether it stands between backticks.
pub fn segments(note: &Note, span: Range<usize>) -> impl Iterator<Item = (&str, bool)> {
    /// A longer line is data, and each mention in it would have the whole line read again.
    const LONGEST: usize = 10_000;
    let lines = note.text[span].lines().filter(|line| line.len() <= LONGEST);
    lines.flat_map(|line| line.split('`').zip([false, true].into_iter().cycle()))
}

/// Where `part`, which was cut from the note's text, lies in it.
pub fn span_of(note: &Note, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - note.text.as_ptr().addr();
    start..start + part.len()
}

/// Every word of code, and every other word with a dot or a slash, in the lines at `span`.
pub fn within(note: &Note, span: Range<usize>) -> Vec<Mention> {
    let mut found = Vec::new();
    for (text, in_code) in segments(note, span) {
        let is_gap = |c: char| {
            c.is_whitespace()
                || ",;\"'，。、：（）“”—→".contains(c)
                || (!in_code && "()[]|".contains(c))
        };
        let words = text.split(is_gap);
        let has_spaces = in_code
            && text.contains(' ')
            && words
                .clone()
                .next()
                .is_some_and(|it| it.contains('/') && extension(it).is_none());
        let whole = Some(text).filter(|_| has_spaces);
        let words = words.filter(|it| in_code || it.contains(['.', '/']));
        for word in whole.into_iter().chain(words) {
            let span = trimmed(word, in_code).map(|word| span_of(note, word));
            found.extend(span.map(|span| Mention { span, in_code }));
        }
    }
    found
}

/// The line at `span` with its paths taken out, if it has any but links' targets.
pub fn without_paths(note: &Note, span: Range<usize>) -> Option<String> {
    let (mut rest, mut from) = (String::new(), span.start);
    for mention in within(note, span.clone()) {
        let Range { start, end } = mention.span;
        let is_linked = note.text[..start].ends_with(['(', '[']) && !mention.in_code;
        if start >= from && mention.is_path(note) && !is_linked {
            rest.push_str(&note.text[from..start]);
            from = end;
        }
    }
    (from > span.start).then(|| (rest + &note.text[from..span.end]).replace('`', ""))
}

fn trimmed(mut word: &str, in_code: bool) -> Option<&str> {
    if !in_code {
        word = word
            .trim_end_matches(['.', '!', '?', ':'])
            .trim_matches('*');
    }
    // As in `a.rs:12`, `a.rs#L12` and `test_a.py::test_b`. Of a URL, only its scheme is left.
    let word = word.split([':', '#']).next()?;
    let is_pattern = word.contains(PATTERN_MARKS) || word.contains("...");
    let is_plain = !is_pattern && !word.starts_with(['@', '~', '-']);
    (is_plain && word.contains(char::is_alphabetic)).then_some(word)
}
