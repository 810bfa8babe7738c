//! Whose settings are meant, a project's or the user's, and how they name memvet and the vault.

use std::path::{Path, PathBuf};

use super::launch::Launch;
use super::skill::Abilities;
use super::{hooks, server};
use crate::error::{Error, Result};
use crate::hosts::{Component, Format, HOSTS, HookFormat, Host, HostFile, OwnMemory};
use crate::setup::binary;
use crate::vault::locate::host_memory::home_of;
use crate::vault::locate::{self, homes};

pub struct Scope {
    /// The project's root, or the home folder.
    pub root: PathBuf,
    pub is_users: bool,
    /// The vault, if memvet would not find it by itself.
    pub vault: Option<PathBuf>,
    /// What works in the vault, if it is one vault.
    pub abilities: Option<Abilities>,
}

impl Scope {
    pub fn project(root: &Path) -> Scope {
        Scope {
            root: root.to_owned(),
            is_users: false,
            vault: None,
            abilities: None,
        }
    }

    pub fn user() -> Result<Scope> {
        let homeless = || Error::usage("there is no home folder", "set HOME");
        Ok(Scope {
            is_users: true,
            ..Scope::project(&locate::home().ok_or_else(homeless)?)
        })
    }

    /// The repository that `folder` is in, else `folder`. A repository of the home folder does not
    /// count: settings there would hold for every project.
    pub fn project_root(folder: &Path) -> PathBuf {
        let top = locate::repository_root(folder).filter(|top| !locate::is_home(top));
        top.unwrap_or(folder).to_owned()
    }

    /// The vault that an earlier `setup` named here.
    pub fn installed_vault(&self) -> Option<PathBuf> {
        let files = HOSTS.iter().flat_map(|host| self.targets(host));
        let mut names = files.flat_map(|it| it.named_vaults());
        names.find_map(|name| crate::git::real_path(locate::from_project(&self.root, &name)?).ok())
    }

    /// The vault that the hooks of `host` name in the user's settings, unless it is gone.
    pub fn vault_of_hooks(&self, host: &'static Host) -> Option<PathBuf> {
        let files = self.targets_of(host, Component::Hooks);
        let named = locate::expanded(&files.flat_map(|it| it.named_vaults()).next()?);
        (named.is_relative() || named.is_dir()).then_some(named)
    }

    /// How these settings name the one memory that `host` keeps for all projects, if it does.
    pub fn shared_memory(&self, host: &Host) -> Option<String> {
        match host.own_memory? {
            OwnMemory::Shared(home, folder) => Some(self.show(&homes::shared(home, folder))),
            OwnMemory::Claude | OwnMemory::Gemini => None,
        }
    }

    /// Where `file` is, if the host has it in this scope.
    pub fn path(&self, file: &HostFile) -> Option<PathBuf> {
        let (home, in_home) = file.user;
        let path = match file.project {
            _ if self.is_users => home_of(home).join(in_home),
            name => self.root.join(name?),
        };
        let is_powershell = cfg!(windows) && file.format == Format::Script;
        Some(if is_powershell {
            path.with_extension("ps1")
        } else {
            path
        })
    }

    /// `path` as this scope's people would write it, on any of their machines.
    pub fn show(&self, path: &Path) -> String {
        let below = |top: &Path| Some(forward(path.strip_prefix(top).ok()?));
        let in_project = below(&self.root).filter(|_| !self.is_users);
        let at_home = || Some(format!("~/{}", below(&locate::home()?)?));
        in_project.or_else(at_home).unwrap_or_else(|| forward(path))
    }

    /// The command that starts the hook or the server for `host`.
    pub fn launch(&self, host: &Host, format: Format) -> Result<Launch> {
        if let Some(odd) = self.vault.as_ref().filter(|it| it.to_str().is_none()) {
            return Err(Error::io(
                format!("name {}", odd.display()),
                "it is not UTF-8",
            ));
        }
        let mut vault = self.vault.as_ref().map(|it| self.show(it));
        let mut arguments = match format.component() {
            Component::Hooks => vec![hooks::COMMAND, "--host", host.name],
            Component::Server => vec![server::COMMAND],
            Component::Skill => Vec::new(),
        };
        match (format.component(), self.shared_memory(host)) {
            (Component::Hooks, _) if self.is_users => arguments.push("--user"),
            (Component::Server | Component::Skill, Some(shared)) => vault = vault.or(Some(shared)),
            (Component::Server, _) => {
                arguments.extend((self.is_users && vault.is_none()).then_some("--existing"));
                vault = match (host.project_placeholder, vault) {
                    (Some(top), None) => Some(top.to_owned()),
                    (Some(top), Some(name)) if locate::expanded(name.as_ref()).is_relative() => {
                        Some(format!("{top}/{name}"))
                    }
                    (_, vault) => vault,
                };
            }
            _ => {}
        }
        arguments.extend(vault.iter().flat_map(|name| ["--vault", name]));
        let has_shell = matches!(format, Format::Script | Format::HookLists(_))
            && format != Format::HookLists(HookFormat::Direct);
        Ok(Launch {
            arguments: arguments.into_iter().map(str::to_owned).collect(),
            fails_open: has_shell,
            ..self.program()?
        })
    }

    /// Plain `memvet` if it can be. A project's files are shared, and only a Unix shell can look
    /// in the home folder for them.
    fn program(&self) -> Result<Launch> {
        let mut launch = Launch::parse("memvet");
        if binary::is_on_path(&launch.program) {
            return Ok(launch);
        }
        if self.is_users || cfg!(windows) {
            launch.program = forward(&binary::lasting()?);
        } else {
            binary::keep()?;
            launch.searches_kept = true;
        }
        Ok(launch)
    }
}

/// With forward slashes, which no shell takes for escapes and Windows accepts.
pub fn forward(path: &Path) -> String {
    (path.to_string_lossy()).replace(std::path::MAIN_SEPARATOR, "/")
}
