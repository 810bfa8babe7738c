//! Reads a repository: objects, trees, commits, logs and the index.

pub mod blame;
pub mod commit;
mod index;
pub mod log;
pub mod objects;
pub mod renames;
pub mod tree;
