//! Tests that drive the real binary, one module for each behaviour.

mod anchors;
mod awkward_files;
mod dates;
mod discovery;
mod git_hook;
mod guard_allowed;
mod guard_git;
mod guard_processes;
mod guard_properties;
mod guard_refused;
mod guard_repo;
mod guard_ways;
mod hygiene;
mod links;
mod load_limits;
mod old_findings;
mod output;
mod profiles;
mod remote;
mod restore;
mod sandbox;
mod secrets;
mod settings;
mod spellings;
mod verdict;
mod write;
