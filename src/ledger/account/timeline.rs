//! Commits, transactions, snapshots and the files on disk as one sequence of steps, in which each
//! version of a file follows the one before it, whichever record holds that.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Account, Moment, moment};
use crate::check::secret;
use crate::clock;
use crate::error::Result;
use crate::git::{Blob, Commit, Oid, Repo, Revision, Stretch};
use crate::ledger::history::log::is_excluded;
use crate::ledger::history::message::{self, Message};
use crate::ledger::history::store::Store;
use crate::ledger::lines;
use crate::ledger::snapshots::Label;
use crate::markdown::text;
use crate::vault::files::{commit, disk};
use crate::vault::{Vault, path};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RecordKind {
    Transaction,
    Commit,
    Snapshot,
    Uncommitted,
}

/// What recorded a step, and what that says of who took it.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Record {
    pub record: RecordKind,
    /// Of the transaction, commit or snapshot.
    pub id: Option<String>,
    pub time: String,
    /// Null for an edit by hand that nobody has committed.
    pub actor: Option<String>,
    pub session: Option<String>,
    pub reason: String,
}

pub struct Step {
    pub record: Record,
    pub files: Vec<FileStep>,
    /// For a merge, its parents.
    merged: Vec<Oid>,
    /// The transactions that its message quotes.
    squashed: Vec<Message>,
}

impl Step {
    /// Its record, with the actor of a squashed transaction that is proved to have added `line`.
    pub fn record_of(&self, path: &str, line: &str) -> Record {
        let file = self
            .files
            .iter()
            .filter(|_| !self.squashed.is_empty())
            .find(|it| it.path == path);
        let Some(Version::Stored(_, in_repo, ..)) = file.and_then(|it| it.after.as_ref()) else {
            return self.record.clone();
        };
        let said = self.squashed.iter().find(|it| it.only_adds(in_repo, line));
        let trailer = |key| Some(said?.get(key)?.to_owned());
        let actor = trailer(message::ACTOR).or(self.record.actor.clone());
        Record {
            actor,
            session: trailer(message::SESSION),
            ..self.record.clone()
        }
    }
}

pub struct FileStep {
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

#[derive(Clone)]
pub enum Version {
    /// With its path in the repository, and the commit or snapshot that has it.
    Stored(Arc<Repo>, String, Blob, Oid),
    OnDisk(Vec<u8>),
}

impl Version {
    fn stored(repo: &Arc<Repo>, path: &str, blob: Option<Blob>, commit: &Oid) -> Option<Version> {
        let blob = blob.filter(|it| it.mode.is_file())?;
        Some(Version::Stored(
            repo.clone(),
            path.to_owned(),
            blob,
            commit.clone(),
        ))
    }

    /// What `restore --from` takes for it.
    pub fn record(&self) -> Option<&str> {
        match self {
            Version::Stored(.., commit) => Some(commit.short()),
            Version::OnDisk(_) => None,
        }
    }

    pub(super) fn blob(&self) -> Option<&Oid> {
        match self {
            Version::Stored(_, _, blob, _) => Some(&blob.oid),
            Version::OnDisk(_) => None,
        }
    }

    pub(super) fn bytes(&self) -> Result<Vec<u8>> {
        match self {
            Version::Stored(repo, path, blob, _) => {
                commit::read(repo, path, blob).map_err(|it| it.error(path))
            }
            Version::OnDisk(bytes) => Ok(bytes.clone()),
        }
    }
}

/// One history within the time that is asked about.
struct Track {
    repo: Arc<Repo>,
    folder: String,
    /// The real paths in `repo` of the memory files that are symlinks, with their names.
    linked: Vec<(String, String)>,
    /// Oldest first.
    revisions: Vec<Revision>,
    /// The last commit before them.
    base: Option<Commit>,
}

impl Track {
    fn of(
        repo: &Arc<Repo>,
        folder: &str,
        head: Option<Commit>,
        since: Option<&Moment>,
    ) -> Result<Track> {
        let mut revisions = Vec::new();
        if let Some(head) = &head {
            let stretch = since.map(|it| it.onwards(repo)).unwrap_or_default();
            revisions = repo.revisions(&head.oid, Stretch { folder, ..stretch })?;
            revisions.reverse();
        }
        let base = match revisions.first() {
            Some(first) => crate::ledger::history::parent(repo, &first.commit)?,
            None => head,
        };
        let (repo, folder) = (repo.clone(), folder.to_owned());
        Ok(Track {
            repo,
            folder,
            linked: Vec::new(),
            revisions,
            base,
        })
    }

    fn of_store(
        store: Option<&Store>,
        vault: &Vault,
        since: Option<&Moment>,
    ) -> Result<Option<Track>> {
        let Some(store) = store else {
            return Ok(None);
        };
        let names = vault.layout.main.iter().cloned().chain([vault.archive()]);
        Ok(Some(Track {
            linked: names
                .filter_map(|it| Some((store.tracked(vault, &it)?, it)))
                .collect(),
            ..Track::of(&store.repo, &store.folder, store.head()?, since)?
        }))
    }

    fn in_commit(&self, commit: Option<&Commit>, file: &str) -> Result<Option<Version>> {
        let Some(commit) = commit else {
            return Ok(None);
        };
        let linked = self.linked.iter().find(|it| it.1 == file);
        let path = linked.map_or_else(|| path::join(&self.folder, file), |it| it.0.clone());
        let blob = self.repo.lookup(Some(&commit.tree), &path)?;
        Ok(Version::stored(&self.repo, &path, blob, &commit.oid))
    }

    fn step(&self, vault: &Vault, revision: &Revision, wanted: &dyn Fn(&str) -> bool) -> Step {
        let Revision {
            commit,
            differences,
        } = revision;
        let (mut files, mut is_private) = (Vec::new(), false);
        for one in differences {
            let linked = self
                .linked
                .iter()
                .find(|it| it.0 == one.path)
                .map(|it| &*it.1);
            let file = linked.or(path::below(&one.path, &self.folder));
            let Some(file) = file.filter(|it| path::is_note(it)) else {
                continue;
            };
            is_private |= is_excluded(vault, file);
            if wanted(file) && !vault.zones.excludes(file) {
                let stored = |blob: &Option<Blob>, at| {
                    Version::stored(&self.repo, &one.path, blob.clone(), at)
                };
                files.push(FileStep {
                    path: file.to_owned(),
                    before: commit
                        .parents
                        .first()
                        .and_then(|parent| stored(&one.before, parent)),
                    after: stored(&one.after, &commit.oid),
                });
            }
        }
        let mut record = record_of(commit);
        // It may be about the excluded note.
        record.reason.retain(|_| !is_private);
        let mut squashed = message::quoted_in(&commit.message);
        squashed.retain(|_| record.record == RecordKind::Commit);
        let merged = Some(commit.parents.clone()).filter(|it| it.len() > 1);
        Step {
            record,
            files,
            merged: merged.unwrap_or_default(),
            squashed,
        }
    }
}

/// Its trailers are taken at their word: to verify them would cost more than all the rest.
fn record_of(commit: &Commit) -> Record {
    let said = Message::parse(&commit.message);
    let trailer = |key| said.get(key).map(str::to_owned);
    let ordinary = Record {
        record: RecordKind::Commit,
        id: Some(commit.oid.short().to_owned()),
        time: clock::iso(commit.time),
        actor: (!said.keeps_edits()).then(|| commit.author.clone()),
        session: None,
        reason: secret::redacted(commit.subject()).into_owned(),
    };
    match trailer(message::TXN).filter(|_| said.subject.starts_with("memvet: ")) {
        None => ordinary,
        id => Record {
            record: RecordKind::Transaction,
            id,
            actor: trailer(message::ACTOR),
            session: trailer(message::SESSION),
            reason: secret::redacted(&said.reason).into_owned(),
            ..ordinary
        },
    }
}

fn by_hand(record: RecordKind, id: Option<String>, time: Timestamp) -> Record {
    Record {
        record,
        id,
        time: clock::iso(time),
        actor: None,
        session: None,
        reason: String::new(),
    }
}

/// Joins the tracks, by following each file from version to version.
struct Chain<'a> {
    vault: &'a Vault,
    repository: Option<Track>,
    private: Option<Track>,
    snapshots: Track,
    /// The last snapshot of this branch before the time that is asked about, and its commit.
    first_snapshot: Option<(Commit, Option<Commit>)>,
    /// Each file's latest version.
    latest: BTreeMap<String, Option<Version>>,
    steps: Vec<Step>,
}

impl Account<'_> {
    /// The steps that changed a note which is `wanted`, oldest first.
    pub fn timeline(
        &self,
        vault: &Vault,
        since: Option<&Moment>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Step>> {
        let snapshots = Track::of(self.snapshots.repo(), "", self.snapshots.latest()?, since)?;
        let mut chain = Chain {
            vault,
            repository: Track::of_store(self.repository.as_ref(), vault, since)?,
            private: Track::of_store(self.private.as_ref(), vault, since)?,
            first_snapshot: self.with_its_commit(snapshots.base.clone())?,
            snapshots,
            latest: BTreeMap::new(),
            steps: Vec::new(),
        };
        for (step, starts_late) in self.in_order(&chain, wanted)? {
            chain.follow(step, starts_late)?;
        }
        self.follow_to_disk(&mut chain, since, wanted)?;
        chain.steps.retain(|step| !step.files.is_empty());
        Ok(chain.steps)
    }

    /// Whether `file` is memory in `vault`, or has a name that its main file may have had.
    pub fn was_memory(vault: &Vault, file: &str) -> bool {
        vault.guards(file) || moment::is_main(vault, file)
    }

    /// The steps of the branch that `merge` brought in.
    pub(super) fn merged_steps(
        &self,
        vault: &Vault,
        merge: &Step,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Step>> {
        let (Some(store), [first, second, ..]) = (&self.repository, &merge.merged[..]) else {
            return Ok(Vec::new());
        };
        let stretch = Stretch {
            after: Some(first),
            since: None,
            folder: &store.folder,
            with_branches: true,
        };
        let track = Track::of(&store.repo, &store.folder, None, None)?;
        let revisions = store.repo.revisions(second, stretch)?;
        Ok(revisions
            .iter()
            .rev()
            .map(|it| track.step(vault, it, wanted))
            .collect())
    }

    fn with_its_commit(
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
    fn in_order(&self, chain: &Chain, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(Step, bool)>> {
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
                let main = vault.layout.main.iter().chain(&files);
                let tracked =
                    main.filter(|it| track.in_commit(head, it).is_ok_and(|it| it.is_some()));
                if tracked.count() > 0 {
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
        all.sort_by_key(|(place, ..)| *place);
        Ok(all
            .into_iter()
            .map(|(_, step, starts_late)| (step, starts_late))
            .collect())
    }

    fn follow_to_disk(
        &self,
        chain: &mut Chain,
        since: Option<&Moment>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        let vault = chain.vault;
        let mut files =
            BTreeSet::from_iter(chain.latest.keys().cloned().chain(vault.guarded_files()));
        for store in self.stores() {
            let committed = vault.with_source(store.files_at(store.head()?.as_ref()));
            files.extend(committed.guarded_files());
        }
        if let Some(latest) = self
            .snapshots
            .latest()?
            .filter(|_| self.repository.is_none())
        {
            files.extend(
                vault
                    .with_source(self.snapshots.files(&latest))
                    .guarded_files(),
            );
        }
        files.retain(|it| wanted(it));
        let mut versions = Vec::new();
        for file in files {
            versions.push((chain.version(&file)?, file));
        }
        if let Some(track) = &chain.repository {
            let blobs = versions
                .iter()
                .filter_map(|it| it.0.as_ref()?.blob().cloned());
            track.repo.preload(&Vec::from_iter(blobs))?;
        }
        // Where nothing was ever recorded, a file is no news.
        let is_recorded = self.snapshots.exist()
            || versions
                .iter()
                .any(|(it, file)| it.is_some() && vault.is_memory(file));
        for (before, path) in versions {
            let now = lines::read(&*self.present, &path)?;
            let decoded = |bytes: Option<Vec<u8>>| bytes.map(|it| text::decode(it).0);
            let was = before.as_ref().map(Version::bytes).transpose()?;
            if was == now
                || decoded(was) == decoded(now.clone())
                || (before.is_none() && !is_recorded)
            {
                continue;
            }
            // By the machine's clock, which need not be memvet's.
            let age = disk::modified(&self.root.join(&path))
                .map(|it| Timestamp::now().duration_since(it).abs());
            let time = self
                .clock
                .now()
                .checked_sub(age.unwrap_or_default())
                .unwrap_or_default();
            if since.is_none_or(|it| it.time <= time || !it.commits.is_empty()) {
                chain.steps.push(Step {
                    record: by_hand(RecordKind::Uncommitted, None, time),
                    files: vec![FileStep {
                        path,
                        before,
                        after: now.map(Version::OnDisk),
                    }],
                    merged: Vec::new(),
                    squashed: Vec::new(),
                });
            }
        }
        Ok(())
    }
}

impl Chain<'_> {
    fn follow(&mut self, mut step: Step, starts_late: bool) -> Result<()> {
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
    fn version(&self, file: &str) -> Result<Option<Version>> {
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
