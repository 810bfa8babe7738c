//! The two degrees of likeness short of equal wording. Each is a test of how much two statements
//! share, which the index can prune by, and then a test of how the shared words are used.

use super::overlap::{self, Overlap, OverlapSide, Tally};
use super::{additions, roles};
use crate::facts::Fact;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Likeness {
    /// One statement's tokens all occur in the other: additions, never substitutions.
    Near,
    /// Most of their weight is shared.
    Similar,
}

/// Fewer tokens than this are a phrase that any longer statement may hold.
const FEWEST_CONTAINED: u8 = 3;
/// The least Dice coefficient of two similar statements, by token weight, in percent.
const DICE: u32 = 72;
/// Most tokens that a similar statement may have to itself.
const MOST_UNSHARED: u8 = 3;

impl Likeness {
    /// The most that a statement of `whole` can have to itself and be this alike to one that is at
    /// least as large as `other`.
    pub fn allowance(self, whole: Tally, other: Tally) -> Tally {
        match self {
            Likeness::Near => {
                let surplus = whole
                    .count
                    .saturating_sub(other.count.max(FEWEST_CONTAINED));
                Tally {
                    count: surplus.min(whole.count / 2),
                    ..whole
                }
            }
            Likeness::Similar => {
                let (own, other) = (u32::from(whole.weight), u32::from(other.weight));
                // The other statement is also at least as large as the shared part.
                let shared = ((own + other) * DICE)
                    .div_ceil(200)
                    .max((own * DICE).div_ceil(200 - DICE));
                Tally {
                    count: MOST_UNSHARED,
                    weight: own.saturating_sub(shared) as u16,
                    ..whole
                }
            }
        }
    }

    /// The marks of an unshared element. Two statements that both have a mark are not alike.
    pub fn marks(self, own: u8) -> u8 {
        match self {
            Likeness::Near => overlap::VALUE,
            Likeness::Similar => own,
        }
    }

    pub fn shares_enough(self, a: OverlapSide, b: OverlapSide) -> bool {
        let apart = match self {
            Likeness::Near => a.unshared.count > 0 && b.unshared.count > 0,
            Likeness::Similar => a.unshared.marks & b.unshared.marks != 0,
        };
        let fits = |own: OverlapSide, other: OverlapSide| {
            own.unshared.fits(self.allowance(own.whole, other.whole))
        };
        !apart && fits(a, b) && fits(b, a)
    }

    /// Statements are alike only if this is equal.
    pub fn polarity(self, fact: &Fact) -> u8 {
        match self {
            Likeness::Near => fact.negations,
            Likeness::Similar => fact.negations.min(1),
        }
    }

    /// For statements of equal polarity that share enough.
    pub fn uses_words_alike(self, a: &Fact, b: &Fact) -> bool {
        let order = |fact: &Fact| (fact.tokens.len(), fact.tokens_digest);
        let (short, long) = if order(a) <= order(b) { (a, b) } else { (b, a) };
        let overlap = Overlap::new(&short.tokens, &long.tokens);
        match self {
            Likeness::Near => roles::are_the_same(&overlap) && additions::are_detail(&overlap),
            Likeness::Similar => roles::keep_their_places(&overlap),
        }
    }

    pub fn holds(self, a: &Fact, b: &Fact) -> bool {
        if !a.is_statement() || !b.is_statement() || self.polarity(a) != self.polarity(b) {
            return false;
        }
        let (ours, theirs) = (overlap::elements(&a.tokens), overlap::elements(&b.tokens));
        self.shares_enough(
            OverlapSide::new(&ours, &theirs),
            OverlapSide::new(&theirs, &ours),
        ) && self.uses_words_alike(a, b)
    }
}
