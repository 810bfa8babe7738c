//! Rules that apply to any note: links, secrets, encoding and merge markers.

pub mod content;
pub mod links;
pub mod merge_marker;
pub mod readable;
pub mod schema;
pub mod secret;
