//! Which findings count, and how much: the profile, the settings and ignore comments decide.

use super::rule::Rule;
use super::rules::layout::sync_conflict;
use super::rules::notes::secret::SECRET;
use super::{Finding, rules};
use crate::error::{Code, Error, Result};
use crate::markdown::Note;
use crate::suggest;
use crate::vault::profile::kind::NoteKind;
use crate::vault::settings::{self, Class};
use crate::vault::{Vault, path};

/// No comment silences these: each is fixed faster than it is excused.
const NEVER_IGNORED: [&str; 4] = ["undated", "bad-date", "bad-provenance", "secret"];
/// These are about no one line of the text, so their comment may stand anywhere in the note.
const WHOLE_NOTE: [&str; 10] = [
    "bloat",
    "over-budget",
    "note-name",
    "unindexed",
    "schema",
    "orphan",
    "old-draft",
    "open-question",
    "dead-source",
    "aged",
];
/// These are about the memory, wherever they are found.
const ABOUT_MEMORY: [&str; 7] = [
    "memory-missing",
    "pending",
    "conflict",
    "stale",
    "stale-source",
    "unloaded",
    "over-budget",
];
/// A link may point into these, but what a tool generated there is nobody's to fix.
const BUILD_FOLDERS: [&str; 6] = ["target", "build", "dist", "vendor", "_build", "_site"];

pub struct Policy<'a> {
    vault: &'a Vault,
}

impl<'a> Policy<'a> {
    /// Fails if the settings name a rule that does not exist.
    pub fn of(vault: &'a Vault) -> Result<Policy<'a>> {
        match vault
            .settings
            .rules
            .iter()
            .find(|(id, _)| rules::find(id).is_none())
        {
            None => Ok(Policy { vault }),
            Some((id, _)) => Err(Error::new(
                Code::InvalidSettings,
                format!("{}: `rules.{id}` is not a rule", settings::FILE),
                suggest::suggest(id, &rules::ids()),
            )),
        }
    }

    /// For a vault whose settings are known to be sound, or must be lived with.
    pub fn unchecked(vault: &'a Vault) -> Policy<'a> {
        Policy { vault }
    }

    fn in_settings(&self, rule: &str) -> Option<Option<Class>> {
        let set = self.vault.settings.rules.iter().find(|(id, _)| id == rule);
        set.map(|(_, level)| *level)
    }

    fn in_profile(&self, rule: &str) -> Option<Option<Class>> {
        let set = self
            .vault
            .layout
            .profile
            .rules
            .iter()
            .find(|(id, _)| *id == rule);
        set.map(|(_, level)| *level)
    }

    pub fn is_on(&self, rule: &Rule) -> bool {
        self.class_of(rule).is_some()
    }

    /// The highest class that a finding of `rule` can have here, or `None` if the rule is off.
    pub fn class_of(&self, rule: &Rule) -> Option<Class> {
        let set = self.in_settings(rule.id).or(self.in_profile(rule.id));
        set.unwrap_or(Some(rule.class))
    }

    /// Whether a file yields no findings at all.
    pub fn is_quiet(&self, file: &str) -> bool {
        let mut parts = path::parent(file).as_bytes().split(|byte| *byte == b'/');
        let built = parts.any(|part| BUILD_FOLDERS.iter().any(|name| name.as_bytes() == part));
        self.vault.settings.ignore.covers(file) || (built && !self.vault.guards(file))
    }

    /// The finding with the class that it has in this vault, unless it does not count.
    pub fn weigh(&self, finding: Finding) -> Option<Finding> {
        let layout = &self.vault.layout;
        let outside = self.is_outside(&finding);
        let is_advice = outside
            || (self.vault.kind(&finding.path) == NoteKind::Instructions
                && finding.rule != SECRET.id);
        let class = match self.in_settings(finding.rule) {
            Some(level) => level?,
            None => {
                let class = self
                    .in_profile(finding.rule)
                    .unwrap_or(Some(finding.class))?;
                if is_advice { Class::Advice } else { class }
            }
        };
        let name = finding.target.as_deref().and_then(|t| t.split(':').next());
        let is_directive = name.is_some_and(|name| layout.profile.directives.contains(&name));
        (!self.is_quiet(&finding.path) && !is_directive).then_some(Finding {
            class,
            outside,
            ..finding
        })
    }

    fn is_outside(&self, finding: &Finding) -> bool {
        // A sync tool's copy of a memory file holds memory.
        let original = sync_conflict::original(&finding.path);
        !ABOUT_MEMORY.contains(&finding.rule)
            && self
                .vault
                .is_outside(original.as_ref().unwrap_or(&finding.path))
    }
}

/// Whether an ignore comment in `note` silences a finding about it.
pub fn is_silenced(note: &Note, finding: &Finding) -> bool {
    match finding.rule {
        rule if NEVER_IGNORED.contains(&rule) => false,
        rule if WHOLE_NOTE.contains(&rule) => note.ignores_anywhere(rule),
        rule => note.ignores(finding.line, rule),
    }
}
