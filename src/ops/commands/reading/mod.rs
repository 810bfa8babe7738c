//! Commands that read a vault.

pub mod links;
pub mod read;
pub mod search;
pub mod status;
