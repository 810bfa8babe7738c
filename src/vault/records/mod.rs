//! What `.ledger/` stores beside the settings: the baseline, logged conflicts and proposals.

pub mod baseline;
pub mod decisions;
pub mod proposals;
