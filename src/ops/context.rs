//! What every operation gets besides its input: the vault, the caller and the time.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::ledger::caller::Caller;
use crate::vault::clock::Clock;
use crate::vault::{Vault, discover};

pub struct Context {
    /// The vault as the caller named it, if they did.
    pub named_vault: Option<PathBuf>,
    pub caller: Caller,
    pub clock: Clock,
}

impl Context {
    pub fn from_env(named_vault: Option<PathBuf>, yes: bool) -> Result<Context> {
        Ok(Context {
            named_vault,
            caller: Caller::from_env(yes),
            clock: Clock::from_env()?,
        })
    }

    /// The vault's real path. A command's own `argument` comes first.
    pub fn root(&self, argument: Option<&Path>) -> Result<PathBuf> {
        discover::locate(argument.or(self.named_vault.as_deref()))
    }

    pub fn vault(&self) -> Result<Vault> {
        Vault::open(&self.root(None)?, None)
    }
}
