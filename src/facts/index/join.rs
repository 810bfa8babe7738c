//! Finds the pairs that share enough tokens. Each statement's tokens are put in order of rarity;
//! a bucket holds the statements that have the same first few *shared* tokens and can afford to
//! lack those they passed over. Large buckets split on the next shared token, small ones are
//! searched pair by pair. Every alike pair meets on the path that spells out what it shares.

use super::Linker;
use super::clusters::span;
use crate::facts::digest::{self, Map};
use crate::facts::likeness::Likeness;
use crate::facts::overlap::{self, Side, Tally, VALUE};

/// A bucket is searched pair by pair if that takes at most this many tries a statement.
/// Tests split early, so that small inputs reach every branch.
const SMALL: usize = if cfg!(test) { 3 } else { 64 };

/// Hundreds of statements that use the same words in other roles can be told apart only pair by
/// pair. After this many such pairs in one bucket, each is tried with its neighbours alone.
const PATIENCE: usize = 500_000;
const NEIGHBOURS: usize = 6;

#[derive(Clone, Copy)]
struct Ranked {
    rank: u32,
    weight: u8,
    marks: u8,
}

/// A statement in a bucket.
#[derive(Clone, Copy)]
struct Cursor {
    statement: u32,
    /// Its tokens not yet shared or passed over are `tokens[next..end]`.
    next: u32,
    end: u32,
    /// The rank of the token that it passed over last.
    passed: Option<u32>,
    side: Side,
}

struct Search<'a, 'b> {
    linker: &'a mut Linker<'b>,
    twins: &'a [&'a [u32]],
    likeness: Likeness,
    tokens: Vec<Ranked>,
    /// No statement in the present bucket is smaller.
    least: Tally,
}

/// Links every two of `twins` (sets of facts with one shape) that are alike.
pub fn connect(linker: &mut Linker, twins: &[&[u32]], likeness: Likeness) {
    let (tokens, mut cursors) = rank(linker, twins, likeness);
    let polarity =
        |cursor: &Cursor| likeness.polarity(linker.fact(twins[cursor.statement as usize][0]));
    cursors.sort_by_cached_key(polarity);
    let polarities = cursors.chunk_by(|a, b| polarity(a) == polarity(b));
    let mut buckets: Vec<Vec<Cursor>> = polarities.map(<[Cursor]>::to_vec).collect();
    let mut search = Search {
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

/// All tokens, rarest first within each statement, and a cursor at the start of each.
fn rank(linker: &Linker, twins: &[&[u32]], likeness: Likeness) -> (Vec<Ranked>, Vec<Cursor>) {
    let mut ids: Map<u32> = Map::default();
    let mut counts: Vec<(u32, u32)> = Vec::new();
    let mut tokens = Vec::new();
    let mut cursors = Vec::with_capacity(twins.len());
    for (facts, statement) in twins.iter().zip(0..) {
        let next = tokens.len() as u32;
        let mut side = Side::default();
        for element in overlap::elements(&linker.fact(facts[0]).tokens) {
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
            });
        }
        let end = tokens.len() as u32;
        cursors.push(Cursor {
            statement,
            next,
            end,
            passed: None,
            side,
        });
    }
    counts.sort_unstable();
    let mut ranks = vec![0; counts.len()];
    for (&(_, id), rank) in counts.iter().zip(0..) {
        ranks[id as usize] = rank;
    }
    for cursor in &cursors {
        let own = &mut tokens[cursor.next as usize..cursor.end as usize];
        own.iter_mut()
            .for_each(|token| token.rank = ranks[token.rank as usize]);
        own.sort_unstable_by_key(|token| token.rank);
    }
    (tokens, cursors)
}

impl Search<'_, '_> {
    fn ahead(&self, cursor: &Cursor) -> &[Ranked] {
        &self.tokens[cursor.next as usize..cursor.end as usize]
    }

    /// Counts `token` as one that the other statement lacks; false if that is too many.
    fn pass(&self, side: &mut Side, token: &Ranked) -> bool {
        side.unshared = side.unshared.plus(token.weight, token.marks);
        self.likeness.may_lack(*side, self.least)
    }

    fn link(&mut self, a: u32, b: u32) -> bool {
        let (ours, theirs) = (self.twins[a as usize], self.twins[b as usize]);
        let (a, b) = (self.linker.fact(ours[0]), self.linker.fact(theirs[0]));
        self.linker.connected.together(ours[0], theirs[0])
            || (self.likeness.holds(a, b) && self.linker.link_any(ours, theirs))
    }

    fn bucket(&mut self, mut bucket: Vec<Cursor>, buckets: &mut Vec<Vec<Cursor>>) {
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
        let first = |cursor: &Cursor| self.twins[cursor.statement as usize][0];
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
    fn try_pairs(&mut self, bucket: &[Cursor], count: usize) {
        let sketches: Vec<Sketch> = bucket.iter().map(|cursor| self.sketch(cursor)).collect();
        for (nth, (a, ours)) in bucket.iter().zip(&sketches).enumerate().take(count) {
            for (b, theirs) in bucket.iter().zip(&sketches).skip(nth + 1) {
                if ours.admits(theirs) && theirs.admits(ours) && self.share_enough(a, b) {
                    self.link(a.statement, b.statement);
                }
            }
        }
    }

    fn sketch(&self, cursor: &Cursor) -> Sketch {
        let bit = |token: &Ranked| 1 << (digest::mix(0, token.rank.into()) & 63);
        let ahead = self.ahead(cursor);
        let lightest = ahead.iter().map(|token| token.weight).min().unwrap_or(0);
        let mut side = cursor.side;
        let affordable = |_: &&Ranked| {
            side.unshared = side.unshared.plus(lightest, 0);
            self.likeness.may_lack(side, self.least)
        };
        Sketch {
            bits: ahead.iter().fold(0, |bits, token| bits | bit(token)),
            spare: ahead.iter().take_while(affordable).count() as u32,
        }
    }

    /// Whether two statements share enough, if what they passed over is indeed unshared.
    fn share_enough(&self, a: &Cursor, b: &Cursor) -> bool {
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
    fn link_finished(&mut self, bucket: &[Cursor]) {
        let finished = bucket.iter().filter_map(|cursor| {
            let mut side = cursor.side;
            let affordable = self
                .ahead(cursor)
                .iter()
                .all(|token| self.pass(&mut side, token));
            affordable.then_some((side, cursor.statement))
        });
        let mut finished: Vec<(Side, u32)> = finished.collect();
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
                window[1..].iter().for_each(|other| {
                    self.link(window[0].1, other.1);
                });
            }
        }
    }

    /// Makes a bucket for each token that can be the next shared one.
    fn split(&self, bucket: &[Cursor], buckets: &mut Vec<Vec<Cursor>>) {
        let mut moves = Vec::with_capacity(bucket.len() * 3);
        for mut cursor in bucket.iter().copied() {
            for token in self.ahead(&cursor) {
                cursor.next += 1;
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
