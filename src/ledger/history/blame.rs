//! Finds the commit that wrote a line: exactly among a file's recent versions, and by bisection
//! among older ones. There, a line that went and came back may be given an earlier arrival.

use crate::error::Result;
use crate::git::{Blame, Commit, Oid, Repo};
use crate::markdown::diff;

/// How many of a file's newest versions are each looked at.
const RECENT: usize = 200;

/// A line in one version of a file.
struct Place {
    bytes: Vec<u8>,
    /// From 0.
    line: usize,
}

/// The commit that wrote `line` of `bytes`, which is what `path` holds now. `None` if none did.
pub fn of(
    repo: &Repo,
    head: Commit,
    path: &str,
    bytes: &[u8],
    line: usize,
) -> Result<Option<Commit>> {
    // `git blame` would compare what a filter made of the file.
    let is_filtered = repo.is_filtered(path)?;
    if !is_filtered {
        match repo.blame(path, bytes, line, RECENT)? {
            Blame::Uncommitted => return Ok(None),
            Blame::Commit(commit) => return repo.commit(commit.as_str()),
            Blame::Older => {}
        }
    }
    let now = Place {
        bytes: bytes.to_vec(),
        line: line - 1,
    };
    let Some(mut place) = now.in_commit(repo, &head, path)? else {
        return Ok(None);
    };
    let (mut commit, mut path) = (head, path.to_owned());
    let mut one_by_one = if is_filtered { RECENT } else { 0 };
    loop {
        // `versions[holds]` has the line, and `versions[lacks]` has not.
        let versions = repo.first_parent_versions(&commit.oid, &path)?;
        let (mut holds, mut lacks) = (0, versions.len());
        while holds + 1 < lacks {
            let next = if one_by_one > 0 {
                holds + 1
            } else {
                holds.midpoint(lacks)
            };
            one_by_one = one_by_one.saturating_sub(1);
            match place.in_blob(repo, &path, &versions[next].blob)? {
                Some(older) => (place, holds) = (older, next),
                None => lacks = next,
            }
        }
        if let Some(version) = versions.get(holds) {
            commit = repo.named_commit(version.commit.as_str())?;
        }
        match place.in_a_parent(repo, &commit, &path)? {
            Some(older) => (place, commit, path) = older,
            None => return Ok(Some(commit)),
        }
    }
}

impl Place {
    /// Where the line came from, if `commit` only merged it in or renamed its file.
    fn in_a_parent(
        &self,
        repo: &Repo,
        commit: &Commit,
        path: &str,
    ) -> Result<Option<(Place, Commit, String)>> {
        let name = repo.earlier_name(&commit.oid, path)?;
        let name = name.unwrap_or_else(|| path.to_owned());
        for parent in &commit.parents {
            if let Some(parent) = repo.commit(parent.as_str())?
                && let Some(place) = self.in_commit(repo, &parent, &name)?
            {
                return Ok(Some((place, parent, name)));
            }
        }
        Ok(None)
    }

    fn in_commit(&self, repo: &Repo, commit: &Commit, path: &str) -> Result<Option<Place>> {
        let file = repo.lookup(Some(&commit.tree), path)?;
        let file = file.filter(|blob| blob.mode.is_file());
        file.map_or(Ok(None), |blob| self.in_blob(repo, path, &blob.oid))
    }

    /// The same line in an older version, unless the diff of the two changes it.
    fn in_blob(&self, repo: &Repo, path: &str, blob: &Oid) -> Result<Option<Place>> {
        fn lines(bytes: &[u8]) -> Vec<&[u8]> {
            bytes
                .split_inclusive(|byte| *byte == b'\n')
                .map(<[u8]>::trim_ascii_end)
                .collect()
        }
        let bytes = repo.as_seen(path, blob)?;
        let hunks = diff::hunks(&lines(&bytes), &lines(&self.bytes));
        let line = match hunks.iter().rfind(|hunk| hunk.new.start <= self.line) {
            Some(hunk) if hunk.new.contains(&self.line) => return Ok(None),
            Some(hunk) => hunk.old.end + self.line - hunk.new.end,
            None => self.line,
        };
        Ok(Some(Place { bytes, line }))
    }
}
