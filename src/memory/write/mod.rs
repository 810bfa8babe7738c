//! Builds the changes that add to memory or alter it. The ledger applies them.

pub mod add;
pub mod append;
mod block;
pub mod disputes;
pub mod duplicate_check;
pub mod edit;
pub mod expiry;
pub mod lifecycle;
pub mod remember;
pub mod sections;
mod stamping;
pub mod target;
