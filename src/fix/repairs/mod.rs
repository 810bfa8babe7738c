//! The repairs that `fix` makes, a file for each kind.

mod archive;
pub mod dates;
pub mod duplicates;
pub mod encoding;
pub mod index;
pub mod links;
pub mod paths;
pub mod repeats;
mod sections;
pub mod size;
