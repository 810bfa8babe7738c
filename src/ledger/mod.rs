//! Every write is a change, and takes one path: contain it, plan it, check the result, and then
//! apply, queue or refuse it. `apply.rs` holds the one function that writes to a vault.

mod apply;
pub mod caller;
pub mod change;
mod checks;
mod commit;
mod crash;
mod decide;
pub mod diff;
pub mod file;
pub mod history;
pub mod log;
pub mod message;
pub mod past;
pub mod plan;
mod policy;
pub mod proposal;
pub mod replace;
pub mod store;
mod uncommitted;
pub mod undo;
pub mod waiting;
pub mod watch;
pub mod why;
mod writer;

pub use checks::ensure_no_new_secret;
pub use writer::{Outcome, Status, Writer, assess};
