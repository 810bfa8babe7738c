//! Mounts: other vaults, whose notes are named `alias:path`. Settings can come with a clone, so
//! nothing of a folder is read but its own settings, unless those grant this vault the mount.

use std::path::{Path, PathBuf};

use super::Context;
use crate::caller::{Caller, Right, Surface};
use crate::error::{Code, Error, Result};
use crate::git::real_path;
use crate::ledger::Outcome;
use crate::vault::Disk;
use crate::vault::locate::host_memory;
use crate::vault::settings::team::{Mount, is_alias};
use crate::vault::settings::{FILE, Settings};

/// A mounted vault, with the caller as that vault knows them.
pub struct Mounted {
    pub alias: String,
    pub context: Context,
}

impl Mounted {
    /// The name that a path of this vault has in the one that mounts it.
    pub fn name(&self, path: &str) -> String {
        format!("{}:{path}", self.alias)
    }

    /// The reverse.
    pub fn path_of<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(&self.alias)?.strip_prefix(':')
    }
}

impl Context {
    /// Runs `query` on each mount of `settings`. One that fails is named in the notices, since an
    /// answer without it must not pass for a whole one.
    pub fn each_mount(
        &self,
        settings: &Settings,
        mut query: impl FnMut(&Mounted) -> Result<()>,
    ) -> Vec<String> {
        let notice = |mount: &Mount| {
            let queried = self
                .open(mount)
                .and_then(|it| it.as_ref().map_or(Ok(()), &mut query));
            let error = queried.err()?;
            let (message, hint) = (&error.message, &error.hint);
            Some(format!("`{}` was left out: {message}; {hint}", mount.alias))
        };
        settings.mounts.iter().filter_map(notice).collect()
    }

    /// The mount that `given` starts with, if it does, and the path in there.
    pub fn mount_of<'a>(&self, given: &'a str) -> Result<Option<(Mounted, &'a str)>> {
        let Some((alias, path)) = given.split_once(':') else {
            return Ok(None);
        };
        let settings = Settings::read(&Disk::new(&self.root()?))?;
        let mount = settings.mounts.iter().find(|it| it.alias == alias);
        let mounted = mount.map_or(Ok(None), |it| self.open(it))?;
        // A colon with a space after it is part of a title.
        if mounted.is_none()
            && !settings.mounts.is_empty()
            && is_alias(alias)
            && !path.starts_with(' ')
        {
            let message = format!("the caller has no mount `{alias}`");
            let hint =
                "`memvet status` lists the mounts; for a note with such a name, put `./` before it";
            return Err(Error::new(Code::NotFound, message, hint));
        }
        Ok(mounted.map(|it| (it, path)))
    }

    /// Most commands stay in their own vault. If `error` quotes a name in a mount as not found, its
    /// usual hint would lead back to that very name.
    pub fn with_mount_hint(&self, error: Error) -> Error {
        let quoted = error
            .message
            .split('`')
            .nth(1)
            .filter(|_| error.code == Code::NotFound);
        let Some(Ok(Some((Mounted { alias, .. }, _)))) = quoted.map(|it| self.mount_of(it)) else {
            return error;
        };
        error.with_hint(format!("that is in the mount `{alias}`, which this command does not reach; `read` shows it, and the rest is done in that vault"))
    }

    /// Runs `write` on the vault that `given` lies in, with the path in there.
    pub fn write_at(
        &self,
        given: &str,
        write: impl FnOnce(&Context, &str) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let Some((mounted, path)) = self.mount_of(given)? else {
            return write(self, given);
        };
        if !mounted.context.caller.may(Right::Propose) {
            let message = format!("the mount `{}` is read-only", mounted.alias);
            let hint = "a write needs `write: true` in this vault's `mounts` and in that one's `mounted_by`, and a role there that allows it";
            return Err(Error::new(Code::ForbiddenZone, message, hint));
        }
        let outcome = write(&mounted.context, path)?;
        Ok(Outcome {
            path: outcome.path.map(|it| mounted.name(&it)),
            vault: Some(mounted.alias),
            ..outcome
        })
    }

    /// `None` if the caller's role gets nothing there, so that for them it does not exist.
    fn open(&self, mount: &Mount) -> Result<Option<Mounted>> {
        let own = self.root()?;
        let granted = folder(&mount.path, &own)
            .filter(|root| *root != own)
            .and_then(|root| {
                let settings = Settings::read(&Disk::new(&root)).ok()?;
                let mut grants = settings.mounted_by.iter();
                let writes = grants
                    .find(|it| folder(&it.path, &root).as_ref() == Some(&own))?
                    .write;
                Some((root, settings, writes))
            });
        // One answer for every cause, so that it tells nothing about the folder.
        let (root, settings, writes) = granted.ok_or_else(|| {
            let message = format!("the mount `{}` leads to no vault that grants it", mount.alias);
            let hint = format!("in that vault's {FILE}, which must be valid, a person adds `mounted_by: [{{path: THIS_VAULT}}]`");
            Error::new(Code::ForbiddenZone, message, hint)
        })?;
        let role = match (&self.caller.role, settings.roles.is_empty()) {
            (Some(role), false) => settings.role(&role.name, &role.holder).ok().map(Some),
            (Some(role), true) => role.reads_all().then(|| Some(role.clone())),
            (None, has_none) => (has_none || self.caller.surface != Surface::Token).then_some(None),
        };
        let Some(role) = role else {
            return Ok(None);
        };
        let caller = Caller {
            role,
            read_only: !(mount.write && writes && self.caller.may(Right::Propose)),
            ..self.caller.clone()
        };
        Ok(Some(Mounted {
            alias: mount.alias.clone(),
            context: self.at(root, caller),
        }))
    }
}

/// The real path of a folder that the settings of the vault at `root` name.
fn folder(written: &str, root: &Path) -> Option<PathBuf> {
    // On Windows, to look at a network path is to send the user's credentials there.
    let is_remote = written.starts_with(['/', '\\']) && written[1..].starts_with(['/', '\\']);
    let folder = host_memory::absolute(written).unwrap_or_else(|| root.join(written));
    (!is_remote).then(|| real_path(folder).ok())?
}
