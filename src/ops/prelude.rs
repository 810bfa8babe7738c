//! What nearly every command's file needs.

pub use clap::Args;
pub use schemars::JsonSchema;
pub use serde::Serialize;

pub use super::input::{AsOf, AsShown, Paging, Text};
pub use super::operation::WriteOperation;
pub use super::{Access, Context, Operation};
pub use crate::caller::Right;
pub use crate::error::{Code, Error, Exit, Result};
pub use crate::ledger::Outcome;
pub use crate::markdown::text::counted;
pub use crate::output::text::{Screen, Style};
