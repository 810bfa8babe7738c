//! The one function that writes to a vault. Its order is: crash record, files, index, and last the
//! ref. Until the ref moves nothing has happened, and any failure rolls the rest back.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::atomic_file::TempFile;
use super::commit::Prepared;
use super::{Writer, crash, recovery};
use crate::error::{Code, Error, Result};
use crate::git::IndexEntry;
use crate::ledger::change::plan::{Plan, Planned, raced};
use crate::vault::files::safe_path;
use crate::vault::{Vault, path};

impl Writer<'_> {
    /// Writes the files of `plan`. With no commits `prepared`, it writes them and tells git nothing.
    pub fn apply(&self, plan: &Plan, prepared: Option<&Prepared>) -> Result<()> {
        // One file is whole by itself, and a sandbox may leave no place for the record.
        if prepared.is_none() && (plan.files.len() == 1 || self.store.repo.is_read_only()) {
            return self.write_files(plan);
        }
        crash::save(self, plan, prepared)?;
        match self.write(plan, prepared) {
            Ok(()) => crash::close(&self.store),
            Err(error) => {
                // If this fails too, the record stays, and the next writer tries again.
                let _ = recovery::recover(self);
                // Git can fail after it has moved the ref, and the write is whole all the same.
                let head = self.store.head().ok().flatten().map(|head| head.oid);
                let landed =
                    prepared.is_some_and(|prepared| head.as_ref() == Some(&prepared.commit));
                if landed { Ok(()) } else { Err(error) }
            }
        }
    }

    fn write(&self, plan: &Plan, prepared: Option<&Prepared>) -> Result<()> {
        let Some(prepared) = prepared else {
            return self.write_files(plan);
        };
        let owner = crash::owner(self);
        let index = self.store.repo.lock_index(&owner, &self.lock)?;
        if self.store.head()?.map(|head| head.oid) != prepared.parent {
            return Err(raced("the branch"));
        }
        self.write_files(plan)?;
        let entries = prepared.index.iter().map(|file| {
            let blob = file.after.clone();
            (
                file.path.as_str(),
                IndexEntry {
                    blob,
                    ..file.staged
                },
            )
        });
        index.stage(&Vec::from_iter(entries), prepared.commit.as_str().len())?;
        index.advance(prepared.parent.as_ref(), &prepared.commit, "memvet")
    }

    /// A file is created before the one that it replaces is removed.
    fn write_files(&self, plan: &Plan) -> Result<()> {
        let changed = plan.files.iter().filter(|file| file.before != file.after);
        let (removed, written): (Vec<_>, Vec<_>) = changed.partition(|file| file.after.is_none());
        let mut in_order = written.into_iter().chain(removed);
        in_order.try_for_each(|file| self.write_file(file, &plan.made_folders))
    }

    fn write_file(&self, planned: &Planned, made: &[String]) -> Result<()> {
        let (vault, path) = (&self.vault, &planned.path);
        let failed = |cause| Error::io(format!("write {path}"), cause);
        let target = place(vault, path).ok_or_else(|| raced(path))?;
        let model = vault
            .root
            .join(&**planned.moved_from.as_ref().unwrap_or(path));
        let drafted = |bytes| TempFile::beside(&target, bytes, &model);
        let draft = planned.after.as_deref().map(drafted);
        let draft = draft.transpose().map_err(failed)?;
        if let Some(draft) = draft.as_ref().filter(|_| planned.executable) {
            draft.make_executable().map_err(failed)?;
        }
        // An editor takes no lock, so the last look comes as late as it can.
        let mut replaced = File::open(&target).ok();
        let now = match &mut replaced {
            Some(file) => Some(rest_of(file).map_err(failed)?),
            None => vault.source.bytes(path)?,
        };
        if now != planned.before || place(vault, path).as_ref() != Some(&target) {
            return Err(raced(path));
        }
        match (draft, replaced) {
            (Some(draft), mut replaced) => {
                if let Err(cause) = draft.publish() {
                    // On FAT and many network drives, Windows replaces no file that is open.
                    let own = replaced.take().filter(|_| cfg!(windows));
                    drop(own.ok_or_else(|| failed(cause))?);
                    draft.publish().map_err(|cause| in_use(failed(cause)))?;
                }
                replaced.map_or(Ok(()), |old| keep_late_append(old, &target))
            }
            (None, Some(old)) => {
                drop(old);
                fs::remove_file(target).map(|()| prune(vault, path, made))
            }
            // A sparse checkout hides it.
            (None, None) => Ok(()),
        }
        .map_err(failed)
    }
}

/// A virus scanner or a sync client holds a file only briefly, so the write starts over.
fn in_use(error: Error) -> Error {
    let hint = "close the program that has it open, or make it writable, then try again";
    Error::new(Code::ConcurrentWrite, error.to_string(), hint)
}

fn rest_of(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map(|_| bytes)
}

/// What was appended between the last look and the rename went to the `replaced` file.
fn keep_late_append(mut replaced: File, target: &Path) -> io::Result<()> {
    match rest_of(&mut replaced)? {
        late if late.is_empty() => Ok(()),
        late => File::options().append(true).open(target)?.write_all(&late),
    }
}

/// Where the bytes of `file` lie. `None` if dots or a symlink lead where no write may go.
pub fn place(vault: &Vault, file: &str) -> Option<PathBuf> {
    let folders = path::folders(file);
    if file.split('/').any(|part| matches!(part, "" | "..")) {
        None
    } else if folders
        .chain([file])
        .any(|it| vault.root.join(it).is_symlink())
    {
        safe_path::link_target(vault, file)
    } else {
        Some(vault.root.join(file))
    }
}

/// Removes the folders that `file` has left empty, if memvet `made` them. The user's own stay.
pub fn prune(vault: &Vault, file: &str, made: &[String]) {
    let is_own = |folder: &str| {
        let mut tops = made.iter().map(String::as_str).chain([".ledger"]);
        tops.any(|top| folder == top || path::below(folder, top).is_some())
    };
    let mut folder = path::parent(file);
    while !folder.is_empty() && is_own(folder) && fs::remove_dir(vault.root.join(folder)).is_ok() {
        folder = path::parent(folder);
    }
}
