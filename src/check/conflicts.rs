//! The open conflicts between a vault's facts. They are found anew each time; only those that were
//! logged by hand, and people's decisions, are stored.

use std::collections::HashMap;

use super::prose;
use super::rules::facts::conflict::CONFLICT;
use crate::digest;
use crate::facts::{self, Fact, Relation};
use crate::markdown::normalize;
use crate::sort::StableSort;
use crate::vault::memories::statements::{self, CurrentFacts, Statement};
use crate::vault::records::decisions::{ConflictRecord, ConflictState};

/// A key that ends in one of these, or its plural, introduces a remark or one of many, so two
/// values of it do not disagree.
const OPEN_KEYS: &str = "note todo tip hint example reason why see source link url ref idea question \
    lesson learning learned decision decided update summary context warning reminder fact observation \
    bug fix fixed issue task rule preference like dislike use risk item action step next important \
    gotcha pitfall caveat insight finding problem blocker goal requirement constraint assumption \
    feedback comment quote said say done added changed removed tried apply fyi remember convention";
const LONGEST_VALUE: usize = 6;

pub struct Conflict<'a> {
    /// The earlier first.
    pub sides: [Statement<'a>; 2],
    /// Its record, if it was logged by hand.
    pub logged: Option<&'a ConflictRecord>,
}

impl Conflict<'_> {
    /// The same for the same two claims in every clone, and another once either changes.
    pub fn id(&self) -> String {
        self.logged
            .map_or_else(|| id(&self.sides, "detected"), |record| record.id.clone())
    }
}

pub fn id(sides: &[Statement; 2], kind: &str) -> String {
    let mut claims = sides.map(|side| format!("{}\n{}", owner(&side), normalize::claim(side.text)));
    claims.stable_sort_by(Ord::cmp);
    format!(
        "cf_{}",
        digest::short(format!("{kind}\n{}", claims.join("\n")).as_bytes())
    )
}

/// How a record names the entry or memory that makes a statement.
pub fn owner(statement: &Statement) -> String {
    match statement.memory() {
        Some(memory) => memory.name().to_owned(),
        None => format!(
            "entry:{}",
            digest::short(normalize::claim(statement.text).as_bytes())
        ),
    }
}

/// Detected ones first, those of entries and memories before those of passages.
/// `records` are in the order of their ids.
pub fn open<'a>(
    current_facts: &'a CurrentFacts,
    records: &'a [ConflictRecord],
) -> Vec<Conflict<'a>> {
    let parts = current_facts.parts();
    let mut pairs = by_wording(&parts);
    pairs.extend(by_field(&parts));
    pairs.stable_sort_by(Ord::cmp);
    pairs.dedup();
    let counts = |[a, b]: &[Statement; 2]| {
        let are_events = current_facts.is_logged(a) && current_facts.is_logged(b);
        !are_events
            && !current_facts.are_apart(a, b)
            && !a.ignores(CONFLICT.id)
            && !b.ignores(CONFLICT.id)
    };
    let detected = pairs
        .into_iter()
        .map(|(a, b)| [parts[a], parts[b]])
        .chain(prose::conflicts(current_facts))
        .filter(counts);
    // Most vaults have no record, and an id takes a digest.
    let is_decided = |conflict: &Conflict| {
        let id = (!records.is_empty()).then(|| conflict.id());
        id.is_some_and(|id| records.binary_search_by(|one| one.id.cmp(&id)).is_ok())
    };
    let tensions = current_facts.tensions.iter().map(|tension| Conflict {
        sides: tension.sides(),
        logged: Some(&tension.record),
    });
    let found = detected.map(|sides| Conflict {
        sides,
        logged: None,
    });
    let found = found.chain(tensions).filter(|it| !is_decided(it));
    found.chain(logged(current_facts, records)).collect()
}

/// The pairs whose words alone say that they cannot both hold.
pub fn by_wording(parts: &[Statement]) -> Vec<(usize, usize)> {
    let facts: Vec<&Fact> = parts.iter().map(|part| part.fact).collect();
    let mut pairs = facts::conflict_candidates(&facts);
    pairs.retain(|&(a, b)| facts[a].rules_out(parts[a].text, facts[b], parts[b].text));
    pairs
}

/// Whether `key` introduces a remark, or one of many.
pub fn is_open_key(key: &str) -> bool {
    let key = normalize::words(key);
    let last = key.rsplit(' ').next().unwrap_or("");
    let is_it = |open: &str| open == last || Some(open) == last.strip_suffix('s');
    OPEN_KEYS.split(' ').any(is_it)
}

/// Memories of one entity that give one key different values.
fn by_field(parts: &[Statement]) -> Vec<(usize, usize)> {
    let fields: Vec<Option<EntityField>> = parts.iter().map(EntityField::of).collect();
    let mut answers: HashMap<_, Vec<(&str, usize)>> = HashMap::new();
    for (index, field) in fields.iter().enumerate() {
        if let Some(EntityField { entity, key, value }) = field {
            answers
                .entry((entity, key))
                .or_default()
                .push((value, index));
        }
    }
    let value = |index: usize| fields[index].as_ref().map_or("", |field| field.value);
    let pairs = answers.values().flat_map(|values| facts::differing(values));
    pairs
        .filter(|&(a, b)| Fact::values_differ(value(a), value(b)))
        .collect()
}

/// A short `key: value` about an entity, which can have only one value for that key.
struct EntityField<'a> {
    entity: String,
    key: String,
    value: &'a str,
}

impl<'a> EntityField<'a> {
    fn of(part: &Statement<'a>) -> Option<EntityField<'a>> {
        let entity = normalize::label(part.memory()?.entity.as_deref()?);
        let (key, value) = statements::field(part.text)?;
        let key = normalize::claim(&key.replace(['_', '-'], " "));
        let is_short = value.split_whitespace().count() <= LONGEST_VALUE;
        (is_short && !is_open_key(&key)).then_some(EntityField { entity, key, value })
    }
}

/// A logged conflict ends by itself once a side is gone, or the two say the same.
fn logged<'a>(current_facts: &'a CurrentFacts, records: &'a [ConflictRecord]) -> Vec<Conflict<'a>> {
    let open: Vec<&ConflictRecord> = records
        .iter()
        .filter(|record| record.state == ConflictState::Open)
        .collect();
    let whole_statements = if open.is_empty() {
        Vec::new()
    } else {
        current_facts.nameable()
    };
    let holders: HashMap<String, Statement> = whole_statements
        .into_iter()
        .map(|whole| (owner(&whole), whole))
        .collect();
    let conflict = |record: &'a ConflictRecord| {
        let sides = [
            *holders.get(&record.sides[0])?,
            *holders.get(&record.sides[1])?,
        ];
        let agree = facts::compare(sides[0].fact, sides[1].fact) == Some(Relation::Duplicate);
        (!agree).then_some(Conflict {
            sides,
            logged: Some(record),
        })
    };
    open.into_iter().filter_map(conflict).collect()
}
