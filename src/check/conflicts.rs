//! The open conflicts between a vault's facts. They are found anew each time; only those that were
//! logged by hand, and people's decisions, are stored.

use std::collections::HashMap;

use super::rules::conflict::CONFLICT;
use crate::facts::{self, Relation};
use crate::vault::decisions::{Record, State};
use crate::vault::statement::{self, Beliefs, Statement};
use crate::vault::{digest, path};

/// These keys introduce a remark or one of many, so two values of theirs do not disagree.
const OPEN_KEYS: &str = "note notes todo tip hint example reason why see source sources link url ref \
    idea question lesson learning learned decision update summary context warning reminder fact observation \
    bug fix issue task rule preference likes uses";
const LONGEST_VALUE: usize = 6;

pub struct Conflict<'a> {
    /// The earlier first.
    pub sides: [Statement<'a>; 2],
    /// Its record, if it was logged by hand.
    pub logged: Option<&'a Record>,
}

impl Conflict<'_> {
    /// The same for the same two claims in every clone, and another once either changes.
    pub fn id(&self) -> String {
        self.logged
            .map_or_else(|| id(&self.sides, "detected"), |record| record.id.clone())
    }
}

pub fn id(sides: &[Statement; 2], kind: &str) -> String {
    let mut claims = sides.map(|side| format!("{}\n{}", holder(&side), words(side.text)));
    claims.sort();
    format!(
        "cf_{}",
        digest::short(format!("{kind}\n{}", claims.join("\n")).as_bytes())
    )
}

/// How a record names the entry or memory that makes a statement.
pub fn holder(statement: &Statement) -> String {
    match statement.memory() {
        Some(memory) => memory.name().to_owned(),
        None => format!("entry:{}", digest::short(words(statement.text).as_bytes())),
    }
}

fn words(text: &str) -> String {
    let folded = path::folded(text);
    let words = folded
        .split_whitespace()
        .map(|word| word.trim_matches(['*', '_', '`', '.', ',', ':', '!', ';']));
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Detected ones first, in the order of their earlier sides. `records` are in the order of their ids.
pub fn open<'a>(beliefs: &'a Beliefs, records: &'a [Record]) -> Vec<Conflict<'a>> {
    let parts = beliefs.parts();
    let mut pairs = facts::rivals(&parts.iter().map(|part| part.fact).collect::<Vec<_>>());
    pairs.retain(|(a, b)| {
        facts::compare(parts[*a].fact, parts[*b].fact) == Some(Relation::Conflict)
    });
    pairs.extend(by_field(&parts));
    pairs.sort_unstable();
    pairs.dedup();
    let counts = |[a, b]: &[Statement; 2]| {
        !beliefs.are_apart(a, b) && !a.ignores(CONFLICT.id) && !b.ignores(CONFLICT.id)
    };
    let detected = pairs
        .into_iter()
        .map(|(a, b)| [parts[a], parts[b]])
        .filter(counts);
    let is_decided = |conflict: &Conflict| {
        !records.is_empty()
            && records
                .binary_search_by_key(&&conflict.id(), |r| &r.id)
                .is_ok()
    };
    let detected = detected
        .map(|sides| Conflict {
            sides,
            logged: None,
        })
        .filter(|conflict| !is_decided(conflict));
    detected.chain(logged(beliefs, records)).collect()
}

/// Memories of one entity that give one key different words. Values with digits are left to
/// `facts`, which knows when two spellings are one date or amount.
fn by_field(parts: &[Statement]) -> Vec<(usize, usize)> {
    let mut fields: HashMap<(String, String), Vec<(String, usize)>> = HashMap::new();
    for (index, part) in parts.iter().enumerate() {
        let entity = part.memory().and_then(|memory| memory.entity.as_deref());
        let Some((entity, (key, value))) = entity.zip(statement::field(part.text)) else {
            continue;
        };
        let (key, length) = (words(key), value.split_whitespace().count());
        let is_name = length == 1 && value.starts_with(char::is_alphabetic);
        let comparable = length <= LONGEST_VALUE
            && !value.contains('\n')
            && (is_name || !value.contains(char::is_numeric));
        if comparable && !OPEN_KEYS.split(' ').any(|open| open == key) {
            fields
                .entry((statement::entity_key(entity), key))
                .or_default()
                .push((words(value), index));
        }
    }
    // A key that one memory gives twice has many values.
    fields.retain(|_, values| {
        !values
            .windows(2)
            .any(|pair| parts[pair[0].1].path == parts[pair[1].1].path)
    });
    let pairs = fields.values().flat_map(|values| facts::differing(values));
    let agree = |(a, b): &(usize, usize)| {
        matches!(
            facts::compare(parts[*a].fact, parts[*b].fact),
            Some(Relation::Duplicate | Relation::NearDuplicate)
        )
    };
    pairs.filter(|pair| !agree(pair)).collect()
}

/// A logged conflict ends by itself once a side is gone, or the two say the same.
fn logged<'a>(beliefs: &'a Beliefs, records: &'a [Record]) -> Vec<Conflict<'a>> {
    let open: Vec<&Record> = records
        .iter()
        .filter(|record| record.state == State::Open)
        .collect();
    let wholes = if open.is_empty() {
        Vec::new()
    } else {
        beliefs.wholes()
    };
    let holders: HashMap<String, Statement> = wholes
        .into_iter()
        .map(|whole| (holder(&whole), whole))
        .collect();
    let conflict = |record: &'a Record| {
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
