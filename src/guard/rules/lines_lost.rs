//! `lines-lost`: more is gone than the kind of file allows, from one file or from all together.

use std::collections::{BTreeSet, HashSet};

use super::shrinkage::{FEWEST_LINES, Shrinkage, is_working_state};
use super::with_lost_lines;
use crate::check::Finding;
use crate::check::rule::rule;
use crate::guard::edited_lines::{self, Pool};
use crate::guard::fate::{self, Pair};
use crate::guard::judge::Trace;
use crate::markdown::text::counted;
use crate::vault::profile::instructions;
use crate::vault::profile::kind::NoteKind;
use crate::vault::profile::layout::FileRole;
use crate::vault::settings::Class;

rule!(
    LINES_LOST,
    "lines-lost",
    Breach,
    "A log lost lines, or a file or the whole memory was gutted",
    "put the lines back with `memvet restore`, or move them to the archive with `memvet restore --archive`"
);

/// How many lines of one file both parents of a merge may have edited.
const MOST_DISPUTED: usize = 200;

pub fn judge(trace: &Trace) -> Vec<Finding> {
    let of_file = |index| from_one_file(trace, index).or_else(|| in_merge(trace, index));
    let findings = Vec::from_iter(trace.losers().filter_map(of_file));
    if findings.is_empty() {
        return Vec::from_iter(over_dated_limit(trace).or_else(|| most_of_the_memory(trace)));
    }
    findings
}

/// What the files that have none of the `refused` findings have lost. A ledger's own rules say all.
pub fn warnings(trace: &Trace, refused: &[Finding]) -> Vec<Finding> {
    let named = super::named_files(refused);
    let is_due = |index: &usize| {
        let file = trace.pairs[*index].path.as_str();
        !named.contains(file) && trace.before.kind(file) != NoteKind::Ledger
    };
    let warning = |index| Finding {
        class: Class::Advice,
        ..about_file(trace, index, "")
    };
    trace.losers().filter(is_due).map(warning).collect()
}

fn from_one_file(trace: &Trace, index: usize) -> Option<Finding> {
    let (vault, pair) = (trace.before, &trace.pairs[index]);
    let (kind, loss) = (vault.kind(&pair.path), Shrinkage::of(trace, index));
    let is_protected = vault.settings.guard.protect.covers(&pair.path);
    let is_main = vault.layout.main.as_ref() == Some(&pair.path);
    let why = match kind {
        _ if !pair.remains && !must_remain(trace, &pair.path) => return None,
        _ if loss.is_large() && (is_protected || kind == NoteKind::Ledger) => "",
        NoteKind::Log if !loss.is_update_of_log() => ", and a log only grows",
        _ if loss.is_gutting() => ", which guts it",
        NoteKind::Living if is_main && loss.is_overwrite() => {
            ", and what took their place says something else"
        }
        _ => return None,
    };
    Some(about_file(trace, index, why))
}

/// A few topic files or daily notes may go whole, and `mass-deletion` counts them. Other files are
/// one of a kind.
fn must_remain(trace: &Trace, file: &str) -> bool {
    let (before, after) = (&trace.before.layout, &trace.after.layout);
    match trace.before.kind(file) {
        // Where a whole vault goes, its memory decides.
        NoteKind::Instructions if before.main.is_some() && after.main.is_none() => false,
        // One that is imported may go with the line that imports it.
        NoteKind::Instructions => {
            let is_edited =
                |it: &Pair| it.remains && trace.before.kind(&it.path) == NoteKind::Instructions;
            instructions::is_read_by_name(file)
                || !(instructions::is_rule(file) || trace.pairs.iter().any(is_edited))
        }
        NoteKind::Log => !trace.before.is_daily_note(file),
        _ => before.role(file) == Some(FileRole::Main),
    }
}

fn over_dated_limit(trace: &Trace) -> Option<Finding> {
    let is_memory = |index: &usize| trace.before.is_memory(&trace.pairs[*index].path);
    let losers = Vec::from_iter(trace.losers().filter(is_memory));
    let total: usize = losers.iter().map(|index| trace.lost(*index).count()).sum();
    let most = trace.before.settings.guard.max_deleted_lines;
    let message = format!(
        "{} lost in all, and the limit is {most}",
        counted(total, "line")
    );
    (trace.is_dated() && total > most).then(|| about_files(trace, &losers, message))
}

fn most_of_the_memory(trace: &Trace) -> Option<Finding> {
    let vault = trace.before;
    let counts = |file: &str| vault.is_memory(file) && !is_working_state(file);
    let losers = Vec::from_iter(
        trace
            .losers()
            .filter(|index| counts(&trace.pairs[*index].path)),
    );
    if losers.len() < 2 {
        return None;
    }
    let (mut lines, mut lost, mut new, mut size) = (0, 0, 0, 0);
    for (index, pair) in trace.pairs.iter().enumerate() {
        let one = Shrinkage::of(trace, index);
        new += one.new_size;
        if counts(&pair.path) {
            (lines, lost, size) = (
                lines + one.lost.len(),
                lost + one.lost_size,
                size + one.size,
            );
        }
    }
    let twice_the_loss = lost.saturating_sub(new) * 2;
    if lines < FEWEST_LINES || twice_the_loss <= size {
        return None;
    }
    for file in vault.memory_files() {
        if counts(&file)
            && trace
                .pairs
                .binary_search_by(|it| it.path.cmp(&file))
                .is_err()
        {
            size += vault.source.read(&file).map_or(0, |bytes| bytes.len());
        }
        if twice_the_loss <= size {
            return None;
        }
    }
    let (lines, files) = (counted(lines, "line"), losers.len());
    let message = format!("most of the memory is gone: {lines} in {files} files");
    Some(about_files(trace, &losers, message))
}

/// The lost lines of which not even one may go, in files that have none of the `other` findings.
pub fn guarded_singly(trace: &Trace, other: &[Finding]) -> Vec<Finding> {
    let (acknowledged, refused) = (trace.case.acknowledged, trace.case.refused);
    if acknowledged.is_empty() && refused.is_empty() {
        return Vec::new();
    }
    let named = super::named_files(other);
    let of_pair = |(index, pair): (usize, &Pair)| {
        if named.contains(pair.path.as_str()) {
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
        about_lines(pair, &lost, message)
    };
    trace.pairs.iter().enumerate().filter_map(of_pair).collect()
}

fn about_file(trace: &Trace, index: usize, why: &str) -> Finding {
    let Shrinkage { lines, lost, .. } = Shrinkage::of(trace, index);
    let message = if trace.pairs[index].remains {
        format!(
            "the file lost {} of its {}{why}",
            lost.len(),
            counted(lines, "line")
        )
    } else {
        format!("the file is gone, with {}", counted(lost.len(), "line"))
    };
    about_files(trace, &[index], message)
}

/// A finding at the first lost line of `losers`, which may not be empty.
fn about_files(trace: &Trace, losers: &[usize], message: String) -> Finding {
    let line = trace.lost(losers[0]).next().map_or(1, |(line, _)| line);
    let finding = Finding::new(&LINES_LOST, &trace.pairs[losers[0]].path, line, message);
    with_lost_lines(finding, trace, losers.iter().copied())
}

fn in_merge(trace: &Trace, index: usize) -> Option<Finding> {
    let pair = &trace.pairs[index];
    let base = trace
        .case
        .merge_base
        .as_ref()
        .filter(|_| !is_working_state(&pair.path));
    let base = base?.text(&pair.path).ok()?;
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
    about_lines(pair, &dropped, message)
}

/// A finding with `lines` as its places. `None` if there are none.
fn about_lines(pair: &Pair, lines: &[(usize, &str)], message: String) -> Option<Finding> {
    let finding = Finding::new(&LINES_LOST, &pair.path, lines.first()?.0, message);
    Some(lines.iter().fold(finding, |finding, (line, _)| {
        finding.and_line(&pair.path, &pair.before, *line)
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
