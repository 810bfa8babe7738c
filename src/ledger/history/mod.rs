//! Reads transactions back from git. `log`, `why`, `undo` and the guard all see this one history.

pub mod actors;
pub mod approvals;
pub mod as_of;
mod blame;
pub mod log;
pub mod message;
pub mod restored;
pub mod store;
pub mod trend;
pub mod undo;
pub mod why;

use std::collections::HashSet;

use crate::error::{Code, Error, Result};
use crate::git::{Commit, Difference, LogStream, Repo, Walk};
use crate::ledger::visibility;
use crate::vault::path;
use crate::vault::records::proposals;
use message::{LineCounts, Message};
use restored::RestoredLines;
use store::Store;

/// A commit that says it is a transaction, and whose changes are the ones that it says.
#[derive(Clone, Debug)]
pub struct Transaction {
    pub id: String,
    pub commit: Commit,
    pub message: Message,
    /// With paths from the repository's root.
    pub differences: Vec<Difference>,
    /// Whether a later commit takes it back.
    pub reverted: bool,
}

impl Transaction {
    /// `None` for an ordinary commit, which an amended or squashed transaction is.
    pub fn of(repo: &Repo, commit: &Commit) -> Result<Option<Transaction>> {
        let message = Message::parse(&commit.message);
        let (Some(id), [] | [_]) = (message.get(message::TXN), commit.parents.as_slice()) else {
            return Ok(None);
        };
        let differences = differences(repo, commit)?;
        let intact =
            message.get(message::PATCH) == Some(&LineCounts::of(repo, &differences)?.digest());
        Ok(intact.then(|| Transaction {
            id: id.to_owned(),
            commit: commit.clone(),
            message: message.clone(),
            differences,
            reverted: false,
        }))
    }

    /// A trailer's value, or nothing.
    pub fn field(&self, key: &str) -> &str {
        self.message.get(key).unwrap_or("")
    }

    pub fn approved_by(&self) -> Option<&str> {
        self.message.get(message::APPROVED_BY)
    }

    /// What it put back on disk without changing the history.
    pub fn restored(&self) -> impl Iterator<Item = RestoredLines> {
        self.message
            .all(message::RESTORED)
            .filter_map(RestoredLines::parse)
    }

    /// What it did to the files of the vault in `folder`, each with its path there. The proposal
    /// that it closed is not among them.
    pub fn changes<'a>(
        &'a self,
        folder: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a Difference)> {
        let all = self.differences.iter();
        let inside = all.filter_map(move |one| Some((path::below(&one.path, folder)?, one)));
        inside.filter(|(file, _)| path::below(file, proposals::FOLDER).is_none())
    }
}

/// The first parent of `commit`.
pub fn parent(repo: &Repo, commit: &Commit) -> Result<Option<Commit>> {
    let first = commit.parents.first();
    first.map_or(Ok(None), |parent| repo.commit(parent.as_str()))
}

/// What `commit` changed, compared with its first parent.
pub fn differences(repo: &Repo, commit: &Commit) -> Result<Vec<Difference>> {
    let before = parent(repo, commit)?.map(|parent| parent.tree);
    repo.differences(before.as_ref(), Some(&commit.tree))
}

/// A vault's transactions, newest first. Only those that are asked for are verified.
pub struct History<'a> {
    store: &'a Store,
    log: Option<LogStream>,
    /// The ids and commits that the commits so far take back.
    undone: HashSet<String>,
}

/// What `git revert` writes.
const REVERTS: &str = "This reverts commit ";

impl<'a> History<'a> {
    /// A path in `walk` counts from the vault's root.
    pub fn open(store: &'a Store, walk: Walk) -> Result<History<'a>> {
        let inside = store.in_repo(walk.path.unwrap_or(""));
        let path = Some(inside.trim_end_matches('/'));
        History::of_repository(store, Walk { path, ..walk })
    }

    fn of_repository(store: &'a Store, walk: Walk) -> Result<History<'a>> {
        let containing = &[message::TXN, REVERTS];
        let walk = Walk { containing, ..walk };
        let log = store.head()?.map(|head| store.repo.log(&head.oid, &walk));
        Ok(History {
            store,
            log: log.transpose()?,
            undone: HashSet::new(),
        })
    }

    /// The whole history, in an order that no clock can upset.
    pub fn exact(store: &'a Store) -> Result<History<'a>> {
        let walk = Walk {
            exact_order: true,
            ..Walk::default()
        };
        History::open(store, walk)
    }

    /// The next transaction whose message is `wanted`.
    pub fn next_where(
        &mut self,
        mut wanted: impl FnMut(&Message) -> bool,
    ) -> Result<Option<Transaction>> {
        while let Some(commit) = self.log.as_mut().and_then(Iterator::next) {
            let message = Message::parse(&commit.message);
            let id = message.get(message::TXN);
            let is_undone = |name: &str| self.undone.contains(name);
            let reverted = id.is_some_and(is_undone) || is_undone(commit.oid.as_str());
            if id.is_none() && !reverted && commit.subject().starts_with("Re") {
                let mentions = commit.message.split(REVERTS).skip(1);
                let named = mentions.filter_map(|rest| rest.split(['.', ',']).next());
                self.undone.extend(named.map(str::to_owned));
            }
            let is_wanted = id.is_some()
                && visibility::shows_transaction(self.store, &commit, &message)?
                && wanted(&message);
            if !is_wanted && message.get(message::UNDOES).is_none() {
                continue;
            }
            let Some(mut transaction) = Transaction::of(&self.store.repo, &commit)? else {
                continue;
            };
            transaction.reverted = reverted;
            let undoes = message.all(message::UNDOES).filter(|_| !reverted);
            self.undone.extend(undoes.map(str::to_owned));
            if is_wanted {
                visibility::narrow(self.store, &mut transaction);
                return Ok(Some(transaction));
            }
        }
        Ok(None)
    }

    /// Every further transaction whose message is `wanted`.
    pub fn all_where(
        mut self,
        mut wanted: impl FnMut(&Message) -> bool,
    ) -> Result<Vec<Transaction>> {
        std::iter::from_fn(|| self.next_where(&mut wanted).transpose()).collect()
    }
}

/// The transaction with this id.
pub fn find(store: &Store, id: &str) -> Result<Transaction> {
    let mut claimed = false;
    let found = History::exact(store)?.next_where(|message| {
        let named = message.get(message::TXN) == Some(id);
        claimed |= named;
        named
    })?;
    // A `restore` may change no file, and git leaves such a commit out of a folder's log.
    let restored_here = |one: &Transaction| {
        one.restored()
            .any(|it| path::below(&it.path, &store.folder).is_some())
    };
    let found = match found {
        None if !store.folder.is_empty() => History::of_repository(store, Walk::default())?
            .next_where(|message| message.get(message::TXN) == Some(id))?
            .filter(restored_here),
        found => found,
    };
    found.ok_or_else(|| {
        if claimed {
            let message = format!(
                "the commit of {id} was amended or squashed, so it is no longer a transaction"
            );
            let hint =
                "it holds other work now; take back what you need by hand, or with `git revert`";
            Error::new(Code::NotFound, message, hint)
        } else {
            let message = format!("there is no transaction `{id}`");
            let hint = "`memvet log` lists them";
            Error::new(Code::NotFound, message, hint)
        }
    })
}
