//! `init`, `setup` and `doctor`.

mod doctor;
mod hosts;
mod init;
mod merge_driver;
mod skill;
mod user;
