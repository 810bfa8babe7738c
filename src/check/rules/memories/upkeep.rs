//! `orphan`, `old-draft`, `open-question`, `dead-source` and `aged`: the upkeep that Daftari asks
//! for. In its vaults they judge its notes. One that the settings name judges every note, anywhere.

use std::collections::HashSet;

use super::lifecycle;
use crate::check::finding::redacted_excerpt;
use crate::check::rule::{Family, Rule, RuleFn, VaultContext, rule};
use crate::check::{Finding, policy};
use crate::clock;
use crate::markdown::normalize;
use crate::markdown::text::counted;
use crate::project::Project;
use crate::vault::files::walk::File;
use crate::vault::links::resolve::Resolver;
use crate::vault::memories::note::{DAFTARI, is_in_force};
use crate::vault::memories::{Memories, other_systems};
use crate::vault::profile::kind::NoteKind;
use crate::vault::{Vault, path};

const DRAFT_DAYS: i32 = 30;
const AGED_DAYS: i32 = 540;

rule!(
    ORPHAN,
    "orphan",
    Advice,
    "No other note links to a note",
    "link to it from a note on the same subject, or retire it"
);
rule!(
    OLD_DRAFT,
    "old-draft",
    Advice,
    "A note has been a draft, or of low confidence, for over 30 days",
    "finish or confirm it and update its frontmatter, or retire it"
);
rule!(
    OPEN_QUESTION,
    "open-question",
    Advice,
    "A note raises a question that no note answers",
    "answer it, and list it in the same words under `questions_answered`"
);
rule!(
    DEAD_SOURCE,
    "dead-source",
    Advice,
    "A note's `sources` name a file that does not exist",
    "correct or remove the source; if the code lies elsewhere, set `project` in .ledger/memvet.yaml"
);
rule!(
    AGED,
    "aged",
    Advice,
    "A note has not been updated for over 540 days",
    "if it still holds, set `updated` to today; if not, revise or retire it"
);

pub const FAMILY: Family = Family {
    rules: &[ORPHAN, OLD_DRAFT, OPEN_QUESTION, DEAD_SOURCE, AGED],
    judge: RuleFn::FilesAndProject(judge),
};

/// Whether `rule` is one of these, and neither the vault nor its settings ask for it.
pub fn is_unasked(vault: &Vault, rule: &Rule) -> bool {
    FAMILY.rules.iter().any(|it| it.id == rule.id)
        && !is_named(vault, rule.id)
        && !is_daftaris(vault, &vault.all_memories(), &Resolver::new(vault).files)
}

fn is_named(vault: &Vault, rule: &str) -> bool {
    let mut set = vault.settings.rules.iter();
    set.any(|(id, class)| id == rule && class.is_some())
}

fn is_daftaris(vault: &Vault, memories: &Memories, files: &[File]) -> bool {
    let theirs = memories.all.iter().filter(|it| it.format.system == DAFTARI);
    let (theirs, notes) = (theirs.count(), files.iter());
    vault.source.is_folder(other_systems::DAFTARI_FOLDER)
        || (theirs > 0 && theirs * 2 > notes.filter(|it| it.is_readable_note()).count())
}

fn judge(context: &VaultContext, project: Option<&Project>, findings: &mut Vec<Finding>) {
    let (vault, memories) = (context.vault, &context.memories);
    let by_default = is_daftaris(vault, memories, &context.resolver.files);
    if !by_default && !FAMILY.rules.iter().any(|it| is_named(vault, it.id)) {
        return;
    }
    let (referrers, answered) = survey(context);
    for (index, file, note) in context.notes() {
        let memory = memories.index(file);
        if !memory.map_or_else(|| is_in_force(&note), |it| memories.is_current(it)) {
            continue;
        }
        let is_theirs = memory.is_some_and(|it| memories.all[it].format.system == DAFTARI);
        let mut report = |rule: &Rule, about: &str, message: String| {
            let head = &note.text[..note.body];
            let line = note.line_at(head.find(about).unwrap_or(0));
            let finding = Finding::new(rule, file, line, message).marked(about);
            let is_wanted = (by_default && is_theirs) || is_named(vault, rule.id);
            if is_wanted && !policy::is_silenced(&note, &finding) {
                findings.push(finding);
            }
        };
        if referrers[index] == 0 && !is_found_unlinked(vault, file) {
            report(&ORPHAN, "", "no other note links to it".to_owned());
        }
        let age = |keys: &[&str], limit: i32| {
            let mut values = keys.iter().flat_map(|key| note.values(key));
            let day = values.find_map(clock::moment)?.date();
            let days = context.ageing.day.since(day).ok()?.get_days();
            (days > limit).then_some(day)
        };
        let last_update = |limit| age(&["updated", "modified", "created"], limit);
        let says = |key, value| note.values(key).any(|it| it == value);
        let begun = age(&["created", "updated"], DRAFT_DAYS);
        if let Some(day) = begun.filter(|_| says("status", "draft")) {
            report(
                &OLD_DRAFT,
                "status:",
                format!("it has been a draft since {day}"),
            );
        } else if let Some(day) = last_update(DRAFT_DAYS).filter(|_| says("confidence", "low")) {
            let message = format!("its confidence is low, and it was last updated on {day}");
            report(&OLD_DRAFT, "confidence:", message);
        }
        if let Some(day) = last_update(AGED_DAYS) {
            let links = match referrers[index] {
                0 => String::new(),
                count => format!(", and is linked from {}", counted(count, "note")),
            };
            report(
                &AGED,
                "updated:",
                format!("it was last updated on {day}{links}"),
            );
        }
        for question in note.values("questions_raised") {
            if !question.is_empty() && !answered.contains(&normalize::words(question)) {
                let message = format!("no note answers `{}`", redacted_excerpt(question));
                report(&OPEN_QUESTION, question, message);
            }
        }
        for source in note.values("sources") {
            let is_dead = match source.split_once(':') {
                Some(("repo", code)) => project.is_some_and(|it| it.lacks(code)),
                // Of a memory, that is `broken-lineage`.
                Some(("vault", _)) => !is_theirs && !lifecycle::names_a_file(vault, source),
                _ => false,
            };
            if is_dead {
                let message = format!("its source `{}` does not exist", redacted_excerpt(source));
                report(&DEAD_SOURCE, source, message);
            }
        }
    }
}

/// For each listed file, how many other notes link to it or name it in their lineage; and the
/// questions that any note answers.
fn survey(context: &VaultContext) -> (Vec<usize>, HashSet<String>) {
    let resolver = &context.resolver;
    let (mut referrers, mut answered) = (vec![0; resolver.files.len()], HashSet::new());
    let mut last_referrer = Vec::from_iter(0..resolver.files.len());
    for (index, file) in resolver.files.iter().enumerate() {
        let note = file
            .may_hold_links()
            .then(|| context.vault.note(&file.path));
        let Some(Ok(note)) = note else {
            continue;
        };
        answered.extend(note.values("questions_answered").map(normalize::words));
        let named = |name: &str| {
            let file = name.strip_prefix("vault:").unwrap_or(name);
            (resolver.index_of(file)).or_else(|| resolver.index_of(&format!("{file}.md")))
        };
        let lineage = ["sources", "supersedes", "superseded_by"].into_iter();
        let lineage = lineage.flat_map(|key| note.values(key)).filter_map(named);
        let links = note.links();
        let linked = links.filter_map(|it| resolver.file_behind(&file.path, it.syntax, &it.target));
        for target in linked.chain(lineage).filter(|target| *target != index) {
            let is_first = std::mem::replace(&mut last_referrer[target], index) != index;
            referrers[target] += usize::from(is_first);
        }
    }
    (referrers, answered)
}

/// Whether a host, `recall` or a reader comes upon `file` without any link.
fn is_found_unlinked(vault: &Vault, file: &str) -> bool {
    let name = path::name(file).trim_start_matches('_');
    vault.layout.role(file).is_some()
        || vault.kind(file) == NoteKind::Instructions
        || name.eq_ignore_ascii_case("readme.md")
}
