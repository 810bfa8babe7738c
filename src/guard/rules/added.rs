//! The findings of `check` that a change must not add: any breach, a secret, a merge marker.

use crate::check::known::{self, Known};
use crate::check::rule::Sheet;
use crate::check::rules::{merge_marker::MERGE_MARKER, secret::SECRET};
use crate::check::{self, Finding, Policy};
use crate::guard::fate::Pair;
use crate::guard::judge::Trace;
use crate::markdown::Note;
use crate::vault::Vault;
use crate::vault::layout::Role;
use crate::vault::settings::Class;

/// Nobody could adopt a memory that has these, if its first commit were refused for them.
const FORGIVEN_AT_FIRST: [&str; 4] = ["undated", "bad-date", "duplicate", "near-duplicate"];

pub fn findings(trace: &Trace) -> Vec<Finding> {
    let mut now = blocking(trace, trace.after, |pair| &pair.after);
    if trace.before.layout.content.is_none() {
        now.retain(|finding| !FORGIVEN_AT_FIRST.contains(&finding.rule));
    }
    if now.is_empty() {
        return now;
    }
    // A finding that moves to another file is still an old one.
    let anywhere = |finding: &Finding| Finding {
        path: String::new(),
        ..finding.clone()
    };
    let mut old = blocking(trace, trace.before, |pair| &pair.before);
    for pair in trace.pairs.iter().filter(|pair| pair.existed) {
        let as_it_was = trace
            .case
            .before
            .note(&pair.path)
            .ok()
            .filter(|note| note.text != pair.before.text);
        old.extend(
            as_it_was
                .iter()
                .flat_map(|note| in_note(&pair.path, note))
                .filter(|f| f.rule == MERGE_MARKER.id),
        );
    }
    let mut known: Known = old
        .iter()
        .map(|finding| known::accept(&anywhere(finding)))
        .collect();
    let weight = |findings: &[Finding], rule: &str| -> usize {
        let kin = findings
            .iter()
            .filter(|f| f.rule.trim_start_matches("near-") == rule.trim_start_matches("near-"));
        kin.map(|finding| finding.related.len() + 1).sum()
    };
    let no_worse: Vec<&str> = FORGIVEN_AT_FIRST
        .into_iter()
        .filter(|rule| weight(&now, rule) <= weight(&old, rule))
        .collect();
    // So is one whose entry was lightly edited.
    let is_edited = |finding: &Finding| {
        let pair = trace
            .pairs
            .iter()
            .position(|pair| pair.path == finding.path);
        let mut lines = finding
            .related
            .iter()
            .map(|place| place.line)
            .chain([finding.line]);
        no_worse.contains(&finding.rule)
            && pair
                .is_some_and(|pair| lines.any(|line| trace.fates.edits.contains(&(pair, line - 1))))
    };
    now.retain(|finding| !known.excuses(&anywhere(finding)) && !is_edited(finding));
    now
}

fn in_note(path: &str, note: &Note) -> Vec<Finding> {
    let sheet = Sheet {
        path,
        role: Some(Role::Topic),
        note,
        is_template: false,
    };
    check::judge_note(&sheet, None)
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
    if changed.clone().any(|pair| {
        matches!(
            trace.after.layout.role(&pair.path),
            Some(Role::Main | Role::Note)
        )
    }) {
        findings.extend(check::judge_memory(vault, &policy, trace.case.today));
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
