//! The index: what is staged.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::git::process::fields;
use crate::git::{Blob, Difference, Mode, Oid, Repo, busy};

/// What the index holds at one path.
#[derive(Clone, Default)]
pub struct IndexEntry {
    pub blob: Option<Blob>,
    /// The flag of `update-index` with which the user told git to overlook their edits.
    pub overlooked: Option<&'static str>,
}

impl Repo {
    /// How the index differs from `tree`. Paths in conflict are left out.
    pub fn staged(&self, tree: Option<&Oid>) -> Result<Vec<Difference>> {
        let tree = match tree {
            Some(tree) => tree.clone(),
            // The empty tree's name depends on the repository's hash function.
            None => self.git("hash-object -t tree --stdin").oid(&[])?,
        };
        let git = self.git("diff-index --cached --raw -z --no-renames --ita-invisible-in-index");
        let output = git.args([tree.as_str(), "--"]).run()?;
        let mut fields = fields(&output);
        let mut staged = Vec::new();
        while let (Some(head), Some(path)) = (fields.next(), fields.next()) {
            let words: Vec<&str> = head.trim_start_matches(':').split(' ').collect();
            if let [old_mode, new_mode, old, new, status] = words[..]
                && status != "U"
            {
                staged.push(Difference {
                    path: path.into_owned(),
                    before: blob(old_mode, old),
                    after: blob(new_mode, new),
                });
            }
        }
        Ok(staged)
    }

    pub fn index_entries(&self, paths: &[String]) -> Result<Vec<IndexEntry>> {
        /// More than this may not fit on a command line, and listing everything is then as quick.
        const MOST_NAMED: usize = 100;
        let named = paths.iter().filter(|_| paths.len() <= MOST_NAMED);
        let output = self.git("ls-files --stage -v -z --").args(named).run()?;
        let mut entries = HashMap::new();
        for field in fields(&output) {
            if let Some((head, path)) = field.split_once('\t')
                && let [tag, mode, oid, stage] = head.split(' ').collect::<Vec<_>>()[..]
            {
                if stage != "0" && paths.iter().any(|wanted| wanted == path) {
                    let cause = format!("{path} has a conflict");
                    return Err(busy(&cause, "resolve it, then try again"));
                }
                let overlooked = match tag {
                    "S" | "s" => Some("--skip-worktree"),
                    "h" => Some("--assume-unchanged"),
                    _ => None,
                };
                let blob = blob(mode, oid);
                entries.insert(path.to_owned(), IndexEntry { blob, overlooked });
            }
        }
        let entry = |path| entries.remove(path).unwrap_or_default();
        Ok(paths.iter().map(entry).collect())
    }

    /// The entries below `folder` that git does not expect in the work tree.
    pub fn skipped(&self, folder: &str) -> Result<Vec<(String, Blob)>> {
        let git = self.git("ls-files --stage -t -z --");
        let output = git.args([format!("./{folder}")]).run()?;
        let entry = |field: Cow<str>| {
            let (head, path) = field.strip_prefix("S ")?.split_once('\t')?;
            let mut words = head.split(' ');
            Some((path.to_owned(), blob(words.next()?, words.next()?)?))
        };
        Ok(fields(&output).filter_map(entry).collect())
    }

    /// For each staged file in `folders`, its lines that hold one of `parts`, all in lower case.
    pub fn staged_lines_with<'a>(
        &self,
        parts: impl Iterator<Item = &'a str>,
        folders: &[String],
    ) -> Result<HashMap<String, String>> {
        let git = self.git("grep --cached --threads=1 --full-name --no-color --no-line-number --no-column --no-recurse-submodules -z -I -i -F");
        let git = git
            .env("GIT_LITERAL_PATHSPECS", "0")
            .args(parts.flat_map(|part| ["-e", part]));
        let folders = folders
            .iter()
            .map(|folder| format!(":(top,literal){folder}/"));
        let printed = git.args(["--"]).args(folders).ask()?.unwrap_or_default();
        let mut found: HashMap<String, String> = HashMap::new();
        for (file, line) in printed.lines().filter_map(|line| line.split_once('\0')) {
            found
                .entry(file.to_owned())
                .or_default()
                .push_str(&line.to_lowercase());
        }
        Ok(found)
    }

    /// The files below `folder` that the work tree holds as the index does.
    pub fn unmodified(&self, folder: &str) -> Result<HashSet<String>> {
        let git = self.git("ls-files --stage --modified -v -z --full-name --");
        let git = git.env("GIT_LITERAL_PATHSPECS", "0");
        let output = git.args([format!(":(top,literal){folder}/")]).run()?;
        let mut files = HashSet::new();
        for field in fields(&output) {
            // `H` tags an ordinary entry, and `100` a file. A changed one follows again, with `C`.
            match field.split_once('\t').unwrap_or_default() {
                (head, path) if head.starts_with("H 100") => files.insert(path.to_owned()),
                (_, path) => files.remove(path),
            };
        }
        Ok(files)
    }
}

fn blob(mode: &str, oid: &str) -> Option<Blob> {
    let mode = Mode::parse(mode.as_bytes());
    Oid::parse(oid).map(|oid| Blob { mode, oid })
}
