//! The one function that writes to a vault. Its order is: crash record, files, index, and last the
//! ref. Until the ref moves nothing has happened, and any failure rolls the rest back.

use super::commit::Prepared;
use super::crash::{self, Record};
use super::file;
use super::plan::Plan;
use super::writer::Writer;
use crate::error::{Code, Error, Result};

impl Writer<'_> {
    /// Writes the files of `plan`. With no commits `prepared`, it writes them and tells git nothing.
    pub(super) fn apply(&self, plan: &Plan, prepared: Option<&Prepared>) -> Result<()> {
        Record::new(self, plan, prepared).save(self, plan)?;
        match self.write(plan, prepared) {
            Ok(()) => crash::close(&self.store),
            Err(error) => {
                // If this fails too, the record stays, and the next writer tries again.
                let _ = crash::recover(self);
                Err(error)
            }
        }
    }

    fn write(&self, plan: &Plan, prepared: Option<&Prepared>) -> Result<()> {
        let (root, repo) = (&self.vault.root, &self.store.repo);
        let index = prepared
            .map(|_| repo.lock_index(&crash::owner(self), &self.lock))
            .transpose()?;
        if let Some(prepared) = prepared
            && self.store.head()?.map(|head| head.oid) != prepared.parent
        {
            return Err(raced("the branch"));
        }
        // A file is created before the one that it replaces is removed.
        let mut files: Vec<_> = plan
            .files
            .iter()
            .filter(|file| file.before != file.after)
            .collect();
        files.sort_by_key(|file| file.after.is_none());
        for planned in files {
            let model = root.join(&**planned.moved_from.as_ref().unwrap_or(&planned.path));
            let failed = |cause| Error::io(format!("write {}", planned.path), cause);
            let target = root.join(&*planned.path);
            let draft = planned
                .after
                .as_ref()
                .map(|bytes| file::Draft::beside(&target, bytes, &model))
                .transpose()
                .map_err(failed)?;
            // An editor takes no lock, so the last look comes as late as it can.
            if !file::is_plain(root, &planned.path)
                || self.vault.source.bytes(&planned.path)? != planned.before
            {
                return Err(raced(&planned.path));
            }
            draft
                .map_or_else(|| file::remove(root, &planned.path), file::Draft::publish)
                .map_err(failed)?;
        }
        if let (Some(index), Some(prepared)) = (index, prepared) {
            let entries: Vec<_> = prepared
                .index
                .iter()
                .map(|entry| (entry.path.as_str(), entry.after.clone()))
                .collect();
            index.stage(&entries, prepared.commit.as_str().len())?;
            index.advance(prepared.parent.as_ref(), &prepared.commit, "memvet")?;
        }
        Ok(())
    }
}

/// Somebody else wrote between our reading and our writing.
fn raced(what: &str) -> Error {
    Error::new(
        Code::ConcurrentWrite,
        format!("{what} changed while memvet was writing, so nothing was written"),
        "try again",
    )
}
