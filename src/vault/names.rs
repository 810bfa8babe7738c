//! Finds the file that a link's path means, by Obsidian's rules.

use std::collections::HashMap;

use super::listing::File;
use super::path;

/// Every file by its folded name.
pub struct NameIndex {
    /// The folded path of each file.
    folded: Vec<String>,
    /// The files with one name, shortest path first.
    by_name: HashMap<String, Vec<usize>>,
}

impl NameIndex {
    pub fn new(files: &[File]) -> NameIndex {
        let folded: Vec<String> = files
            .iter()
            .map(|f| path::folded(&f.path).into_owned())
            .collect();
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::with_capacity(files.len());
        for (index, file) in folded.iter().enumerate() {
            by_name
                .entry(path::name(file).to_owned())
                .or_default()
                .push(index);
        }
        for namesakes in by_name.values_mut() {
            namesakes.sort_by_key(|index| folded[*index].len());
        }
        NameIndex { folded, by_name }
    }

    /// The file that `target` means in the note at `from`.
    pub fn find(&self, from: &str, target: &str) -> Option<usize> {
        let mut wanted = path::folded(target).into_owned();
        let name = path::name(&wanted);
        let as_written = name.contains('.').then(|| self.by_name.get(name)).flatten();
        let namesakes = as_written.or_else(|| {
            wanted.push_str(".md");
            self.by_name.get(path::name(&wanted))
        })?;
        if let ([only], false) = (namesakes.as_slice(), wanted.contains('/')) {
            return Some(*only);
        }
        let folder = path::folded(path::parent(from));
        if wanted.starts_with("./") || wanted.starts_with("../") {
            wanted = joined(&folder, &wanted);
        }
        let rooted = wanted.strip_prefix('/');
        let candidates = || namesakes.iter().copied();
        let exact = candidates().find(|index| self.folded[*index] == rooted.unwrap_or(&wanted));
        if exact.is_some() || rooted.is_some() {
            return exact;
        }
        // Neither test looks for a `/` before the match, and neither does Obsidian.
        let endings = || candidates().filter(|index| self.folded[*index].ends_with(&wanted));
        let nearby = endings().find(|index| self.folded[*index].starts_with(&*folder));
        nearby.or_else(|| endings().next())
    }
}

/// Only the dots at the start are followed, and surplus ones stop at the root.
fn joined(mut folder: &str, mut relative: &str) -> String {
    loop {
        if let Some(rest) = relative.strip_prefix("../") {
            (folder, relative) = (path::parent(folder), rest);
        } else if let Some(rest) = relative.strip_prefix("./") {
            relative = rest;
        } else {
            return path::join(folder, relative);
        }
    }
}
