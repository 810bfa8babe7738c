//! Commits raw bytes to a private repository in one process, with no index and no filter.

use jiff::Timestamp;

use crate::error::Result;
use crate::git::process::c_quoted;
use crate::git::{Oid, Repo};

pub struct Import<'a> {
    /// Every one of these refs is moved to the new commit.
    pub refs: &'a [&'a str],
    pub parent: Option<&'a Oid>,
    pub message: &'a str,
    pub time: Timestamp,
    /// What differs from the parent. `None` deletes.
    pub files: &'a [(String, Option<Vec<u8>>)],
}

impl Repo {
    pub fn import(&self, import: &Import) -> Result<()> {
        let Some((first, others)) = import.refs.split_first() else {
            return Ok(());
        };
        let seconds = import.time.as_second().max(0);
        let header = format!("commit {first}\nmark :1\ncommitter memvet <> {seconds} +0000\n");
        let mut stream = header.into_bytes();
        data(&mut stream, import.message.as_bytes());
        if let Some(parent) = import.parent {
            stream.extend(format!("from {parent}\n").bytes());
        }
        for (path, bytes) in import.files {
            if let Some(bytes) = bytes {
                stream.extend(format!("M 100644 inline {}\n", c_quoted(path)).bytes());
                data(&mut stream, bytes);
            } else {
                stream.extend(format!("D {}\n", c_quoted(path)).bytes());
            }
        }
        for name in others {
            stream.extend(format!("reset {name}\nfrom :1\n").bytes());
        }
        // Without `done`, a stream that was cut short would count as complete.
        stream.extend(b"done\n");
        let git = self.git("fast-import --quiet --force --done");
        git.run_with(&stream).map(drop)
    }
}

pub(super) fn data(stream: &mut Vec<u8>, bytes: &[u8]) {
    stream.extend(format!("data {}\n", bytes.len()).bytes());
    stream.extend(bytes);
    stream.push(b'\n');
}
