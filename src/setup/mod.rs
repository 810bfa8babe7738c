//! Installs memvet into other programs, and takes it out again. Each job reports its steps.

mod areas;
pub mod binary;
pub mod doctor;
mod first_commit;
pub mod git_hook;
mod hook_managers;
mod hook_script;
pub mod hosts;
pub mod init;
mod ledger_files;
pub mod merge_driver;
pub mod obsidian;
mod starter;

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Step {
    /// What it is about, as `git-hook`.
    pub step: &'static str,
    pub state: StepState,
    /// What was done, or what is left for a person to do.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    /// It waits to be confirmed.
    Planned,
    Created,
    /// It was as wanted before.
    Already,
    Updated,
    /// What was installed was run, and worked.
    Verified,
    Removed,
    /// Left to a person, or to the program that owns the file.
    Skipped,
    Failed,
}

impl Step {
    pub fn new(step: &'static str, state: StepState, detail: impl Into<String>) -> Step {
        Step {
            step,
            state,
            detail: detail.into(),
        }
    }
}
