//! Commands that remember, recall and maintain memory notes.

pub mod brief;
pub mod conflicts;
pub mod lifecycle;
pub mod recall;
mod receipt;
pub mod remember;
pub mod sweep;
