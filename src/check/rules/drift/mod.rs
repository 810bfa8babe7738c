//! `dead-path`, `dead-command`, and `stale-source` for cited code: what the project has done to
//! the memory that describes it.

use std::ops::Range;

use super::memories::lifecycle::{self, STALE_SOURCE};
use crate::check::finding::redacted_excerpt;
use crate::check::rule::{Family, Rule, RuleFn, rule};
use crate::check::{Finding, Policy, policy, secret};
use crate::markdown::Note;
use crate::markdown::text::excerpt;
use crate::project::citation::{Citation, Fate};
use crate::project::commands::DeadCommand;
use crate::project::dead_paths::{DeadPath, Evidence};
use crate::project::{MemoryFile, Project, Removal};
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::memories::note::MemoryNote;
use crate::vault::memories::{Memories, living};
use crate::vault::profile::kind::NoteKind;

rule!(
    DEAD_PATH,
    "dead-path",
    Advice,
    "The memory names a file or folder that the project has since moved or deleted",
    "say what holds now, or take the line out"
);
rule!(
    DEAD_COMMAND,
    "dead-command",
    Advice,
    "The memory names a package script, or a make or just target, that is gone",
    "name the command that does this now, or take the line out"
);

pub const FAMILY: Family = Family {
    rules: &[DEAD_PATH, DEAD_COMMAND],
    judge: RuleFn::Project(judge),
};

const MOVED_HINT: &str = "`memvet fix` points it at the new place";

/// Judges one vault against its project.
pub struct Drift<'a> {
    pub vault: &'a Vault,
    pub project: &'a Project,
}

fn judge(drift: &Drift, memories: &Memories, findings: &mut Vec<Finding>) {
    findings.extend(drift.in_names(memories));
    for memory in memories.current().map(|index| &memories.all[index]) {
        findings.extend(drift.in_citations(memory, &Citation::all_of(memory)));
    }
}

impl Drift<'_> {
    /// What the memory files name or cite that is gone. It does not search the whole vault for the
    /// notes of other systems.
    pub fn gone(&self) -> Vec<Finding> {
        let memories = self.vault.memories();
        let mut findings = self.in_names(memories);
        for memory in memories.current().map(|index| &memories.all[index]) {
            let mut lost = Citation::all_of(memory);
            lost.retain(|cited| self.project.has_lost(cited));
            findings.extend(self.in_citations(memory, &lost));
        }
        let policy = Policy::unchecked(self.vault);
        findings
            .into_iter()
            .filter_map(|it| policy.weigh(it))
            .collect()
    }

    fn in_names(&self, memories: &Memories) -> Vec<Finding> {
        let (vault, mut findings) = (self.vault, Vec::new());
        let mut judge = |file: &str, note: &Note| {
            findings.extend(self.in_lines(file, note, note.body..note.text.len()));
        };
        if let Some((file, main)) = vault.layout.main_file() {
            judge(file, &main.note);
        }
        for file in vault.living_files() {
            if memories.index(&file).is_none()
                && let Ok(note) = vault.note(&file)
                && living::holds_now(&note)
            {
                judge(&file, &note);
            }
        }
        for memory in memories.current().map(|index| &memories.all[index]) {
            judge(&memory.path, &memory.note);
        }
        findings
    }

    /// Those in the lines of `note` at `span`, once for each line.
    pub fn in_lines(&self, file: &str, note: &Note, span: Range<usize>) -> Vec<Finding> {
        let policy = Policy::unchecked(self.vault);
        if policy.is_quiet(file) || self.vault.tells_of_the_past(file) {
            return Vec::new();
        }
        let (source, mut found) = (MemoryFile::of(self.vault, file, note), Vec::new());
        if policy.is_on(&DEAD_PATH) {
            let dead = self.project.dead_paths(&source, span.clone());
            found.extend(dead.into_iter().map(|it| of_path(&source, it)));
        }
        if policy.is_on(&DEAD_COMMAND) {
            let dead = self.project.dead_commands(&source, span);
            found.extend(dead.into_iter().map(|it| of_command(&source, it)));
        }
        found.stable_sort_by(|a, b| (a.line, &a.target).cmp(&(b.line, &b.target)));
        found.dedup_by(|a, b| (a.line, &a.target) == (b.line, &b.target));
        found.retain(|finding| !policy::is_silenced(note, finding));
        found
    }

    /// All that the project has done to one memory.
    pub fn in_memory(&self, memory: &MemoryNote) -> Vec<Finding> {
        let note = &memory.note;
        let mut found = self.in_citations(memory, &Citation::all_of(memory));
        found.extend(self.in_lines(&memory.path, note, note.body..note.text.len()));
        found
    }

    fn in_citations(&self, memory: &MemoryNote, citations: &[Citation]) -> Vec<Finding> {
        let doubt = |cited: &Citation| {
            let (what, now) = match self.project.fate(cited)? {
                Fate::Holds(_) => return None,
                Fate::Changed(now) => ("has changed", now.map(|it| it.stored())),
                Fate::Gone => ("is gone", None),
            };
            let message = format!(
                "its source `{}` {what}",
                redacted_excerpt(&cited.to_string())
            );
            let finding = lifecycle::about(&STALE_SOURCE, memory, message, STALE_SOURCE.hint);
            Some(finding.marked(&now.unwrap_or_else(|| cited.stored())))
        };
        let mut found = Vec::from_iter(citations.iter().filter_map(doubt));
        found.retain(|finding| !memory.note.ignores_anywhere(finding.rule));
        found
    }
}

/// What a host loads at every start misleads most, and a deletion more than a move.
pub fn worst_first(vault: &Vault, findings: &mut [Finding]) {
    findings.stable_sort_by_key(|finding| {
        let is_loaded = vault.layout.main.as_ref() == Some(&finding.path)
            || vault.kind(&finding.path) == NoteKind::Instructions;
        (finding.class, !is_loaded, finding.moved_to.is_some())
    });
}

pub fn is_drift(finding: &Finding) -> bool {
    finding.rule == STALE_SOURCE.id || FAMILY.rules.iter().any(|rule| rule.id == finding.rule)
}

fn of_path(source: &MemoryFile, dead: DeadPath) -> Finding {
    let finding = |what: String| at(&DEAD_PATH, source, &dead.span, &what);
    match &dead.evidence {
        Evidence::Removed(removal) => finding(format!("was removed {}", by(removal))),
        Evidence::Moved(removal, new) => Finding {
            moved_to: Some(new.clone()),
            ..finding(format!("was moved to `{new}` {}", by(removal))).with_hint(MOVED_HINT)
        },
        Evidence::Namesake(other) => finding(format!(
            "does not exist, but `{other}` does; there is no history to say whether it moved"
        )),
    }
}

fn of_command(source: &MemoryFile, dead: DeadCommand) -> Finding {
    let (noun, name, manifest) = (dead.runner.noun(), &dead.name, &dead.manifest);
    let what = format!(
        "is gone: {manifest} lost the {noun} `{name}` {}",
        by(&dead.removal)
    );
    at(&DEAD_COMMAND, source, &dead.span, &what)
}

fn at(rule: &Rule, source: &MemoryFile, span: &Range<usize>, what: &str) -> Finding {
    let target = secret::redacted_part(source.note, span.clone());
    let (line, message) = (
        source.note.line_at(span.start),
        format!("`{target}` {what}"),
    );
    let text = secret::redacted_part(source.note, source.note.line_span(line));
    Finding {
        target: Some(target.to_string()),
        text: Some(redacted_excerpt(&text)),
        ..Finding::new(rule, source.file, line, message).marked(&target)
    }
}

fn by(removal: &Removal) -> String {
    let subject = excerpt(&secret::redacted(&removal.subject), 50);
    match &removal.commit {
        Some(commit) => format!("in {} \"{subject}\"", commit.short()),
        None => "since the last commit".to_owned(),
    }
}
