//! A Model Context Protocol server: over stdio here, and over HTTP through `serve`.
//! Each request reads the vault anew, so any number of servers and commands can share it.

mod confirm;
mod resources;
mod results;
pub mod rpc;
pub mod selection;
pub mod server;
mod stdio;
mod tool;
mod tools;

pub use stdio::Launch;
