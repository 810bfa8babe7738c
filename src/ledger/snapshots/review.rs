//! Separates the problems that arose since a snapshot from those that were there before.

use std::collections::HashSet;

use super::SnapshotGuard;
use super::store::Snapshot;
use crate::check::Finding;
use crate::error::Result;
use crate::guard::rules::forged;
use crate::guard::{self, Case, Judgement};
use crate::vault::settings::Class;
use crate::vault::{Vault, path};

pub struct Review {
    /// The snapshot for the next review to start from, once `problems` have been reported.
    pub seen: Option<String>,
    pub problems: Option<NewProblems>,
}

pub struct NewProblems {
    /// The new losses and the new breaches.
    pub judgement: Judgement,
    pub archive: String,
    /// The snapshot to restore from, where the usual one would also undo older losses.
    pub restore_from: Option<String>,
}

impl SnapshotGuard<'_> {
    /// Takes a snapshot, and compares it with the snapshot `since`. Without that, nothing is new.
    pub fn review(&self, since: Option<&str>) -> Result<Review> {
        let taken = self.snapshot()?;
        let seen = taken.snapshot.as_ref().map(|it| it.commit.oid.to_string());
        let earlier = since.filter(|since| Some(*since) != seen.as_deref());
        let earlier = earlier.map(|id| self.snapshots.find(id)).transpose()?;
        let Some((then, now)) = earlier.flatten().zip(taken.snapshot) else {
            return Ok(Review {
                seen,
                problems: None,
            });
        };
        let changed = self.snapshots.changed(&then, &now)?;
        let changed_branch = then.label.branch != self.branch;
        let whole_meanwhile = !now.label.passed && self.passed_between(&then, &now)?;
        let restore_from =
            (!then.label.passed && !whole_meanwhile).then(|| then.commit.oid.short().to_owned());
        let before = self.settled(then.into())?.vault;
        let mut judgement = guard::judge(&Case {
            partial: true,
            ..Case::new(&before, self.disk.clone(), &changed, self.clock.today())
        })?;
        // What another branch always had is not new, and what it never had is not lost.
        let on_branch = taken.judgement;
        let place = |it: &Finding| (it.rule, it.path.clone(), it.line);
        let places: HashSet<_> = on_branch.additions.iter().map(place).collect();
        let mut additions = std::mem::take(&mut judgement.additions);
        additions.retain(|finding| {
            finding.class == Class::Breach && (!changed_branch || places.contains(&place(finding)))
        });
        additions.extend(self.forged_notes(&before, changed)?);
        if now.label.passed || whole_meanwhile {
            judgement = on_branch;
        }
        judgement.additions = additions;
        // While no snapshot passes, small losses must be able to add up.
        let stays = !judgement.refuses() && !now.label.passed && !changed_branch;
        let since = since.map(str::to_owned);
        Ok(Review {
            seen: if stays { since } else { seen },
            problems: judgement.refuses().then(|| NewProblems {
                judgement,
                archive: before.archive(),
                restore_from,
            }),
        })
    }

    /// Whether the memory was whole on this branch in between, as it is after `restore`.
    fn passed_between(&self, then: &Snapshot, now: &Snapshot) -> Result<bool> {
        let mut next = self.snapshots.before(now)?;
        while let Some(snapshot) = next.filter(|it| it.commit.oid != then.commit.oid) {
            if snapshot.label.passed && snapshot.label.branch == self.branch {
                return Ok(true);
            }
            next = self.snapshots.before(&snapshot)?;
        }
        Ok(false)
    }

    /// The settings are left out: a change to them during a session is most likely the user's.
    fn forged_notes(&self, before: &Vault, mut changed: Vec<String>) -> Result<Vec<Finding>> {
        changed.retain(|file| path::is_note(file));
        // Asking git what is committed is worth it only if something looks forged.
        if forged::findings(before, &self.disk, &changed, &|_, _| Ok(false))?.is_empty() {
            Ok(Vec::new())
        } else {
            self.forged_among(before, &changed)
        }
    }
}
