//! Findings as text: grouped by rule and file, a few of each.

use super::screen::{Screen, Style};
use crate::check::{Finding, rules};
use crate::markdown::text::counted;
use crate::vault::settings::Class;

/// How many are shown without `--all`.
const FILES_PER_RULE: usize = 4;
const FINDINGS_PER_FILE: usize = 3;
const RELATED: usize = 3;

/// `findings` are in order of class, rule and path.
pub fn show(findings: &[Finding], all: bool, screen: &mut Screen) {
    for group in findings.chunk_by(|a, b| (a.class, a.rule) == (b.class, b.rule)) {
        show_rule(group, all, screen);
        screen.end();
    }
}

pub fn style(class: Class) -> Style {
    match class {
        Class::Breach => Style::Bad,
        Class::Hygiene => Style::Warning,
        Class::Advice => Style::Note,
    }
}

fn show_rule(group: &[Finding], all: bool, screen: &mut Screen) {
    let first = &group[0];
    let mut files: Vec<&[Finding]> = group.chunk_by(|a, b| a.path == b.path).collect();
    let rule = rules::find(first.rule);
    screen.put(
        style(first.class),
        format!("{}[{}]", first.class.name(), first.rule),
    );
    if group.len() > 1 {
        let (findings, files) = (
            counted(group.len(), "finding"),
            counted(files.len(), "file"),
        );
        screen.put(Style::Strong, format!(": {findings} in {files}"));
    }
    screen.end();
    // Advice must not crowd out what gates.
    let most_files = if first.class == Class::Advice {
        2
    } else {
        FILES_PER_RULE
    };
    if !all && files.len() > most_files {
        files.sort_by_key(|file| std::cmp::Reverse(file.len()));
        files.truncate(most_files);
    }
    let per_file = match (all, files.len()) {
        (true, _) => usize::MAX,
        (false, 1) if first.class != Class::Advice => FINDINGS_PER_FILE + 2,
        (false, _) => FINDINGS_PER_FILE,
    };
    let shown: Vec<&Finding> = files
        .iter()
        .flat_map(|file| file.iter().take(per_file))
        .collect();
    let general = rule.map_or(first.hint.as_str(), |rule| rule.hint);
    for finding in &shown {
        show_one(finding, if all { usize::MAX } else { RELATED }, screen);
        if finding.hint != general {
            screen.help("      ", &finding.hint);
        }
    }
    if group.len() > shown.len() {
        let more = group.len() - shown.len();
        screen
            .put(
                Style::Faint,
                format!(
                    "  … and {more} more (`--rule {} --all` lists them)",
                    first.rule
                ),
            )
            .end();
    }
    if shown.iter().any(|finding| finding.hint == general) {
        screen.help("  ", general);
    }
}

fn show_one(finding: &Finding, most_related: usize, screen: &mut Screen) {
    screen
        .plain("  ")
        .put(Style::Strong, format!("{}:{}", finding.path, finding.line));
    screen.plain(": ").plain(&finding.message).end();
    let last_line = finding
        .related
        .iter()
        .map(|place| place.line)
        .fold(finding.line, usize::max);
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
    if let Some(more) = finding
        .related
        .len()
        .checked_sub(most_related)
        .filter(|more| *more > 0)
    {
        screen
            .put(
                Style::Faint,
                format!("  {:>width$} | … and {more} more", ""),
            )
            .end();
    }
}

/// `2 breach, 1 advice`, or `no findings`.
pub fn tally(findings: &[Finding]) -> String {
    let classes = findings.chunk_by(|a, b| a.class == b.class);
    let counts: Vec<String> = classes
        .map(|one| format!("{} {}", one.len(), one[0].class.name()))
        .collect();
    match counts.is_empty() {
        true => "no findings".to_owned(),
        false => counts.join(", "),
    }
}
