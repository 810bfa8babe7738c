//! Builds changes to memory, and answers questions about it. It writes nothing itself.

pub mod add;
pub mod append;
mod block;
pub mod brief;
mod candidate;
pub mod disputes;
pub mod edit;
pub mod expiry;
pub mod hit;
pub mod lifecycle;
mod passages;
pub mod read;
pub mod recall;
pub mod reception;
pub mod relocate;
pub mod remember;
pub mod search;
mod stamping;
pub mod tokens;
