//! Commands that check memory, and fix what they find.

pub mod baseline;
pub mod check;
pub mod explain;
pub mod fix;
