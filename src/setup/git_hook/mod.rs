//! Installs the guard as a repository's pre-commit hook, beside whatever hook is there.
//! There is no pre-merge-commit hook: git runs that before it records the other parent, so the
//! guard would judge the other branch's approved removals again.

mod folder;
mod python_guard;

use std::fs;

use super::hook_managers::Manager;
use super::hook_script::{self as script, ASIDE, EMPTY, RELAY};
use super::{Step, StepState, binary};
use crate::error::{Error, Result};
use crate::git::Repo;
use folder::Hooks;
pub use folder::is_executable;
pub use python_guard::install_in_place_of_python_guard;

const STEP: &str = "git-hook";
const HOOK: &str = "pre-commit";
/// Where the pre-commit framework moves a hook that it finds. It still runs it.
const LEGACY: &str = "pre-commit.legacy";
/// The name of a Python guard that no longer runs.
const REPLACED: &str = "pre-commit.replaced-by-memvet";

pub fn install(repo: &Repo) -> Result<Vec<Step>> {
    let hooks = Hooks::of(repo)?;
    let failed = |detail| Step::new(STEP, StepState::Failed, detail);
    if let Some(step) = hooks.managed().or_else(|| hooks.why_shared().map(failed)) {
        return Ok(vec![step]);
    }
    let placed = hooks.place()?;
    if placed.state == StepState::Failed {
        return Ok(vec![placed]);
    }
    let mut steps = vec![placed, hooks.verify()];
    steps.extend(python_guard::offer_replacement(&hooks));
    Ok(steps)
}

/// Gives back what was there before [`install`].
pub fn remove(repo: &Repo) -> Result<Vec<Step>> {
    let hooks = Hooks::of(repo)?;
    let mut steps = Vec::new();
    for name in [HOOK, LEGACY] {
        if hooks.why_shared().is_none() && hooks.take_out(name)? {
            let detail = if hooks.has(name) {
                format!("{} is as it was without memvet", hooks.show(name))
            } else {
                hooks.show(name)
            };
            steps.push(Step::new(STEP, StepState::Removed, detail));
        }
    }
    if let Some((file, true)) = hooks.manager().map(|manager| manager.settings(hooks.top)) {
        let detail = format!("take `memvet guard` out of {file} yourself");
        steps.push(Step::new(STEP, StepState::Skipped, detail));
    }
    if steps.is_empty() {
        let detail = "memvet has no git hook here";
        steps.push(Step::new(STEP, StepState::Already, detail));
    }
    Ok(steps)
}

/// Whether the guard runs before a commit.
pub enum Presence {
    Absent,
    /// The hook is there, and git does not run it.
    Off,
    /// By this program.
    Runs(String),
}

pub fn presence(repo: &Repo) -> Result<Presence> {
    let hooks = Hooks::of(repo)?;
    let is_managed = hooks.manager().is_some_and(|m| m.settings(hooks.top).1);
    let legacy = || hooks.manager().and(script::program(&hooks.text(LEGACY)));
    let program = script::program(&hooks.text(HOOK)).or_else(legacy);
    Ok(match program {
        // The manager may bring a memvet of its own.
        _ if is_managed => Presence::Runs(String::new()),
        None => Presence::Absent,
        Some(_) if !is_executable(&hooks.folder.join(HOOK)) => Presence::Off,
        Some(program) => Presence::Runs(program),
    })
}

impl Hooks<'_> {
    fn manager(&self) -> Option<&'static Manager> {
        Manager::of(&self.folder, &self.text(HOOK))
    }

    fn managed(&self) -> Option<Step> {
        let manager = self.manager()?;
        let name = manager.name;
        let (file, guards) = match self.without_guard(LEGACY) {
            Some(_) => (LEGACY, true),
            None => manager.settings(self.top),
        };
        Some(if guards {
            let detail = format!("{name} runs the guard, from {file}");
            Step::new(STEP, StepState::Already, detail)
        } else {
            let lines = manager.addition;
            let detail = format!("{name} owns the hooks here; add this to {file}:\n{lines}");
            Step::new(STEP, StepState::Skipped, detail)
        })
    }

    fn place(&self) -> Result<Step> {
        let binary = binary::lasting()?;
        let (path, shown) = (self.folder.join(HOOK), self.show(HOOK));
        let step = |state, detail: String| Ok(Step::new(STEP, state, detail));
        if let Some(rest) = self.without_guard(HOOK) {
            let wanted = script::with_guard(&rest, &binary);
            if wanted == self.text(HOOK) && is_executable(&path) {
                return step(StepState::Already, format!("{shown} runs the guard"));
            }
            self.write(HOOK, &wanted)?;
            return step(StepState::Updated, format!("{shown} runs this memvet"));
        }
        if !self.has(HOOK) {
            self.write(HOOK, &script::with_guard(EMPTY, &binary))?;
            return step(StepState::Created, format!("{shown} runs the guard"));
        }
        let runs = is_executable(&path);
        if let Some(hook) = self.editable(HOOK).filter(|h| runs && script::is_shell(h)) {
            self.write(HOOK, &script::with_guard(&hook, &binary))?;
            let detail = format!("{shown} does what it did, and then runs the guard");
            return step(StepState::Updated, detail);
        }
        if let Some(obstacle) = self.why_not_set_aside(runs) {
            let detail = format!("{obstacle}; make {shown} run `memvet guard` yourself");
            return step(StepState::Failed, detail);
        }
        self.rename(HOOK, ASIDE)?;
        self.write(HOOK, &script::with_guard(RELAY, &binary))
            .inspect_err(|_| drop(self.rename(ASIDE, HOOK)))?;
        let effect = if runs { "runs first" } else { "stays off" };
        let detail = format!("{shown} runs the guard; the old hook is now {ASIDE}, and {effect}");
        step(StepState::Created, detail)
    }

    fn why_not_set_aside(&self, runs: bool) -> Option<String> {
        if self.has(ASIDE) {
            return Some(format!("{} is in the way", self.show(ASIDE)));
        }
        (runs && script::needs_its_name(&self.text(HOOK)))
            .then(|| "the hook that is there would not work under another name".to_owned())
    }

    fn verify(&self) -> Step {
        let problem = match self.repo.run_hook(&self.folder.join(HOOK), script::VERIFY) {
            Err(error) => error.to_string(),
            Ok(output) => {
                let reply: serde_json::Value =
                    serde_json::from_slice(&output.stdout).unwrap_or_default();
                if let Some(allowed) = reply["data"]["allowed"].as_bool() {
                    let verdict = if allowed { "allows" } else { "would refuse" };
                    let detail = format!("ran the hook: the guard {verdict} what is staged now");
                    return Step::new(STEP, StepState::Verified, detail);
                }
                let errors = String::from_utf8_lossy(&output.stderr);
                let message = reply["error"]["message"].as_str();
                message.unwrap_or(errors.trim()).to_owned()
            }
        };
        let detail = format!("the hook gave no verdict, so commits may fail: {problem}");
        Step::new(STEP, StepState::Failed, detail)
    }

    /// Takes memvet's lines out of the hook `name`. Says whether it had any.
    fn take_out(&self, name: &str) -> Result<bool> {
        let Some(rest) = self.without_guard(name) else {
            return Ok(false);
        };
        match rest.as_str() {
            RELAY if self.has(ASIDE) => self.rename(ASIDE, name)?,
            EMPTY if self.has(REPLACED) => self.rename(REPLACED, name)?,
            RELAY | EMPTY => fs::remove_file(self.folder.join(name))
                .map_err(|cause| Error::io(format!("remove {}", self.show(name)), cause))?,
            _ => self.write(name, &rest)?,
        }
        Ok(true)
    }
}
