//! Tells duplicates, conflicts and different facts apart, without a model. Pure.
//! A verdict depends on the two statements alone, never on the rest of the memory.

mod additions;
mod claims;
mod digest;
mod index;
mod language;
mod lexicon;
mod likeness;
mod overlap;
mod roles;
mod sentence;
mod stem;
mod token;
mod units;
mod values;
mod wording;
mod words;

use std::hash::{Hash, Hasher};

use claims::Claim;
pub use index::{Group, groups};
use likeness::Likeness;
use token::{Gap, Kind, Token, Traits};
use words::Word;

/// One analysed statement.
#[derive(Clone, Debug)]
pub struct Fact {
    /// Digest of the exact wording; none for a placeholder.
    wording: Option<u64>,
    /// Digest of the tokens: statements with one shape are alike to the same others.
    shape: u64,
    heading: u64,
    /// A short `key: value`, whose subject is its heading.
    keyed: bool,
    negations: u8,
    tokens: Box<[Token]>,
    claims: Box<[Claim]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Relation {
    /// Equal but for case, markup and punctuation.
    Duplicate,
    /// Reordered, inflected or with detail added.
    NearDuplicate,
    /// Probably the same fact.
    Similar,
    /// They cannot both hold.
    Conflict,
}

/// Most tokens in the key, and in the value, of a short `key: value`; characters count half.
const LONGEST_KEY: usize = 4;
const LONGEST_VALUE: usize = 8;

impl Fact {
    /// `text` is an entry's markdown without its bullet, checkbox or own date, with child items on
    /// lines of their own. `heading` is the nearest heading, or a memory's entity.
    pub fn new(text: &str, heading: Option<&str>) -> Fact {
        let text = words::normalise(text);
        let mut words = words::split(&text);
        if is_placeholder(&words) {
            words.clear();
        }
        let wording = (!words.is_empty()).then(|| wording::digest(&words));
        let sentence = sentence::read(words, &text);
        let mut shape = digest::Mixer::default();
        (&sentence.tokens, sentence.negations).hash(&mut shape);
        let heading = words::normalise(heading.unwrap_or_default());
        Fact {
            wording,
            shape: shape.finish(),
            heading: wording::digest(&words::split(&heading)),
            keyed: is_keyed(&sentence.tokens, &text),
            negations: sentence.negations,
            claims: claims::of(&sentence),
            tokens: sentence.tokens.as_slice().into(),
        }
    }

    /// The number of content tokens: of two duplicates, the heavier is the fuller wording.
    pub fn weight(&self) -> usize {
        self.tokens.len()
    }

    /// A single word can be repeated, but not reworded.
    fn is_statement(&self) -> bool {
        self.tokens.len() >= 2
    }

    fn contradicts(&self, other: &Fact) -> bool {
        self.claims.iter().any(|ours| {
            let differs = |c: &Claim| c.question == ours.question && c.answer != ours.answer;
            other.claims.iter().any(differs)
        })
    }
}

/// `None.`, or `Blockers: none`.
fn is_placeholder(words: &[Word]) -> bool {
    let colon = words
        .iter()
        .take(LONGEST_KEY + 1)
        .position(|word| word.text == ":");
    wording::is_placeholder(&words[colon.map_or(0, |at| at + 1)..])
}

fn is_keyed(tokens: &[Token], text: &str) -> bool {
    let halves = |tokens: &[Token]| -> usize {
        let size = |token: &Token| if token.kind == Kind::Character { 1 } else { 2 };
        tokens.iter().map(size).sum()
    };
    let assigns = |token: &Token| {
        let set_off = text.contains(['=', ':', '—', '–']) || text.starts_with("**");
        token.gap == Gap::Colon || (token.gap >= Gap::Verb && set_off)
    };
    let value_start = tokens.iter().skip(1).position(assigns);
    let (key, value) = tokens.split_at(value_start.map_or(tokens.len(), |at| at + 1));
    // `Note: ...` introduces a statement that has its own subject.
    let introduces = key.iter().all(|token| token.is(Traits::REPORTING)) && halves(value) > 4;
    let valued = !value.is_empty() || (halves(key) <= 4 && text.contains(':'));
    valued && !introduces && halves(key) <= LONGEST_KEY * 2 && halves(value) <= LONGEST_VALUE * 2
}

/// How two statements relate, if they do. Symmetric.
pub fn compare(a: &Fact, b: &Fact) -> Option<Relation> {
    if (a.keyed || b.keyed) && a.heading != b.heading {
        None
    } else if a.wording? == b.wording? {
        Some(Relation::Duplicate)
    } else if Likeness::Near.holds(a, b) {
        Some(Relation::NearDuplicate)
    } else if a.contradicts(b) {
        Some(Relation::Conflict)
    } else {
        Likeness::Similar.holds(a, b).then_some(Relation::Similar)
    }
}
