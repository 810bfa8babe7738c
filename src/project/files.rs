//! The files and folders that a project has now, by name.

use std::collections::{HashMap, HashSet};

use super::Project;
use crate::vault::files::disk::slashed;
use crate::vault::path;

/// Paths, and the folders that lead to them, each under its last part.
#[derive(Default)]
pub struct ByName {
    known: HashSet<String>,
    named: HashMap<String, Vec<String>>,
}

impl ByName {
    pub fn insert(&mut self, mut path: &str) {
        while !path.is_empty() && self.known.insert(path.to_owned()) {
            let namesakes = self.named.entry(path::name(path).to_owned());
            namesakes.or_default().push(path.to_owned());
            path = path::parent(path);
        }
    }

    pub fn contains(&self, path: &str) -> bool {
        self.known.contains(path)
    }

    /// Those whose last parts are `end`, in the order in which they came.
    pub fn ending_in<'a>(&'a self, end: &'a str) -> impl Iterator<Item = &'a str> {
        let namesakes = self.named.get(path::name(end)).into_iter().flatten();
        namesakes.map(String::as_str).filter(|it| ends_in(it, end))
    }
}

pub fn ends_in(path: &str, end: &str) -> bool {
    let start = path.strip_suffix(end);
    start.is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

/// What git lists may be missing on disk: deleted, or left out of a sparse checkout.
pub struct Files {
    pub all: HashSet<String>,
    pub untracked: Vec<String>,
    pub by_name: ByName,
}

impl Files {
    pub fn of(project: &Project) -> Files {
        let listed = project
            .repo()
            .and_then(|it| it.tracked_and_untracked().ok());
        let [mut all, untracked] = listed.unwrap_or_else(|| [walk(project), Vec::new()]);
        all.extend(untracked.iter().cloned());
        all.retain(|file| !project.hides(file));
        let mut by_name = ByName::default();
        all.iter().for_each(|file| by_name.insert(file));
        Files {
            all: all.into_iter().collect(),
            untracked,
            by_name,
        }
    }
}

fn walk(project: &Project) -> Vec<String> {
    /// Without git, the project may be a whole home folder.
    const MOST: usize = 100_000;
    let mut walk = ignore::WalkBuilder::new(&project.top);
    let walk = walk.require_git(false).git_global(false).build().flatten();
    let files = walk.take(MOST).filter(|it| !it.path().is_dir());
    files
        .filter_map(|file| file.path().strip_prefix(&project.top).ok().map(slashed))
        .collect()
}
