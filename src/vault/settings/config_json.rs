//! `.ledger/config.json`, in VaultLedger's format: the vault's id and its thresholds.

use super::reader::{self, Field};
use crate::error::Result;
use crate::vault::files::Source;

pub const FILE: &str = ".ledger/config.json";

#[derive(Clone, Debug)]
pub struct Config {
    /// It names the external history, so it holds nothing that could make a path.
    pub vault_id: Option<String>,
    /// The share of a note that one edit may replace.
    pub patch_threshold: f64,
    /// How long scratch lives.
    pub ttl_days: i64,
    /// After how long `sweep` asks whether a working memory still holds.
    pub staleness_days: i64,
}

impl Config {
    pub fn read(source: &dyn Source) -> Result<Config> {
        let document = reader::document(source, FILE)?;
        let root = Field::root(FILE, &document).at_version_1()?;
        let vault_id = root.get("vaultId").text()?;
        let is_name = |id: &str| {
            !id.is_empty()
                && id
                    .bytes()
                    .all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b))
        };
        if vault_id.as_deref().is_some_and(|id| !is_name(id)) {
            return Err(root.get("vaultId").error(
                "may hold only letters, digits, `_` and `-`",
                "put back the id that `init` wrote",
            ));
        }
        let days = |key, usual| {
            root.get(key)
                .count()
                .map(|days| days.map_or(usual, |days| days as i64))
        };
        Ok(Config {
            vault_id,
            patch_threshold: document["patchThreshold"].as_f64().unwrap_or(0.5),
            ttl_days: days("ttlDays", 14)?,
            staleness_days: days("stalenessDays", 30)?,
        })
    }
}
