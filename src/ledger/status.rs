//! How a vault is set up, what waits, and what happened last. No note but the main file is read.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::history::log::{self, LogFilter, LogRecord};
use super::history::store::{Store, StoreLocation};
use super::proposals::held;
use super::proposals::list::{self, Summary};
use crate::caller::{Caller, Right};
use crate::check::shares::{self, Shares};
use crate::error::Result;
use crate::vault::Vault;
use crate::vault::profile::ProfileName;
use crate::vault::settings::zones::{MODES, ZONES, Zone};

const RECENT: usize = 10;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// The vault's folder.
    pub vault: String,
    pub initialised: bool,
    pub profile: ProfileName,
    /// The main file.
    pub memory: Option<String>,
    /// How much of it the host loads.
    pub load: Option<Shares>,
    pub mode: &'static str,
    /// Each zone's globs. An agent is not told the excluded zone's.
    pub zones: BTreeMap<&'static str, Vec<String>>,
    /// The caller's role, which narrows the zones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<RoleSummary>,
    /// The vaults that the caller can read as `ALIAS:PATH`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mounts: Vec<String>,
    /// The mounts that do not work, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// `repository`, `external`, or before `init`, `private`.
    pub history: &'static str,
    /// How many proposals wait for a person.
    pub pending: usize,
    /// How many writes wait only for git.
    pub held: usize,
    /// Both kinds, oldest first. `pending` says which are stale.
    pub pending_approvals: Vec<Summary>,
    /// How many of those the limit left out.
    pub omitted: usize,
    /// The last ten, newest first.
    pub recent_transactions: Vec<LogRecord>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RoleSummary {
    name: String,
    read: Vec<String>,
    write: Vec<String>,
    propose_only: bool,
    ratify: bool,
}

impl Overview {
    /// With a `session`, only its proposals and transactions count.
    pub fn of(vault: &Vault, caller: &Caller, session: Option<&str>) -> Result<Overview> {
        let store = Store::of(vault)?;
        let waiting = list::summaries(&held::with_missing(vault, &store)?, session);
        let held = waiting.iter().filter(|one| one.held).count();
        let mode = MODES.iter().find(|(_, mode)| *mode == vault.zones.mode);
        Ok(Overview {
            vault: vault.root.display().to_string(),
            initialised: store.place != StoreLocation::Provisional,
            profile: vault.layout.profile.name,
            memory: vault.layout.main.clone(),
            load: shares::of(vault),
            mode: mode.map_or("", |(name, _)| name),
            zones: zones(vault, caller.may(Right::SeeExcludedGlobs)),
            role: caller.role.as_ref().map(|role| RoleSummary {
                name: role.name.clone(),
                read: role.read.included.written.clone(),
                write: role.write.included.written.clone(),
                propose_only: role.propose_only,
                ratify: role.ratify,
            }),
            mounts: Vec::new(),
            notices: Vec::new(),
            history: match store.place {
                StoreLocation::Repository => "repository",
                StoreLocation::External => "external",
                StoreLocation::Provisional => "private",
            },
            pending: waiting.len() - held,
            held,
            pending_approvals: waiting,
            omitted: 0,
            recent_transactions: log::newest(
                vault,
                &store,
                &LogFilter {
                    session,
                    ..LogFilter::default()
                },
                RECENT,
            )?,
        })
    }
}

fn zones(vault: &Vault, with_excluded: bool) -> BTreeMap<&'static str, Vec<String>> {
    // Another zone's glob may name something inside the excluded one.
    let globs = |zone| {
        let shown = |glob: &&String| with_excluded || !vault.zones.excludes(glob);
        vault.zones.globs(zone).filter(shown).cloned().collect()
    };
    ZONES
        .into_iter()
        .filter(|(_, zone)| with_excluded || *zone != Zone::Excluded)
        .map(|(name, zone)| (name, globs(zone)))
        .collect()
}
