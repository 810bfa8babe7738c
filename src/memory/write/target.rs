//! What a caller names to change or end it: a memory by its id, or an entry as `PATH:LINE`. An
//! entry's old text goes to the archive, so that the guard has no loss to object to.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::lifecycle::{self, TargetMemory};
use super::stamping;
use crate::check::finding::redacted_excerpt;
use crate::check::secret;
use crate::error::{Code, Error, Result};
use crate::ledger::change::replace::{self, Replacement};
use crate::ledger::change::{Action, Change, Edit, Op, plan};
use crate::markdown::Note;
use crate::markdown::edit::archive::{self, Archived};
use crate::markdown::edit::document::Document;
use crate::markdown::entry::{self, Entry, EntryFormat};
use crate::markdown::marks::Ending;
use crate::markdown::normalize;
use crate::markdown::sections;
use crate::vault::files::safe_path::SafePath;
use crate::vault::profile::ProfileName;
use crate::vault::profile::layout::FileRole;
use crate::vault::{Vault, path};

pub enum Target<'a> {
    Memory(TargetMemory<'a>),
    Entry(Box<TargetEntry<'a>>),
}

impl<'a> Target<'a> {
    pub fn named(vault: &'a Vault, name: &str) -> Result<Target<'a>> {
        match path::with_line(name)
            .filter(|(file, _)| vault.layout.role(file) != Some(FileRole::Note))
        {
            Some((file, line)) if vault.memories().index(name).is_none() => {
                TargetEntry::at(vault, file, line).map(|it| Target::Entry(it.into()))
            }
            _ => TargetMemory::named(vault, name).map(Target::Memory),
        }
    }

    pub fn vault(&self) -> &'a Vault {
        match self {
            Target::Memory(memory) => memory.vault,
            Target::Entry(entry) => entry.vault,
        }
    }

    pub fn change(&self, op: Op, edits: Vec<Edit>) -> Change {
        match self {
            Target::Memory(memory) => memory.change(op, edits),
            Target::Entry(_) => Change::new(op, edits),
        }
    }

    /// Refuses unless it holds `text`. Lines move, so a place may have come to mean another entry.
    pub fn ensure_holds(&self, text: &str) -> Result<()> {
        let said = match self {
            Target::Memory(it) => secret::redacted(it.memory.content()).into_owned(),
            Target::Entry(it) => it.quote(),
        };
        if normalize::label(&said).contains(&normalize::label(text)) {
            return Ok(());
        }
        let message = format!(
            "that is `{}`, which does not hold `{}`",
            redacted_excerpt(&said),
            redacted_excerpt(text)
        );
        Err(Error::new(
            Code::TextNotFound,
            message,
            "`memvet recall` gives its place as it is now",
        ))
    }

    /// What a reply quotes of it.
    pub fn quote(&self) -> Option<String> {
        match self {
            Target::Memory(_) => None,
            Target::Entry(entry) => Some(entry.quote()),
        }
    }

    /// The edits that end it in favour of `winner`, whatever its status.
    pub fn superseded_by(&self, winner: &Target, reason: &str) -> Result<Vec<Edit>> {
        match (self, winner) {
            (Target::Entry(old), Target::Entry(new))
                if (&old.path, &old.lines) == (&new.path, &new.lines) =>
            {
                let hint = "`memvet revise PATH:LINE --old TEXT --new TEXT` changes a part of it";
                Err(Error::new(
                    Code::InvalidTransition,
                    "the entry would supersede itself",
                    hint,
                ))
            }
            (Target::Entry(entry), _) => Ok(entry.ended(Ending::Superseded)),
            (Target::Memory(old), Target::Memory(new)) => {
                old.ensure_no_cycle(new)?;
                Ok(vec![old.edit(&lifecycle::retirement(
                    reason,
                    Some(new.memory.name()),
                ))?])
            }
            // An entry has no name that would last.
            (Target::Memory(old), Target::Entry(new)) => {
                let reason = format!("{reason} Superseded by: {}", redacted_excerpt(&new.quote()));
                Ok(vec![old.edit(&lifecycle::retirement(reason.trim(), None))?])
            }
        }
    }
}

/// An entry of the main file, or a list item, paragraph or table row of another memory file.
pub struct TargetEntry<'a> {
    vault: &'a Vault,
    pub path: String,
    text: String,
    note: Note,
    pub entry: Entry,
    /// Those that were named: the entry's, or one child's. The archive takes the whole entry.
    pub lines: RangeInclusive<usize>,
}

impl<'a> TargetEntry<'a> {
    pub fn at(vault: &'a Vault, given: &str, line: usize) -> Result<TargetEntry<'a>> {
        let file = SafePath::to_read(vault, given)
            .or_else(|error| SafePath::to_write(vault, given).map_err(|_| error))?;
        let bytes = plan::existing(vault, &file)?;
        if !vault.guards(&file) {
            let hint = "change any other note with `memvet propose replace`";
            return Err(Error::new(
                Code::NotFound,
                format!("{file} is no memory file, so it has no entries"),
                hint,
            ));
        }
        let text = plan::text_of(&file, &bytes)?.to_owned();
        let note = Note::from_bytes(bytes);
        let is_listed = matches!(vault.layout.role(&file), Some(FileRole::Archive) | None);
        let shape = if is_listed {
            EntryFormat::Item
        } else {
            vault.layout.profile.entry
        };
        let entry = entry::at_line(&note, shape, line).ok_or_else(|| {
            let hint = "name a line of the fact itself, and no heading; `memvet search TEXT` gives its place as it is now";
            Error::new(
                Code::NotFound,
                format!("there is no entry at {file}:{line}"),
                hint,
            )
        })?;
        let child = entry
            .child_at(&note, line)
            .filter(|_| *file != vault.archive());
        Ok(TargetEntry {
            lines: child.unwrap_or(entry.lines.clone()),
            vault,
            path: file.to_string(),
            text,
            note,
            entry,
        })
    }

    pub fn quote(&self) -> String {
        secret::redacted_part(&self.note, self.note.span_of(&self.lines))
            .trim()
            .to_owned()
    }

    fn is_archived(&self) -> bool {
        self.path == self.vault.archive()
    }

    fn rewritten(&self, document: &Document) -> Edit {
        Edit::new(
            &self.path,
            Action::rewrite(Some(self.text.as_bytes()), document.to_bytes()),
        )
    }

    fn replaced_by(&self, text: &str) -> Edit {
        let mut document = Document::parse(&self.text);
        document.splice(self.lines.start() - 1..*self.lines.end(), text);
        self.rewritten(&document)
    }

    /// The edit that adds it to the archive. A key stays behind, as it would be new there.
    pub fn archiving(&self, ending: Ending) -> Edit {
        let (file, start) = (self.vault.archive(), archive::START.to_owned());
        let existing = self
            .vault
            .note(&file)
            .unwrap_or_else(|_| Note::from_bytes(start.clone().into()));
        let mut archived = Archived::of(&self.note, &self.entry);
        let purged =
            secret::purged(archived.item.as_bytes()).and_then(|it| String::from_utf8(it).ok());
        archived.item = ending.put_on(purged.as_ref().unwrap_or(&archived.item));
        let title = self
            .vault
            .layout
            .content
            .as_ref()
            .and_then(|main| main.note.title());
        let text = archive::addition(&existing, title, &[archived]);
        Edit::new(&file, Action::Append { text, start })
    }

    /// The edits that take it out of its file. One that is in the archive only gets the mark.
    pub fn ended(&self, ending: Ending) -> Vec<Edit> {
        let source = self.entry.source(&self.note);
        if self.is_archived() {
            let is_forgotten = Ending::of(source) == Some(Ending::Forgotten);
            return vec![self.replaced_by(&if is_forgotten {
                source.to_owned()
            } else {
                ending.put_on(source)
            })];
        }
        // Left behind, its pin would hold the next entry.
        let is_its_pin = |it: &RangeInclusive<usize>| {
            (it.start() + 1, it.end()) == (*self.lines.start(), self.lines.end())
        };
        let pin = sections::pinned(&self.note).into_iter().find(is_its_pin);
        let pin =
            pin.filter(|it| self.note.text[self.note.line_span(*it.start())].starts_with("<!--"));
        let rest = archive::without(
            &Document::parse(&self.text),
            [pin.unwrap_or(self.lines.clone())],
        );
        vec![self.rewritten(&rest), self.archiving(ending)]
    }

    pub fn revise(&self, replacements: &[Replacement], today: Date) -> Result<Change> {
        let name = format!(
            "the entry at {}:{} (`{}`)",
            self.path,
            self.entry.line(),
            redacted_excerpt(&self.quote())
        );
        let mut revised = replace::replace(
            &name,
            &self.note.text[self.note.span_of(&self.lines)],
            replacements,
        )?
        .text;
        if entry::read(&revised, true).1.is_empty() {
            let hint = "to get rid of it, use `memvet forget`";
            return Err(Error::new(
                Code::SyntaxBreak,
                "the entry would be left empty",
                hint,
            ));
        }
        // The guard takes no new words without a date, where the profile asks for one.
        let layout = &self.vault.layout;
        let needs_date = layout.profile.name == ProfileName::Dated
            && layout.main.as_ref() == Some(&self.path)
            && self.entry.dates().next().is_none();
        if let Some((bullet, rest)) = revised
            .split_once(' ')
            .filter(|it| needs_date && entry::after_bullet(it.0).is_some())
        {
            revised = format!("{bullet} {}", stamping::stamped(self.vault, rest, today));
        }
        self.revision(self.replaced_by(&revised))
    }

    /// As [`TargetEntry::revise`], by a unified diff against its whole file.
    pub fn patch(&self, diff: &str) -> Result<Change> {
        let action = super::edit::patched(self.vault, &self.path, &self.text, diff)?;
        let is_removed = |line: &str| diff.lines().any(|it| it.strip_prefix('-') == Some(line));
        if !self.entry.source(&self.note).lines().any(is_removed) {
            let message = format!(
                "the diff leaves the entry at {}:{} as it is",
                self.path,
                self.entry.line()
            );
            return Err(Error::new(
                Code::TextNotFound,
                message,
                "name the line that it changes",
            ));
        }
        self.revision(Edit::new(&self.path, action))
    }

    fn revision(&self, edit: Edit) -> Result<Change> {
        if self.is_archived() {
            let message = "an archived entry is a record, so it cannot be revised";
            return Err(Error::new(
                Code::InvalidTransition,
                message,
                "`memvet add` the fact as it holds now",
            ));
        }
        Ok(Change::new(
            Op::Revise,
            vec![edit, self.archiving(Ending::Superseded)],
        ))
    }
}
