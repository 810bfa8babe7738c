//! What the guard says when it refuses: the lost lines, and the next steps.

use std::slice;

use schemars::JsonSchema;
use serde::Serialize;

use super::next_steps::NextStep;
use super::{Guard, Guarded};
use crate::check::Finding;
use crate::check::rules::drift;
use crate::git::Commit;
use crate::markdown::text::counted;
use crate::ops::Format;
use crate::output::github;
use crate::output::text::{Screen, Style};
use crate::vault::path;
use crate::vault::settings::Class;

const MOST_SHOWN: usize = 12;
/// A warning comes with many commits, so it is short.
const MOST_WARNED: usize = 3;

/// A finding of the guard. For a loss, its lines are those of the before side.
#[derive(Serialize, JsonSchema)]
pub struct Objection {
    #[serde(flatten)]
    pub finding: Finding,
    /// The vault's folder in the repository.
    pub vault: String,
    /// With `--range`, the commit at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The text of the lines in `related`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<String>,
    #[serde(skip)]
    subject: String,
}

impl Objection {
    pub fn new(finding: Finding, vault: &str, commit: Option<&Commit>) -> Objection {
        let subject = |it: &Commit| format!("commit {} {}", it.oid.short(), it.subject());
        Objection {
            vault: vault.to_owned(),
            commit: commit.map(|commit| commit.oid.to_string()),
            lines: finding.related.iter().map(|at| at.text.clone()).collect(),
            subject: commit.map(subject).unwrap_or_default(),
            finding,
        }
    }
}

pub fn show(input: &Guard, output: &Guarded, screen: &mut Screen) {
    for warning in &output.notices {
        screen.put(Style::Warning, "warning: ").line(warning);
    }
    for one in &output.approved {
        let rules = Vec::from_iter(one.rules.iter().copied()).join(", ");
        screen.put(Style::Warning, format!("approved[{rules}] "));
        let (txn, approver, reason) = (&one.txn_id, &one.approved_by, &one.reason);
        screen.line(format!("{txn} by {approver}: {reason}"));
    }
    show_warnings(input, &output.warnings, screen);
    let most = if input.all { usize::MAX } else { MOST_SHOWN };
    let same_place = |a: &Objection, b: &Objection| (&a.commit, &a.vault) == (&b.commit, &b.vault);
    let mut next_steps = output.next_steps.iter().peekable();
    for group in output.findings.chunk_by(same_place) {
        let first = &group[0];
        if first.commit.is_some() {
            screen.put(Style::Strong, &first.subject).end();
        }
        if input.format == Format::Github {
            let findings: Vec<Finding> = group.iter().map(|one| one.finding.clone()).collect();
            github::annotate(&findings, &first.vault, screen);
        } else {
            for same_rule in group.chunk_by(|a, b| a.finding.rule == b.finding.rule) {
                show_rule(same_rule, most, " (`--all` shows them)", screen);
            }
        }
        let is_here = |step: &&NextStep| {
            step.commit == first.commit && step.vault.as_ref() == Some(&first.vault)
        };
        show_steps(std::iter::from_fn(|| next_steps.next_if(is_here)), screen);
    }
    show_steps(next_steps, screen);
    show_verdict(input, output, screen);
}

fn show_warnings(input: &Guard, warnings: &[Objection], screen: &mut Screen) {
    let most = if input.all { usize::MAX } else { MOST_WARNED };
    for of_commit in warnings.chunk_by(|a, b| a.commit == b.commit) {
        if of_commit[0].commit.is_some() {
            screen.put(Style::Strong, &of_commit[0].subject).end();
        }
        // A moved folder may be named in many lines, which have one remedy.
        let is_alike = |a: &Objection, b: &Objection| {
            drift::is_drift(&a.finding) && a.finding.hint == b.finding.hint
        };
        for alike in of_commit.chunk_by(is_alike) {
            if input.format == Format::Github {
                for warning in alike {
                    github::annotate(slice::from_ref(&warning.finding), &warning.vault, screen);
                }
            } else {
                show_rule(alike, most, " (`--all` shows them)", screen);
            }
        }
    }
}

fn show_verdict(input: &Guard, output: &Guarded, screen: &mut Screen) {
    let since = output.against.as_ref().map(|it| format!(" since {it}"));
    let (style, verdict, detail) = match (output.allowed, since) {
        (true, since) if !output.warnings.is_empty() => {
            let warnings = counted(output.warnings.len(), "warning");
            let detail = format!(
                " by memvet guard, with {warnings}{}",
                since.unwrap_or_default()
            );
            (Style::Good, "allowed", detail)
        }
        (true, Some(since)) => (Style::Good, "allowed", format!(": nothing was lost{since}")),
        // A hook that has nothing to say keeps quiet.
        (true, None) if input.range.is_none() => return,
        (true, None) => {
            let other = output.approved.first().map_or("", |_| " other");
            let detail = format!(": no{other} commit loses memory");
            (Style::Good, "allowed", detail)
        }
        (false, since) => {
            let findings = counted(output.findings.len(), "finding");
            let detail = format!(" by memvet guard: {findings}{}", since.unwrap_or_default());
            (Style::Bad, "refused", detail)
        }
    };
    screen.put(style, verdict).line(detail);
}

/// Shows the findings of one rule, with at most `most` of their lines. `rest` says where the others are.
pub fn show_rule(objections: &[Objection], most: usize, rest: &str, screen: &mut Screen) {
    let first = &objections[0].finding;
    let is_warning =
        first.class == Class::Advice && (first.rule == "lines-lost" || drift::is_drift(first));
    let (style, word) = if is_warning {
        (Style::Warning, "warning")
    } else {
        (Style::Bad, "refused")
    };
    screen.put(style, format!("{word}[{}]", first.rule)).end();
    let mut count = 0;
    let mut last_header = None;
    for Objection { finding, vault, .. } in objections {
        let header = Some((&finding.path, &finding.message));
        if count < most && last_header != header {
            let place = format!("{}:{}", path::join(vault, &finding.path), finding.line);
            screen.plain("  ").put(Style::Strong, place);
            screen.plain(": ").line(&finding.message);
            last_header = header;
        }
        for (file, line, text) in lines(finding) {
            if count < most {
                screen
                    .put(Style::Faint, format!("  {line:>4} | "))
                    .plain(text);
                if *file != finding.path {
                    screen.put(Style::Faint, format!("  ({file})"));
                }
                screen.end();
            }
            count += 1;
        }
    }
    if count > most {
        let more = format!("       | … and {} more{rest}", count - most);
        screen.put(Style::Faint, more).end();
    }
    // The next steps say it better, with the paths filled in.
    if is_warning || !first.hint.contains("memvet restore") {
        screen.help("  ", &first.hint);
    }
    screen.end();
}

fn lines(finding: &Finding) -> impl Iterator<Item = (&String, usize, &String)> {
    let own = finding.text.iter();
    let own = own.map(|text| (&finding.path, finding.line, text));
    let related = finding.related.iter();
    own.chain(related.map(|at| (&at.path, at.line, &at.text)))
}

pub fn show_steps<'a>(next_steps: impl Iterator<Item = &'a NextStep>, screen: &mut Screen) {
    let next_steps: Vec<&NextStep> = next_steps.collect();
    for step in &next_steps {
        screen.put(Style::Note, step.purpose).line(":");
        screen.plain("  ").line(&step.command);
    }
    if !next_steps.is_empty() {
        screen.end();
    }
}
