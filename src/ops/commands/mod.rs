//! The commands, a file each, in folders that match the groups of `memvet --help`.

pub mod checking;
pub mod contract;
pub mod guarding;
pub mod memories;
pub mod reading;
pub mod reviewing;
pub mod writing;
