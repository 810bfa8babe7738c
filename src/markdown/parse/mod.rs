//! Finds the structure of a note's body.

pub mod fences;
pub mod hidden;
mod nesting;
pub mod structure;
