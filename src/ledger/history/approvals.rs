//! Reads from a history what the guard need not judge again: approved transactions, and undos.

use super::message::{self, LineCounts};
use super::store::{Store, StoreLocation};
use super::{Transaction, undo};
use crate::error::Result;
use crate::git::{Oid, Repo, Walk};
use crate::guard::approvals::{Approvals, Decided, Elsewhere, LineDecision};
use crate::markdown::edit::document::Document;

/// Adds what was decided in `repo` after the commit `since`, where `approvals` has no word yet.
pub fn gather(
    approvals: &mut Approvals,
    repo: &Repo,
    folder: &str,
    since: Option<&Oid>,
) -> Result<()> {
    let Some(head) = repo.head()?.filter(|head| Some(&head.oid) != since) else {
        return Ok(());
    };
    // After a rebase, git may have dropped that commit.
    let since = since.map_or(Ok(None), |oid| repo.commit(oid.as_str()))?;
    let restores = format!("{}: restore", message::OP);
    let walk = Walk {
        after: since.as_ref().map(|commit| &commit.oid),
        containing: &[message::APPROVED_BY, message::UNDOES, &restores],
        exact_order: true,
        ..Walk::default()
    };
    for commit in repo.log(&head.oid, &walk)? {
        if let Some(transaction) = Transaction::of(repo, &commit)? {
            add(approvals, repo, folder, &transaction)?;
        }
    }
    Ok(())
}

fn add(
    approvals: &mut Approvals,
    repo: &Repo,
    folder: &str,
    transaction: &Transaction,
) -> Result<()> {
    // Any other may put lines back, so that they are guarded again.
    let may_remove =
        transaction.approved_by().is_some() || undo::is_exact_inverse(repo, transaction)?;
    let verdict = |goes| {
        if goes {
            LineDecision::Goes
        } else {
            LineDecision::Comes
        }
    };
    let mut patch = LineCounts::of(repo, &transaction.differences)?.0;
    for (file, difference) in transaction.changes(folder) {
        let entry = approvals.0.entry(file.to_owned());
        let decided = entry.or_insert_with(|| Decided {
            file: verdict(may_remove && difference.after.is_none()),
            lines: Default::default(),
        });
        let mut lines = patch.remove(&difference.path).unwrap_or_default();
        lines.retain(|_, count| may_remove || *count > 0);
        for (line, count) in lines {
            for line in Document::decode(&line).lines {
                decided.lines.entry(line.text).or_insert(verdict(count < 0));
            }
        }
    }
    Ok(())
}

/// `None` if the vault has no private history.
pub fn elsewhere(root: &std::path::Path) -> Result<Option<Elsewhere>> {
    // Settings that are invalid name no history, and the guard must work all the same.
    let store = Store::at(root).ok();
    let Some(store) = store.filter(|it| it.place != StoreLocation::Repository) else {
        return Ok(None);
    };
    let Some(head) = store.head()? else {
        return Ok(None);
    };
    let mut approvals = Approvals::default();
    gather(&mut approvals, &store.repo, "", None)?;
    Ok(Some(Elsewhere {
        approvals,
        committed: store.files_at(Some(&head)),
    }))
}
