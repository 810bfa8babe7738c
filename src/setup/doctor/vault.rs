//! What a vault stands on: git, its settings, its history and its snapshots.

use super::{Diagnosis, Scene, Status, listed};
use crate::error::Result;
use crate::ledger::history::store::Place;
use crate::ledger::snapshots::store::Snapshots;
use crate::vault::files::{Kind, walk};
use crate::vault::settings::zones;
use crate::vault::{locate, path};

const PRIVATE: &str = "Private";

pub fn git(scene: &Scene) -> Result<Diagnosis> {
    Ok(Status::Ok.because(format!("version {}", scene.git.clone()?)))
}

pub fn settings(scene: &Scene) -> Result<Diagnosis> {
    scene.settings.clone()?;
    let profile = scene.vault.layout.profile.name.as_str();
    Ok(
        Status::Ok.because(match locate::is_initialised(&scene.vault.root) {
            true => format!("valid; profile {profile}"),
            false => format!("none, so the defaults apply; profile {profile}"),
        }),
    )
}

pub fn history(scene: &Scene) -> Result<Diagnosis> {
    let store = scene.store()?;
    let place = scene.show(&store.repo.git_dir);
    Ok(match store.place {
        Place::Repository => Status::Ok.because(format!("in {place}")),
        Place::External if store.head()?.is_some() => Status::Ok.because(format!("in {place}")),
        Place::External => Status::Warn
            .because(format!("the external history is missing from {place}"))
            .mend(
                "copy that folder from the machine that has it, or start a new history with \
                 `memvet init --external-history`",
            ),
        Place::Provisional if scene.vault.source.is_file(zones::FILE) => Status::Fail
            .because("the vault has zones, but is in no repository")
            .mend("put its `.git` back, or start a new history with `memvet init`"),
        Place::Provisional => Status::Info
            .because("not initialised, so there are no zones or approvals")
            .mend("`memvet init` sets them up"),
    })
}

/// An excluded folder is never entered, so nothing in it is named.
pub fn private_folders(scene: &Scene) -> Result<Diagnosis> {
    let vault = &scene.vault;
    let (mut open, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for child in vault.source.children(&folder).unwrap_or_default() {
            let inside = path::join(&folder, &child.name);
            if walk::is_passed_over(&child.name)
                || child.kind == Kind::File
                || vault.zones.excludes(&path::join(&inside, "any/note.md"))
            {
                continue;
            }
            if child.name == PRIVATE && vault.source.is_folder(&inside) {
                open.push(inside);
            } else if child.kind == Kind::Folder {
                folders.push(inside);
            }
        }
    }
    open.sort_unstable();
    let detail = format!("agents can read {}", listed(&open));
    Ok(match vault.source.is_file(zones::FILE) {
        _ if open.is_empty() => {
            Status::Ok.because(format!("no {PRIVATE} folder is open to agents"))
        }
        true => Status::Fail.because(detail).mend(format!(
            "list \"**/{PRIVATE}/**\" under `excluded` in {}",
            zones::FILE
        )),
        false => Status::Warn
            .because(detail)
            .mend(format!("`memvet init` excludes every {PRIVATE} folder")),
    })
}

pub fn snapshot(scene: &Scene) -> Result<Diagnosis> {
    Ok(match Snapshots::of(&scene.vault.root)?.latest()? {
        Some(latest) if latest.label.passed => Status::Ok.because("there is one to restore from"),
        Some(_) => Status::Warn
            .because("memory was missing when the last one was taken")
            .mend("`memvet guard --worktree` shows what, and `memvet restore` puts it back"),
        None => Status::Info
            .because("none yet, so nothing outside the vault could bring it back")
            .mend("run `memvet snapshot`; a host's hooks take one after each turn"),
    })
}
