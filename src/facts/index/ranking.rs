//! Lays out every statement's tokens, rarest first, for the search in `join`.

use crate::facts::Fact;
use crate::facts::compare::likeness::Likeness;
use crate::facts::compare::overlap::{self, OverlapSide};
use crate::facts::text::digest::Map;

#[derive(Clone, Copy)]
pub struct Ranked {
    pub rank: u32,
    pub weight: u8,
    pub marks: u8,
    /// Of the statement's tokens after this one.
    pub rest: Rest,
}

/// Enough about some tokens to judge most pairs without fetching the tokens.
#[derive(Clone, Copy)]
pub struct Rest {
    pub bits: u64,
    pub lightest: u8,
}

impl Rest {
    const EMPTY: Rest = Rest {
        bits: 0,
        lightest: u8::MAX,
    };
}

/// A statement in a bucket.
#[derive(Clone, Copy)]
pub struct BucketEntry {
    pub statement: u32,
    /// Its tokens not yet shared or passed over are `tokens[next..end]`.
    pub next: u32,
    pub end: u32,
    /// The rank of the token that it passed over last.
    pub passed: Option<u32>,
    pub rest: Rest,
    pub side: OverlapSide,
}

/// All tokens, rarest first within each statement, and a cursor at the start of each.
pub fn rank<'a>(
    facts: impl Iterator<Item = &'a Fact>,
    likeness: Likeness,
) -> (Vec<Ranked>, Vec<BucketEntry>) {
    let mut ids: Map<u32> = Map::default();
    let mut counts: Vec<(u32, u32)> = Vec::new();
    let mut tokens = Vec::new();
    let mut cursors = Vec::new();
    for (fact, statement) in facts.zip(0..) {
        let next = tokens.len() as u32;
        let mut side = OverlapSide::default();
        for element in overlap::elements(&fact.tokens) {
            let id = *ids.entry(element.key).or_insert_with(|| {
                counts.push((0, counts.len() as u32));
                counts.len() as u32 - 1
            });
            counts[id as usize].0 += 1;
            side.whole = side.whole.plus(element.weight, 0);
            let marks = likeness.marks(element.marks);
            tokens.push(Ranked {
                rank: id,
                weight: element.weight,
                marks,
                rest: Rest::EMPTY,
            });
        }
        let end = tokens.len() as u32;
        cursors.push(BucketEntry {
            statement,
            next,
            end,
            passed: None,
            rest: Rest::EMPTY,
            side,
        });
    }
    counts.sort_unstable();
    let mut ranks = vec![0; counts.len()];
    for (&(_, id), rank) in counts.iter().zip(0..) {
        ranks[id as usize] = rank;
    }
    for cursor in &mut cursors {
        let own = &mut tokens[cursor.next as usize..cursor.end as usize];
        own.iter_mut()
            .for_each(|token| token.rank = ranks[token.rank as usize]);
        own.sort_unstable_by_key(|token| token.rank);
        for token in own.iter_mut().rev() {
            token.rest = cursor.rest;
            cursor.rest.bits |= 1 << (token.rank % 64);
            cursor.rest.lightest = cursor.rest.lightest.min(token.weight);
        }
    }
    (tokens, cursors)
}
