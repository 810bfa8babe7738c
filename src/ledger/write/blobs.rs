//! Stores each file of a plan in git, in every state that the commits and the index need of it.

use super::Writer;
use super::uncommitted::Earlier;
use crate::error::Result;
use crate::git::{Blob, IndexEntry, Mode, Oid};
use crate::ledger::change::plan::{Plan, Planned};

/// One file of a plan. `None` is no file.
pub struct Blobs {
    /// From the repository's root.
    pub path: String,
    pub committed: Option<Blob>,
    pub staged: IndexEntry,
    /// Just before the transaction: with a person's uncommitted edits.
    pub earlier: Option<Blob>,
    pub after: Option<Blob>,
}

impl Writer<'_> {
    /// `staged` has the path and the index entry of each file of `plan`, and `tree` is what is committed.
    pub fn blobs(
        &self,
        plan: &Plan,
        staged: Vec<(String, IndexEntry)>,
        earlier: &[Earlier],
        tree: Option<&Oid>,
    ) -> Result<Vec<Blobs>> {
        let repo = &self.store.repo;
        let mut on_disk = self.store_as_they_are(plan)?.into_iter();
        let mut all = Vec::new();
        for (file, (path, mut staged)) in plan.files.iter().zip(staged) {
            // A file that a sparse checkout hid is on disk from now on.
            if !self.vault.root.join(&*file.path).exists() && self.vault.source.is_file(&file.path)
            {
                staged.overlooked = None;
            }
            let committed = repo.lookup(tree, &path)?;
            let mode = self.mode_of(file, committed.as_ref(), tree)?;
            let with_mode = |oid| Blob { mode, oid };
            let after = if file.without_edits.is_some() {
                self.store_bytes(&path, &file.without_edits)?
            } else if stays_as_it_is(file) {
                on_disk.next()
            } else {
                self.store_bytes(&path, &file.after)?
            };
            let earlier = match earlier.iter().find(|(other, _)| *other == file.path) {
                Some((_, bytes)) => self.store_bytes(&path, bytes)?.map(with_mode),
                None => committed.clone(),
            };
            all.push(Blobs {
                path,
                committed,
                staged,
                earlier,
                after: after.map(with_mode),
            });
        }
        Ok(all)
    }

    pub fn store_bytes(&self, path: &str, bytes: &Option<Vec<u8>>) -> Result<Option<Oid>> {
        let store = |bytes| self.store.repo.write_blob(path, bytes);
        bytes.as_deref().map(store).transpose()
    }

    /// `init` may bring thousands of files as they are, and those take one process.
    fn store_as_they_are(&self, plan: &Plan) -> Result<Vec<Oid>> {
        let files = plan.files.iter().filter(|file| stays_as_it_is(file));
        let paths = self.tracked_paths(files)?;
        let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        if paths.is_empty() {
            Ok(Vec::new())
        } else {
            self.store.repo.write_files(&paths)
        }
    }

    /// The mode that git has for the file or for the one that it was moved from, else the disk's.
    fn mode_of(
        &self,
        file: &Planned,
        committed: Option<&Blob>,
        tree: Option<&Oid>,
    ) -> Result<Mode> {
        let origin = file.moved_from.as_ref().unwrap_or(&file.path);
        let known = match committed {
            Some(blob) => Some(blob.clone()),
            None => self.store.repo.lookup(tree, &self.store.in_repo(origin))?,
        };
        let known = known.map(|blob| blob.mode).filter(|mode| mode.is_file());
        let known = known.or(file.executable.then_some(Mode::Executable));
        Ok(known.unwrap_or_else(|| Mode::of_file(&self.vault.root.join(&**origin))))
    }
}

fn stays_as_it_is(file: &Planned) -> bool {
    file.after.is_some() && file.after == file.before && file.without_edits.is_none()
}
