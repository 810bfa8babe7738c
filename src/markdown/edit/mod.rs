//! Edits a file by splicing lines, so that every other byte survives.

pub mod archive;
pub mod document;
pub mod placement;
pub mod unified;
