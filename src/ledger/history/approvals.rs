//! Reads from a private history what the pre-commit guard need not judge again: approved transactions, and undos.

use super::message::{self, LineCounts};
use super::store::{Store, StoreLocation};
use super::{Transaction, undo};
use crate::error::Result;
use crate::git::{Oid, Repo, Walk};
use crate::guard::approvals::{Approvals, Decided, Elsewhere, LineDecision};
use crate::markdown::edit::document::Document;

/// What was decided in the private history `repo`, up to the commit `head`.
fn gather(repo: &Repo, head: &Oid) -> Result<Approvals> {
    let mut approvals = Approvals::default();
    let restores = format!("{}: restore", message::OP);
    let walk = Walk {
        containing: &[message::APPROVED_BY, message::UNDOES, &restores],
        exact_order: true,
        ..Walk::default()
    };
    for commit in repo.log(head, &walk)? {
        if let Some(transaction) = Transaction::of(repo, &commit)? {
            add(&mut approvals, repo, &transaction)?;
        }
    }
    Ok(approvals)
}

/// The newest word on a line stands, so `transaction` is older than those that were added before.
fn add(approvals: &mut Approvals, repo: &Repo, transaction: &Transaction) -> Result<()> {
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
    for (file, difference) in transaction.changes("") {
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
    Ok(Some(Elsewhere {
        approvals: gather(&store.repo, &head.oid)?,
        committed: store.files_at(Some(&head)),
    }))
}
