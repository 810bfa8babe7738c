//! Finds the file that a link's path means, by Obsidian's rules.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::markdown::normalize::folded;
use crate::sort::StableSort;
use crate::vault::files::walk::File;
use crate::vault::path;

/// Every file by its folded name.
pub struct NameIndex {
    /// The folded path of each file.
    folded: Vec<String>,
    by_name: HashMap<String, Named>,
}

enum Named {
    One(usize),
    Many(Box<Namesakes>),
}

/// A site may have thousands of `index.md`, so no link may have to look at them all.
#[derive(Default)]
struct Namesakes {
    /// In the order of their paths, and of their paths read backwards.
    by_start: Vec<usize>,
    by_end: Vec<usize>,
    /// The answers of [`Namesakes::shortest`].
    known: Mutex<HashMap<(String, String), Option<usize>>>,
}

impl NameIndex {
    pub fn new(files: &[File]) -> NameIndex {
        let folded: Vec<String> = files.iter().map(|f| folded(&f.path).into_owned()).collect();
        let mut by_name = HashMap::with_capacity(files.len());
        for (index, file) in folded.iter().enumerate() {
            let entry = by_name.entry(path::name(file).to_owned());
            entry
                .and_modify(|named: &mut Named| named.add(index))
                .or_insert(Named::One(index));
        }
        for named in by_name.values_mut() {
            if let Named::Many(namesakes) = named {
                namesakes.sort(&folded);
            }
        }
        NameIndex { folded, by_name }
    }

    /// The file that `target` means in the note at `from`.
    pub fn find(&self, from: &str, target: &str) -> Option<usize> {
        let mut wanted = folded(target).into_owned();
        let slash = wanted.rfind('/');
        let start = slash.map_or(0, |slash| slash + 1);
        let name = &wanted[start..];
        let as_written = name.contains('.').then(|| self.by_name.get(name)).flatten();
        let named = as_written.or_else(|| {
            wanted.push_str(".md");
            self.by_name.get(&wanted[start..])
        })?;
        if let (Named::One(only), None) = (named, slash) {
            return Some(*only);
        }
        let folder = || folded(path::parent(from));
        if wanted.starts_with("./") || wanted.starts_with("../") {
            wanted = joined(&folder(), &wanted);
        }
        // As in Obsidian, a prefix or suffix need not end at a `/`.
        match (named, wanted.strip_prefix('/')) {
            (Named::One(only), Some(rooted)) => (self.folded[*only] == rooted).then_some(*only),
            (Named::One(only), None) => self.folded[*only].ends_with(&wanted).then_some(*only),
            (Named::Many(all), Some(rooted)) => all.exact(&self.folded, rooted),
            (Named::Many(all), None) => all
                .exact(&self.folded, &wanted)
                .or_else(|| all.shortest(&self.folded, &folder(), &wanted))
                .or_else(|| all.shortest(&self.folded, "", &wanted)),
        }
    }
}

impl Named {
    fn add(&mut self, index: usize) {
        match self {
            Named::Many(namesakes) => namesakes.by_start.push(index),
            Named::One(first) => {
                *self = Named::Many(Box::new(Namesakes {
                    by_start: vec![*first, index],
                    ..Namesakes::default()
                }));
            }
        }
    }
}

impl Namesakes {
    fn sort(&mut self, paths: &[String]) {
        self.by_start
            .stable_sort_by_key(|index| (&paths[*index], *index));
        self.by_end.clone_from(&self.by_start);
        self.by_end
            .stable_sort_by(|a, b| backwards(&paths[*a]).cmp(backwards(&paths[*b])));
    }

    fn exact(&self, paths: &[String], wanted: &str) -> Option<usize> {
        let first = self.starting(paths, wanted).first().copied();
        first.filter(|index| paths[*index] == wanted)
    }

    /// The shortest path with this start and end. Of two as short, the first by name.
    fn shortest(&self, paths: &[String], start: &str, end: &str) -> Option<usize> {
        let (starting, ending) = (self.starting(paths, start), self.ending(paths, end));
        let fewer = std::cmp::min_by_key(starting, ending, |some| some.len());
        let search = || {
            let fits = |i: &usize| paths[*i].starts_with(start) && paths[*i].ends_with(end);
            let fitting = fewer.iter().copied().filter(fits);
            fitting.min_by_key(|index| (paths[*index].len(), *index))
        };
        if fewer.len() < 16 {
            return search();
        }
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        *known
            .entry((start.to_owned(), end.to_owned()))
            .or_insert_with(search)
    }

    fn starting(&self, paths: &[String], start: &str) -> &[usize] {
        let before = |index: &usize| paths[*index].as_str() < start;
        let rest = &self.by_start[self.by_start.partition_point(before)..];
        &rest[..rest.partition_point(|index| paths[*index].starts_with(start))]
    }

    fn ending(&self, paths: &[String], end: &str) -> &[usize] {
        let before = |index: &usize| backwards(&paths[*index]).lt(backwards(end));
        let rest = &self.by_end[self.by_end.partition_point(before)..];
        &rest[..rest.partition_point(|index| paths[*index].ends_with(end))]
    }
}

fn backwards(path: &str) -> impl Iterator<Item = u8> {
    path.bytes().rev()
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
