//! memvet's hooks in a host's settings.

use std::path::Path;

use serde_json::{Value, json};

use super::json::Json;
use super::launch::Launch;
use crate::hosts::{HookFormat, Host, Moment};

pub const COMMAND: &str = "hook";
/// The length of the path to an entry: `hooks`, the event, and a place in its list.
const ENTRY_DEPTH: usize = 3;

/// A hook that runs `memvet hook`.
pub struct InstalledHook {
    pub event: String,
    pub launch: Launch,
    /// Where it is.
    pub path: Vec<String>,
    /// How much of that path goes with it: a group that holds nothing else does.
    own_depth: usize,
}

impl InstalledHook {
    fn path(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }
}

/// In the file's order.
pub fn find(settings: &Value) -> Vec<InstalledHook> {
    let mut found = Vec::new();
    for (event, entries) in settings["hooks"].as_object().into_iter().flatten() {
        for (index, entry) in entries.as_array().into_iter().flatten().enumerate() {
            let place = vec!["hooks".to_owned(), event.clone(), index.to_string()];
            let group = entry["hooks"].as_array().map_or(&[][..], Vec::as_slice);
            let nested = group.iter().enumerate().map(|(index, hook)| {
                let below = vec!["hooks".to_owned(), index.to_string()];
                (hook, [place.clone(), below].concat())
            });
            for (hook, path) in nested.chain([(entry, place.clone())]) {
                found.push(InstalledHook {
                    event: event.clone(),
                    launch: launch_of(hook),
                    own_depth: if group.len() > 1 { &path } else { &place }.len(),
                    path,
                });
            }
        }
    }
    found.retain(|hook| hook.launch.runs(COMMAND));
    found
}

fn launch_of(hook: &Value) -> Launch {
    let command = hook["command"].as_str().unwrap_or("");
    match serde_json::from_value(hook["args"].clone()) {
        Ok(arguments) => Launch {
            program: command.to_owned(),
            arguments,
            ..Launch::default()
        },
        Err(_) => Launch::parse(command),
    }
}

/// Those that `setup` wrote. It never writes `args`, nor a bare `memvet hook` as a person would.
fn installed(settings: &Value) -> Vec<InstalledHook> {
    let has_args = |hook: &InstalledHook| {
        let pointer = format!("/{}/args", hook.path.join("/"));
        settings.pointer(&pointer).is_some()
    };
    let is_marked = |launch: &Launch| {
        launch.fails_open
            || Path::new(&launch.program).is_absolute()
            || launch.arguments.iter().any(|word| word == "--user")
    };
    let mut found = find(settings);
    found.retain(|hook| {
        hook.launch.only_runs(COMMAND) && is_marked(&hook.launch) && !has_args(hook)
    });
    found
}

/// An event for which a person wrote a hook of their own gets no second one.
pub fn add(json: &mut Json, host: &Host, shape: HookFormat, launch: &Launch) -> Result<(), String> {
    let settings = json.value();
    if settings.get("hooks").is_some_and(|all| !all.is_object()) {
        return Err("its `hooks` is not an object".to_owned());
    }
    if matches!(shape, HookFormat::Flat | HookFormat::Typed) && settings.get("version").is_none() {
        json.put(&["version"], json!(1));
    }
    for hook in installed(&settings) {
        let (path, wanted) = (hook.path(), launch.keeping_flags_of(&hook.launch));
        json.put(&[&path[..], &["command"]].concat(), json!(wanted.line()));
        // A matcher that it shares with another hook is not memvet's to change.
        if hook.own_depth == ENTRY_DEPTH && host.moment(&hook.event) == Some(Moment::BeforeTool) {
            let matcher = [&path[..ENTRY_DEPTH], &["matcher"]].concat();
            json.put(&matcher, json!(host.tool_matcher));
        }
    }
    let present = find(&settings);
    for &(moment, event) in host.events {
        let entry = entry(host, shape, moment, launch);
        match settings["hooks"].get(event) {
            _ if present.iter().any(|hook| hook.event == event) => {}
            None => json.put(&["hooks", event], json!([entry])),
            Some(Value::Array(all)) => json.put(&["hooks", event, &all.len().to_string()], entry),
            Some(_) => return Err(format!("its `hooks.{event}` is not a list")),
        }
    }
    Ok(())
}

fn entry(host: &Host, shape: HookFormat, moment: Moment, launch: &Launch) -> Value {
    let seconds = match moment {
        Moment::BeforeTool => 10,
        // The most that Codex takes.
        Moment::SessionEnd => 3,
        _ => 30,
    };
    let (command, timeout) = (launch.line(), seconds * host.timeout_per_second);
    let typed = json!({"type": "command", "command": command, "timeout": timeout});
    let mut entry = match shape {
        HookFormat::Flat | HookFormat::Direct => json!({"command": command, "timeout": timeout}),
        HookFormat::Typed => typed,
        HookFormat::Nested => json!({"hooks": [typed]}),
    };
    if let Some(keys) = entry
        .as_object_mut()
        .filter(|_| moment == Moment::BeforeTool)
    {
        keys.shift_insert(0, "matcher".to_owned(), json!(host.tool_matcher));
    }
    entry
}

pub fn remove(json: &mut Json) {
    let found = installed(&json.value());
    for hook in found.iter().rev() {
        json.take(&hook.path()[..hook.own_depth]);
    }
    if !found.is_empty() && json.value() == json!({"version": 1}) {
        json.take(&["version"]);
    }
}
