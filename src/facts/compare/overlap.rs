//! Which tokens two statements share, and what each has left over.

use crate::facts::text::token::{Gap, Token, TokenKind, Traits};

/// The tokens of two statements, matched one to one.
pub struct Overlap<'a> {
    pub short: &'a [Token],
    pub long: &'a [Token],
    /// Positions in `short` and `long` of each shared token, in the order of `short`.
    pub pairs: Vec<(usize, usize)>,
    /// For each token of `long`, its position in `short`.
    pub origins: Vec<Option<usize>>,
}

impl<'a> Overlap<'a> {
    pub fn new(short: &'a [Token], long: &'a [Token]) -> Overlap<'a> {
        let mut pairs = Vec::with_capacity(short.len());
        let mut origins = vec![None; long.len()];
        for (i, token) in short.iter().enumerate() {
            // A repeated word goes with the occurrence that has the same neighbours.
            let fit = |&j: &usize| {
                let follows = j > 0 && i > 0 && origins[j - 1] == Some(i - 1);
                let next = |tokens: &[Token], at: usize| tokens.get(at + 1).map(|t| t.key);
                (follows, next(short, i) == next(long, j))
            };
            let free =
                (0..long.len()).filter(|&j| long[j].key == token.key && origins[j].is_none());
            if let Some(j) = free.rev().max_by_key(fit) {
                origins[j] = Some(i);
                pairs.push((i, j));
            }
        }
        Overlap {
            short,
            long,
            pairs,
            origins,
        }
    }

    pub fn shared(&self) -> impl Iterator<Item = (&Token, &Token)> {
        self.pairs
            .iter()
            .map(|&(i, j)| (&self.short[i], &self.long[j]))
    }
}

/// A token as a member of a set. The index and the plain comparison both measure in these.
#[derive(Clone, Copy)]
pub struct Element {
    /// A token's key, made different for each repetition.
    pub key: u64,
    pub weight: u8,
    pub marks: u8,
}

/// Kinds of token that tell two things apart when each statement has one that the other lacks.
pub const VALUE: u8 = 1;
const NAME: u8 = 2;
const CONTRAST: u8 = 4;
const SUBJECT: u8 = 8;

/// The elements of `tokens`, ordered by key.
pub fn elements(tokens: &[Token]) -> Vec<Element> {
    let element = |(at, token): (usize, &Token)| {
        let subject = at == 0
            && (token.kind.is_name() || token.is(Traits::CAPITAL))
            && tokens.get(1).is_some_and(|next| next.gap != Gap::Colon);
        let is_symbol = token.kind == TokenKind::Literal && token.weight <= 2;
        let mark = |holds: bool, mark: u8| if holds { mark } else { 0 };
        Element {
            key: token.key,
            weight: token.weight,
            marks: mark(token.kind.is_value(), VALUE)
                | mark(token.kind.is_name() && !is_symbol, NAME)
                | mark(token.antonym_id != 0 || token.is(Traits::SCOPE), CONTRAST)
                | mark(subject, SUBJECT),
        }
    };
    let mut elements: Vec<_> = tokens.iter().enumerate().map(element).collect();
    elements.sort_by_key(|element| element.key);
    for run in elements.chunk_by_mut(|a, b| a.key == b.key) {
        for (element, nth) in run.iter_mut().zip(0..) {
            element.key = element.key.wrapping_add(nth);
        }
    }
    elements
}

/// The sum of some elements.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Tally {
    pub count: u8,
    pub weight: u16,
    pub marks: u8,
}

impl Tally {
    pub fn fits(self, limit: Tally) -> bool {
        self.count <= limit.count && self.weight <= limit.weight
    }

    /// The lower count and the lower weight of the two.
    pub fn least(mut self, other: Tally) -> Tally {
        (self.count, self.weight) = (self.count.min(other.count), self.weight.min(other.weight));
        self
    }

    pub fn plus(self, weight: u8, marks: u8) -> Tally {
        Tally {
            count: self.count + 1,
            weight: self.weight + u16::from(weight),
            marks: self.marks | marks,
        }
    }
}

/// One statement's side of a comparison: all it has, and the part that the other lacks.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct OverlapSide {
    pub whole: Tally,
    pub unshared: Tally,
}

impl OverlapSide {
    pub fn all_shared(own: &[Element]) -> OverlapSide {
        let add = |sum: Tally, element: &Element| sum.plus(element.weight, 0);
        OverlapSide {
            whole: own.iter().fold(Tally::default(), add),
            unshared: Tally::default(),
        }
    }

    pub fn new(own: &[Element], other: &[Element]) -> OverlapSide {
        let mut side = OverlapSide::all_shared(own);
        for element in own {
            if other.iter().all(|theirs| theirs.key != element.key) {
                side.unshared = side.unshared.plus(element.weight, element.marks);
            }
        }
        side
    }
}
