//! Finds the structure of a note's body.

pub mod fences;
pub mod hidden;
pub mod nesting;
pub mod structure;
