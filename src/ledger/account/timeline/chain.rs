//! Joins the tracks, by following each file from version to version.

use super::track::Track;
use super::{FileStep, RecordKind, Step, Version, by_hand};
use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::ledger::account::Account;
use crate::ledger::snapshots::Label;
use crate::sort::StableSort;
use crate::vault::Vault;
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(super) struct Chain<'a> {
    pub(super) vault: &'a Vault,
    pub(super) repository: Option<Track>,
    pub(super) private: Option<Track>,
    pub(super) snapshots: Track,
    /// The last snapshot of this branch before the time that is asked about, and its commit.
    pub(super) first_snapshot: Option<(Commit, Option<Commit>)>,
    /// Each file's latest version.
    pub(super) latest: BTreeMap<String, Option<Version>>,
    pub(super) steps: Vec<Step>,
}

impl Chain<'_> {
    pub(super) fn follow(&mut self, mut step: Step, starts_late: bool) -> Result<()> {
        let blob = |it: &Option<Version>| it.as_ref().and_then(Version::blob).cloned();
        for FileStep {
            path,
            before: parent,
            after,
        } in std::mem::take(&mut step.files)
        {
            let mut before = self.version(&path)?;
            let is_first = before.is_none() && !self.latest.contains_key(&path);
            self.latest.insert(path.clone(), after.clone());
            // A snapshot often sees an edit before the commit does that says whose it is.
            if step.record.actor.is_some() && blob(&before) == blob(&after) {
                let mut unnamed = self
                    .steps
                    .iter_mut()
                    .rev()
                    .take_while(|it| it.record.actor.is_none());
                let is_it = |it: &mut FileStep| {
                    it.path == path
                        && blob(&it.before) == blob(&parent)
                        && blob(&it.after) == blob(&after)
                };
                if let Some(seen) = unnamed.find_map(|it| it.files.extract_if(.., is_it).next()) {
                    before = seen.before;
                }
            }
            if blob(&before) != blob(&after) && !(is_first && starts_late) {
                step.files.push(FileStep {
                    path,
                    before,
                    after,
                });
            }
        }
        self.steps.extend((!step.files.is_empty()).then_some(step));
        Ok(())
    }

    /// The latest version of `file`: before any step, that of the newest record which speaks for it.
    pub(super) fn version(&self, file: &str) -> Result<Option<Version>> {
        if let Some(version) = self.latest.get(file) {
            return Ok(version.clone());
        }
        let in_repository = |commit: Option<&Commit>| {
            self.repository
                .as_ref()
                .map_or(Ok(None), |it| it.in_commit(commit, file))
        };
        let base = self.repository.as_ref().and_then(|it| it.base.as_ref());
        let mut version = in_repository(base)?;
        let mut time = base.filter(|_| version.is_some()).map(|it| it.time);
        if let Some((snapshot, then)) = self
            .first_snapshot
            .as_ref()
            .filter(|_| self.vault.guards(file))
            && in_repository(then.as_ref())?
                .as_ref()
                .and_then(Version::blob)
                == version.as_ref().and_then(Version::blob)
        {
            (version, time) = (
                self.snapshots.in_commit(Some(snapshot), file)?,
                Some(snapshot.time),
            );
        }
        let private = self
            .private
            .as_ref()
            .filter(|it| it.base.as_ref().map(|it| it.time) > time);
        let newer = private.map_or(Ok(None), |it| it.in_commit(it.base.as_ref(), file))?;
        Ok(newer.or(version))
    }
}

impl Account<'_> {
    pub(super) fn with_its_commit(
        &self,
        snapshot: Option<Commit>,
    ) -> Result<Option<(Commit, Option<Commit>)>> {
        let label = snapshot.as_ref().map(Label::of).transpose()?;
        let Some(label) = label.filter(|it| self.goes_on_from(it.branch.as_deref())) else {
            return Ok(None);
        };
        let then = self.repository.as_ref().zip(label.history);
        let then = then.map_or(Ok(None), |(store, oid)| store.repo.commit(oid.as_str()))?;
        Ok(snapshot.map(|it| (it, then)))
    }

    /// Each step, with whether its record may be the first of a file that was there before.
    /// A snapshot follows the commit that was checked out; else the clock decides.
    pub(super) fn in_order(
        &self,
        chain: &Chain,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<(Step, bool)>> {
        let (vault, mut all) = (chain.vault, Vec::new());
        let commits = chain
            .repository
            .as_ref()
            .map_or(&[][..], |it| &it.revisions);
        let base = chain.repository.iter().flat_map(|it| &it.base);
        let listed = commits.iter().map(|it| &it.commit.oid).zip(1..);
        let places: HashMap<&Oid, usize> = base.map(|it| (&it.oid, 0)).chain(listed).collect();
        let by_time = |time| commits.partition_point(|it| it.commit.time <= time);
        if let Some(track) = &chain.repository {
            let steps = commits.iter().map(|it| track.step(vault, it, wanted));
            all.extend(
                (1..)
                    .zip(steps)
                    .map(|(place, step)| ((place, Timestamp::MIN), step, false)),
            );
        }
        for revision in &chain.snapshots.revisions {
            let (commit, mut step) = (
                &revision.commit,
                chain.snapshots.step(vault, revision, wanted),
            );
            step.record = by_hand(RecordKind::Snapshot, step.record.id, commit.time);
            let label = Label::of(commit)?;
            let place = label.history.as_ref().map(|it| places.get(it).copied());
            // It is of another branch, or of commits that were rewritten. Only what git ignores holds here.
            if let Some(track) = chain
                .repository
                .as_ref()
                .filter(|_| place == Some(None) || !self.goes_on_from(label.branch.as_deref()))
            {
                let files = BTreeSet::from_iter(step.files.iter().map(|it| it.path.clone()));
                let head = commits.last().map(|it| &it.commit).or(track.base.as_ref());
                let is_tracked =
                    |file: &String| track.in_commit(head, file).is_ok_and(|it| it.is_some());
                if vault.layout.main.iter().chain(&files).any(is_tracked) {
                    continue;
                }
            }
            let place = place.flatten().unwrap_or_else(|| by_time(commit.time));
            all.push(((place, commit.time), step, commit.parents.is_empty()));
        }
        for (track, revision) in chain
            .private
            .iter()
            .flat_map(|it| it.revisions.iter().map(move |one| (it, one)))
        {
            let (step, time) = (track.step(vault, revision, wanted), revision.commit.time);
            let starts_late = step.record.record != RecordKind::Transaction
                || revision.commit.subject().starts_with("memvet: init");
            all.push(((by_time(time), time), step, starts_late));
        }
        all.stable_sort_by_key(|(place, ..)| *place);
        Ok(all
            .into_iter()
            .map(|(_, step, starts_late)| (step, starts_late))
            .collect())
    }
}
