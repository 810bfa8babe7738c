//! `lines-lost`: too much is gone, from one file or from all together.

use std::collections::HashSet;

use super::with_lost_lines;
use crate::check::Finding;
use crate::check::rule::rule;
use crate::guard::judge::Trace;
use crate::guard::{Fate, alike, fate};
use crate::markdown::text::counted;
use crate::vault::layout::Role;
use crate::vault::path;

rule!(
    LINES_LOST,
    "lines-lost",
    Breach,
    "A file lost 5 lines and 30% or more; or a dated memory lost over 10 lines in all",
    "put the lines back with `memvet restore`, or move them to the archive with `memvet restore --archive`"
);

const FEWEST_LINES: usize = 5;
const SMALLEST_PERCENT: usize = 30;
/// A memory bank's notes on the task at hand, which are meant to be rewritten.
const WORKING_STATE: &str = "activeContext.md";

pub fn judge(trace: &Trace) -> Vec<Finding> {
    let is_judged = |index: &usize| {
        let file = &trace.pairs[*index].path;
        trace.lost(*index).next().is_some() && path::name(file) != WORKING_STATE
    };
    let losers: Vec<usize> = (0..trace.pairs.len()).filter(is_judged).collect();
    let per_file = losers
        .iter()
        .filter_map(|index| from_one_file(trace, *index).or_else(|| in_merge(trace, *index)));
    let findings: Vec<Finding> = per_file.collect();
    let total: usize = losers.iter().map(|index| trace.lost(*index).count()).sum();
    let most = trace.before.settings.guard.max_deleted_lines;
    match losers.first() {
        Some(first) if findings.is_empty() && trace.is_dated() && total > most => {
            let message = format!(
                "{} lost in all, and the limit is {most}",
                counted(total, "line")
            );
            vec![with_lost_lines(
                at_first_loss(trace, *first, message),
                trace,
                losers,
            )]
        }
        _ => findings,
    }
}

fn at_first_loss(trace: &Trace, index: usize, message: String) -> Finding {
    let line = trace.lost(index).next().map_or(1, |(line, _)| line);
    Finding::new(&LINES_LOST, &trace.pairs[index].path, line, message)
}

fn from_one_file(trace: &Trace, index: usize) -> Option<Finding> {
    let pair = &trace.pairs[index];
    let remains = pair.remains || trace.before.layout.role(&pair.path) == Some(Role::Main);
    let had = trace.fates.lines[index]
        .iter()
        .filter(|fate| **fate != Fate::Empty)
        .count();
    let lost = trace.lost(index).count();
    (remains && lost >= FEWEST_LINES && lost * 100 >= had * SMALLEST_PERCENT).then(|| {
        let message = format!("the file lost {lost} of its {had} lines");
        with_lost_lines(at_first_loss(trace, index, message), trace, [index])
    })
}

/// Where both parents edited one line, either wording may win.
fn in_merge(trace: &Trace, index: usize) -> Option<Finding> {
    let pair = &trace.pairs[index];
    let base = trace
        .case
        .merge_base
        .as_ref()?
        .text(&pair.path)
        .ok()?
        .unwrap_or_default();
    let old: HashSet<String> = base.lines().map(fate::key).collect();
    let new: Vec<String> = pair
        .after
        .text
        .lines()
        .map(fate::key)
        .filter(|key| !old.contains(key))
        .collect();
    let kept: HashSet<String> = pair.after.text.lines().map(fate::key).collect();
    let replaced: Vec<&String> = old
        .iter()
        .filter(|key| !kept.contains(*key))
        .take(200)
        .collect();
    let dropped = |(line, text): &(usize, &str)| {
        let key = fate::key(text);
        let is_rival = replaced.iter().any(|old| {
            alike::are_alike(old, &key)
                && new.iter().take(200).any(|new| alike::are_alike(old, new))
        });
        let reported = trace
            .rewritten
            .iter()
            .any(|(pair, entry)| *pair == index && entry.lines.contains(line));
        !old.contains(&key) && !is_rival && !reported
    };
    let dropped: Vec<(usize, &str)> = trace.lost(index).filter(dropped).collect();
    let message = format!(
        "the merge drops {} that a parent added",
        counted(dropped.len(), "line")
    );
    let finding = Finding::new(&LINES_LOST, &pair.path, dropped.first()?.0, message);
    Some(dropped.iter().fold(finding, |finding, (line, text)| {
        finding.and(&pair.path, *line, text)
    }))
}
