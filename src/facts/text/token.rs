//! A content word or value of a statement, and its place in the sentence.

use std::ops::BitOr;

use super::digest::mix;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Token {
    /// Digest of the stem, or of the value in its canonical form.
    pub key: u64,
    pub traits: Traits,
    /// Opposites differ in the lowest bit alone; 0 is none.
    pub antonym_id: u16,
    /// Digest of the spelling where inflection would make another thing of it; else 0.
    pub spelling: u32,
    pub kind: TokenKind,
    pub role: PhraseRole,
    pub gap: Gap,
    /// How much the token tells: longer words tell more.
    pub weight: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TokenKind {
    Word,
    /// One Han character or kana: a part of a word.
    Character,
    Name,
    /// A path, URL, flag, symbol or identifier.
    Literal,
    Number,
    Version,
    Ordinal,
    Date,
    Weekday,
    Time,
    Duration,
    Size,
    Percent,
    Money,
}

impl TokenKind {
    pub fn is_value(self) -> bool {
        !matches!(
            self,
            TokenKind::Word | TokenKind::Character | TokenKind::Name | TokenKind::Literal
        )
    }

    pub fn is_name(self) -> bool {
        matches!(self, TokenKind::Name | TokenKind::Literal)
    }
}

/// What a preposition or particle makes of the phrase that a token is in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PhraseRole {
    None,
    At,
    Of,
    To,
    From,
    For,
    By,
    With,
    Than,
    And,
    Or,
    Subject,
    Object,
}

/// What stands between a token and the one before it, from the tightest bond to the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Gap {
    Hyphen,
    Space,
    /// An article, preposition or other function word.
    Phrase,
    /// `is`, `=`, `has`.
    Verb,
    Colon,
    Clause,
    Sentence,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Traits(u32);

impl Traits {
    pub const NONE: Traits = Traits(0);
    /// Adds nothing, though another in its place would: `must`, `she`.
    pub const LIGHT: Traits = Traits(1);
    /// A noun or adverb that leaves the subject what it was: `process`, `silently`.
    pub const GENERIC: Traits = Traits(1 << 1);
    /// Doubts, limits or takes back a statement: `maybe`, `unless`, `reverted`.
    pub const HEDGE: Traits = Traits(1 << 2);
    /// Picks one of several like things: `staging`, `backup`.
    pub const SCOPE: Traits = Traits(1 << 3);
    /// A number after it names a thing: `ticket`.
    pub const LABEL: Traits = Traits(1 << 4);
    /// Something that a thing has one of: `timezone`.
    pub const ATTRIBUTE: Traits = Traits(1 << 5);
    /// A verb with one object at a time: `lives`.
    pub const ONE_VALUED: Traits = Traits(1 << 6);
    /// A verb with one subject at a time: `leads`.
    pub const ONE_HOLDER: Traits = Traits(1 << 7);
    pub const MANY_VALUED: Traits = Traits(1 << 8);
    /// An event that happens to a thing once: `born`.
    pub const ONCE: Traits = Traits(1 << 9);
    /// Introduces a new value: `raised`.
    pub const CHANGE: Traits = Traits(1 << 10);
    pub const PAST: Traits = Traits(1 << 11);
    /// Names the kind of an entry, not its subject: `note`, `decision`.
    pub const REPORTING: Traits = Traits(1 << 12);
    /// Stands in a negated clause.
    pub const NEGATED: Traits = Traits(1 << 13);
    /// The first token after a negation.
    pub const DENIED: Traits = Traits(1 << 14);
    /// The first token after `is`, `=` or a colon.
    pub const PREDICATE: Traits = Traits(1 << 15);
    /// Capitalised where any word would be, so perhaps a name.
    pub const CAPITAL: Traits = Traits(1 << 16);
    /// The first token after an article.
    pub const DETERMINED: Traits = Traits(1 << 17);
    /// Says what a thing looks like, not which one is meant: `brown`, `young`.
    pub const DESCRIPTIVE: Traits = Traits(1 << 18);
    /// Has the form of a verb, in a language whose verbs move about the sentence.
    pub const VERBAL: Traits = Traits(1 << 19);
    /// Spelled like a person's name: a capital, then small letters.
    pub const PERSONAL: Traits = Traits(1 << 20);
    /// Ends in `-ing`.
    pub const PARTICIPLE: Traits = Traits(1 << 21);
    /// Ends in `-s`.
    pub const INFLECTED: Traits = Traits(1 << 22);
    /// The first token after `because`.
    pub const REASON: Traits = Traits(1 << 23);
    /// `can`, `must`: a negation swallows it, as in `cannot`.
    pub const MODAL: Traits = Traits(1 << 24);
    /// The first token after `on`.
    pub const UPON: Traits = Traits(1 << 25);
    /// The first token after `a`.
    pub const INDEFINITE: Traits = Traits(1 << 26);
    /// `says`
    pub const QUOTING: Traits = Traits(1 << 27);
    /// Says where something is from: `Swedish`.
    pub const ORIGIN: Traits = Traits(1 << 28);
    /// Done to a thing once, though its doer may do it again: `was written`.
    pub const MADE: Traits = Traits(1 << 29);

    pub const fn or(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }

    pub fn without(self, others: Traits) -> Traits {
        Traits(self.0 & !others.0)
    }

    /// Whether any of `others` is among these.
    pub fn has(self, others: Traits) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for Traits {
    type Output = Traits;

    fn bitor(self, other: Traits) -> Traits {
        self.or(other)
    }
}

impl Token {
    pub fn new(key: u64, kind: TokenKind, weight: u8) -> Token {
        Token {
            key,
            traits: Traits::NONE,
            antonym_id: 0,
            spelling: 0,
            kind,
            role: PhraseRole::None,
            gap: Gap::Space,
            weight,
        }
    }

    /// Of every field.
    pub fn digest(&self) -> u64 {
        let Token {
            key,
            traits,
            antonym_id,
            spelling,
            kind,
            role,
            gap,
            weight,
        } = *self;
        let place = u32::from_le_bytes([kind as u8, role as u8, gap as u8, weight]);
        let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        mix(
            mix(key, join(traits.0, spelling)),
            join(place, antonym_id.into()),
        )
    }

    pub fn is(&self, traits: Traits) -> bool {
        self.traits.has(traits)
    }
}

/// How many words `tokens` come to: two characters make one.
pub fn length<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> usize {
    let halves = |token: &Token| {
        if token.kind == TokenKind::Character {
            1
        } else {
            2
        }
    };
    tokens.into_iter().map(halves).sum::<usize>().div_ceil(2)
}
