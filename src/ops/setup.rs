//! `setup`: installs memvet into git, and takes it out again.

use std::sync::Arc;

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::human_required;
use super::screen::{Screen, Style};
use super::{About, Access, Context, Group, Operation};
use crate::error::{Code, Error, Exit, Result};
use crate::git::Repo;
use crate::setup::{State, Step, git_hook, merge_driver};
use crate::vault::{Disk, Vault};

/// Install the guard as a git hook, or take it out
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// Run `memvet guard` before each commit, beside any hook that is there, and merge by entry
    #[arg(long)]
    git_hook: bool,
    /// With --git-hook: stop running a hook that is only memory_guard.py
    #[arg(long, requires = "git_hook", conflicts_with = "remove")]
    replace_python_guard: bool,
    /// Take it out, and give back what was there
    #[arg(long)]
    remove: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct SetUp {
    steps: Vec<Step>,
}

impl Operation for Setup {
    const ABOUT: About = About {
        name: "setup",
        group: Group::Guard,
        access: Access::Write,
        example: "--git-hook",
    };
    type Output = SetUp;

    fn run(&self, context: &Context) -> Result<SetUp> {
        let removal = match (self.remove, self.replace_python_guard) {
            (true, _) => Some("setup --git-hook --remove"),
            (_, true) => Some("setup --git-hook --replace-python-guard"),
            _ => None,
        };
        if let Some(command) = removal.filter(|_| !context.caller.is_present_human()) {
            return Err(human_required(command, context));
        }
        if !self.git_hook && !self.remove {
            let hint = "`memvet setup --git-hook` guards every commit";
            return Err(Error::new(Code::InvalidArgs, "say what to set up", hint));
        }
        let root = context.root(None)?;
        let repo = Repo::around(&root)?.ok_or_else(|| {
            Error::new(
                Code::GitError,
                "this is not a git repository, so it has no hooks",
                "run `git init` first, or use `memvet snapshot` and `memvet guard --worktree`",
            )
        })?;
        let mut steps = match (self.remove, self.replace_python_guard) {
            (true, _) => git_hook::remove(&repo),
            (_, true) => git_hook::install_in_place_of_python_guard(&repo),
            _ => git_hook::install(&repo),
        }?;
        let vault = Vault::read_leniently(&root, Arc::new(Disk::new(&root)));
        steps.extend(match self.remove {
            true => merge_driver::remove(&repo)?,
            false => Some(merge_driver::install(&repo, &vault)?),
        });
        Ok(SetUp { steps })
    }

    fn text(&self, output: &SetUp, screen: &mut Screen) {
        show_steps(&output.steps, screen);
    }

    fn exit(output: &SetUp) -> Exit {
        exit_of(&output.steps)
    }
}

pub fn exit_of(steps: &[Step]) -> Exit {
    match steps.iter().any(|step| step.state == State::Failed) {
        true => Exit::Refused,
        false => Exit::Done,
    }
}

pub fn show_steps(steps: &[Step], screen: &mut Screen) {
    for Step { state, detail, .. } in steps {
        let style = match state {
            State::Failed => Style::Bad,
            State::Planned => Style::Note,
            State::Skipped => Style::Warning,
            _ => Style::Good,
        };
        let word = format!("{state:?}").to_lowercase();
        screen.put(style, format!("{word:9}")).lines(detail);
    }
}
