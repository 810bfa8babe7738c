//! The entry of memvet's MCP server in the text of a host's settings, JSON or TOML.

use serde_json::json;

use super::json::Json;
use super::launch::Launch;
use super::toml;
use crate::hosts::Host;

pub const COMMAND: &str = "mcp";
const SERVERS: &str = "mcpServers";
const NAME: &str = "memvet";

fn is_toml(host: &Host) -> bool {
    host.mcp_settings.ends_with(".toml")
}

/// The server that is named `memvet`, whoever wrote it.
pub fn find(text: &str, host: &Host) -> Result<Option<Launch>, String> {
    if is_toml(host) {
        return toml::find(text);
    }
    let settings = Json::parse(text)?.value();
    if settings.get(SERVERS).is_some_and(|all| !all.is_object()) {
        return Err(format!("its `{SERVERS}` is not an object"));
    }
    Ok(settings[SERVERS].get(NAME).map(|server| Launch {
        program: server["command"].as_str().unwrap_or("").to_owned(),
        arguments: serde_json::from_value(server["args"].clone()).unwrap_or_default(),
    }))
}

/// An entry that a person wrote stays as it is.
pub fn with(text: &str, host: &Host, launch: &Launch) -> Result<String, String> {
    let old = find(text, host)?;
    let wanted = match &old {
        None => launch.clone(),
        Some(old) if old.is_installed(COMMAND) => launch.keeping_flags_of(old),
        Some(old) if old.runs(COMMAND) => old.clone(),
        Some(_) => return Err(format!("it has another server that is named {NAME}")),
    };
    if old.as_ref() == Some(&wanted) {
        return Ok(text.to_owned());
    }
    if is_toml(host) {
        return toml::with(text, &wanted);
    }
    let mut json = Json::parse(text)?;
    json.put(&[SERVERS, NAME, "command"], json!(wanted.program));
    if old.is_none_or(|old| old.arguments != wanted.arguments) {
        json.put(&[SERVERS, NAME, "args"], json!(wanted.arguments));
    }
    Ok(json.finish())
}

pub fn without(text: &str, host: &Host) -> Result<String, String> {
    if is_toml(host) {
        return toml::without(text);
    }
    if !find(text, host)?.is_some_and(|old| old.is_installed(COMMAND)) {
        return Ok(text.to_owned());
    }
    let mut json = Json::parse(text)?;
    json.take(&[SERVERS, NAME]);
    Ok(json.finish())
}
