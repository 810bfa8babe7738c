//! Which tools a server lists: `--tools`, `--allow-raw-diff` and `--read-only`.

use super::tool::Tool;
use super::tools::{self, CORE, RAW_DIFF, STANDARD, USUAL};
use crate::error::{Error, Result};
use crate::suggest::suggest;

const SETS: [&str; 3] = ["core", "standard", "full"];

#[derive(Clone)]
pub struct Selection {
    listed: Vec<&'static Tool>,
}

impl Selection {
    /// Each of `names` is a set, a tool, or a tool's operation. With none, the usual tools.
    pub fn of(names: &[String], allow_raw_diff: bool) -> Result<Selection> {
        let names = Vec::from_iter(names.iter().map(|name| name.trim()));
        let is_named = |name: &str, tool: &Tool| {
            name == tool.name || name.replace(['_', '.', '-'], " ") == tool.operation
        };
        let is_known =
            |name: &str| SETS.contains(&name) || tools::all().any(|it| is_named(name, it));
        if let Some(name) = names.iter().find(|name| !is_known(name)) {
            let known = Vec::from_iter(SETS.into_iter().chain(tools::all().map(|it| it.name)));
            let message = format!("there is no tool or set of tools `{name}`");
            return Err(Error::usage(message, suggest(name, &known)));
        }
        let is_listed = |tool: &&Tool| {
            let is_among = |set: &[Tool]| set.iter().any(|it| it.name == tool.name);
            let in_set = names.contains(&"full")
                || (names.contains(&"core") && CORE.contains(&tool.name))
                || ((names.is_empty() || names.contains(&"standard")) && is_among(STANDARD))
                || (names.is_empty() && is_among(USUAL));
            let chosen = if tool.name == RAW_DIFF {
                allow_raw_diff
            } else {
                in_set
            };
            chosen || names.iter().any(|name| is_named(name, tool))
        };
        Ok(Selection {
            listed: tools::all().filter(is_listed).collect(),
        })
    }

    pub fn without_writes(mut self) -> Selection {
        self.listed.retain(|tool| !tool.writes());
        self
    }

    pub fn listed(&self) -> impl Iterator<Item = &'static Tool> {
        self.listed.iter().copied()
    }

    /// A tool that is not listed can still be called: a list saves tokens, and grants nothing.
    pub fn find(&self, name: &str) -> Option<&'static Tool> {
        let tool = tools::all().find(|tool| tool.name == name);
        tool.filter(|_| name != RAW_DIFF || self.lists(name))
    }

    fn lists(&self, name: &str) -> bool {
        self.listed().any(|tool| tool.name == name)
    }

    /// `text` without its sentences about tools that are not listed.
    pub fn fitted(&self, text: &str) -> String {
        let names_unlisted = |sentence: &str| {
            let mut unlisted = tools::all().filter(|tool| !self.lists(tool.name));
            let words = || sentence.split(|c: char| !c.is_alphanumeric() && c != '_');
            unlisted.any(|tool| words().any(|word| word == tool.name))
        };
        let sentences = text.lines().flat_map(|line| line.split_inclusive(". "));
        let kept = sentences.filter(|it| !names_unlisted(it)).map(str::trim);
        Vec::from_iter(kept).join(" ")
    }
}
