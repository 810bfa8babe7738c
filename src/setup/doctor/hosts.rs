//! The hosts' hooks and servers: whether they are there, name a program that is, and will be loaded.

use std::path::Path;

use super::installed::exists;
use super::{Diagnosis, Severity, plugins, trust};
use crate::hosts::{Component, Format, HOSTS, Host};
use crate::setup::binary;
use crate::setup::git_hook::is_executable;
use crate::setup::hosts::json::HAS_COMMENTS;
use crate::setup::hosts::launch::Launch;
use crate::setup::hosts::scope::Scope;
use crate::setup::hosts::target::Target;
use crate::vault::locate;

/// The settings with which Claude Code and Gemini CLI turn off every hook.
const ALL_OFF: [(&str, bool); 2] = [("/disableAllHooks", true), ("/hooksConfig/enabled", false)];

/// Where a host would be started.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub project: &'a Path,
    pub folder: &'a Path,
    pub vault: &'a Path,
}

/// With no `start`, only the user's settings count.
pub fn hooks(start: Option<Start>) -> Diagnosis {
    let none = Severity::Info
        .because("no host's settings have memvet's hooks")
        .fix("run `memvet setup --user`, or `memvet setup --host claude` for one project");
    of_all_hosts(start, Component::Hooks).unwrap_or(none)
}

pub fn servers(start: Option<Start>) -> Diagnosis {
    let none = Severity::Skipped.because("no host's settings name memvet's server");
    of_all_hosts(start, Component::Server).unwrap_or(none)
}

/// As bad as the worst, with a line for each.
fn of_all_hosts(start: Option<Start>, part: Component) -> Option<Diagnosis> {
    let scopes = [
        start.map(|it| Scope::project(it.project)),
        Scope::user().ok(),
    ];
    let of = |host| {
        let targets = scopes
            .iter()
            .flatten()
            .flat_map(|it| it.targets_of(host, part));
        let targets = Vec::from_iter(targets.flat_map(with_sibling));
        of_host(host, part, &targets, start).or_else(|| plugins::of(host, &scopes, start))
    };
    HOSTS.iter().filter_map(of).reduce(|a, b| Diagnosis {
        status: a.status.max(b.status),
        detail: format!("{}\n{}", a.detail, b.detail),
        remediation: [a.remediation, b.remediation]
            .into_iter()
            .flatten()
            .reduce(|a, b| format!("{a}\n{b}")),
    })
}

/// A host may read a second file beside the one that `setup` writes.
fn with_sibling(target: Target) -> Vec<Target> {
    let extension = match target.format {
        Format::HookLists(_) if !target.scope.is_users => "local.json",
        Format::Servers(..) if target.host.name == "opencode" => "jsonc",
        _ => return vec![target],
    };
    let path = target.path.with_extension(extension);
    vec![target.clone(), Target { path, ..target }]
}

fn run_setup(host: &Host, part: Component, is_users: bool) -> String {
    let flag = match part {
        _ if is_users => " --user",
        Component::Server => " --mcp",
        _ => "",
    };
    format!("run `memvet setup --host {}{flag}`", host.name)
}

/// `None` if this host does not use memvet.
fn of_host(
    host: &Host,
    part: Component,
    targets: &[Target],
    start: Option<Start>,
) -> Option<Diagnosis> {
    let (mut found, mut used) = (Vec::new(), Vec::new());
    for target in targets {
        match entries(target) {
            Ok(entries) => {
                used.extend((!entries.is_empty()).then_some(target));
                found.extend(entries);
            }
            Err(fault) => return Some(fault),
        }
    }
    let is_users = used.last()?.scope.is_users;
    let (title, mut note) = (host.title, if is_users { ", in every project" } else { "" });
    if part == Component::Hooks {
        let fault = targets.iter().find_map(turned_off);
        let fault = fault.or_else(|| lacking(host, &found, is_users));
        if let Some(fault) = fault.or_else(|| out_of_reach(host, &found, &used, start?)) {
            return Some(fault);
        } else if !host.looks_upward && !is_users {
            note = ", if it is started at the project's top";
        }
    }
    // One set-up that the host loads is enough.
    let obstacles = used
        .iter()
        .map(|it| trust::of(it, start.map(|it| it.project)));
    let obstacle = obstacles.reduce(|a, b| a.and(b)).flatten();
    Some(obstacle.unwrap_or_else(|| Severity::Ok.because(format!("set up for {title}{note}"))))
}

/// The commands in `target` that start memvet, each with its event, if all of them can run.
fn entries(target: &Target) -> Result<Vec<(String, Launch)>, Diagnosis> {
    let (shown, text) = (target.shown(), target.text());
    let found = match target.find(&text) {
        Ok(found) => found,
        Err(_) if !text.contains("memvet") => Vec::new(),
        // Some hosts allow them.
        Err(cause) if cause == HAS_COMMENTS => {
            return Err(
                Severity::Info.because(format!("{shown} has comments, and was not checked"))
            );
        }
        Err(cause) => {
            let detail = format!("{shown} names memvet, but {cause}");
            return Err(Severity::Fail.because(detail).fix(format!("fix {shown}")));
        }
    };
    let detail = match found.iter().find_map(|it| missing_from(&it.1, target)) {
        Some(missing) => format!("{shown} names {missing}, which is missing"),
        None if target.format == Format::Script
            && !found.is_empty()
            && !is_executable(&target.path) =>
        {
            format!("{shown} is not executable")
        }
        None => return Ok(found),
    };
    let Target { scope, host, .. } = target;
    let is_setups = scope.targets(host).any(|it| it.path == target.path)
        && target.without(&text).is_ok_and(|rest| rest != text);
    Err(Severity::Fail.because(detail).fix(if is_setups {
        run_setup(host, target.format.component(), scope.is_users)
    } else {
        format!("correct that in {shown}")
    }))
}

fn lacking(host: &Host, hooks: &[(String, Launch)], is_users: bool) -> Option<Diagnosis> {
    let events = host.events.iter().map(|it| it.1.to_owned());
    let lacking = events.filter(|event| hooks.iter().all(|it| it.0 != *event));
    let lacking = lacking.reduce(|all, one| all + ", " + &one)?;
    let detail = format!("{} has no hook for {lacking}", host.title);
    let step = run_setup(host, Component::Hooks, is_users);
    Some(Severity::Warn.because(detail).fix(step))
}

/// A project's hooks may not be loaded in a subfolder, and a user's do not look for a vault in one.
fn out_of_reach(
    host: &Host,
    hooks: &[(String, Launch)],
    files: &[&Target],
    start: Start,
) -> Option<Diagnosis> {
    let is_below = |folder: &Path| folder != start.project && folder.starts_with(start.project);
    let (title, project) = (host.title, start.project.display());
    let all_are = |users: bool| files.iter().all(|it| it.scope.is_users == users);
    let run_setup = |is_users| run_setup(host, Component::Hooks, is_users);
    if all_are(false) && !host.looks_upward && is_below(start.folder) {
        let detail = format!("started in this subfolder, {title} loads no hook of the project's");
        let step = format!("start it in {project}, or {}", run_setup(true));
        return Some(Severity::Warn.because(detail).fix(step));
    }
    let is_missed = all_are(true)
        && !host.is_user_only()
        && is_below(start.vault)
        && locate::enclosing(start.vault).is_some_and(|it| it == start.vault)
        && hooks.iter().all(|it| it.1.vault().is_none());
    let detail =
        format!("started in {project}, {title} does not guard the vault in this subfolder");
    is_missed.then(|| Severity::Warn.because(detail).fix(run_setup(false)))
}

fn turned_off(target: &Target) -> Option<Diagnosis> {
    let settings = target.settings().ok()?;
    let is_set = |(key, off): &&(&str, bool)| settings.pointer(key).is_some_and(|it| it == off);
    let key = ALL_OFF.iter().find(is_set)?.0[1..].replace('/', ".");
    let (shown, title) = (target.shown(), target.host.title);
    let detail = format!("{shown} sets `{key}`, so {title} runs no hook");
    Some((Severity::Warn.because(detail)).fix(format!("remove that key from {shown}")))
}

/// The program or the vault, if it is not there.
fn missing_from<'a>(launch: &'a Launch, target: &Target) -> Option<&'a str> {
    let scope = target.scope;
    let is_kept = launch.searches_kept && binary::kept().is_ok_and(|it| it.exists());
    if !is_kept && !exists(&launch.program) {
        return Some(&launch.program);
    }
    // A host makes the folder of its own memory when it first needs it.
    let own = scope.shared_memory(target.host);
    // Only the host can fill in a placeholder, and a user's relative name counts from any project.
    let is_known = |name: &&str| {
        !name.contains('$')
            && *name != "auto"
            && own.as_deref() != Some(name)
            && (!scope.is_users || locate::expanded(name.as_ref()).is_absolute())
    };
    let is_gone = |name: &&str| locate::from_project(&scope.root, name.as_ref()).is_none();
    launch.vault().filter(is_known).filter(is_gone)
}
