//! Names what a person was shown, so that a decision on it applies to nothing else.

use schemars::JsonSchema;
use serde::Serialize;

use crate::digest;
use crate::error::{Code, Error};

/// What a write would do.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// As a unified diff.
    pub diff: String,
    /// What `--shown` takes.
    view_id: String,
}

impl Preview {
    pub fn of(diff: String) -> Preview {
        let view_id = view_id(&diff);
        Preview { diff, view_id }
    }
}

pub fn view_id(view: &str) -> String {
    digest::short(view.as_bytes())
}

pub fn changed_meanwhile() -> Error {
    let message = "the vault changed while you were reading, so nothing was applied";
    Error::new(Code::StaleHash, message, "review it again")
}
