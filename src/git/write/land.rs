//! The two steps that make a commit real, the index and the ref, and the locks that they take.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Code, Error, Result};
use crate::git::{Blob, Oid, Repo};

/// How long another git command may keep the index.
const PATIENCE: Duration = Duration::from_secs(2);

/// What git leaves in its directory while a command of several steps is under way.
const UNDER_WAY: [(&str, &str); 7] = [
    ("MERGE_HEAD", "a merge"),
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
    ("sequencer", "a cherry-pick or revert"),
    ("BISECT_LOG", "a bisect"),
];

/// Git's own lock on the index, taken by us. Git leaves that file nameless; ours holds the name of
/// its owner, which after a crash proves whose it is.
pub struct IndexLock<'a> {
    repo: &'a Repo,
    /// The vault's own lock. Git gets a share in it, so that a git that outlives us keeps it.
    writer: &'a File,
}

pub fn busy(cause: &str, hint: &str) -> Error {
    Error::new(
        Code::GitBusy,
        format!("git cannot take a commit now: {cause}"),
        hint,
    )
}

impl Repo {
    /// Fails with [`Code::GitBusy`] if a commit would disturb the user, or cannot be stored.
    pub fn ensure_free(&self) -> Result<()> {
        for (mark, what) in UNDER_WAY {
            if self.is_marked(mark)? {
                return Err(busy(
                    &format!("{what} is under way"),
                    "finish or abort it, then try again",
                ));
            }
        }
        for folder in [self.git_dir.clone(), self.common_dir.join("objects")] {
            let probe = folder.join("memvet-probe");
            let refused = File::create(&probe).err().map(|cause| cause.kind());
            let _ = fs::remove_file(probe);
            if matches!(
                refused,
                Some(io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
            ) {
                return Err(busy(
                    "its directory is read-only",
                    "try again outside the sandbox",
                ));
            }
        }
        Ok(())
    }

    /// With the reftable format, a mark that names one commit is a ref, and has no file.
    fn is_marked(&self, mark: &str) -> Result<bool> {
        let is_ref = mark.ends_with("_HEAD") && self.common_dir.join("reftable").is_dir();
        Ok(self.git_dir.join(mark).exists() || (is_ref && self.commit(mark)?.is_some()))
    }

    /// The branch that the user is on, or will be back on when a rebase or bisect is over.
    pub fn working_branch(&self) -> Result<Option<String>> {
        let marks = [
            "rebase-merge/head-name",
            "rebase-apply/head-name",
            "BISECT_START",
        ];
        match marks
            .iter()
            .find_map(|mark| fs::read_to_string(self.git_dir.join(mark)).ok())
        {
            Some(name) => Ok(Some(
                name.trim().trim_start_matches("refs/heads/").to_owned(),
            )),
            None => self.branch(),
        }
    }

    fn index_lock(&self) -> PathBuf {
        self.git_dir.join("index.lock")
    }

    /// Waits briefly for the index. `owner` is a name that only the holder of `writer` uses.
    pub fn lock_index<'a>(&'a self, owner: &str, writer: &'a File) -> Result<IndexLock<'a>> {
        let (lock, signed) = (self.index_lock(), self.git_dir.join(format!("{owner}.tmp")));
        let started = Instant::now();
        let taken = loop {
            // A hard link appears with its content, so no moment leaves a lock with no name.
            let linked = fs::write(&signed, owner).and_then(|()| fs::hard_link(&signed, &lock));
            let taken = linked.or_else(|cause| match cause.kind() {
                io::ErrorKind::AlreadyExists | io::ErrorKind::StorageFull => Err(cause),
                _ => File::create_new(&lock)?.write_all(owner.as_bytes()),
            });
            match taken {
                Err(cause)
                    if cause.kind() == io::ErrorKind::AlreadyExists
                        && started.elapsed() < PATIENCE =>
                {
                    thread::sleep(Duration::from_millis(10));
                }
                taken => break taken,
            }
        };
        let _ = fs::remove_file(signed);
        match taken {
            Ok(()) => Ok(IndexLock { repo: self, writer }),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Err(busy(
                &format!("{} exists", lock.display()),
                "wait for the other git command; if none is running, remove that file",
            )),
            Err(cause) => Err(Error::io("lock git's index", cause)),
        }
    }

    /// Removes the locks that `owner` left when it was killed on its way to `commit`.
    pub fn clear_own_locks(&self, owner: &str, commit: &Oid) -> Result<()> {
        let _ = fs::remove_file(self.git_dir.join(format!("{owner}.tmp")));
        let lock = self.index_lock();
        if fs::read(&lock).ok().as_deref() != Some(owner.as_bytes()) {
            return Ok(());
        }
        // While we held the index nobody else could commit, so a ref lock from that time is ours.
        let modified = |file: &PathBuf| {
            fs::metadata(file)
                .and_then(|metadata| metadata.modified())
                .ok()
        };
        let branch = self
            .branch()?
            .map(|name| self.common_dir.join(format!("refs/heads/{name}.lock")));
        let others = [
            self.git_dir.join("HEAD.lock"),
            self.common_dir.join("reftable/tables.list.lock"),
        ];
        for ref_lock in branch.into_iter().chain(others) {
            let ours = fs::read_to_string(&ref_lock)
                .is_ok_and(|aim| commit.as_str().starts_with(aim.trim()));
            if ours && modified(&ref_lock) >= modified(&lock) {
                let _ = fs::remove_file(ref_lock);
            }
        }
        fs::remove_file(&lock)
            .map_err(|cause| Error::io(format!("remove {}", lock.display()), cause))
    }
}

impl IndexLock<'_> {
    /// Sets or removes these entries of the index, and leaves the others alone.
    pub fn stage(&self, entries: &[(&str, Option<Blob>)], oid_length: usize) -> Result<()> {
        let git_dir = &self.repo.git_dir;
        // Git will not write an index that is locked, so it works on a second name for it.
        let (index, draft) = (git_dir.join("index"), git_dir.join("memvet-index"));
        for stale in [&draft, &git_dir.join("memvet-index.lock")] {
            let _ = fs::remove_file(stale);
        }
        if index.exists() && fs::hard_link(&index, &draft).is_err() {
            fs::copy(&index, &draft).map_err(|cause| Error::io("copy git's index", cause))?;
        }
        let line = |(path, blob): &(&str, Option<Blob>)| match blob {
            Some(Blob { mode, oid }) => format!("{} {oid}\t{path}\0", mode.octal()),
            None => format!("0 {}\t{path}\0", "0".repeat(oid_length)),
        };
        let git = self
            .repo
            .git("update-index")
            .args(["-z", "--index-info"])
            .env("GIT_INDEX_FILE", &draft);
        let staged = git
            .holding(self.writer)
            .run_with(entries.iter().map(line).collect::<String>().as_bytes());
        let staged = staged.and_then(|_| {
            if draft.exists() {
                fs::rename(&draft, &index).map_err(|cause| Error::io("write git's index", cause))
            } else {
                Ok(())
            }
        });
        // Renaming a file over another name of itself leaves both.
        let _ = fs::remove_file(&draft);
        staged
    }

    /// Moves the branch that is checked out, if it still is at `from`.
    pub fn advance(&self, from: Option<&Oid>, to: &Oid, why: &str) -> Result<()> {
        let git = self.repo.git("update-ref").args([
            "-m",
            why,
            "HEAD",
            to.as_str(),
            from.map_or("", Oid::as_str),
        ]);
        git.holding(self.writer).run().map(drop).map_err(|error| {
            if error.message.contains("File exists") {
                busy(
                    "another git command has locked the branch",
                    "wait for it; if none is running, remove the `.lock` file under .git",
                )
            } else {
                error
            }
        })
    }
}

impl Drop for IndexLock<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.repo.index_lock());
    }
}
