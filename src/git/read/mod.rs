//! Reads a repository: objects, trees, commits, logs and the index.

pub mod blame;
pub mod commit;
pub mod filters;
pub mod index;
pub mod log;
pub mod objects;
pub mod paths;
pub mod reflog;
pub mod renames;
pub mod revisions;
pub mod tree;
