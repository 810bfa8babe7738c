//! Judges one state of a vault. A rule returns findings and prints nothing.

pub mod conflicts;
pub mod finding;
pub mod known;
pub mod load;
pub mod password;
mod policy;
pub mod prose;
mod report;
pub mod rule;
pub mod rules;
mod run;
pub mod secret;
pub mod shares;

pub use finding::Finding;
pub use policy::Policy;
pub use report::{Report, Verdict};
pub use run::{judge_memory, judge_note, run, run_on_memory};
