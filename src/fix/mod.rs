//! Builds repairs: what `fix` fixes, a file for each kind, and what `restore` puts back.
//! It writes nothing itself.

pub mod accept;
mod draft;
pub mod matching;
mod past;
mod repair;
mod repairs;
pub mod restore;

pub use draft::{Correction, Wishes};
pub use repair::Repair;
