//! The only place that starts git. It offers verbs, not argument lists.

mod commit;
mod hooks;
mod ignored;
mod import;
mod index;
mod objects;
mod process;
mod repo;
mod tree;

pub use commit::Commit;
pub use import::Import;
pub use objects::Oid;
pub use repo::Repo;
pub use tree::{Blob, Difference, Mode};
