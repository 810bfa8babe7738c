//! Lists the open conflicts in the order in which to settle them, with what bears on each.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::candidate::day_of;
use crate::check::conflicts::{self, Conflict};
use crate::check::finding::{redacted_excerpt, redacted_statement};
use crate::check::rules::facts::dates;
use crate::clock::{self, Clock};
use crate::guard::line_key;
use crate::ledger::account::Account;
use crate::ledger::account::timeline::changes::Dated;
use crate::ledger::change::view::view_id;
use crate::markdown::normalize;
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::memories::statements::{self, CurrentFacts, Owner, Statement};
use crate::vault::records::decisions::{self, ConflictRecord, ConflictState, RulingKind};

const MOST_PRECEDENTS: usize = 3;

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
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
    /// Since it was logged, or the later fact was learned, if that is known.
    pub age_days: Option<i32>,
    /// How many memories were distilled from its sides.
    pub dependants: usize,
    /// Earlier rulings on one of its facts, or on their subject; the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub precedents: Vec<Precedent>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Precedent {
    pub id: String,
    pub state: ConflictState,
    pub kind: Option<RulingKind>,
    /// What the side that won said.
    pub kept: Option<String>,
    pub reason: String,
    pub by: String,
    pub time: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ConflictSide {
    /// The memory's; an entry has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub path: String,
    pub line: usize,
    pub text: String,
    /// A name for `--keep` that stays with these words when lines move.
    #[serde(rename = "viewId")]
    pub view_id: String,
}

impl ConflictSide {
    /// What `--keep` takes for it.
    pub fn name(&self) -> String {
        let place = || format!("{}:{}", self.path, self.line);
        self.id.clone().unwrap_or_else(place)
    }
}

/// Sorts what has waited for over 90 days first, then over 30; within those, what most depends on.
pub fn urgency(age_days: Option<i32>, dependants: usize) -> Reverse<(usize, usize, Option<i32>)> {
    let band = [30, 90]
        .into_iter()
        .filter(|days| age_days > Some(*days))
        .count();
    Reverse((band, dependants, age_days))
}

/// When facts were learned. It takes the history to tell that of an undated one.
pub struct Ages<'a> {
    clock: &'a Clock,
    /// By path and words, the day on which each line was written. It is read when first needed.
    written: OnceCell<HashMap<(String, String), Date>>,
}

impl<'a> Ages<'a> {
    pub fn from_history(clock: &'a Clock) -> Ages<'a> {
        Ages {
            clock,
            written: OnceCell::new(),
        }
    }

    /// For a caller that must be quick.
    pub fn as_stated(clock: &'a Clock) -> Ages<'a> {
        Ages {
            clock,
            written: HashMap::new().into(),
        }
    }

    fn written(&self, vault: &Vault, side: &Statement) -> Option<Date> {
        let read = || {
            let changes = Account::of(&vault.root, self.clock)
                .and_then(|it| it.changes(vault, None, &|file| vault.guards(file)));
            let written = |it: Dated| {
                let (line, day) = (it.change.new?, clock::moment(&it.record.time)?.date());
                Some(((line.path, line_key(line.text.lines().next()?)), day))
            };
            changes.into_iter().flatten().filter_map(written).collect()
        };
        let words = line_key(&side.note.text[side.note.line_span(side.line)]);
        self.written
            .get_or_init(read)
            .get(&(side.path.to_owned(), words))
            .copied()
    }
}

pub fn list(vault: &Vault, ages: &Ages) -> Vec<ListedConflict> {
    page(vault, ages, |all| (all, 0)).0
}

/// The open conflicts that `cut` keeps, and how many it leaves out. Only the former are described,
/// since a crowd of rivals has several times as many conflicts as facts.
pub fn page(
    vault: &Vault,
    ages: &Ages,
    cut: impl FnOnce(Vec<Conflict>) -> (Vec<Conflict>, usize),
) -> (Vec<ListedConflict>, usize) {
    let (current_facts, records) = (CurrentFacts::of(vault), decisions::read(&*vault.source));
    let dependants = vault.memories().dependants();
    let mut open = conflicts::open(&current_facts, &records);
    open.stable_sort_by_key(|it| {
        urgency(age_days(vault, it, ages), dependants_of(it, &dependants))
    });
    let (kept, omitted) = cut(open);
    let listed = |conflict| ListedConflict {
        age_days: age_days(vault, conflict, ages),
        dependants: dependants_of(conflict, &dependants),
        precedents: precedents(vault, conflict, &records),
        ..listed(conflict)
    };
    (kept.iter().map(listed).collect(), omitted)
}

fn age_days(vault: &Vault, conflict: &Conflict, ages: &Ages) -> Option<i32> {
    let today = ages.clock.today();
    let learned = |side: &Statement| match side.owner {
        Owner::Entry(entry) => dates::learned(entry, today),
        Owner::Memory(_, memory) => memory.created.map(day_of),
        Owner::Passage => None,
    };
    let since = match conflict.logged {
        Some(record) => clock::moment(&record.time)?.date(),
        None => conflict
            .sides
            .iter()
            .filter_map(|it| learned(it).or_else(|| ages.written(vault, it)))
            .max()?,
    };
    ages.clock.days_since(since)
}

fn dependants_of(conflict: &Conflict, dependants: &HashMap<&str, usize>) -> usize {
    conflict
        .sides
        .iter()
        .filter_map(|side| dependants.get(side.path))
        .sum()
}

/// The entities of its sides, or else their keys, or else their headings.
pub fn subjects(conflict: &Conflict) -> Vec<String> {
    let subject = |side: &Statement| {
        let heading = match side.owner {
            Owner::Entry(entry) => entry.section.subject.as_deref(),
            _ => None,
        };
        let named = side
            .memory()
            .and_then(|it| it.entity.as_deref())
            .or(statements::field(side.text).map(|it| it.0));
        let heading = heading.filter(|it| Some(*it) != side.note.title());
        Some(normalize::label(&redacted_excerpt(named.or(heading)?)))
    };
    let mut subjects = Vec::from_iter(conflict.sides.iter().filter_map(subject));
    subjects.dedup();
    subjects
}

fn precedents(vault: &Vault, conflict: &Conflict, records: &[ConflictRecord]) -> Vec<Precedent> {
    let (holders, subjects) = (
        conflict.sides.map(|it| conflicts::owner(&it)),
        subjects(conflict),
    );
    let entity = |name: &String| {
        vault
            .memories()
            .at(name)?
            .entity
            .as_deref()
            .map(normalize::label)
    };
    let bears = |record: &&ConflictRecord| {
        let mut theirs = record
            .ruling
            .subjects
            .iter()
            .cloned()
            .chain(record.sides.iter().filter_map(entity));
        // A record does not say which note an entry stood in.
        let is_readable = vault.zones.partial_role().is_none()
            || record
                .sides
                .iter()
                .all(|it| vault.memories().at(it).is_some());
        record.state != ConflictState::Open
            && is_readable
            && (record.sides.iter().any(|it| holders.contains(it))
                || theirs.any(|it| subjects.contains(&it)))
    };
    let mut earlier = Vec::from_iter(records.iter().filter(bears));
    earlier.stable_sort_by_key(|it| Reverse(it.time.clone()));
    let precedent = |it: &ConflictRecord| Precedent {
        id: it.id.clone(),
        state: it.state,
        kind: it.ruling.kind,
        kept: it.ruling.kept.clone(),
        reason: redacted_excerpt(&it.reason),
        by: it.by.clone(),
        time: it.time.clone(),
    };
    earlier
        .into_iter()
        .take(MOST_PRECEDENTS)
        .map(precedent)
        .collect()
}

pub fn side_view_id(side: &Statement) -> String {
    view_id(&format!("{}\n{}", side.path, side.text))
}

fn listed(conflict: &Conflict) -> ListedConflict {
    let Conflict { sides, logged } = conflict;
    let [a, b] = sides.map(|side| ConflictSide {
        id: side.memory().and_then(|memory| memory.id.clone()),
        path: side.path.to_owned(),
        line: side.line,
        text: redacted_statement(&side),
        view_id: side_view_id(&side),
    });
    let [key, other_key] = sides.map(|it| Some(statements::field(it.text)?.0.to_lowercase()));
    let reason = logged.map(|record| redacted_excerpt(&record.reason));
    ListedConflict {
        id: conflict.id(),
        kind: logged.map_or("detected", |_| "logged"),
        entity: sides.iter().find_map(|side| side.memory()?.entity.clone()),
        key: key.filter(|key| Some(key) == other_key.as_ref()),
        reason: reason.filter(|reason| !reason.is_empty()),
        a,
        b,
        age_days: None,
        dependants: 0,
        precedents: Vec::new(),
    }
}
