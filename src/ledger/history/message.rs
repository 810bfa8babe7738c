//! The commit message of a transaction: a subject, the reason, and trailers that no caller can forge.

use std::collections::BTreeMap;

use crate::check::secret;
use crate::digest;
use crate::error::Result;
use crate::git::{Blob, Difference, Oid, Repo};
use crate::markdown::text::one_line;

pub const TXN: &str = "Ledger-Txn";
pub const OP: &str = "Ledger-Op";
pub const ACTOR: &str = "Ledger-Actor";
pub const SESSION: &str = "Ledger-Session";
pub const PATCH: &str = "Ledger-Patch";
pub const PROPOSAL: &str = "Ledger-Proposal";
pub const APPROVED_BY: &str = "Ledger-Approved-By";
pub const APPROVED_VIA: &str = "Ledger-Approved-Via";
pub const UNDOES: &str = "Ledger-Undoes";
pub const MEMORY: &str = "Ledger-Memory";
pub const ENTITY: &str = "Ledger-Entity";
pub const FOLDER: &str = "Ledger-Folder";
pub const RESTORED: &str = "Ledger-Restored";

/// How the subject of the commit of a person's edits starts, after `memvet: `.
pub const KEEP: &str = "keep uncommitted edits of";

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub subject: String,
    pub reason: String,
    trailers: Vec<(String, String)>,
}

impl Message {
    pub fn new(subject: &str, reason: &str) -> Message {
        let harmless = |c: &char| !c.is_control() || matches!(c, '\n' | '\t');
        let reason = secret::redacted(reason).replace("\r\n", "\n");
        Message {
            subject: one_line(&format!("memvet: {}", secret::redacted(subject)), 100),
            reason: reason.trim().chars().filter(harmless).collect(),
            trailers: Vec::new(),
        }
    }

    /// Adds one trailer for each of `values`.
    pub fn with<V: AsRef<str>>(
        mut self,
        key: &str,
        values: impl IntoIterator<Item = V>,
    ) -> Message {
        let trailer = |value: V| (key.to_owned(), one_line(value.as_ref(), 256));
        self.trailers.extend(values.into_iter().map(trailer));
        self
    }

    /// As [`Message::with`], for values of any length that hold no control character.
    pub fn with_whole(mut self, key: &str, values: impl Iterator<Item = String>) -> Message {
        self.trailers
            .extend(values.map(|value| (key.to_owned(), value)));
        self
    }

    /// Whether it claims to be the commit of a person's edits.
    pub fn keeps_edits(&self) -> bool {
        self.subject.starts_with(&format!("memvet: {KEEP}"))
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        let wanted = self.trailers.iter().filter(move |(other, _)| other == key);
        wanted.map(|(_, value)| value.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next()
    }

    /// Whether its digest shows that it did nothing but add `line` to the file at `path`.
    pub fn only_adds(&self, path: &str, line: &str) -> bool {
        let added = LineCounts([(path.to_owned(), [(line.into(), 1)].into())].into());
        self.get(PATCH) == Some(&added.digest())
    }

    pub fn render(&self) -> String {
        let indented =
            |line: &str| [if needs_indent(line) { " " } else { "" }, line, "\n"].concat();
        let reason: String = self.reason.lines().map(indented).collect();
        let trailer = |(key, value): &(String, String)| format!("{key}: {value}\n");
        let trailers = self.trailers.iter().map(trailer).collect();
        let mut paragraphs = vec![format!("{}\n", self.subject), reason, trailers];
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n")
    }

    /// Only the last paragraph holds trailers, as in git.
    pub fn parse(text: &str) -> Message {
        let (head, last) = text.trim_end().rsplit_once("\n\n").unwrap_or((text, ""));
        let (subject, reason) = head.split_once("\n\n").unwrap_or((head, ""));
        let reason = reason.lines().map(|line| {
            line.strip_prefix(' ')
                .filter(|_| needs_indent(line))
                .unwrap_or(line)
        });
        let trailers = last.lines().filter_map(|line| line.split_once(": "));
        Message {
            subject: subject.trim().to_owned(),
            reason: reason.collect::<Vec<_>>().join("\n"),
            trailers: trailers
                .map(|(key, value)| (key.to_owned(), value.trim().to_owned()))
                .collect(),
        }
    }
}

/// The messages of the transactions that the message of a squashed commit quotes, as git or a
/// forge does: indented, or with a bullet before each subject.
pub fn quoted_in(text: &str) -> Vec<Message> {
    let (mut messages, mut subject) = (Vec::<Message>::new(), "");
    for line in text
        .lines()
        .map(|line| line.trim().trim_start_matches("* "))
    {
        match line.split_once(": ") {
            Some(("memvet", _)) => subject = line,
            Some((key, value)) if key.starts_with("Ledger-") => {
                if key == TXN {
                    let subject = std::mem::take(&mut subject).to_owned();
                    messages.push(Message {
                        subject,
                        ..Message::default()
                    });
                }
                // After another subject, they belong to a commit that only filed a proposal.
                if let Some(open) = messages
                    .last_mut()
                    .filter(|it| subject.is_empty() && it.get(key).is_none())
                {
                    open.trailers.push((key.to_owned(), value.to_owned()));
                }
            }
            _ => {}
        }
    }
    messages
}

/// A line that looks like one of our trailers, or at which git stops looking for them.
fn needs_indent(line: &str) -> bool {
    let line = line.trim_start().to_ascii_lowercase();
    line.starts_with("ledger-") || line.starts_with("---") || line.starts_with('#')
}

/// How many more of each line each file has after a commit than before it.
/// It owes nothing to a diff algorithm or to context, so it holds after a rebase and in every release.
#[derive(Debug, Default)]
pub struct LineCounts(pub BTreeMap<String, BTreeMap<Vec<u8>, isize>>);

impl LineCounts {
    /// Of the bytes that git stores, which are the same in every clone.
    pub fn of(repo: &Repo, differences: &[Difference]) -> Result<LineCounts> {
        LineCounts::read_by(differences, |_, oid| repo.bytes(oid))
    }

    /// Of the lines that the user sees.
    pub fn as_seen(repo: &Repo, differences: &[Difference]) -> Result<LineCounts> {
        LineCounts::read_by(differences, |path, oid| repo.as_seen(path, oid))
    }

    fn read_by(
        differences: &[Difference],
        bytes: impl Fn(&str, &Oid) -> Result<Vec<u8>>,
    ) -> Result<LineCounts> {
        let mut patch = LineCounts::default();
        for difference in differences {
            let read = |blob: &Option<Blob>| match blob {
                Some(blob) if blob.mode.is_file() => bytes(&difference.path, &blob.oid),
                Some(link) => Ok(link.oid.as_str().into()),
                None => Ok(Vec::new()),
            };
            let (before, after) = (read(&difference.before)?, read(&difference.after)?);
            let mut counts: BTreeMap<&[u8], isize> = BTreeMap::new();
            for (bytes, step) in [(&before, -1), (&after, 1)] {
                for line in bytes.split(|byte| *byte == b'\n') {
                    let line = line.strip_suffix(b"\r").unwrap_or(line);
                    *counts.entry(line).or_default() += step;
                }
            }
            counts.retain(|line, count| !line.is_empty() && *count != 0);
            let owned = counts.into_iter().map(|(line, n)| (line.to_vec(), n));
            patch.0.insert(difference.path.clone(), owned.collect());
        }
        Ok(patch)
    }

    /// The value of the `Ledger-Patch` trailer.
    pub fn digest(&self) -> String {
        let mut listing = Vec::new();
        for (path, lines) in &self.0 {
            listing.extend(format!("{path}\0").bytes());
            for (line, count) in lines {
                listing.extend([format!("{count:+} ").as_bytes(), line, b"\n"].concat());
            }
        }
        digest::labelled(&listing)
    }
}
