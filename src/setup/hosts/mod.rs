//! Installs memvet into an agent's host: hooks, the MCP server and a skill, for a project or a user.

pub mod hooks;
pub mod json;
pub mod launch;
mod proof;
mod receipt;
pub mod scope;
mod server;
mod settings_file;
mod signed;
pub mod skill;
pub mod target;
mod toml;
mod yaml;

use super::{Step, StepState, binary};
use crate::error::Result;
use crate::hosts::{Component, Format, Host};
use crate::vault::locate::host_memory::home_of;
use scope::Scope;
use target::Target;

/// The name of a component's steps, and what people call it.
fn names(component: Component) -> (&'static str, &'static str) {
    match component {
        Component::Hooks => ("hooks", "hooks"),
        Component::Server => ("mcp", "MCP server"),
        Component::Skill => ("skill", "skill"),
    }
}

/// Whether this user has `host`.
pub fn is_installed(host: &Host) -> bool {
    let (home, folder) = host.home;
    home_of(home).join(folder).is_dir() || binary::is_on_path(host.name)
}

pub fn install(scope: &Scope, host: &'static Host, component: Component) -> Result<Vec<Step>> {
    let (name, what) = names(component);
    let targets = Vec::from_iter(scope.targets_of(host, component));
    let Some(first) = targets.first() else {
        let detail = format!(
            "{} takes no {what} from a project: run `memvet setup --user --host {}`",
            host.title, host.name
        );
        return Ok(vec![Step::new(name, StepState::Skipped, detail)]);
    };
    let launch = scope.launch(host, first.format)?;
    let mut steps = Vec::from_iter(targets.iter().map(|target| {
        let (old, new) = match target.change(|text| target.with(text, &launch)) {
            Ok(texts) => texts,
            Err(cause) => return left_alone(target, &cause),
        };
        if target.without(&new).is_ok_and(|rest| rest == new) {
            return step(
                target,
                StepState::Skipped,
                &not_memvets(target, &launch.line()),
            );
        }
        let state = match old {
            None => StepState::Created,
            Some(old) if old == new => StepState::Already,
            Some(_) => StepState::Updated,
        };
        step(target, state, "")
    }));
    let is_untouched = |step: &Step| matches!(step.state, StepState::Failed | StepState::Skipped);
    if steps.iter().all(is_untouched) {
        return Ok(steps);
    }
    let proof = match component {
        Component::Hooks => proof::hook(&launch, host, &scope.root),
        Component::Server => proof::server(&launch, &scope.root),
        Component::Skill => return Ok(steps),
    };
    let failed = |cause| (StepState::Failed, format!("`{}`: {cause}", launch.line()));
    let (state, mut detail) = proof.map_or_else(failed, |said| (StepState::Verified, said));
    if component == Component::Hooks && !scope.is_users && !host.looks_upward {
        detail += &format!(
            "\n         {} loads it only when started in this folder; `--user` covers subfolders too",
            host.title
        );
    }
    steps.push(Step::new(name, state, detail));
    let consent = host.consent.filter(|_| component == Component::Hooks);
    steps.extend(consent.map(|what| Step::new("trust", StepState::Skipped, what)));
    Ok(steps)
}

/// Has a step only for what was there.
pub fn remove(scope: &Scope, host: &'static Host, component: Component) -> Vec<Step> {
    let from = |target: Target| {
        // A broken file that memvet never touched is no reason to fail.
        let is_touched = target.text().contains("memvet");
        let edit = |text: &str| match target.without(text) {
            Err(_) if !is_touched => Ok(text.to_owned()),
            edited => edited,
        };
        match target.change(edit) {
            Ok((old, new)) => (old? != new).then(|| step(&target, StepState::Removed, "")),
            Err(cause) => is_touched.then(|| left_alone(&target, &cause)),
        }
    };
    scope.targets_of(host, component).filter_map(from).collect()
}

/// What [`install`] would write to.
pub fn plan(scope: &Scope, host: &'static Host) -> Vec<Step> {
    let planned = |target| step(&target, StepState::Planned, "");
    scope.targets(host).map(planned).collect()
}

fn not_memvets(target: &Target, line: &str) -> String {
    let note = ": you wrote or edited that, so it is left as it is";
    match target.format {
        Format::Script => format!("{note}; it should pass its input to `{line}`"),
        _ => note.to_owned(),
    }
}

fn step(target: &Target, state: StepState, note: &str) -> Step {
    let (name, what) = names(target.format.component());
    let detail = format!("{}'s {what} in {}{note}", target.host.title, target.shown());
    Step::new(name, state, detail)
}

fn left_alone(target: &Target, cause: &str) -> Step {
    let file = target.shown();
    let detail = format!("{file} is left alone: {cause}; fix that, then run this again");
    Step::new(
        names(target.format.component()).0,
        StepState::Failed,
        detail,
    )
}
