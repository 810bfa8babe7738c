//! Which vaults a session is about: the project's, and the host's own memory of the project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Session;
use crate::git;
use crate::hosts::OwnMemory;
use crate::ledger::snapshots::Snapshots;
use crate::ops::Context;
use crate::vault::locate::{self, homes, host_memory};
use crate::vault::profile::instructions;
use crate::vault::{Disk, Vault};

impl Session {
    /// Their real paths, found without starting git or reading a note.
    pub(super) fn vaults(&self) -> Vec<PathBuf> {
        let named = self.named_vault.clone().or_else(Context::vault_in_env);
        let named = named.filter(|name| !name.as_os_str().is_empty());
        let mut roots = Vec::new();
        // The agent may have gone on to a linked worktree, which has memory files of its own.
        let projects = self.projects.iter().map(PathBuf::as_path);
        let projects = projects.chain(linked_worktree(&self.cwd));
        for project in projects.filter_map(|it| locate::place(it).ok()) {
            let of_project = match &named {
                Some(name) if name.as_os_str() == "auto" => host_memory::folder(&project).ok(),
                Some(name) => locate::from_project(&project, name),
                // The instructions in any clone are not the user's to keep whole.
                None if self.is_users => locate::enclosing(&project),
                None => locate::enclosing(&project).or_else(|| with_instructions(&project)),
            };
            let of_host = self.host.own_memory.and_then(|own| match own {
                OwnMemory::Claude => host_memory::folder(&project).ok(),
                OwnMemory::Gemini => host_memory::of_gemini(&project),
                OwnMemory::Shared(home, folder) => Some(homes::shared(home, folder)),
            });
            for root in of_project.into_iter().chain(of_host) {
                let real = git::real_path(root).ok();
                roots.extend(real.filter(|real| !roots.contains(real)));
            }
        }
        roots
    }
}

/// The top of a project that has no memory, if it has instruction files to guard.
fn with_instructions(project: &Path) -> Option<PathBuf> {
    let top = locate::repository_root(project).unwrap_or(project);
    let is_guarded = instructions::any_in(&Disk::new(top));
    (is_guarded && Some(top) != locate::home().as_deref()).then(|| top.to_owned())
}

/// The top of the linked worktree that `folder` is in.
pub fn linked_worktree(folder: &Path) -> Option<&Path> {
    locate::repository_root(folder).filter(|top| top.join(".git").is_file())
}

pub fn on_disk(root: &Path) -> Vault {
    Vault::read_leniently(root, Arc::new(Disk::new(root)))
}

/// Whether there is, or ever was, anything to guard. Plain notes and an empty folder are left alone.
pub fn holds_memory(root: &Path) -> bool {
    locate::is_initialised(root)
        || !on_disk(root).guarded_files().is_empty()
        || Snapshots::exist_for(root)
}
