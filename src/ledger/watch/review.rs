//! Tells the harm that was done since some snapshot from the harm that was there before it.

use super::Watch;
use crate::check::Finding;
use crate::error::Result;
use crate::guard::Judgement;
use crate::vault::settings::Class;

pub struct Review {
    /// The snapshot for the next review to start from, once `harm` has been reported.
    pub seen: Option<String>,
    pub harm: Option<Harm>,
}

pub struct Harm {
    /// The new losses and the new breaches.
    pub judgement: Judgement,
    pub archive: String,
    /// The snapshot to restore from, where the usual one would also undo older losses.
    pub restore_from: Option<String>,
}

impl Watch<'_> {
    /// Takes a snapshot, and holds it against the snapshot `since`. Without that, nothing is new.
    pub fn review(&self, since: Option<&str>) -> Result<Review> {
        let taken = self.snapshot()?;
        let now = taken.snapshot.map(|it| it.commit.oid.to_string());
        let earlier = since.filter(|since| Some(*since) != now.as_deref());
        let earlier = earlier.map(|id| self.snapshots.find(id)).transpose()?;
        let Some(then) = earlier.flatten() else {
            return Ok(Review {
                seen: now,
                harm: None,
            });
        };
        let restore_from = (!then.label.passed).then(|| then.commit.oid.short().to_owned());
        let changed_branch = then.label.branch != self.branch;
        let reference = self.settled(then.into())?;
        let mut judgement = self.judge(&reference)?;
        // What another branch never had is not lost, and what it always had is not new.
        let on_branch = taken.judgement;
        if on_branch.losses.is_empty() {
            judgement.losses.clear();
        }
        let place = |it: &Finding| (it.rule, it.path.clone(), it.line);
        let places: Vec<_> = on_branch.additions.iter().map(place).collect();
        judgement.additions.retain(|finding| {
            finding.class == Class::Breach && (!changed_branch || places.contains(&place(finding)))
        });
        // A change to the settings is left out: during a session it is most likely the user's.
        judgement.additions.extend(self.forged(&reference, &[])?);
        // While no snapshot passes, small losses must be able to add up.
        let stays = !judgement.refuses() && !on_branch.losses.is_empty() && !changed_branch;
        Ok(Review {
            seen: if stays { since.map(str::to_owned) } else { now },
            harm: judgement.refuses().then(|| Harm {
                judgement,
                archive: reference.vault.archive(),
                restore_from,
            }),
        })
    }
}
