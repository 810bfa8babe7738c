//! Builds repairs. It writes nothing itself.

pub mod restore;
