//! `.ledger/memvet.yaml`. Every key is optional, and an unknown one is an error.

pub mod config_json;
pub mod daily_format;
pub mod globs;
pub mod obsidian;
mod reader;
pub mod zones;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::files::Source;
use super::path;
use super::profile::{PROFILES, ProfileName};
use crate::error::Result;
use globs::Globs;
use reader::Field;

pub const FILE: &str = ".ledger/memvet.yaml";

/// How much a finding counts, gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Breach,
    Hygiene,
    Advice,
}

/// What a rule can be set to. `None` switches it off.
pub const LEVELS: [(&str, Option<Class>); 4] = [
    ("breach", Some(Class::Breach)),
    ("hygiene", Some(Class::Hygiene)),
    ("advice", Some(Class::Advice)),
    ("off", None),
];

impl Class {
    pub fn name(self) -> &'static str {
        LEVELS[self as usize].0
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub profile: Option<ProfileName>,
    /// The main file.
    pub memory: Option<String>,
    pub ignore: Globs,
    pub rules: Vec<(String, Option<Class>)>,
    pub budget: Budget,
    pub guard: Limits,
    pub history: HistoryPlace,
    /// Where changes apply at once in the mode `autonomous`.
    pub auto_apply: Globs,
    /// Whether `hook` refuses a direct write to a trusted note.
    pub enforce: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HistoryPlace {
    #[default]
    Repository,
    External,
}

/// What the guard lets a change remove.
#[derive(Clone, Debug)]
pub struct Limits {
    pub max_deletions: usize,
    pub max_deleted_lines: usize,
    /// More notes to guard as memory.
    pub protect: Globs,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            max_deletions: 3,
            max_deleted_lines: 10,
            protect: Globs::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Budget {
    /// Content lines of the main file.
    pub lines: usize,
    /// Notes in the inbox.
    pub inbox: usize,
    /// These two overrule what the profile says that the host loads.
    pub load_lines: Option<usize>,
    pub load_chars: Option<usize>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            lines: 100,
            inbox: 20,
            load_lines: None,
            load_chars: None,
        }
    }
}

impl Settings {
    pub fn read(source: &dyn Source) -> Result<Settings> {
        Settings::from_document(&reader::document(source, FILE)?)
    }

    fn from_document(document: &Value) -> Result<Settings> {
        let root = Field::root(FILE, document).at_version_1()?.with_keys(&[
            "version",
            "profile",
            "memory",
            "ignore",
            "rules",
            "budget",
            "guard",
            "history",
            "auto_apply",
            "enforce",
        ])?;
        let profiles = PROFILES.map(|profile| (profile.name.as_str(), profile.name));
        let mut rules = Vec::new();
        for (rule, level) in root.get("rules").pairs()? {
            rules.extend(level.choice(&LEVELS)?.map(|level| (rule.to_owned(), level)));
        }
        Ok(Settings {
            profile: root.get("profile").choice(&profiles)?,
            memory: main_file(&root.get("memory"))?,
            ignore: root.get("ignore").globs()?,
            rules,
            budget: budget(root.get("budget"))?,
            guard: limits(root.get("guard"))?,
            history: root
                .get("history")
                .choice(&[
                    ("repository", HistoryPlace::Repository),
                    ("external", HistoryPlace::External),
                ])?
                .unwrap_or_default(),
            auto_apply: root.get("auto_apply").globs()?,
            enforce: root.get("enforce").flag()?.unwrap_or(false),
        })
    }
}

fn main_file(field: &Field) -> Result<Option<String>> {
    let Some(written) = field.text()? else {
        return Ok(None);
    };
    let main = path::follow("", &written.replace('\\', "/"));
    if written.starts_with(['/', '~']) || main.starts_with("../") || !path::is_note(&main) {
        let hint = "give the path from the vault's root, like `memory/MEMORY.md`";
        return Err(field.error("must be a markdown file inside the vault", hint));
    }
    Ok(Some(main))
}

fn budget(field: Field) -> Result<Budget> {
    let field = field.with_keys(&["lines", "inbox", "load_lines", "load_chars"])?;
    let default = Budget::default();
    Ok(Budget {
        lines: field.get("lines").count()?.unwrap_or(default.lines),
        inbox: field.get("inbox").count()?.unwrap_or(default.inbox),
        load_lines: field.get("load_lines").count()?,
        load_chars: field.get("load_chars").count()?,
    })
}

fn limits(field: Field) -> Result<Limits> {
    let field = field.with_keys(&["max_deletions", "max_deleted_lines", "protect"])?;
    let default = Limits::default();
    Ok(Limits {
        max_deletions: field
            .get("max_deletions")
            .count()?
            .unwrap_or(default.max_deletions),
        max_deleted_lines: field
            .get("max_deleted_lines")
            .count()?
            .unwrap_or(default.max_deleted_lines),
        protect: field.get("protect").globs()?,
    })
}
