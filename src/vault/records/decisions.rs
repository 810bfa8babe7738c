//! `.ledger/conflicts/`: the conflicts that were logged by hand, and what people decided. A file each.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::sort::StableSort;
use crate::vault::files::Source;

const FOLDER: &str = ".ledger/conflicts";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ConflictState {
    Open,
    Resolved,
    Dismissed,
}

/// What a person found, in Daftari's words.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum RulingKind {
    Superseded,
    Corrected,
    Accepted,
    Invalid,
}

/// What a decision adds to a record. memvet 0.1 stored none of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ruling {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<RulingKind>,
    /// What the side that won said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<String>,
    /// The entities, keys and headings that the two were about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConflictRecord {
    version: u32,
    pub id: String,
    pub state: ConflictState,
    /// Each is a memory's id, or `entry:` and a digest of an entry's words.
    pub sides: [String; 2],
    pub reason: String,
    pub by: String,
    pub time: String,
    #[serde(flatten)]
    pub ruling: Ruling,
}

impl ConflictRecord {
    pub fn new(
        id: &str,
        state: ConflictState,
        sides: [String; 2],
        [reason, by, time]: [String; 3],
    ) -> ConflictRecord {
        ConflictRecord {
            version: VERSION,
            id: id.to_owned(),
            state,
            sides,
            reason,
            by,
            time,
            ruling: Ruling::default(),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok((serde_json::to_string_pretty(self).map_err(Error::bug)? + "\n").into())
    }
}

pub fn file(id: &str) -> String {
    format!("{FOLDER}/{id}.json")
}

/// By id. A file that cannot be read decides nothing, so its conflict shows again.
pub fn read(source: &dyn Source) -> Vec<ConflictRecord> {
    let children = source.children(FOLDER).unwrap_or_default();
    let read = |id: &str| {
        serde_json::from_str::<ConflictRecord>(&source.text(&file(id)).ok()??)
            .ok()
            .filter(|record| record.id == id)
    };
    let mut records: Vec<ConflictRecord> = children
        .iter()
        .filter_map(|child| read(child.name.strip_suffix(".json")?))
        .collect();
    records.stable_sort_by(|a, b| a.id.cmp(&b.id));
    records
}
