//! Compares an entry or memory that is about to be written with what the vault holds already.

use crate::check::finding::redacted_excerpt;
use crate::check::rules::facts::conflict;
use crate::check::rules::facts::duplicates::{self, DUPLICATE};
use crate::check::{Finding, conflicts};
use crate::error::{Code, Error, Result};
use crate::facts::{self, Fact, Relation};
use crate::ledger::Writer;
use crate::ledger::change::Change;
use crate::ledger::change::plan::{IfStale, Plan};
use crate::markdown::{date, entry};
use crate::vault::Vault;
use crate::vault::memories::note::MemoryNote;
use crate::vault::memories::scope::Scope;
use crate::vault::memories::statements::{CurrentFacts, Owner, Statement};
use crate::vault::records::decisions;
use crate::vault::settings::Class;

/// A reply names at most this many.
const MOST_CONFLICTS: usize = 10;
const MOST_SIMILAR: usize = 5;

pub enum DuplicateCheck {
    /// The memory with this id, or else an entry, says the same.
    Known { id: Option<String>, path: String },
    /// With warnings about what it conflicts with or resembles.
    New(Vec<Finding>),
}

/// Of the memory that `change` is about. A near-duplicate of what is there is refused.
pub fn of(Writer { vault, store, .. }: &Writer, change: &Change) -> Result<DuplicateCheck> {
    let plan = Plan::of(vault, store, change, IfStale::Refuse)?;
    let after = vault.with_source(plan.applied_to(&vault.source));
    let own = change
        .memory
        .as_deref()
        .and_then(|id| after.memories().at(id));
    let scope = Scope::of_change(&[&after], own.map(|own| &*own.path));
    let is_own = |one: &Statement| one.memory().is_some_and(|it| it.id == change.memory);
    of_statement(&after, &scope, &is_own)
}

/// Of the entry or memory that `is_own` picks out, in a vault that holds it already.
pub fn of_statement(
    vault: &Vault,
    scope: &Scope,
    is_own: &dyn Fn(&Statement) -> bool,
) -> Result<DuplicateCheck> {
    let current_facts = CurrentFacts::within(vault, scope);
    let statements = current_facts.whole_statements();
    let Some(own) = statements.iter().find(|one| is_own(one)) else {
        return Ok(DuplicateCheck::New(Vec::new()));
    };
    let (mut near, mut similar) = (None, Vec::new());
    for other in statements.iter().filter(|other| !is_own(other)) {
        let Some(relation) = facts::compare(own.fact, other.fact) else {
            continue;
        };
        let (rule, verb) = duplicates::wording(relation);
        match relation {
            _ if current_facts.are_apart(own, other) => {}
            _ if own.ignores(rule.id) || other.ignores(rule.id) => {}
            Relation::NearDuplicate if !same_but_for_dates(own.text, other.text) => {
                near = near.or(Some(other));
            }
            Relation::Duplicate | Relation::NearDuplicate => {
                return Ok(DuplicateCheck::Known {
                    id: other.memory().and_then(|memory| memory.id.clone()),
                    path: other.path.to_owned(),
                });
            }
            Relation::Similar if own.memory().is_none() && similar.len() < MOST_SIMILAR => {
                let message = format!("the entry {verb} another");
                let finding = Finding::new(rule, own.path, own.line, message);
                similar.push(finding.about_statement(own).and_statement(other));
            }
            _ => {}
        }
    }
    if let Some(other) = near {
        return Err(duplicate_error(own, other));
    }
    let records = decisions::read(&*vault.source);
    let open = conflicts::open(&current_facts, &records);
    let conflicts = open.iter().filter_map(|one| {
        let side = one.sides.iter().position(is_own)?;
        Some(conflict::seen_from(one, side))
    });
    let warnings = conflicts.take(MOST_CONFLICTS).chain(similar);
    Ok(DuplicateCheck::New(warnings.collect()))
}

/// A warning that a write changed nothing about the memory that says the same.
pub fn left_as_it_is(memory: &MemoryNote, message: &str, hint: String) -> Finding {
    let finding = Finding::new(&DUPLICATE, &memory.path, memory.line(), message);
    Finding {
        class: Class::Advice,
        ..finding.with_hint(hint)
    }
}

fn duplicate_error(own: &Statement, other: &Statement) -> Error {
    let hint = match (own.owner, other.memory().map(MemoryNote::name)) {
        (Owner::Entry(_), Some(id)) => format!(
            "to add to that memory, use `memvet revise {id}`; to replace it, `memvet remember --supersedes {id}`"
        ),
        (Owner::Entry(_), None) => {
            "to replace that entry, pass a part of its text as `--supersedes`".to_owned()
        }
        (_, Some(id)) => format!(
            "to replace it, pass `--supersedes {id}`; to add to it, use `memvet revise {id}`"
        ),
        (_, None) => "to replace that entry, use `memvet add --supersedes`".to_owned(),
    };
    let text = redacted_excerpt(other.text);
    let message = format!("{}:{} says this already: {text}", other.path, other.line);
    Error::new(Code::Duplicate, message, hint)
}

/// Whether two texts differ only in how they spell their dates.
fn same_but_for_dates(one: &str, other: &str) -> bool {
    let respelled = |text: &str| {
        let (mut rest, mut iso) = (&*entry::read(text, true).1, String::new());
        while let Some((at, spelled)) = date::find(rest) {
            iso += &format!("{}{:?}", &rest[..at], spelled.value);
            rest = &rest[at + spelled.len..];
        }
        Fact::new(&(iso + rest), None)
    };
    facts::compare(&respelled(one), &respelled(other)) == Some(Relation::Duplicate)
}
