//! Tells duplicates, conflicts and different facts apart, without a model. Pure.
//! A verdict depends on the two statements alone, never on the rest of the memory.

mod compare;
mod index;
mod probe;
mod rank;
#[cfg(test)]
mod tests;
mod text;

use compare::claims::Claim;
pub use compare::conflict_candidates::{conflict_candidates, differing};
use compare::likeness::Likeness;
pub use index::{duplicates, groups};
pub use probe::Probe;
pub use rank::{Query, rarity};
use text::token::{Token, Traits};

/// One analysed statement.
#[derive(Clone, Debug)]
pub struct Fact {
    /// Digest of the exact wording; none for a placeholder.
    wording: Option<u64>,
    /// Digest of the tokens and negations. Facts that agree in it are alike to the same others.
    tokens_digest: u64,
    /// Digest of the heading's wording.
    heading: u64,
    /// A short `key: value` or a lone path, whose subject is its heading.
    keyed: bool,
    negations: u8,
    tokens: Box<[Token]>,
    claims: Box<[Claim]>,
    /// If it has several sentences: the wordings of those that the others leave standing.
    sentences: Box<[u64]>,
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

/// Related facts, by their positions in what `groups` was given.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Group {
    pub relation: Relation,
    /// Ascending.
    pub members: Vec<usize>,
}

impl Fact {
    /// `text` is an entry's markdown without its bullet, checkbox or own date, with child items on
    /// lines of their own. `heading` is the nearest heading, or a memory's entity.
    pub fn new(text: &str, heading: Option<&str>) -> Fact {
        let text = text::words::normalise(text);
        let mut words = text::words::split(&text);
        if text::wording::is_placeholder(text::field::value(&words)) {
            words.clear();
        }
        let wording = (!words.is_empty()).then(|| text::wording::digest(&words));
        let keyed = text::field::is_short(&words, &text);
        let sentence = text::sentence::read(words, &text);
        let tokens_digest = sentence
            .tokens
            .iter()
            .map(Token::digest)
            .fold(sentence.negations.into(), text::digest::mix);
        let heading = text::words::normalise(heading.unwrap_or_default());
        Fact {
            wording,
            tokens_digest,
            heading: text::wording::digest(&text::words::split(&heading)),
            keyed,
            negations: sentence.negations,
            claims: compare::claims::extract(&sentence),
            sentences: compare::sentences::standing(&sentence),
            tokens: sentence.tokens.as_slice().into(),
        }
    }

    /// The number of content tokens: of two duplicates, the heavier is the fuller wording.
    pub fn weight(&self) -> usize {
        self.tokens.len()
    }

    /// `Runs on port 80`, but not `Redis on port 80`: the verb has to be a listed one.
    pub fn opens_with_verb(&self) -> bool {
        let verb = Traits::ONE_VALUED | Traits::MANY_VALUED | Traits::DESCRIBING;
        let is_verb = |first: &Token| first.is(Traits::INFLECTED) && first.is(verb);
        self.tokens.first().is_some_and(is_verb)
    }

    /// Whether it is long enough to be a near-duplicate or similar. One token can only be repeated.
    fn is_statement(&self) -> bool {
        self.weight() >= 2
    }

    /// Whether `other` is, word for word, one of its sentences.
    fn has_sentence(&self, other: &Fact) -> bool {
        other.wording.is_some_and(|it| self.sentences.contains(&it))
    }

    fn contradicts(&self, other: &Fact) -> bool {
        self.claims.iter().any(|ours| {
            let differs = |c: &Claim| c.question == ours.question && c.answer != ours.answer;
            let counts = |c: &&Claim| !(c.has_remark && ours.has_remark);
            other.claims.iter().filter(counts).any(differs)
        })
    }
}

/// How two statements relate, if they do. Symmetric.
pub fn compare(a: &Fact, b: &Fact) -> Option<Relation> {
    if (a.keyed || b.keyed) && a.heading != b.heading {
        None
    } else if a.wording? == b.wording? {
        Some(Relation::Duplicate)
    } else if a.has_sentence(b) || b.has_sentence(a) || Likeness::Near.holds(a, b) {
        Some(Relation::NearDuplicate)
    } else if a.contradicts(b) {
        Some(Relation::Conflict)
    } else {
        Likeness::Similar.holds(a, b).then_some(Relation::Similar)
    }
}
