//! The package scripts and the make and just targets that a note names, and the project has no more.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use super::claims::MemoryFile;
use super::history::History;
use super::{Project, Removal, mentions};
use crate::vault::files::Source;
use crate::vault::{Disk, path};

const SHELLS: [&str; 6] = ["", "sh", "bash", "zsh", "shell", "console"];
/// These run without a script of that name too.
const BUILT_IN: [&str; 12] = [
    "install", "add", "remove", "update", "upgrade", "publish", "pack", "audit", "exec", "dlx",
    "link", "version",
];

/// In a name, as in make's pattern rules.
const ANY_TEXT: &str = "%";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Package,
    Make,
    Just,
}

pub struct DeadCommand {
    /// The command as written, up to the name.
    pub span: Range<usize>,
    pub name: String,
    pub runner: Runner,
    /// The file that defined it.
    pub manifest: String,
    pub removal: Removal,
}

/// The names that each manifest defines, by `revision:path`. On disk the revision is empty.
pub type Definitions = RefCell<HashMap<String, Rc<HashSet<String>>>>;

impl Runner {
    fn of_manifest(file: &str) -> Option<Runner> {
        match path::name(file) {
            "package.json" => Some(Runner::Package),
            "Makefile" | "makefile" | "GNUmakefile" => Some(Runner::Make),
            "justfile" | "Justfile" | ".justfile" => Some(Runner::Just),
            name if name.ends_with(".mk") => Some(Runner::Make),
            name => name.ends_with(".just").then_some(Runner::Just),
        }
    }

    fn usual_manifest(self) -> &'static str {
        match self {
            Runner::Package => "package.json",
            Runner::Make => "Makefile",
            Runner::Just => "justfile",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Runner::Package => "script",
            Runner::Make => "target",
            Runner::Just => "recipe",
        }
    }

    fn defined_in(self, text: &str) -> HashSet<String> {
        if self == Runner::Package {
            let package: Value = serde_json::from_str(text).unwrap_or_default();
            // Yarn and pnpm run a dependency's program too. A file that does not parse may define anything.
            let tables = ["scripts", "dependencies", "devDependencies"].map(|key| &package[key]);
            let names = tables.into_iter().filter_map(Value::as_object).flatten();
            let any = (package.is_null() && !text.is_empty()).then(|| ANY_TEXT.to_string());
            return names.map(|(name, _)| name.clone()).chain(any).collect();
        }
        let mut names = HashSet::new();
        for line in text.lines().filter(|it| !it.starts_with([' ', '\t', '#'])) {
            if line.starts_with("include $(") {
                // The rules of another package may define anything.
                names.insert(ANY_TEXT);
            }
            // As `TARGETS = a b` does for `$(TARGETS):`.
            if let Some((variable, values)) = line.split_once('=')
                && text.contains(&format!(
                    "\n$({}):",
                    variable.trim_end_matches([' ', ':', '+', '?'])
                ))
            {
                names.extend(values.split_whitespace());
            }
            let (head, rest) = line.split_once(':').unwrap_or_default();
            let words = head.trim_start_matches('@').split_whitespace();
            match (self, head.strip_prefix("alias ")) {
                (Runner::Just, Some(alias)) => names.extend([alias.trim()]),
                _ if rest.starts_with('=') => {}
                (Runner::Just, None) => names.extend(words.take(1)),
                _ if head == ".PHONY" => {}
                _ => names.extend(words),
            }
        }
        names.into_iter().map(str::to_owned).collect()
    }
}

pub fn is_manifest(file: &str) -> bool {
    Runner::of_manifest(file).is_some()
}

fn defines(names: &HashSet<String>, name: &str) -> bool {
    let mut patterns = names.iter().filter_map(|it| it.split_once(ANY_TEXT));
    names.contains(name)
        || patterns.any(|(start, end)| name.starts_with(start) && name.ends_with(end))
}

/// The runner, the program and the name of the command that `words` start with.
fn command<'a>(words: &[&'a str]) -> Option<(Runner, &'a str, &'a str)> {
    let (runner, name) = match words {
        [
            "npm" | "pnpm" | "yarn" | "bun",
            "run" | "run-script",
            name,
            ..,
        ]
        | ["npm", name @ ("test" | "start"), ..] => (Runner::Package, name),
        ["bun", "test" | "build", ..] => return None,
        ["pnpm" | "yarn" | "bun", name, ..] if !BUILT_IN.contains(name) => (Runner::Package, name),
        ["make", name, ..] => (Runner::Make, name),
        ["just", name, ..] => (Runner::Just, name),
        _ => return None,
    };
    let is_name = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_-:.".contains(c));
    is_name.then_some((runner, words[0], name))
}

impl Project {
    /// Those in the lines at `span`: between backticks, or in a block of shell code.
    pub fn dead_commands(&self, source: &MemoryFile, span: Range<usize>) -> Vec<DeadCommand> {
        let mut dead = Vec::new();
        for (text, in_code) in mentions::segments(source.note, span) {
            for part in text.split(['&', ';', '|']) {
                let words = part
                    .split_whitespace()
                    .skip_while(|it| *it == "$" || it.contains('='));
                let Some((runner, program, name)) = command(&Vec::from_iter(words.take(3))) else {
                    continue;
                };
                let [start, end] = [program, name].map(|it| mentions::span_of(source.note, it));
                let span = start.start..end.end;
                let is_shell = |block: &str| {
                    let fence = block.lines().next().unwrap_or("").trim();
                    SHELLS.contains(&fence.trim_start_matches(['`', '~']))
                };
                if source.block_around(span.start).map_or(in_code, is_shell) {
                    dead.extend(self.dead_command(source, span, runner, name));
                }
            }
        }
        dead
    }

    fn dead_command(
        &self,
        source: &MemoryFile,
        span: Range<usize>,
        runner: Runner,
        name: &str,
    ) -> Option<DeadCommand> {
        let names = |revision: &str, file: &str| {
            (Runner::of_manifest(file) == Some(runner))
                .then(|| self.definitions(runner, revision, file))
        };
        let has = |file: &str| names("", file).is_some_and(|names| defines(&names, name));
        let had =
            |revision: &str, file: &str| names(revision, file).is_some_and(|it| it.contains(name));
        if has(&path::join(&self.home, runner.usual_manifest()))
            || (runner == Runner::Package && self.is_on_disk(&format!("node_modules/.bin/{name}")))
            || !source.claims(&span)
            || source.sentence_before(span.start).forbid()
            || self.files().all.iter().any(|file| has(file))
        {
            return None;
        }
        // No manifest has it now, so the last one that had it before a change lost it in that change.
        let mut read = 0;
        let find = |history: &History| {
            let new = &history.manifests[std::mem::replace(&mut read, history.manifests.len())..];
            let mut changes = new
                .iter()
                .map(|(step, file)| (history.removal_at(*step), file));
            let (removal, file) = changes.find(|(removal, file)| had(&removal.parent(), file))?;
            Some((removal, file.clone()))
        };
        let limit = self.limit(source, span.start);
        let (removal, manifest) = self.history().search(&limit, find)?;
        let is_dead = self.stood_before(source, &span, &manifest, &removal);
        is_dead.then(|| DeadCommand {
            span,
            name: name.to_owned(),
            runner,
            manifest,
            removal,
        })
    }

    fn definitions(&self, runner: Runner, revision: &str, file: &str) -> Rc<HashSet<String>> {
        let read = || {
            let text = match revision {
                "" => Disk::new(&self.top).text(file).ok().flatten().map(Rc::from),
                _ => self.version(revision, file),
            };
            runner.defined_in(text.as_deref().unwrap_or("")).into()
        };
        let mut definitions = self.definitions.borrow_mut();
        let names = definitions.entry(format!("{revision}:{file}"));
        names.or_insert_with(read).clone()
    }
}
