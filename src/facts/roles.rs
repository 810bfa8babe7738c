//! Whether the words that two statements share play the same parts in both.

use super::overlap::Overlap;
use super::token::{Gap, Role, Token, Traits};

/// Roles that cannot stand in for each other: `to staging` is not `from staging`.
const EXCLUSIVE: [&[Role]; 4] = [
    &[
        Role::To,
        Role::From,
        Role::For,
        Role::By,
        Role::With,
        Role::Than,
    ],
    &[Role::At, Role::From],
    &[Role::And, Role::Or],
    &[Role::Subject, Role::Object, Role::From],
];

/// The looser test, for advice: nothing has traded places.
pub fn keep_their_places(overlap: &Overlap) -> bool {
    let pairs = &overlap.pairs;
    let tokens = |(i, j): (usize, usize)| [&overlap.short[i], &overlap.long[j]];
    pairs.iter().enumerate().all(|(nth, &first)| {
        // The latest place in `long` of a token that has crossed `first` so far.
        let mut pivot = None;
        let mut crossed = pairs[nth + 1..].iter().filter(|second| second.1 < first.1);
        crossed.all(|&second| {
            let around_pivot = pivot > Some(second.1);
            pivot = pivot.max(Some(second.1));
            !traded(tokens(first), tokens(second), around_pivot)
        })
    })
}

/// Whether `x` and `y`, which stand in opposite order in the two statements, swapped parts.
fn traded(x: [&Token; 2], y: [&Token; 2], around_pivot: bool) -> bool {
    let (x, y) = (x.map(|token| token.role), y.map(|token| token.role));
    let listed = |role| matches!(role, Role::And | Role::Or);
    if x[0] != x[1] && x == [y[1], y[0]] && !listed(x[0]) && !listed(x[1]) {
        return true;
    }
    let passive = |own: [Role; 2]| (own[0] == Role::By) != (own[1] == Role::By);
    // A phrase that moves together with its preposition keeps its part.
    let marked = |own: [Role; 2]| own[0] == own[1] && own[0] != Role::None && !listed(own[0]);
    around_pivot && !(passive(x) || passive(y) || (x != y && (marked(x) || marked(y))))
}

/// The strict test, for duplicates.
pub fn are_the_same(overlap: &Overlap) -> bool {
    overlap.shared().all(|(a, b)| agree(a, b))
        && keep_their_places(overlap)
        && !turns_passive_in_place(overlap)
        && !modifies_another_word(overlap)
}

fn agree(a: &Token, b: &Token) -> bool {
    let opens_phrase = a.gap > Gap::Space || b.gap > Gap::Space;
    let excludes = |roles: &&[Role]| roles.contains(&a.role) && roles.contains(&b.role);
    let other_role = a.role != b.role && opens_phrase && EXCLUSIVE.iter().any(excludes);
    let other_name = a.spelling != b.spelling && a.spelling != 0 && b.spelling != 0;
    !other_role && !other_name && a.is(Traits::NEGATED) == b.is(Traits::NEGATED) && a.pole == b.pole
}

/// `A calls B` against `A is called by B`.
fn turns_passive_in_place(overlap: &Overlap) -> bool {
    let in_order = overlap.pairs.is_sorted_by_key(|pair| pair.1);
    let turns =
        |a: &Token, b: &Token| a.role == Role::By && a.gap > Gap::Space && b.role != Role::By;
    in_order && overlap.shared().any(|(a, b)| turns(a, b) || turns(b, a))
}

/// `test server` against `server test`; `staging data for tests` against `data for staging tests`.
fn modifies_another_word(overlap: &Overlap) -> bool {
    let bound = |tokens: &[Token], at: usize| {
        tokens
            .get(at + 1)
            .is_some_and(|next| next.gap <= Gap::Space)
    };
    let origin = |j: usize| overlap.origins.get(j).copied().flatten();
    overlap.pairs.iter().any(|&(i, j)| {
        let token = &overlap.short[i];
        let movable = |token: &Token| token.is(Traits::GENERIC | Traits::LIGHT);
        if !bound(overlap.short, i) || movable(token) || movable(&overlap.short[i + 1]) {
            return false;
        }
        let mirrored = j > 0 && origin(j - 1) == Some(i + 1) && bound(overlap.long, j - 1);
        let rebound = bound(overlap.long, j) && origin(j + 1).is_some_and(|next| next != i + 1);
        let selects = token.is(Traits::SCOPE) || token.pole != 0;
        mirrored || (rebound && selects)
    })
}
