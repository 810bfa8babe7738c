//! The findings of `check` that a change must not add: any breach, a secret, a merge marker.

use crate::check::known::{self, Known};
use crate::check::rule::NoteContext;
use crate::check::rules::notes::merge_marker::MERGE_MARKER;
use crate::check::rules::notes::secret::SECRET;
use crate::check::{self, Finding, Policy};
use crate::guard::fate::Pair;
use crate::guard::judge::Trace;
use crate::markdown::Note;
use crate::vault::Vault;
use crate::vault::memories::scope::Scope;
use crate::vault::profile::kind::NoteKind;
use crate::vault::profile::layout::FileRole;
use crate::vault::settings::Class;

/// Nobody could adopt a memory that has these, if its first commit were refused for them.
const FORGIVEN_AT_FIRST: [&str; 4] = ["undated", "bad-date", "duplicate", "near-duplicate"];

pub fn findings(trace: &Trace) -> Vec<Finding> {
    let mut now = blocking(trace, trace.after, |pair| &pair.after);
    if trace.before.layout.content.is_none() {
        now.retain(|finding| !FORGIVEN_AT_FIRST.contains(&finding.rule));
    }
    if !now.is_empty() && is_first_filled_in_free_form(trace) {
        now.retain(|finding| !["undated", "bad-date"].contains(&finding.rule));
    }
    if now.is_empty() {
        return now;
    }
    let old = old_findings(trace);
    let accepted = old.iter().map(|old| known::accept(&anywhere(old)));
    let mut known: Known = accepted.collect();
    let no_worse: Vec<&str> = FORGIVEN_AT_FIRST
        .into_iter()
        .filter(|rule| weight(&now, rule) <= weight(&old, rule))
        .collect();
    now.retain(|finding| {
        !known.excuses(&anywhere(finding))
            && (!no_worse.contains(&finding.rule) || is_on_a_new_line(trace, finding))
    });
    now
}

/// A main file with no entries passes for `dated`, but its first ones say what it is.
fn is_first_filled_in_free_form(trace: &Trace) -> bool {
    let as_found = |side: &Vault| Vault::read_leniently(&side.root, side.source.clone());
    trace.before.layout.entries().is_empty()
        && as_found(trace.before).settings.profile.is_none()
        && as_found(trace.after).layout.is_free_form()
}

fn old_findings(trace: &Trace) -> Vec<Finding> {
    let mut old = blocking(trace, trace.before, |pair| &pair.before);
    // Markers that were blanked on the before side are old ones too.
    for pair in trace.pairs.iter().filter(|pair| pair.existed) {
        let as_it_was = trace.case.before.note(&pair.path).ok();
        if let Some(note) = as_it_was.filter(|note| note.text != pair.before.text) {
            let found = in_note(&pair.path, &note).into_iter();
            old.extend(found.filter(|finding| finding.rule == MERGE_MARKER.id));
        }
    }
    old
}

/// A finding that moves to another file is still an old one.
fn anywhere(finding: &Finding) -> Finding {
    Finding {
        path: String::new(),
        ..finding.clone()
    }
}

/// How many entries break `rule` or its near kin.
fn weight(findings: &[Finding], rule: &str) -> usize {
    let family = rule.trim_start_matches("near-");
    let kin = findings
        .iter()
        .filter(|finding| finding.rule.ends_with(family));
    kin.map(|finding| finding.related.len() + 1).sum()
}

/// An old entry that gains a child, or is lightly edited, brings no new finding.
fn is_on_a_new_line(trace: &Trace, finding: &Finding) -> bool {
    let related = finding.related.iter().map(|at| (&at.path, at.line));
    let is_new = |(path, line): (&String, usize)| {
        let pair = trace.pairs.binary_search_by(|pair| pair.path.cmp(path));
        pair.is_ok_and(|pair| trace.fates.fresh.contains(&(pair, line.saturating_sub(1))))
    };
    related.chain([(&finding.path, finding.line)]).any(is_new)
}

fn in_note(path: &str, note: &Note) -> Vec<Finding> {
    let context = NoteContext {
        path,
        role: Some(FileRole::Topic),
        kind: NoteKind::Living,
        note,
        is_template: false,
    };
    check::judge_note(&context)
}

fn blocking(trace: &Trace, vault: &Vault, side: fn(&Pair) -> &Note) -> Vec<Finding> {
    let policy = Policy::unchecked(vault);
    let changed = trace
        .pairs
        .iter()
        .filter(|pair| pair.before.text != pair.after.text);
    let mut findings: Vec<Finding> = changed
        .clone()
        .flat_map(|pair| in_note(&pair.path, side(pair)))
        .collect();
    let holds_facts = |file: &&str| {
        matches!(
            trace.after.layout.role(file),
            Some(FileRole::Main | FileRole::Note)
        )
    };
    let files: Vec<&str> = changed
        .map(|pair| &*pair.path)
        .filter(holds_facts)
        .collect();
    if !files.is_empty() {
        let scope = if trace.case.skips_memories {
            Scope::Entries
        } else {
            Scope::of_change(&[trace.before, trace.after], files)
        };
        let today = trace.case.today;
        findings.extend(check::judge_memory(
            vault,
            &policy,
            &scope,
            Class::Breach,
            today,
        ));
    }
    let blocks = |finding: &Finding| {
        finding.class == Class::Breach || [SECRET.id, MERGE_MARKER.id].contains(&finding.rule)
    };
    findings
        .into_iter()
        .filter_map(|finding| policy.weigh(finding))
        .filter(blocks)
        .collect()
}
