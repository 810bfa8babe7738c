//! The vault as the repairs so far have left it, and what `check` finds there.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use encoding_rs::Encoding;
use schemars::JsonSchema;
use serde::Serialize;

use super::past::Past;
use crate::check::rule::Rule;
use crate::check::rules::drift;
use crate::check::rules::layout::size::OVER_BUDGET;
use crate::check::{self, Finding, Policy, Report};
use crate::clock::Clock;
use crate::error::Result;
use crate::ledger::history::store::StoreLocation;
use crate::markdown::edit::document::Document;
use crate::markdown::sections::{self, NoteSection};
use crate::markdown::{Note, text};
use crate::project::Project;
use crate::vault::Vault;
use crate::vault::files::overlay::Overlay;
use crate::vault::files::safe_path::SafePath;
use crate::vault::profile::ProfileName;
use crate::vault::profile::layout::Main;
use crate::vault::settings::Class;
use crate::vault::settings::zones::{TrustedMode, Zone};

/// One repair.
#[derive(Serialize, JsonSchema)]
pub struct Correction {
    /// The rule whose finding it fixes.
    pub rule: &'static str,
    /// The file that it changes.
    pub path: String,
    /// What is done, and to what.
    pub message: String,
}

/// What the caller asks for beyond the findings.
pub struct Wishes {
    /// What a file is in, if it is not UTF-8 and has no BOM.
    pub encoding: Option<&'static Encoding>,
    /// The most of its limit that the main file is to take, in percent.
    pub fit: Option<usize>,
    /// The headings below which room may be made. With any, nothing else is repaired.
    pub sections: Vec<String>,
}

impl Wishes {
    pub fn names(&self, section: &NoteSection) -> bool {
        self.sections.iter().any(|it| section.is_named(it))
    }
}

pub struct RepairedVault<'a> {
    pub original: &'a Vault,
    pub project: &'a Project,
    place: StoreLocation,
    pub past: Past,
    pub clock: &'a Clock,
    pub wishes: &'a Wishes,
    pub vault: Vault,
    pub findings: Vec<Finding>,
    /// The lines of the main file with a dead link that the baseline accepts there, and only there.
    pub excused: HashSet<usize>,
    /// The lines of the main file that are pinned, and those of the sections that were named.
    pub pinned: Vec<RangeInclusive<usize>>,
    chosen: Vec<RangeInclusive<usize>>,
    /// The `[labels]` of the main file's link definitions and footnotes, in lower case.
    pub labels: Vec<String>,
    /// The files that sections were moved to.
    pub topics: Vec<String>,
    pub files: BTreeMap<String, Vec<u8>>,
    pub corrections: Vec<Correction>,
}

impl<'a> RepairedVault<'a> {
    pub fn new(
        original: &'a Vault,
        project: &'a Project,
        place: StoreLocation,
        past: Past,
        clock: &'a Clock,
        wishes: &'a Wishes,
    ) -> Result<RepairedVault<'a>> {
        let mut draft = RepairedVault {
            original,
            project,
            place,
            past,
            clock,
            wishes,
            vault: original.clone(),
            pinned: Vec::new(),
            labels: Vec::new(),
            chosen: Vec::new(),
            topics: Vec::new(),
            findings: Vec::new(),
            excused: HashSet::new(),
            files: BTreeMap::new(),
            corrections: Vec::new(),
        };
        draft.survey().map(|()| draft)
    }

    /// Whether any of these lines of the main file is pinned.
    pub fn is_pinned(&self, lines: &RangeInclusive<usize>) -> bool {
        let overlaps =
            |pin: &RangeInclusive<usize>| pin.start() <= lines.end() && lines.start() <= pin.end();
        self.pinned.iter().any(overlaps)
    }

    /// Sees the vault as the next `check` will, which recognises its profile anew.
    pub fn survey(&mut self) -> Result<()> {
        if !self.files.is_empty() {
            let files = self.files.clone().into_iter();
            let files = files.map(|(file, bytes)| (file, Some(bytes).into()));
            let source = Overlay::shared(&self.original.source, files);
            self.vault = self.original.with_profile_of(source);
        }
        if let Some((_, main)) = self.vault.layout.main_file() {
            self.pinned = sections::pinned(&main.note);
            let label =
                |line: &str| Some(line.strip_prefix('[')?.split_once("]:")?.0.to_lowercase());
            self.labels = main
                .note
                .text
                .lines()
                .filter_map(label)
                .map(|it| format!("[{it}]"))
                .collect();
            let named = sections::all(&main.note)
                .into_iter()
                .filter(|it| self.wishes.names(it));
            self.chosen = named.map(|it| it.lines).collect();
        }
        let policy = Policy::of(&self.vault)?;
        let survey = check::run(&self.vault, Some(self.project), &policy, self.clock)?;
        let linked_lines = |findings: &[Finding]| -> HashSet<usize> {
            let main = self.vault.layout.main.as_ref();
            let is_link =
                |f: &&Finding| Some(&f.path) == main && f.target.is_some() && !drift::is_drift(f);
            findings.iter().filter(is_link).map(|f| f.line).collect()
        };
        let all = linked_lines(&survey.findings);
        self.findings = Report::new(&self.vault, survey)?.findings;
        self.excused = &all - &linked_lines(&self.findings);
        Ok(())
    }

    /// The findings of `rule` that call for a repair, by path. Advice does not, but for the budget.
    pub fn found(&self, rule: &Rule) -> Vec<Finding> {
        let counts =
            |finding: &&Finding| finding.class != Class::Advice || rule.id == OVER_BUDGET.id;
        let of_rule = self.findings.iter().filter(|it| it.rule == rule.id);
        of_rule.filter(counts).cloned().collect()
    }

    /// Whether the ledger would take a change to `file`, at once or with approval.
    pub fn may_write(&self, file: &str) -> bool {
        let vault = self.original;
        let generated =
            vault.layout.profile.name == ProfileName::Codex && vault.layout.role(file).is_some();
        let open = match self.place {
            StoreLocation::Provisional => vault.guards(file),
            _ => vault.zones.mode != TrustedMode::Safe || vault.zones.of(file) != Zone::Trusted,
        };
        let is_allowed = vault
            .zones
            .role
            .as_ref()
            .is_none_or(|role| role.writes(file));
        open && is_allowed && !generated && SafePath::to_write(vault, file).is_ok()
    }

    /// A file that may be edited: one that may be written, and is UTF-8.
    pub fn open(&self, file: &str) -> Option<(Note, Document)> {
        if !self.may_write(file) {
            return None;
        }
        let bytes = self.vault.source.read(file).ok()?;
        let document = Document::parse(text::strict(&bytes)?);
        Some((Note::of_file(file, bytes), document))
    }

    /// The main file and its path, if it may be edited.
    pub fn main(&self) -> Option<(String, Arc<Main>, Document)> {
        let layout = &self.vault.layout;
        let (path, main) = layout.main.clone().zip(layout.content.clone())?;
        self.open(&path).map(|(_, document)| (path, main, document))
    }

    /// Adds what `text` makes for it to `file`. A new one begins with `start`, and has the main
    /// file's line ends. Says whether the file may be edited.
    pub fn append(&mut self, file: &str, start: &str, text: impl FnOnce(&Note) -> String) -> bool {
        let new = || {
            let mut new = self.main()?.2.with_lines(Vec::new());
            new.final_newline = true;
            new.append(start);
            self.may_write(file)
                .then(|| (Note::from_bytes(new.to_bytes()), new))
        };
        let Some((note, mut document)) = self
            .vault
            .source
            .kind(file)
            .map_or_else(new, |_| self.open(file))
        else {
            return false;
        };
        document.append(&text(&note));
        self.write(file, document.to_bytes());
        true
    }

    /// Whether `line` of the main file is in a section that the caller named, if they named any.
    pub fn is_chosen(&self, line: usize) -> bool {
        self.wishes.sections.is_empty() || self.chosen.iter().any(|it| it.contains(&line))
    }

    pub fn write(&mut self, file: &str, bytes: Vec<u8>) {
        self.files.insert(file.to_owned(), bytes);
    }

    pub fn record(&mut self, rule: &'static str, file: &str, message: String) {
        self.corrections.push(Correction {
            rule,
            path: file.to_owned(),
            message,
        });
    }
}
