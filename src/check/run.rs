//! Runs every rule over a vault, with its notes spread over all cores.

use jiff::civil::Date;

use super::Finding;
use super::policy::{self, Policy};
use super::rule::{Memory, NoteContext, RuleFn, VaultContext};
use super::rules::memories::lifecycle::Ageing;
use super::rules::{self, FAMILIES};
use crate::clock::Clock;
use crate::error::Result;
use crate::markdown::Note;
use crate::parallel;
use crate::vault::files::Unreadable;
use crate::vault::files::walk::{File, Readability};
use crate::vault::links::resolve::Resolver;
use crate::vault::memories::scope::Scope;
use crate::vault::memories::statements::CurrentFacts;
use crate::vault::profile::ProfileName;
use crate::vault::profile::layout::Role;
use crate::vault::settings::obsidian::Obsidian;
use crate::vault::{Vault, path};

pub struct CheckRun {
    pub notes: usize,
    /// With their classes in this vault, and whatever the baseline says.
    pub findings: Vec<Finding>,
}

pub fn run(vault: &Vault, policy: &Policy, clock: &Clock) -> Result<CheckRun> {
    // Asked for by name, the profile `notes` looks at no memory.
    let looks_at_memory = !vault.layout.chosen || vault.layout.profile.name != ProfileName::Notes;
    let ((mut findings, memories), resolver) = parallel::both(
        || {
            (
                judge_memory(vault, policy, &Scope::Everything, clock.today()),
                if looks_at_memory {
                    vault.all_memories()
                } else {
                    Default::default()
                },
            )
        },
        || Resolver::new(vault),
    );
    let vault_context = VaultContext {
        vault,
        resolver,
        obsidian: Obsidian::read(&*vault.source),
        has_retired: (0..memories.all.len()).any(|index| !memories.is_current(index)),
        memories,
        ageing: Ageing::of(vault, clock)?,
    };
    let is_checked = |(_, file): &(usize, &File)| match file.state {
        Readability::Readable | Readability::Unread => {
            path::is_note(&file.path) && !policy.is_quiet(&file.path)
        }
        Readability::Broken(_) => true,
        Readability::Excluded => false,
    };
    let listed = vault_context.resolver.files.iter().enumerate();
    let notes: Vec<(usize, &File)> = listed.filter(is_checked).collect();
    let mut aliases = Vec::new();
    for ((_, file), examined) in notes.iter().zip(parallel::map(&notes, 32, |(index, file)| {
        examine(&vault_context, *index, file)
    })) {
        findings.extend(examined.findings);
        aliases.extend(
            examined
                .aliases
                .into_iter()
                .map(|alias| (alias, file.path.as_str())),
        );
    }
    for family in FAMILIES {
        if let RuleFn::Files(judge) = family.judge {
            judge(&vault_context, &mut findings);
        }
    }
    let mut findings: Vec<Finding> = findings
        .into_iter()
        .filter_map(|f| policy.weigh(f))
        .collect();
    rules::notes::links::suggest(&vault_context.resolver, &aliases, &mut findings);
    Ok(CheckRun {
        notes: notes.len(),
        findings,
    })
}

/// As [`run`], of the main file and the memories alone. It reads no other note.
pub fn run_on_memory(vault: &Vault, policy: &Policy, today: Date) -> CheckRun {
    let mut findings = judge_memory(vault, policy, &Scope::Everything, today);
    if let (Some(path), Some(main)) = (&vault.layout.main, &vault.layout.content) {
        let context = NoteContext {
            path,
            role: Some(Role::Main),
            note: &main.note,
            is_template: false,
        };
        findings.extend(judge_note(&context, None));
        findings.extend(rules::layout::missing::if_empty(path, &main.note));
    }
    let findings = findings
        .into_iter()
        .filter_map(|finding| policy.weigh(finding));
    CheckRun {
        notes: vault.memories().all.len(),
        findings: findings.collect(),
    }
}

/// The findings about the main file's entries, and the memories beside them.
pub fn judge_memory(vault: &Vault, policy: &Policy, scope: &Scope, today: Date) -> Vec<Finding> {
    let mut findings = Vec::new();
    if vault.layout.profile.name == ProfileName::Notes {
        return findings;
    }
    let main = vault
        .layout
        .main
        .as_deref()
        .zip(vault.layout.content.as_deref());
    let current_facts = CurrentFacts::within(vault, scope);
    for family in FAMILIES
        .iter()
        .filter(|f| f.rules.iter().any(|rule| policy.is_on(rule)))
    {
        match (&family.judge, main) {
            (RuleFn::Memory(judge), Some((path, main))) => judge(
                &Memory {
                    vault,
                    path,
                    main,
                    today,
                },
                &mut findings,
            ),
            (RuleFn::CurrentFacts(judge), _) => judge(vault, &current_facts, &mut findings),
            _ => {}
        }
    }
    findings.retain(|f| {
        main.is_none_or(|(path, main)| f.path != path || !policy::is_silenced(&main.note, f))
    });
    findings
}

/// The findings about one note. Its links are judged only if there is a vault `around` it.
pub fn judge_note(context: &NoteContext, vault_context: Option<&VaultContext>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for family in FAMILIES {
        match (&family.judge, vault_context) {
            (RuleFn::Note(judge), _) => judge(context, &mut findings),
            (RuleFn::Links(judge), Some(vault_context)) => {
                judge(vault_context, context, &mut findings)
            }
            _ => {}
        }
    }
    findings.retain(|finding| !policy::is_silenced(context.note, finding));
    findings
}

#[derive(Default)]
struct NoteResult {
    findings: Vec<Finding>,
    /// The other names that the note gives itself.
    aliases: Vec<String>,
}

fn examine(vault_context: &VaultContext, index: usize, file: &File) -> NoteResult {
    let role = vault_context.vault.layout.role(&file.path);
    let judge = |note: &Note| {
        let context = NoteContext {
            path: &file.path,
            role,
            note,
            is_template: vault_context.obsidian.is_template(&file.path),
        };
        NoteResult {
            findings: judge_note(&context, Some(vault_context)),
            aliases: note
                .values("aliases")
                .chain(note.values("alias"))
                .map(str::to_owned)
                .collect(),
        }
    };
    let cause = match (&file.state, &vault_context.vault.layout.content) {
        (_, Some(main)) if role == Some(Role::Main) => return judge(&main.note),
        (Readability::Broken(cause), _) => Unreadable::Other(cause.clone()),
        (Readability::Readable, _) => match vault_context.resolver.note(index) {
            Ok(note) => return judge(&note),
            // Deleted since the walk.
            Err(Unreadable::Missing) => return NoteResult::default(),
            Err(cause) => cause,
        },
        _ => return NoteResult::default(),
    };
    NoteResult {
        findings: vec![rules::notes::readable::unreadable(&file.path, &cause)],
        ..NoteResult::default()
    }
}
