//! Reads a host's payload: who sent it, for which project, and what is happening.

use std::env;
use std::path::PathBuf;

use serde_json::Value;

use super::events::{Event, Session, ToolUse};
use super::flags::Flags;
use super::tools;
use crate::hosts::{Dialect, HOSTS, Host, Moment};

/// A test that only this host's payloads pass, of those that remain. Claude Code's are the rest,
/// and memvet's own plugins imitate them.
type Mark = (&'static str, fn(&Value) -> bool);

const MARKS: [Mark; 6] = [
    ("cline", |payload| has(payload, &["hookName"])),
    ("hermes", |payload| event_name(payload).contains('_')),
    ("cursor", |payload| {
        has(payload, &["cursor_version", "conversation_id"])
            || event_name(payload).starts_with(char::is_lowercase)
    }),
    ("copilot", |payload| {
        let is_not_geminis = match event_name(payload) {
            "BeforeTool" | "AfterAgent" => false,
            "PreToolUse" | "Stop" => true,
            _ => !has(payload, &["transcript_path"]),
        };
        has(payload, &["timestamp"]) && !has(payload, &["permission_mode"]) && is_not_geminis
    }),
    ("gemini", |payload| {
        has(payload, &["timestamp"]) || matches!(event_name(payload), "BeforeTool" | "AfterAgent")
    }),
    ("codex", |payload| {
        let transcript = payload.get("transcript_path");
        let is_its_own = |path: &Value| path.as_str().is_none_or(|path| path.contains("rollout-"));
        has(payload, &["turn_id"]) || transcript.is_some_and(is_its_own)
    }),
];

/// Cursor's events for a single tool, whose input is the payload itself.
const TOOL_EVENTS: [(&str, &str); 2] = [
    ("beforeShellExecution", "Shell"),
    ("beforeReadFile", "Read"),
];
/// Where a payload has a tool's name and its input.
const TOOL_CALLS: [(&str, &str); 3] = [
    ("/tool_name", "/tool_input"),
    ("/tool_call/name", "/tool_call/input"),
    ("/preToolUse/toolName", "/preToolUse/parameters"),
];

pub struct Received {
    pub session: Session,
    pub event: Event,
    pub dialect: Dialect,
}

/// `None` for an event or a tool that memvet has nothing to do with.
pub fn decode(payload: &Value, flags: &Flags) -> Option<Received> {
    let marked = MARKS.iter().find(|(_, mark)| mark(payload));
    let recognised = Host::named(marked.map_or("claude", |(name, _)| name))?;
    let named = flags.host.unwrap_or(recognised);
    // These two run Claude Code's hooks too, and only Cursor understands all their answers.
    let (host, dialect) = match recognised.dialect {
        Dialect::Cursor => (recognised, named.dialect),
        Dialect::Copilot if named.name == "claude" => (recognised, recognised.dialect),
        _ => (named, named.dialect),
    };
    let path = |value: &Value| Some(value.as_str().filter(|it| !it.is_empty())?.into());
    let roots = ["workspace_roots", "workspaceRoots"].map(|key| payload[key].as_array());
    let mut projects: Vec<PathBuf> =
        (roots.into_iter().flatten().flatten().filter_map(path)).collect();
    let cwd: Option<PathBuf> = path(&payload["cwd"]);
    if projects.is_empty() {
        // The agent's folder moves with each `cd`, and the project's does not.
        let variable = host.project_variable.and_then(env::var_os);
        let project = variable.filter(|it| !it.is_empty()).map(PathBuf::from);
        projects.extend(project.or(cwd.clone()).or_else(|| env::current_dir().ok()));
    }
    let ids = ["conversation_id", "session_id", "taskId"].map(|key| payload[key].as_str());
    Some(Received {
        event: event(payload, host)?,
        dialect,
        session: Session {
            host,
            id: (ids.into_iter().flatten().find(|it| !it.is_empty())).map(str::to_owned),
            cwd: cwd.or(projects.first().cloned())?,
            projects,
            named_vault: flags.vault.clone(),
            installation: flags.installation(named),
            is_users: flags.user || flags.plugin,
        },
    })
}

fn event(payload: &Value, host: &Host) -> Option<Event> {
    let name = event_name(payload);
    if let Some((_, tool)) = TOOL_EVENTS.iter().find(|(event, _)| *event == name) {
        return tools::call(tool, payload).map(Event::Tool);
    }
    let moment = HOSTS.iter().find_map(|host| host.moment(name))?;
    let has_start = host.events.iter().any(|it| it.0 == Moment::SessionStart);
    let extra = &payload["extra"];
    Some(match moment {
        Moment::SessionStart => Event::Start {
            goes_on: payload["source"] == "compact",
        },
        Moment::TurnStart if host.moment(name).is_none() => return None,
        Moment::TurnStart if has_start || extra["is_first_turn"] == false => Event::TurnStart,
        Moment::TurnStart => Event::Start { goes_on: false },
        Moment::BeforeTool => Event::Tool(tool(payload)?),
        Moment::TurnEnd => Event::TurnEnd {
            may_block: payload["stop_hook_active"] != true
                && [&payload["loop_count"], &extra["attempt"]]
                    .iter()
                    .all(|it| it.as_u64() <= Some(0))
                && !matches!(payload["status"].as_str(), Some("aborted" | "error")),
        },
        Moment::AfterTurn => Event::TurnEnd { may_block: false },
        Moment::SessionEnd => Event::End,
    })
}

fn tool(payload: &Value) -> Option<ToolUse> {
    TOOL_CALLS.iter().find_map(|(name, input)| {
        tools::call(payload.pointer(name)?.as_str()?, payload.pointer(input)?)
    })
}

fn event_name(payload: &Value) -> &str {
    let name = payload
        .get("hook_event_name")
        .unwrap_or(&payload["hookName"]);
    name.as_str().unwrap_or("")
}

fn has(payload: &Value, keys: &[&str]) -> bool {
    keys.iter().any(|key| payload.get(key).is_some())
}
