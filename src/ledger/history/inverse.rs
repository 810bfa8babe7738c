//! Tells a true undo from a commit that only claims to be one.

use super::Transaction;
use super::message::{self, LineCounts};
use super::undo::is_final;
use crate::error::Result;
use crate::git::{Repo, Walk};
use crate::vault::records::proposals;

/// Whether `undo` changes no line but those of the transactions that it names, the other way.
/// Anyone can type a trailer, but such a commit can lose nothing that a transaction did not add.
pub fn is_exact_inverse(repo: &Repo, undo: &Transaction) -> Result<bool> {
    let Some(undone) = undone_by(repo, undo)? else {
        return Ok(false);
    };
    let mut allowed = LineCounts::default();
    for transaction in undone {
        for (file, lines) in LineCounts::of(repo, &transaction.differences)?.0 {
            let allowed = allowed.0.entry(file).or_default();
            for (line, count) in lines {
                *allowed.entry(line).or_default() -= count;
            }
        }
    }
    let mut changed = LineCounts::of(repo, &undo.differences)?;
    changed
        .0
        .retain(|file, _| !file.contains(proposals::FOLDER));
    Ok(!allowed.0.is_empty() && is_within(&changed, &allowed))
}

/// The transactions that `undo` names; `None` unless every one of them comes before it.
fn undone_by(repo: &Repo, undo: &Transaction) -> Result<Option<Vec<Transaction>>> {
    let named: Vec<&str> = undo.message.all(message::UNDOES).collect();
    if named.is_empty() {
        return Ok(None);
    }
    let walk = Walk {
        containing: &named,
        ..Walk::default()
    };
    let (mut missing, mut found) = (named.clone(), Vec::new());
    for commit in repo.log(&undo.commit.oid, &walk)? {
        if commit.oid != undo.commit.oid
            && let Some(one) = Transaction::of(repo, &commit)?
            && missing.contains(&&*one.id)
            && !is_final(&one)
        {
            missing.retain(|id| *id != one.id);
            found.push(one);
        }
        if missing.is_empty() {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// Whether `changed` adds and removes no line more often than `allowed` does.
fn is_within(changed: &LineCounts, allowed: &LineCounts) -> bool {
    changed.0.iter().all(|(file, lines)| {
        let limits = allowed.0.get(file);
        lines.iter().all(|(line, count)| {
            let limit = limits.and_then(|limits| limits.get(line)).unwrap_or(&0);
            count.signum() == limit.signum() && count.abs() <= limit.abs()
        })
    })
}
