//! Whether a new wording of a statement takes back what the old one said.

use crate::facts::Fact;
use crate::facts::text::token::{self, Token};

/// Beside the negation, opposite or value, one word in this many may differ.
const ONE_IN: usize = 4;

impl Fact {
    /// Whether this says what `old` did, but for a negation, an opposite or a value. Unlike a
    /// conflict, it takes for granted that the two are about one thing.
    pub fn reverses(&self, old: &Fact) -> bool {
        let (new, gone) = (unshared(self, old), unshared(old, self));
        let is_counterpart = |a: &Token, b: &Token| {
            (a.antonym_id != 0 && a.antonym_id == b.antonym_id ^ 1)
                || (a.kind.is_value() && a.kind.family() == b.kind.family())
        };
        let unmatched = |ours: &[&Token], theirs: &[&Token]| {
            let alone = |a: &&Token| !theirs.iter().any(|b| is_counterpart(a, b));
            token::length(ours.iter().copied().filter(alone))
        };
        let other = unmatched(&new, &gone) + unmatched(&gone, &new);
        let is_replaced = new
            .iter()
            .any(|a| gone.iter().any(|b| is_counterpart(a, b)));
        let shared = token::length(&self.tokens).saturating_sub(token::length(new));
        // `must not be public` and `must be private` agree.
        (is_replaced != (self.negations != old.negations)) && shared > 0 && other * ONE_IN <= shared
    }
}

fn unshared<'a>(fact: &'a Fact, other: &Fact) -> Vec<&'a Token> {
    let is_own = |token: &&Token| other.tokens.iter().all(|theirs| theirs.key != token.key);
    fact.tokens.iter().filter(is_own).collect()
}
