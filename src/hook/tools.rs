//! Reads what a host's tool is about to do.

use std::path::Path;

use serde_json::Value;

use super::events::{FileWrite, Rewrite, ToolReplacement, ToolUse};
use super::patch;

type Decode = fn(&Value) -> Option<ToolUse>;

/// The tools of all hosts, in lower case.
const TOOLS: [(&str, Decode); 6] = [
    (
        "bash powershell shell run_shell_command terminal exec execute_command run_commands",
        shell,
    ),
    (
        "write edit multiedit notebookedit strreplace write_file replace apply_patch patch \
         write_to_file replace_in_file editor",
        write,
    ),
    ("delete", |input| one_file(input, Rewrite::Delete)),
    (
        "read grep read_file read_many_files list_directory grep_search search_file_content \
         list ls search_files list_files read_files",
        |input| Some(read(input, FILTER_KEYS)),
    ),
    ("glob find", |input| Some(read(input, "pattern paths"))),
    ("use_mcp_tool", |input| {
        let is_memvets = input["server_name"] == "memvet";
        is_memvets.then(|| ToolUse::Memvet(unpacked(&input["arguments"])))
    }),
];

const PATH_KEYS: &str = "file_path path filePath notebook_path absolute_path absolutePath dir_path";
/// Those that choose among the files below a path.
const FILTER_KEYS: &str = "glob include include_pattern file_glob file_pattern paths files";

pub fn call(tool: &str, input: &Value) -> Option<ToolUse> {
    let (tool, input) = (tool.to_lowercase(), unpacked(input));
    // Cursor leaves the server's name out.
    if tool.contains("memvet") || tool.starts_with("mcp:") {
        return Some(ToolUse::Memvet(input));
    }
    let is_among = |names: &str| names.split(' ').any(|name| name == tool);
    let (_, decode) = TOOLS.iter().find(|(names, _)| is_among(names))?;
    decode(&input)
}

/// Cline and Copilot can send a list or an object as a string of JSON.
fn unpacked(value: &Value) -> Value {
    let json = value.as_str().filter(|it| it.starts_with(['[', '{']));
    let inner = json.and_then(|it| serde_json::from_str(it).ok());
    inner.unwrap_or_else(|| value.clone())
}

/// The text under the first of these `keys`.
fn text<'a>(input: &'a Value, keys: &str) -> Option<&'a str> {
    keys.split(' ').find_map(|key| input[key].as_str())
}

/// The texts under these `keys`: single, listed, or under the key `inner` of what is listed.
fn texts(input: &Value, keys: &str, inner: &str) -> Vec<String> {
    let values = keys.split(' ').flat_map(|key| match unpacked(&input[key]) {
        Value::Array(several) => several,
        one => vec![one],
    });
    let found = values.filter_map(|it| Some(it.as_str().or(it[inner].as_str())?.to_owned()));
    found.collect()
}

fn shell(input: &Value) -> Option<ToolUse> {
    let listed = || texts(input, "commands", "command").join("\n");
    let line = text(input, "command").map_or_else(listed, str::to_owned);
    // Codex applies a patch that is typed as a command, too.
    if line.starts_with("apply_patch") {
        return Some(ToolUse::Write(patch::parse(&line)));
    }
    let folder = text(input, "working_directory workdir dir_path cwd");
    let folder = folder.unwrap_or("").to_owned();
    Some(ToolUse::Shell { line, folder })
}

/// The keys of `patterns` choose among the files below the path.
fn read(input: &Value, patterns: &str) -> ToolUse {
    let path = text(input, PATH_KEYS).filter(|it| !it.is_empty());
    let path = Path::new(path.unwrap_or("."));
    let wanted = texts(input, patterns, "path").into_iter();
    let below = wanted.filter(|pattern| !pattern.starts_with('!'));
    let below = below.map(|pattern| path.join(pattern));
    ToolUse::Read(below.chain([path.to_owned()]).collect())
}

fn write(input: &Value) -> Option<ToolUse> {
    let patch = input
        .as_str()
        .or(text(input, "patch patchText input command"));
    match patch {
        // Copilot's editor is its viewer too.
        Some("view") => Some(read(input, FILTER_KEYS)),
        Some(patch) if patch.contains("*** ") => Some(ToolUse::Write(patch::parse(patch))),
        _ => one_file(input, rewrite(input).unwrap_or(Rewrite::Unknown)),
    }
}

fn one_file(input: &Value, rewrite: Rewrite) -> Option<ToolUse> {
    let path = text(input, PATH_KEYS)?.into();
    Some(ToolUse::Write(vec![FileWrite::new(path, rewrite)]))
}

fn rewrite(input: &Value) -> Option<Rewrite> {
    if let Some(whole) = text(input, "content contents file_text") {
        return Some(Rewrite::Whole(whole.into()));
    }
    if let Some(blocks) = text(input, "diff") {
        return Some(Rewrite::Replace(patch::search_and_replace(blocks)));
    }
    let replacement = |edit: &Value| {
        Some(ToolReplacement {
            old: text(edit, "old_string oldString old_str old_text oldText")?.to_owned(),
            new: text(edit, "new_string newString new_str new_text newText")?.to_owned(),
            everywhere: ["replace_all", "replaceAll", "allow_multiple"]
                .iter()
                .any(|key| edit[key] == true)
                || edit["expected_replacements"].as_u64() > Some(1),
        })
    };
    let edits = input["edits"].as_array();
    let edits = edits.map_or(std::slice::from_ref(input), Vec::as_slice);
    let all: Option<Vec<ToolReplacement>> = edits.iter().map(replacement).collect();
    all.map(Rewrite::Replace)
}
