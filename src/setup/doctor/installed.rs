//! The git hook: whether it is there, and whether the program that it names is.

use std::path::Path;

use super::{Diagnosis, DoctorContext, Severity};
use crate::error::Result;
use crate::ledger::history::store::{Store, StoreLocation};
use crate::setup::binary;
use crate::setup::git_hook::{self, Presence, is_executable};
use crate::setup::hosts::launch::quoted;

pub fn git_hook(context: &DoctorContext) -> Result<Diagnosis> {
    let store = Store::in_repository(&context.vault)?;
    let is_external = context
        .store()
        .is_ok_and(|s| s.place == StoreLocation::External);
    let Some(store) = store.filter(|_| !is_external) else {
        return Ok(Severity::Skipped.because("no repository holds this vault's history"));
    };
    let (vault, mut at) = (&context.vault.root, String::new());
    if !vault.starts_with(&context.project) {
        at = format!(" -C {}", quoted(&vault.to_string_lossy()));
    }
    let again = format!("run `memvet{at} setup --git-hook`");
    Ok(match git_hook::presence(&store.repo)? {
        Presence::Absent => Severity::Warn
            .because("no pre-commit hook runs the guard, so a commit can lose memory")
            .fix(again),
        Presence::Off => Severity::Warn
            .because("the pre-commit hook is not executable, so git passes over it")
            .fix(again),
        Presence::Runs(program) if exists(&program) => {
            Severity::Ok.because("the guard runs before each commit")
        }
        Presence::Runs(program) if exists("memvet") => Severity::Warn
            .because(format!(
                "{program} is missing; the hook uses the memvet on PATH"
            ))
            .fix(again),
        Presence::Runs(program) => Severity::Fail
            .because(format!(
                "the hook runs {program}, which is missing, so commits fail"
            ))
            .fix(again),
    })
}

/// A path that only the host or its shell can work out gets the benefit of the doubt.
pub fn exists(program: &str) -> bool {
    if Path::new(program).is_absolute() {
        return program.contains("${") || is_executable(Path::new(program));
    }
    program.is_empty()
        || program.contains(['/', '$'])
        || binary::folders_with(program).next().is_some()
}
