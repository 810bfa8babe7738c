//! Builds the changes that log a conflict, or close one.

use super::target::Target;
use crate::check::conflicts;
use crate::check::finding::redacted_statement;
use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::ledger::change::{Action, Change, Op};
use crate::ledger::proposals::Request;
use crate::memory::query::conflicts::{side_view_id, subjects};
use crate::vault::memories::statements::{CurrentFacts, Owner, Statement};
use crate::vault::records::decisions::{self, ConflictRecord, ConflictState, Ruling, RulingKind};
use crate::vault::{Vault, path};

/// The id of the conflict between two facts, and the change that logs it, unless it is open already.
pub fn log(
    vault: &Vault,
    names: [&str; 2],
    request: &Request,
    clock: &Clock,
) -> Result<(String, Option<Change>)> {
    let (current_facts, records) = (CurrentFacts::of(vault), decisions::read(&*vault.source));
    let all = current_facts.nameable();
    let sides = [find(&all, names[0])?, find(&all, names[1])?];
    let holders = sides.map(|side| conflicts::owner(&side));
    if holders[0] == holders[1] {
        let message = "a fact cannot conflict with itself";
        let hint = "name two different facts";
        return Err(Error::usage(message, hint));
    }
    let is_held = |side: &Statement| holders.contains(&conflicts::owner(side));
    let open = conflicts::open(&current_facts, &records);
    if let Some(open) = open.iter().find(|it| it.sides.iter().all(is_held)) {
        return Ok((open.id(), None));
    }
    let id = conflicts::id(&sides, "logged");
    ensure_undecided(&records, &id)?;
    let change = record(
        vault,
        &id,
        ConflictState::Open,
        Ruling::default(),
        holders,
        request,
        clock,
    )?;
    Ok((id, Some(change)))
}

/// What a person decides about a conflict.
pub struct Decision<'a> {
    pub state: ConflictState,
    pub kind: Option<RulingKind>,
    /// The side that holds, and supersedes the other: its id, its `PATH:LINE`, or `a` or `b`.
    pub keep: Option<&'a str>,
}

/// The change that closes a conflict for good, and the entry that it archives, if any.
pub fn close(
    vault: &Vault,
    id: &str,
    decision: &Decision,
    request: &Request,
    clock: &Clock,
) -> Result<(Change, Option<String>)> {
    let (current_facts, records) = (CurrentFacts::of(vault), decisions::read(&*vault.source));
    ensure_undecided(&records, id)?;
    let open = conflicts::open(&current_facts, &records);
    let conflict = open.iter().find(|conflict| conflict.id() == id).ok_or_else(|| {
        let hint = "`memvet conflicts` lists the open ones; a conflict closes by itself when its facts agree";
        Error::new(Code::NotFound, format!("no conflict `{id}` is open"), hint)
    })?;
    let holders = conflict.sides.map(|side| conflicts::owner(&side));
    let mut ruling = Ruling {
        kind: decision.kind,
        kept: None,
        subjects: subjects(conflict),
    };
    let (mut edits, mut entry) = (Vec::new(), None);
    if let Some(name) = decision.keep {
        let [winner, loser] = winner_first(conflict.sides, name)?;
        ruling.kept = Some(redacted_statement(&winner));
        ruling.kind.get_or_insert(RulingKind::Superseded);
        let [winner, loser] = [winner, loser].map(|it| Target::named(vault, &place(&it)));
        let loser = loser?;
        (edits, entry) = (
            loser.superseded_by(&winner?, &request.reason)?,
            loser.quote(),
        );
    }
    let mut change = record(vault, id, decision.state, ruling, holders, request, clock)?;
    change.edits.splice(..0, edits);
    Ok((change, entry))
}

fn place(side: &Statement) -> String {
    format!("{}:{}", side.path, side.line)
}

fn winner_first<'a>([a, b]: [Statement<'a>; 2], name: &str) -> Result<[Statement<'a>; 2]> {
    let is_named = |side: Statement, letter| {
        name == letter || name == side_view_id(&side) || find(&[side], name).is_ok()
    };
    match (is_named(a, "a"), is_named(b, "b")) {
        (true, false) => Ok([a, b]),
        (false, true) => Ok([b, a]),
        _ => {
            let [a, b] = [a, b].map(|it| it.memory().map_or(place(&it), |it| it.name().to_owned()));
            let message = format!("`{name}` is not one side of that conflict");
            Err(Error::new(
                Code::NotFound,
                message,
                format!("keep {a} or {b}"),
            ))
        }
    }
}

fn ensure_undecided(records: &[ConflictRecord], id: &str) -> Result<()> {
    let is_decided = |it: &&ConflictRecord| it.id == id && it.state != ConflictState::Open;
    let Some(record) = records.iter().find(is_decided) else {
        return Ok(());
    };
    let message = format!("{id} was closed by {} at {}", record.by, record.time);
    let hint = "to open it again, undo that transaction; `memvet log` shows it";
    Err(Error::new(Code::AlreadyClosed, message, hint))
}

fn record(
    vault: &Vault,
    id: &str,
    state: ConflictState,
    ruling: Ruling,
    sides: [String; 2],
    request: &Request,
    clock: &Clock,
) -> Result<Change> {
    let details = [request.reason.clone(), request.actor.clone(), clock.iso()];
    let mut record = ConflictRecord::new(id, state, sides, details);
    record.ruling = ruling;
    let file = decisions::file(id);
    let action = Action::rewrite(vault.source.bytes(&file)?.as_deref(), record.to_bytes()?);
    let approval_reason = (state != ConflictState::Open).then(|| "it closes a conflict".to_owned());
    Ok(Change {
        approval_reason,
        ..Change::of(Op::Conflict, &file, action)
    })
}

/// The fact with this memory id, or at this `PATH:LINE`.
fn find<'a>(whole_statements: &[Statement<'a>], name: &str) -> Result<Statement<'a>> {
    let place = path::with_line(name).map(|(file, line)| (path::follow("", file), line));
    let is_named = |whole: &&Statement| match (whole.owner, &place) {
        (Owner::Memory(_, memory), None) => memory.name() == name || memory.path == name,
        (Owner::Memory(..), Some((file, _))) => whole.path == file,
        (Owner::Entry(entry), Some((file, line))) => {
            whole.path == file && entry.lines.contains(line)
        }
        (Owner::Passage, Some((file, line))) => (whole.path, whole.line) == (file, *line),
        (_, None) => false,
    };
    let found = whole_statements.iter().find(is_named).copied();
    found.ok_or_else(|| {
        let hint = "give a memory's id, or an entry or a line of a topic file as PATH:LINE";
        Error::new(Code::NotFound, format!("`{name}` is no current fact"), hint)
    })
}
