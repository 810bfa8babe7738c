//! Lists the open conflicts, and builds the changes that log or close one.

use schemars::JsonSchema;
use serde::Serialize;

use crate::check::conflicts::{self, Conflict};
use crate::check::finding::redacted_excerpt;
use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::ledger::change::{Action, Change, Op};
use crate::ledger::proposals::Request;
use crate::vault::memories::statements::{self, CurrentFacts, Owner, Statement};
use crate::vault::records::decisions::{self, ConflictRecord, ConflictState};
use crate::vault::{Vault, path};

#[derive(Clone, Serialize, JsonSchema)]
pub struct ListedConflict {
    pub id: String,
    /// `detected`, or `logged` by hand.
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    /// The key that the two give different values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Why it was logged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The earlier fact, and the later.
    pub a: ConflictSide,
    pub b: ConflictSide,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ConflictSide {
    /// The memory's; an entry has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub path: String,
    pub line: usize,
    pub text: String,
}

pub fn list(vault: &Vault) -> Vec<ListedConflict> {
    page(vault, |all| (all, 0)).0
}

/// The open conflicts that `cut` keeps, and how many it leaves out. Only the former are described,
/// since a crowd of rivals has several times as many conflicts as facts.
pub fn page(
    vault: &Vault,
    cut: impl FnOnce(Vec<Conflict>) -> (Vec<Conflict>, usize),
) -> (Vec<ListedConflict>, usize) {
    let (current_facts, records) = (CurrentFacts::of(vault), decisions::read(&*vault.source));
    let (kept, omitted) = cut(conflicts::open(&current_facts, &records));
    (kept.iter().map(listed).collect(), omitted)
}

fn listed(conflict: &Conflict) -> ListedConflict {
    let [a, b] = conflict.sides.map(|side| ConflictSide {
        id: side.memory().and_then(|memory| memory.id.clone()),
        path: side.path.to_owned(),
        line: side.line,
        text: redacted_excerpt(side.text),
    });
    let [key, other_key] = conflict
        .sides
        .map(|side| statements::field(side.text).map(|(key, _)| key.to_lowercase()));
    ListedConflict {
        id: conflict.id(),
        kind: if conflict.logged.is_some() {
            "logged"
        } else {
            "detected"
        },
        entity: conflict
            .sides
            .iter()
            .find_map(|side| side.memory()?.entity.clone()),
        key: key.filter(|key| Some(key) == other_key.as_ref()),
        reason: conflict
            .logged
            .map(|record| redacted_excerpt(&record.reason))
            .filter(|reason| !reason.is_empty()),
        a,
        b,
    }
}

/// The id of the conflict between two facts, and the change that logs it, unless it is open already.
pub fn log(
    vault: &Vault,
    names: [&str; 2],
    request: &Request,
    clock: &Clock,
) -> Result<(String, Option<Change>)> {
    let (current_facts, records) = (CurrentFacts::of(vault), decisions::read(&*vault.source));
    let whole_statements = current_facts.whole_statements();
    let sides = [
        find(&whole_statements, names[0])?,
        find(&whole_statements, names[1])?,
    ];
    let holders = sides.map(|side| conflicts::owner(&side));
    if holders[0] == holders[1] {
        return Err(Error::usage(
            "a fact cannot conflict with itself",
            "name two different facts",
        ));
    }
    let between_them = |conflict: &&Conflict| {
        conflict
            .sides
            .iter()
            .all(|side| holders.contains(&conflicts::owner(side)))
    };
    if let Some(open) = conflicts::open(&current_facts, &records)
        .iter()
        .find(between_them)
    {
        return Ok((open.id(), None));
    }
    let id = conflicts::id(&sides, "logged");
    ensure_undecided(&records, &id)?;
    Ok((
        id.clone(),
        Some(record(
            vault,
            &id,
            ConflictState::Open,
            holders,
            request,
            clock,
        )?),
    ))
}

/// The change that closes a conflict for good. It edits no memory.
pub fn close(
    vault: &Vault,
    id: &str,
    state: ConflictState,
    request: &Request,
    clock: &Clock,
) -> Result<Change> {
    let (current_facts, records) = (CurrentFacts::of(vault), decisions::read(&*vault.source));
    ensure_undecided(&records, id)?;
    let open = conflicts::open(&current_facts, &records);
    let conflict = open.iter().find(|conflict| conflict.id() == id).ok_or_else(|| {
        let hint = "`memvet conflicts` lists the open ones; a conflict closes by itself when its facts agree";
        Error::new(Code::NotFound, format!("no conflict `{id}` is open"), hint)
    })?;
    record(
        vault,
        id,
        state,
        conflict.sides.map(|side| conflicts::owner(&side)),
        request,
        clock,
    )
}

fn ensure_undecided(records: &[ConflictRecord], id: &str) -> Result<()> {
    match records
        .iter()
        .find(|record| record.id == id && record.state != ConflictState::Open)
    {
        Some(record) => {
            let message = format!("{id} was closed by {} at {}", record.by, record.time);
            Err(Error::new(
                Code::AlreadyClosed,
                message,
                "to open it again, undo that transaction; `memvet log` shows it",
            ))
        }
        None => Ok(()),
    }
}

fn record(
    vault: &Vault,
    id: &str,
    state: ConflictState,
    sides: [String; 2],
    request: &Request,
    clock: &Clock,
) -> Result<Change> {
    let record = ConflictRecord::new(
        id,
        state,
        sides,
        [request.reason.clone(), request.actor.clone(), clock.iso()],
    );
    let file = decisions::file(id);
    let action = Action::rewrite(vault.source.bytes(&file)?.as_deref(), record.to_bytes()?);
    let approval_reason =
        (state != ConflictState::Open).then(|| "only a person closes a conflict".to_owned());
    Ok(Change {
        approval_reason,
        ..Change::of(Op::Conflict, &file, action)
    })
}

/// The fact with this memory id, or at this `PATH:LINE`.
fn find<'a>(whole_statements: &[Statement<'a>], name: &str) -> Result<Statement<'a>> {
    let place = name
        .rsplit_once(':')
        .and_then(|(file, line)| Some((path::follow("", file), line.parse().ok()?)));
    let is_named = |whole: &&Statement| match (whole.owner, &place) {
        (Owner::Memory(_, memory), None) => memory.name() == name || memory.path == name,
        (Owner::Memory(..), Some((file, _))) => whole.path == file,
        (Owner::Entry(entry), Some((file, line))) => {
            whole.path == file && entry.lines.contains(line)
        }
        (Owner::Entry(_), None) => false,
    };
    whole_statements
        .iter()
        .find(is_named)
        .copied()
        .ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("`{name}` is no current fact"),
                "give a memory's id, or an entry as MEMORY.md:LINE",
            )
        })
}
