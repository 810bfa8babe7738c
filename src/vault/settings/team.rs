//! The settings of a vault that several callers share: tokens and mounts.

use serde::Deserialize;

use super::FILE;
use super::load::invalid;
use crate::error::Result;

/// A bearer token of `serve`. Its value stays in the environment.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Token {
    pub env: String,
    pub user: String,
    pub role: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TransportSecurity {
    /// A proxy in front of `serve` does TLS.
    External,
}

/// Another vault, whose notes are named `alias:path`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mount {
    pub alias: String,
    pub path: String,
    pub write: bool,
}

/// A vault that may mount this one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MountGrant {
    pub path: String,
    pub write: bool,
}

/// A single letter would be a drive on Windows.
pub fn is_alias(name: &str) -> bool {
    name.chars().count() > 1
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
}

pub fn ensure_aliases_sound(mounts: &[Mount]) -> Result<()> {
    for (at, Mount { alias, path, .. }) in mounts.iter().enumerate() {
        if !is_alias(alias) || path.is_empty() || mounts[..at].iter().any(|it| it.alias == *alias) {
            let problem = "needs a `path`, and an `alias` of its own with two or more letters, digits, `-` or `_`";
            let hint = "write it like `{alias: team, path: ../team-notes}`";
            return Err(invalid(FILE, &format!("mounts.{}", at + 1), problem, hint));
        }
    }
    Ok(())
}
