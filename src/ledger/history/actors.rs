//! Counts what each actor has written, and what became of it. Trailers are taken at their word.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::log::is_excluded;
use super::message::{self, Message};
use super::store::Store;
use super::undo::FINAL;
use crate::error::Result;
use crate::git::{Revision, Stretch};
use crate::ledger::proposals::Proposal;
use crate::ledger::proposals::list::Summary;
use crate::ledger::visibility;
use crate::sort::StableSort;
use crate::vault::{Vault, path};

#[derive(Default, Serialize, JsonSchema)]
pub struct ActorRecord {
    pub actor: String,
    /// Its transactions that changed a note, but for undos.
    pub writes: usize,
    /// Those of them that were taken back, and those that a person approved.
    pub undone: usize,
    pub approved: usize,
    /// Its proposals that a person rejected.
    pub rejected: usize,
    /// Its ordinary commits to the memory.
    pub commits: usize,
}

#[derive(Default)]
pub struct Actors(BTreeMap<String, ActorRecord>);

impl Actors {
    pub fn of(&mut self, actor: &str) -> &mut ActorRecord {
        let new = || ActorRecord {
            actor: actor.to_owned(),
            ..ActorRecord::default()
        };
        self.0.entry(actor.to_owned()).or_insert_with(new)
    }

    /// Adds the transactions in `stretch` that are `wanted`, by their message and a path.
    pub fn count(
        &mut self,
        vault: &Vault,
        store: &Store,
        stretch: Stretch,
        wanted: &dyn Fn(&Message, &str) -> bool,
    ) -> Result<()> {
        let Some(head) = store.head()? else {
            return Ok(());
        };
        let stretch = Stretch {
            folder: &store.folder,
            with_branches: true,
            ..stretch
        };
        let mut undone = HashSet::new();
        for Revision {
            commit,
            differences,
        } in store.repo.revisions(&head.oid, stretch)?
        {
            let said = Message::parse(&commit.message);
            let files = differences
                .iter()
                .filter_map(|it| path::below(&it.path, &store.folder));
            let files = Vec::from_iter(files.filter(|it| !visibility::is_unreadable(store, it)));
            let (Some(id), Some(op), Some(actor)) = (
                said.get(message::TXN),
                said.get(message::OP),
                said.get(message::ACTOR),
            ) else {
                continue;
            };
            let is_undone = undone.contains(id);
            undone.extend(
                said.all(message::UNDOES)
                    .filter(|_| !is_undone)
                    .map(str::to_owned),
            );
            if !visibility::shows_transaction(store, &commit, &said)? {
                continue;
            }
            if op == "reject" {
                let before = store.files_at(super::parent(&store.repo, &commit)?.as_ref());
                let proposal = said
                    .get(message::PROPOSAL)
                    .and_then(|id| Proposal::read(&*before, id).ok());
                if let Some(summary) = proposal.and_then(|it| Summary::of(vault, &it))
                    && wanted(
                        &Message::default().with(message::SESSION, [&summary.session]),
                        &summary.path,
                    )
                {
                    self.of(&summary.actor).rejected += 1;
                }
            } else if op != "undo"
                && !FINAL.contains(&op)
                && !files.iter().any(|file| is_excluded(vault, file))
                && files.iter().any(|file| wanted(&said, file))
            {
                let record = self.of(actor);
                record.writes += 1;
                record.undone += usize::from(is_undone);
                record.approved += usize::from(said.get(message::APPROVED_BY).is_some());
            }
        }
        Ok(())
    }

    /// The busiest first.
    pub fn ranked(self) -> Vec<ActorRecord> {
        let mut all = Vec::from_iter(self.0.into_values());
        all.stable_sort_by_key(|it| Reverse(it.writes + it.commits));
        all
    }
}
