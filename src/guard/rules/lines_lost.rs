//! `lines-lost`: too much is gone, from one file or from all together.

use std::collections::{BTreeSet, HashSet};

use super::with_lost_lines;
use crate::check::Finding;
use crate::check::rule::rule;
use crate::guard::edited_lines::{self, Pool};
use crate::guard::judge::Trace;
use crate::guard::{Fate, fate};
use crate::markdown::text::counted;
use crate::vault::path;
use crate::vault::profile::layout::Role;

rule!(
    LINES_LOST,
    "lines-lost",
    Breach,
    "A file lost 5 lines and 30% or more; or a dated memory lost over 10 lines in all",
    "put the lines back with `memvet restore`, or move them to the archive with `memvet restore --archive`"
);

pub const FEWEST_LINES: usize = 5;
const SMALLEST_PERCENT: usize = 30;
/// How many lines of one file both parents of a merge may have edited.
const MOST_DISPUTED: usize = 200;

/// Whether `file` has a memory bank's notes on the task at hand, which are meant to be rewritten.
pub fn is_working_state(file: &str) -> bool {
    path::name(file) == "activeContext.md"
}

pub fn judge(trace: &Trace) -> Vec<Finding> {
    let is_judged = |index: &usize| {
        let file = &trace.pairs[*index].path;
        trace.lost(*index).next().is_some() && !is_working_state(file)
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

/// The lost lines of which not even one may go, in files that have none of the `other` findings.
pub fn guarded_singly(trace: &Trace, other: &[Finding]) -> Vec<Finding> {
    let (acknowledged, refused) = (trace.case.acknowledged, trace.case.refused);
    if acknowledged.is_empty() && refused.is_empty() {
        return Vec::new();
    }
    let of_pair = |(index, pair): (usize, &fate::Pair)| {
        let is_named =
            |it: &Finding| it.path == pair.path || it.related.iter().any(|at| at.path == pair.path);
        if other.iter().any(is_named) {
            return None;
        }
        let is_refused = |id: &String| refused.contains(id) && !is_working_state(&pair.path);
        let (mut lost, mut why) = (Vec::new(), "that memvet acknowledged in this session");
        for (line, text) in trace.lost(index) {
            let id = fate::line_id(text);
            if acknowledged.contains(&id) {
                lost.push((line, text));
            } else if is_refused(&id) {
                lost.push((line, text));
                why = "in a change that was not allowed";
            }
        }
        let message = format!("the file lost {} {why}", counted(lost.len(), "line"));
        about_lines(&pair.path, &lost, message)
    };
    trace.pairs.iter().enumerate().filter_map(of_pair).collect()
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

fn in_merge(trace: &Trace, index: usize) -> Option<Finding> {
    let pair = &trace.pairs[index];
    let base = trace.case.merge_base.as_ref()?.text(&pair.path).ok()?;
    let base = base.unwrap_or_default();
    let old: BTreeSet<String> = base.lines().map(fate::key).collect();
    let disputed = edited_lines(&old, &pair.after.text);
    let rewritten = trace.rewritten.iter().filter(|(pair, _)| *pair == index);
    let reported: HashSet<usize> = rewritten.flat_map(|(_, e)| e.lines.clone()).collect();
    let is_dropped = |(line, text): &(usize, &str)| {
        let key = fate::key(text);
        // Where both parents edited one line, either wording may win.
        let is_rival = || {
            disputed
                .iter()
                .any(|old| edited_lines::are_alike(old, &key))
        };
        !old.contains(&key) && !reported.contains(line) && !is_rival()
    };
    let dropped: Vec<(usize, &str)> = trace.lost(index).filter(is_dropped).collect();
    let lines = counted(dropped.len(), "line");
    let message = format!("the merge drops {lines} that a parent added");
    about_lines(&pair.path, &dropped, message)
}

/// A finding with `lines` as its places. `None` if there are none.
fn about_lines(file: &str, lines: &[(usize, &str)], message: String) -> Option<Finding> {
    let finding = Finding::new(&LINES_LOST, file, lines.first()?.0, message);
    Some(lines.iter().fold(finding, |finding, (line, text)| {
        finding.and(file, *line, text)
    }))
}

/// Those of the `old` keys that stand in `text` in other words.
fn edited_lines<'a>(old: &'a BTreeSet<String>, text: &str) -> Vec<&'a String> {
    let kept: BTreeSet<String> = text.lines().map(fate::key).collect();
    let mut new = Pool::new(kept.difference(old).map(String::as_str).collect());
    let gone = old.iter().filter(|key| !kept.contains(*key));
    let edited = gone.filter(|key| new.successor(key).is_some());
    edited.take(MOST_DISPUTED).collect()
}
