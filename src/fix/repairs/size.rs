//! Fixes `bloat`, `over-budget` and `unloaded`: archives the oldest entries, and no more than it must.

use super::archive;
use crate::check::load;
use crate::check::rules::facts::dates;
use crate::check::rules::layout::size::{BLOAT, OVER_BUDGET, UNLOADED};
use crate::error::Result;
use crate::fix::draft::RepairedVault;
use crate::markdown::Note;
use crate::markdown::edit::document::Document;
use crate::markdown::entry::Entry;
use crate::vault::profile::layout::Main;
use crate::vault::profile::{ProfileName, Topics};

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    let Some((path, main, document)) = draft.main() else {
        return Ok(());
    };
    let budget = draft.vault.settings.budget.lines;
    // Only a dated memory is a log, whose top may go. Any other gives up no more than `bloat` asks.
    let is_log = draft.vault.layout.profile.name == ProfileName::Dated;
    let twice = budget.saturating_mul(2);
    let goals = match load::limit(&draft.vault) {
        Some(_) => vec![(&UNLOADED, usize::MAX)],
        None if is_log => vec![(&BLOAT, budget), (&BLOAT, twice), (&OVER_BUDGET, budget)],
        None => vec![(&BLOAT, twice), (&OVER_BUDGET, budget)],
    };
    for (rule, lines) in goals {
        if !draft.found(rule).iter().any(|finding| finding.path == path) {
            continue;
        }
        let mut oldest = oldest_first(draft, &path, &main)?;
        // Mere advice moves only entries that say themselves that they are old.
        if rule.id == OVER_BUDGET.id {
            let learned = |entry: &Entry| dates::learned(entry, draft.clock.today());
            let newest = main.entries.iter().filter_map(learned).max();
            oldest.retain(|entry| learned(entry).is_some() && learned(entry) < newest);
        }
        let fits = |count: &usize| fits_without(draft, &document, &oldest[..*count], lines);
        let counts: Vec<usize> =
            (0..=oldest.len().min(main.entries.len().saturating_sub(1))).collect();
        if let Some(count) = counts.get(counts.partition_point(|count| !fits(count))) {
            oldest.truncate(*count);
            archive::take(
                draft,
                oldest.into_iter().map(|entry| (rule.id, entry)).collect(),
            );
            break;
        }
    }
    Ok(())
}

/// Whether the host loads all of `document` less `entries`, and it has at most `lines` content lines.
pub fn fits_without(
    draft: &RepairedVault,
    document: &Document,
    entries: &[&Entry],
    lines: usize,
) -> bool {
    let rest = archive::without(document, draft.vault.layout.profile.entry, entries);
    let note = Note::from_bytes(rest.to_bytes());
    let usage = load::limit(&draft.vault).and_then(|limit| load::usage(&note, &limit));
    usage.is_none_or(|usage| usage.lost.is_none()) && load::content_lines(&note) <= lines
}

/// The entries that may go for their age. A line of an index may not: its topic would go unread.
pub fn candidates<'a>(draft: &RepairedVault, main: &'a Main) -> Vec<&'a Entry> {
    let is_index = draft.vault.layout.profile.topics == Topics::Indexed;
    let may_go = |entry: &&Entry| {
        let source = entry.source(&main.note);
        let leads_on = is_index && (source.contains(".md") || source.contains("[["));
        !leads_on && archive::is_movable(draft, &main.note, entry)
    };
    main.entries.iter().filter(may_go).collect()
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
            draft.encoding,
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
    all.sort_by_key(|(entry, day)| {
        let source = entry.source(&main.note);
        let is_open = source.get(1..5) == Some(" [ ]");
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
