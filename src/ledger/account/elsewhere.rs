//! Lines that the memory lacks without having lost them, because the repository has taken them
//! elsewhere.

use std::collections::HashMap;

use super::{Account, Known, differing};
use crate::error::Result;
use crate::git::Oid;
use crate::guard;
use crate::ledger::history::store::Store;
use crate::ledger::lines::{self, Lines};

impl Account<'_> {
    /// `known`, without the lines that a checkout or an aborted merge takes away: those of another
    /// branch. A remote one may be this branch as it was `then`, and does not excuse those lines.
    pub(super) fn without_lines_on_other_branches(
        &self,
        mut known: Known,
        then: Option<&Oid>,
    ) -> Result<Known> {
        let (Some(store), Some(head)) = (&self.repository, self.head()?) else {
            return Ok(known);
        };
        let then = then.map_or(Ok(None), |oid| store.repo.commit(oid.as_str()))?;
        let here = [self.present.clone(), store.files_at(Some(&head))];
        let mut missing = Vec::new();
        for file in differing(&known.vault, &self.present) {
            let mut lines = lines::in_file(&*known.vault.source, &file)?;
            for side in &here {
                if !lines.is_empty() {
                    lines = &lines - &lines::in_file(&**side, &file)?;
                }
            }
            lines.retain(|line| !known.refused.contains(&guard::line_id(line)));
            missing.extend((!lines.is_empty()).then_some((file, lines)));
        }
        if missing.is_empty() {
            return Ok(known);
        }
        for (tip, is_local) in store.repo.other_branches()? {
            let fork = store.repo.merge_base(&head.oid, &tip.oid)?;
            let mut changes = Vec::new();
            for (file, missing) in &missing {
                let at = |commit| lines::in_file(&*store.files_at(commit), file);
                let mut gained = &(&at(Some(&tip))? - &at(fork.as_ref())?) & missing;
                if !is_local {
                    gained = &gained - &at(then.as_ref())?;
                }
                if !gained.is_empty() {
                    let bytes = lines::read(&*known.vault.source, file)?;
                    changes.push((file.clone(), lines::without(bytes, &gained).into()));
                }
            }
            known.vault = known.vault.with_changes(changes);
        }
        Ok(known)
    }

    /// For each file of the `private` history, those of its lines that a commit of the repository
    /// has had and `HEAD` has not. With no snapshot, nothing else says which history is the newer.
    pub(super) fn once_committed(&self, private: &Store) -> Result<HashMap<String, Lines>> {
        let (Some(store), Some(head), Some(own)) =
            (&self.repository, self.head()?, private.head()?)
        else {
            return Ok(HashMap::new());
        };
        let sides = [
            private.files_at(Some(&own)),
            store.files_at(Some(&head)),
            self.present.clone(),
        ];
        let mut released = HashMap::new();
        for file in private
            .repo
            .differences(None, Some(&own.tree))?
            .into_iter()
            .map(|it| it.path)
        {
            let [written, committed, present] =
                sides.each_ref().map(|it| lines::in_file(&**it, &file));
            let missing = &(&written? - &committed?) - &present?;
            if missing.is_empty() {
                continue;
            }
            let (path, mut found) = (store.in_repo(&file), Lines::new());
            for version in store.repo.versions(&head.oid, &path)? {
                let bytes = store.repo.as_seen(&path, &version.blob).ok();
                found.extend(&lines::of(bytes.as_deref()) & &missing);
            }
            released.insert(file, found);
        }
        Ok(released)
    }
}
