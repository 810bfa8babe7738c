//! Whether a host will run the hooks and the server that are in its settings.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item};

use super::{Diagnosis, Severity};
use crate::digest;
use crate::hosts::Component;
use crate::hosts::homes::{CLAUDE_STATE_HOME, CODEX_HOME, GEMINI_HOME, HERMES_HOME, Home};
use crate::setup::hosts::scope::forward;
use crate::setup::hosts::target::Target;
use crate::setup::hosts::{hooks, is_installed};
use crate::vault::locate;
use crate::vault::locate::host_memory::home_of;

/// Gives what keeps a host from loading `target` in a project, and the step that mends it.
type Obstacle = fn(&Target, Option<&Path>) -> Option<(String, &'static str)>;

const OBSTACLES: [(&str, Obstacle); 4] = [
    ("claude", claude),
    ("codex", codex),
    ("gemini", gemini),
    ("hermes", hermes),
];

/// `None` if nothing is known to keep the host from loading `target`.
pub fn of(target: &Target, project: Option<&Path>) -> Option<Diagnosis> {
    let host = target.host;
    let Some((_, obstacle)) = OBSTACLES.iter().find(|(name, _)| *name == host.name) else {
        let step = host.consent.filter(|_| has_hooks(target))?;
        let detail = format!("set up for {}, which may not have turned it on", host.title);
        return Some(Severity::Info.because(detail).fix(step));
    };
    let (detail, step) = obstacle(target, project)?;
    // A team's settings may name a host that this person does not use.
    let status = if is_installed(host) {
        Severity::Warn
    } else {
        Severity::Info
    };
    Some(status.because(detail).fix(step))
}

fn has_hooks(target: &Target) -> bool {
    target.format.component() == Component::Hooks
}

fn read(home: Home, file: &str) -> String {
    fs::read_to_string(home_of(home).join(file)).unwrap_or_default()
}

fn json_in(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

fn real(folder: &str) -> PathBuf {
    locate::place(Path::new(folder)).unwrap_or(folder.into())
}

/// Claude Code notes for each project which servers the user has turned off.
fn claude(target: &Target, project: Option<&Path>) -> Option<(String, &'static str)> {
    let project = project.filter(|_| !has_hooks(target))?;
    let state = json_in(&read(CLAUDE_STATE_HOME, ".claude.json"));
    let of_project = &state["projects"][forward(project)];
    let lists =
        ["disabledMcpServers", "disabledMcpjsonServers"].map(|it| of_project[it].as_array());
    let is_off = lists
        .into_iter()
        .flatten()
        .flatten()
        .any(|it| it == "memvet");
    let detail = "Claude Code has memvet's server turned off in this project";
    is_off.then(|| (detail.to_owned(), "turn it on in `/mcp`"))
}

/// Codex keeps a hash of each hook that was trusted, under the hook's place in its file.
fn codex(target: &Target, project: Option<&Path>) -> Option<(String, &'static str)> {
    let config: DocumentMut = read(CODEX_HOME, "config.toml").parse().unwrap_or_default();
    let entries = |table: Option<&Item>| -> Vec<(String, Item)> {
        let all = table
            .and_then(Item::as_table_like)
            .into_iter()
            .flat_map(|it| it.iter());
        all.map(|(key, item)| (key.to_owned(), item.clone()))
            .collect()
    };
    if let Some(project) = project.filter(|_| !target.scope.is_users) {
        let first_tree = locate::host_memory::project(project);
        let is_trusted = |(folder, entry): &(String, Item)| {
            [project, &first_tree].contains(&&*real(folder))
                && entry.get("trust_level").and_then(Item::as_str) == Some("trusted")
        };
        if !entries(config.get("projects")).iter().any(is_trusted) {
            let detail = format!(
                "Codex does not trust this project, so it ignores {}",
                target.shown()
            );
            return Some((
                detail,
                "start Codex here and trust the folder; then open `/hooks`",
            ));
        }
    }
    let states = entries(config.get("hooks").and_then(|it| it.get("state")));
    let settings = json_in(&target.text());
    let is_trusted = |hook: &hooks::InstalledHook| {
        let [_, event, group, _, index] = hook.path.as_slice() else {
            return false;
        };
        let entry = &settings["hooks"][event][group.parse().unwrap_or(0)];
        let handler = &entry["hooks"][index.parse().unwrap_or(0)];
        let (event, timeout) = (
            snake_case(event),
            handler["timeout"].as_u64().unwrap_or(600),
        );
        let mut hashed = json!({"event_name": event, "hooks": [
            {"async": false, "command": handler["command"], "timeout": timeout, "type": "command"}
        ]});
        if entry["matcher"].is_string() {
            hashed["matcher"] = entry["matcher"].clone();
        }
        let hash = digest::labelled(hashed.to_string().as_bytes());
        states.iter().any(|(key, state)| {
            let file = key.strip_suffix(&format!(":{event}:{group}:{index}"));
            file.is_some_and(|file| real(file) == real(&target.path.to_string_lossy()))
                && state.get("trusted_hash").and_then(Item::as_str) == Some(&hash)
                && state.get("enabled").and_then(Item::as_bool) != Some(false)
        })
    };
    let skipped = hooks::find(&settings)
        .into_iter()
        .filter(|it| !is_trusted(it));
    let events = skipped
        .map(|it| it.event)
        .reduce(|all, one| all + ", " + &one)?;
    let detail = format!(
        "Codex does not trust, and so skips, {events} in {}",
        target.shown()
    );
    Some((detail, "open `/hooks` in Codex, and trust them"))
}

fn snake_case(name: &str) -> String {
    let marked = |c: char| {
        c.is_uppercase()
            .then_some('_')
            .into_iter()
            .chain(c.to_lowercase())
    };
    String::from_iter(name.chars().flat_map(marked).skip(1))
}

/// In a folder that it does not trust, Gemini runs not even the user's hooks and servers.
fn gemini(_: &Target, project: Option<&Path>) -> Option<(String, &'static str)> {
    let (project, settings) = (
        project?,
        json_in(&read(GEMINI_HOME, ".gemini/settings.json")),
    );
    let rules = json_in(&read(GEMINI_HOME, ".gemini/trustedFolders.json"));
    let covers = |(folder, rule): &(&String, &Value)| {
        let levels = usize::from(*rule == "TRUST_PARENT");
        (real(folder).ancestors().nth(levels)).is_some_and(|it| project.starts_with(it))
    };
    let rules = rules.as_object().into_iter().flatten().filter(covers);
    let nearest = rules.max_by_key(|(folder, _)| folder.len());
    let is_trusted = nearest.is_some_and(|(_, rule)| rule != "DO_NOT_TRUST")
        || settings["security"]["folderTrust"]["enabled"] == false;
    let detail = "Gemini CLI does not trust this folder, so it runs no hook or server here";
    (!is_trusted).then(|| (detail.to_owned(), "start Gemini here, and trust the folder"))
}

/// Hermes asks once for each event and command.
fn hermes(target: &Target, _: Option<&Path>) -> Option<(String, &'static str)> {
    let settings = target.settings().ok().filter(|_| has_hooks(target))?;
    let allowed = json_in(&read(HERMES_HOME, "shell-hooks-allowlist.json"));
    let is_allowed = |hook: &hooks::InstalledHook| {
        let command = settings.pointer(&format!("/{}/command", hook.path.join("/")));
        let mut approvals = allowed["approvals"].as_array().into_iter().flatten();
        approvals.any(|it| it["event"] == hook.event && Some(&it["command"]) == command)
    };
    let runs =
        settings["hooks_auto_accept"] == true || hooks::find(&settings).iter().all(is_allowed);
    let detail = "Hermes does not trust its new hooks yet, and skips them";
    (!runs).then_some((detail.to_owned(), target.host.consent?))
}
