//! Whether the words that a longer statement adds are detail, or make it another fact.

use std::ops::Range;

use super::overlap::Overlap;
use crate::facts::text::token::{self, Gap, PhraseRole, Token, TokenKind, Traits};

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
        AddedRun {
            overlap,
            span,
            shared_before,
        }
        .is_detail()
    })
}

/// A run of added tokens.
struct AddedRun<'a> {
    overlap: &'a Overlap<'a>,
    span: Range<usize>,
    shared_before: usize,
}

impl AddedRun<'_> {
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

    /// `next` as the shorter statement has it.
    fn short_next(&self) -> Option<&Token> {
        let at = (*self.overlap.origins.get(self.span.end)?)?;
        self.overlap.short.get(at)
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
        !(self.without_reason().any(|token| self.qualifies(token))
            || self.narrows_the_scope()
            || self.extends_a_name()
            || self.changes_the_subject()
            || self.splits_the_statement()
            || self.changes_the_verb()
            || self.changes_the_object()
            || self.changes_the_last_word()
            || self.makes_a_sentence_of_a_title())
    }

    /// The added tokens up to a closing `because ...` or `to ...`, which may say anything.
    fn without_reason(&self) -> impl Iterator<Item = &Token> {
        let explains = |token: &Token| {
            token.is(Traits::REASON) || (token.role == PhraseRole::To && token.is(Traits::HEDGE))
        };
        let trails = self.next().is_none();
        self.tokens()
            .iter()
            .take_while(move |token| !(trails && explains(token)))
    }

    /// A doubt, a reversal, or an alternative to one of the statement's own values or antonyms.
    fn qualifies(&self, added: &Token) -> bool {
        let competes = |own: &Token| {
            (own.kind == added.kind && own.kind.is_value())
                || own.antonym_id ^ added.antonym_id == 1
        };
        // `changes` is as often a noun.
        let changes = added.is(Traits::CHANGE) && !added.is(Traits::INFLECTED);
        changes || added.is(Traits::HEDGE | Traits::ONCE) || self.overlap.short.iter().any(competes)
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
        // Without spaces a count is bound to its noun through a counter word.
        let counted = self
            .tokens()
            .windows(2)
            .any(|pair| pair[0].kind == TokenKind::Number && pair[1].kind == TokenKind::Character);
        (counted && self.tokens().len() == 2)
            || self.contacts().any(|(added, shared, gap)| {
                let given_name = Some(shared) == self.next()
                    && added.is(Traits::PERSONAL)
                    && shared.is(Traits::PERSONAL);
                let both_names = added.kind.is_name()
                    && shared.kind.is_name()
                    && !given_name
                    && !added.is(Traits::GENERIC);
                // `3 replicas` only counts what `replicas` left open.
                let plural = Some(shared) == self.next()
                    && self
                        .short_next()
                        .is_some_and(|token| token.is(Traits::INFLECTED))
                    && self.previous().is_none_or(|_| added.gap > Gap::Space);
                let counts = matches!(
                    added.kind,
                    TokenKind::Number | TokenKind::Version | TokenKind::Ordinal
                ) && !plural;
                let measures =
                    shared.kind == TokenKind::Number && !is_harmless(added) && added.kind.is_name();
                (gap == Gap::Hyphen && !added.is(Traits::DESCRIPTIVE))
                    || (gap == Gap::Space && (both_names || counts || measures))
            })
    }

    /// `the admin API` for `the API`; `the sister of Anna` for `Anna`.
    fn changes_the_subject(&self) -> bool {
        let Some(next) = self.next() else {
            return false;
        };
        if self.shared_before == 0 && next.role == PhraseRole::And {
            return true;
        }
        if self.tokens().iter().all(is_harmless) || self.describes_the_subject(next) {
            return false;
        }
        if self.shared_before == 0 {
            return !self.is_preamble(next);
        }
        let owned = self
            .previous()
            .into_iter()
            .chain(self.tokens())
            .any(|token| token.role == PhraseRole::Of);
        (self.tokens()[0].gap <= Gap::Space || owned) && self.is_in_subject(next)
    }

    /// `a dog` picks out no particular one that a modifier could change, and a full name only one.
    fn describes_the_subject(&self, next: &Token) -> bool {
        let long = self.overlap.long;
        let unspecific = long[0].is(Traits::INDEFINITE) || long[0].kind == TokenKind::Number;
        let full_name = self.shared_before == 0
            && long[self.span.end..]
                .iter()
                .take_while(|token| token.is(Traits::PERSONAL))
                .count()
                >= 2;
        let modifier = self.tokens()[1..]
            .iter()
            .chain([next])
            .all(|token| token.gap <= Gap::Space);
        (modifier && (unspecific || full_name)) || self.places_the_subject(next)
    }

    /// An owner, origin or name before the subject says which one was meant all along, provided the
    /// statement is too particular to hold for two.
    fn places_the_subject(&self, next: &Token) -> bool {
        let leads = self.shared_before == 0;
        let owns = self
            .tokens()
            .iter()
            .all(|token| token.role == PhraseRole::Of)
            && self.tokens()[0].gap == Gap::Sentence;
        let places = |token: &Token| {
            token.is(Traits::ORIGIN)
                || token.kind == TokenKind::Name
                || token.kind == TokenKind::Character
        };
        let modifies = next.gap <= Gap::Space && (leads || next.kind == TokenKind::Name);
        let names = next.is(Traits::PERSONAL) || self.tokens().iter().all(places);
        (leads && owns)
            || (self.is_particular() && (modifies && names || leads && next.gap >= Gap::Colon))
    }

    fn is_particular(&self) -> bool {
        const WORDS: usize = 5;
        token::length(
            self.overlap
                .short
                .iter()
                .filter(|token| !token.is(Traits::LIGHT)),
        ) >= WORDS
    }

    /// `Reminder: ...`, `Bo says ...`, `After the audit, ...`
    fn is_preamble(&self, next: &Token) -> bool {
        let reports = |token: &Token| is_harmless(token) || token.is(Traits::REPORTING);
        let label = next.gap > Gap::Space && self.tokens().iter().all(reports);
        let quotes = self.tokens().len() > 1
            && self
                .tokens()
                .last()
                .is_some_and(|verb| verb.is(Traits::QUOTING));
        let fronted = self.tokens()[0].role == PhraseRole::At && next.gap > Gap::Space;
        label || quotes || fronted
    }

    /// Whether the verb is still to come, as far as forms and function words tell.
    fn is_in_subject(&self, next: &Token) -> bool {
        let verbal = |token: &Token| token.is(Traits::VERBAL | Traits::PARTICIPLE);
        let opening = &self.overlap.long[1..self.span.start];
        let loosest = opening.iter().map(|token| token.gap).max();
        if loosest >= Some(Gap::Verb)
            || (next.gap == Gap::Phrase && self.tokens().iter().all(verbal))
        {
            return false;
        }
        let finite = |token: &Token| token.is(Traits::INFLECTED | Traits::PAST | Traits::VERBAL);
        let follows_verb = opening.last().is_some_and(finite) && !finite(next);
        let early = self.shared_before * 2 <= self.overlap.short.len();
        matches!(next.gap, Gap::Verb | Gap::Colon)
            || (early && loosest < Some(Gap::Phrase) && !follows_verb)
    }

    /// `approved the budget template` for `approved the budget`.
    fn changes_the_object(&self) -> bool {
        let (Some(shared), Some(added)) = (self.previous(), self.tokens().first()) else {
            return false;
        };
        let verbal = Traits::VERBAL | Traits::PARTICIPLE | Traits::PAST;
        let is_noun = |token: &Token| {
            matches!(token.kind, TokenKind::Word | TokenKind::Name)
                && !token.is(verbal)
                && !is_harmless(token)
        };
        let is_head =
            self.next().is_none_or(|next| next.gap > Gap::Space) && self.shared_before > 1;
        // `push to the main branch` only says what kind of thing `main` is.
        is_head
            && added.gap == Gap::Space
            && is_noun(shared)
            && is_noun(added)
            && added.kind == TokenKind::Word
            && !added.is(Traits::ATTRIBUTE)
    }

    /// `is learning to drive` for `drives`; `must be renewed` for `was renewed`.
    fn changes_the_verb(&self) -> bool {
        let (Some(next), Some(own), Some(added)) =
            (self.next(), self.short_next(), self.tokens().last())
        else {
            return false;
        };
        let governs =
            next.role == PhraseRole::To && next.gap == Gap::Phrase && own.role == PhraseRole::None;
        governs || (added.is(Traits::MODAL) && own.is(Traits::PREDICATE) && own.is(Traits::PAST))
    }

    /// One more Han character makes another word: 猫 is a cat, 熊猫 a panda.
    fn changes_the_last_word(&self) -> bool {
        let is_han = |token: &Token| token.kind == TokenKind::Character && !is_harmless(token);
        let at_end = self.overlap.short.len() - self.shared_before <= 1;
        let bound = |(_, shared, gap): (_, &Token, _)| gap == Gap::Space && is_han(shared);
        at_end && matches!(self.tokens(), [added] if is_han(added)) && self.contacts().any(bound)
    }

    /// `Quarterly tax report` is a topic; `Quarterly tax report needs work` says something of it.
    fn makes_a_sentence_of_a_title(&self) -> bool {
        let bare = self.overlap.short[1..]
            .iter()
            .all(|token| token.gap <= Gap::Space);
        let continues = self
            .tokens()
            .iter()
            .take_while(|token| token.gap <= Gap::Space || token.gap == Gap::Verb);
        bare && self.next().is_none() && continues.filter(|token| !is_harmless(token)).count() >= 2
    }

    /// `Owner is Bo, deputy is Al` has the words of `Owner is Al`, in two statements.
    fn splits_the_statement(&self) -> bool {
        let Some(resumes) = self.overlap.origins.get(self.span.end).copied().flatten() else {
            return false;
        };
        let breaks = |token: &Token| token.gap >= Gap::Verb;
        let parenthesis = self.tokens()[0].gap == Gap::Clause
            && self.next().is_some_and(|next| next.gap == Gap::Clause);
        let split = self.tokens()[1..].iter().chain(self.next()).any(breaks);
        let was_whole = self.overlap.short[resumes].gap < Gap::Clause;
        let same_break = self.tokens()[1..].iter().all(|token| !breaks(token))
            && self
                .next()
                .is_some_and(|next| next.gap <= self.overlap.short[resumes].gap);
        self.shared_before > 0 && split && was_whole && !parenthesis && !same_break
    }
}

fn is_harmless(token: &Token) -> bool {
    token.is(Traits::LIGHT | Traits::GENERIC | Traits::DESCRIPTIVE | Traits::QUOTING)
        || (token.kind == TokenKind::Character && token.weight == 1)
}
