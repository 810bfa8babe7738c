//! Collects related pairs of facts into connected components.

use super::union_find::UnionFind;

pub struct Linker<'a> {
    exempt: &'a dyn Fn(usize, usize) -> bool,
    /// The components formed by every link so far.
    pub components: UnionFind,
    /// The pairs that joined two components.
    pub links: Vec<(usize, usize)>,
}

impl<'a> Linker<'a> {
    pub fn new(len: usize, exempt: &'a dyn Fn(usize, usize) -> bool) -> Linker<'a> {
        Linker {
            exempt,
            components: UnionFind::new(len),
            links: Vec::new(),
        }
    }

    pub fn are_connected(&mut self, a: usize, b: usize) -> bool {
        self.components.find(a) == self.components.find(b)
    }

    /// Connects two related facts unless they are exempt. Returns whether they are connected.
    pub fn link(&mut self, a: usize, b: usize) -> bool {
        if !self.are_connected(a, b) {
            if (self.exempt)(a.min(b), a.max(b)) {
                return false;
            }
            self.components.union(a, b);
            self.links.push((a, b));
        }
        true
    }
}

/// Depth-first search of the graph whose edges `link` tests. A member that was reached is never
/// tested again, so this is linear while `link` mostly succeeds. `members` are sorted by `class`,
/// and only `compatible` classes are tested. Returns false if it gave up after `budget` failures.
pub fn connect<T: Copy, C: PartialEq>(
    members: &[T],
    class: impl Fn(T) -> C,
    compatible: impl Fn(C, C) -> bool,
    mut budget: usize,
    mut link: impl FnMut(T, T) -> bool,
) -> bool {
    // Reversed, so that `pop` takes the members in order.
    let classes = members.chunk_by(|a, b| class(*a) == class(*b)).rev();
    let mut unreached: Vec<Vec<T>> = classes
        .map(|members| members.iter().rev().copied().collect())
        .collect();
    let mut stack = Vec::new();
    while let Some(from) = stack.pop().or_else(|| unreached.last_mut()?.pop()) {
        for others in &mut unreached {
            if (others.first()).is_some_and(|to| compatible(class(from), class(*to))) {
                stack.extend(others.extract_if(.., |to| link(from, *to)));
                let Some(left) = budget.checked_sub(others.len()) else {
                    return false;
                };
                budget = left;
            }
        }
        unreached.retain(|others| !others.is_empty());
    }
    true
}
