//! The transactions that a reader may see: none that touches the excluded zone.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::message::{self, Message};
use super::store::Store;
use super::{History, Transaction};
use crate::check::secret;
use crate::clock;
use crate::error::{Code, Result};
use crate::git::{Stretch, Walk};
use crate::ledger::change::diff::unified;
use crate::vault::files::Source;
use crate::vault::files::safe_path::SafePath;
use crate::vault::settings::obsidian;
use crate::vault::{Vault, path};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TransactionStatus {
    Applied,
    Reverted,
}

/// A transaction, as it is reported.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogRecord {
    pub id: String,
    pub op: String,
    pub paths: Vec<String>,
    pub actor: String,
    pub session: String,
    pub reason: String,
    pub approved_by: Option<String>,
    /// `mcp-form` if the person answered their MCP client's form, `token` if a role ratified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_via: Option<String>,
    pub time: String,
    pub commit: String,
    pub status: TransactionStatus,
    /// The proposal that it closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<String>,
    /// The memory that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_id: Option<String>,
    /// The transactions that it takes back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<String>,
}

impl LogRecord {
    /// `None` if it must not be shown.
    pub fn of(vault: &Vault, store: &Store, transaction: &Transaction) -> Option<LogRecord> {
        let changes = transaction.changes(&store.folder);
        let paths: Vec<String> = changes.map(|(path, _)| path.to_owned()).collect();
        let said = &transaction.message;
        let optional = |key| said.get(key).map(str::to_owned);
        (!paths.iter().any(|path| is_excluded(vault, path))).then(|| LogRecord {
            id: transaction.id.clone(),
            op: transaction.field(message::OP).to_owned(),
            paths,
            actor: transaction.field(message::ACTOR).to_owned(),
            session: transaction.field(message::SESSION).to_owned(),
            reason: secret::redacted(&said.reason).into_owned(),
            approved_by: optional(message::APPROVED_BY),
            approved_via: optional(message::APPROVED_VIA),
            time: clock::iso(transaction.commit.time),
            commit: transaction.commit.oid.to_string(),
            status: if transaction.reverted {
                TransactionStatus::Reverted
            } else {
                TransactionStatus::Applied
            },
            approval_id: optional(message::PROPOSAL),
            memory_id: optional(message::MEMORY),
            undoes: said.all(message::UNDOES).map(str::to_owned).collect(),
        })
    }

    /// Who approved it, and how.
    pub fn approver(&self) -> Option<String> {
        let via = self.approved_via.as_ref().map(|via| format!(" via {via}"));
        Some(self.approved_by.clone()? + &via.unwrap_or_default())
    }

    /// The vault's files before and after it.
    pub fn sides(&self, store: &Store) -> Result<[Arc<dyn Source>; 2]> {
        let files = |name: &str| Ok(store.files_at(store.repo.commit(name)?.as_ref()));
        Ok([files(&format!("{}~", self.commit))?, files(&self.commit)?])
    }

    /// The paths that it changed, less memvet's own records.
    pub fn notes(&self) -> impl Iterator<Item = &String> {
        self.paths
            .iter()
            .filter(|path| !path.starts_with(".ledger/"))
    }

    /// What it did to its [`LogRecord::notes`], as a unified diff.
    pub fn diff(&self, store: &Store) -> Result<String> {
        let [before, after] = self.sides(store)?;
        let one = |path: &String| {
            Ok(unified(
                path,
                before.bytes(path)?.as_deref(),
                after.bytes(path)?.as_deref(),
            ))
        };
        self.notes().map(one).collect()
    }
}

/// memvet's own files under `.ledger/`, and the starter's settings, may be named in the history.
pub fn is_excluded(vault: &Vault, path: &str) -> bool {
    !path.starts_with(".ledger/") && !obsidian::is_starters(path) && vault.zones.excludes(path)
}

/// Which transactions to give. All that is set must hold.
#[derive(Default)]
pub struct LogFilter<'a> {
    /// A file or a folder, as the caller wrote it. It need not exist any more.
    pub path: Option<&'a str>,
    pub session: Option<&'a str>,
    pub entity: Option<&'a str>,
    /// Where the history starts.
    pub stretch: Stretch<'a>,
}

impl LogFilter<'_> {
    pub fn admits(&self, said: &Message) -> bool {
        let holds = |key, wanted: Option<&str>| {
            wanted.is_none_or(|wanted| said.all(key).any(|value| value == wanted))
        };
        holds(message::SESSION, self.session) && holds(message::ENTITY, self.entity)
    }
}

/// The newest `most`, newest first. The history is read no further than that takes.
pub fn newest(
    vault: &Vault,
    store: &Store,
    filter: &LogFilter,
    most: usize,
) -> Result<Vec<LogRecord>> {
    records(vault, store, filter)?.take(most).collect()
}

/// Newest first, read as they are asked for.
pub fn records<'a>(
    vault: &'a Vault,
    store: &'a Store,
    filter: &'a LogFilter,
) -> Result<impl Iterator<Item = Result<LogRecord>>> {
    let open = |path: Option<SafePath>| {
        let walk = Walk {
            path: path.as_deref(),
            after: filter.stretch.after,
            since: filter.stretch.since,
            ..Walk::default()
        };
        History::open(store, walk)
    };
    let (mut history, place) = match filter.path.map(|path| SafePath::to_read(vault, path)) {
        // An excluded note has the history of one that never was.
        Some(Err(error)) if error.code == Code::NotFound => (None, None),
        path => {
            let path = path.transpose()?;
            (
                Some(open(path.clone())?),
                path.filter(|_| store.role.is_some()),
            )
        }
    };
    // Git also finds a transaction by a note that is hidden from the role.
    let is_there = move |record: &LogRecord| {
        let has = |place: &SafePath| {
            record
                .paths
                .iter()
                .any(|it| **it == **place || path::below(it, place).is_some())
        };
        place.as_ref().is_none_or(has)
    };
    let next = move || {
        history
            .as_mut()?
            .next_where(|said| filter.admits(said))
            .transpose()
    };
    let shown = move |next: Result<Transaction>| {
        next.map(|one| LogRecord::of(vault, store, &one).filter(&is_there))
            .transpose()
    };
    Ok(std::iter::from_fn(next).filter_map(shown))
}
