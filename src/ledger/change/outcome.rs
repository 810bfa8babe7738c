//! What became of a change.

use schemars::JsonSchema;
use serde::Serialize;

use crate::check::Finding;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WriteStatus {
    Applied,
    Queued,
    #[default]
    Unchanged,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub status: WriteStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub txn_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<String>,
    /// The memory's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Why it was queued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<String>,
    /// Whether it waits only for git: `sweep` applies it, and it needs no approval.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(default)]
    pub held: bool,
    pub warnings: Vec<Finding>,
}

impl Outcome {
    pub fn warning_of(mut self, findings: Vec<Finding>) -> Outcome {
        self.warnings.extend(findings);
        self
    }
}
