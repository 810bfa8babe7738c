//! Commits raw bytes to a private repository in one process, with no index and no filter.

use jiff::Timestamp;

use crate::error::Result;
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
        let mut stream = Vec::new();
        stream.extend(
            format!("commit {first}\nmark :1\ncommitter memvet <> {seconds} +0000\n").bytes(),
        );
        data(&mut stream, import.message.as_bytes());
        stream.extend(
            import
                .parent
                .iter()
                .flat_map(|parent| format!("from {parent}\n").into_bytes()),
        );
        for (path, bytes) in import.files {
            let quoted = path
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('\n', "\\n");
            match bytes {
                None => stream.extend(format!("D \"{quoted}\"\n").bytes()),
                Some(bytes) => {
                    stream.extend(format!("M 100644 inline \"{quoted}\"\n").bytes());
                    data(&mut stream, bytes);
                }
            }
        }
        stream.extend(
            others
                .iter()
                .flat_map(|name| format!("reset {name}\nfrom :1\n").into_bytes()),
        );
        // Without this last word, a stream that was cut short would count as whole.
        stream.extend(b"done\n");
        self.git("fast-import")
            .args(["--quiet", "--force", "--done"])
            .run_with(&stream)
            .map(drop)
    }
}

fn data(stream: &mut Vec<u8>, bytes: &[u8]) {
    stream.extend(format!("data {}\n", bytes.len()).bytes());
    stream.extend(bytes);
    stream.push(b'\n');
}
