//! Reads what a host's tool is about to do.

use serde_json::Value;

use super::events::{FileWrite, Rewrite, ToolReplacement, ToolUse};
use super::patch;

type Decode = fn(&Value) -> Option<ToolUse>;

const TOOLS: [(&[&str], Decode); 6] = [
    (&["Bash", "PowerShell", "Shell", "run_shell_command"], shell),
    (
        &[
            "Write",
            "Edit",
            "MultiEdit",
            "NotebookEdit",
            "StrReplace",
            "write_file",
            "replace",
        ],
        |input| one_file(input, rewrite(input).unwrap_or(Rewrite::Unknown)),
    ),
    (&["Delete"], |input| one_file(input, Rewrite::Delete)),
    (&["apply_patch"], |input| {
        let patch = input
            .as_str()
            .or(text(input, &["command", "input", "patch"]));
        patch.map(patch::parse).map(ToolUse::Write)
    }),
    (
        &[
            "Read",
            "Grep",
            "read_file",
            "read_many_files",
            "list_directory",
            "grep_search",
            "search_file_content",
        ],
        |input| Some(read(input, &["glob", "include", "paths"])),
    ),
    (&["Glob", "glob"], |input| Some(read(input, &["pattern"]))),
];

const PATH_KEYS: [&str; 5] = [
    "file_path",
    "path",
    "notebook_path",
    "absolute_path",
    "dir_path",
];

pub fn call(tool: &str, input: &Value) -> Option<ToolUse> {
    let (_, decode) = TOOLS.iter().find(|(names, _)| names.contains(&tool))?;
    decode(input)
}

fn text<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| input[key].as_str())
}

fn shell(input: &Value) -> Option<ToolUse> {
    let line = input["command"].as_str()?;
    // Codex applies a patch that is typed as a command, too.
    if line.starts_with("apply_patch") {
        return Some(ToolUse::Write(patch::parse(line)));
    }
    let folder = text(input, &["working_directory", "workdir", "dir_path", "cwd"]);
    Some(ToolUse::Shell {
        line: line.to_owned(),
        folder: folder.unwrap_or("").to_owned(),
    })
}

/// The keys of `patterns` choose among the files below the path.
fn read(input: &Value, patterns: &[&str]) -> ToolUse {
    let path = text(input, &PATH_KEYS).filter(|it| !it.is_empty());
    let path = std::path::Path::new(path.unwrap_or("."));
    let values = patterns.iter().flat_map(|key| match &input[key] {
        Value::Array(several) => several.as_slice(),
        one => std::slice::from_ref(one),
    });
    let wanted = values.filter_map(Value::as_str);
    let below = wanted.filter(|pattern| !pattern.starts_with('!'));
    let below = below.map(|pattern| path.join(pattern));
    ToolUse::Read(below.chain([path.to_owned()]).collect())
}

fn one_file(input: &Value, rewrite: Rewrite) -> Option<ToolUse> {
    let path = text(input, &PATH_KEYS)?.into();
    Some(ToolUse::Write(vec![FileWrite::new(path, rewrite)]))
}

fn rewrite(input: &Value) -> Option<Rewrite> {
    let edits = match input["edits"].as_array() {
        Some(edits) => edits.as_slice(),
        None if input["old_string"].is_string() => std::slice::from_ref(input),
        None => return text(input, &["content", "contents"]).map(|it| Rewrite::Whole(it.into())),
    };
    let replacement = |edit: &Value| {
        Some(ToolReplacement {
            old: edit["old_string"].as_str()?.to_owned(),
            new: edit["new_string"].as_str()?.to_owned(),
            everywhere: edit["replace_all"] == true
                || edit["allow_multiple"] == true
                || edit["expected_replacements"].as_u64() > Some(1),
        })
    };
    let all: Option<Vec<ToolReplacement>> = edits.iter().map(replacement).collect();
    all.map(Rewrite::Replace)
}
