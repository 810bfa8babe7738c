//! Compares the tokens of two statements.

mod additions;
pub mod claims;
pub mod conflict_candidates;
pub mod likeness;
pub mod overlap;
mod reversal;
mod roles;
pub mod sentences;
