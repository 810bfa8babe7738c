//! The settings of a vault that several callers share: tokens and mounts.

use serde::Deserialize;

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
