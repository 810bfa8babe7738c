//! Finds the pairs of statements that may disagree, without comparing all pairs.

use std::collections::HashMap;

use super::Fact;

/// In a larger crowd that answers one question, a statement is paired with this many only.
const MOST_RIVALS: usize = 8;

/// Each statement with the latest before it that answer one of its questions otherwise.
pub fn rivals(facts: &[&Fact]) -> Vec<(usize, usize)> {
    let claims = facts.iter().enumerate().flat_map(|(index, fact)| {
        let subject = if fact.keyed { fact.heading } else { 0 };
        fact.claims
            .iter()
            .map(move |claim| (claim.question, claim.answer, subject, index))
    });
    let mut claims: Vec<_> = claims.collect();
    claims.sort_unstable_by_key(|(question, _, _, index)| (*question, *index));
    let mut pairs = Vec::new();
    for crowd in claims
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|crowd| crowd.len() > 1)
    {
        // Fields under many headings make one crowd, in which each has only its own to answer to.
        let mut by_subject: HashMap<u64, Vec<(u64, usize)>> = HashMap::new();
        for (_, answer, subject, index) in crowd {
            by_subject
                .entry(*subject)
                .or_default()
                .push((*answer, *index));
        }
        if crowd.len() <= MOST_RIVALS {
            by_subject = [(
                0,
                crowd
                    .iter()
                    .map(|(_, answer, _, index)| (*answer, *index))
                    .collect(),
            )]
            .into();
        }
        by_subject
            .values()
            .for_each(|answers| pairs.extend(differing(answers)));
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Pairs each answer with the latest other answers before it. The first of a long run of equal
/// answers gets the next that differs too, so that none that has a rival is left without one.
pub fn differing<A: PartialEq>(answers: &[(A, usize)]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let mut last_other: Option<usize> = None;
    for (at, (answer, index)) in answers.iter().enumerate() {
        let changed = at > 0 && answers[at - 1].0 != *answer;
        let from = if changed && last_other.is_none() {
            0
        } else {
            at.saturating_sub(MOST_RIVALS)
        };
        last_other = if changed { Some(at - 1) } else { last_other };
        let earlier = answers[from..at].iter().chain(
            last_other
                .filter(|other| *other < from)
                .map(|other| &answers[other]),
        );
        pairs.extend(
            earlier
                .filter(|(other, _)| other != answer)
                .map(|(_, rival)| (*rival, *index)),
        );
    }
    pairs
}
