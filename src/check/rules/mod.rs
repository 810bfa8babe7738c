//! The rules, one file for each rule or small family. A new one is a file, a page and a line here.

pub mod conflict;
pub mod content;
pub mod dates;
pub mod inbox;
pub mod lifecycle;
pub mod links;
pub mod merge_marker;
pub mod missing;
pub mod note_name;
pub mod pending;
pub mod provenance;
pub mod readable;
pub mod repeated_section;
pub mod retired_link;
pub mod secret;
pub mod size;
pub mod sync_conflict;
pub mod twins;
pub mod unindexed;

use super::rule::{Family, Rule};
use crate::error::{Code, Error, Result};
use crate::vault::nearest;

pub const FAMILIES: &[Family] = &[
    dates::FAMILY,
    twins::FAMILY,
    provenance::FAMILY,
    conflict::FAMILY,
    lifecycle::FAMILY,
    retired_link::FAMILY,
    links::FAMILY,
    missing::FAMILY,
    size::FAMILY,
    unindexed::FAMILY,
    note_name::FAMILY,
    repeated_section::FAMILY,
    secret::FAMILY,
    readable::FAMILY,
    merge_marker::FAMILY,
    sync_conflict::FAMILY,
    inbox::FAMILY,
    content::FAMILY,
    pending::FAMILY,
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
    let unknown = || {
        Error::new(
            code,
            format!("there is no rule `{id}`"),
            nearest::suggest(id, &ids()),
        )
    };
    find(id).ok_or_else(unknown)
}
