//! The hosts' hooks and servers: whether they are there, name a program that is, and will be loaded.

use std::collections::BTreeSet;
use std::path::Path;

use super::installed::exists;
use super::{Diagnosis, Severity, plugins, trust};
use crate::hosts::{Component, Format, HOSTS, Host, OwnMemory};
use crate::setup::binary;
use crate::setup::hosts::launch::Launch;
use crate::setup::hosts::scope::Scope;
use crate::setup::hosts::target::Target;
use crate::vault::locate::{self, homes};

/// The settings with which Claude Code and Gemini CLI turn off every hook.
const ALL_OFF: [(&str, bool); 2] = [("/disableAllHooks", true), ("/hooksConfig/enabled", false)];

/// Where a host would be started.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub project: &'a Path,
    pub folder: &'a Path,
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
        let targets = Vec::from_iter(targets.flat_map(with_local));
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

/// Hooks add up from a project's file and its `.local.json`.
fn with_local(target: Target) -> Vec<Target> {
    if target.scope.is_users || !matches!(target.format, Format::HookLists(_)) {
        return vec![target];
    }
    let path = target.path.with_extension("local.json");
    vec![target.clone(), Target { path, ..target }]
}

/// `None` if this host does not use memvet.
fn of_host(
    host: &Host,
    part: Component,
    targets: &[Target],
    start: Option<Start>,
) -> Option<Diagnosis> {
    let again = |is_users: bool| {
        let flag = match part {
            _ if is_users => " --user",
            Component::Server => " --mcp",
            _ => "",
        };
        format!("run `memvet setup --host {}{flag}`", host.name)
    };
    let (mut events, mut used) = (BTreeSet::new(), Vec::new());
    for target in targets {
        let (shown, text) = (target.shown(), target.text());
        let found = match target.find(&text) {
            Ok(found) => found,
            Err(_) if !text.contains("memvet") => continue,
            Err(cause) => {
                let detail = format!("{shown} names memvet, but {cause}");
                return Some(Severity::Fail.because(detail).fix(format!("fix {shown}")));
            }
        };
        used.extend((!found.is_empty()).then_some(target));
        for (event, launch) in found {
            if let Some(missing) = missing_from(&launch, target) {
                let detail = format!("{shown} names {missing}, which is missing");
                let step = if shown.ends_with(".local.json") {
                    format!("correct that in {shown}")
                } else {
                    again(target.scope.is_users)
                };
                return Some(Severity::Fail.because(detail).fix(step));
            }
            events.insert(event);
        }
    }
    let is_users = used.last()?.scope.is_users;
    let (title, mut note) = (host.title, if is_users { ", in every project" } else { "" });
    if part == Component::Hooks {
        let mut lacking = host
            .events
            .iter()
            .map(|it| it.1)
            .filter(|it| !events.contains(*it));
        if let Some(off) = targets.iter().find_map(turned_off) {
            return Some(off);
        } else if let Some(first) = lacking.next() {
            let all = lacking.fold(first.to_owned(), |all, one| all + ", " + one);
            let detail = format!("{title} has no hook for {all}");
            return Some(Severity::Warn.because(detail).fix(again(is_users)));
        } else if !host.looks_upward && !is_users {
            if let Some(Start { project, .. }) = start.filter(Start::is_in_subfolder) {
                let project = project.display();
                let detail =
                    format!("started in this subfolder, {title} loads no hook of the project's");
                let step = format!("start it in {project}, or {}", again(true));
                return Some(Severity::Warn.because(detail).fix(step));
            }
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

impl Start<'_> {
    fn is_in_subfolder(&self) -> bool {
        self.folder != self.project && self.folder.starts_with(self.project)
    }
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
    let own = match target.host.own_memory {
        Some(OwnMemory::Shared(home, folder)) => Some(scope.show(&homes::shared(home, folder))),
        _ => None,
    };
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
