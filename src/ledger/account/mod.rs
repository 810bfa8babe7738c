//! One account of a vault's past. Snapshots, commits and transactions are joined here, and whatever
//! asks "was something lost?" asks [`Account::known`] and [`Account::judge`].
//!
//! A line is known if it is in the last snapshot that passed, or was committed, pulled or
//! acknowledged since. It is lost if it is known, is no longer in the memory, and its removal was
//! neither allowed nor approved.

mod checkpoint;
mod elsewhere;
mod hand_edits;
mod lineage;
mod moment;
mod purge;
mod replay;
mod restorable;
mod session;
mod snapshot;
mod start;
mod steps;
pub mod timeline;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use moment::Moment;
use serde::{Deserialize, Serialize};
pub use session::{NewProblems, TurnEnd};
pub use snapshot::Taken;

use super::history::store::{Store, StoreLocation};
use super::identity::VaultIdentity;
use super::lines;
use super::snapshots::Snapshots;
use super::write::recovery;
use crate::check::Finding;
use crate::clock::Clock;
use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::guard::{self, Case, Judgement};
use crate::vault::Vault;
use crate::vault::files::cached::Cached;
use crate::vault::files::overlay::{Content, Overlay};
use crate::vault::files::{Source, work_tree};
use crate::vault::settings::role::Role;
use crate::vault::settings::zones::Zones;

/// It reads each file once, so a caller that has written to the vault opens another.
pub struct Account<'a> {
    root: PathBuf,
    clock: &'a Clock,
    pub snapshots: Snapshots,
    /// The repository that the vault is in, whether or not memvet commits there.
    repository: Option<Store>,
    private: Option<Store>,
    branch: Option<String>,
    /// The files as the user has them, once a write that was cut short is settled.
    pub present: Arc<dyn Source>,
}

/// All the lines that are known, as a state of the vault.
#[derive(Clone)]
pub struct Known {
    pub vault: Vault,
    /// What it starts from, as `snapshot 1a2b3c4d5e` or `commit 1a2b3c4d5e`.
    pub name: String,
    /// Whether it holds the memory files alone, as a snapshot does.
    partial: bool,
    position: Position,
    /// Within an agent's session, an allowed removal is not forgotten, so that loss adds up.
    in_session: bool,
    /// The ids of the lines that memvet acknowledged in this session.
    acknowledged: BTreeSet<String>,
    /// Those of the lines that a change was refused for. They stay lost however the memory grows.
    refused: BTreeSet<String>,
    /// Files as they were before a commit by hand, which may have brought a new finding.
    before_commits: BTreeMap<String, Content>,
}

/// How far the histories are accounted for.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Position {
    repository: Option<Oid>,
    /// A digest of the last line of the branch's reflog.
    reflog: Option<String>,
    private: Option<Oid>,
}

impl Known {
    fn new(vault: Vault, name: String, partial: bool, position: Position) -> Known {
        Known {
            vault,
            name,
            partial,
            position,
            in_session: false,
            acknowledged: BTreeSet::new(),
            refused: BTreeSet::new(),
            before_commits: BTreeMap::new(),
        }
    }

    /// Marks the lines that `after` lacks, in the files that `judgement` finds a loss in.
    fn refuse(&mut self, after: &dyn Source, judgement: &Judgement) -> Result<()> {
        for file in judgement.named_files() {
            let left = lines::in_file(after, file).unwrap_or_default();
            let lost = &lines::in_file(&*self.vault.source, file)? - &left;
            self.refused.extend(entry_ids(lost.iter()));
        }
        Ok(())
    }
}

impl<'a> Account<'a> {
    /// The vault at `root` need not exist any more.
    pub fn of(root: &Path, clock: &'a Clock) -> Result<Account<'a>> {
        Account::with_identity(root, VaultIdentity::at(root)?, clock)
    }

    /// As [`Account::of`], for a caller that may have found the vault's folder emptied and made anew.
    pub fn of_former(root: &Path, clock: &'a Clock) -> Result<Account<'a>> {
        Account::with_identity(root, VaultIdentity::or_former(root)?, clock)
    }

    pub fn with_identity(
        root: &Path,
        identity: VaultIdentity,
        clock: &'a Clock,
    ) -> Result<Account<'a>> {
        // Settings that are invalid name no history, and the account must open all the same.
        let files = work_tree::files(root)?;
        let settings = Vault::settings_in(root, files.clone());
        let vault = settings.unwrap_or_else(|_| {
            Vault::with(root, files.clone(), Default::default(), Zones::default())
        });
        let repository = Store::in_repository(&vault)?;
        let private = match Store::place_of(&vault, repository.is_some()) {
            StoreLocation::Repository => None,
            place => Some(Store::private(root, place, identity.clone())?),
        };
        let branch = repository
            .as_ref()
            .map(|store| store.repo.branch())
            .transpose()?;
        let unsettled = match private.as_ref().or(repository.as_ref()) {
            Some(store) => recovery::pending(root, &files, store)?,
            None => Vec::new(),
        };
        let present = if unsettled.is_empty() {
            files
        } else {
            Overlay::shared(&files, unsettled)
        };
        let snapshots = Snapshots::of(root, identity)?;
        if snapshots.exist() && !snapshots.identity.is_saved() {
            // Those of memvet 0.1 are named for the path alone, and would not follow a move.
            let _ = snapshots.identity.save();
        }
        Ok(Account {
            root: root.to_owned(),
            clock,
            snapshots,
            repository,
            private,
            branch: branch.map(|branch| branch.unwrap_or_else(|| lineage::DETACHED.to_owned())),
            present: Cached::shared(present),
        })
    }

    /// `None` if no snapshot or commit holds any memory.
    pub fn known(&self) -> Result<Option<Known>> {
        self.start()?
            .map(|start| self.brought_up_to_date(start))
            .transpose()
    }

    fn brought_up_to_date(&self, start: Known) -> Result<Known> {
        let then = start.position.repository.clone();
        self.without_lines_on_other_branches(self.replayed(start)?, then.as_ref())
    }

    /// The findings that say what is lost, of what `role` may read.
    pub fn losses(&self, role: Option<&Arc<Role>>) -> Result<Vec<Finding>> {
        let judged = self.known()?.map(|mut known| {
            known.vault = known.vault.for_role(role);
            self.judge(&known)
        });
        Ok(judged.transpose()?.unwrap_or_default().losses)
    }

    /// What the present has lost of `known`, and which findings it has gained.
    pub fn judge(&self, known: &Known) -> Result<Judgement> {
        let mut judgement = self.judge_other(known, &self.present)?;
        if !known.before_commits.is_empty() {
            let earlier = Known {
                vault: known
                    .vault
                    .with_changes(Vec::from_iter(known.before_commits.clone())),
                ..known.clone()
            };
            judgement.additions = self.judge_other(&earlier, &self.present)?.additions;
        }
        Ok(judgement)
    }

    /// The same, for any state of the vault.
    pub fn judge_other(&self, known: &Known, after: &Arc<dyn Source>) -> Result<Judgement> {
        let before = &known.vault;
        let changed = differing(before, after);
        guard::judge(&Case {
            partial: known.partial,
            acknowledged: &known.acknowledged,
            refused: &known.refused,
            ..Case::new(before, after.clone(), &changed, self.clock.today())
        })
    }

    /// The repository's last commit.
    fn head(&self) -> Result<Option<Commit>> {
        self.repository.as_ref().map_or(Ok(None), Store::head)
    }

    /// Where the histories end now.
    fn position(&self) -> Result<Position> {
        let branch = self.repository.as_ref().zip(self.branch.as_ref());
        let moved = branch.and_then(|(store, name)| store.repo.reflog(name).newest_first().next());
        let private = self.private.as_ref().map_or(Ok(None), Store::head)?;
        Ok(Position {
            repository: self.head()?.map(|head| head.oid),
            reflog: moved.as_ref().map(lineage::mark_of),
            private: private.map(|head| head.oid),
        })
    }
}

/// The ids by which `lines` are guarded singly. A heading never is.
fn entry_ids<'a>(lines: impl Iterator<Item = &'a String>) -> impl Iterator<Item = String> {
    lines
        .filter(|line| !line.starts_with('#'))
        .map(|line| guard::line_id(line))
}

/// The memory files of `before`, and those that its settings find in `after`.
fn guarded_in_either(before: &Vault, after: &Arc<dyn Source>) -> BTreeSet<String> {
    let now = before.with_source(after.clone()).guarded_files();
    BTreeSet::from_iter(before.guarded_files().into_iter().chain(now))
}

/// Those of them that differ, or cannot be read.
fn differing(before: &Vault, after: &Arc<dyn Source>) -> Vec<String> {
    let mut files = Vec::from_iter(guarded_in_either(before, after));
    before.source.preload(&files);
    files.retain(|file| before.source.bytes(file).ok() != after.bytes(file).ok());
    files
}
