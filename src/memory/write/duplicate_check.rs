//! Compares an entry or memory that is about to be written with what the vault holds already.

use jiff::Timestamp;

use crate::check::conflicts::{self, Conflict};
use crate::check::finding::redacted_statement;
use crate::check::rules::facts::conflict;
use crate::check::rules::facts::duplicates::{self, DUPLICATE};
use crate::check::rules::memories::lifecycle::Ageing;
use crate::check::{Finding, prose};
use crate::error::{Code, Error, Result};
use crate::facts::{self, Fact, Relation};
use crate::ledger::change::Change;
use crate::ledger::change::plan::{IfStale, Plan};
use crate::ledger::{Outcome, Writer};
use crate::markdown::{date, entry};
use crate::parallel;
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
    /// With warnings about what it resembles.
    New(Vec<Finding>),
}

/// A new or revised memory, in the vault as it would be with it.
pub struct ProposedMemory<'a> {
    after: Vault,
    scope: Scope,
    change: &'a Change,
}

impl<'a> ProposedMemory<'a> {
    pub fn of(Writer { vault, store, .. }: &Writer, change: &'a Change) -> Result<Self> {
        let plan = Plan::of(vault, store, change, IfStale::Refuse)?;
        let after = vault.with_source(plan.applied_to(&vault.source));
        let id = change.memory.as_deref();
        let own = id.and_then(|id| after.memories().at(id));
        let scope = Scope::of_change(&[&after], own.map(|own| &*own.path));
        Ok(ProposedMemory {
            after,
            scope,
            change,
        })
    }

    pub fn duplicates(&self) -> Result<DuplicateCheck> {
        duplicates(&self.current_facts(), &|it| self.says(it))
    }

    /// When its time to live ends.
    pub fn expiry(&self, ageing: Ageing) -> Option<Timestamp> {
        self.after
            .memories()
            .at(self.change.memory.as_deref()?)?
            .expiry(ageing.scratch_days)
    }

    /// Submits it, and warns of its conflicts. Those stop no write, so they are sought while git works.
    pub fn submit(&self, writer: &mut Writer, reason: Option<&str>) -> Result<Outcome> {
        let (outcome, conflicts) = parallel::both(
            || writer.submit(self.change, reason),
            || conflicts(&self.current_facts(), &|it| self.says(it)),
        );
        Ok(outcome?.warning_of(conflicts))
    }

    fn current_facts(&self) -> CurrentFacts<'_> {
        CurrentFacts::within(&self.after, &self.scope)
    }

    fn says(&self, statement: &Statement) -> bool {
        statement
            .memory()
            .is_some_and(|it| it.id == self.change.memory)
    }
}

/// Of the entry or memory that `is_own` picks out. A near-duplicate of another is refused; one of a
/// passage is only warned of.
pub fn duplicates(
    current_facts: &CurrentFacts,
    is_own: &dyn Fn(&Statement) -> bool,
) -> Result<DuplicateCheck> {
    let statements = current_facts.whole_statements();
    let Some(own) = statements.iter().find(|one| is_own(one)) else {
        return Ok(DuplicateCheck::New(Vec::new()));
    };
    let (mut near, mut similar) = (None, Vec::new());
    let occasion = current_facts.occasion(own);
    let is_elsewhen = |other| {
        let theirs = current_facts.occasion(other);
        occasion.is_some() && theirs.is_some() && occasion != theirs
    };
    for other in statements.iter().filter(|other| !is_own(other)) {
        let Some(relation) = facts::compare(own.fact, other.fact) else {
            continue;
        };
        let (rule, verb) = duplicates::wording(relation);
        match relation {
            _ if current_facts.are_apart(own, other) || is_elsewhen(other) => {}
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
    let warning = |(relation, [a, b]): (Relation, [Statement; 2])| {
        let pair = [[a, b], [b, a]].into_iter().find(|[_, own]| is_own(own))?;
        duplicates::about_passages(relation, &pair)
    };
    let repeats = prose::repeats(current_facts).into_iter();
    similar.extend(repeats.filter_map(warning).take(MOST_SIMILAR));
    Ok(DuplicateCheck::New(similar))
}

/// A warning for each fact that the one which `is_own` picks out disagrees with.
pub fn conflicts(
    current_facts: &CurrentFacts,
    is_own: &dyn Fn(&Statement) -> bool,
) -> Vec<Finding> {
    let records = decisions::read(&*current_facts.vault.source);
    let open = conflicts::open(current_facts, &records);
    let warning = |it: &Conflict| Some(conflict::seen_from(it, it.sides.iter().position(is_own)?));
    open.iter()
        .filter_map(warning)
        .take(MOST_CONFLICTS)
        .collect()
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
    let text = redacted_statement(other);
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
