//! memvet's hooks in the text of a host's settings.

use serde_json::{Value, json};

use super::json::Json;
use super::launch::Launch;
use crate::hosts::{HookFormat, Host, Moment};

pub const COMMAND: &str = "hook";

/// A hook that runs `memvet hook`.
pub struct InstalledHook {
    pub event: String,
    pub launch: Launch,
    /// Where it is.
    path: Vec<String>,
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
        },
        Err(_) => Launch::parse(command),
    }
}

/// Those that `setup` wrote. It never writes `args`.
fn installed(settings: &Value) -> Vec<InstalledHook> {
    let has_args = |hook: &InstalledHook| {
        let pointer = format!("/{}/args", hook.path.join("/"));
        settings.pointer(&pointer).is_some()
    };
    let mut found = find(settings);
    found.retain(|hook| hook.launch.is_installed(COMMAND) && !has_args(hook));
    found
}

/// An event for which a person wrote a hook of their own gets no second one.
pub fn with(text: &str, host: &Host, launch: &Launch) -> Result<String, String> {
    let mut json = Json::parse(text)?;
    let settings = json.value();
    if settings.get("hooks").is_some_and(|all| !all.is_object()) {
        return Err("its `hooks` is not an object".to_owned());
    }
    if host.shape == HookFormat::Flat && settings.get("version").is_none() {
        json.put(&["version"], json!(1));
    }
    for hook in installed(&settings) {
        let wanted = launch.keeping_flags_of(&hook.launch);
        if wanted != hook.launch {
            let path = [hook.path(), vec!["command"]].concat();
            json.put(&path, json!(wanted.line()));
        }
    }
    let present = find(&settings);
    for (moment, event) in host.events {
        let entry = entry(host, moment, launch);
        match settings["hooks"].get(event) {
            _ if present.iter().any(|hook| hook.event == event) => {}
            None => json.put(&["hooks", event], json!([entry])),
            Some(Value::Array(all)) => json.put(&["hooks", event, &all.len().to_string()], entry),
            Some(_) => return Err(format!("its `hooks.{event}` is not a list")),
        }
    }
    Ok(json.finish())
}

fn entry(host: &Host, moment: Moment, launch: &Launch) -> Value {
    let seconds = match moment {
        Moment::SessionStart | Moment::TurnEnd => 30,
        Moment::BeforeTool => 10,
        // The most that Codex takes.
        Moment::SessionEnd => 3,
    };
    let (command, timeout) = (launch.line(), seconds * host.timeout_per_second);
    let mut entry = match host.shape {
        HookFormat::Flat => json!({"command": command, "timeout": timeout}),
        HookFormat::Nested => {
            json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]})
        }
    };
    if let Some(keys) = entry
        .as_object_mut()
        .filter(|_| moment == Moment::BeforeTool)
    {
        keys.shift_insert(0, "matcher".to_owned(), json!(host.tool_matcher));
    }
    entry
}

pub fn without(text: &str, host: &Host) -> Result<String, String> {
    let mut json = Json::parse(text)?;
    let found = installed(&json.value());
    if found.is_empty() {
        return Ok(text.to_owned());
    }
    for hook in found.iter().rev() {
        json.take(&hook.path()[..hook.own_depth]);
    }
    if host.shape == HookFormat::Flat && json.value() == json!({"version": 1}) {
        json.take(&["version"]);
    }
    Ok(json.finish())
}
