//! Lines that were not yet committed go along to a new branch, and are not lost on the old one.

use super::{Reference, SnapshotGuard};
use crate::error::Result;
use crate::git::Commit;

impl SnapshotGuard<'_> {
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
        let holds_all = |tip: &Commit| {
            let judged = self
                .at_commit(tip)
                .map(|tip| self.judge_other(&reference, &tip.vault.source));
            judged.is_some_and(|it| it.is_ok_and(|judgement| judgement.losses.is_empty()))
        };
        match self
            .at_commit(&commit)
            .filter(|_| tips.iter().any(holds_all))
        {
            Some(committed) => self.settled(committed),
            None => Ok(reference),
        }
    }
}
