//! Judges a before and an after, with one question: did memory disappear?

pub mod approvals;
pub mod changes;
mod converted;
mod edited_lines;
mod fate;
mod history;
mod judge;
pub mod put_back;
pub mod reinsert;
mod repairs;
pub mod repository;
pub mod rules;
mod staged_memories;
pub mod vaults;
mod verbatim;

pub use fate::{Fate, key as line_key, line_id};
pub use judge::{Case, Judgement, judge};
pub use rules::is_working_state;
