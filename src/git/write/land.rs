//! The two steps that publish a commit, updating the index and the ref, and their locks.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Code, Error, Result};
use crate::git::{Blob, IndexEntry, Oid, Repo};

/// How long another git command may keep the index.
const INDEX_WAIT: Duration = Duration::from_secs(2);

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

/// Git's own `index.lock`, taken by us. It holds its owner's name, which after a crash proves whose
/// it is.
pub struct IndexLock<'a> {
    repo: &'a Repo,
    /// The vault's own lock. Git inherits it, so that a git that outlives us keeps it.
    writer: &'a File,
}

pub fn busy(cause: &str, hint: &str) -> Error {
    let message = format!("git cannot take a commit now: {cause}");
    Error::new(Code::GitBusy, message, hint)
}

impl Repo {
    /// Fails with [`Code::GitBusy`] if a commit would disturb the user, or cannot be stored.
    pub fn ensure_free(&self) -> Result<()> {
        for (mark, what) in UNDER_WAY {
            if self.is_marked(mark)? {
                let cause = format!("{what} is under way");
                return Err(busy(&cause, "finish or abort it, then try again"));
            }
        }
        if self.is_read_only() {
            let hint = "try again outside the sandbox";
            return Err(busy("its directory is read-only", hint));
        }
        Ok(())
    }

    /// Whether nothing can be stored in it. A private repository need not exist yet.
    pub fn is_read_only(&self) -> bool {
        let refuses = |folder: &PathBuf| {
            let nearest = folder.ancestors().find(|folder| folder.is_dir());
            // Windows denies access to a name that another process is just deleting.
            let name = format!("memvet-probe-{}", std::process::id());
            let probe = nearest.unwrap_or(folder).join(name);
            let refused = File::create(&probe).err().map(|cause| cause.kind());
            let _ = fs::remove_file(probe);
            matches!(
                refused,
                Some(ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
            )
        };
        [self.git_dir.clone(), self.common_dir.join("objects")]
            .iter()
            .any(refuses)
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
        let read = |mark| fs::read_to_string(self.git_dir.join(mark)).ok();
        match marks.into_iter().find_map(read) {
            Some(name) => Ok(Some(name.trim().trim_start_matches("refs/heads/").into())),
            None => self.branch(),
        }
    }

    fn index_lock(&self) -> PathBuf {
        self.git_dir.join("index.lock")
    }

    /// Waits briefly for the index. `owner` is a name that only the holder of `writer` uses.
    pub fn lock_index<'a>(&'a self, owner: &str, writer: &'a File) -> Result<IndexLock<'a>> {
        let (lock, signed) = (self.index_lock(), self.git_dir.join(format!("{owner}.tmp")));
        let end = Instant::now() + INDEX_WAIT;
        let taken = loop {
            // A hard link appears with its content, so the lock never exists without a name.
            let linked = fs::write(&signed, owner).and_then(|()| fs::hard_link(&signed, &lock));
            let taken = linked.or_else(|cause| match cause.kind() {
                ErrorKind::AlreadyExists | ErrorKind::StorageFull => Err(cause),
                _ => File::create_new(&lock)?.write_all(owner.as_bytes()),
            });
            match taken {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists && Instant::now() < end => {
                    thread::sleep(Duration::from_millis(10));
                }
                taken => break taken,
            }
        };
        let _ = fs::remove_file(signed);
        match taken {
            Ok(()) => Ok(IndexLock { repo: self, writer }),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Err(busy(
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
        let modified = |file: &PathBuf| fs::metadata(file).ok()?.modified().ok();
        let lock_of = |name| self.common_dir.join(format!("refs/heads/{name}.lock"));
        let branch = self.branch()?.map(lock_of);
        let others = [
            self.git_dir.join("HEAD.lock"),
            self.common_dir.join("reftable/tables.list.lock"),
        ];
        for ref_lock in branch.into_iter().chain(others) {
            let ours = fs::read_to_string(&ref_lock)
                .is_ok_and(|target| commit.as_str().starts_with(target.trim()));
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
    pub fn stage(&self, entries: &[(&str, IndexEntry)], oid_length: usize) -> Result<()> {
        let git_dir = &self.repo.git_dir;
        // Git will not write an index that is locked, so it works on a hard link to it.
        let (index, draft) = (git_dir.join("index"), git_dir.join("memvet-index"));
        for stale in [&draft, &git_dir.join("memvet-index.lock")] {
            let _ = fs::remove_file(stale);
        }
        if index.exists() && fs::hard_link(&index, &draft).is_err() {
            fs::copy(&index, &draft).map_err(|cause| Error::io("copy git's index", cause))?;
        }
        let line = |(path, entry): &(&str, IndexEntry)| match &entry.blob {
            Some(Blob { mode, oid }) => format!("{} {oid}\t{path}\0", mode.octal()),
            None => format!("0 {}\t{path}\0", "0".repeat(oid_length)),
        };
        let input: String = entries.iter().map(line).collect();
        let update = || {
            let git = self.repo.git("update-index -z");
            git.env("GIT_INDEX_FILE", &draft).holding(self.writer)
        };
        let mut staged = update().args(["--index-info"]).run_with(input.as_bytes());
        // Setting an entry clears its flags.
        for (path, entry) in entries.iter().filter(|(_, entry)| entry.blob.is_some()) {
            if let (Some(flag), Ok(_)) = (entry.overlooked, &staged) {
                staged = update().args([flag, "--", path]).run();
            }
        }
        let mut staged = staged.map(drop);
        if staged.is_ok() && draft.exists() {
            staged = fs::rename(&draft, &index).map_err(|e| Error::io("write git's index", e));
        }
        // Renaming a file over another name of itself leaves both.
        let _ = fs::remove_file(&draft);
        staged
    }

    /// Moves the branch that is checked out, if it still is at `from`.
    pub fn advance(&self, from: Option<&Oid>, to: &Oid, why: &str) -> Result<()> {
        let git = self.repo.git("update-ref -m").holding(self.writer);
        let git = git.args([why, "HEAD", to.as_str(), from.map_or("", Oid::as_str)]);
        match git.run() {
            Err(error) if error.message.contains("File exists") => Err(busy(
                "another git command has locked the branch",
                "wait for it; if none is running, remove the `.lock` file under .git",
            )),
            ended => ended.map(drop),
        }
    }
}

impl Drop for IndexLock<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.repo.index_lock());
    }
}
