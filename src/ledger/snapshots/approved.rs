//! Adjusts a reference for approved changes and for lines that moved to another branch, and finds
//! an agent's hand edits.

use std::sync::Arc;

use super::{Reference, SnapshotGuard, guarded_in_either};
use crate::check::Finding;
use crate::error::Result;

use crate::guard::rules::forged;
use crate::ledger::change::Base;
use crate::ledger::history::approvals;
use crate::ledger::history::store::{Store, StoreLocation};
use crate::vault::files::Source;
use crate::vault::{Vault, locate};

impl SnapshotGuard<'_> {
    /// `reference` without what was since removed by an approved transaction or an undo.
    pub fn settled(&self, mut reference: Reference) -> Result<Reference> {
        let elsewhere = approvals::elsewhere(&self.root)?;
        let mut approvals = elsewhere.map(|it| it.approvals).unwrap_or_default();
        if let Some(repo) = &self.repo {
            let folder = locate::folder_in_repository(&self.root);
            approvals::gather(&mut approvals, repo, &folder, reference.history.as_ref())?;
        }
        reference.vault = approvals.settle(&reference.vault, &*self.disk)?;
        Ok(reference)
    }

    pub fn at_head(&self) -> Result<Option<Reference>> {
        Ok(self.head()?.and_then(|head| self.at_commit(&head)))
    }

    /// The last commit of a private history, which holds only the memory.
    fn in_private(&self, store: &Store) -> Result<Option<Reference>> {
        if store.place == StoreLocation::Repository {
            return Ok(None);
        }
        let now = || Vault::read_leniently(&self.root, self.disk.clone());
        Ok(store.head()?.map(|head| Reference {
            vault: now().with_source(store.files_at(Some(&head))),
            name: format!("commit {} of the private history", head.oid.short()),
            is_snapshot: true,
            time: head.time,
            history: None,
        }))
    }

    pub fn in_external_history(&self) -> Result<Option<Reference>> {
        match Store::at(&self.root) {
            Ok(store) if store.place == StoreLocation::External => self.in_private(&store),
            _ => Ok(None),
        }
    }

    /// Each state that the disk is compared with: by `guard`, by `guard --worktree`, and by a write.
    pub fn all_references(&self, store: &Store) -> Result<Vec<Reference>> {
        let at_head = self.at_head()?.map(|head| self.settled(head)).transpose()?;
        let mut all: Vec<Reference> = at_head.into_iter().chain(self.reference()?).collect();
        if let Some(private) = self.in_private(store)?
            && !self.judge(&private)?.losses.is_empty()
            && !self.has_no_loss_since(store.head()?.as_ref())
        {
            all.push(private);
        }
        Ok(all)
    }

    /// What an agent must not have changed by hand since `reference`, in the memory or in `settings`.
    pub fn forged(&self, reference: &Reference, settings: &[&str]) -> Result<Vec<Finding>> {
        let before = &reference.vault;
        let mut files = guarded_in_either(before, &self.disk);
        files.extend(settings.iter().map(|it| (*it).to_owned()));
        self.forged_among(before, &Vec::from_iter(files))
    }

    pub fn forged_among(&self, before: &Vault, files: &[String]) -> Result<Vec<Finding>> {
        let private = approvals::elsewhere(&self.root)?.map(|it| it.committed);
        let at_head = self.at_head()?.map(|head| head.vault.source);
        let commits: Vec<Arc<dyn Source>> = private.into_iter().chain(at_head).collect();
        let is_committed = |file: &str, _| {
            let digest =
                |side: &Arc<dyn Source>| side.bytes(file).ok().flatten().map(|it| Base::of(&it));
            let now = digest(&self.disk);
            // That one history never had a file does not make its deletion a committed one.
            let agree = commits.iter().filter(|it| digest(it) == now).count();
            Ok(agree > 0 && (now.is_some() || agree == commits.len()))
        };
        forged::findings(before, &self.disk, files, &is_committed)
    }

    /// The commit under the snapshot `reference`, if all that the disk lacks of it was uncommitted
    /// then, and stands on another branch now. Otherwise `reference`.
    pub fn without_lines_moved_to_branch(&self, reference: Reference) -> Result<Reference> {
        let (Some(repo), Some(then), true) =
            (&self.repo, &reference.history, reference.is_snapshot)
        else {
            return Ok(reference);
        };
        // The commit may have been pruned since.
        let Some(commit) = repo.commit(then.as_str())? else {
            return Ok(reference);
        };
        let tips = repo.branches_after(&commit.oid).unwrap_or_default();
        if tips.is_empty() || self.judge(&reference)?.losses.is_empty() {
            return Ok(reference);
        }
        let holds_all = |tip: Reference| {
            let judged = self.judge_other(&reference, &tip.vault.source);
            judged.is_ok_and(|judgement| judgement.losses.is_empty())
        };
        let mut tips = tips.iter().filter_map(|tip| self.at_commit(tip));
        match self.at_commit(&commit) {
            Some(committed) if tips.any(holds_all) => self.settled(committed),
            _ => Ok(reference),
        }
    }
}
