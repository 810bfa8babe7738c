//! `bloat`, `unloaded` and `over-budget`: the memory is small enough to be read.

use crate::check::load::{self, Usage};
use crate::check::rule::{Family, Memory, RuleFn, rule};
use crate::check::{Finding, secret};
use crate::markdown::text::counted;
use crate::vault::path;
use crate::vault::profile::Load;
use crate::vault::profile::layout::Main;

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
    "shorten the file: merge entries, move detail to notes of its own, or archive what is old"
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
    let Some(limit) = load::limit(memory.vault) else {
        return findings.extend(against_budget(memory));
    };
    findings.extend(against_limit(memory.path, memory.main, &limit));
    let vault = memory.vault;
    for (name, chars) in limit.companions {
        let file = path::join(vault.layout.folder(), name);
        if vault.source.is_file(&file)
            && !vault.zones.hides(&*vault.source, &file)
            && let Ok(note) = vault.note(&file)
        {
            let limit = Load {
                lines: None,
                chars: Some(*chars),
                ..limit
            };
            findings.extend(against_limit(
                &file,
                &Main::new(note, vault.layout.profile.entry),
                &limit,
            ));
        }
    }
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
    let Usage {
        used,
        limit,
        unit,
        lost,
    } = load::usage(&file.note, load)?;
    let size = format!(
        "the file has {used} {unit}, and {} loads {limit}",
        load.host
    );
    let Some(lost) = lost else {
        return (used * 5 >= limit.saturating_mul(4))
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
