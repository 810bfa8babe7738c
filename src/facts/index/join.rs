//! Finds the pairs that share enough tokens. Each statement's tokens are put in order of rarity;
//! a bucket holds the statements that have the same first few *shared* tokens and can afford to
//! lack those they passed over. Large buckets split on the next shared token, small ones are
//! searched pair by pair. Every alike pair meets on the path that spells out what it shares.

use super::Linker;
use super::clusters::span;
use super::ranking::{BucketEntry, Ranked, rank};
use crate::facts::compare::likeness::Likeness;
use crate::facts::compare::overlap::{OverlapSide, Tally, VALUE};

/// A bucket is searched pair by pair if that takes at most this many tries a statement.
/// Tests split early, so that small inputs reach every branch.
const SMALL: usize = if cfg!(test) { 3 } else { 96 };

/// Hundreds of statements that use the same words in other roles can be told apart only pair by
/// pair. After this many such pairs in one bucket, each is tried with its neighbours alone.
const PATIENCE: usize = 500_000;
const NEIGHBOURS: usize = 6;

struct PairSearch<'a, 'b> {
    linker: &'a mut Linker<'b>,
    twins: &'a [&'a [u32]],
    likeness: Likeness,
    tokens: Vec<Ranked>,
    /// No statement in the present bucket is smaller.
    least: Tally,
}

/// Links every two of `twins` (sets of facts with one shape) that are alike.
pub fn connect(linker: &mut Linker, twins: &[&[u32]], likeness: Likeness) {
    let (tokens, mut cursors) = rank(twins.iter().map(|ids| linker.fact(ids[0])), likeness);
    let polarity =
        |cursor: &BucketEntry| likeness.polarity(linker.fact(twins[cursor.statement as usize][0]));
    cursors.sort_by_cached_key(polarity);
    let polarities = cursors.chunk_by(|a, b| polarity(a) == polarity(b));
    let mut buckets: Vec<Vec<BucketEntry>> = polarities.map(<[BucketEntry]>::to_vec).collect();
    let mut search = PairSearch {
        linker,
        twins,
        likeness,
        tokens,
        least: Tally::default(),
    };
    while let Some(bucket) = buckets.pop() {
        search.bucket(bucket, &mut buckets);
    }
}

impl PairSearch<'_, '_> {
    fn ahead(&self, cursor: &BucketEntry) -> &[Ranked] {
        &self.tokens[cursor.next as usize..cursor.end as usize]
    }

    fn allowance(&self, side: &OverlapSide) -> Tally {
        self.likeness.allowance(side.whole, self.least)
    }

    /// Counts `token` as one that the other statement lacks; false if that is too many.
    fn pass(&self, side: &mut OverlapSide, token: &Ranked) -> bool {
        side.unshared = side.unshared.plus(token.weight, token.marks);
        side.unshared.fits(self.allowance(side))
    }

    /// For two statements that share enough.
    fn link(&mut self, a: u32, b: u32) -> bool {
        let (ours, theirs) = (self.twins[a as usize], self.twins[b as usize]);
        let (a, b) = (self.linker.fact(ours[0]), self.linker.fact(theirs[0]));
        self.linker.connected.together(ours[0], theirs[0])
            || (self.likeness.uses_words_alike(a, b) && self.linker.link_any(ours, theirs))
    }

    fn bucket(&mut self, mut bucket: Vec<BucketEntry>, buckets: &mut Vec<Vec<BucketEntry>>) {
        let wholes = || bucket.iter().map(|cursor| cursor.side.whole);
        self.least.count = wholes().map(|whole| whole.count).min().unwrap_or(0);
        self.least.weight = wholes().map(|whole| whole.weight).min().unwrap_or(0);
        // One of any pair has passed over no value (for `Near`, nothing at all).
        bucket.sort_by_key(|cursor| cursor.side.unshared.marks & VALUE);
        let free = bucket.partition_point(|cursor| cursor.side.unshared.marks & VALUE == 0);
        if free <= SMALL {
            return self.try_pairs(&bucket, free);
        }
        // Near-copies of one statement connect here, which spares the search below.
        self.try_pairs(&bucket, 1);
        let first = |cursor: &BucketEntry| self.twins[cursor.statement as usize][0];
        let connected = &mut self.linker.connected;
        if !bucket
            .iter()
            .all(|cursor| connected.together(first(&bucket[0]), first(cursor)))
        {
            self.link_finished(&bucket);
            self.split(&bucket, buckets);
        }
    }

    /// Tries each of the first `count` statements with all after it.
    fn try_pairs(&mut self, bucket: &[BucketEntry], count: usize) {
        let sketches: Vec<Sketch> = bucket.iter().map(|cursor| self.sketch(cursor)).collect();
        for (nth, (a, ours)) in bucket.iter().zip(&sketches).enumerate().take(count) {
            for (b, theirs) in bucket.iter().zip(&sketches).skip(nth + 1) {
                if ours.admits(theirs) && theirs.admits(ours) && self.share_enough(a, b) {
                    self.link(a.statement, b.statement);
                }
            }
        }
    }

    fn sketch(&self, cursor: &BucketEntry) -> Sketch {
        let (allowed, used) = (self.allowance(&cursor.side), cursor.side.unshared);
        let by_weight =
            allowed.weight.saturating_sub(used.weight) / u16::from(cursor.rest.lightest.max(1));
        let by_count = allowed.count.saturating_sub(used.count);
        Sketch {
            bits: cursor.rest.bits,
            spare: by_weight.min(by_count.into()).into(),
        }
    }

    /// Whether two statements share enough, if what they passed over is indeed unshared.
    fn share_enough(&self, a: &BucketEntry, b: &BucketEntry) -> bool {
        let (mut ours, mut theirs) = (self.ahead(a), self.ahead(b));
        let (mut a, mut b) = (a.side, b.side);
        while a.unshared.marks & b.unshared.marks == 0 {
            let affordable = match (ours, theirs) {
                ([], []) => return self.likeness.shares_enough(a, b),
                ([x, xs @ ..], [y, ys @ ..]) if x.rank == y.rank => {
                    (ours, theirs) = (xs, ys);
                    true
                }
                ([x, xs @ ..], _) if theirs.first().is_none_or(|y| x.rank < y.rank) => {
                    ours = xs;
                    self.pass(&mut a, x)
                }
                _ => theirs
                    .split_off_first()
                    .is_some_and(|y| self.pass(&mut b, y)),
            };
            if !affordable {
                break;
            }
        }
        false
    }

    /// Links the statements that need share nothing beyond this bucket's tokens.
    fn link_finished(&mut self, bucket: &[BucketEntry]) {
        let nearly = bucket
            .iter()
            .filter(|cursor| cursor.end - cursor.next <= self.sketch(cursor).spare);
        let finished = nearly.filter_map(|cursor| {
            let mut side = cursor.side;
            let affordable = self
                .ahead(cursor)
                .iter()
                .all(|token| self.pass(&mut side, token));
            affordable.then_some((side, cursor.statement))
        });
        let mut finished: Vec<(OverlapSide, u32)> = finished.collect();
        finished.sort_unstable();
        let likeness = self.likeness;
        let mut patience = PATIENCE + finished.len() * NEIGHBOURS;
        let link = |a, b| {
            // Out of patience, every pair passes for linked, which ends the search.
            let linked = patience == 0 || self.link(a, b);
            patience -= usize::from(!linked);
            linked
        };
        span(&finished, |a, b| likeness.shares_enough(a, b), link);
        if patience == 0 {
            for window in finished.windows(NEIGHBOURS) {
                let (side, statement) = window[0];
                for other in window[1..]
                    .iter()
                    .filter(|other| likeness.shares_enough(side, other.0))
                {
                    self.link(statement, other.1);
                }
            }
        }
    }

    /// Makes a bucket for each token that can be the next shared one.
    fn split(&self, bucket: &[BucketEntry], buckets: &mut Vec<Vec<BucketEntry>>) {
        let mut moves = Vec::with_capacity(bucket.len() * 3);
        for mut cursor in bucket.iter().copied() {
            for token in self.ahead(&cursor) {
                cursor.next += 1;
                cursor.rest = token.rest;
                moves.push((token.rank, cursor));
                cursor.passed = Some(token.rank);
                if !self.pass(&mut cursor.side, token) {
                    break;
                }
            }
        }
        moves.sort_unstable_by_key(|step| step.0);
        for run in moves
            .chunk_by(|a, b| a.0 == b.0)
            .rev()
            .filter(|run| run.len() > 1)
        {
            let cursors = || run.iter().map(|step| step.1);
            let common_marks = cursors().fold(!0, |all, c| all & c.side.unshared.marks);
            // If all passed over the same token they share it, and meet on another path.
            let passed = run[0].1.passed;
            let off_path = passed.is_some() && cursors().all(|cursor| cursor.passed == passed);
            if common_marks == 0 && !off_path {
                buckets.push(cursors().collect());
            }
        }
    }
}

/// A statement's remaining tokens as bits, to rule most pairs out in a few instructions.
struct Sketch {
    bits: u64,
    /// How many more tokens it can afford to lack, at most.
    spare: u32,
}

impl Sketch {
    fn admits(&self, other: &Sketch) -> bool {
        (self.bits & !other.bits).count_ones() <= self.spare
    }
}
