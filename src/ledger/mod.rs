//! Every write is a change, and takes one path: contain it, plan it, check the result, and then
//! apply, queue or refuse it. `apply.rs` holds the one function that writes to a vault.

pub mod account;
pub mod change;
pub mod history;
pub mod identity;
pub mod limits;
mod lines;
pub mod proposals;
pub mod snapshots;
pub mod status;
mod validate;
pub mod visibility;
pub mod write;

pub use change::{Outcome, WriteStatus};
pub use validate::assess;
pub use validate::rules::ensure_no_new_secret;
pub use write::Writer;
