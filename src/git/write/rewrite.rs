//! Writes a private repository's one line of commits anew, with other content or fewer commits.

use std::collections::HashMap;

use super::import::data;
use crate::error::Result;
use crate::git::process::{c_quoted, failure, text};
use crate::git::{Commit, Oid, Repo};

impl Repo {
    /// Keeps only `commits`, which are oldest first and hold every ref's. A blob for which `replace`
    /// gives bytes gets those. Returns each commit's new name.
    pub fn rewrite(
        &self,
        commits: &[Commit],
        replace: impl Fn(&[u8]) -> Option<Vec<u8>>,
    ) -> Result<HashMap<Oid, Oid>> {
        let (mut stream, mut tree) = (Vec::new(), None);
        for (mark, commit) in (1..).zip(commits) {
            stream.extend(format!("commit refs/heads/main\nmark :{mark}\n").bytes());
            let raw = self.bytes(&commit.oid)?;
            let header = raw
                .split_inclusive(|byte| *byte == b'\n')
                .take_while(|line| *line != b"\n");
            let people = header
                .filter(|line| line.starts_with(b"author ") || line.starts_with(b"committer "));
            stream.extend(people.flatten());
            let start = raw
                .windows(2)
                .position(|pair| pair == b"\n\n")
                .map_or(raw.len(), |at| at + 2);
            data(&mut stream, &raw[start..]);
            for file in self.differences(tree, Some(&commit.tree))? {
                let path = c_quoted(&file.path);
                let Some(blob) = file.after else {
                    stream.extend(format!("D {path}\n").bytes());
                    continue;
                };
                let (mode, new) = (blob.mode.octal(), replace(&self.bytes(&blob.oid)?));
                let content = new.as_ref().map_or(blob.oid.as_str(), |_| "inline");
                stream.extend(format!("M {mode} {content} {path}\n").bytes());
                new.inspect(|bytes| data(&mut stream, bytes));
            }
            stream.extend(format!("\nget-mark :{mark}\n").bytes());
            tree = Some(&commit.tree);
        }
        let refs = self
            .git("for-each-ref --format=%(objectname)%(refname)")
            .run()?;
        for (mark, commit) in (1..).zip(commits) {
            for name in text(&refs)
                .lines()
                .filter_map(|it| it.strip_prefix(commit.oid.as_str()))
            {
                stream.extend(format!("reset {name}\nfrom :{mark}\n").bytes());
            }
        }
        stream.extend(b"done\n");
        let printed = self
            .git("fast-import --quiet --force --done")
            .run_with(&stream)?;
        let names = Vec::from_iter(text(&printed).lines().filter_map(Oid::parse));
        if names.len() != commits.len() {
            return Err(failure("fast-import", "not every commit was named"));
        }
        Ok(commits.iter().map(|it| it.oid.clone()).zip(names).collect())
    }

    /// The commits that the refs point at.
    pub fn tips(&self) -> Result<Vec<Oid>> {
        let printed = self.git("for-each-ref --format=%(objectname)").run()?;
        Ok(text(&printed).lines().filter_map(Oid::parse).collect())
    }
}
