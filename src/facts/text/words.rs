//! Splits inline markdown into words, in any script. Markup is dropped; paths, URLs, numbers
//! and identifiers stay whole; symbols that carry meaning are words of their own.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WordKind {
    /// Letters only, perhaps with an apostrophe.
    Letters,
    /// Has digits or joining punctuation: a number, path, flag, URL or identifier.
    Literal,
    /// A run of Han characters and hiragana, which spaces do not divide into words.
    Unspaced,
    Katakana,
    Symbol,
    /// Where a link points.
    Target,
    /// Punctuation that ends a clause.
    Pause,
}

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    /// Byte offset in the text that was split.
    pub start: usize,
    pub kind: WordKind,
    pub in_code: bool,
    /// Joined to the word before by a hyphen.
    pub hyphenated: bool,
}

const TAGS: [&str; 12] = [
    "b", "i", "u", "em", "strong", "code", "kbd", "mark", "br", "span", "sub", "sup",
];
const OPERATORS: [&str; 12] = [
    "<->", "-->", "->", "<-", "=>", ">=", "<=", "!=", "==", "&&", "||", "~~",
];

/// NFKC, so that full-width and composed spellings are one word.
pub fn normalise(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfkc_quick(text.chars()) == IsNormalized::Yes {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfkc().collect())
    }
}

/// Writes `word` to `folded` in lower case and without apostrophes.
pub fn fold(word: &str, folded: &mut String) {
    folded.clear();
    if word.bytes().all(|byte| byte.is_ascii() && byte != b'\'') {
        folded.push_str(word);
        folded.make_ascii_lowercase();
        return;
    }
    let letters = word.chars().filter(|c| !matches!(c, '\'' | '’'));
    for letter in letters.flat_map(char::to_lowercase) {
        match letter {
            'ß' => folded.push_str("ss"),
            'ё' => folded.push('е'),
            'ς' => folded.push('σ'),
            _ => folded.push(letter),
        }
    }
}

pub fn is_han(c: char) -> bool {
    matches!(c, '々' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

pub fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{309f}')
}

pub fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{4ff}')
}

fn is_katakana(c: char) -> bool {
    matches!(c, '\u{30a1}'..='\u{30fa}' | 'ー')
}

/// A letter or digit of a script that puts spaces between words.
fn is_spaced(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    !(is_han(c) || is_hiragana(c) || is_katakana(c) || is_silent(c))
        && (c.is_alphanumeric() || is_combining_mark(c))
}

/// Quotes, brackets, emphasis and invisible characters.
fn is_silent(c: char) -> bool {
    matches!(c, '"' | '\'' | '*' | '_' | '[' | ']' | '{' | '}' | '\\' | '/' | '#' | '-'
        | '«' | '»' | '·' | '・' | '¿' | '¡' | '\u{ad}' | '\u{200b}'..='\u{2011}'
        | '\u{2018}'..='\u{201f}' | '\u{3008}'..='\u{3011}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

fn is_pause(c: char) -> bool {
    ",;:.!?()|\n–—―•。、،؟।".contains(c)
}

/// The words of normalised `text`.
pub fn split(text: &str) -> Vec<Word<'_>> {
    let mut splitter = Splitter {
        text,
        at: 0,
        in_code: false,
        words: Vec::with_capacity((text.len() / 4).min(256)),
    };
    while let Some(next) = splitter.rest().chars().next() {
        splitter.step(next);
    }
    splitter.words
}

struct Splitter<'a> {
    text: &'a str,
    at: usize,
    in_code: bool,
    words: Vec<Word<'a>>,
}

impl<'a> Splitter<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn run(&self, belongs: impl Fn(char) -> bool) -> usize {
        let rest = self.rest();
        rest.find(|c| !belongs(c)).unwrap_or(rest.len())
    }

    fn take(&mut self, len: usize, kind: WordKind) {
        let follows = |last: &Word| last.start + last.text.len() + 1 == self.at;
        let hyphenated =
            self.text[..self.at].ends_with('-') && self.words.last().is_some_and(follows);
        self.words.push(Word {
            text: &self.rest()[..len],
            start: self.at,
            kind,
            in_code: self.in_code,
            hyphenated,
        });
        self.at += len;
    }

    fn step(&mut self, next: char) {
        if next == ' ' {
            self.at += 1;
        } else if is_spaced(next) {
            self.word(0);
        } else if is_han(next) || is_hiragana(next) {
            self.take(
                self.run(|c| is_han(c) || is_hiragana(c)),
                WordKind::Unspaced,
            );
        } else if is_katakana(next) {
            self.take(self.run(is_katakana), WordKind::Katakana);
        } else if next == '`' {
            self.at += self.run(|c| c == '`');
            self.in_code = !self.in_code;
        } else if self.in_code || !self.markup() {
            self.punctuation(next);
        }
    }

    /// Passes over link syntax, a comment or a formatting tag, if one starts here.
    fn markup(&mut self) -> bool {
        let rest = self.rest();
        if rest.starts_with("](") {
            self.at += 2;
            let len = self.run(|c| c != ')');
            self.take(len, WordKind::Target);
            self.at += usize::from(!self.rest().is_empty());
        } else if rest.starts_with("[[") {
            self.at += 2;
            let len = self.run(|c| !"[]|\n".contains(c));
            if self.rest()[len..].starts_with('|') {
                self.take(len, WordKind::Target);
                self.at += 1;
            }
        } else if rest.starts_with("<!--") {
            self.at += rest.find("-->").map_or(rest.len(), |end| end + 3);
        } else if let Some(inner) = rest.strip_prefix('<') {
            let Some(end) = inner.find(['<', '>']) else {
                return false;
            };
            let tag = inner[..end].trim_matches(['/', ' ']);
            if tag.starts_with("http") && !tag.contains(' ') {
                self.at += 1;
                self.take(end, WordKind::Literal);
                self.at += 1;
            } else if TAGS.contains(&tag) {
                self.at += end + 2;
            } else {
                return false;
            }
        } else {
            return false;
        }
        true
    }

    fn punctuation(&mut self, next: char) {
        let rest = self.rest();
        let before = self.text[..self.at].chars().next_back();
        let spaced = |c: Option<char>| c.is_none_or(char::is_whitespace);
        let alone = spaced(before) && spaced(rest.chars().nth(1));
        if let Some(operator) = OPERATORS.iter().find(|op| rest.starts_with(**op)) {
            self.take(operator.len(), WordKind::Symbol);
        } else if let Some(len) = self.prefix(before) {
            self.word(len);
        } else if self.in_code && (alone || "*!?|./".contains(next)) && !next.is_whitespace() {
            self.take(next.len_utf8(), WordKind::Symbol);
        } else if is_pause(next) || (alone && next == '-') {
            self.take(next.len_utf8(), WordKind::Pause);
        } else if (is_silent(next) && !(alone && next == '*')) || spaced(Some(next)) {
            self.at += next.len_utf8();
        } else {
            self.take(next.len_utf8(), WordKind::Symbol);
        }
    }

    /// Length of the punctuation that opens a word here: `-5`, `--force`, `.env`, `~/bin`.
    fn prefix(&self, before: Option<char>) -> Option<usize> {
        const PREFIXES: [&str; 11] = [
            "../", "./", "~/.", "~/", "/.", "--", "-", "−", "/", ".", "_",
        ];
        let opens = |c: char| c.is_whitespace() || "`([\"'*=:<>~".contains(c);
        let after_han = before.is_some_and(|c| is_han(c) || is_hiragana(c));
        let rest = self.rest();
        let prefix = PREFIXES.iter().find(|prefix| rest.starts_with(**prefix))?;
        let first = rest[prefix.len()..].chars().next()?;
        let allowed = match *prefix {
            "_" => self.in_code,
            _ if after_han => first.is_ascii_digit() || *prefix == "/",
            _ => before.is_none_or(opens),
        };
        (allowed && is_spaced(first)).then_some(prefix.len())
    }

    fn word(&mut self, prefix: usize) {
        let rest = self.rest();
        let len = word_length(rest, prefix);
        let word = &rest[..len];
        let is_letters = |part: &str| {
            let foreign = |c: char| !c.is_ascii() && !c.is_numeric();
            part.chars()
                .all(|c| c.is_ascii_alphabetic() || c == '\'' || foreign(c))
        };
        if prefix == 0 && is_letters(word) {
            return self.take(len, WordKind::Letters);
        }
        // `force-push` and `7-node` are words in a row; `eu-west-1` is one name.
        let counted = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let tail = counted.strip_prefix('-').unwrap_or(word);
        if prefix > 0 || !tail.split('-').all(is_letters) {
            return self.take(len, WordKind::Literal);
        }
        for (nth, part) in word.split('-').enumerate() {
            self.at += usize::from(nth > 0);
            let kind = if is_letters(part) {
                WordKind::Letters
            } else {
                WordKind::Literal
            };
            self.take(part.len(), kind);
        }
    }
}

/// Length of the word that starts `text`, whose first `prefix` bytes are known to belong to it.
fn word_length(text: &str, prefix: usize) -> usize {
    let mut end = prefix;
    loop {
        let rest = &text[end..];
        end += rest.find(|c| !is_spaced(c)).unwrap_or(rest.len());
        let (word, rest) = text.split_at(end);
        if rest.starts_with("://") {
            let stops = |c: char| !c.is_ascii_graphic() || "<>\"`)]*".contains(c);
            let url = &text[..end + rest.find(stops).unwrap_or(rest.len())];
            return url
                .trim_end_matches(['.', ',', ';', ':', '!', '?', '/'])
                .len();
        }
        let joint = rest
            .find(|c| !"._/\\:@-,'’".contains(c))
            .unwrap_or(rest.len());
        let next = rest[joint..].chars().next().filter(|&c| is_spaced(c));
        let digits = word.ends_with(|c: char| c.is_ascii_digit());
        let joins = next.is_some_and(|next| match &rest[..joint] {
            "," => digits && next.is_ascii_digit(),
            ":" => next.is_ascii_digit() && (digits || word.is_ascii()),
            "." | "_" | "__" | "/" | "\\" | "@" | "-" | "'" | "’" | "::" | ":\\" => true,
            joint => joint.starts_with('/'),
        });
        if !joins {
            // C++, C#, 18+
            let sign = rest.find(|c| !"+#".contains(c)).unwrap_or(rest.len());
            let closes = !rest[sign..].starts_with(is_spaced);
            return end + if closes { sign } else { 0 };
        }
        end += joint;
    }
}
