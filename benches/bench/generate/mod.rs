//! Seeded vaults: the same bytes in every run.

mod memory;
mod note;
mod prose;
mod random;
mod vault;

pub use memory::repetitive_memory;
pub use vault::vault;
