//! Runs every rule over a vault, with its notes spread over all cores.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashSet;

use jiff::civil::Date;

use super::Finding;
use super::policy::{self, Policy};
use super::rule::{Memory, NoteContext, Rule, RuleFn, VaultContext};
use super::rules::drift::Drift;
use super::rules::layout::missing::MEMORY_MISSING;
use super::rules::layout::sync_conflict;
use super::rules::memories::lifecycle::Ageing;
use super::rules::notes::readable::{self, UNREADABLE};
use super::rules::{self, FAMILIES};
use crate::clock::Clock;
use crate::error::Result;
use crate::markdown::Note;
use crate::parallel;
use crate::project::Project;
use crate::vault::files::Unreadable;
use crate::vault::files::walk::{File, Readability};
use crate::vault::links::resolve::Resolver;
use crate::vault::links::summary::LinkSummary;
use crate::vault::memories::note::MemoryNote;
use crate::vault::memories::scope::Scope;
use crate::vault::memories::statements::CurrentFacts;
use crate::vault::memories::{Memories, other_systems};
use crate::vault::profile::ProfileName;
use crate::vault::settings::Class;
use crate::vault::settings::obsidian::Obsidian;
use crate::vault::{Vault, path};

pub struct CheckRun {
    pub notes: usize,
    /// How many of those are outside the memory.
    pub outside: usize,
    /// With their classes in this vault, and whatever the baseline says.
    pub findings: Vec<Finding>,
}

/// Judges the whole vault, and with a `project` what it says about that.
pub fn run(
    vault: &Vault,
    project: Option<&Project>,
    policy: &Policy,
    clock: &Clock,
) -> Result<CheckRun> {
    run_on(vault, project, policy, clock, None).map(|(run, _)| run)
}

/// What [`run`] finds about the memory files, and [`Vault::all_memories`]. Any other note may be
/// another system's memory, and is looked at for that alone.
pub fn run_on_memory(
    vault: &Vault,
    project: &Project,
    policy: &Policy,
    clock: &Clock,
) -> Result<(CheckRun, Memories)> {
    let is_memory = |file: &str| {
        vault.guards(file)
            || vault.layout.is_memory_note(file)
            || sync_conflict::original(file).is_some_and(|original| vault.guards(&original))
    };
    let (mut run, memories) = run_on(vault, Some(project), policy, clock, Some(&is_memory))?;
    let memories = memories.unwrap_or_else(|| vault.all_memories());
    let is_memory_folder = |folder: &str| is_memory(&path::join(folder, "2000-01-01.md"));
    run.findings.retain(|finding| {
        is_memory(&finding.path)
            || memories.index(&finding.path).is_some()
            || finding.rule == MEMORY_MISSING.id
            || (finding.rule == UNREADABLE.id && is_memory_folder(&finding.path))
    });
    Ok((run, memories))
}

/// Which notes are judged, if not all.
type Only<'a> = Option<&'a (dyn Fn(&str) -> bool + Sync)>;

/// Reads every note once for the rules about single notes. Links can be judged only after that,
/// when all headings and memories are known, so the few notes that may have a bad one are read again.
/// Gives the memories too, if it looked for them.
fn run_on(
    vault: &Vault,
    project: Option<&Project>,
    policy: &Policy,
    clock: &Clock,
    only: Only,
) -> Result<(CheckRun, Option<Memories>)> {
    let today = clock.today();
    let (mut findings, resolver) = parallel::both(
        || judge_memory(vault, policy, &Scope::Everything, Class::Advice, today),
        || Resolver::new(vault),
    );
    let mut context = VaultContext {
        vault,
        resolver,
        obsidian: Obsidian::read(&*vault.source),
        memories: Memories::default(),
        ageing: Ageing::of(vault, clock)?,
    };
    let files = &context.resolver.files;
    let mut results = parallel::map(files, 32, |file| examine(&context, policy, file, only));
    // Asked for by name, the profile `notes` looks at no memory.
    let has_memories = !vault.layout.chosen || vault.layout.profile.name != ProfileName::Notes;
    if has_memories {
        let foreign = results.iter_mut().filter_map(|it| it.memory.take());
        context.memories = vault.memories_with(foreign.map(|it| *it).collect());
    }
    findings.extend(results.iter_mut().flat_map(|it| it.findings.drain(..)));
    findings.extend(judge_links(&context, &results));
    for family in FAMILIES {
        match (&family.judge, project) {
            (RuleFn::Files(judge), _) => judge(&context, &mut findings),
            (RuleFn::FilesAndProject(judge), _) => judge(&context, project, &mut findings),
            (RuleFn::Project(judge), Some(project)) => {
                judge(&Drift { vault, project }, &context.memories, &mut findings);
            }
            _ => {}
        }
    }
    let mut findings: Vec<Finding> = findings
        .into_iter()
        .filter_map(|f| policy.weigh(f))
        .collect();
    let aliases = results.iter().zip(files).flat_map(|(result, file)| {
        let aliases = result.aliases.iter();
        aliases.map(|alias| (alias.as_str(), file.path.as_str()))
    });
    // A suggestion takes the names and aliases of all notes.
    if only.is_none() {
        rules::notes::links::suggest(&context.resolver, aliases, &mut findings);
    }
    let checked = results.iter().zip(files).filter(|(it, _)| it.is_checked);
    let notes = checked.clone().count();
    let outside = checked.filter(|(_, it)| vault.is_outside(&it.path)).count();
    let memories = has_memories.then_some(context.memories);
    Ok((
        CheckRun {
            notes,
            outside,
            findings,
        },
        memories,
    ))
}

/// The findings about the main file's entries, and the memories beside them. A family of rules is
/// skipped unless one of them is at least as grave as `least`.
pub fn judge_memory(
    vault: &Vault,
    policy: &Policy,
    scope: &Scope,
    least: Class,
    today: Date,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    if vault.layout.profile.name == ProfileName::Notes {
        return findings;
    }
    let main = vault.layout.main_file();
    let memory = main.map(|(path, main)| Memory {
        vault,
        path,
        main,
        today,
    });
    let current_facts = LazyCell::new(|| CurrentFacts::within(vault, scope));
    let counts = |rule: &Rule| policy.class_of(rule).is_some_and(|class| class <= least);
    for family in FAMILIES.iter().filter(|it| it.rules.iter().any(counts)) {
        match (&family.judge, &memory) {
            (RuleFn::Memory(judge), Some(memory)) => judge(memory, &mut findings),
            (RuleFn::CurrentFacts(judge), _) => judge(&current_facts, &counts, &mut findings),
            _ => {}
        }
    }
    findings.retain(|f| {
        main.is_none_or(|(path, main)| f.path != path || !policy::is_silenced(&main.note, f))
    });
    findings
}

/// The findings about one note by itself.
pub fn judge_note(context: &NoteContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for family in FAMILIES {
        if let RuleFn::Note(judge) = family.judge {
            judge(context, &mut findings);
        }
    }
    findings.retain(|finding| !policy::is_silenced(context.note, finding));
    findings
}

/// What is kept of a file once it has been read.
#[derive(Default)]
struct NoteResult {
    is_checked: bool,
    findings: Vec<Finding>,
    /// The other names that the note gives itself.
    aliases: Vec<String>,
    links: LinkSummary,
    /// The note as another system's memory, if it is one.
    memory: Option<Box<MemoryNote>>,
}

fn examine(context: &VaultContext, policy: &Policy, file: &File, only: Only) -> NoteResult {
    let is_checked = match file.state {
        Readability::Broken(_) => true,
        Readability::Excluded => false,
        _ => {
            path::is_note(&file.path)
                && only.is_none_or(|is_judged| is_judged(&file.path))
                && !policy.is_quiet(&file.path)
        }
    };
    let mut result = NoteResult {
        is_checked,
        ..NoteResult::default()
    };
    let mut judge = |note: &Note| {
        if is_checked {
            result.findings = judge_note(&context.note(&file.path, note));
            result.aliases = note.aliases().map(str::to_owned).collect();
            result.links = LinkSummary::of(&context.resolver, &file.path, note);
        }
    };
    match read(context.vault, file) {
        Ok(Cow::Borrowed(note)) => judge(note),
        Ok(Cow::Owned(note)) => {
            judge(&note);
            result.memory = other_systems::recognise(context.vault, &file.path, note).map(Box::new);
        }
        // No note, or deleted since the walk.
        Err(Unreadable::Missing) => {}
        Err(cause) => result.findings = vec![readable::unreadable(&file.path, &cause)],
    }
    result
}

fn read<'a>(vault: &'a Vault, file: &File) -> Result<Cow<'a, Note>, Unreadable> {
    let is_main = vault.layout.main.as_ref() == Some(&file.path);
    match (&file.state, &vault.layout.content) {
        (Readability::Excluded, _) => Err(Unreadable::Missing),
        (_, Some(main)) if is_main => Ok(Cow::Borrowed(&main.note)),
        (Readability::Broken(cause), _) => Err(Unreadable::Other(cause.clone())),
        _ if file.is_readable_note() => vault.note(&file.path).map(Cow::Owned),
        _ => Err(Unreadable::Missing),
    }
}

/// Runs the link rules on the notes whose summaries leave a doubt.
fn judge_links(context: &VaultContext, results: &[NoteResult]) -> Vec<Finding> {
    let (files, memories) = (&context.resolver.files, &context.memories);
    let retired = (0..memories.all.len()).filter(|index| !memories.is_current(*index));
    let retired: HashSet<usize> = retired
        .filter_map(|index| context.resolver.index_of(&memories.all[index].path))
        .collect();
    let is_suspect = |links: &LinkSummary| {
        !links.is_sound(|file| &results[file].links)
            || links.files.iter().any(|file| retired.contains(file))
    };
    let suspects = files.iter().zip(results);
    let suspects: Vec<_> = suspects.filter(|(_, it)| is_suspect(&it.links)).collect();
    let judge = |(file, _): &(&File, _)| {
        let mut findings = Vec::new();
        if let Ok(note) = read(context.vault, file) {
            for family in FAMILIES {
                if let RuleFn::Links(judge) = family.judge {
                    judge(context, &context.note(&file.path, &note), &mut findings);
                }
            }
            findings.retain(|finding| !policy::is_silenced(&note, finding));
        }
        findings
    };
    parallel::map(&suspects, 16, judge).concat()
}
