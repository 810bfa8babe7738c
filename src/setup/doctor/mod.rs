//! Says what is wrong with a vault's set-up, and how to fix it. It changes nothing.

mod hosts;
mod installed;
mod plugins;
mod sync;
mod trust;
mod vault;
mod writes;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::git;
use crate::ledger::history::store::Store;
use crate::vault::settings::config_json::Config;
use crate::vault::{Disk, Vault};

/// What must be sound for a check to mean anything.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    Settings,
    SettingsAndGit,
}

type Test = fn(&DoctorContext) -> Result<Diagnosis>;

const CHECKS: [(&str, Needs, Test); 14] = [
    ("git", Needs::Nothing, vault::git),
    ("settings", Needs::Nothing, vault::settings),
    ("history", Needs::SettingsAndGit, vault::history),
    ("private-folders", Needs::Settings, vault::private_folders),
    ("snapshot", Needs::SettingsAndGit, vault::snapshot),
    ("git-hook", Needs::SettingsAndGit, installed::git_hook),
    ("host-hooks", Needs::Nothing, |it| {
        Ok(hosts::hooks(it.start()))
    }),
    ("mcp", Needs::Nothing, |it| Ok(hosts::servers(it.start()))),
    ("git-lock", Needs::SettingsAndGit, writes::git_locks),
    ("transaction", Needs::SettingsAndGit, writes::transaction),
    ("held-writes", Needs::Settings, writes::held),
    ("cloud-sync", Needs::SettingsAndGit, sync::cloud_folder),
    ("sync-copies", Needs::SettingsAndGit, sync::copies),
    ("purge", Needs::SettingsAndGit, vault::purge),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It does not apply, or depends on a check that failed.
    Skipped,
    Ok,
    Info,
    Warn,
    Fail,
}

#[derive(Serialize, JsonSchema)]
pub struct DoctorCheck {
    pub name: &'static str,
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
}

#[derive(Serialize, JsonSchema)]
pub struct Diagnosis {
    pub status: Severity,
    pub detail: String,
    /// How to fix it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remediation: Option<String>,
}

impl Severity {
    fn because(self, detail: impl Into<String>) -> Diagnosis {
        Diagnosis {
            status: self,
            detail: detail.into(),
            remediation: None,
        }
    }
}

impl Diagnosis {
    fn fix(self, remediation: impl Into<String>) -> Diagnosis {
        Diagnosis {
            remediation: Some(remediation.into()),
            ..self
        }
    }

    fn of_error(error: Error) -> Diagnosis {
        Severity::Fail
            .because(error.to_string())
            .fix(error.hint.clone())
    }
}

/// What the checks look at.
struct DoctorContext<'a> {
    clock: &'a Clock,
    /// With the defaults in place of settings that are invalid.
    vault: Vault,
    project: PathBuf,
    /// The caller's folder.
    here: &'a Path,
    settings: Result<()>,
    git: Result<String>,
    store: Result<Store>,
}

impl DoctorContext<'_> {
    fn store(&self) -> Result<&Store> {
        self.store.as_ref().map_err(Error::clone)
    }

    fn start(&self) -> Option<hosts::Start<'_>> {
        Some(hosts::Start {
            project: &self.project,
            folder: self.here,
            vault: &self.vault.root,
        })
    }

    /// From the vault, if it is inside.
    fn show(&self, path: &Path) -> String {
        let short = path.strip_prefix(&self.vault.root).unwrap_or(path);
        short.display().to_string()
    }

    /// The failed check that stands in the way.
    fn lacks(&self, needs: Needs) -> Option<&'static str> {
        match needs {
            Needs::Nothing => None,
            _ if self.settings.is_err() => Some("settings"),
            Needs::SettingsAndGit if self.git.is_err() => Some("git"),
            _ => None,
        }
    }
}

/// Checks the vault at `root`, and the hosts' settings in `project`.
pub fn examine(root: &Path, project: PathBuf, here: &Path, clock: &Clock) -> Vec<DoctorCheck> {
    let vault = Vault::read_leniently(root, Arc::new(Disk::new(root)));
    let context = DoctorContext {
        settings: Vault::settings_only(root).and(Config::read(&*vault.source).map(drop)),
        git: git::version(),
        store: Store::of(&vault),
        project,
        here,
        vault,
        clock,
    };
    let check = |(name, needs, test): (&'static str, Needs, Test)| {
        let diagnosis = match context.lacks(needs) {
            Some(first) => Severity::Skipped.because(format!("`{first}` must be fixed first")),
            None => test(&context).unwrap_or_else(Diagnosis::of_error),
        };
        DoctorCheck { name, diagnosis }
    };
    CHECKS.map(check).into()
}

/// Checks only the hosts' settings for all projects.
pub fn examine_user() -> Vec<DoctorCheck> {
    let checks = [
        ("host-hooks", hosts::hooks(None)),
        ("mcp", hosts::servers(None)),
    ];
    checks
        .map(|(name, diagnosis)| DoctorCheck { name, diagnosis })
        .into()
}

/// The first few of `names`.
fn listed(names: &[String]) -> String {
    const SHOWN: usize = 5;
    match names.split_at_checked(SHOWN) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
