//! What every operation gets besides its input: the vault, the caller and the time.

use std::path::{Path, PathBuf};

use super::input::AsOf;
use crate::caller::Caller;
use crate::clock::Clock;
use crate::error::Result;
use crate::ledger::Writer;
use crate::ledger::history::as_of;
use crate::ledger::snapshots::store::Snapshots;
use crate::vault::profile::ProfileName;
use crate::vault::{Vault, locate};

pub struct Context {
    /// The vault as the caller named it, if they did.
    pub named_vault: Option<PathBuf>,
    pub caller: Caller,
    pub clock: Clock,
    /// Whether the answer is printed as JSON, which takes more tokens than text.
    pub prints_json: bool,
}

impl Context {
    pub fn from_env(
        named_vault: Option<PathBuf>,
        yes: bool,
        session: Option<String>,
    ) -> Result<Context> {
        Ok(Context {
            named_vault,
            caller: Caller::from_env(yes, session),
            clock: Clock::from_env()?,
            prints_json: false,
        })
    }

    /// The vault's real path. A command's own `argument` comes first.
    pub fn root(&self, argument: Option<&Path>) -> Result<PathBuf> {
        locate::locate(argument.or(self.named_vault.as_deref()))
    }

    /// As [`Context::root`], for a vault that may have lost its main file or its whole folder.
    pub fn root_or_its_place(&self) -> Result<PathBuf> {
        if let Some(named) = locate::named(self.named_vault.as_deref())? {
            return locate::place(&named);
        }
        let (here, root) = (locate::place(Path::new("."))?, self.root(None)?);
        let was_vault =
            |folder: &&Path| Snapshots::of(folder).is_ok_and(|snapshots| snapshots.exist());
        let found = locate::enclosing(&here).is_some();
        let nearer = here
            .ancestors()
            .take_while(|folder| !found || *folder != root);
        let mut nearer = nearer.filter(|folder| Some(*folder) != locate::home().as_deref());
        Ok(nearer.find(was_vault).map_or(root.clone(), Path::to_owned))
    }

    /// Waits for the vault's lock.
    pub fn writer(&self) -> Result<Writer<'_>> {
        Writer::open(&self.root(None)?, &self.caller, &self.clock)
    }

    /// As [`Context::writer`], for a command that needs `init`.
    pub fn ledger_writer(&self) -> Result<Writer<'_>> {
        Writer::open_initialised(&self.root(None)?, &self.caller, &self.clock)
    }

    pub fn vault(&self) -> Result<Vault> {
        Vault::open(&self.root(None)?, None)
    }

    /// The vault on disk, or as its history had it `when`. Today's zones hold either way.
    pub fn vault_as_of(
        &self,
        argument: Option<&Path>,
        profile: Option<ProfileName>,
        when: &AsOf,
    ) -> Result<Vault> {
        let root = self.root(argument)?;
        match &when.as_of {
            None => Vault::open(&root, profile),
            Some(when) => Ok(as_of::vault(&Vault::settings_only(&root)?, when, profile)?.0),
        }
    }

    /// As [`Context::vault_as_of`], with the clock as it stood then.
    pub fn vault_and_clock(&self, when: &AsOf) -> Result<(Vault, Clock)> {
        let Some(when) = &when.as_of else {
            return Ok((self.vault()?, self.clock.clone()));
        };
        let (vault, time) = as_of::vault(&Vault::settings_only(&self.root(None)?)?, when, None)?;
        Ok((vault, self.clock.turned_back_to(time)))
    }
}
