//! Seeded vaults: the same bytes in every run.

mod history;
mod memories;
mod memory;
mod note;
pub mod project;
mod prose;
mod random;
mod vault;

pub use history::{additions, transaction_id, transactions};
pub use memories::memories;
pub use memory::{dated_entries, repetitive_memory};
pub use vault::vault;
