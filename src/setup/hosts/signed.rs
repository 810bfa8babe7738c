//! Files that are memvet's alone: the skill, scripts and plugins. The last line of each digests the
//! rest, so that a copy that a person has edited is neither rewritten nor removed.

use serde_json::json;

use super::launch::Launch;
use crate::digest;
use crate::hosts::Host;

const MARK: &str = "Written by `memvet setup`, which leaves it alone once it is edited: ";
/// What opens and closes a comment in markdown, a shell and JavaScript.
const COMMENTS: [(&str, &str); 3] = [("<!--", " -->"), ("#", ""), ("//", "")];
const PLUGINS: [(&str, &str); 2] = [
    ("opencode", include_str!("opencode.js")),
    ("openclaw", include_str!("openclaw.js")),
];
/// How the line of a plugin starts that holds the hook's program and arguments.
const COMMAND: &str = "const COMMAND = ";

pub fn markdown(text: &str) -> String {
    signed(text, COMMENTS[0])
}

/// For `sh` and PowerShell alike.
pub fn script(launch: &Launch) -> String {
    signed(&format!("#!/bin/sh\n{}\n", launch.line()), COMMENTS[1])
}

pub fn plugin(host: &Host, launch: &Launch) -> String {
    let sources = PLUGINS.iter().filter(|(name, _)| *name == host.name);
    let filled = |line: &str| {
        if line.starts_with(COMMAND) {
            format!("{COMMAND}{};\n", json!(launch.words()))
        } else {
            format!("{line}\n")
        }
    };
    let lines = sources.flat_map(|(_, source)| source.lines());
    signed(&String::from_iter(lines.map(filled)), COMMENTS[2])
}

pub fn launch_in_plugin(text: &str) -> Option<Launch> {
    let words = text.lines().find_map(|line| line.strip_prefix(COMMAND))?;
    let words: Vec<String> = serde_json::from_str(words.trim_end_matches(';')).ok()?;
    Some(Launch::from_words(&words))
}

/// `new`, unless `old` is a person's.
pub fn replacing(old: &str, new: String) -> String {
    if old.is_empty() || is_untouched(old) {
        new
    } else {
        old.to_owned()
    }
}

pub fn is_untouched(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    COMMENTS.into_iter().any(|comment| {
        let body = text.rsplit_once(&format!("\n{} {MARK}", comment.0));
        body.is_some_and(|(body, _)| signed(body, comment) == text)
    })
}

fn signed(text: &str, (open, close): (&str, &str)) -> String {
    let digest = digest::short(text.as_bytes());
    format!("{text}\n{open} {MARK}{digest}{close}\n")
}
