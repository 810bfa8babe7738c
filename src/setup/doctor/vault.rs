//! What a vault stands on: git, its settings, its history and its snapshots.

use super::{Diagnosis, DoctorContext, Severity, listed};
use crate::error::Result;
use crate::ledger::account::Account;
use crate::ledger::history::store::StoreLocation;
use crate::sort::StableSort;
use crate::vault::files::{FileKind, walk};
use crate::vault::settings::zones;
use crate::vault::{locate, path};

const PRIVATE: &str = "Private";

pub fn git(context: &DoctorContext) -> Result<Diagnosis> {
    Ok(Severity::Ok.because(format!("version {}", context.git.clone()?)))
}

pub fn settings(context: &DoctorContext) -> Result<Diagnosis> {
    context.settings.clone()?;
    let profile = context.vault.layout.profile.name.as_str();
    let is_set = locate::is_initialised(&context.vault.root);
    let state = if is_set {
        "valid"
    } else {
        "none, so the defaults apply"
    };
    Ok(Severity::Ok.because(format!("{state}; profile {profile}")))
}

pub fn history(context: &DoctorContext) -> Result<Diagnosis> {
    let store = context.store()?;
    let place = context.show(&store.repo.git_dir);
    Ok(match store.place {
        StoreLocation::Repository => Severity::Ok.because(format!("in {place}")),
        StoreLocation::External if store.head()?.is_some() => {
            Severity::Ok.because(format!("in {place}"))
        }
        StoreLocation::External => Severity::Warn
            .because(format!("the external history is missing from {place}"))
            .fix(
                "copy that folder from the machine that has it, or start a new history with \
                 `memvet init --external-history`",
            ),
        StoreLocation::Provisional if context.vault.source.is_file(zones::FILE) => Severity::Fail
            .because("the vault has zones, but is in no repository")
            .fix("put its `.git` back, or start a new history with `memvet init`"),
        StoreLocation::Provisional => Severity::Info
            .because("not initialised, so there are no zones or approvals")
            .fix("`memvet init` sets them up"),
    })
}

/// An excluded folder is never entered, so nothing in it is named.
pub fn private_folders(context: &DoctorContext) -> Result<Diagnosis> {
    let vault = &context.vault;
    let (mut open, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for child in vault.source.children(&folder).unwrap_or_default() {
            let inside = path::join(&folder, &child.name);
            if walk::is_passed_over(&child.name)
                || child.kind == FileKind::File
                || vault.zones.excludes(&path::join(&inside, "any/note.md"))
            {
                continue;
            }
            if child.name == PRIVATE && vault.source.is_folder(&inside) {
                open.push(inside);
            } else if child.kind == FileKind::Folder {
                folders.push(inside);
            }
        }
    }
    open.stable_sort_by(Ord::cmp);
    if open.is_empty() {
        return Ok(Severity::Ok.because(format!("no {PRIVATE} folder is open to agents")));
    }
    let detail = format!("agents can read {}", listed(&open));
    Ok(if vault.source.is_file(zones::FILE) {
        let step = format!(
            "list \"**/{PRIVATE}/**\" under `excluded` in {}",
            zones::FILE
        );
        Severity::Fail.because(detail).fix(step)
    } else {
        let step = format!("`memvet init` excludes every {PRIVATE} folder");
        Severity::Warn.because(detail).fix(step)
    })
}

pub fn snapshot(context: &DoctorContext) -> Result<Diagnosis> {
    let account = Account::of(&context.vault.root, context.clock)?;
    Ok(match account.losses(None)?.first() {
        Some(loss) => Severity::Warn
            .because(format!(
                "memory is lost, first in {}: {}",
                loss.path, loss.message
            ))
            .fix("`memvet guard --worktree` shows what, and `memvet restore` puts it back"),
        None if account.snapshots.exist() => Severity::Ok.because("there is one to restore from"),
        None => Severity::Info
            .because("none yet, so nothing outside the vault could bring it back")
            .fix("run `memvet snapshot`; a host's hooks take one after each turn"),
    })
}

pub fn purge(context: &DoctorContext) -> Result<Diagnosis> {
    const MEGABYTES_DUE: u64 = 200;
    let account = Account::of(&context.vault.root, context.clock)?;
    let megabytes = account.snapshots.repo().packed_bytes() / 1_000_000;
    Ok(match account.stored_secret()? {
        Some(file) => Severity::Warn
            .because(format!(
                "the private store holds a secret, in a copy of {file}"
            ))
            .fix("take it out of the memory, then run `memvet snapshot --purge`"),
        None if megabytes > MEGABYTES_DUE => Severity::Warn
            .because(format!("the snapshots take {megabytes} MB"))
            .fix("`memvet snapshot --purge --before DATE` drops the old ones"),
        None => Severity::Ok.because("none is due"),
    })
}
