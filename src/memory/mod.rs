//! Builds changes to memory, and answers questions about it. It writes nothing itself.

pub mod query;
pub mod write;
