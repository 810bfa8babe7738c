//! Reads a host's payload: who sent it, for which project, and what is happening.

use std::env;
use std::path::PathBuf;

use serde_json::Value;

use super::events::{Event, Session};
use super::flags::Flags;
use super::tools;
use crate::hosts::{Dialect, HOSTS, Host, Moment};

/// A test that only this host's payloads pass. Claude Code's are what remains.
type Mark = (&'static str, fn(&Value) -> bool);

const MARKS: [Mark; 3] = [
    ("cursor", |payload| {
        has(payload, &["cursor_version", "conversation_id"])
            || event_name(payload).starts_with(char::is_lowercase)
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
    // Cursor runs Claude Code's hooks too, and understands their answers.
    let host = match recognised.dialect {
        Dialect::Cursor => recognised,
        _ => named,
    };
    let path = |value: &Value| Some(value.as_str().filter(|it| !it.is_empty())?.into());
    let roots = payload["workspace_roots"].as_array().into_iter().flatten();
    let mut projects: Vec<PathBuf> = roots.filter_map(path).collect();
    let cwd: Option<PathBuf> = path(&payload["cwd"]);
    if projects.is_empty() {
        // The agent's folder moves with each `cd`, and the project's does not.
        let variable = host.project_variable.and_then(env::var_os);
        let project = variable.filter(|it| !it.is_empty()).map(PathBuf::from);
        projects.extend(project.or(cwd.clone()).or_else(|| env::current_dir().ok()));
    }
    let id = ["conversation_id", "session_id"].map(|key| payload[key].as_str());
    Some(Received {
        event: event(payload)?,
        dialect: named.dialect,
        session: Session {
            host,
            id: id.into_iter().flatten().next().map(str::to_owned),
            cwd: cwd.or(projects.first().cloned())?,
            projects,
            named_vault: flags.vault.clone(),
        },
    })
}

fn event(payload: &Value) -> Option<Event> {
    let name = event_name(payload);
    if let Some((_, tool)) = TOOL_EVENTS.iter().find(|(event, _)| *event == name) {
        return tools::call(tool, payload).map(Event::Tool);
    }
    Some(match HOSTS.iter().find_map(|host| host.moment(name))? {
        Moment::SessionStart => Event::Start {
            goes_on: payload["source"] == "compact",
        },
        Moment::BeforeTool => Event::Tool(tools::call(
            payload["tool_name"].as_str()?,
            &payload["tool_input"],
        )?),
        Moment::TurnEnd => Event::TurnEnd {
            may_block: payload["stop_hook_active"] != true
                && payload["loop_count"].as_u64().unwrap_or(0) == 0
                && !matches!(payload["status"].as_str(), Some("aborted" | "error")),
        },
        Moment::SessionEnd => Event::End,
    })
}

fn event_name(payload: &Value) -> &str {
    payload["hook_event_name"].as_str().unwrap_or("")
}

fn has(payload: &Value, keys: &[&str]) -> bool {
    keys.iter().any(|key| payload.get(key).is_some())
}
