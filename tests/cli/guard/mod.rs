//! The guard on commits and on the work tree, and the ways to get memory back.

mod accept;
mod allowed;
mod damage;
mod git;
pub mod git_hook;
mod instructions;
mod kinds;
mod merging;
mod next_steps;
mod pre_commit;
mod processes;
mod properties;
mod refused;
mod remote;
mod repo;
mod restore;
