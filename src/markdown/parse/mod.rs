//! Finds the structure of a note's body.

pub mod hidden;
mod nesting;
pub mod skim;
pub mod structure;
