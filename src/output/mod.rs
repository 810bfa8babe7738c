//! Renders answers as text, JSON, GitHub annotations and diffs. Secrets are masked and control
//! characters escaped here.

pub mod diff;
pub mod findings;
pub mod github;
pub mod json;
pub mod outcome;
pub mod text;
pub mod typescript;
