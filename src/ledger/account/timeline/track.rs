//! One history within the time that is asked about, as steps.

use super::{FileStep, Record, RecordKind, Step, Version};
use crate::check::secret;
use crate::clock;
use crate::error::Result;
use crate::git::{Blob, Commit, Repo, Revision, Stretch};
use crate::ledger::account::Moment;
use crate::ledger::history::log::is_excluded;
use crate::ledger::history::message::{self, Message};
use crate::ledger::history::store::Store;
use crate::ledger::visibility;
use crate::vault::{Vault, path};
use std::sync::Arc;

pub(super) struct Track {
    pub(super) repo: Arc<Repo>,
    folder: String,
    /// The real paths in `repo` of the memory files that are symlinks, with their names.
    linked: Vec<(String, String)>,
    /// Oldest first.
    pub(super) revisions: Vec<Revision>,
    /// The last commit before them.
    pub(super) base: Option<Commit>,
}

impl Track {
    pub(super) fn of(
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

    pub(super) fn of_store(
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

    pub(super) fn in_commit(&self, commit: Option<&Commit>, file: &str) -> Result<Option<Version>> {
        let Some(commit) = commit else {
            return Ok(None);
        };
        let linked = self.linked.iter().find(|it| it.1 == file);
        let path = linked.map_or_else(|| path::join(&self.folder, file), |it| it.0.clone());
        let blob = self.repo.lookup(Some(&commit.tree), &path)?;
        Ok(Version::stored(&self.repo, &path, blob, &commit.oid))
    }

    pub(super) fn step(
        &self,
        vault: &Vault,
        revision: &Revision,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Step {
        let Revision {
            commit,
            differences,
        } = revision;
        let role = vault.zones.partial_role();
        let said = || Message::parse(&commit.message);
        let mut is_private = role
            .is_some_and(|it| !visibility::shows_reason(it, &self.folder, &said(), differences));
        let mut files = Vec::new();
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
            is_private |= is_excluded(vault, file) && role.is_none_or(|it| it.read.covers(file));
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
        let squashed = if record.record == RecordKind::Commit {
            message::quoted_in(&commit.message)
        } else {
            Vec::new()
        };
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
