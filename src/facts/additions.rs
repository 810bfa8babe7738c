//! Whether the words that a longer statement adds are detail, or make it another fact.

use std::ops::Range;

use super::overlap::Overlap;
use super::token::{Gap, Kind, Role, Token, Traits};

/// For an overlap in which every token of `short` is shared.
pub fn are_detail(overlap: &Overlap) -> bool {
    let mut start = 0;
    let mut shared_before = 0;
    let mut runs = overlap.origins.chunk_by(|a, b| a.is_some() == b.is_some());
    runs.all(|run| {
        let span = start..start + run.len();
        start = span.end;
        if run[0].is_some() {
            shared_before += run.len();
            return true;
        }
        Addition {
            overlap,
            span,
            shared_before,
        }
        .is_detail()
    })
}

/// A run of added tokens.
struct Addition<'a> {
    overlap: &'a Overlap<'a>,
    span: Range<usize>,
    shared_before: usize,
}

impl Addition<'_> {
    fn tokens(&self) -> &[Token] {
        &self.overlap.long[self.span.clone()]
    }

    /// The shared token before the run.
    fn previous(&self) -> Option<&Token> {
        self.overlap.long[..self.span.start].last()
    }

    /// The shared token after the run.
    fn next(&self) -> Option<&Token> {
        self.overlap.long.get(self.span.end)
    }

    /// Added tokens that touch a shared one, each with that token and the gap between them.
    fn contacts(&self) -> impl Iterator<Item = (&Token, &Token, Gap)> {
        let left = self.tokens().first().zip(self.previous());
        let right = self.tokens().last().zip(self.next());
        let left = left.map(|(added, shared)| (added, shared, added.gap));
        left.into_iter()
            .chain(right.map(|(added, shared)| (added, shared, shared.gap)))
    }

    fn is_detail(&self) -> bool {
        !(self.tokens().iter().any(|token| self.qualifies(token))
            || self.narrows_the_scope()
            || self.extends_a_name()
            || self.changes_the_subject()
            || self.parts_the_statement())
    }

    /// A doubt, a reversal, or a rival to one of the statement's own values or poles.
    fn qualifies(&self, added: &Token) -> bool {
        let rivals = |own: &Token| {
            (own.kind == added.kind && own.kind.is_value()) || own.pole ^ added.pole == 1
        };
        added.is(Traits::HEDGE | Traits::CHANGE) || self.overlap.short.iter().any(rivals)
    }

    /// `in staging`, unless it is in a later clause of its own.
    fn narrows_the_scope(&self) -> bool {
        let trails = self.next().is_none();
        let own_clause = |token: &&Token| !trails || token.gap < Gap::Colon;
        let mut clause = self.tokens().iter().take_while(own_clause);
        let aside = self.tokens().len() <= 2;
        clause.any(|token| token.is(Traits::SCOPE))
            || (aside && self.tokens().iter().any(|token| token.is(Traits::SCOPE)))
    }

    /// `React Native`, `worker-canary`, `sprint 21`.
    fn extends_a_name(&self) -> bool {
        self.contacts().any(|(added, shared, gap)| {
            let both_names = added.kind.is_name() && shared.kind.is_name();
            let counts = matches!(added.kind, Kind::Number | Kind::Version | Kind::Ordinal);
            let measures =
                shared.kind == Kind::Number && !is_harmless(added) && added.kind.is_name();
            gap == Gap::Hyphen || (gap == Gap::Space && (both_names || counts || measures))
        })
    }

    /// `the admin API` for `the API`; `the sister of Anna` for `Anna`.
    fn changes_the_subject(&self) -> bool {
        let Some(next) = self.next() else {
            return false;
        };
        if self.tokens().iter().all(is_harmless) {
            return false;
        }
        if self.shared_before == 0 {
            let reports = |token: &Token| is_harmless(token) || token.is(Traits::REPORTING);
            let fronted = self.tokens()[0].role == Role::At && next.gap > Gap::Space;
            return !(fronted || (next.gap > Gap::Space && self.tokens().iter().all(reports)));
        }
        let opening = &self.overlap.long[1..self.span.start];
        let early = self.shared_before * 2 <= self.overlap.short.len();
        let in_subject = match opening.iter().map(|token| token.gap).max() {
            Some(gap) if gap >= Gap::Verb => false,
            _ if matches!(next.gap, Gap::Verb | Gap::Colon) => true,
            gap => early && gap < Some(Gap::Phrase),
        };
        let owned = self.previous().is_some_and(|token| token.role == Role::Of);
        in_subject && (self.tokens()[0].gap <= Gap::Space || owned)
    }

    /// `Owner is Bo, deputy is Al` has the words of `Owner is Al`, in two statements.
    fn parts_the_statement(&self) -> bool {
        let Some(resumes) = self.overlap.origins.get(self.span.end).copied().flatten() else {
            return false;
        };
        let breaks = |token: &Token| token.gap >= Gap::Verb;
        let parenthesis = self.tokens()[0].gap == Gap::Clause
            && self.next().is_some_and(|next| next.gap == Gap::Clause);
        let parted = self.tokens()[1..].iter().chain(self.next()).any(breaks);
        let was_whole = self.overlap.short[resumes].gap < Gap::Clause;
        let same_break = self.tokens()[1..].iter().all(|token| !breaks(token))
            && self
                .next()
                .is_some_and(|next| next.gap <= self.overlap.short[resumes].gap);
        self.shared_before > 0 && parted && was_whole && !parenthesis && !same_break
    }
}

fn is_harmless(token: &Token) -> bool {
    token.is(Traits::LIGHT | Traits::GENERIC)
        || (token.kind == Kind::Character && token.weight == 1)
}
