//! Answers questions about memory: recall, search, reading and the briefing.

pub mod agenda;
pub mod authorship;
pub mod brief;
pub mod browse;
mod candidate;
pub mod conflicts;
pub mod fields;
pub mod hit;
mod passages;
pub mod read;
pub mod recall;
pub mod receipt;
pub mod search;
pub mod themes;
pub mod tokens;
