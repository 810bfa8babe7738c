//! Bytes to note. Everything here is pure.

pub mod canvas;
pub mod date;
pub mod diff;
pub mod edit;
pub mod encoding;
pub mod entry;
pub mod link;
pub mod marks;
pub mod merge;
pub mod merge_markers;
pub mod normalize;
mod note;
pub mod parse;
pub mod sections;
pub mod stamp;
pub mod text;
pub mod yaml;

pub use note::Note;
pub use parse::structure::Heading;
