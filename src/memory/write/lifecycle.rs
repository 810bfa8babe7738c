//! Builds the changes that move a memory along: `scratch → working → canonical`, and to its end.

use super::block::{self, scalar};
use crate::check::Finding;
use crate::check::rules::memories::lifecycle::{STALE_SOURCE, about};
use crate::clock::{self, Clock};
use crate::error::{Code, Error, Result};
use crate::ledger::change::replace::{self, Replacement};
use crate::ledger::change::{Action, Base, Change, Edit, Op, plan};
use crate::project::Project;
use crate::project::citation::{Citation, Fate};
use crate::vault::memories::MISSING;
use crate::vault::memories::note::{self, MemoryNote, MemoryStatus};
use crate::vault::profile::layout::NOTE_FOLDERS;
use crate::vault::{Vault, path};

/// One of memvet's own memories, with the exact text that a change to it is built on.
pub struct TargetMemory<'a> {
    pub memory: &'a MemoryNote,
    index: usize,
    pub vault: &'a Vault,
    text: String,
}

impl<'a> TargetMemory<'a> {
    pub fn named(vault: &'a Vault, name: &str) -> Result<TargetMemory<'a>> {
        let memories = vault.memories();
        let place = path::with_line(name).map(|(file, _)| path::follow("", file));
        let Some(index) = memories.index(place.as_deref().unwrap_or(name)) else {
            return Err(unknown(vault, name));
        };
        let memory = &*memories.all[index];
        let bytes = vault.source.bytes(&memory.path)?.unwrap_or_default();
        let text = plan::text_of(&memory.path, &bytes)?.to_owned();
        Ok(TargetMemory {
            memory,
            index,
            vault,
            text,
        })
    }

    /// A memory that another is to name as its source, predecessor or successor.
    pub fn cited(vault: &'a Vault, name: &str) -> Result<TargetMemory<'a>> {
        let target = TargetMemory::named(vault, name).map_err(|error| {
            Error::new(Code::InvalidSource, error.to_string(), error.hint.clone())
        })?;
        match target.memory.status {
            MemoryStatus::Forgotten => Err(Error::new(
                Code::InvalidSource,
                format!("{name} was forgotten"),
                "cite only what `memvet recall` returns",
            )),
            _ => Ok(target),
        }
    }

    /// Sets keys of its block.
    pub fn edit(&self, settings: &[(&str, String)]) -> Result<Edit> {
        Ok(self.rewrite(block::with(&self.memory.path, &self.text, settings)?))
    }

    fn rewrite(&self, new: String) -> Edit {
        let action = Action::rewrite(Some(self.text.as_bytes()), new.into());
        Edit::new(&self.memory.path, action)
    }

    /// Makes a change stale once this memory is no longer as it is now.
    pub fn unchanged(&self) -> Edit {
        let base = Base::of(self.text.as_bytes());
        Edit::new(&self.memory.path, Action::Expect { base })
    }

    /// Its name and its state, as a memory that is distilled from it records them.
    pub fn as_source(&self) -> (&'a str, String) {
        (self.memory.name(), self.vault.memories().state(self.index))
    }

    pub fn change(&self, op: Op, edits: Vec<Edit>) -> Change {
        Change {
            memory: self.memory.id.clone(),
            entity: self.memory.entity.clone(),
            ..Change::new(op, edits)
        }
    }

    /// As [`TargetMemory::change`], for one that takes back or rewords what the memory says. A person
    /// who let it replace a canonical memory did so for these words.
    fn reversal(&self, op: Op, edits: Vec<Edit>) -> Change {
        let memories = self.vault.memories();
        let is_replaced = |old: &usize| {
            memories.all[*old].status == MemoryStatus::Canonical
                && memories.successor(*old) == Some(self.index)
        };
        let approval_reason = (0..memories.all.len()).find(is_replaced).map(|old| {
            let (name, old) = (self.memory.name(), memories.all[old].name());
            format!("{name} stands in for the canonical memory {old}")
        });
        Change {
            approval_reason,
            ..self.change(op, edits)
        }
    }

    fn refuse<T>(&self, action: &str, hint: &str) -> Result<T> {
        let (name, status) = (self.memory.name(), self.memory.status.name());
        Err(Error::new(
            Code::InvalidTransition,
            format!("{name} is {status}, so it cannot be {action}"),
            hint.replace("ID", name),
        ))
    }

    /// The replacements are made in its content, never in its frontmatter.
    pub fn revise(&self, replacements: &[Replacement], confidence: Option<&str>) -> Result<Change> {
        if self.memory.status == MemoryStatus::Forgotten {
            return self.refuse("revised", "remember the fact anew");
        }
        let (head, body) = self.head_and_body();
        let revised = replace::replace(self.memory.name(), body, replacements)?.text;
        if revised.trim().is_empty() {
            let message = "the memory would be left empty";
            let hint = "to get rid of it, use `memvet forget`";
            return Err(Error::new(Code::SyntaxBreak, message, hint));
        }
        // With the whole note as the old text, not even `--rebase` applies it to another.
        let whole = Replacement {
            old: self.text.clone(),
            new: block::with(
                &self.memory.path,
                &format!("{head}{revised}"),
                &Vec::from_iter(confidence.map(|it| ("confidence", it.to_owned()))),
            )?,
            count: 1,
        };
        if whole.new == whole.old {
            return Ok(self.change(Op::Revise, vec![self.unchanged()]));
        }
        let action = Action::Replace {
            base: Base::of(self.text.as_bytes()),
            replacements: vec![whole],
        };
        Ok(self.reversal(Op::Revise, vec![Edit::new(&self.memory.path, action)]))
    }

    /// As [`TargetMemory::revise`], by a unified diff against its whole note.
    pub fn patch(&self, diff: &str) -> Result<Change> {
        if self.memory.status == MemoryStatus::Forgotten {
            return self.refuse("revised", "remember the fact anew");
        }
        let action = super::edit::patched(self.vault, &self.memory.path, &self.text, diff)?;
        Ok(self.reversal(Op::Revise, vec![Edit::new(&self.memory.path, action)]))
    }

    /// Its text as it is on disk, split after the frontmatter.
    fn head_and_body(&self) -> (&str, &str) {
        let note = &self.memory.note;
        let lines = note.text[..note.body].lines().count();
        let head = self.text.split_inclusive('\n').take(lines);
        self.text.split_at(head.map(str::len).sum())
    }

    pub fn promote(&self, to: MemoryStatus) -> Result<Change> {
        match (self.memory.status, to) {
            _ if self.vault.memories().successor(self.index).is_some() => {
                self.refuse("promoted once it is superseded", "promote its successor")
            }
            (MemoryStatus::Scratch, MemoryStatus::Working)
            | (MemoryStatus::Working, MemoryStatus::Canonical) => Ok(self.change(
                Op::Promote,
                vec![self.edit(&[("status", to.name().to_owned())])?],
            )),
            (MemoryStatus::Scratch, _) => self.refuse(
                "made canonical",
                "it must be working first: `memvet promote ID working`",
            ),
            _ => self.refuse(
                &format!("promoted to {}", to.name()),
                "a memory goes from scratch to working to canonical, a step at a time",
            ),
        }
    }

    pub fn retire(&self, reason: &str, successor: Option<&str>) -> Result<Change> {
        let successor = successor
            .map(|name| TargetMemory::cited(self.vault, name))
            .transpose()?;
        if let Some(next) = &successor {
            self.ensure_no_cycle(next)?;
        }
        let name = successor.as_ref().map(|next| next.memory.name());
        let own = match (self.memory.status, name) {
            (MemoryStatus::Working | MemoryStatus::Canonical, _) => {
                self.edit(&retirement(reason, name))?
            }
            (MemoryStatus::Retired, Some(name)) => self.edit(&[("superseded_by", scalar(name))])?,
            (MemoryStatus::Retired, None) => self.unchanged(),
            (MemoryStatus::Forgotten, _) => return self.refuse("retired", "it has ended already"),
            (MemoryStatus::Scratch, _) => {
                let hint = "only what was relied on is retired; use `memvet forget ID`";
                return self.refuse("retired", hint);
            }
        };
        // Whoever approves it agrees to the successor as it is now.
        let mut edits = vec![own];
        edits.extend(successor.iter().map(TargetMemory::unchanged));
        Ok(self.change(Op::Retire, edits))
    }

    pub fn ensure_no_cycle(&self, successor: &TargetMemory) -> Result<()> {
        let mut line = self.vault.memories().line_of_succession(successor.index);
        if successor.index != self.index && line.all(|at| at != self.index) {
            return Ok(());
        }
        let name = self.memory.name();
        let message = format!("{name} would supersede itself: supersession would form a cycle");
        let hint = "to bring an old fact back, remember it anew with `--supersedes`";
        Err(Error::new(Code::InvalidTransition, message, hint))
    }

    pub fn forget(&self) -> Result<Change> {
        if self.memory.status == MemoryStatus::Forgotten {
            return Ok(self.change(Op::Forget, vec![self.unchanged()]));
        }
        let from = &self.memory.path;
        let status = [("status", MemoryStatus::Forgotten.name().to_owned())];
        let marked = block::with(from, &self.text, &status)?;
        let base = Base::of(marked.as_bytes());
        let mut edits = vec![self.rewrite(marked)];
        let to = path::join(NOTE_FOLDERS[1], path::name(from));
        if to != *from {
            edits.push(Edit::new(from, Action::Move { base, to }));
        }
        Ok(self.reversal(Op::Forget, edits))
    }

    /// What has become of the code that it cites, with a warning where that is a guess or nothing.
    pub fn citations_now(&self, project: &Project, warnings: &mut Vec<Finding>) -> Vec<Citation> {
        let mut warn = |message: String| {
            let hint = "to cite other code, run `memvet reconfirm ID --file PATH:A-B`";
            warnings.push(about(&STALE_SOURCE, self.memory, message, hint));
        };
        let mut cited = Vec::new();
        for old in Citation::all_of(self.memory) {
            match project.fate(&old) {
                Some(Fate::Holds(now) | Fate::Changed(Some(now))) => {
                    if !now.starts_like(&old) {
                        warn(format!(
                            "the first line of `{old}` is gone, so it cites `{now}` only by position"
                        ));
                    }
                    cited.push(now);
                }
                Some(_) => warn(format!("`{old}` is gone, and no longer cited")),
                None => cited.push(old),
            }
        }
        cited
    }

    /// Starts its time to live anew, takes its sources as they now are, and has it cite `cited`.
    pub fn reconfirm(&self, cited: &[Citation], clock: &Clock) -> Result<Change> {
        if !self.memory.status.is_live() {
            return self.refuse("reconfirmed", "remember the fact anew");
        }
        let memory = self.memory;
        if let Some(until) = memory.valid_until.filter(|until| *until <= clock.today()) {
            let action = format!("reconfirmed past {until}, when its validity ended");
            return self.refuse(&action, "remember it anew with `--supersedes ID`");
        }
        let mut settings = vec![("confirmed", scalar(&clock.iso()))];
        if memory.expires.is_some() {
            let expires = (memory.ttl_days).and_then(|days| note::days_after(clock.now(), days));
            let expires = expires.map_or("null".to_owned(), |time| scalar(&clock::iso(time)));
            settings.push(("expires", expires));
        }
        let memories = self.vault.memories();
        let state = |name: &'a String| match memories.index(name) {
            Some(source) => (name.as_str(), memories.state(source)),
            None => (name.as_str(), MISSING.to_owned()),
        };
        let states: Vec<(&str, String)> = memory.sources.iter().map(state).collect();
        settings.extend((!states.is_empty()).then(|| ("derivation", block::derivation(&states))));
        settings
            .extend((cited != Citation::all_of(memory)).then(|| ("files", block::files(cited))));
        Ok(self.change(Op::Reconfirm, vec![self.edit(&settings)?]))
    }
}

/// The keys that retire a memory.
pub fn retirement(reason: &str, successor: Option<&str>) -> Vec<(&'static str, String)> {
    let mut keys = vec![
        ("status", MemoryStatus::Retired.name().to_owned()),
        ("retired_reason", scalar(reason)),
    ];
    keys.extend(successor.map(|id| ("superseded_by", scalar(id))));
    keys
}

fn unknown(vault: &Vault, name: &str) -> Error {
    let is_named = |(file, _): &&(String, _)| path::stem(path::name(file)) == Some(name);
    if let Some((file, problem)) = vault.memories().invalid.iter().find(is_named) {
        let message = format!("{file} is no valid memory: {problem}");
        let hint = "see `memvet explain bad-provenance`";
        return Error::new(Code::SyntaxBreak, message, hint);
    }
    if let Some(system) = vault.all_memories().at(name).map(|it| it.format.system) {
        let message =
            format!("{name} is a note of {system}, whose lifecycle memvet does not change");
        let hint = "edit it with `memvet propose`, or in that system";
        return Error::new(Code::InvalidTransition, message, hint);
    }
    if path::with_line(name).is_some() {
        let hint = "an entry has no status: `revise`, `retire` and `forget` take one, and `remember` makes a memory of a fact";
        return Error::new(
            Code::NotFound,
            format!("there is no memory note at `{name}`"),
            hint,
        );
    }
    let mut hint =
        "`memvet recall` lists the memories with their ids, and the entries as PATH:LINE"
            .to_owned();
    if !vault.settings.mounts.is_empty() {
        hint += "; one in a mount is changed in its own vault";
    }
    Error::new(Code::NotFound, format!("there is no memory `{name}`"), hint)
}
