//! Judges a before and an after, with one question: did memory disappear?

mod alike;
pub mod approvals;
mod fate;
mod history;
mod judge;
mod mends;
pub mod repository;
pub mod rules;
mod vaults;
mod verbatim;

pub use fate::Fate;
pub use judge::{Case, Judgement, judge};
