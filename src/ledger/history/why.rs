//! Where a line, a transaction, a proposal or a memory came from.

use schemars::JsonSchema;
use serde::Serialize;

use super::log::{LogRecord, is_excluded};
use super::store::{Store, StoreLocation};
use super::{History, Transaction, blame, differences, message, parent, undo};
use crate::check::secret;
use crate::clock::{self, Clock};
use crate::error::{Code, Error, Result};
use crate::git::Commit;
use crate::ledger::proposals::list::{Summary, Waiting};
use crate::ledger::proposals::{self, Proposal};
use crate::ledger::visibility;
use crate::markdown::text::{self, counted};
use crate::vault::files::safe_path::{self, SafePath};
use crate::vault::{Vault, path};

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Origin {
    Transaction(Box<Written>),
    /// A commit that memvet did not make, or that was amended since.
    Commit {
        commit: String,
        actor: String,
        time: String,
        reason: String,
        /// The squashed transactions that its message says wrote to the file.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        squashed: Vec<Squashed>,
    },
    /// The line is only on disk.
    Uncommitted,
    /// A proposal that still waits.
    Proposal(Box<Waiting>),
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Squashed {
    pub actor: String,
    pub session: String,
    pub approved_by: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Written {
    #[serde(flatten)]
    pub record: LogRecord,
    /// The command that takes it back, if one can.
    pub undo: Option<String>,
    /// What was proposed, if the transaction decided a proposal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Summary>,
    /// With `diff`: what it changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// For a memory: what happened to it before, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<LogRecord>,
    /// How many of those the limit left out.
    pub omitted: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct BlamedLine {
    pub path: String,
    pub line: usize,
    pub text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Explained {
    /// The line that was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<BlamedLine>,
    #[serde(flatten)]
    pub origin: Origin,
}

/// `target` is `PATH:LINE` or an id.
pub fn explain(vault: &Vault, clock: &Clock, target: &str) -> Result<Explained> {
    let store = Store::of(vault)?;
    let inquiry = Inquiry { vault, store };
    if let Some((file, line)) = path::with_line(target) {
        return inquiry.line(file, line);
    }
    let origin = match target.split_once('_') {
        Some(("txn", _)) => inquiry.newest_with(message::TXN, target)?,
        Some(("apr", _)) => inquiry.proposal(clock, target)?,
        _ if target.contains(['/', '.', ':']) => {
            let message = format!("`{target}` is neither PATH:LINE nor an id");
            let hint =
                "write it like `MEMORY.md:12`; `memvet log PATH` gives a whole file's history";
            return Err(Error::usage(message, hint));
        }
        _ => inquiry.memory(target)?,
    };
    let origin = origin.ok_or_else(|| {
        let hint = "`memvet log` and `memvet pending` list the ids; an amended or squashed transaction has none";
        Error::new(Code::NotFound, format!("the history knows no `{target}`"), hint)
    })?;
    Ok(Explained { at: None, origin })
}

/// Those in `commit` that wrote to `file`, and whether the digest of one shows that it wrote `line`.
fn squashed(commit: &Commit, in_repo: &str, file: &str, line: &str) -> (Vec<Squashed>, bool) {
    const MOST: usize = 10;
    let mut quoted = message::quoted_in(&commit.message);
    quoted.retain(|it| it.subject.is_empty() || it.subject.contains(&format!(" {file}")));
    let writer = quoted.iter().position(|it| it.only_adds(in_repo, line));
    let mut all = Vec::new();
    for said in writer.map_or(&quoted[..], |at| &quoted[at..=at]) {
        let field = |key| said.get(key).map(str::to_owned);
        let one = Squashed {
            actor: field(message::ACTOR).unwrap_or_default(),
            session: field(message::SESSION).unwrap_or_default(),
            approved_by: field(message::APPROVED_BY),
        };
        all.extend((all.len() < MOST && !all.contains(&one)).then_some(one));
    }
    (all, writer.is_some())
}

struct Inquiry<'a> {
    vault: &'a Vault,
    store: Store,
}

impl Inquiry<'_> {
    fn line(&self, given: &str, line: usize) -> Result<Explained> {
        let file = SafePath::to_read(self.vault, given)?;
        let bytes = self.vault.source.bytes(&file)?;
        let bytes = bytes.ok_or_else(|| safe_path::not_found(given))?;
        let whole = text::decode_exactly(bytes.clone()).0;
        let masked = secret::redacted(whole.trim_start_matches('\u{feff}'));
        let text = line.checked_sub(1).and_then(|at| masked.lines().nth(at));
        let text = text.ok_or_else(|| {
            let has = counted(masked.lines().count(), "line");
            let message = format!("{file} has {has}, and no line {line}");
            Error::new(Code::NotFound, message, "lines count from 1")
        })?;
        let blame = |store: &Store| match store.head()? {
            Some(head) if store.files_at(Some(&head)).is_file(&file) => {
                blame::of(&store.repo, head, &store.in_repo(&file), &bytes, line)
            }
            _ => Ok(None),
        };
        let own = blame(&self.store)?;
        let origin = match self.written_in(own.as_ref())? {
            Some(written) => written,
            None => self.ordinary_origin(own, blame, (&file, text))?,
        };
        let (path, text) = (file.to_string(), text.to_owned());
        let at = Some(BlamedLine { path, line, text });
        Ok(Explained { at, origin })
    }

    fn written_in(&self, commit: Option<&Commit>) -> Result<Option<Origin>> {
        let found = commit.map(|commit| Transaction::of(&self.store.repo, commit));
        match found.transpose()?.flatten() {
            // Only the history after it can tell whether it was undone.
            Some(transaction) => self.newest_with(message::TXN, &transaction.id),
            None => Ok(None),
        }
    }

    /// A private history only took a person's lines over; their own repository knows who wrote them.
    fn ordinary_origin(
        &self,
        own: Option<Commit>,
        blame: impl Fn(&Store) -> Result<Option<Commit>>,
        line: (&str, &str),
    ) -> Result<Origin> {
        if self.store.place != StoreLocation::Repository
            && let Some(around) = Store::in_repository(self.vault)?
            && let Some(commit) = blame(&around)?
        {
            return self.ordinary(&around, &commit, line);
        }
        own.map_or(Ok(Origin::Uncommitted), |commit| {
            self.ordinary(&self.store, &commit, line)
        })
    }

    fn ordinary(
        &self,
        store: &Store,
        commit: &Commit,
        (file, text): (&str, &str),
    ) -> Result<Origin> {
        let differences = differences(&store.repo, commit)?;
        // The subject of a commit that touches an excluded note may be about that note.
        let is_private = differences
            .iter()
            .filter_map(|one| path::below(&one.path, &store.folder))
            .any(|file| path::is_note(file) && is_excluded(self.vault, file));
        let subject = if is_private || store.role.is_some() {
            ""
        } else {
            commit.subject()
        };
        let (squashed, is_certain) = squashed(commit, &store.in_repo(file), file, text);
        let agent = squashed.first().filter(|_| is_certain).map(|it| &it.actor);
        Ok(Origin::Commit {
            commit: commit.oid.to_string(),
            actor: agent.unwrap_or(&commit.author).clone(),
            time: clock::iso(commit.time),
            reason: subject.to_owned(),
            squashed,
        })
    }

    fn proposal(&self, clock: &Clock, id: &str) -> Result<Option<Origin>> {
        if proposals::pending_file(&*self.vault.source, id).is_ok() {
            let waiting = Waiting::listed(self.vault, &self.store, clock, id);
            return Ok(Some(Origin::Proposal(waiting.without_diff().into())));
        }
        self.newest_with(message::PROPOSAL, id)
    }

    fn newest_with(&self, trailer: &str, id: &str) -> Result<Option<Origin>> {
        let found =
            History::exact(&self.store)?.next_where(|said| said.get(trailer) == Some(id))?;
        found.map_or(Ok(None), |found| self.written(&found, &[]))
    }

    fn memory(&self, id: &str) -> Result<Option<Origin>> {
        let all = History::exact(&self.store)?
            .all_where(|said| said.all(message::MEMORY).any(|memory| memory == id))?;
        all.split_first()
            .map_or(Ok(None), |(last, earlier)| self.written(last, earlier))
    }

    fn written(
        &self,
        transaction: &Transaction,
        earlier: &[Transaction],
    ) -> Result<Option<Origin>> {
        let record = |one: &Transaction| LogRecord::of(self.vault, &self.store, one);
        let Some(shown) = record(transaction) else {
            return Ok(None);
        };
        let before = parent(&self.store.repo, &transaction.commit)?;
        let before = self.store.files_at(before.as_ref());
        let proposed = shown.approval_id.as_ref();
        let proposed = proposed.and_then(|id| Proposal::read(&*before, id).ok());
        let proposed = proposed.filter(|it| visibility::shows_proposal(self.vault, it));
        let can_undo = undo::undoable(transaction.clone()).is_ok();
        Ok(Some(Origin::Transaction(Box::new(Written {
            undo: can_undo.then(|| format!("memvet undo {}", shown.id)),
            proposal: proposed.and_then(|proposal| Summary::of(self.vault, &proposal)),
            earlier: earlier.iter().filter_map(record).collect(),
            record: shown,
            omitted: 0,
            diff: None,
        }))))
    }
}
