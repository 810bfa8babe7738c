//! Runs what was installed as a host would, on input that changes nothing.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::launch::Launch;
use crate::hosts::{Host, Moment};
use crate::markdown::text::counted;

/// Announces a tool call that touches no memory.
pub fn hook(launch: &Launch, host: &Host, root: &Path) -> Result<String, String> {
    let before_tool = host.events.iter().find(|(at, _)| *at == Moment::BeforeTool);
    let event = json!({
        "hook_event_name": before_tool.map(|(_, name)| name),
        "session_id": "memvet-setup",
        "cwd": root.to_string_lossy(),
        "tool_name": "Bash",
        "tool_input": {"command": "true"},
    });
    let mut shell = Command::new("sh");
    // Windows may have no `sh`.
    let answer = if cfg!(windows) || !launch.fails_open {
        answer(&mut direct(launch), root, &[event])
    } else {
        answer(shell.args(["-c", &launch.line()]), root, &[event])
    }?;
    match answer.first() {
        Some(objection) => Err(format!("it answered {objection}")),
        None => Ok("ran the hook: it lets an ordinary tool call through".to_owned()),
    }
}

pub fn server(launch: &Launch, root: &Path) -> Result<String, String> {
    let requests = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "memvet-setup", "version": env!("CARGO_PKG_VERSION")},
        }}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ];
    let replies = answer(&mut direct(launch), root, &requests)?;
    let tools = replies.iter().find_map(|r| r["result"]["tools"].as_array());
    let count = tools.map(Vec::len).ok_or("it listed no tools")?;
    Ok(format!(
        "ran the server: it offers {}",
        counted(count, "tool")
    ))
}

fn direct(launch: &Launch) -> Command {
    let mut words = launch.words().into_iter();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

/// The JSON that `command` prints for these lines of input.
fn answer(command: &mut Command, root: &Path, input: &[Value]) -> Result<Vec<Value>, String> {
    command.current_dir(root).env_remove("MEMVET_VAULT");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let started = command.stderr(Stdio::piped()).spawn();
    let mut child = started.map_err(|cause| format!("it did not start ({cause})"))?;
    if let Some(mut stdin) = child.stdin.take() {
        // If it stops reading, its exit code says why.
        let _ = input.iter().try_for_each(|line| writeln!(stdin, "{line}"));
    }
    let output = child.wait_with_output().map_err(|e| e.to_string())?;
    let said = String::from_utf8_lossy(&output.stderr);
    // The hook exits with 0 whatever happens, and complains here.
    if !output.status.success() || !said.is_empty() {
        return Err(format!("it ended with {}: {}", output.status, said.trim()));
    }
    let values = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let values: Result<_, _> = values.collect();
    values.map_err(|cause| format!("its answer is not JSON ({cause})"))
}
