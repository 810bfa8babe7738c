//! The rules, one file for each rule or small family. A new one is a file, a page and a line here.

pub mod drift;
pub mod facts;
pub mod layout;
pub mod memories;
pub mod notes;

use super::rule::{Family, Rule};
use crate::error::{Code, Error, Result};
use crate::suggest;

pub const FAMILIES: &[Family] = &[
    facts::dates::FAMILY,
    facts::duplicates::FAMILY,
    memories::provenance::FAMILY,
    facts::conflict::FAMILY,
    facts::conflict::WITHOUT_MEMORY,
    memories::lifecycle::FAMILY,
    memories::retired_link::FAMILY,
    notes::links::FAMILY,
    notes::links::IN_CANVASES,
    drift::FAMILY,
    layout::missing::FAMILY,
    layout::size::FAMILY,
    layout::unindexed::FAMILY,
    layout::indexed_twice::FAMILY,
    layout::note_name::FAMILY,
    facts::repeated_section::FAMILY,
    notes::secret::FAMILY,
    notes::readable::FAMILY,
    notes::merge_marker::FAMILY,
    layout::sync_conflict::FAMILY,
    layout::inbox::FAMILY,
    layout::line_endings::FAMILY,
    notes::content::FAMILY,
    notes::schema::FAMILY,
    memories::upkeep::FAMILY,
    memories::pending::FAMILY,
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules)
}

pub fn ids() -> Vec<&'static str> {
    all().map(|rule| rule.id).collect()
}

pub fn find(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}

/// The rule that a caller named. If there is none, the error has this `code`.
pub fn named(id: &str, code: Code) -> Result<&'static Rule> {
    let hint = || suggest::suggest(id, &ids());
    find(id).ok_or_else(|| Error::new(code, format!("there is no rule `{id}`"), hint()))
}
