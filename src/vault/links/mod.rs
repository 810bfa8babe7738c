//! Links between a vault's files: how they resolve, what leads to a file, and how to repoint them.

pub mod anchors;
mod elsewhere;
pub mod gitignore;
pub mod imports;
pub mod inbound;
mod name_index;
mod parent_vault;
pub mod resolve;
pub mod rewrite;
pub mod summary;
