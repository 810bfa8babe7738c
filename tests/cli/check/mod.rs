//! `check`: its rules, its settings and its output.

mod anchors;
mod awkward_files;
mod baseline;
mod briefed;
mod dates;
mod discovery;
pub mod host_memory;
mod hygiene;
mod kinds;
mod links;
mod load_limits;
mod near_duplicates;
mod output;
mod profiles;
mod schema;
mod secrets;
mod settings;
mod several;
mod spellings;
mod upkeep;
mod verdict;
