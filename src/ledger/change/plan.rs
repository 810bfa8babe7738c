//! Works out the bytes that a change gives each file. It writes nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Action, Base, Change, Edit, Op, relocate, replace};
use crate::error::{Code, Error, Result};
use crate::ledger::history::store::Store;
use crate::ledger::history::undo;
use crate::markdown::edit::document::Document;
use crate::markdown::edit::placement;
use crate::markdown::text;
use crate::vault::files::overlay::Overlay;
use crate::vault::files::safe_path::{self, SafePath};
use crate::vault::files::{FileKind, MAX_NOTE_BYTES, Source, walk};
use crate::vault::records::proposals;
use crate::vault::settings::config_json::Config;
use crate::vault::settings::obsidian;
use crate::vault::{Vault, path};

/// Smaller notes may be rewritten whole.
pub const SMALL_NOTE: usize = 512;

/// One file, as it is on disk and as it will be. `None` is no file.
#[derive(Clone, Debug)]
pub struct Planned {
    pub path: SafePath,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// The file whose permissions it takes over.
    pub moved_from: Option<SafePath>,
    /// Whether an undo brings it back as the executable file that it was.
    pub executable: bool,
    /// Set by [`Action::Record`], to what the history should show before.
    pub recorded: Option<Option<Vec<u8>>>,
    /// What the commit holds in place of `after`, where a person's edits stay out of it.
    pub without_edits: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub files: Vec<Planned>,
    /// The folders that the transactions which it undoes have made. They go, if it empties them.
    pub made_folders: Vec<String>,
}

/// What to do with a change whose file has changed since it was proposed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfStale {
    Refuse,
    /// Apply a replacement if its texts still match, and move or delete the file as it is now.
    Rebase,
}

impl IfStale {
    pub fn rebase_if(wanted: bool) -> IfStale {
        if wanted {
            IfStale::Rebase
        } else {
            IfStale::Refuse
        }
    }
}

impl Plan {
    pub fn of(vault: &Vault, store: &Store, change: &Change, if_stale: IfStale) -> Result<Plan> {
        let mut planner = Planner::new(vault, change.op, if_stale);
        let moved = (if_stale == IfStale::Rebase).then(|| relocate::rebuilt(vault, change));
        let moved = moved.flatten().transpose()?;
        for edit in &moved.as_ref().unwrap_or(change).edits {
            planner.edit(edit)?;
        }
        if if_stale == IfStale::Refuse {
            relocate::ensure_no_link_missed(vault, change)?;
        }
        undo::plan(&mut planner, store, &change.undoes)?;
        let mut plan = planner.plan;
        plan.files
            .retain(|file| file.before != file.after || file.recorded.is_some());
        for file in &plan.files {
            if file.after.as_ref().map_or(0, Vec::len) as u64 > MAX_NOTE_BYTES {
                let message = format!("{} would be over 16 MiB", file.path);
                let hint = "write to another note";
                return Err(Error::new(Code::OverLimit, message, hint));
            }
        }
        Ok(plan)
    }

    pub fn paths(&self) -> Vec<String> {
        self.files.iter().map(|it| it.path.to_string()).collect()
    }

    pub fn of_file(file: Planned) -> Plan {
        let files = vec![file];
        Plan {
            files,
            ..Plan::default()
        }
    }

    /// The outermost folders that its files need, and that do not exist yet.
    pub fn new_folders(&self, vault: &Vault) -> Vec<String> {
        let created = self
            .files
            .iter()
            .filter(|it| it.before.is_none() && !it.is_proposal());
        let outermost = created.filter_map(|Planned { path, .. }| {
            let mut folders = path::folders(path);
            folders.find(|folder| vault.source.kind(folder).is_none())
        });
        let folders = BTreeSet::from_iter(outermost);
        folders.into_iter().map(str::to_owned).collect()
    }

    /// Fails if a file has changed since it was planned, so that what was read meanwhile may differ.
    pub fn ensure_current(&self, vault: &Vault) -> Result<()> {
        let has_changed = |it: &&Planned| {
            vault
                .source
                .bytes(&it.path)
                .is_ok_and(|now| now != it.before)
        };
        let changed = self.files.iter().find(has_changed);
        changed.map_or(Ok(()), |file| Err(raced(&file.path)))
    }

    /// The vault's files as they would be.
    pub fn applied_to(&self, source: &Arc<dyn Source>) -> Arc<dyn Source> {
        let content = |file: &Planned| (file.path.to_string(), file.after.clone().into());
        Overlay::shared(source, self.files.iter().map(content))
    }
}

pub struct Planner<'a> {
    pub vault: &'a Vault,
    op: Op,
    if_stale: IfStale,
    pub plan: Plan,
}

impl Planner<'_> {
    pub fn new(vault: &Vault, op: Op, if_stale: IfStale) -> Planner<'_> {
        Planner {
            vault,
            op,
            if_stale,
            plan: Plan::default(),
        }
    }

    /// The file at `path`, with what the edits so far have made of it.
    pub fn file(&mut self, given: &str) -> Result<&mut Planned> {
        let is_own = (self.op.keeps_records() && given.starts_with(".ledger/"))
            || (self.op == Op::Init && obsidian::is_starters(given));
        let path = if is_own {
            SafePath::own(self.vault, given)?
        } else {
            SafePath::to_write(self.vault, given)?
        };
        let known = self.plan.files.iter().position(|file| file.path == path);
        if known.is_none() {
            let before = self.read(&path)?;
            self.plan.files.push(Planned::holding(path, before));
        }
        let last = self.plan.files.len() - 1;
        Ok(&mut self.plan.files[known.unwrap_or(last)])
    }

    fn read(&self, file: &SafePath) -> Result<Option<Vec<u8>>> {
        let source = &*self.vault.source;
        let mut folders = path::folders(file);
        let (problem, hint) = match source.kind(file) {
            Some(FileKind::File) => return source.bytes(file),
            Some(_) => ("is not a regular file", "give a note's path"),
            None if walk::is_evicted(source, file) => (
                "is in the cloud, and not on this disk",
                "open it once, so that it is downloaded",
            ),
            None if folders.any(|folder| source.is_file(folder)) => {
                ("lies below a file", "choose another path")
            }
            None => return Ok(None),
        };
        let message = format!("`{file}` {problem}");
        Err(Error::new(Code::TargetExists, message, hint))
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        let (vault, rebase) = (self.vault, self.if_stale == IfStale::Rebase);
        let shape = vault.layout.profile.entry;
        let file = self.file(&edit.path)?;
        match &edit.action {
            Action::Create { .. } if file.after.is_some() => {
                let hint = "change it with `memvet propose replace`, or choose another path";
                let message = format!("{} exists already", file.path);
                return Err(Error::new(Code::TargetExists, message, hint).retriable());
            }
            Action::Create { text } => file.after = Some(text.clone().into()),
            Action::Append { text, start } => {
                file.edit_lines(start, |document| document.append(text))?
            }
            Action::AddEntry { text, section } => {
                file.edit_lines("# Memory\n", |document| {
                    placement::add_entry(document, shape, section.as_deref(), text)
                })?;
            }
            Action::RemoveEntry { source } => {
                if !file.edit_lines("", |document| {
                    placement::remove_entry(document, shape, source)
                })? {
                    return Err(stale(&file.path));
                }
            }
            Action::Replace { base, replacements } => {
                if !rebase || file.after.is_none() {
                    file.expect(Some(base))?;
                }
                let text = file.text()?.unwrap_or("");
                let replaced = replace::replace(&file.path, text, replacements)?;
                ensure_patch(vault, &file.path, text.len(), replaced.removed)?;
                file.after = Some(replaced.text.into());
            }
            Action::Rewrite { base, content } => {
                file.expect(base.as_ref())?;
                file.after = Some(content.bytes().to_vec());
            }
            Action::Expect { base } => file.expect(Some(base))?,
            Action::Delete { base } => {
                if !rebase || file.after.is_none() {
                    file.expect(Some(base))?;
                }
                file.after = None;
            }
            Action::Move { base, to } => {
                file.expect(Some(base))?;
                let (from, bytes) = (file.path.clone(), file.after.take());
                self.arrive(from, bytes, to)?;
            }
            Action::Record { was } => file.recorded = Some(was.clone()),
        }
        Ok(())
    }

    fn arrive(&mut self, from: SafePath, bytes: Option<Vec<u8>>, to: &str) -> Result<()> {
        let file = self.file(to)?;
        if file.after.is_some() || file.path == from {
            let hint = "choose another name; letter case alone does not make one";
            let message = format!("{} exists already", file.path);
            return Err(Error::new(Code::DestinationExists, message, hint));
        }
        (file.after, file.moved_from) = (bytes, Some(from));
        Ok(())
    }
}

impl Planned {
    /// A file that holds `bytes`, and so far stays as it is.
    pub fn holding(path: SafePath, bytes: Option<Vec<u8>>) -> Planned {
        Planned {
            path,
            after: bytes.clone(),
            before: bytes,
            moved_from: None,
            executable: false,
            recorded: None,
            without_edits: None,
        }
    }

    pub fn is_proposal(&self) -> bool {
        path::below(&self.path, proposals::FOLDER).is_some()
    }

    fn expect(&self, base: Option<&Base>) -> Result<()> {
        if self.after.as_deref().map(Base::of).as_ref() == base {
            Ok(())
        } else {
            Err(stale(&self.path))
        }
    }

    /// Splicing UTF-8 into a file of another encoding would spoil it.
    fn text(&self) -> Result<Option<&str>> {
        let bytes = self.after.as_deref();
        bytes.map(|bytes| text_of(&self.path, bytes)).transpose()
    }

    fn edit_lines<R>(&mut self, start: &str, edit: impl FnOnce(&mut Document) -> R) -> Result<R> {
        let mut document = Document::parse(self.text()?.unwrap_or(start));
        document.final_newline |= self.after.is_none();
        let result = edit(&mut document);
        self.after = Some(document.to_bytes());
        Ok(result)
    }
}

pub fn text_of<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a str> {
    text::strict(bytes).ok_or_else(|| {
        let message = format!("{path} is not UTF-8 text");
        let hint = "save it as UTF-8 first";
        Error::new(Code::NotText, message, hint)
    })
}

/// The bytes of a file that a change is built on.
pub fn existing(vault: &Vault, file: &SafePath) -> Result<Vec<u8>> {
    let bytes = vault.source.bytes(file)?;
    bytes.ok_or_else(|| safe_path::not_found(file))
}

pub fn stale(path: &str) -> Error {
    let hint = "read the note again and propose anew; `approve --rebase` applies a move, a deletion, or replacements that still match";
    let message = format!("{path} has changed since it was read");
    Error::new(Code::StaleHash, message, hint)
}

/// Somebody else wrote between our reading and our writing.
pub fn raced(what: &str) -> Error {
    let message = format!("{what} changed while memvet was writing, so nothing was written");
    Error::new(Code::ConcurrentWrite, message, "try again")
}

pub fn ensure_patch(vault: &Vault, path: &str, size: usize, removed: usize) -> Result<()> {
    let threshold = Config::read(&*vault.source)?.patch_threshold;
    if size > SMALL_NOTE && removed as f64 > size as f64 * threshold {
        let message = format!("the edit replaces {removed} of the {size} bytes of {path}");
        let hint = "change only the passages that must change, or create a new note";
        return Err(Error::new(Code::PatchTooLarge, message, hint));
    }
    Ok(())
}
