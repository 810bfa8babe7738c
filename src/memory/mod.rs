//! Builds changes to memory, and answers questions about it. It writes nothing itself.

pub mod add;
pub mod append;
pub mod edit;
pub mod read;
pub mod relocate;
pub mod search;
mod stamping;
