//! Says line by line what a change did: added, removed, reworded or moved. The guard's own verdict
//! needs less, and so follows lines by their words alone.

mod lines;
mod reversal;

use std::collections::{HashMap, VecDeque};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edited_lines::{self, Pool};
use super::fate::key;
use crate::check::conflicts::is_open_key;
use crate::markdown::marks::Ending;
use crate::markdown::yaml::frontmatter;
use crate::markdown::{diff, entry, marks, normalize};
use crate::sort::StableSort;
use lines::{changed_parts, placed};
pub use reversal::reverses;

/// Up to this many pairs of a removed and an added line are each read as statements.
const MOST_PAIRS: usize = 400;
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Removed,
    Reworded,
    Moved,
    Added,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            ChangeKind::Removed => "removed",
            ChangeKind::Reworded => "reworded",
            ChangeKind::Moved => "moved",
            ChangeKind::Added => "added",
        }
    }
}

/// A line with its secrets masked, and where it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedLine {
    pub path: String,
    /// The heading above it.
    pub section: String,
    /// A sentence that was wrapped counts as one line, and keeps its breaks.
    pub text: String,
}

/// It has at least one side.
#[derive(Clone, Debug)]
pub struct LineChange {
    pub old: Option<PlacedLine>,
    pub new: Option<PlacedLine>,
    /// Whether the new words take the old ones back.
    pub reversal: bool,
    /// Whether the old words went to the archive.
    pub archived: bool,
}

impl LineChange {
    pub fn kind(&self) -> ChangeKind {
        match (&self.old, &self.new) {
            (_, None) => ChangeKind::Removed,
            (None, _) => ChangeKind::Added,
            (_, Some(new)) if self.archived && Ending::of(&new.text).is_some() => {
                ChangeKind::Removed
            }
            (Some(old), Some(new)) if is_same(&old.text, &new.text) => ChangeKind::Moved,
            (Some(old), Some(new)) if self.archived && old.path != new.path => ChangeKind::Moved,
            _ => ChangeKind::Reworded,
        }
    }

    /// The line as it is, or as it last was.
    pub fn line(&self) -> Option<&PlacedLine> {
        let new = self
            .new
            .as_ref()
            .filter(|_| self.kind() != ChangeKind::Removed);
        new.or(self.old.as_ref())
    }

    /// Whether the line is where and as it was, but for its markup.
    pub fn is_void(&self) -> bool {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => {
                (&old.path, &old.section) == (&new.path, &new.section)
                    && is_same(&old.text, &new.text)
            }
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}

/// A line that one side has, and the other has not at that place.
struct Loose {
    line: PlacedLine,
    key: String,
    /// Lines that took each other's place share this.
    hunk: usize,
}

/// The lines that are not paired yet.
#[derive(Default)]
struct Unpaired {
    gone: Vec<Option<Loose>>,
    new: Vec<Option<Loose>>,
    changes: Vec<LineChange>,
    hunks: usize,
}

/// Each of `files` is a path, with its old and its new text. Headings and frontmatter do not count.
pub fn between(files: &[(&str, &str, &str)], archive: &str) -> Vec<LineChange> {
    let mut lines = Unpaired::default();
    files
        .iter()
        .for_each(|(path, old, new)| lines.read(path, old, new));
    lines.pair_by(|it| (it.line.path.clone(), it.key.clone()));
    // An entry that is superseded goes to the archive, but the news is what took its place.
    let in_archive = |it: &mut Option<Loose>| it.as_ref().is_some_and(|it| it.line.path == archive);
    let archived = Vec::from_iter(lines.new.extract_if(.., in_archive));
    lines.pair_by(|it| (String::new(), it.key.clone()));
    lines.pair_edits();
    lines.pair_statements();
    let mut archived = Unpaired {
        new: archived,
        gone: lines.gone,
        ..Unpaired::default()
    };
    archived.pair_by(|it| (String::new(), it.key.clone()));
    archived
        .changes
        .iter_mut()
        .for_each(|it| (it.archived, it.reversal) = (true, false));
    let mut spare: HashMap<String, Option<Loose>> = HashMap::new();
    for loose in &mut archived.new {
        if let Some(key) = loose.as_ref().map(|it| it.key.clone()) {
            spare.entry(key).or_insert_with(|| loose.take());
        }
    }
    for change in &mut lines.changes {
        let old = change.old.as_ref().filter(|_| !spare.is_empty());
        change.archived = old.is_some_and(|old| spare.remove(&key(&old.text)).is_some());
    }
    let mut spare = Vec::from_iter(spare.into_values());
    spare.stable_sort_by_key(|it| it.as_ref().map(|it| it.line.text.clone()));
    let only = |old, new| LineChange {
        old,
        new,
        reversal: false,
        archived: false,
    };
    let mut changes = [lines.changes, archived.changes].concat();
    changes.extend(
        archived
            .gone
            .into_iter()
            .flatten()
            .map(|it| only(Some(it.line), None)),
    );
    let added = lines
        .new
        .into_iter()
        .chain(archived.new)
        .chain(spare)
        .flatten();
    changes.extend(added.map(|it| only(None, Some(it.line))));
    changes.retain(|it| !it.is_void());
    changes
}

impl Unpaired {
    fn read(&mut self, path: &str, old: &str, new: &str) {
        let [old, new] =
            [old, new].map(|it| &it[frontmatter::split(it).map_or(0, |(_, body)| body)..]);
        for [from, to] in changed_parts(old, new) {
            self.read_part(placed(path, old, from), placed(path, new, to));
        }
    }

    fn read_part(&mut self, old: Vec<PlacedLine>, new: Vec<PlacedLine>) {
        let [before, after] =
            [&old, &new].map(|side| Vec::from_iter(side.iter().map(|it| &it.text)));
        for hunk in diff::hunks(&before, &after) {
            self.hunks += 1;
            let loose = |lines: &[PlacedLine]| {
                let keyed = lines.iter().map(|it| Loose {
                    key: key(&it.text),
                    line: it.clone(),
                    hunk: self.hunks,
                });
                Vec::from_iter(keyed.filter(|it| !it.key.is_empty()))
            };
            let (gone, new) = (loose(&old[hunk.old]), loose(&new[hunk.new]));
            self.gone.extend(gone.into_iter().map(Some));
            self.new.extend(new.into_iter().map(Some));
        }
    }

    fn pair(&mut self, gone: usize, new: usize) {
        if self.new[new].is_some()
            && let Some((old, new)) = self.gone[gone].take().zip(self.new[new].take())
        {
            let reversal = reverses(&old.line.text, &new.line.text);
            let (old, new) = (Some(old.line), Some(new.line));
            self.changes.push(LineChange {
                old,
                new,
                reversal,
                archived: false,
            });
        }
    }

    fn pair_by(&mut self, identity: fn(&Loose) -> (String, String)) {
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (at, loose) in left(&self.new) {
            waiting.entry(identity(loose)).or_default().push_back(at);
        }
        let twin = |(at, it)| Some((at, waiting.get_mut(&identity(it))?.pop_front()?));
        for (gone, new) in Vec::from_iter(left(&self.gone).filter_map(twin)) {
            self.pair(gone, new);
        }
    }

    /// As the guard tells a lightly edited line, but only within a file.
    fn pair_edits(&mut self) {
        let mut pairs = Vec::new();
        let (gone, new) = (
            Vec::from_iter(left(&self.gone)),
            Vec::from_iter(left(&self.new)),
        );
        for gone in gone.chunk_by(|a, b| a.1.line.path == b.1.line.path) {
            let new = Vec::from_iter(
                new.iter()
                    .filter(|it| it.1.line.path == gone[0].1.line.path),
            );
            let mut pool = Pool::new(new.iter().map(|it| it.1.key.as_str()).collect());
            pairs.extend(
                gone.iter()
                    .filter_map(|(at, it)| Some((*at, new[pool.successor(&it.key)?].0))),
            );
        }
        pairs
            .into_iter()
            .for_each(|(gone, new)| self.pair(gone, new));
    }

    /// A short line changes beyond recognition with one word, as in `Port: 80`.
    fn pair_statements(&mut self) {
        let (gone, new) = (
            Vec::from_iter(left(&self.gone)),
            Vec::from_iter(left(&self.new)),
        );
        let is_small = gone.len() * new.len() <= MOST_PAIRS;
        let mut pairs = Vec::new();
        for gone in gone.chunk_by(|a, b| a.1.hunk == b.1.hunk) {
            let hunk = gone[0].1.hunk;
            let near = &new[new.partition_point(|it| it.1.hunk < hunk)
                ..new.partition_point(|it| it.1.hunk <= hunk)];
            let rivals = if is_small { &new } else { near };
            for (at, old) in gone
                .iter()
                .filter(|_| gone.len() * rivals.len() <= MOST_PAIRS)
            {
                let succeeds = |(_, new): &&(usize, &Loose)| {
                    let (was, is) = (&old.line, &new.line);
                    (&was.path, &was.section) == (&is.path, &is.section)
                        && ((new.hunk == hunk && has_same_subject(old, new))
                            || reverses(&was.text, &is.text))
                };
                pairs.extend(rivals.iter().filter(succeeds).map(|(new, _)| (*at, *new)));
            }
        }
        pairs
            .into_iter()
            .for_each(|(gone, new)| self.pair(gone, new));
    }
}

/// Whether two lines have one label, as in `Editor: …`, or half of their words in common.
fn has_same_subject(one: &Loose, other: &Loose) -> bool {
    let label = |it: &Loose| {
        let text = entry::read(&it.line.text, true).1;
        let label = normalize::words(text.trim_start_matches('|').split_once([':', '：', '|'])?.0);
        (label.split(' ').count() <= 4 && !is_open_key(&label) && !label.starts_with("http"))
            .then_some(label)
    };
    let [ours, theirs] = [one, other].map(|it| edited_lines::words(&it.key));
    let shared = ours
        .iter()
        .filter(|it| theirs.binary_search(it).is_ok())
        .count();
    label(one).is_some_and(|it| Some(it) == label(other))
        || (shared > 2 && shared * 4 >= ours.len() + theirs.len())
}

fn left(lines: &[Option<Loose>]) -> impl Iterator<Item = (usize, &Loose)> {
    lines
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((at, it.as_ref()?)))
}

/// `line` without its bullet or number, emphasis and spacing.
pub fn bare(line: &str) -> String {
    let line = marks::unmarked(line);
    let marked = line
        .split_once(' ')
        .filter(|(mark, _)| entry::after_bullet(mark).is_some());
    normalize::unformatted(marked.map_or(&line, |(_, rest)| rest))
}

fn is_same(one: &str, other: &str) -> bool {
    one == other || bare(one) == bare(other)
}
