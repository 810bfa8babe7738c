//! Takes secrets, and old snapshots, out of the private folder.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::{Account, checkpoint, steps};
use crate::check::secret;
use crate::error::Result;
use crate::git::{Commit, Repo, Walk};
use crate::ledger::history::store::{Store, StoreLocation};
use crate::ledger::history::{self, message};

#[derive(Default)]
pub struct Purged {
    /// How many stored versions of files held a secret.
    pub masked: usize,
    pub dropped: usize,
    pub kept: usize,
}

impl Account<'_> {
    /// Masks every secret, and drops the snapshots from `before` that the account does not rest on.
    pub fn purge(&self, before: Option<Timestamp>) -> Result<Purged> {
        let masked = std::cell::Cell::new(0);
        let mask = |bytes: &[u8]| secret::purged(bytes).inspect(|_| masked.update(|it| it + 1));
        let (mut purged, mut names) = (Purged::default(), HashMap::new());
        let histories = self.private_histories()?;
        let _no_writer = histories
            .iter()
            .map(Store::lock)
            .collect::<Result<Vec<_>>>()?;
        let lock = self
            .snapshots
            .exist()
            .then(|| self.snapshots.lock())
            .transpose()?;
        for store in &histories {
            if let Some(head) = store.head()? {
                names.extend(
                    store
                        .repo
                        .rewrite(&steps::between(store, None, &head.oid)?, mask)?,
                );
            }
        }
        let snapshots = self.snapshots.repo();
        if lock.is_some() {
            let mut needed = HashSet::<_>::from_iter(snapshots.tips()?);
            needed.extend(checkpoint::snapshots_in_use(&self.snapshots));
            let all = Vec::from_iter(self.snapshots.newest_first()?.map(|(commit, _)| commit));
            let stays =
                |it: &Commit| before.is_none_or(|time| it.time >= time) || needed.contains(&it.oid);
            let (kept, dropped): (Vec<_>, Vec<_>) = all.into_iter().rev().partition(stays);
            (purged.kept, purged.dropped) = (kept.len(), dropped.len());
            names.extend(snapshots.rewrite(&kept, mask)?);
            checkpoint::rewrite_all(&self.snapshots, &names)?;
            snapshots.drop_unreachable()?;
        }
        histories
            .iter()
            .try_for_each(|store| store.repo.drop_unreachable())?;
        Ok(Purged {
            masked: masked.get(),
            ..purged
        })
    }

    /// A file of which the private folder holds a version with a secret.
    pub fn stored_secret(&self) -> Result<Option<String>> {
        let suspects = self
            .snapshots
            .newest_first()?
            .filter(|(_, label)| !label.clean);
        let mut found = find_secret(self.snapshots.repo(), suspects.map(|(commit, _)| commit))?;
        for store in self.private_histories()? {
            let log = store
                .head()?
                .map(|head| store.repo.log(&head.oid, &Walk::default()));
            // A transaction brings no secret that the commit before it does not hold.
            let by_hand = log
                .transpose()?
                .into_iter()
                .flatten()
                .filter(|it| !it.message.contains(message::TXN));
            found = found.or(find_secret(&store.repo, by_hand)?);
        }
        Ok(found)
    }

    /// The one from before `init` stays when another takes over.
    fn private_histories(&self) -> Result<Vec<Store>> {
        let store = |place| Store::private(&self.root, place, self.snapshots.identity.clone());
        let is_external = self
            .private
            .as_ref()
            .is_some_and(|it| it.place == StoreLocation::External);
        let mut all = vec![store(StoreLocation::Provisional)?];
        all.extend(
            is_external
                .then(|| store(StoreLocation::External))
                .transpose()?,
        );
        all.retain(|store| store.repo.exists());
        Ok(all)
    }
}

fn find_secret(repo: &Repo, commits: impl Iterator<Item = Commit>) -> Result<Option<String>> {
    for commit in commits {
        for file in history::differences(repo, &commit)? {
            if let Some(blob) = file.after
                && secret::purged(&repo.bytes(&blob.oid)?).is_some()
            {
                return Ok(Some(file.path));
            }
        }
    }
    Ok(None)
}
