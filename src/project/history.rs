//! What a project's commits removed. One `git log` is read, and only as far as a question needs.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::sync::Arc;

use jiff::Timestamp;

use super::files::ByName;
use super::{Depth, Project, commands};
use crate::git::{ChangeSet, ChangeStream, Oid, PathChange, Repo};
use crate::vault::path;

/// The change that took something away.
pub struct Removal {
    /// How many changes have come since.
    pub step: usize,
    /// `None` if it is not committed yet.
    pub commit: Option<Oid>,
    pub subject: String,
    pub time: Timestamp,
}

impl Removal {
    /// The revision before it.
    pub fn parent(&self) -> String {
        let parent = self.commit.as_ref().map(|commit| format!("{commit}^"));
        parent.unwrap_or("HEAD".to_owned())
    }
}

/// Where a search ends, since nothing that was removed before that is of interest.
pub enum SearchLimit {
    /// The commit that added the note at this path.
    Added(String),
    Time(Timestamp),
}

#[derive(Default)]
pub struct History {
    repo: Option<Arc<Repo>>,
    stream: Option<ChangeStream>,
    commits_left: usize,
    has_ended: bool,
    only_exact_renames: bool,
    /// Newest first. The first is what is not committed.
    steps: Vec<ChangeSet>,
    /// For each file, the last step that removed it; for each folder, a file in it.
    removed: HashMap<String, usize>,
    pub removed_names: ByName,
    /// The steps that gave a note its name, each with its name before.
    arrivals: HashMap<String, Vec<(usize, Option<String>)>>,
    /// The steps that changed a file which defines commands, each with that file.
    pub manifests: Vec<(usize, String)>,
    /// Why some of it cannot be read, if so.
    pub why_incomplete: Option<String>,
}

impl History {
    pub fn of(project: &Project) -> History {
        let (left, is_staged) = match project.depth {
            Depth::Commits(most) => (most, false),
            Depth::Staged(_) => (0, true),
        };
        let mut history = History::default();
        let read = |repo: &Arc<Repo>| Some((repo.clone(), repo.uncommitted(is_staged).ok()?));
        let Some((repo, mut changes)) = project.repo().and_then(read) else {
            history.why_incomplete = Some("there is no git history to ask".to_owned());
            return history;
        };
        if !is_staged {
            pair_with_untracked(project, &repo, &mut changes);
        }
        history.push(ChangeSet {
            changes,
            time: Timestamp::MAX,
            ..ChangeSet::default()
        });
        let is_shallow = !is_staged && !repo.shallow_ends().is_empty();
        history.why_incomplete = is_shallow.then(|| "this is a shallow clone".to_owned());
        (history.repo, history.commits_left) = (Some(repo), left);
        history
    }

    /// Reads on until `find` has an answer, or the `limit` is passed.
    pub fn search<T>(
        &mut self,
        limit: &SearchLimit,
        mut find: impl FnMut(&History) -> Option<T>,
    ) -> Option<T> {
        loop {
            let found = find(self);
            // Within one second, git may list a commit before its children on another branch.
            let end = match limit {
                SearchLimit::Added(note) => self.time_added(note),
                SearchLimit::Time(time) => Some(*time),
            };
            let is_passed = self.steps.last().is_some_and(|it| Some(it.time) < end);
            if found.is_some() || is_passed || !self.advance() {
                return found;
            }
        }
    }

    fn advance(&mut self) -> bool {
        let Some(repo) = self.repo.as_ref().filter(|_| self.commits_left > 0) else {
            return false;
        };
        let start = || {
            repo.changes(
                self.steps.len() - 1,
                self.commits_left,
                self.only_exact_renames,
            )
        };
        let stream = self.stream.take().map_or_else(start, Ok);
        match stream.and_then(|mut stream| Ok((stream.read()?, stream))) {
            Ok((Some(step), stream)) => {
                self.push(step);
                (self.stream, self.commits_left) = (Some(stream), self.commits_left - 1);
            }
            Ok((None, _)) => (self.has_ended, self.commits_left) = (true, 0),
            // A partial clone lacks the old contents by which an edited file is recognised.
            Err(_) if !self.only_exact_renames => self.only_exact_renames = true,
            Err(error) => (self.why_incomplete, self.commits_left) = (Some(error.to_string()), 0),
        }
        true
    }

    fn push(&mut self, mut step: ChangeSet) {
        let at = self.steps.len();
        for PathChange { before, after } in &step.changes {
            if let Some(old) = before.as_ref().filter(|it| commands::is_manifest(it)) {
                self.manifests.push((at, old.clone()));
            }
            if before == after {
                continue;
            }
            if let Some(new) = after.as_ref().filter(|it| path::is_note(it)) {
                // Git sees no rename where `CLAUDE.md` stays behind as a pointer to `AGENTS.md`.
                let pointer = new
                    .strip_suffix("AGENTS.md")
                    .map(|it| format!("{it}CLAUDE.md"));
                let pointer =
                    pointer.filter(|it| step.changes.iter().any(|c| c.before.as_ref() == Some(it)));
                let arrivals = self.arrivals.entry(new.clone()).or_default();
                arrivals.push((at, before.clone().or(pointer)));
            }
            // A folder that loses its placeholder is still meant to be filled.
            let is_placeholder = |file: &&String| [".gitkeep", ".keep"].contains(&path::name(file));
            if let Some(old) = before
                .as_ref()
                .filter(|it| after.is_some() || !is_placeholder(it))
            {
                self.removed_names.insert(old);
                for part in path::folders(old).chain([old.as_str()]) {
                    self.removed.entry(part.to_owned()).or_insert(at);
                }
            }
        }
        (step.changes).retain(|it| it.before.is_some() && it.before != it.after);
        self.steps.push(step);
    }

    pub fn removal_at(&self, step: usize) -> Removal {
        let set = &self.steps[step];
        Removal {
            step,
            commit: set.commit.clone(),
            subject: set.subject.clone(),
            time: set.time,
        }
    }

    pub fn removal_of(&self, path: &str) -> Option<Removal> {
        Some(self.removal_at(*self.removed.get(path)?))
    }

    /// Whether a search for the removal of `path` was not cut short by the [`Depth`].
    pub fn is_whole_for(&self, path: &str) -> bool {
        self.removed.contains_key(path) || self.repo.is_none() || self.has_ended
    }

    /// The last commit that was made before `time`.
    pub fn commit_before(&mut self, time: Timestamp) -> Option<Oid> {
        self.search(&SearchLimit::Time(time), |_| None::<()>);
        self.steps.iter().find(|it| it.time < time)?.commit.clone()
    }

    /// What `note` was called before `step`.
    pub fn name_before<'a>(&'a self, note: &'a str, step: usize) -> &'a str {
        let names = self.arrivals_of(note).take_while(|(at, _)| *at <= step);
        names
            .filter_map(|(_, before)| before.as_deref())
            .last()
            .unwrap_or(note)
    }

    fn time_added(&self, note: &str) -> Option<Timestamp> {
        let (at, _) = self
            .arrivals_of(note)
            .find(|(_, before)| before.is_none())?;
        Some(self.steps[*at].time)
    }

    /// The steps that gave `note` each of its names, newest first, with its name before.
    fn arrivals_of(&self, note: &str) -> impl Iterator<Item = &(usize, Option<String>)> {
        let first = self.arrivals.get(note).and_then(|all| all.first());
        std::iter::successors(first, |(step, before)| {
            self.arrivals
                .get(before.as_ref()?)?
                .iter()
                .find(|(at, _)| at > step)
        })
    }

    /// Where `old` has gone, through all its renames, if it still `exists` there.
    pub fn new_place(&self, old: &str, exists: impl Fn(&str) -> bool) -> Option<String> {
        let (mut place, mut since) = (old.to_owned(), usize::MAX);
        loop {
            since = *self.removed.get(&place).filter(|step| **step < since)?;
            place = moved(&self.steps[since..], &place)?;
            if exists(&place) {
                return Some(place);
            }
        }
    }
}

/// Where the first of `steps` put `old`. A folder has moved if most of the files that left it went
/// to one place, and kept their names.
fn moved(steps: &[ChangeSet], old: &str) -> Option<String> {
    /// So few may be the stragglers of a folder that was emptied bit by bit.
    const FEW: usize = 2;
    let (last, earlier) = steps.split_first()?;
    if let Some(file) = last
        .changes
        .iter()
        .find(|it| it.before.as_deref() == Some(old))
    {
        return file.after.clone();
    }
    let is_inside = |file: &Option<String>| {
        file.as_ref()
            .is_some_and(|it| path::below(it, old).is_some())
    };
    let is_few = last
        .changes
        .iter()
        .filter(|it| is_inside(&it.before))
        .count()
        <= FEW;
    let earlier = earlier
        .iter()
        .take_while(|_| is_few)
        .flat_map(|step| &step.changes);
    let changes = last
        .changes
        .iter()
        .chain(earlier.filter(|it| !is_inside(&it.after)));
    let (mut files, mut votes) = (0, BTreeMap::<&str, usize>::new());
    for PathChange { before, after } in changes {
        if let Some(rest) = before.as_deref().and_then(|it| path::below(it, old)) {
            files += 1;
            let folder = || after.as_ref()?.strip_suffix(rest)?.strip_suffix('/');
            if let Some(folder) = folder() {
                *votes.entry(folder).or_default() += 1;
            }
        }
    }
    let (folder, _) = votes.into_iter().find(|(_, votes)| votes * 2 > files)?;
    Some(folder.to_owned())
}

/// Git does not know of a plain `mv` until it is staged, so a deleted file is looked for by content.
fn pair_with_untracked(project: &Project, repo: &Repo, changes: &mut [PathChange]) {
    const MOST: usize = 1000;
    let deleted = changes.iter_mut().filter(|it| it.after.is_none());
    let deleted = Vec::from_iter(deleted.take(MOST));
    if deleted.is_empty() {
        return;
    }
    let untracked = project.files().untracked.iter();
    let sized = untracked.filter_map(|it| Some((project.top.join(it).metadata().ok()?.len(), it)));
    let sized = Vec::from_iter(sized.filter(|(size, _)| *size > 0));
    for change in deleted.into_iter().filter(|_| !sized.is_empty()) {
        let name = format!("HEAD:{}", change.before.as_deref().unwrap_or(""));
        if let Ok(Some((_, old))) = repo.object(&name) {
            let is_same = |(size, file): &&(u64, &String)| {
                *size == old.len() as u64
                    && fs::read(project.top.join(file)).is_ok_and(|it| it == old)
            };
            change.after = sized.iter().find(is_same).map(|(_, file)| (*file).clone());
        }
    }
}
