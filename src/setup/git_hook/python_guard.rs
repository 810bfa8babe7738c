//! Finds the Python guard that memvet succeeds in a pre-commit hook, and replaces it.

use std::fs;

use super::folder::Hooks;
use super::{HOOK, REPLACED, install};
use crate::error::Result;
use crate::git::Repo;
use crate::setup::hook_script::{self as script, ASIDE, RELAY};
use crate::setup::{Step, StepState};

const STEP: &str = "python-guard";
const NAME: &str = "memory_guard";

/// As [`install`], but a hook that is only the Python guard stops running.
pub fn install_in_place_of_python_guard(repo: &Repo) -> Result<Vec<Step>> {
    let hooks = Hooks::of(repo)?;
    let mut steps = Vec::new();
    if hooks.why_shared().is_none() && runs(&hooks) && runs_alone(&hooks) && !hooks.has(REPLACED) {
        hooks.take_out(HOOK)?;
        hooks.rename(HOOK, REPLACED)?;
        let detail = format!("it no longer runs, and is kept as {}", hooks.show(REPLACED));
        steps.push(Step::new(STEP, StepState::Removed, detail));
    }
    steps.extend(install(repo)?);
    Ok(steps)
}

pub fn offer_replacement(hooks: &Hooks) -> Option<Step> {
    let next_step = if runs_alone(hooks) {
        "run `memvet setup --git-hook --replace-python-guard`".to_owned()
    } else {
        format!("delete its line from {}", hooks.show(earlier_hook(hooks)))
    };
    let detail = format!(
        "{NAME}.py still runs too, and refuses some edits that memvet asks for; \
        to replace it, {next_step}"
    );
    runs(hooks).then(|| Step::new(STEP, StepState::Skipped, detail))
}

/// The name of the hook that runs before the guard.
fn earlier_hook(hooks: &Hooks) -> &'static str {
    let is_relay = hooks.without_guard(HOOK).is_some_and(|rest| rest == RELAY);
    if is_relay { ASIDE } else { HOOK }
}

fn runs(hooks: &Hooks) -> bool {
    let name = earlier_hook(hooks);
    let target = fs::read_link(hooks.folder.join(name)).unwrap_or_default();
    let text = hooks.text(name);
    target.to_string_lossy().contains(NAME)
        || script::commands(&text).any(|line| line.contains(NAME))
        || (!script::is_shell(&text) && text.contains(NAME))
}

/// Whether a hook that runs the Python guard does nothing else.
fn runs_alone(hooks: &Hooks) -> bool {
    let name = earlier_hook(hooks);
    let text = hooks.without_guard(name).unwrap_or(hooks.text(name));
    let is_framing = |line: &str| ["set ", "cd ", "exit"].iter().any(|w| line.starts_with(w));
    let starts_it = |line: &str| line.contains(NAME) && !line.contains("&&") && !line.contains(';');
    !script::is_shell(&text) || script::commands(&text).all(|l| is_framing(l) || starts_it(l))
}
