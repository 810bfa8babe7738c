//! Commands that decide proposals, show the history and undo it.

pub mod decide;
pub mod diff;
pub mod log;
pub mod pending;
pub mod undo;
pub mod why;
