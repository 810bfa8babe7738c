//! Finds what `compare` would find on all pairs, in near-linear time. Equal wordings and
//! conflicts are found by sorting digests; the two likenesses by the search in `join`.

mod clusters;
mod join;
mod ranking;

use std::borrow::Borrow;

use super::compare::likeness::Likeness;
use super::{Fact, Group, Relation, compare};
use clusters::{Clusters, span};

/// The related facts, ordered by first member. A cluster of duplicates is one group, and is
/// `Duplicate` only if all its wordings are equal. Conflicts then join what is not yet connected,
/// and similarities what is left, so a fact is in at most one group of each of the three.
/// Pairs that are `exempt` are never related.
pub fn groups(
    facts: &[impl Borrow<Fact>],
    exempt: &(dyn Fn(usize, usize) -> bool + Sync),
) -> Vec<Group> {
    let facts: &[&Fact] = &facts.iter().map(Borrow::borrow).collect::<Vec<_>>();
    let partitions = partitions(facts);
    let mut linker = Linker {
        facts,
        exempt,
        connected: Clusters::new(facts.len()),
        links: Vec::new(),
    };
    let mut groups = Vec::new();
    for relation in [
        Relation::NearDuplicate,
        Relation::Conflict,
        Relation::Similar,
    ] {
        for arena in &partitions {
            match relation {
                Relation::Conflict => linker.conflicts(arena),
                Relation::Similar => linker.alike(arena, Likeness::Similar),
                Relation::Duplicate | Relation::NearDuplicate => {
                    linker.equal_wordings(arena);
                    linker.alike(arena, Likeness::Near);
                }
            }
        }
        groups.extend(linker.take_groups(relation));
    }
    groups.sort_by_cached_key(|group| group.members[0]);
    groups
}

/// Sets of facts in which any two may relate: all that have their own subject, and all under
/// each heading that is the subject of one.
fn partitions(facts: &[&Fact]) -> Vec<Vec<u32>> {
    let fact = |id: &u32| &facts[*id as usize];
    let mut ids: Vec<u32> = (0..).take(facts.len()).collect();
    ids.retain(|id| fact(id).wording.is_some());
    let free: Vec<u32> = ids.iter().copied().filter(|id| !fact(id).keyed).collect();
    if free.len() == ids.len()
        || ids
            .iter()
            .all(|id| fact(id).heading == fact(&ids[0]).heading)
    {
        return vec![ids];
    }
    ids.sort_by_cached_key(|id| fact(id).heading);
    let sections = ids.chunk_by(|a, b| fact(a).heading == fact(b).heading);
    let keyed = sections.filter(|ids| ids.len() > 1 && ids.iter().any(|id| fact(id).keyed));
    [free]
        .into_iter()
        .chain(keyed.map(<[u32]>::to_vec))
        .collect()
}

struct Linker<'a> {
    facts: &'a [&'a Fact],
    exempt: &'a dyn Fn(usize, usize) -> bool,
    /// By every relation found so far.
    connected: Clusters,
    /// The pairs that joined two clusters since the last groups were taken.
    links: Vec<(u32, u32)>,
}

impl<'a> Linker<'a> {
    fn fact(&self, id: u32) -> &'a Fact {
        self.facts[id as usize]
    }

    fn is_exempt(&self, a: u32, b: u32) -> bool {
        (self.exempt)(a.min(b) as usize, a.max(b) as usize)
    }

    /// Connects two related facts unless they are exempt, and says whether they are connected.
    fn link(&mut self, a: u32, b: u32) -> bool {
        if !self.connected.together(a, b) {
            if self.is_exempt(a, b) {
                return false;
            }
            debug_assert!(compare(self.fact(a), self.fact(b)).is_some());
            self.connected.join(a, b);
            self.links.push((a, b));
        }
        true
    }

    /// Links facts of one key whose parts `meet`.
    fn link_by_key(&mut self, mut rows: Vec<(u64, u64, u32)>, meet: fn(u64, u64) -> bool) {
        rows.sort_unstable();
        for run in rows.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            let members: Vec<_> = run.iter().map(|row| (row.1, row.2)).collect();
            span(&members, meet, |a, b| self.link(a, b));
        }
    }

    fn equal_wordings(&mut self, arena: &[u32]) {
        let rows = arena
            .iter()
            .filter_map(|&id| Some((self.fact(id).wording?, 0, id)));
        self.link_by_key(rows.collect(), |_, _| true);
    }

    fn conflicts(&mut self, arena: &[u32]) {
        let rows = arena.iter().flat_map(|&id| {
            let claims = self.fact(id).claims.iter();
            claims.map(move |claim| (claim.question, claim.answer, id))
        });
        self.link_by_key(rows.collect(), |a, b| a != b);
    }

    fn alike(&mut self, arena: &[u32], likeness: Likeness) {
        let statements = arena
            .iter()
            .copied()
            .filter(|&id| self.fact(id).is_statement());
        let mut rows: Vec<_> = statements.map(|id| (self.fact(id).shape, 0, id)).collect();
        if likeness == Likeness::Near {
            self.link_by_key(rows.clone(), |_, _| true);
        }
        // Connected facts of one shape enter the search as one.
        for row in &mut rows {
            row.1 = self.connected.root(row.2).into();
        }
        rows.sort_unstable();
        let ids: Vec<u32> = rows.iter().map(|row| row.2).collect();
        let mut rest = &ids[..];
        let mut twins: Vec<&[u32]> = Vec::new();
        for run in rows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            twins.extend(rest.split_off(..run.len()));
        }
        twins.sort_unstable_by_key(|ids| ids[0]);
        join::connect(self, &twins, likeness);
    }

    /// Links two sets of twins through the first pair that is not exempt.
    fn link_any(&mut self, ours: &[u32], theirs: &[u32]) -> bool {
        ours.iter()
            .any(|&a| theirs.iter().any(|&b| self.link(a, b)))
    }

    fn take_groups(&mut self, relation: Relation) -> Vec<Group> {
        let links = std::mem::take(&mut self.links);
        let mut linked = Clusters::new(self.facts.len());
        links.iter().for_each(|&(a, b)| linked.join(a, b));
        let ends = links.iter().flat_map(|&(a, b)| [a, b]);
        let mut rows: Vec<_> = ends.map(|id| (linked.root(id), id)).collect();
        rows.sort_unstable();
        rows.dedup();
        let group = |run: &[(u32, u32)]| {
            let equal = |row: &(u32, u32)| self.fact(row.0).wording == self.fact(row.1).wording;
            let exact = relation == Relation::NearDuplicate && run.iter().all(equal);
            Group {
                relation: if exact { Relation::Duplicate } else { relation },
                members: run.iter().map(|row| row.1 as usize).collect(),
            }
        };
        rows.chunk_by(|a, b| a.0 == b.0).map(group).collect()
    }
}
