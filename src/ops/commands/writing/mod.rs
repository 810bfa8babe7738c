//! Commands that write to memory, or propose a change to it.

pub mod add;
pub mod append;
pub mod init;
pub mod propose;
