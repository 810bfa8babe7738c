//! `bloat`, `unloaded` and `over-budget`: the memory is small enough to be read.

use std::collections::HashSet;

use crate::check::load;
use crate::check::rule::{Family, Memory, RuleFn, rule};
use crate::check::{Finding, secret};
use crate::markdown::Note;
use crate::markdown::text::counted;
use crate::vault::Vault;
use crate::vault::profile::Load;
use crate::vault::profile::layout::Main;
use crate::vault::settings::Class;

rule!(
    BLOAT,
    "bloat",
    Hygiene,
    "The main file is over twice its budget of content lines",
    "move old entries to MEMORY-Archive.md (`memvet fix` does), or raise `budget.lines` in .ledger/memvet.yaml"
);
rule!(
    UNLOADED,
    "unloaded",
    Hygiene,
    "Entries lie past what the host loads",
    "shorten the file: `memvet fix --fit 70%` makes room, and `memvet retire PATH:LINE` archives an entry"
);
rule!(
    OVER_BUDGET,
    "over-budget",
    Advice,
    "The main file is over its budget, or at 80% of the load limit",
    "merge or archive entries before the file grows further"
);

pub const FAMILY: Family = Family {
    rules: &[BLOAT, UNLOADED, OVER_BUDGET],
    judge: RuleFn::Memory(judge),
};

fn judge(memory: &Memory, findings: &mut Vec<Finding>) {
    let vault = memory.vault;
    findings.extend(match load::limit(vault) {
        Some(limit) => against_limit(memory.path, memory.main, &limit),
        None => against_budget(memory),
    });
    for (file, note, limit) in load::companions(vault) {
        let content = Main::new(note, vault.layout.profile.entry);
        findings.extend(against_limit(&file, &content, &limit));
    }
}

/// A warning for each file of which the host misses a line of `after` that it did not miss `before`.
pub fn newly_unloaded(before: &Vault, after: &Vault) -> Vec<Finding> {
    let missed = |note: &Note, limit: &Load| {
        let lost = load::usage(note, limit).and_then(|usage| usage.lost);
        let is_lost = |(at, line): &(usize, &str)| {
            lost.as_ref()
                .is_some_and(|it| *at < it.end && at + line.len() > it.start)
        };
        let lines = note.lines().filter(is_lost);
        HashSet::<String>::from_iter(lines.map(|(_, line)| line.to_owned()))
    };
    let warning = |(file, note, limit): (String, Note, Load)| {
        let now = Some(missed(&note, &limit)).filter(|lines| !lines.is_empty())?;
        let old = load::limited_files(before).find(|(old, ..)| *old == file);
        let is_new = old.is_none_or(|(_, note, limit)| !now.is_subset(&missed(&note, &limit)));
        let content = is_new.then(|| Main::new(note, after.layout.profile.entry))?;
        Some(Finding {
            class: Class::Advice,
            ..against_limit(&file, &content, &limit)?
        })
    };
    load::limited_files(after).filter_map(warning).collect()
}

fn against_budget(memory: &Memory) -> Option<Finding> {
    let budget = memory.vault.settings.budget.lines;
    let lines = load::content_lines(&memory.main.note);
    let (rule, how) = match lines {
        _ if lines > budget.saturating_mul(2) => (&BLOAT, "over twice"),
        _ if lines > budget => (&OVER_BUDGET, "over"),
        _ => return None,
    };
    let message = format!("the file has {lines} content lines, {how} its budget of {budget}");
    Some(Finding::new(rule, memory.path, 1, message))
}

pub fn against_limit(path: &str, file: &Main, load: &Load) -> Option<Finding> {
    let finding = over_limit(path, file, load)?;
    Some(match load.total {
        Some(_) => finding.with_hint(
            "shorten AGENTS.md, SOUL.md and the other start-up files, which are loaded first",
        ),
        None => finding,
    })
}

fn over_limit(path: &str, file: &Main, load: &Load) -> Option<Finding> {
    let usage = load::usage(&file.note, load)?;
    let size = format!("the file {}", usage.against(load));
    let Some(lost) = usage.lost else {
        return (usage.used * 5 >= usage.limit.saturating_mul(4))
            .then(|| Finding::new(&OVER_BUDGET, path, 1, size));
    };
    let entries = file
        .entries
        .iter()
        .filter(|e| e.span.start < lost.end && e.span.end > lost.start);
    let entries: Vec<_> = entries.collect();
    let Some((first, others)) = entries.split_first() else {
        let line = file.note.line_at(lost.start);
        let finding = Finding::new(
            &UNLOADED,
            path,
            line,
            format!("{size}, so text from here is cut off"),
        );
        // The line may lie inside a private key, which it takes the whole text to see.
        let masked = secret::redacted(&file.note.text);
        return Some(finding.about(masked.lines().nth(line - 1).unwrap_or("")));
    };
    let message = format!("{size}, so it misses {}", counted(entries.len(), "entry"));
    let finding =
        Finding::new(&UNLOADED, path, first.line(), message).about_entry(first, &file.note);
    Some(others.iter().fold(finding, |finding, entry| {
        finding.and_entry(entry, &file.note)
    }))
}
