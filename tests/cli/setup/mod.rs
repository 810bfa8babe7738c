//! `init`, `setup` and `doctor`.

mod doctor;
mod hosts;
mod init;
mod merge_driver;
mod obsidian;
mod skill;
mod user;
