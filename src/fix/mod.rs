//! Builds repairs. It writes nothing itself.

mod reinsert;
pub mod restore;
