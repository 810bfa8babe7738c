//! The skill that teaches an agent the commands. Its last line digests the rest, so that a copy
//! that a person has edited is neither rewritten nor removed.

use super::launch::{Launch, quoted};
use crate::digest;
use crate::setup::starter;

const MARK: &str = "\n<!-- Written by `memvet setup`, which leaves it alone once it is edited: ";
/// The part of the starter's boot file that holds for every vault.
const SHARED: (&str, &str) = ("## While you work", "## At the end");

pub fn text(launch: &Launch) -> String {
    let from = starter::BOOT.find(SHARED.0).unwrap_or(0);
    let shared = starter::BOOT[from..].split(SHARED.1).next().unwrap_or("");
    let vault = match launch.vault().map(quoted) {
        Some(vault) => format!("another folder, so give every command `--vault {vault}`"),
        None => "this project".to_owned(),
    };
    let text = include_str!("skill.md")
        .replace("@WHILE_YOU_WORK@", shared.trim_end())
        .replace("@BINARY@", &quoted(&launch.program))
        .replace("@VAULT@", &vault);
    signed(&text.replace("\r\n", "\n"))
}

fn signed(text: &str) -> String {
    format!("{text}{MARK}{} -->\n", digest::short(text.as_bytes()))
}

pub fn is_untouched(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    let body = text.rsplit_once(MARK);
    body.is_some_and(|(body, _)| signed(body) == text)
}
