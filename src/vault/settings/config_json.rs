//! `.ledger/config.json`, in VaultLedger's format: the vault's id and its thresholds.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::lenient::typed;
use super::load::{document, invalid, load};
use crate::error::Result;
use crate::vault::files::Source;

pub const FILE: &str = ".ledger/config.json";

/// Unknown keys are VaultLedger's own, and are ignored.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Config {
    /// It names the external history, so it holds nothing that could make a path.
    pub vault_id: Option<String>,
    /// The share of a note that one edit may replace.
    #[serde(deserialize_with = "number_or_default")]
    pub patch_threshold: f64,
    /// How long scratch lives.
    pub ttl_days: i64,
    /// After how long `sweep` asks whether a working memory still holds.
    pub staleness_days: i64,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            vault_id: None,
            patch_threshold: 0.5,
            ttl_days: 14,
            staleness_days: 30,
        }
    }
}

impl Config {
    pub fn read(source: &dyn Source) -> Result<Config> {
        let object = Some(document(source, FILE)?).filter(Value::is_object);
        let config: Config = load(FILE, &object.unwrap_or_default())?;
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        if let Some(id) = &config.vault_id
            && (id.is_empty() || !id.chars().all(is_allowed))
        {
            let problem = "may hold only letters, digits, `_` and `-`";
            let hint = "put back the id that `init` wrote";
            return Err(invalid(FILE, "vaultId", problem, hint));
        }
        Ok(config)
    }
}

fn number_or_default<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let number = typed(&Value::deserialize(input)?).as_f64();
    Ok(number.unwrap_or(Config::default().patch_threshold))
}
