//! How a memory that is about to be written or revised stands to what the vault holds already.

use crate::check::finding::redacted_excerpt;
use crate::check::rules::facts::conflict;
use crate::check::rules::facts::duplicates::{DUPLICATE, NEAR_DUPLICATE};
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
use crate::vault::memories::statements::{CurrentFacts, Statement};
use crate::vault::records::decisions;
use crate::vault::settings::Class;

/// A reply names at most this many.
const MOST_CONFLICTS: usize = 10;

pub enum DuplicateCheck {
    /// The memory with this id, or else an entry, says the same.
    Known { id: Option<String>, path: String },
    /// Its conflicts, which never block.
    New(Vec<Finding>),
}

/// Of the memory that `change` is about. A near-duplicate of what is there is refused.
pub fn of(Writer { vault, store, .. }: &Writer, change: &Change) -> Result<DuplicateCheck> {
    let plan = Plan::of(vault, store, change, IfStale::Refuse)?;
    // Read here, they serve every state that is derived from this one.
    vault.memories();
    let after = vault.with_source(plan.applied_to(&vault.source));
    let own = change
        .memory
        .as_deref()
        .and_then(|id| after.memories().at(id));
    let current_facts = CurrentFacts::within(
        &after,
        &Scope::of_change(&[&after], own.map(|own| &*own.path)),
    );
    let is_own = |one: &Statement| {
        one.memory()
            .is_some_and(|memory| memory.id == change.memory)
    };
    let whole_statements = current_facts.whole_statements();
    let Some(own) = whole_statements.iter().find(|whole| is_own(whole)) else {
        return Ok(DuplicateCheck::New(Vec::new()));
    };
    let relations = whole_statements
        .iter()
        .filter_map(|other| Some((other, facts::compare(own.fact, other.fact)?)));
    let mut near = None;
    for (twin, relation) in relations.filter(|(other, _)| !current_facts.are_apart(own, other)) {
        let is_near = relation == Relation::NearDuplicate;
        if relation == Relation::Duplicate || (is_near && same_but_for_dates(own.text, twin.text)) {
            return Ok(DuplicateCheck::Known {
                id: twin.memory().and_then(|memory| memory.id.clone()),
                path: twin.path.to_owned(),
            });
        }
        if is_near && !own.ignores(NEAR_DUPLICATE.id) && !twin.ignores(NEAR_DUPLICATE.id) {
            near = near.or(Some(twin));
        }
    }
    if let Some(twin) = near {
        return Err(duplicate_error(twin));
    }
    Ok(DuplicateCheck::New(conflicts_of(
        &after,
        &current_facts,
        is_own,
    )))
}

/// The open conflicts that have a side which `is_own`, each as seen from that side.
pub fn conflicts_of(
    vault: &Vault,
    current_facts: &CurrentFacts,
    is_own: impl Fn(&Statement) -> bool,
) -> Vec<Finding> {
    let records = decisions::read(&*vault.source);
    let open = conflicts::open(current_facts, &records);
    let own = open.iter().filter_map(|one| {
        Some(conflict::seen_from(
            one,
            one.sides.iter().position(&is_own)?,
        ))
    });
    own.take(MOST_CONFLICTS).collect()
}

/// A warning that a write changed nothing about the memory that says the same.
pub fn left_as_it_is(memory: &MemoryNote, message: &str, hint: String) -> Finding {
    let finding = Finding::new(&DUPLICATE, &memory.path, memory.line(), message);
    Finding {
        class: Class::Advice,
        ..finding.with_hint(hint)
    }
}

pub fn duplicate_error(twin: &Statement) -> Error {
    let Statement {
        path, line, text, ..
    } = twin;
    let hint = match twin.memory().map(|memory| memory.name()) {
        Some(id) => format!(
            "to replace it, pass `--supersedes {id}`; to add to it, use `memvet revise {id}`"
        ),
        None => "to replace that entry, use `memvet add --supersedes`".to_owned(),
    };
    let message = format!(
        "{path}:{line} says this already: {}",
        redacted_excerpt(text)
    );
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
