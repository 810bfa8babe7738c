//! Which branch's record holds for the files on disk. A checkout that keeps `HEAD`'s commit changes
//! no file, so the new branch goes on from what was known on the old one.

use super::{Account, Position};
use crate::digest;
use crate::git::{BranchMove, Oid};

/// The name of every detached `HEAD`.
pub const DETACHED: &str = "HEAD";

/// What has happened since the last checkout that went to another commit.
#[derive(Default)]
pub struct Lineage {
    /// This branch, and then each that the files were carried from.
    pub branches: Vec<String>,
    /// The commit that the checkout went to.
    pub arrival: Option<Oid>,
    /// The commits that were made on those branches.
    pub commits: Vec<Oid>,
}

impl Account<'_> {
    pub(super) fn lineage(&self) -> Lineage {
        let mut lineage = Lineage::default();
        let (Some(store), Some(mut name)) = (&self.repository, self.branch.clone()) else {
            return lineage;
        };
        lineage.branches.push(name.clone());
        for moved in store.repo.head_reflog().newest_first() {
            lineage.commits.extend(moved.new_commit());
            let former = match (moved.checkout(), moved.rename()) {
                // A rebase changes the branch without a checkout.
                _ if moved.is_rebase() && name == DETACHED => break,
                (Some((_, to)), _) if to != name && name != DETACHED => break,
                (Some(_), _) if moved.from != moved.to => {
                    lineage.arrival = moved.to;
                    break;
                }
                (Some((from, _)), _) if Oid::parse(from).is_some() => DETACHED,
                (Some((from, _)), _) => from,
                (_, Some((from, to))) if to == name => from,
                _ => continue,
            };
            name = former.to_owned();
            if !lineage.branches.contains(&name) {
                lineage.branches.push(name.clone());
            }
        }
        lineage
    }

    /// Whether the files on disk are those of `branch`, or were carried here from it. With no
    /// branch, they were in no repository.
    pub(super) fn goes_on_from(&self, branch: Option<&str>) -> bool {
        branch.is_none_or(|branch| {
            self.branch.as_deref() == Some(branch)
                || self.lineage().branches.iter().any(|it| it == branch)
        })
    }

    /// Whether what was recorded `then` is in the past of `branch`. A deleted branch may have had
    /// its name, and so has every detached `HEAD`.
    pub(super) fn applies(&self, branch: Option<&str>, then: &Position) -> bool {
        let (Some(store), Some(branch), Some(commit)) =
            (&self.repository, branch, &then.repository)
        else {
            return true;
        };
        let Ok(Some(head)) = store.head() else {
            return branch != DETACHED;
        };
        let is_logged = |mark: &String| {
            let reflog = store.repo.reflog(branch);
            reflog.newest_first().any(|it| mark_of(&it) == *mark)
        };
        let is_ancestor = || {
            let base = store.repo.merge_base(&head.oid, commit).ok().flatten();
            base.is_some_and(|base| base.oid == *commit)
        };
        head.oid == *commit
            || (branch != DETACHED && then.reflog.as_ref().is_none_or(is_logged))
            || is_ancestor()
    }
}

/// What a [`Position`] keeps of a line of the reflog.
pub fn mark_of(moved: &BranchMove) -> String {
    digest::short(moved.line.as_bytes())
}
