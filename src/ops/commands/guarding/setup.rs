//! `setup`: installs memvet into git and into agents' hosts, and takes it out again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::PossibleValuesParser;

use crate::git::Repo;
use crate::hosts::{Component, HOSTS, Host};
use crate::memory::write::append;
use crate::ops::Prompts;
use crate::ops::operation::human_required;
use crate::ops::prelude::*;
use crate::setup::hosts::scope::Scope;
use crate::setup::hosts::skill::Abilities;
use crate::setup::{Step, StepState, git_hook, hosts, merge_driver, obsidian};
use crate::vault::profile::ProfileName;
use crate::vault::{Disk, Vault, locate};

/// Install memvet into git, an agent's host or Obsidian, or take it out
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Setup {
    /// Run `memvet guard` before each commit, beside any hook that is there, and merge by entry
    #[arg(long)]
    git_hook: bool,
    /// With --git-hook: stop running a hook that is only memory_guard.py
    #[arg(long, requires = "git_hook", conflicts_with = "remove")]
    replace_python_guard: bool,
    /// Add hooks and a skill to this host's settings in the project; may be repeated
    #[arg(long, value_parser = PossibleValuesParser::new(host_names()))]
    host: Vec<String>,
    /// Add hooks, skill and server for all your projects; with no --host, to the hosts that it finds
    #[arg(long, conflicts_with_all = ["git_hook", "project"])]
    user: bool,
    /// Add the MCP server too; with no --host, add only that, for Claude Code
    #[arg(long)]
    mcp: bool,
    /// Add the plugin that shows the review page in Obsidian
    #[arg(long, conflicts_with = "user")]
    obsidian: bool,
    /// The folder that the host is started in, if that is not the vault or its repository
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Take out what is named, or else everything, and give back what was there
    #[arg(long)]
    remove: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct SetUp {
    steps: Vec<Step>,
}

impl Operation for Setup {
    const NAME: &str = "setup";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "--git-hook --host claude --mcp";
    const NEEDS: Option<Right> = Some(Right::UseMachine);
    type Output = SetUp;

    fn run(&self, context: &Context) -> Result<SetUp> {
        if (self.remove || self.replace_python_guard) && !context.caller.may(Right::Approve) {
            return Err(human_required(&self.command(), &context.caller));
        }
        let is_bare =
            !self.git_hook && !self.obsidian && !self.mcp && !self.user && self.host.is_empty();
        if is_bare && !self.remove {
            let hint = "`memvet setup --git-hook` guards every commit, and \
                        `memvet setup --user` every session of your agents";
            return Err(Error::usage("say what to set up", hint));
        }
        let (hosts, mut steps) = (self.hosts()?, Vec::new());
        if self.user && self.host.is_empty() && !self.remove {
            let user = Scope::user()?;
            let planned = Vec::from_iter(hosts.iter().flat_map(|it| hosts::plan(&user, it)));
            let ask = |prompts: &dyn Prompts| prompts.confirm(&|it| show_steps(&planned, it));
            if !context.confirmed && !context.prompts.map_or(Ok(false), ask)? {
                return Ok(SetUp { steps: planned });
            }
        }
        if self.git_hook || is_bare {
            let here = context.own_root.clone()?;
            if self.git_hook || locate::repository_root(&here).is_some() {
                steps.extend(self.in_git(&here)?);
            }
        }
        if self.obsidian && !self.remove {
            steps.push(obsidian::install(&context.root()?)?);
        } else if self.obsidian {
            steps.extend(obsidian::remove(&context.root()?)?);
        } else if is_bare {
            steps.extend(obsidian::remove(&context.own_root.clone()?)?);
        }
        for host in hosts {
            // What a project's removal does not name stays, as other projects rely on it.
            let scope = if self.user || (host.is_user_only() && !self.host.is_empty()) {
                user(host, context)?
            } else {
                project(self.project.as_deref(), context)?.0
            };
            for part in self.parts() {
                if self.remove {
                    steps.extend(hosts::remove(&scope, host, part))
                } else {
                    steps.extend(hosts::install(&scope, host, part)?)
                }
            }
        }
        if steps.is_empty() {
            let detail = "memvet has nothing to take out here";
            steps.push(Step::new("hooks", StepState::Already, detail));
        }
        Ok(SetUp { steps })
    }

    fn text(&self, output: &SetUp, screen: &mut Screen) {
        show_steps(&output.steps, screen);
        if output.steps.iter().any(|it| it.state == StepState::Planned) {
            let hint = "to go ahead, add `--yes`; or choose among them with `--host`";
            screen.lines("Nothing was changed.").help("", hint);
        }
    }

    fn exit(output: &SetUp) -> Exit {
        exit_of(&output.steps)
    }
}

impl Setup {
    /// As a person would type it.
    fn command(&self) -> String {
        let hosts = String::from_iter(self.host.iter().map(|host| format!(" --host {host}")));
        let flags = [
            (self.user, " --user"),
            (self.git_hook, " --git-hook"),
            (self.replace_python_guard, " --replace-python-guard"),
            (self.mcp, " --mcp"),
            (self.obsidian, " --obsidian"),
            (self.remove, " --remove"),
        ];
        let flags = flags.iter().filter(|flag| flag.0).map(|flag| flag.1);
        format!("setup{hosts}{}", String::from_iter(flags))
    }

    /// Those that are named. With none, `--remove` is for all, `--user` for those that are
    /// installed, and `--mcp` for Claude Code.
    fn hosts(&self) -> Result<Vec<&'static Host>> {
        if let Some(name) = self.host.iter().find(|name| Host::named(name).is_none()) {
            let hint = format!("the hosts are {}", host_names().join(", "));
            return Err(Error::usage(format!("no host is named `{name}`"), hint));
        }
        let is_meant = |host: &&Host| match self.host.as_slice() {
            [] if self.remove => self.mcp || !(self.git_hook || self.obsidian),
            [] if self.user => hosts::is_installed(host),
            [] => self.mcp && host.name == "claude",
            named => named.iter().any(|name| name == host.name),
        };
        let meant = Vec::from_iter(HOSTS.iter().filter(is_meant));
        if self.user && meant.is_empty() {
            let hint = format!("name one with `--host`: {}", host_names().join(", "));
            return Err(Error::usage("no agent host was found for this user", hint));
        }
        Ok(meant)
    }

    fn parts(&self) -> impl Iterator<Item = Component> {
        let only_server = self.mcp && self.host.is_empty() && (self.remove || !self.user);
        let all = [Component::Hooks, Component::Server, Component::Skill];
        all.into_iter().filter(move |part| match part {
            Component::Server => self.mcp || self.remove || self.user,
            Component::Hooks | Component::Skill => !only_server,
        })
    }

    fn in_git(&self, root: &Path) -> Result<Vec<Step>> {
        let repo = Repo::around(root)?.ok_or_else(|| {
            let message = "this is not a git repository, so it has no hooks";
            let hint =
                "run `git init` first, or use `memvet snapshot` and `memvet guard --worktree`";
            Error::new(Code::GitError, message, hint)
        })?;
        let mut steps = match (self.remove, self.replace_python_guard) {
            (true, _) => git_hook::remove(&repo),
            (_, true) => git_hook::install_in_place_of_python_guard(&repo),
            _ => git_hook::install(&repo),
        }?;
        let vault = Vault::read_leniently(root, Arc::new(Disk::new(root)));
        steps.extend(if self.remove {
            merge_driver::remove(&repo)?
        } else {
            Some(merge_driver::install(&repo, &vault)?)
        });
        Ok(steps)
    }
}

fn host_names() -> Vec<&'static str> {
    HOSTS.iter().map(|host| host.name).collect()
}

/// The user's settings. A vault that is named there is the memory of every project.
fn user(host: &'static Host, context: &Context) -> Result<Scope> {
    let scope = Scope::user()?;
    let vault = match &context.named_vault {
        None => scope.vault_of_hooks(host),
        Some(name) if name == Path::new("auto") => Some(name.clone()),
        Some(_) => Some(context.own_root.clone()?),
    };
    Ok(Scope { vault, ..scope })
}

/// The settings of the `named` folder, else of the vault's own; and the vault.
pub fn project(named: Option<&Path>, context: &Context) -> Result<(Scope, PathBuf)> {
    let vault = context.own_root.clone()?;
    let root = match named {
        Some(folder) => {
            locate::locate(Some(&locate::named(folder, &context.here)?), &context.here)?
        }
        // A host's own memory lies far from the project that it is about.
        None if context.named_vault.as_deref() == Some(Path::new("auto")) => {
            Scope::project_root(&context.here)
        }
        None => Scope::project_root(&vault),
    };
    // With no vault here and none named, the one that the project was set up for is meant.
    let is_guess = context.named_vault.is_none() && locate::enclosing(&vault).is_none();
    let mut scope = Scope::project(&root);
    let installed = is_guess.then(|| scope.installed_vault()).flatten();
    // memvet finds a host's memory by itself.
    let is_adopted = installed.is_none() && named.is_none() && context.adopted().is_some();
    let vault = installed.map_or_else(|| context.root(), Ok)?;
    scope.vault = (vault != root && !is_adopted).then(|| vault.clone());
    scope.abilities = Some(abilities(&vault, context));
    Ok((scope, vault))
}

fn abilities(root: &Path, context: &Context) -> Abilities {
    let vault = Vault::read_leniently(root, Arc::new(Disk::new(root)));
    Abilities {
        add: match vault.layout.profile.name {
            ProfileName::Codex => false,
            profile => profile != ProfileName::Notes || !vault.layout.chosen,
        },
        daily: vault.layout.main.is_some()
            && append::to_daily(&vault, "Text.", &context.clock).is_ok(),
        ledger: locate::is_initialised(root),
    }
}

pub fn exit_of(steps: &[Step]) -> Exit {
    Exit::refused_if(steps.iter().any(|step| step.state == StepState::Failed))
}

pub fn show_steps(steps: &[Step], screen: &mut Screen) {
    // Hooks and a server may share a file, and so a failure.
    for same in steps.chunk_by(|a, b| a.detail == b.detail) {
        let Step { state, detail, .. } = &same[0];
        let style = match state {
            StepState::Failed => Style::Bad,
            StepState::Planned => Style::Note,
            StepState::Skipped => Style::Warning,
            _ => Style::Good,
        };
        let word = format!("{state:?}").to_lowercase();
        screen.put(style, format!("{word:9}")).lines(detail);
    }
}
