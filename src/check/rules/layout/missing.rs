//! `memory-missing`: there is a memory to check.

use crate::check::Finding;
use crate::check::rule::{Family, RuleFn, VaultContext, rule};
use crate::markdown::Note;
use crate::vault::files::walk::{File, Readability};
use crate::vault::profile::ProfileName;
use crate::vault::profile::layout::MAIN_FILES;
use crate::vault::settings::Class;

rule!(
    MEMORY_MISSING,
    "memory-missing",
    Hygiene,
    "There is no memory at all, or the main file is empty",
    "if it was lost, `memvet restore` brings it back; to start one, run `memvet add TEXT`; to check only links and hygiene, pass `--profile notes`"
);

pub const FAMILY: Family = Family {
    rules: &[MEMORY_MISSING],
    judge: RuleFn::Files(judge),
};

fn judge(vault_context: &VaultContext, findings: &mut Vec<Finding>) {
    let layout = &vault_context.vault.layout;
    let is_memory =
        |file: &File| file.state != Readability::Excluded && layout.role(&file.path).is_some();
    let problem = match (&layout.main, &layout.content) {
        (Some(path), Some(main)) => return findings.extend(if_empty(path, &main.note)),
        (Some(main), None) if vault_context.resolver.index_of(main).is_none() => {
            "the main file does not exist"
        }
        (Some(_), _) => return,
        (None, _) => match layout.profile.name {
            ProfileName::Notes if layout.chosen => return,
            ProfileName::Dated => "the main file does not exist",
            _ if vault_context.resolver.files.iter().any(is_memory)
                || !vault_context.memories.all.is_empty() =>
            {
                return;
            }
            _ => "no memory was found in this folder",
        },
    };
    let path = layout.main.as_deref().unwrap_or(MAIN_FILES[0]);
    // A role that may not read it can do nothing about it.
    if vault_context
        .vault
        .zones
        .partial_role()
        .is_some_and(|it| !it.read.covers(path))
    {
        return;
    }
    let mut finding = Finding::new(&MEMORY_MISSING, path, 1, problem);
    // Most Obsidian vaults are a person's notes. `check` asks the past whether this one was more.
    if layout.profile.name == ProfileName::Notes && vault_context.resolver.in_obsidian {
        finding.class = Class::Advice;
    }
    findings.push(finding);
}

fn if_empty(path: &str, main: &Note) -> Option<Finding> {
    let is_empty = main.text.is_empty();
    is_empty.then(|| Finding::new(&MEMORY_MISSING, path, 1, "the main file is empty"))
}
