//! The entry of memvet's MCP server in a host's settings, under the `key` that holds its servers.

use serde_json::{Map, Value, json};

use super::json::Json;
use super::launch::Launch;

pub const COMMAND: &str = "mcp";
pub const NAME: &str = "memvet";

/// The server that is named `memvet`, whoever wrote it.
pub fn find(settings: &Value, key: &str) -> Result<Option<Launch>, String> {
    if settings.get(key).is_some_and(|all| !all.is_object()) {
        return Err(format!("its `{key}` is not an object"));
    }
    Ok(settings[key].get(NAME).map(|server| {
        let values = [&server["command"], &server["args"]].into_iter();
        let words = values.flat_map(|it| {
            it.as_array()
                .map_or(std::slice::from_ref(it), Vec::as_slice)
        });
        Launch::from_words(&Vec::from_iter(
            words.filter_map(|it| Some(it.as_str()?.to_owned())),
        ))
    }))
}

/// What is to take the place of the `old` entry; nothing, if that is right or a person's.
pub fn replacement(old: Option<&Launch>, launch: &Launch) -> Result<Option<Vec<String>>, String> {
    let wanted = match old {
        None => launch.clone(),
        Some(old) if old.only_runs(COMMAND) => launch.keeping_flags_of(old),
        Some(old) if old.runs(COMMAND) => old.clone(),
        Some(_) => return Err(format!("it has another server that is named {NAME}")),
    };
    Ok((old != Some(&wanted)).then(|| wanted.words()))
}

/// `rest` has the host's other keys, and a list as `command` if the arguments go there too.
pub fn add(
    json: &mut Json,
    key: &str,
    rest: &Map<String, Value>,
    launch: &Launch,
) -> Result<(), String> {
    let old = find(&json.value(), key)?;
    let Some(words) = replacement(old.as_ref(), launch)? else {
        return Ok(());
    };
    if old.is_none() && !rest.is_empty() {
        json.put(&[key, NAME], json!(rest));
    }
    if rest.contains_key("command") {
        json.put(&[key, NAME, "command"], json!(words));
    } else if let [program, arguments @ ..] = &words[..] {
        json.put(&[key, NAME, "command"], json!(program));
        json.put(&[key, NAME, "args"], json!(arguments));
    }
    Ok(())
}

pub fn remove(json: &mut Json, key: &str) -> Result<(), String> {
    if find(&json.value(), key)?.is_some_and(|old| old.only_runs(COMMAND)) {
        json.take(&[key, NAME]);
    }
    Ok(())
}
