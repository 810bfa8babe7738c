//! Finds the pairs of statements that may disagree, without comparing all pairs, and tells whether
//! two values for one key do.

use jiff::Timestamp;

use crate::facts::text::token::{Token, TokenKind};
use crate::facts::{Fact, Relation, compare};
use crate::markdown::date::{self, DateValue};
use crate::sort::StableSort;

/// Of the earlier statements that answer the same question, one is paired with at most this many.
const MOST_PAIRED: usize = 8;

/// The ways to name a day less exactly.
const VAGUE_DATES: [&str; 3] = ["%B %-d", "%B %Y", "%B"];
const CURRENCY_SIGNS: [char; 4] = ['$', '€', '£', '¥'];
const SWITCHES: [(&str, [&str; 3]); 2] = [
    ("true", ["yes", "on", "enabled"]),
    ("false", ["no", "off", "disabled"]),
];

/// One statement's answer to a question. Sorted by its fields in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ClaimAnswer {
    question: u64,
    heading: u64,
    index: usize,
    answer: u64,
}

/// Each statement with the latest before it that answer one of its questions otherwise.
pub fn conflict_candidates(facts: &[&Fact]) -> Vec<(usize, usize)> {
    let rows = facts.iter().enumerate().flat_map(|(index, fact)| {
        fact.claims.iter().map(move |claim| ClaimAnswer {
            question: claim.question,
            heading: fact.heading,
            index,
            answer: claim.answer,
        })
    });
    let mut rows: Vec<ClaimAnswer> = rows.collect();
    rows.stable_sort_by(Ord::cmp);
    let answer = |row: &ClaimAnswer| (row.answer, row.index);
    let mut pairs = Vec::new();
    let questions = rows.chunk_by(|a, b| a.question == b.question);
    for same_question in questions.filter(|same_question| same_question.len() > 1) {
        // Each heading is searched alone, so that other headings cannot use up `MOST_PAIRED`.
        let subjects: Vec<&[ClaimAnswer]> = same_question
            .chunk_by(|a, b| a.heading == b.heading)
            .collect();
        for subject in &subjects {
            pairs.extend(differing(&subject.iter().map(answer).collect::<Vec<_>>()));
        }
        // A whole sentence has a subject of its own, wherever it stands.
        if subjects.len() > 1 {
            let sentences = same_question.iter().filter(|row| !facts[row.index].keyed);
            let mut answers: Vec<_> = sentences.map(answer).collect();
            answers.stable_sort_by_key(|(_, index)| *index);
            pairs.extend(differing(&answers));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Pairs each answer with the latest other answers before it. Every answer that has a different
/// one gets a pair, however long a run of equal answers it is in.
pub fn differing<A: PartialEq>(answers: &[(A, usize)]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    // Where the run of equal answers starts that `at` is in.
    let mut run = 0;
    for (at, (answer, index)) in answers.iter().enumerate() {
        let mut from = at.saturating_sub(MOST_PAIRED);
        if answers[run].0 != *answer {
            // The first run has nothing before it, so all of it meets the answer that ends it.
            from = if run == 0 { 0 } else { from };
            run = at;
        }
        let before_run = run.checked_sub(1).filter(|last| *last < from);
        let earlier = (from..at).chain(before_run).map(|other| &answers[other]);
        let others = earlier.filter(|(other, _)| other != answer);
        pairs.extend(others.map(|(_, other)| (*other, *index)));
    }
    pairs
}

impl Fact {
    /// Whether two statements, each with its text, cannot both hold.
    pub fn rules_out(&self, text: &str, other: &Fact, other_text: &str) -> bool {
        // `Owner: Orla` and `Owner: Orla Quinn`
        let is_shorter = |a: &Fact, b: &Fact| {
            a.keyed && a.negations == b.negations && a.weight() < b.weight() && a.is_part_of(b)
        };
        // `docs/api/` and `docs/api/index.md`
        let is_folder_of = |a: &str, b: &str| {
            let rest = b.strip_prefix(a.trim_end_matches(['`', '/', '.']));
            rest.is_some_and(|rest| rest.starts_with('/'))
        };
        compare(self, other) == Some(Relation::Conflict)
            && !is_folder_of(text, other_text)
            && !is_folder_of(other_text, text)
            && !is_shorter(self, other)
            && !is_shorter(other, self)
            && !is_vaguer(other, other_text, text)
            && !is_vaguer(self, text, other_text)
    }

    /// Whether two values for one key are two different things. A placeholder differs from nothing,
    /// nor does a value from a fuller one (`Postgres`, `Postgres 15`), or from one of another type.
    pub fn values_differ(one: &str, other: &str) -> bool {
        if let [Ok(a), Ok(b)] = [one, other].map(str::parse::<Timestamp>) {
            return a != b;
        }
        let both_priced = one.contains(CURRENCY_SIGNS) && other.contains(CURRENCY_SIGNS);
        let [a, b] = [one, other].map(|text| {
            if both_priced {
                Fact::new(text, None)
            } else {
                Fact::new(&as_switch(text).replace(CURRENCY_SIGNS, ""), None)
            }
        });
        let (Some(first), Some(second)) = (a.tokens.first(), b.tokens.first()) else {
            return false;
        };
        let type_of = |token: &Token| Some(token.kind).filter(|kind| kind.is_value());
        let comparable = a.negations + b.negations == 0 && type_of(first) == type_of(second);
        comparable
            && match type_of(first) {
                None => !a.is_part_of(&b) && !b.is_part_of(&a),
                // What follows a figure is a remark on it, or else a unit that nobody knows.
                Some(TokenKind::Number) => first.key != second.key && a.weight() == b.weight(),
                Some(TokenKind::Date) if is_vaguer(&a, one, other) || is_vaguer(&b, other, one) => {
                    false
                }
                // A time that is followed by more may be in another time zone.
                Some(TokenKind::Time) if a.weight() + b.weight() > 2 => false,
                Some(_) => first.key != second.key,
            }
    }

    fn is_part_of(&self, other: &Fact) -> bool {
        let is_there = |token: &Token| other.tokens.iter().any(|theirs| theirs.key == token.key);
        self.tokens.iter().all(is_there)
    }
}

fn as_switch(value: &str) -> &str {
    let bare = value.trim_end_matches('.');
    let is_it = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(bare));
    let found = SWITCHES.iter().find(|(_, words)| is_it(words));
    found.map_or(value, |(state, _)| state)
}

/// Whether `fact`, whose text is `text`, names the day in `exact` without its year or its number.
fn is_vaguer(fact: &Fact, text: &str, exact: &str) -> bool {
    let dates = || {
        fact.tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Date)
    };
    if dates().next().is_none() || date::find(text).is_some() {
        return false;
    }
    let Some(DateValue::Valid(day)) = date::find(exact).map(|(_, spelled)| spelled.value) else {
        return false;
    };
    VAGUE_DATES.iter().any(|spelling| {
        let vague = Fact::new(&format!("in {}", day.strftime(spelling)), None);
        dates().any(|date| vague.tokens.iter().any(|token| token.key == date.key))
    })
}
