//! Groups the facts that `compare` would relate, without comparing all pairs. Identical facts are
//! found by sorting their digests, and alike ones by the set-similarity join in `join`.

mod join;
mod linker;
mod union_find;

use std::borrow::Borrow;

use super::compare::likeness::Likeness;
use super::{Fact, Group, Relation, conflict_candidates};
use crate::sort::StableSort;
use linker::{Linker, connect};
use union_find::UnionFind;

/// The groups of duplicates and of similar facts, ordered by first member. A group of duplicates
/// is `Duplicate` only if all its wordings are equal. Facts that duplicates or conflicts already
/// connect are not reported as similar. Pairs that are `exempt` are never related.
pub fn groups(facts: &[impl Borrow<Fact>], exempt: &dyn Fn(usize, usize) -> bool) -> Vec<Group> {
    let facts: &[&Fact] = &facts.iter().map(Borrow::borrow).collect::<Vec<_>>();
    let mut linker = Linker::new(facts.len(), exempt);
    let mut groups = link_duplicates(facts, &mut linker);

    // Conflicts make no group. They are linked only so that they are not also called similar.
    for (a, b) in conflict_candidates(facts) {
        linker.link(a, b);
    }
    linker.links.clear();

    for ids in &partitions(facts) {
        link_alike(facts, ids, Likeness::Similar, &mut linker);
    }
    groups.extend(linked_groups(facts, &linker.links, Relation::Similar));
    groups.stable_sort_by_key(|group| group.members[0]);
    groups
}

/// As [`groups`], in any order, and without the similar facts, which take most of the time to find.
pub fn duplicates(
    facts: &[impl Borrow<Fact>],
    exempt: &dyn Fn(usize, usize) -> bool,
) -> Vec<Group> {
    let facts = Vec::from_iter(facts.iter().map(Borrow::borrow));
    link_duplicates(&facts, &mut Linker::new(facts.len(), exempt))
}

fn link_duplicates(facts: &[&Fact], linker: &mut Linker) -> Vec<Group> {
    for ids in &partitions(facts) {
        link_equal(ids, |id| facts[id].wording, linker);
        let tokens = |id: usize| facts[id].is_statement().then_some(facts[id].tokens_digest);
        link_equal(ids, tokens, linker);
        link_sentences(facts, ids, linker);
        link_alike(facts, ids, Likeness::Near, linker);
    }
    linked_groups(facts, &linker.links, Relation::NearDuplicate)
}

/// Sets of facts in which any two may relate: all that have a subject of their own, and all under
/// each heading that is the subject of some.
fn partitions(facts: &[&Fact]) -> Vec<Vec<usize>> {
    let mut ids: Vec<usize> = (0..facts.len()).collect();
    ids.retain(|&id| facts[id].wording.is_some());
    let same_heading = |a: &usize, b: &usize| facts[*a].heading == facts[*b].heading;
    if ids.iter().all(|id| same_heading(id, &ids[0])) {
        return vec![ids];
    }
    let sentences = ids.iter().copied().filter(|&id| !facts[id].keyed);
    let mut partitions = vec![sentences.collect()];
    ids.stable_sort_by_key(|&id| facts[id].heading);
    let sections = ids.chunk_by(same_heading);
    let keyed = sections.filter(|ids| ids.len() > 1 && ids.iter().any(|&id| facts[id].keyed));
    partitions.extend(keyed.map(<[usize]>::to_vec));
    partitions
}

/// Links the facts that have the same `digest`.
fn link_equal(ids: &[usize], digest: impl Fn(usize) -> Option<u64>, linker: &mut Linker) {
    let row = |&id: &usize| Some((digest(id)?, id));
    let mut rows: Vec<_> = ids.iter().filter_map(row).collect();
    rows.stable_sort_by(Ord::cmp);
    for run in rows.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
        let link = |(_, a), (_, b)| linker.link(a, b);
        connect(run, |_| (), |_, _| true, usize::MAX, link);
    }
}

/// Links each fact with those that are one of its sentences.
fn link_sentences(facts: &[&Fact], ids: &[usize], linker: &mut Linker) {
    let row = |&id: &usize| (facts[id].wording, linker.components.find(id), id);
    let mut rows = Vec::from_iter(ids.iter().map(row));
    rows.stable_sort_by(Ord::cmp);
    // One link to a run of connected copies is enough.
    let runs = Vec::from_iter(rows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)));
    for &id in ids {
        for &sentence in &facts[id].sentences {
            let from = &runs[runs.partition_point(|run| run[0].0 < Some(sentence))..];
            for run in from.iter().take_while(|run| run[0].0 == Some(sentence)) {
                run.iter().any(|row| linker.link(id, row.2));
            }
        }
    }
}

fn link_alike(facts: &[&Fact], ids: &[usize], likeness: Likeness, linker: &mut Linker) {
    let mut ids = ids.to_vec();
    ids.retain(|&id| facts[id].is_statement());
    // Connected facts with identical tokens enter the join as one.
    let mut key = |id: &usize| (facts[*id].tokens_digest, linker.components.find(*id));
    ids.stable_sort_by_key(&mut key);
    let mut statements: Vec<&[usize]> = ids.chunk_by(|a, b| key(a) == key(b)).collect();
    statements.stable_sort_by_key(|copies| copies[0]);
    join::link_alike(facts, &statements, likeness, linker);
}

/// The connected components of `links`.
fn linked_groups(facts: &[&Fact], links: &[(usize, usize)], relation: Relation) -> Vec<Group> {
    let mut components = UnionFind::new(facts.len());
    links.iter().for_each(|&(a, b)| components.union(a, b));
    let ends = links.iter().flat_map(|&(a, b)| [a, b]);
    let mut rows: Vec<_> = ends.map(|id| (components.find(id), id)).collect();
    rows.stable_sort_by(Ord::cmp);
    rows.dedup();
    let group = |run: &[(usize, usize)]| {
        let equal = |&(first, id): &(usize, usize)| facts[first].wording == facts[id].wording;
        let exact = relation == Relation::NearDuplicate && run.iter().all(equal);
        Group {
            relation: if exact { Relation::Duplicate } else { relation },
            members: run.iter().map(|row| row.1).collect(),
        }
    };
    rows.chunk_by(|a, b| a.0 == b.0).map(group).collect()
}
