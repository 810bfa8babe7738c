//! Takes back a transaction's own lines, and keeps every later edit. Also tells a true undo from a
//! commit that only claims to be one.

use schemars::JsonSchema;
use serde::Serialize;

use super::log::LogRecord;
use super::message::{self, LineCounts, Message};
use super::restored::RestoredLines;
use super::store::Store;
use super::{History, Transaction};
use crate::error::{Code, Error, Result};
use crate::git::{Blob, Difference, Mode, Repo, Walk};
use crate::ledger::change::plan::{IfStale, Planner};
use crate::ledger::change::{Change, Op};
use crate::ledger::{history, visibility};
use crate::markdown::edit::document::Document;
use crate::markdown::merge::merge;
use crate::markdown::text;
use crate::vault::records::proposals;
use crate::vault::{Vault, path};

pub const NOTHING_UNDONE: &str = ", so nothing was undone";

/// Deciding on a proposal changed no note, and taking `init` back would delete the memory.
pub const FINAL: [&str; 3] = ["init", "reject", "withdraw"];

pub fn is_final(transaction: &Transaction) -> bool {
    FINAL.contains(&transaction.field(message::OP))
}

/// A transaction that a partial undo leaves standing.
#[derive(Serialize, JsonSchema)]
pub struct Left {
    pub id: String,
    pub reason: String,
}

/// An undo is no work of its own: taking it back would redo what it undid.
fn is_work(one: &Transaction) -> bool {
    !one.reverted && !is_final(one) && one.message.get(message::UNDOES).is_none()
}

/// The newest transaction that stands and is no undo, of `session` if there is one.
pub fn last(vault: &Vault, store: &Store, session: Option<&str>) -> Result<Transaction> {
    let mut history = History::exact(store)?;
    let is_its = |it: &Message| session.is_none() || it.get(message::SESSION) == session;
    while let Some(one) = history.next_where(is_its)? {
        if is_work(&one) && LogRecord::of(vault, store, &one).is_some() {
            return Ok(one);
        }
    }
    let whose = session.map_or(String::new(), |it| format!(" of the session `{it}`"));
    let message = format!("no transaction{whose} is left to undo");
    let hint = "`memvet log` lists them; `memvet restore --from DATE` takes back what an edit by hand removed";
    Err(Error::new(Code::NotFound, message, hint))
}

/// All that stand of `session`, newest first, and those that were amended and so cannot be undone.
pub fn of_session(store: &Store, session: &str) -> Result<(Vec<Transaction>, Vec<Left>)> {
    let mut claimed = Vec::new();
    let mut all = History::exact(store)?.all_where(|message| {
        let is_in_session = message.get(message::SESSION) == Some(session);
        if is_in_session {
            claimed.extend(message.get(message::TXN).map(str::to_owned));
        }
        is_in_session
    })?;
    if claimed.is_empty() {
        let message = format!("the session `{session}` has no transactions");
        let hint = "`memvet log` shows each transaction's session";
        return Err(Error::new(Code::NotFound, message, hint));
    }
    claimed.retain(|id| all.iter().all(|one| one.id != *id));
    // Taking a repair back would lose what older sessions wrote.
    all.retain(|one| is_work(one) && one.restored().next().is_none());
    if all.is_empty() && claimed.is_empty() {
        let message = format!("nothing of the session `{session}` is left to undo");
        let hint = "to redo, undo the undo that `memvet log` shows";
        return Err(Error::new(Code::AlreadyReverted, message, hint));
    }
    let amended = |id| Left {
        reason: format!("{id} was amended or squashed"),
        id,
    };
    Ok((all, claimed.into_iter().map(amended).collect()))
}

/// Takes those out of `targets` that later work stands in the way of.
pub fn take_blocked(
    vault: &Vault,
    store: &Store,
    targets: &mut Vec<Transaction>,
) -> Result<Vec<Left>> {
    let (mut planner, mut left) = (Planner::new(vault, Op::Undo, IfStale::Refuse), Vec::new());
    for transaction in std::mem::take(targets) {
        let so_far = planner.plan.clone();
        match plan_one(&mut planner, store, &transaction) {
            Ok(()) => targets.push(transaction),
            Err(error) if error.code == Code::RevertConflict => {
                planner.plan = so_far;
                let reason = error.message.replace(NOTHING_UNDONE, "");
                left.push(Left {
                    id: transaction.id,
                    reason,
                });
            }
            Err(error) => return Err(error),
        }
    }
    Ok(left)
}

pub fn undoable(transaction: Transaction) -> Result<Transaction> {
    let (id, op) = (&transaction.id, transaction.field(message::OP));
    if transaction.reverted {
        let hint = "to redo it, undo the undo that `memvet log` shows";
        let message = format!("{id} was undone already");
        return Err(Error::new(Code::AlreadyReverted, message, hint));
    }
    if is_final(&transaction) {
        let hint = match op {
            "init" => "it changed no note; `memvet setup --remove` takes the guard out",
            _ => "it changed no note; a closed proposal can be proposed again",
        };
        let message = format!("{id} is `{op}`, which cannot be undone");
        return Err(Error::new(Code::InvalidTransition, message, hint));
    }
    Ok(transaction)
}

/// The change that takes `targets` back. Only a caller's own unapproved writes need no person.
pub fn change(targets: &[Transaction], actor: &str, session: &str) -> Change {
    let is_own = |one: &Transaction| {
        one.field(message::ACTOR) == actor
            && one.field(message::SESSION) == session
            && one.approved_by().is_none()
    };
    let about = |key: &str| match targets {
        [only] => only.message.get(key).map(str::to_owned),
        _ => None,
    };
    let approval_reason = if targets.iter().any(|one| one.restored().next().is_some()) {
        Some("it loses again what `restore` put back")
    } else {
        (!targets.iter().all(is_own)).then_some("it undoes an approved write, or another session's")
    };
    Change {
        undoes: targets.iter().map(|one| one.id.clone()).collect(),
        approval_reason: approval_reason.map(str::to_owned),
        memory: about(message::MEMORY),
        entity: about(message::ENTITY),
        ..Change::new(Op::Undo, Vec::new())
    }
}

/// Plans taking back each of `ids` in turn.
pub fn plan(planner: &mut Planner, store: &Store, ids: &[String]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let named = History::exact(store)?
        .all_where(|m| ids.iter().any(|id| m.get(message::TXN) == Some(id)))?;
    for id in ids {
        let found = named.iter().find(|one| one.id == *id).cloned();
        let transaction = undoable(found.map_or_else(|| history::find(store, id), Ok)?)?;
        plan_one(planner, store, &transaction)?;
    }
    Ok(())
}

fn plan_one(planner: &mut Planner, store: &Store, transaction: &Transaction) -> Result<()> {
    if visibility::may_reach_hidden_notes(store, transaction) {
        let (id, op) = (&transaction.id, transaction.field(message::OP));
        let message = format!("{id} is `{op}`, and undoing that takes a role that reads all notes");
        return Err(Error::new(Code::ForbiddenZone, message, "ask the user"));
    }
    for step in steps(transaction, &store.folder) {
        if !take_back(planner, &store.repo, &step)? {
            return Err(conflict(&transaction.id, step.to.0));
        }
    }
    let made = transaction.message.all(message::FOLDER);
    planner.plan.made_folders.extend(made.map(str::to_owned));
    let mut restored = transaction.restored();
    restored.try_for_each(|it| take_back_restored(planner, store, transaction, &it))
}

fn take_back_restored(
    planner: &mut Planner,
    store: &Store,
    transaction: &Transaction,
    restored: &RestoredLines,
) -> Result<()> {
    let blob = store
        .repo
        .lookup(Some(&transaction.commit.tree), &restored.path)?;
    let Some((file, blob)) = path::below(&restored.path, &store.folder).zip(blob) else {
        return Ok(());
    };
    let new = store.repo.checked_out(&restored.path, &blob.oid)?;
    let planned = planner.file(file)?;
    match with_later_edits(restored.before(&new), Some(new), planned.after.take()) {
        Reverted::To(bytes) => planned.after = bytes,
        Reverted::Conflict => return Err(conflict(&transaction.id, file)),
    }
    Ok(())
}

/// What a transaction did to one file, which may have moved. Each side has its path in the vault.
struct FileStep<'a> {
    from: (&'a str, &'a Difference),
    to: (&'a str, &'a Difference),
}

/// A file that was moved is one step, so that it goes back with whatever was written in it since.
fn steps<'a>(transaction: &'a Transaction, folder: &'a str) -> Vec<FileStep<'a>> {
    let changes = transaction.changes(folder);
    let (gone, rest): (Vec<_>, Vec<_>) = changes.partition(|(_, one)| one.after.is_none());
    let (new, edited): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|(_, one)| one.before.is_none());
    let in_place = |side| FileStep {
        from: side,
        to: side,
    };
    // One note deleted and another created, as in a session's undo, have nothing to do with each other.
    let op_moves = matches!(transaction.field(message::OP), "move" | "forget");
    let moved = match (&gone[..], &new[..]) {
        (&[from], &[to]) if op_moves || from.1.before == to.1.after => vec![FileStep { from, to }],
        _ => gone.into_iter().chain(new).map(in_place).collect(),
    };
    edited.into_iter().map(in_place).chain(moved).collect()
}

/// Says whether that could be done without a conflict.
fn take_back(planner: &mut Planner, repo: &Repo, step: &FileStep) -> Result<bool> {
    let destination = planner.file(step.to.0)?;
    let (now, path) = (destination.after.take(), destination.path.clone());
    let Reverted::To(bytes) = reverted(repo, step, now)? else {
        return Ok(false);
    };
    let source = planner.file(step.from.0)?;
    if source.after.is_some() {
        return Ok(false);
    }
    source.moved_from = Some(path).filter(|path| *path != source.path);
    let old_mode = step.from.1.before.as_ref().map(|blob| blob.mode);
    let was_executable = old_mode == Some(Mode::Executable);
    source.executable = was_executable && source.before.is_none() && source.moved_from.is_none();
    source.after = bytes;
    Ok(true)
}

enum Reverted {
    /// `None` is no file.
    To(Option<Vec<u8>>),
    Conflict,
}

/// What a file that holds `now` holds once `step` is taken back.
fn reverted(repo: &Repo, step: &FileStep, now: Option<Vec<u8>>) -> Result<Reverted> {
    let (from, to) = (step.from.1, step.to.1);
    let stored = |blob: &Option<Blob>| blob.as_ref().map(|blob| repo.bytes(&blob.oid)).transpose();
    if now.is_some() && now == stored(&to.after)? && !repo.is_filtered(&to.path)? {
        return stored(&from.before).map(Reverted::To);
    }
    let checked_out = |path, blob: &Option<Blob>| {
        let bytes = blob.as_ref().map(|blob| repo.checked_out(path, &blob.oid));
        bytes.transpose()
    };
    let old = checked_out(&from.path, &from.before)?;
    Ok(with_later_edits(
        old,
        checked_out(&to.path, &to.after)?,
        now,
    ))
}

/// `old`, with the edits that made `now` of `new`.
fn with_later_edits(old: Option<Vec<u8>>, new: Option<Vec<u8>>, now: Option<Vec<u8>>) -> Reverted {
    if new == now {
        return Reverted::To(old);
    }
    let [Some(new), Some(now)] = [&new, &now].map(|it| it.as_deref().and_then(text::strict)) else {
        return Reverted::Conflict;
    };
    let earlier = Document::decode(old.as_deref().unwrap_or(&[]));
    let merged = merge(&Document::parse(new), &earlier, &Document::parse(now));
    let is_gone = old.is_none() && merged.document.lines.iter().all(|line| line.is_blank());
    if merged.overlaps {
        Reverted::Conflict
    } else {
        Reverted::To((!is_gone).then(|| merged.document.to_bytes()))
    }
}

fn conflict(id: &str, file: &str) -> Error {
    let message = format!("later work changed the lines of {file} that {id} wrote{NOTHING_UNDONE}");
    let hint = format!("undo the later work first (`memvet log {file}`), or edit the note by hand");
    Error::new(Code::RevertConflict, message, hint)
}

/// Whether `undo` changes no line but those of the transactions that it names, the other way.
/// Anyone can type a trailer, but such a commit can lose nothing that a transaction did not add.
pub fn is_exact_inverse(repo: &Repo, undo: &Transaction) -> Result<bool> {
    let Some(undone) = undone_by(repo, undo)? else {
        return Ok(false);
    };
    let mut allowed = LineCounts::default();
    for transaction in undone {
        for (file, lines) in LineCounts::as_seen(repo, &transaction.differences)?.0 {
            let allowed = allowed.0.entry(file).or_default();
            for (line, count) in lines {
                *allowed.entry(line).or_default() -= count;
            }
        }
    }
    let mut changed = LineCounts::as_seen(repo, &undo.differences)?;
    let files = &mut changed.0;
    files.retain(|file, _| !file.contains(proposals::FOLDER));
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
