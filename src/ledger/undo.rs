//! Takes back a transaction's own lines, and keeps every later edit.

use super::change::{Change, Op};
use super::history::{self, History, Transaction};
use super::message::{self, Patch};
use super::plan::Planner;
use super::store::Store;
use crate::error::{Code, Error, Result};
use crate::git::{Blob, Difference, Repo, Walk};
use crate::markdown::document::Document;
use crate::markdown::merge::merge;

/// Deciding on a proposal changed no note, and taking `init` back would delete the memory.
const FINAL: [&str; 3] = ["init", "reject", "withdraw"];

/// What `target` names, newest first: one transaction, or all that stand of `session:ID`.
pub fn targets(store: &Store, target: &str) -> Result<Vec<Transaction>> {
    let Some(session) = target.strip_prefix("session:") else {
        return Ok(vec![undoable(history::find(store, target)?)?]);
    };
    let mut all = History::exact(store)?
        .all_where(|message| message.get(message::SESSION) == Some(session))?;
    if all.is_empty() {
        let message = format!("the session `{session}` has no transactions");
        return Err(Error::new(
            Code::NotFound,
            message,
            "`memvet log` shows each transaction's session",
        ));
    }
    // An undo in the session is no work of its own: taking it back would redo what it undid.
    all.retain(|one| undoable(one.clone()).is_ok() && one.message.get(message::UNDOES).is_none());
    if all.is_empty() {
        let message = format!("nothing of the session `{session}` is left to undo");
        return Err(Error::new(
            Code::AlreadyReverted,
            message,
            "to redo, undo the undo that `memvet log` shows",
        ));
    }
    Ok(all)
}

pub(super) fn undoable(transaction: Transaction) -> Result<Transaction> {
    let (id, op) = (&transaction.id, transaction.field(message::OP));
    match transaction.reverted {
        true => Err(Error::new(
            Code::AlreadyReverted,
            format!("{id} was undone already"),
            "to redo it, undo the undo that `memvet log` shows",
        )),
        false if FINAL.contains(&op) => Err(Error::new(
            Code::InvalidTransition,
            format!("{id} is `{op}`, which cannot be undone"),
            "a closed proposal can be proposed again",
        )),
        false => Ok(transaction),
    }
}

/// The change that takes `targets` back. Only a caller's own unapproved writes need no person.
pub fn change(targets: &[Transaction], actor: &str, session: &str) -> Change {
    let is_own = |one: &Transaction| {
        (
            one.field(message::ACTOR),
            one.field(message::SESSION),
            one.approved_by(),
        ) == (actor, session, None)
    };
    let about = |key: &str| {
        targets
            .first()
            .filter(|_| targets.len() == 1)?
            .message
            .get(key)
            .map(str::to_owned)
    };
    Change {
        undoes: targets.iter().map(|one| one.id.clone()).collect(),
        gate: (!targets.iter().all(is_own))
            .then(|| "it undoes an approved write, or another session's".to_owned()),
        memory: about(message::MEMORY),
        entity: about(message::ENTITY),
        ..Change::new(Op::Undo, Vec::new())
    }
}

/// Plans taking back each of `ids` in turn.
pub(super) fn plan(planner: &mut Planner, store: &Store, ids: &[String]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let named = History::exact(store)?
        .all_where(|m| ids.iter().any(|id| m.get(message::TXN) == Some(id)))?;
    for id in ids {
        let found = named.iter().find(|one| one.id == *id).cloned();
        let transaction = undoable(found.map_or_else(|| history::find(store, id), Ok)?)?;
        let changes: Vec<(&str, &Difference)> = transaction.changes(&store.folder).collect();
        let only = |wanted: fn(&Difference) -> bool| match changes
            .iter()
            .filter(|(_, d)| wanted(d))
            .collect::<Vec<_>>()[..]
        {
            [one] => Some(*one),
            _ => None,
        };
        // A file that was moved goes back with whatever was written in it since.
        let moved = only(|d| d.after.is_none()).zip(only(|d| d.before.is_none()));
        for (file, difference) in &changes {
            let (source, from) = match moved {
                Some(((source, _), _)) if source == *file => continue,
                Some((source, (destination, _))) if destination == *file => source,
                _ => (*file, *difference),
            };
            let conflict = || conflict(id, file);
            let destination = planner.file(file)?;
            let (now, path) = (destination.after.take(), destination.path.clone());
            let reverted = reverted(
                &store.repo,
                (&from.path, from.before.as_ref()),
                difference,
                now,
            )?
            .ok_or_else(conflict)?;
            let source = planner.file(source)?;
            if source.after.is_some() {
                return Err(conflict());
            }
            source.moved_from = Some(path).filter(|path| *path != source.path);
            source.after = reverted;
        }
    }
    Ok(())
}

/// What a file that holds `now` holds once `difference` is taken back to `before`. The outer `None`
/// is a conflict.
fn reverted(
    repo: &Repo,
    before: (&str, Option<&Blob>),
    difference: &Difference,
    now: Option<Vec<u8>>,
) -> Result<Option<Option<Vec<u8>>>> {
    let stored = |blob: Option<&Blob>| blob.map(|blob| repo.bytes(&blob.oid)).transpose();
    let checked_out = |path, blob: Option<&Blob>| {
        blob.map(|blob| repo.checked_out(path, &blob.oid))
            .transpose()
    };
    if now.is_some() && now == stored(difference.after.as_ref())? {
        return stored(before.1).map(Some);
    }
    let (old, new) = (
        checked_out(before.0, before.1)?,
        checked_out(&difference.path, difference.after.as_ref())?,
    );
    if now == new {
        return Ok(Some(old));
    }
    let is_text = |bytes: &Vec<u8>| std::str::from_utf8(bytes).is_ok();
    let (Some(new), Some(now)) = (new.filter(is_text), now.filter(is_text)) else {
        return Ok(None);
    };
    let merged = merge(
        &Document::decode(&new),
        &Document::decode(old.as_deref().unwrap_or(&[])),
        &Document::decode(&now),
    );
    let gone = old.is_none() && merged.document.lines.iter().all(|line| line.is_blank());
    Ok((!merged.overlaps).then(|| (!gone).then(|| merged.document.to_bytes())))
}

fn conflict(id: &str, file: &str) -> Error {
    let message =
        format!("later work changed the lines of {file} that {id} wrote, so nothing was undone");
    Error::new(
        Code::RevertConflict,
        message,
        format!("undo the later work first (`memvet log {file}`), or edit the note by hand"),
    )
}

/// Whether `undo` changes no line but those of the transactions that it names, the other way.
/// Anyone can type a trailer, but such a commit can lose nothing that a transaction did not add.
pub fn is_exact_inverse(repo: &Repo, undo: &Transaction) -> Result<bool> {
    let mut ids: Vec<&str> = undo.message.all(message::UNDOES).collect();
    let walk = Walk {
        containing: &ids.clone(),
        ..Walk::default()
    };
    let mut allowed = Patch::default();
    let mut log = (!ids.is_empty())
        .then(|| repo.log(&undo.commit.oid, &walk))
        .transpose()?
        .into_iter()
        .flatten();
    while !ids.is_empty() {
        let Some(commit) = log.next() else {
            return Ok(false);
        };
        let undone = Transaction::of(repo, &commit)?
            .filter(|one| ids.contains(&&*one.id) && commit.oid != undo.commit.oid);
        if let Some(undone) = undone.filter(|one| !FINAL.contains(&one.field(message::OP))) {
            ids.retain(|id| *id != undone.id);
            for (file, lines) in Patch::of(repo, &undone.differences)?.0 {
                let allowed = allowed.0.entry(file).or_default();
                lines
                    .into_iter()
                    .for_each(|(line, count)| *allowed.entry(line).or_default() -= count);
            }
        }
    }
    let mut changed = Patch::of(repo, &undo.differences)?.0;
    changed.retain(|file, _| !file.contains(crate::vault::proposals::FOLDER));
    Ok(!allowed.0.is_empty()
        && changed.iter().all(|(file, lines)| {
            let limit = |line| {
                allowed
                    .0
                    .get(file)
                    .and_then(|lines| lines.get(line))
                    .copied()
                    .unwrap_or(0)
            };
            lines.iter().all(|(line, count)| {
                count.signum() == limit(line).signum() && count.abs() <= limit(line).abs()
            })
        }))
}
