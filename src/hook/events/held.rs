//! Applies the writes that waited for git, or for a process outside the agent's sandbox.

use std::path::Path;

use super::Session;
use crate::caller::Caller;
use crate::clock::Clock;
use crate::error::Result;
use crate::ledger::history::store::Store;
use crate::ledger::proposals::held;
use crate::ledger::{WriteStatus, Writer};
use crate::vault::Vault;
use crate::vault::locate::data_dir;

/// Says how many it applied. A session does not wait for another writer.
pub fn release(session: &Session, root: &Path) -> Result<usize> {
    let vault = Vault::settings_only(root)?;
    if !held::any(&vault) || data_dir::is_locked(&Store::of(&vault)?.run) {
        return Ok(0);
    }
    let caller = Caller::behind_host(session.host.name, session.id.clone());
    let released = Writer::open(root, &caller, &Clock::from_env()?)?.release_held()?;
    let outcomes = released.into_iter().filter_map(|(_, outcome)| outcome.ok());
    Ok(outcomes
        .filter(|it| it.status == WriteStatus::Applied)
        .count())
}
