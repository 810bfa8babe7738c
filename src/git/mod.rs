//! The only place that starts git. It offers verbs, not argument lists.

mod configure;
mod hooks;
mod ignored;
mod process;
mod read;
pub mod real_path;
mod repo;
mod running;
mod write;

pub use process::version;
pub use read::blame::Blame;
pub use read::commit::{Commit, CommitRange};
pub use read::index::IndexEntry;
pub use read::log::{LogStream, Walk};
pub use read::objects::{ObjectStream, Oid};
pub use read::paths::{ChangeSet, ChangeStream, PathChange};
pub use read::reflog::BranchMove;
pub use read::renames::Version;
pub use read::revisions::{Revision, Stretch};
pub use read::tree::{Blob, Difference, Mode};
pub use real_path::real_path;
pub use repo::Repo;
pub use write::import::Import;
pub use write::land::busy;
pub use write::{Identity, NewCommit};
