//! Finds alike statements without trying all pairs: a set-similarity join by prefix filtering.
//!
//! With tokens ordered rarest first, a statement that may have `n` tokens to itself shares one of
//! its first `n + 1` with any match, so it is indexed under those alone. If `n` is 1, `ferns orla
//! waters daily` goes under `ferns` and `orla`, and `cacti orla waters daily` under `cacti` and
//! `orla`. They meet in the bucket of `orla`, and the common `daily` gets no bucket.
//! Entries made from a template have no rare token, so a large bucket is indexed again.

use super::linker::{Linker, connect};
use crate::facts::Fact;
use crate::facts::compare::likeness::Likeness;
use crate::facts::compare::overlap::{self, Element, OverlapSide, Tally, VALUE};
use crate::facts::text::digest::DigestMap;
use crate::sort::StableSort;

/// Up to this size a bucket is searched pair by pair. Tests index early, so that small inputs reach
/// every branch.
const SMALL_BUCKET: usize = if cfg!(test) { 3 } else { 96 };
/// No token separates statements that use the same words in other roles. After this many failed
/// comparisons in one bucket of those, each is compared only with its next few neighbours.
const FAILURES_BEFORE_NEIGHBOURS: usize = 500_000;
const NEIGHBOURS: usize = 5;

/// A statement in a bucket. All members of a bucket share the tokens that led to it.
#[derive(Clone, Copy)]
struct Posting<'a> {
    /// Connected facts with identical tokens, which are searched as one.
    copies: &'a [usize],
    /// Its tokens after the one that the bucket is for.
    rest: &'a [Element],
    /// Counts the tokens that it skipped on the way here as unshared.
    side: OverlapSide,
    last_skipped: Option<u64>,
}

struct Join<'a, 'b> {
    facts: &'a [&'a Fact],
    linker: &'a mut Linker<'b>,
    likeness: Likeness,
}

/// Links every two `statements` that are alike. Each is the ids of facts with identical tokens.
pub fn link_alike(
    facts: &[&Fact],
    statements: &[&[usize]],
    likeness: Likeness,
    linker: &mut Linker,
) {
    let tokens = rarest_first(statements.iter().map(|copies| facts[copies[0]]));
    let mut postings = Vec::new();
    for (copies, rest) in statements.iter().zip(&tokens) {
        postings.push(Posting {
            copies,
            rest,
            side: OverlapSide::all_shared(rest),
            last_skipped: None,
        });
    }
    let polarity = |posting: &Posting| likeness.polarity(facts[posting.copies[0]]);
    postings.stable_sort_by_key(polarity);
    let mut join = Join {
        facts,
        linker,
        likeness,
    };
    for postings in postings.chunk_by(|a, b| polarity(a) == polarity(b)).rev() {
        join.search(postings.to_vec());
    }
}

/// Each fact's tokens, sorted by a new key: the token's frequency, then its first appearance.
fn rarest_first<'a>(facts: impl Iterator<Item = &'a Fact>) -> Vec<Vec<Element>> {
    let mut all: Vec<_> = facts.map(|fact| overlap::elements(&fact.tokens)).collect();
    let mut keys = DigestMap::default();
    for token in all.iter().flatten() {
        let appearance = keys.len() as u64;
        *keys.entry(token.key).or_insert(appearance) += 1 << 32;
    }
    for tokens in &mut all {
        for token in tokens.iter_mut() {
            token.key = keys[&token.key];
        }
        tokens.sort_unstable_by_key(|token| token.key);
    }
    all
}

/// False if all of `bucket` skipped one token, since they meet in that token's bucket instead, or
/// if all skipped a token with one mark, such as a value each.
fn can_match(bucket: &[Posting]) -> bool {
    let skipped = bucket[0].last_skipped;
    let skipped_one = skipped.is_some() && bucket.iter().all(|p| p.last_skipped == skipped);
    let common_marks = bucket.iter().fold(!0, |all, p| all & p.side.unshared.marks);
    !skipped_one && common_marks == 0
}

impl Join<'_, '_> {
    fn search(&mut self, mut bucket: Vec<Posting>) {
        // Of two that are alike, one has skipped no value. Only those count towards the size.
        let skipped_value = |posting: &Posting| posting.side.unshared.marks & VALUE != 0;
        bucket.stable_sort_by_key(skipped_value);
        let size = bucket.partition_point(|posting| !skipped_value(posting));
        if size <= SMALL_BUCKET {
            for at in 0..size {
                self.link_all(bucket[at], &bucket[at + 1..]);
            }
        } else if !self.link_all(bucket[0], &bucket[1..]) {
            self.index(&bucket);
        }
    }

    /// Compares `one` with each of `others`. Returns whether all are connected with it.
    fn link_all(&mut self, one: Posting, others: &[Posting]) -> bool {
        let failures = others.iter().filter(|other| !self.link(one, **other));
        failures.count() == 0
    }

    /// Puts each posting in the bucket of every token that can be its next shared one, and
    /// searches the buckets.
    fn index(&mut self, postings: &[Posting]) {
        let sizes = postings.iter().map(|posting| posting.side.whole);
        let smallest = sizes.reduce(Tally::least).unwrap_or_default();
        let (mut rows, mut exhausted) = (Vec::new(), Vec::new());
        'postings: for mut posting in postings.iter().copied() {
            let allowance = (self.likeness).allowance(posting.side.whole, smallest);
            while let Some(token) = posting.rest.split_off_first() {
                rows.push((token.key, posting));
                posting.last_skipped = Some(token.key);
                if !self.skip(&mut posting.side, token, allowance) {
                    continue 'postings;
                }
            }
            exhausted.push(posting);
        }
        self.search_exhausted(exhausted);
        rows.sort_unstable_by_key(|(key, _)| *key);
        let buckets = rows.chunk_by(|a, b| a.0 == b.0);
        for bucket in buckets.filter(|bucket| bucket.len() > 1) {
            let bucket: Vec<Posting> = bucket.iter().map(|row| row.1).collect();
            if can_match(&bucket) {
                self.search(bucket);
            }
        }
    }

    /// Counts `token` as unshared. Returns whether `side` is still within its `allowance`.
    fn skip(&self, side: &mut OverlapSide, token: &Element, allowance: Tally) -> bool {
        side.unshared = (side.unshared).plus(token.weight, self.likeness.marks(token.marks));
        side.unshared.fits(allowance)
    }

    /// Searches postings that have no tokens left, so that their sides tell which share enough.
    fn search_exhausted(&mut self, mut bucket: Vec<Posting>) {
        bucket.stable_sort_by_key(|posting| (posting.side, posting.copies[0]));
        let likeness = self.likeness;
        let compatible = |a, b| likeness.shares_enough(a, b);
        let budget = FAILURES_BEFORE_NEIGHBOURS + bucket.len() * NEIGHBOURS;
        let link = |a, b| self.link(a, b);
        if !connect(&bucket, |posting| posting.side, compatible, budget, link) {
            for (at, posting) in bucket.iter().enumerate() {
                self.link_all(
                    *posting,
                    &bucket[at + 1..bucket.len().min(at + 1 + NEIGHBOURS)],
                );
            }
        }
    }

    /// The final side of `own` against `other`; none if it has too much to itself.
    fn side_against(&self, own: Posting, other: Posting) -> Option<OverlapSide> {
        let mut side = own.side;
        let allowance = self.likeness.allowance(side.whole, other.side.whole);
        let is_unshared = |token: &&Element| other.rest.iter().all(|t| t.key != token.key);
        for token in own.rest.iter().filter(is_unshared) {
            if !self.skip(&mut side, token, allowance) {
                return None;
            }
        }
        Some(side)
    }

    /// Verifies a candidate pair and links it. Returns whether the two are connected.
    fn link(&mut self, a: Posting, b: Posting) -> bool {
        let (ours, theirs) = (a.copies, b.copies);
        if self.linker.are_connected(ours[0], theirs[0]) {
            return true;
        }
        let sides = (self.side_against(a, b)).and_then(|own| Some((own, self.side_against(b, a)?)));
        sides.is_some_and(|(a, b)| self.likeness.shares_enough(a, b))
            && (self.likeness).uses_words_alike(self.facts[ours[0]], self.facts[theirs[0]])
            && (ours.iter()).any(|&a| theirs.iter().any(|&b| self.linker.link(a, b)))
    }
}
