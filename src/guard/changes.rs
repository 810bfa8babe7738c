//! Says line by line what a change did: added, removed, reworded or moved. The guard's own verdict
//! needs less, and so follows lines by their words alone.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edited_lines::{self, Pool};
use super::fate::key;
use crate::check::conflicts::is_open_key;
use crate::check::secret;
use crate::facts::Fact;
use crate::markdown::marks::Ending;
use crate::markdown::parse::fences::is_fence;
use crate::markdown::yaml::frontmatter;
use crate::markdown::{date, diff, entry, marks, normalize, text};
use crate::vault::memories::statements::field;

/// Up to this many pairs of a removed and an added line are each read as statements.
const MOST_PAIRS: usize = 400;
/// A line that was broken to fit a width has at least this many bytes.
const SHORTEST_WRAPPED: usize = 60;
const MOST_WRAPS: usize = 12;
/// With more changes than this, a file is read in one piece.
const MOST_PARTS: usize = 8;
/// A line with more sentences that differ was written anew.
const MOST_SENTENCES: usize = 4;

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
    spare.sort_by_key(|it| it.as_ref().map(|it| it.line.text.clone()));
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
    (label(one).is_some() && label(one) == label(other))
        || (shared > 2 && shared * 4 >= ours.len() + theirs.len())
}

/// Each stretch of `old` and of `new` in which they differ, widened to whole sentences.
fn changed_parts(old: &str, new: &str) -> Vec<[Range<usize>; 2]> {
    let [from, to] = diff::changed_lines(old, new);
    let [before, after] =
        [&old[from.clone()], &new[to.clone()]].map(|it| Vec::from_iter(it.split_inclusive('\n')));
    let starts = |lines: &[&str], first: usize| {
        let ends = lines.iter().scan(first, |at, line| {
            *at += line.len();
            Some(*at)
        });
        Vec::from_iter([first].into_iter().chain(ends))
    };
    let (old_starts, new_starts) = (starts(&before, from.start), starts(&after, to.start));
    let mut parts: Vec<[Range<usize>; 2]> = Vec::new();
    let hunks = diff::hunks(&before, &after);
    for (at, hunk) in hunks.iter().enumerate() {
        let (start, end) = (old_starts[hunk.old.start], old_starts[hunk.old.end]);
        // The lines between two hunks are the same on both sides.
        let floor = at
            .checked_sub(1)
            .map_or(0, |it| old_starts[hunks[it].old.end]);
        let ceiling = hunks
            .get(at + 1)
            .map_or(old.len(), |it| old_starts[it.old.start]);
        let is_inside =
            |line: &&str| !line.trim().is_empty() && entry::after_bullet(line).is_none();
        let mut above = old[floor..start]
            .split_inclusive('\n')
            .rev()
            .take(MOST_WRAPS)
            .peekable();
        let lead: usize = std::iter::from_fn(|| above.next_if(is_inside))
            .map(str::len)
            .sum();
        let lead = lead + above.next().map_or(0, str::len);
        let trail: usize = old[end..ceiling]
            .split_inclusive('\n')
            .take(MOST_WRAPS)
            .take_while(is_inside)
            .map(str::len)
            .sum();
        let (from, to) = (
            start - lead..end + trail,
            new_starts[hunk.new.start] - lead..new_starts[hunk.new.end] + trail,
        );
        match parts
            .last_mut()
            .filter(|it| it[0].end >= from.start || hunks.len() > MOST_PARTS)
        {
            Some(last) => (last[0].end, last[1].end) = (from.end, to.end),
            None => parts.push([from, to]),
        }
    }
    parts
}

fn left(lines: &[Option<Loose>]) -> impl Iterator<Item = (usize, &Loose)> {
    lines
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((at, it.as_ref()?)))
}

/// The lines at `part` of `text` that say something.
fn placed(path: &str, text: &str, part: Range<usize>) -> Vec<PlacedLine> {
    let starts = memchr::memrchr_iter(b'#', &text.as_bytes()[..part.start]);
    let mut starts = starts.filter(|at| *at == 0 || text.as_bytes()[at - 1] == b'\n');
    let above = starts.find_map(|at| text::title_of(text[at..].lines().next()?));
    let mut section = secret::redacted(above.unwrap_or("")).into_owned();
    let (mut lines, mut above) = (Vec::<PlacedLine>::new(), "");
    let masked = secret::redacted_lines(text, part);
    for line in masked.lines() {
        let is_wrap = continues(std::mem::replace(&mut above, line), line);
        match (text::title_of(line), lines.last_mut()) {
            (Some(title), _) => title.clone_into(&mut section),
            _ if is_fence(entry::after_bullet(line).unwrap_or(line))
                || !line.contains(char::is_alphanumeric) => {}
            (_, Some(last)) if is_wrap => last.text.extend(["\n", unquoted(line)]),
            _ => lines.push(PlacedLine {
                path: path.to_owned(),
                section: section.clone(),
                text: unquoted(line).to_owned(),
            }),
        }
    }
    lines
}

fn unquoted(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\t']).trim_end()
}

/// Whether `line` goes on with the sentence of the line `above`.
fn continues(above: &str, line: &str) -> bool {
    let is_open = line.starts_with(' ')
        || !above
            .trim_end_matches([' ', '*'])
            .ends_with(['.', '!', '?', '。']);
    let line = unquoted(line);
    above.len() >= SHORTEST_WRAPPED
        && is_open
        && above.contains(char::is_alphanumeric)
        && !above.starts_with(['#', '|'])
        && !line.starts_with('|')
        && entry::after_bullet(line).is_none()
        && field(line).is_none()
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

/// Whether a sentence of the line `new` takes back one of `old`.
pub fn reverses(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|line| entry::read(&marks::unmarked(line), true).1);
    let [before, after] = [&old, &new].map(|it| Vec::from_iter(text::sentences(it)));
    let own = |ours: &[&str], theirs: &[&str]| {
        let own = ours
            .iter()
            .filter(|it| !theirs.contains(it) && !is_date_stamp(it));
        Vec::from_iter(
            own.take(MOST_SENTENCES)
                .map(|it| (Fact::new(it, None), (*it).to_owned())),
        )
    };
    let (gone, new) = (own(&before, &after), own(&after, &before));
    gone.iter().any(|(old, was)| {
        new.iter()
            .any(|(new, is)| new.reverses(old) || new.rules_out(is, old, was))
    })
}

/// As `Last updated: 2026-03-06`, which is about the file.
fn is_date_stamp(sentence: &str) -> bool {
    date::find(sentence).is_some_and(|(at, _)| {
        let label = normalize::words(&sentence[..at]);
        let words = Vec::from_iter(label.split(' '));
        words.len() <= 3 && words.iter().any(|it| it.ends_with("ed") || *it == "last")
            || ["date", "as of"].contains(&&*label)
    })
}
