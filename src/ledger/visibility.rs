//! Which proposals and transactions exist for a role that may read only part of the vault.
//! No answer here depends on whether a hidden note exists, so none gives that away.

use super::change::Action;
use super::history::message::{self, Message};
use super::history::store::Store;
use super::history::{self, Transaction};
use super::proposals::Proposal;
use crate::caller::Caller;
use crate::error::Result;
use crate::git::{Commit, Difference};
use crate::vault::files::overlay::Content;
use crate::vault::records::proposals;
use crate::vault::settings::role::Role;
use crate::vault::settings::zones::is_reserved;
use crate::vault::{Vault, path};

/// These may change any number of notes, and their reason may speak of any.
const SWEEPING: [&str; 4] = ["init", "fix", "accept", "restore"];

/// `vault` as `caller` has it.
pub fn for_caller(vault: Vault, caller: &Caller) -> Vault {
    without_hidden_proposals(vault.for_role(caller.role.as_ref()))
}

/// `vault` without the files of the proposals that its role may not see.
pub fn without_hidden_proposals(vault: Vault) -> Vault {
    if vault.zones.partial_role().is_none() {
        return vault;
    }
    let is_hidden = |id: &String| {
        !Proposal::read(&*vault.source, id).is_ok_and(|it| shows_proposal(&vault, &it))
    };
    let hidden = proposals::ids(&*vault.source).into_iter().filter(is_hidden);
    let absent = hidden.map(|id| (proposals::file(&id), Content::Absent));
    vault.with_changes(absent.collect())
}

pub fn shows_proposal(vault: &Vault, proposal: &Proposal) -> bool {
    let (Some(role), undoes) = (vault.zones.partial_role(), &proposal.change.undoes) else {
        return true;
    };
    if undoes.is_empty() {
        return is_wholly_readable(role, proposal);
    }
    let is_seen_whole = |store: &Store, id| {
        history::find(store, id).is_ok_and(|it| !may_reach_hidden_notes(store, &it))
    };
    Store::of(vault).is_ok_and(|store| undoes.iter().all(|id| is_seen_whole(&store, id)))
}

fn is_wholly_readable(role: &Role, proposal: &Proposal) -> bool {
    let (change, mut notes) = (&proposal.change, Vec::new());
    for edit in change.edits.iter().filter(|it| !is_reserved(&it.path)) {
        notes.push(&edit.path);
        if let Action::Move { to, .. } = &edit.action {
            notes.push(to);
        }
    }
    // A change to memvet's own records alone may be about any note.
    let is_bounded = !notes.is_empty() && !may_reach_any_note(&change.op.name());
    (is_bounded || proposal.request.actor == role.holder)
        && notes.iter().all(|note| role.read.covers(note))
}

fn may_reach_any_note(op: &str) -> bool {
    op == "move" || SWEEPING.contains(&op)
}

/// Whether the role of `store` cannot know that it sees all that `transaction` changed.
pub fn may_reach_hidden_notes(store: &Store, transaction: &Transaction) -> bool {
    store.role.is_some() && may_reach_any_note(transaction.field(message::OP))
}

/// Whether `role` may read the reason of a commit that changed the vault in `folder`.
pub fn shows_reason(role: &Role, folder: &str, said: &Message, changed: &[Difference]) -> bool {
    let mut hidden = changed.iter().filter(|it| is_hidden(role, folder, it));
    match said.get(message::TXN).and(said.get(message::OP)) {
        // The notes that it edits in place only have their links repointed.
        Some("move") => hidden.all(|it| it.before.is_some() && it.after.is_some()),
        Some(op) if !SWEEPING.contains(&op) => hidden.next().is_none(),
        _ => false,
    }
}

/// Whether the transaction in `commit` exists for the role of `store`.
pub fn shows_transaction(store: &Store, commit: &Commit, said: &Message) -> Result<bool> {
    let Some(role) = &store.role else {
        return Ok(true);
    };
    let is_read = |it: &Difference| {
        let file = path::below(&it.path, &store.folder);
        file.is_some_and(|file| !is_reserved(file) && role.read.covers(file))
    };
    Ok(match said.get(message::OP).unwrap_or("") {
        "init" => true,
        "reject" | "withdraw" => {
            let before = store.files_at(history::parent(&store.repo, commit)?.as_ref());
            let closed = Proposal::read(&*before, said.get(message::PROPOSAL).unwrap_or(""));
            closed.is_ok_and(|it| is_wholly_readable(role, &it))
        }
        op => {
            let changed = history::differences(&store.repo, commit)?;
            (changed.iter().any(is_read) || said.get(message::ACTOR) == Some(&role.holder))
                && (SWEEPING.contains(&op) || shows_reason(role, &store.folder, said, &changed))
        }
    })
}

/// Takes out of a transaction that is shown what the role of `store` may not see of it.
pub fn narrow(store: &Store, transaction: &mut Transaction) {
    let Some(role) = &store.role else {
        return;
    };
    let (said, changed) = (&mut transaction.message, &mut transaction.differences);
    if !shows_reason(role, &store.folder, said, changed) {
        said.reason.clear();
    }
    changed.retain(|it| !is_hidden(role, &store.folder, it));
}

/// Whether the role of `store` may not read `file`.
pub fn is_unreadable(store: &Store, file: &str) -> bool {
    store
        .role
        .as_ref()
        .is_some_and(|role| is_beyond(role, file))
}

fn is_hidden(role: &Role, folder: &str, difference: &Difference) -> bool {
    path::below(&difference.path, folder).is_some_and(|file| is_beyond(role, file))
}

fn is_beyond(role: &Role, file: &str) -> bool {
    !is_reserved(file) && !role.read.covers(file)
}
