//! Findings as text: grouped by rule and file, a few of each.

use std::collections::HashSet;

use super::text::{Screen, Style};
use crate::check::{Finding, rules};
use crate::markdown::text::counted;
use crate::sort::StableSort;
use crate::vault::settings::Class;

/// How many are shown without `--all`.
const FILES_PER_RULE: usize = 4;
const FINDINGS_PER_FILE: usize = 3;
const RELATED: usize = 3;
const HINT_WIDTH: usize = 90;

/// `findings` are in order of class, rule and path. Without `all`, advice about files outside the
/// memory takes one line.
pub fn show(findings: &[Finding], all: bool, screen: &mut Screen) {
    show_folded(findings, all, false, screen);
}

/// As [`show`], unless the caller `asked_for` such files. Gives the first finding that is listed.
pub fn show_folded<'a>(
    findings: &'a [Finding],
    all: bool,
    asked_for: bool,
    screen: &mut Screen,
) -> Option<&'a Finding> {
    let is_folded = |it: &&Finding| !all && !asked_for && it.outside && it.class == Class::Advice;
    let (folded, shown): (Vec<_>, Vec<_>) = findings.iter().partition(is_folded);
    for group in shown.chunk_by(|a, b| (a.class, a.rule) == (b.class, b.rule)) {
        show_rule(group, all, screen);
        screen.end();
    }
    if !folded.is_empty() {
        let files = HashSet::<&str>::from_iter(folded.iter().map(|it| it.path.as_str()));
        let (count, files) = (
            counted(folded.len(), "finding"),
            counted(files.len(), "file"),
        );
        let line = format!("{count} in {files} outside the memory (`--all` lists them)");
        screen.put(Style::Faint, line).end();
    }
    shown.first().copied()
}

pub fn style(class: Class) -> Style {
    match class {
        Class::Breach => Style::Bad,
        Class::Hygiene => Style::Warning,
        Class::Advice => Style::Note,
    }
}

fn show_rule(group: &[&Finding], all: bool, screen: &mut Screen) {
    let first = &group[0];
    let files: Vec<&[&Finding]> = group.chunk_by(|a, b| a.path == b.path).collect();
    let title = format!("{}[{}]", first.class.name(), first.rule);
    screen.put(style(first.class), title);
    if group.len() > 1 {
        let findings = counted(group.len(), "finding");
        let files = counted(files.len(), "file");
        screen.put(Style::Strong, format!(": {findings} in {files}"));
    }
    screen.end();
    let shown = if all {
        group.to_vec()
    } else {
        sample(files, first.class)
    };
    // A hint that several findings share is given once, below them all.
    let general = if shown.iter().all(|finding| finding.hint == shown[0].hint) {
        shown[0].hint.as_str()
    } else {
        rules::find(first.rule).map_or("", |rule| rule.hint)
    };
    for finding in &shown {
        show_one(finding, if all { usize::MAX } else { RELATED }, screen);
        if finding.hint != general {
            screen.help("      ", &wrapped(&finding.hint));
        }
    }
    if group.len() > shown.len() {
        let (more, rule) = (group.len() - shown.len(), first.rule);
        let rest = format!("  … and {more} more (`--rule {rule} --all` lists them)");
        screen.put(Style::Faint, rest).end();
    }
    if shown.iter().any(|finding| finding.hint == general) {
        screen.help("  ", &wrapped(general));
    }
}

/// The first few findings of the files that have most.
fn sample<'a>(mut files: Vec<&[&'a Finding]>, class: Class) -> Vec<&'a Finding> {
    // Advice must not crowd out what gates.
    let (most_files, per_file) = match (class, files.len()) {
        (Class::Advice, _) => (2, FINDINGS_PER_FILE),
        (_, 1) => (1, FINDINGS_PER_FILE + 2),
        _ => (FILES_PER_RULE, FINDINGS_PER_FILE),
    };
    if files.len() > most_files {
        files.stable_sort_by_key(|file| std::cmp::Reverse(file.len()));
        files.truncate(most_files);
    }
    let firsts = files.into_iter().map(|file| file.iter().take(per_file));
    firsts.flatten().copied().collect()
}

/// A long hint gets a line for each next step, so that no command in it is broken in two.
fn wrapped(hint: &str) -> String {
    if hint.chars().count() > HINT_WIDTH {
        hint.replace("; ", ";\n")
    } else {
        hint.to_owned()
    }
}

fn show_one(finding: &Finding, most_related: usize, screen: &mut Screen) {
    let place = format!("{}:{}", finding.path, finding.line);
    screen.plain("  ").put(Style::Strong, place);
    screen.plain(": ").line(&finding.message);
    let lines = finding.related.iter().map(|place| place.line);
    let last_line = lines.fold(finding.line, usize::max);
    let width = last_line.to_string().len().max(3);
    let mut quote = |line: usize, text: &str, elsewhere: Option<&str>| {
        screen
            .put(Style::Faint, format!("  {line:>width$} | "))
            .plain(text);
        if let Some(path) = elsewhere {
            screen.put(Style::Faint, format!("  ({path}:{line})"));
        }
        screen.end();
    };
    // A link's target is in the message already.
    if let Some(text) = finding.text.as_ref().filter(|_| finding.target.is_none()) {
        quote(finding.line, text, None);
    }
    for place in finding.related.iter().take(most_related) {
        quote(place.line, &place.text, Some(&place.path));
    }
    let more = finding.related.len().saturating_sub(most_related);
    if more > 0 {
        let rest = format!("  {:>width$} | … and {more} more", "");
        screen.put(Style::Faint, rest).end();
    }
}

/// `2 breach, 1 advice`, or `no findings`.
pub fn tally(findings: &[Finding]) -> String {
    let classes = findings.chunk_by(|a, b| a.class == b.class);
    let counts: Vec<String> = classes
        .map(|one| format!("{} {}", one.len(), one[0].class.name()))
        .collect();
    if counts.is_empty() {
        "no findings".to_owned()
    } else {
        counts.join(", ")
    }
}
