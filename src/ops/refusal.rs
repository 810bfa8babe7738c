//! What the guard says when it refuses: the lost lines, and the exact ways on.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::guard::{Guard, Guarded};
use super::screen::{Screen, Style};
use super::{Format, github};
use crate::check::Finding;
use crate::git::Commit;
use crate::guard::rules::RULES;
use crate::markdown::text::counted;
use crate::vault::layout::ARCHIVE;
use crate::vault::path;

const MOST_SHOWN: usize = 12;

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
        Objection {
            vault: vault.to_owned(),
            commit: commit.map(|commit| commit.oid.to_string()),
            lines: finding
                .related
                .iter()
                .map(|place| place.text.clone())
                .collect(),
            subject: commit
                .map(|c| format!("commit {} {}", c.oid.short(), c.subject()))
                .unwrap_or_default(),
            finding,
        }
    }

    fn is_loss(&self) -> bool {
        RULES.iter().any(|rule| rule.id == self.finding.rule)
    }
}

pub fn show(input: &Guard, output: &Guarded, screen: &mut Screen) {
    for warning in &output.warnings {
        screen.put(Style::Warning, "warning: ").plain(warning).end();
    }
    for group in output
        .findings
        .chunk_by(|a, b| (&a.commit, &a.vault) == (&b.commit, &b.vault))
    {
        if input.format == Format::Github {
            let findings: Vec<Finding> = group.iter().map(|one| one.finding.clone()).collect();
            github::annotate(&findings, &group[0].vault, screen);
            continue;
        }
        if group[0].commit.is_some() {
            screen.put(Style::Strong, &group[0].subject).end();
        }
        for same_rule in group.chunk_by(|a, b| a.finding.rule == b.finding.rule) {
            show_rule(
                same_rule,
                if input.all { usize::MAX } else { MOST_SHOWN },
                screen,
            );
        }
        if group.iter().any(Objection::is_loss) {
            ways_on(input, output, group, screen);
        }
    }
    match (&output.against, output.allowed) {
        (Some(against), true) => screen
            .put(Style::Good, "allowed")
            .plain(format!(": nothing was lost since {against}"))
            .end(),
        // A hook that has nothing to say keeps quiet.
        (None, true) if input.range.is_none() => screen,
        (None, true) => screen
            .put(Style::Good, "allowed")
            .plain(": no commit loses memory")
            .end(),
        (against, false) => {
            let since = against
                .as_ref()
                .map(|against| format!(" since {against}"))
                .unwrap_or_default();
            let findings = counted(output.findings.len(), "finding");
            screen
                .put(Style::Bad, "refused")
                .plain(format!(" by memvet guard: {findings}{since}"))
                .end()
        }
    };
}

fn show_rule(objections: &[Objection], most: usize, screen: &mut Screen) {
    let first = &objections[0];
    screen
        .put(Style::Bad, format!("refused[{}]", first.finding.rule))
        .end();
    let mut left = most;
    let mut hidden = 0;
    let mut last_header = None;
    for Objection { finding, vault, .. } in objections {
        let own = finding
            .text
            .iter()
            .map(|text| (&finding.path, finding.line, text));
        let lines = own.chain(
            finding
                .related
                .iter()
                .map(|place| (&place.path, place.line, &place.text)),
        );
        if left > 0
            && last_header.replace((&finding.path, &finding.message))
                != Some((&finding.path, &finding.message))
        {
            screen.plain("  ").put(
                Style::Strong,
                format!("{}:{}", path::join(vault, &finding.path), finding.line),
            );
            screen.plain(": ").plain(&finding.message).end();
        }
        for (file, line, text) in lines {
            if left == 0 {
                hidden += 1;
                continue;
            }
            left -= 1;
            screen
                .put(Style::Faint, format!("  {line:>4} | "))
                .plain(text);
            if *file != finding.path {
                screen.put(Style::Faint, format!("  ({file})"));
            }
            screen.end();
        }
    }
    if hidden > 0 {
        screen
            .put(
                Style::Faint,
                format!("       | … and {hidden} more (`--all` shows them)"),
            )
            .end();
    }
    if !first.finding.hint.contains("memvet restore") {
        screen.help("  ", &first.finding.hint);
    }
    screen.end();
}

fn ways_on(input: &Guard, output: &Guarded, group: &[Objection], screen: &mut Screen) {
    let folder = path::join(&output.way_to_top, &group[0].vault);
    let folder = folder.trim_end_matches('/');
    let at = if folder.is_empty() {
        String::new()
    } else {
        format!(" -C {}", quoted(folder))
    };
    let losses = || {
        group
            .iter()
            .filter(|one| one.is_loss())
            .map(|one| &one.finding)
    };
    let files: BTreeSet<&str> = losses()
        .flat_map(|f| {
            f.related
                .iter()
                .map(|p| p.path.as_str())
                .chain([f.path.as_str()])
        })
        .collect();
    let (from, staged) = match &group[0].commit {
        Some(commit) => (
            format!(" --from {}~", commit.get(..10).unwrap_or(commit)),
            false,
        ),
        None if input.worktree => (String::new(), false),
        None => (" --from HEAD".to_owned(), true),
    };
    let stage = |files: Vec<&str>| match staged {
        true => format!(
            " && git{at} add -- {}",
            files.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
        ),
        false => String::new(),
    };
    let mut way = |title: &str, command: String| {
        screen
            .put(Style::Note, title)
            .end()
            .plain("  ")
            .plain(command)
            .end();
    };
    if output.merging {
        way(
            "To see what each side of the merge has:",
            format!(
                "git{at} diff HEAD MERGE_HEAD{}",
                stage(files.into_iter().collect()).replacen(&format!(" && git{at} add"), "", 1)
            ),
        );
        way(
            "If the loss is meant, a person can commit with:",
            "git commit --no-verify".to_owned(),
        );
    } else {
        way(
            "To put back what was lost, and keep what was added:",
            format!(
                "memvet{at} restore{from}{}",
                stage(files.into_iter().collect())
            ),
        );
        if !losses().any(|finding| finding.rule.contains("delet")) {
            let archive = losses()
                .next()
                .map(|f| path::parent(&f.path))
                .filter(|_| losses().all(|f| f.rule == "history-rewrite"));
            let archive = path::join(archive.unwrap_or(""), ARCHIVE);
            way(
                "To move it to the archive instead:",
                format!(
                    "memvet{at} restore{from} --archive{}",
                    stage(vec![&archive])
                ),
            );
        }
        if group[0].commit.is_none() {
            way(
                "If the loss is meant, a person can run:",
                format!("memvet{at} accept --reason WHY"),
            );
        }
    }
    screen.end();
}

/// `word` as a POSIX shell needs it.
pub fn quoted(word: &str) -> String {
    match word
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
