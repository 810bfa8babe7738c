//! Spare copies of held writes. Git cannot commit those yet, so `git clean` would take the only one.

use std::fs;
use std::path::{Path, PathBuf};

use super::Proposal;
use crate::clock;
use crate::digest;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::ledger::change::plan::Plan;
use crate::ledger::history::store::{self, Store, StoreLocation};
use crate::ledger::history::{History, message};
use crate::ledger::visibility;
use crate::ledger::write::{Writer, atomic_file};
use crate::vault::files::overlay::Content;
use crate::vault::records::proposals;
use crate::vault::{Vault, locate};

/// Git's own directory, which no `git clean` touches, and for a sandbox a folder that git ignores.
fn folders(root: &Path) -> [Option<PathBuf>; 2] {
    let name = format!(
        "memvet-held-{}",
        digest::short(locate::folder_in_repository(root).as_bytes())
    );
    let in_git = locate::repository_root(root).map(|top| Repo::git_dir_of(top).join(name));
    [in_git, Some(root.join(store::RUN).join("held"))]
}

fn copies(root: &Path) -> Vec<Proposal> {
    let entries = folders(root)
        .into_iter()
        .flatten()
        .flat_map(fs::read_dir)
        .flatten();
    let read = |file: PathBuf| {
        Proposal::parse(
            &fs::read_to_string(&file).ok()?,
            file.file_stem()?.to_str()?,
        )
        .ok()
    };
    entries
        .filter_map(|entry| read(entry.ok()?.path()))
        .collect()
}

/// The held writes of this branch whose files are gone, though nobody closed them.
pub fn missing(vault: &Vault, store: &Store) -> Result<Vec<Proposal>> {
    let mut missing = Vec::new();
    for copy in copies(&vault.root) {
        if !vault.source.is_file(&proposals::file(&copy.id))
            && visibility::shows_proposal(vault, &copy)
            && is_due(&copy, store)?
            && !is_closed(&copy, store)?
        {
            missing.push(copy);
        }
    }
    Ok(missing)
}

/// Whether `proposal` is held for this branch, or for one that has been deleted or renamed.
pub(super) fn is_due(proposal: &Proposal, store: &Store) -> Result<bool> {
    let Some(held) = &proposal.held else {
        return Ok(false);
    };
    Ok(match (&held.branch, store.working_branch()?) {
        (own, here) if *own == here => true,
        (Some(own), Some(_)) => store.repo.commit(&format!("refs/heads/{own}"))?.is_none(),
        _ => false,
    })
}

/// The same change may have been held and closed before, under the same id.
fn is_closed(proposal: &Proposal, store: &Store) -> Result<bool> {
    let closing =
        History::exact(store)?.next_where(|it| it.get(message::PROPOSAL) == Some(&proposal.id))?;
    let created = clock::moment(&proposal.created).map(|it| it.timestamp().as_second());
    Ok(closing.is_some_and(|it| Some(it.commit.time.as_second()) >= created))
}

/// `vault` with the files of the [`missing`] writes, for a caller that only reads.
pub fn with_missing(vault: &Vault, store: &Store) -> Result<Vault> {
    let file = |it: Proposal| Ok((proposals::file(&it.id), Content::Bytes(it.to_bytes()?)));
    let files = missing(vault, store)?.into_iter().map(file);
    Ok(vault.with_changes(files.collect::<Result<_>>()?))
}

/// Whether any write is held, on whatever branch.
pub fn any(vault: &Vault) -> bool {
    let is_held =
        |id: &String| Proposal::read(&*vault.source, id).is_ok_and(|it| it.held.is_some());
    !copies(&vault.root).is_empty() || proposals::ids(&*vault.source).iter().any(is_held)
}

impl Writer<'_> {
    pub(super) fn keep_copy(&self, proposal: &Proposal) -> Result<()> {
        let is_safe =
            self.store.place == StoreLocation::Repository && !self.store.repo.is_read_only();
        if !is_safe {
            store::make_ignored_folder(&self.vault.root.join(store::RUN))?;
        }
        let folder = folders(&self.vault.root)
            .into_iter()
            .skip(usize::from(!is_safe))
            .flatten()
            .next();
        let file = folder
            .unwrap_or_default()
            .join(format!("{}.json", proposal.id));
        atomic_file::replace(&file, &proposal.to_bytes()?)
            .map_err(|cause| Error::io(format!("write {}", file.display()), cause))
    }

    /// One that stays behind is known to be closed from the history.
    pub(in crate::ledger) fn discard_copy(&self, id: &str) {
        let root = &self.vault.root;
        for folder in folders(root).into_iter().flatten() {
            let _ = fs::remove_file(folder.join(format!("{id}.json")));
            let _ = fs::remove_dir(folder);
        }
        // With a private history, these were made for the copies alone.
        let run = root.join(store::RUN);
        if self.store.place != StoreLocation::Repository && !run.join("held").exists() {
            let _ = fs::remove_file(run.join(".gitignore"))
                .and_then(|()| fs::remove_dir(&run))
                .and_then(|()| fs::remove_dir(root.join(".ledger")));
        }
    }

    /// Puts the files of the [`missing`] writes back. Says whether there were any.
    pub(in crate::ledger) fn recover_held(&self) -> Result<bool> {
        let missing = missing(&self.vault, &self.store)?;
        for proposal in &missing {
            let file = self.proposal_file(&proposal.id, Some(proposal.to_bytes()?))?;
            self.apply(&Plan::of_file(file), None)?;
        }
        Ok(!missing.is_empty())
    }
}
