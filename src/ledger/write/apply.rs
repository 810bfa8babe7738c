//! The one function that writes to a vault. Its order is: crash record, files, index, and last the
//! ref. Until the ref moves nothing has happened, and any failure rolls the rest back.

use super::Writer;
use super::atomic_file::{self, TempFile};
use super::commit::Prepared;
use super::crash::{self, CrashRecord};
use crate::error::{Code, Error, Result};
use crate::ledger::change::plan::{Plan, Planned};

impl Writer<'_> {
    /// Writes the files of `plan`. With no commits `prepared`, it writes them and tells git nothing.
    pub fn apply(&self, plan: &Plan, prepared: Option<&Prepared>) -> Result<()> {
        CrashRecord::new(self, plan, prepared).save(self, plan)?;
        match self.write(plan, prepared) {
            Ok(()) => crash::close(&self.store),
            Err(error) => {
                // If this fails too, the record stays, and the next writer tries again.
                let _ = crash::recover(self);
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
        let entries = prepared.index.iter();
        let entries: Vec<_> = entries
            .map(|entry| (entry.path.as_str(), entry.after.clone()))
            .collect();
        index.stage(&entries, prepared.commit.as_str().len())?;
        index.advance(prepared.parent.as_ref(), &prepared.commit, "memvet")
    }

    /// A file is created before the one that it replaces is removed.
    fn write_files(&self, plan: &Plan) -> Result<()> {
        let changed = plan.files.iter().filter(|file| file.before != file.after);
        let (removed, written): (Vec<_>, Vec<_>) = changed.partition(|file| file.after.is_none());
        let mut in_order = written.into_iter().chain(removed);
        in_order.try_for_each(|file| self.write_file(file))
    }

    fn write_file(&self, planned: &Planned) -> Result<()> {
        let (root, path) = (&self.vault.root, &planned.path);
        let failed = |cause| Error::io(format!("write {path}"), cause);
        let model = root.join(&**planned.moved_from.as_ref().unwrap_or(path));
        let drafted = |bytes| TempFile::beside(&root.join(&**path), bytes, &model);
        let draft = planned.after.as_deref().map(drafted);
        let draft = draft.transpose().map_err(failed)?;
        if let Some(draft) = draft.as_ref().filter(|_| planned.executable) {
            draft.make_executable().map_err(failed)?;
        }
        // An editor takes no lock, so the last look comes as late as it can.
        if !atomic_file::is_plain(root, path) || self.vault.source.bytes(path)? != planned.before {
            return Err(raced(path));
        }
        draft
            .map_or_else(|| atomic_file::remove(root, path), TempFile::publish)
            .map_err(failed)
    }
}

/// Somebody else wrote between our reading and our writing.
fn raced(what: &str) -> Error {
    let message = format!("{what} changed while memvet was writing, so nothing was written");
    let hint = "try again";
    Error::new(Code::ConcurrentWrite, message, hint)
}
