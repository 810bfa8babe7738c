//! What a rule is, and what it gets to look at.

use jiff::civil::Date;

use super::rules::drift::Drift;
use super::rules::memories::lifecycle::Ageing;
use super::{Finding, policy};
use crate::markdown::Note;
use crate::project::Project;
use crate::vault::Vault;
use crate::vault::links::resolve::Resolver;
use crate::vault::memories::Memories;
use crate::vault::memories::statements::CurrentFacts;
use crate::vault::profile::kind::NoteKind;
use crate::vault::profile::layout::{FileRole, Main};
use crate::vault::settings::Class;
use crate::vault::settings::obsidian::Obsidian;

pub struct Rule {
    /// Programs match on it, so it never changes.
    pub id: &'static str,
    /// Its class unless the profile or the settings say otherwise.
    pub class: Class,
    /// When it fires, in one line.
    pub summary: &'static str,
    /// What to do, where a finding has nothing more exact to say.
    pub hint: &'static str,
    /// What `explain` prints.
    pub page: &'static str,
}

/// Defines a rule, whose page is `pages/ID.md` beside the rule's file.
macro_rules! rule {
    ($name:ident, $id:literal, $class:ident, $summary:literal, $hint:literal) => {
        pub const $name: $crate::check::rule::Rule = $crate::check::rule::Rule {
            id: $id,
            class: $crate::vault::settings::Class::$class,
            summary: $summary,
            hint: $hint,
            page: include_str!(concat!("pages/", $id, ".md")),
        };
    };
}
pub(crate) use rule;

/// Rules that are judged together.
pub struct Family {
    pub rules: &'static [Rule],
    pub judge: RuleFn,
}

/// How much of the vault a family needs to see.
pub enum RuleFn {
    /// Each note, by itself.
    Note(fn(&NoteContext, &mut Vec<Finding>)),
    /// Each note that may have a dead link or a link to a retired memory, with the vault around it.
    Links(fn(&VaultContext, &NoteContext, &mut Vec<Finding>)),
    /// The main file's entries.
    Memory(fn(&Memory, &mut Vec<Finding>)),
    /// Every current fact, whether an entry or a memory. It may skip a rule that is not wanted.
    CurrentFacts(fn(&CurrentFacts, IsWanted, &mut Vec<Finding>)),
    /// The vault's files as a whole.
    Files(fn(&VaultContext, &mut Vec<Finding>)),
    /// The same, and the code that they are about, unless the state is an earlier one.
    FilesAndProject(fn(&VaultContext, Option<&Project>, &mut Vec<Finding>)),
    /// The memory, and the code that it is about.
    Project(fn(&Drift, &Memories, &mut Vec<Finding>)),
}

pub type IsWanted<'a> = &'a dyn Fn(&Rule) -> bool;

/// One note under examination.
pub struct NoteContext<'a> {
    pub path: &'a str,
    /// `None` if it is not a memory file.
    pub role: Option<FileRole>,
    pub kind: NoteKind,
    pub note: &'a Note,
    pub is_template: bool,
}

pub struct VaultContext<'a> {
    pub vault: &'a Vault,
    pub resolver: Resolver<'a>,
    pub obsidian: Obsidian,
    /// Other systems' too.
    pub memories: Memories,
    pub ageing: Ageing,
}

impl VaultContext<'_> {
    pub fn note<'a>(&self, path: &'a str, note: &'a Note) -> NoteContext<'a> {
        NoteContext {
            path,
            role: self.vault.layout.role(path),
            kind: self.vault.kind(path),
            note,
            is_template: self.obsidian.is_template(path),
        }
    }

    /// Every note but the templates, read anew, with its index among the listed files.
    pub fn notes(&self) -> impl Iterator<Item = (usize, &str, Note)> {
        let files = self.resolver.files.iter().enumerate();
        let files = files.filter(|(_, file)| !self.obsidian.is_template(&file.path));
        files.filter_map(|(index, file)| Some((index, &*file.path, self.resolver.note(file)?)))
    }

    /// `finding`, unless an ignore comment in its note silences it.
    pub fn unless_silenced(&self, finding: Finding) -> Option<Finding> {
        let note = self.vault.note(&finding.path);
        (!note.is_ok_and(|note| policy::is_silenced(&note, &finding))).then_some(finding)
    }
}

pub struct Memory<'a> {
    pub vault: &'a Vault,
    /// The main file's.
    pub path: &'a str,
    pub main: &'a Main,
    pub today: Date,
}
