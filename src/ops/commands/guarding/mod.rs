//! Commands that guard memory against loss, and install that guard.

pub mod accept;
pub mod doctor;
pub mod guard;
pub mod merge_driver;
pub mod restore;
pub mod setup;
pub mod snapshot;
