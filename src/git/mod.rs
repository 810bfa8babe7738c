//! The only place that starts git. It offers verbs, not argument lists.

mod blame;
mod commit;
mod configure;
mod hooks;
mod ignored;
mod import;
mod index;
mod land;
mod log;
mod objects;
mod process;
mod real_path;
mod renames;
mod repo;
mod tree;
mod version;
mod write;

pub use commit::{Commit, Reach};
pub use import::Import;
pub use land::busy;
pub use log::{Log, Walk};
pub use objects::Oid;
pub use real_path::real_path;
pub use renames::Version;
pub use repo::Repo;
pub use tree::{Blob, Difference, Mode};
pub use version::version;
pub use write::{Identity, NewCommit};
