//! Bytes to note. Everything here is pure.

pub mod bytes;
pub mod date;
pub mod diff;
pub mod document;
pub mod entry;
pub mod fields;
pub mod frontmatter;
mod hidden;
pub mod link;
pub mod merge;
pub mod merge_entries;
mod nesting;
mod note;
mod pieces;
pub mod placement;
mod plain_yaml;
pub mod skim;
pub mod stamp;
mod structure;
pub mod text;
pub mod unified;
pub mod yaml;

pub use note::Note;
pub use structure::Heading;
