//! Commits, transactions, snapshots and the files on disk as one sequence of steps, in which each
//! version of a file follows the one before it, whichever record holds that.

mod chain;
pub mod changes;
mod gone;
mod texts;
mod track;
mod version;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Account, Moment, moment};
use crate::clock;
use crate::error::Result;
use crate::git::{Oid, Stretch};
use crate::ledger::history::message::{self, Message};
use crate::ledger::lines;
use crate::markdown::text;
use crate::vault::Vault;
use crate::vault::files::disk;
use chain::Chain;
use track::Track;
pub use version::Version;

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

impl Account<'_> {
    /// The steps that changed a note which is `wanted`, oldest first.
    pub fn timeline(
        &self,
        vault: &Vault,
        since: Option<&Moment>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Step>> {
        // A snapshot holds what a symlink leads to, which may be hidden from a role.
        let is_whole = vault.zones.partial_role().is_none();
        let wanted =
            &|file: &str| wanted(file) && (is_whole || !vault.zones.hides(&*self.present, file));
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
        if self.repository.is_none()
            && let Some(latest) = self.snapshots.latest()?
        {
            files.extend(
                vault
                    .with_source(self.snapshots.files(&latest))
                    .guarded_files(),
            );
        }
        files.retain(|it| wanted(it) && !vault.zones.hides(&*self.present, it));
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
