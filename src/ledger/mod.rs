//! Changes to a vault: who asks for them, and the one function that writes.

pub mod caller;
pub mod file;
pub mod watch;
