//! Every write is a change, and takes one path: contain it, plan it, check the result, and then
//! apply, queue or refuse it. `apply.rs` holds the one function that writes to a vault.

pub mod amend;
mod apply;
pub mod approvals;
mod assess;
mod blobs;
pub mod caller;
pub mod change;
mod checks;
mod commit;
pub mod crash;
mod decide;
pub mod diff;
pub mod file;
pub mod history;
mod inverse;
pub mod log;
pub mod message;
mod outcome;
pub mod overview;
pub mod past;
pub mod patch;
pub mod plan;
mod policy;
pub mod proposal;
mod queue;
pub mod replace;
pub mod store;
mod uncommitted;
pub mod undo;
pub mod waiting;
pub mod watch;
pub mod why;
mod writer;

pub use assess::assess;
pub use checks::ensure_no_new_secret;
pub use outcome::{Outcome, Status};
pub use writer::Writer;
