//! `.ledger/memvet.yaml`. Every key is optional, and an unknown one is an error.

pub mod config_json;
pub mod daily_format;
pub mod globs;
mod lenient;
mod load;
pub mod obsidian;
pub mod role;
pub mod schema;
pub mod team;
pub mod zones;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::files::{Source, walk};
use super::path;
use super::profile::ProfileName;
use super::profile::layout::NOTE_FOLDERS;
use crate::error::Result;
use crate::markdown::yaml;
use globs::Globs;

pub const FILE: &str = ".ledger/memvet.yaml";

/// How much a finding counts, most severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Breach,
    Hygiene,
    Advice,
}

impl Class {
    pub fn name(self) -> &'static str {
        ["breach", "hygiene", "advice"][self as usize]
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    pub profile: Option<ProfileName>,
    /// The main file.
    pub memory: Option<String>,
    /// More folders of memory notes. New ones go to the first.
    #[serde(deserialize_with = "memory_folders")]
    pub memory_dir: Vec<String>,
    /// The folder of the code that the memory is about, where that is not around the vault.
    pub project: Option<String>,
    pub ignore: Globs,
    /// `None` switches a rule off.
    #[serde(deserialize_with = "rule_levels")]
    pub rules: Vec<(String, Option<Class>)>,
    /// By key of the frontmatter.
    pub schema: BTreeMap<String, schema::Declaration>,
    pub budget: Budget,
    pub guard: Limits,
    pub history: HistoryPlace,
    /// Where changes apply at once in the mode `autonomous`.
    pub auto_apply: Globs,
    /// Whether `hook` refuses a direct write to a trusted note.
    pub enforce: bool,
    pub roles: BTreeMap<String, role::Role>,
    pub tokens: Vec<team::Token>,
    pub transport_security: Option<team::TransportSecurity>,
    /// Requests a minute that `serve` answers for each token.
    pub rate_limit: Option<usize>,
    pub mounts: Vec<team::Mount>,
    pub mounted_by: Vec<team::MountGrant>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HistoryPlace {
    #[default]
    Repository,
    External,
}

/// What the guard lets a change remove.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub max_deletions: usize,
    pub max_deleted_lines: usize,
    /// Notes that may lose only a small part of their lines, whether or not they are memory.
    pub protect: Globs,
    /// Whether what would pass with a warning is refused.
    pub strict: bool,
}

/// What a caller of the guard sets over the [`Limits`].
#[derive(Clone, Copy, Default)]
pub struct LimitFlags {
    pub max_deletions: Option<usize>,
    pub max_deleted_lines: Option<usize>,
    pub strict: bool,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            max_deletions: 3,
            max_deleted_lines: 10,
            protect: Globs::default(),
            strict: false,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// Content lines of the main file.
    pub lines: usize,
    /// Notes in the inbox.
    pub inbox: usize,
    /// These two override the profile's limits on what the host loads.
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
        let mut settings: Settings = load::load(FILE, &load::document(source, FILE)?)?;
        if !settings.roles.is_empty() {
            // YAML reads an unquoted `!HR/**` as a tag. To drop it would open that folder.
            load::parsed(source, FILE, yaml::parse_untagged)?;
        }
        settings.memory = settings.memory.as_deref().map(main_file).transpose()?;
        team::ensure_aliases_sound(&settings.mounts)?;
        Ok(settings)
    }
}

fn main_file(written: &str) -> Result<String> {
    let main = path::follow("", &written.replace('\\', "/"));
    if written.starts_with(['/', '~']) || main.starts_with("../") || !path::is_note(&main) {
        let problem = "must be a markdown file inside the vault";
        let hint = "give the path from the vault's root, like `memory/MEMORY.md`";
        return Err(load::invalid(FILE, "memory", problem, hint));
    }
    Ok(main)
}

/// One folder, or a list of them.
fn memory_folders<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let folder = |written: &Value| {
        let written = written.as_str()?.replace('\\', "/");
        let folder = path::follow("", &written);
        let is_archive = folder.eq_ignore_ascii_case(NOTE_FOLDERS[1]);
        let is_plain = !folder.is_empty() && !folder.split('/').any(walk::is_passed_over);
        let is_relative = !written.starts_with(['/', '~']) && !written.contains(':');
        (is_plain && is_relative && !is_archive).then_some(folder)
    };
    let folders = match Value::deserialize(input)? {
        Value::Array(all) => all.iter().map(folder).collect(),
        one => folder(&one).map(|it| vec![it]),
    };
    let problem = "must be a folder inside the vault that is neither hidden nor `Agent/Archive`\ngive the path from the vault's root, like `Agent/Facts`";
    folders.ok_or_else(|| serde::de::Error::custom(problem))
}

/// What a rule can be set to.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Breach,
    Hygiene,
    Advice,
    Off,
}

fn rule_levels<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Vec<(String, Option<Class>)>, D::Error> {
    let class = |level| match level {
        Level::Breach => Some(Class::Breach),
        Level::Hygiene => Some(Class::Hygiene),
        Level::Advice => Some(Class::Advice),
        Level::Off => None,
    };
    let rules = BTreeMap::<String, Option<Level>>::deserialize(input)?.into_iter();
    let set = rules.filter_map(|(rule, level)| Some((rule, class(level?))));
    Ok(set.collect())
}
