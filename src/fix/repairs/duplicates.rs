//! Fixes `duplicate` and `near-duplicate`: the fuller wording stays, and the others are archived.

use std::cmp::Reverse;

use super::archive;
use crate::check::Finding;
use crate::check::rules::facts::dates;
use crate::check::rules::facts::duplicates::{DUPLICATE, NEAR_DUPLICATE};
use crate::error::Result;
use crate::facts::{self, Fact, Relation};
use crate::fix::draft::RepairedVault;
use crate::markdown::entry::Entry;
use crate::sort::StableSort;
use crate::vault::memories::statements::{fact_of, occasion};
use crate::vault::profile::layout::Main;

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    let Some((path, main, _)) = draft.main() else {
        return Ok(());
    };
    let mut spare = Vec::new();
    for finding in [draft.found(&DUPLICATE), draft.found(&NEAR_DUPLICATE)].concat() {
        if finding.path == path {
            spare.extend(redundant(draft, &main, &finding).map(|entry| (finding.rule, entry)));
        }
    }
    spare.stable_sort_by_key(|(_, entry)| entry.line());
    spare.dedup_by_key(|(_, entry)| entry.line());
    archive::take(draft, spare);
    Ok(())
}

/// A cluster is a chain, whose ends may be different facts. So an entry goes only if one that
/// stays repeats that very entry.
fn redundant<'a>(
    draft: &RepairedVault,
    main: &'a Main,
    finding: &Finding,
) -> impl Iterator<Item = &'a Entry> + use<'a> {
    let related = finding
        .related
        .iter()
        .filter(|place| place.path == finding.path);
    let lines = related.map(|place| place.line).chain([finding.line]);
    let members =
        lines.filter_map(|line| main.entries.binary_search_by_key(&line, Entry::line).ok());
    let mut members: Vec<(&Entry, Fact, bool)> = members
        .map(|index| &main.entries[index])
        .map(|entry| {
            (
                entry,
                fact_of(entry),
                archive::is_movable(draft, &main.note, entry) && draft.is_chosen(entry.line()),
            )
        })
        .collect();
    members.stable_sort_by_key(|(entry, fact, movable)| {
        let learned = dates::learned(entry, draft.clock.today());
        (
            Reverse(fact.weight()),
            *movable,
            learned.is_none(),
            learned,
            entry.line(),
        )
    });
    let occasions = members
        .iter()
        .map(|it| occasion(draft.original, it.0, &it.1));
    let occasions: Vec<Option<String>> = occasions.collect();
    let mut kept: Vec<(Fact, Option<String>)> = Vec::new();
    members
        .into_iter()
        .zip(occasions)
        .filter_map(move |((entry, fact, movable), ours)| {
            let repeats = |(kept, theirs): &(Fact, Option<String>)| {
                (ours.is_none() || theirs.is_none() || ours == *theirs)
                    && matches!(
                        facts::compare(kept, &fact),
                        Some(Relation::Duplicate | Relation::NearDuplicate)
                    )
            };
            let goes = movable && kept.iter().any(repeats);
            kept.extend((!goes).then_some((fact, ours)));
            goes.then_some(entry)
        })
}
