//! Fixes `bloat`, `over-budget` and `unloaded`, and carries out `--fit`, by moving no more than it
//! must. A dated memory gives up its oldest entries. In any other, place and age say nothing of
//! what matters, so finished tasks go, and then whole sections.

use super::{archive, sections};
use crate::check::load;
use crate::check::rule::Rule;
use crate::check::rules::facts::dates;
use crate::check::rules::layout::size::{BLOAT, OVER_BUDGET, UNLOADED};
use crate::error::Result;
use crate::fix::draft::RepairedVault;
use crate::markdown::Note;
use crate::markdown::edit::document::Document;
use crate::markdown::entry::{self, Entry};
use crate::sort::StableSort;
use crate::vault::profile::ProfileName;
use crate::vault::profile::layout::Main;

/// A size to get the main file down to.
#[derive(Clone, Copy)]
pub struct Goal {
    pub rule: &'static Rule,
    /// Of its [gauge](load::gauge).
    percent: usize,
}

impl Goal {
    pub fn allows(self, fullness: usize) -> bool {
        fullness <= self.percent * 100
    }
}

/// What share of its limit the main file would take as `document`, in hundredths of a percent.
pub fn fullness(draft: &RepairedVault, document: &Document) -> usize {
    let usage = load::gauge(&draft.vault, &Note::from_bytes(document.to_bytes()));
    usage.share(usage.used * 100)
}

/// The first that can be reached counts.
fn goals(draft: &RepairedVault) -> Vec<Goal> {
    let is_found = |rule: &Rule| {
        draft
            .found(rule)
            .iter()
            .any(|it| Some(&it.path) == draft.vault.layout.main.as_ref())
    };
    // Only a dated memory is a log, whose top may go. Any other gives up no more than `bloat` asks.
    let rows: &[(&Rule, usize)] = match load::limit(&draft.vault) {
        Some(_) => &[(&UNLOADED, 100)],
        None if is_dated(draft) => &[(&BLOAT, 100), (&BLOAT, 200), (&OVER_BUDGET, 100)],
        None => &[(&BLOAT, 200)],
    };
    let mut goals = rows.iter().filter(|(rule, _)| is_found(rule));
    let goal = |&(rule, percent): &(&'static Rule, usize)| Goal { rule, percent };
    match draft.wishes.fit {
        Some(percent) => vec![Goal {
            rule: goals.next().map_or(&OVER_BUDGET, |it| it.0),
            percent,
        }],
        None => goals.map(goal).collect(),
    }
}

fn is_dated(draft: &RepairedVault) -> bool {
    draft.vault.layout.profile.name == ProfileName::Dated
}

/// Whether the main file is still larger than was asked for, or than `check` allows.
pub fn needs_room(draft: &RepairedVault) -> bool {
    let mut goals = goals(draft);
    goals.retain(|it| it.rule.id != OVER_BUDGET.id || draft.wishes.fit.is_some());
    (goals.last().zip(draft.main()))
        .is_some_and(|(goal, (.., document))| !goal.allows(fullness(draft, &document)))
}

pub fn fits_its_host(draft: &RepairedVault, document: &Document) -> bool {
    fullness(draft, document) <= 100 * 100
}

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    let Some((path, main, document)) = draft.main() else {
        return Ok(());
    };
    for goal in goals(draft) {
        let is_asked = draft.wishes.fit.is_some();
        let mut spare = if is_dated(draft) {
            oldest_first(draft, &path, &main)?
        } else {
            finished(draft, &main)
        };
        // Mere advice moves only entries that say themselves that they are old.
        if goal.rule.id == OVER_BUDGET.id && !is_asked {
            let learned = |entry: &Entry| dates::learned(entry, draft.clock.today());
            let newest = main.entries.iter().filter_map(learned).max();
            spare.retain(|entry| learned(entry).is_some() && learned(entry) < newest);
        }
        spare.truncate(main.entries.len().saturating_sub(1));
        let misses = |count: &usize| {
            !goal.allows(fullness(
                draft,
                &archive::without(&document, &spare[..*count]),
            ))
        };
        let needed = Vec::from_iter(0..=spare.len()).partition_point(misses);
        if needed > spare.len() && is_dated(draft) && !is_asked {
            continue;
        }
        if needed > 0 && spare.is_empty() && !is_dated(draft) {
            sections::move_out(draft, goal);
        }
        spare.truncate(needed);
        archive::take(
            draft,
            spare
                .into_iter()
                .map(|entry| (goal.rule.id, entry))
                .collect(),
        );
        break;
    }
    Ok(())
}

fn candidates<'a>(draft: &RepairedVault, main: &'a Main) -> Vec<&'a Entry> {
    let may_go = |entry: &&Entry| {
        draft.is_chosen(entry.line()) && archive::is_movable(draft, &main.note, entry)
    };
    main.entries.iter().filter(may_go).collect()
}

/// The tasks that are ticked, with all below them. One that leads to a note would leave that unread.
fn finished<'a>(draft: &RepairedVault, main: &'a Main) -> Vec<&'a Entry> {
    let mut tasks = candidates(draft, main);
    tasks.retain(|entry| {
        let source = entry.source(&main.note);
        entry::tick(source) == Some('x')
            && !["[ ]", ".md", "[["].iter().any(|it| source.contains(it))
    });
    tasks
}

/// By their own dates, else by the history's, else by their order. Open tasks come last, and
/// numbered steps last of their day.
fn oldest_first<'a>(draft: &RepairedVault, path: &str, main: &'a Main) -> Result<Vec<&'a Entry>> {
    let learned = |entry: &Entry| dates::learned(entry, draft.clock.today());
    let (dated, undated): (Vec<&Entry>, Vec<&Entry>) = candidates(draft, main)
        .into_iter()
        .partition(|entry| learned(entry).is_some());
    let seen = if undated.is_empty() {
        Vec::new()
    } else {
        draft.past.first_seen(
            path,
            draft.vault.layout.profile.entry,
            &undated,
            draft.clock.today(),
            draft.wishes.encoding,
        )?
    };
    let dated = dated.into_iter().map(|entry| (entry, learned(entry)));
    let mut all: Vec<_> = dated
        .chain(
            undated
                .into_iter()
                .zip(seen.iter().map(|seen| Some(seen.day))),
        )
        .collect();
    // In a file that grows at the top, the lower of two entries of one day is the older.
    let ends = [main.entries.first(), main.entries.last()].map(|entry| learned(entry?));
    let grows_upwards = matches!(ends, [Some(top), Some(bottom)] if top > bottom);
    all.stable_sort_by_key(|(entry, day)| {
        let source = entry.source(&main.note);
        let is_open = entry::tick(source) == Some(' ');
        let is_step = source.starts_with(|c: char| c.is_ascii_digit());
        (
            is_open,
            *day,
            is_step,
            if grows_upwards {
                usize::MAX - entry.line()
            } else {
                entry.line()
            },
        )
    });
    Ok(all.into_iter().map(|(entry, _)| entry).collect())
}
