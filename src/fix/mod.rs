//! Builds repairs: what `fix` mends, a file for each kind, and what `restore` puts back.
//! It writes nothing itself.

pub mod accept;
mod archive;
mod dates;
mod draft;
mod duplicates;
mod encoding;
mod index;
mod links;
mod past;
mod reinsert;
mod repair;
mod repeats;
pub mod restore;
mod size;

pub use draft::Mend;
pub use repair::Repair;
