//! A person's uncommitted edits in the files that a change touches. They get a commit of their own
//! first, so that no undo ever takes them.

use std::sync::Arc;

use super::Writer;
use crate::caller::{Caller, Right};
use crate::check::Finding;
use crate::error::{Code, Error, Result};
use crate::git::{self, Commit};
use crate::guard::{self, Case, Judgement};
use crate::ledger::account::Account;
use crate::ledger::change::plan::{Plan, Planned};
use crate::ledger::change::{Base, Op};
use crate::ledger::history::store::StoreLocation;
use crate::ledger::validate::rules;
use crate::markdown::edit::document::Document;
use crate::markdown::merge::merge;
use crate::markdown::text;
use crate::vault::files::Source;
use crate::vault::files::overlay::Overlay;
use crate::vault::files::safe_path::SafePath;

/// What the history should hold of one file just before the transaction. `None` is no file.
pub type Earlier = (SafePath, Option<Vec<u8>>);

impl Writer<'_> {
    /// The files whose state before the transaction is not what `head` holds, byte for byte.
    /// It may add files to `plan`, to be left as they are on disk.
    pub fn uncommitted(
        &self,
        op: Op,
        plan: &mut Plan,
        head: Option<&Commit>,
    ) -> Result<Vec<Earlier>> {
        let on_disk = plan.files.iter().filter(|file| !file.is_proposal());
        let committed = self.checked_out(head, on_disk.map(|file| (&file.path, &file.before)))?;
        let mut earlier = Vec::new();
        for file in plan.files.iter().filter(|file| !file.is_proposal()) {
            // What an undo brings back is in the history already.
            if op != Op::Undo {
                let sources = file.moved_from.iter().chain([&file.path]);
                self.ensure_fit_to_commit(&file.path, &file.after, &*committed, sources)?;
            }
            let stored = committed.bytes(&file.path)?;
            let state = state_before(op, file, &stored);
            if state != stored {
                earlier.push((file.path.clone(), state));
            }
        }
        if !earlier.is_empty() && !matches!(op, Op::Accept | Op::Init) {
            self.leave_out_overlooked(op, &mut earlier, plan, &*committed)?;
            self.vet(op, &mut earlier, plan, head, &*committed)?;
        }
        Ok(earlier)
    }

    /// With `skip-worktree` or `assume-unchanged`, a person keeps their edits out of every commit.
    fn leave_out_overlooked(
        &self,
        op: Op,
        earlier: &mut Vec<Earlier>,
        plan: &mut Plan,
        committed: &dyn Source,
    ) -> Result<()> {
        if self.store.place != StoreLocation::Repository {
            return Ok(());
        }
        let entries = self
            .store
            .repo
            .index_entries(&self.tracked_paths(plan.files.iter())?)?;
        for (file, entry) in plan.files.iter_mut().zip(entries) {
            let is_edited = earlier.iter().any(|(path, _)| *path == file.path);
            if let Some(flag) = entry.overlooked.filter(|_| is_edited) {
                if !leave_out_edits(op, file, committed)? {
                    let cause = format!(
                        "the change depends on edits of {} that `{flag}` hides",
                        file.path
                    );
                    return Err(git::busy(
                        &cause,
                        "clear that flag with `git update-index`, then try again",
                    ));
                }
                earlier.retain(|(path, _)| *path != file.path);
            }
        }
        Ok(())
    }

    /// The vault in `head`, where those of `files` that are stored otherwise than they are given are
    /// as a checkout would write them: git's own line ends are no edit.
    fn checked_out<'a>(
        &self,
        head: Option<&Commit>,
        files: impl Iterator<Item = (&'a SafePath, &'a Option<Vec<u8>>)>,
    ) -> Result<Arc<dyn Source>> {
        let (repo, committed) = (&self.store.repo, self.store.files_at(head));
        let mut filtered = Vec::new();
        for (file, bytes) in files {
            let named = self.store.in_repo(file);
            let path = self
                .store
                .tracked(&self.vault, file)
                .unwrap_or(named.clone());
            if let Some(blob) = repo.lookup(head.map(|head| &head.tree), &path)?
                && blob.mode.is_file()
                && (path != named
                    || Some(Base::of(&repo.as_seen(&path, &blob.oid)?))
                        != bytes.as_deref().map(Base::of))
            {
                let checked_out = repo.checked_out(&path, &blob.oid)?;
                filtered.push((file.to_string(), Some(checked_out).into()));
            }
        }
        Ok(Overlay::shared(&committed, filtered))
    }

    /// Refuses `bytes` if they hold a secret that none of `sources` holds in `committed`.
    fn ensure_fit_to_commit<'a>(
        &self,
        what: &str,
        bytes: &Option<Vec<u8>>,
        committed: &dyn Source,
        sources: impl IntoIterator<Item = &'a SafePath>,
    ) -> Result<()> {
        // Before `init` the history is as private as a snapshot, and holds what a snapshot would.
        if self.store.place == StoreLocation::Provisional {
            return Ok(());
        }
        let mut known = Vec::new();
        for source in sources {
            known.extend(committed.bytes(source)?);
        }
        let known: Vec<&[u8]> = known.iter().map(Vec::as_slice).collect();
        rules::ensure_no_new_secret(what, bytes.as_deref().unwrap_or(&[]), &known)
    }

    /// Refuses edits that the guard would not let anyone commit.
    fn vet(
        &self,
        op: Op,
        earlier: &mut Vec<Earlier>,
        plan: &mut Plan,
        head: Option<&Commit>,
        committed: &dyn Source,
    ) -> Result<()> {
        // Edits in a private history are judged on disk, where a line may stand in the archive alone.
        if self.store.place != StoreLocation::Repository {
            self.bring_grown_files(vec![self.vault.archive()], earlier, plan, committed)?;
        }
        let mut judgement = self.judge_edits(earlier, head)?;
        if !judgement.losses.is_empty() {
            self.bring_grown_files(self.vault.guarded_files(), earlier, plan, committed)?;
            judgement = self.judge_edits(earlier, head)?;
        }
        for (file, bytes) in earlier.iter() {
            let what = format!("an uncommitted edit of {file}");
            self.ensure_fit_to_commit(&what, bytes, committed, [file])?;
        }
        let mut additions = judgement.additions.iter();
        if let Some(forged) = additions.find(|finding| finding.rule == "provenance-forged") {
            return Err(rules::refusal(forged));
        }
        if judgement.fates.is_empty() && judgement.losses.is_empty() {
            return Ok(());
        }
        if let Some(loss) = self.loss_among(earlier, &judgement)? {
            return Err(refusal(self.caller, &loss, "memvet restore"));
        }
        // Removals that were each allowed can add up to one that the guard refuses in a commit.
        let is_guarded = |_: &&Finding| self.store.place == StoreLocation::Repository;
        if let Some(loss) = judgement.losses.first().filter(is_guarded) {
            for file in plan
                .files
                .iter_mut()
                .filter(|it| earlier.iter().any(|(path, _)| *path == it.path))
            {
                if !leave_out_edits(op, file, committed)? {
                    return Err(refusal(self.caller, loss, "memvet restore --from HEAD"));
                }
            }
            earlier.clear();
        }
        Ok(())
    }

    /// A loss in one of the files from which the `earlier` edits take lines, by their `judgement`.
    fn loss_among(&self, earlier: &[Earlier], judgement: &Judgement) -> Result<Option<Finding>> {
        let account = Account::of(&self.vault.root, self.clock)?;
        let Some(known) = account.known()? else {
            return Ok(judgement.losses.first().cloned());
        };
        let edits = earlier
            .iter()
            .map(|(file, bytes)| (file.to_string(), bytes.clone().into()));
        let lost = account.judge_other(&known, &Overlay::shared(&account.present, edits))?;
        let (losing, named) = (judgement.losing_files(), lost.named_files());
        let file = named.intersection(&losing).next();
        let is_about = |loss: &&Finding| Some(&&*loss.path) == file;
        Ok(file
            .and(lost.losses.iter().find(is_about).or(lost.losses.first()))
            .cloned())
    }

    /// Lines that were moved by hand are safe only if the file that they went to comes along.
    fn bring_grown_files(
        &self,
        files: Vec<String>,
        earlier: &mut Vec<Earlier>,
        plan: &mut Plan,
        committed: &dyn Source,
    ) -> Result<()> {
        let size = |bytes: &Option<Vec<u8>>| bytes.as_ref().map(Vec::len);
        for file in files {
            let now = self.vault.source.bytes(&file)?;
            let is_planned = plan.files.iter().any(|planned| *planned.path == file);
            if !is_planned && size(&now) > size(&committed.bytes(&file)?) {
                let path = SafePath::to_write(&self.vault, &file)?;
                earlier.push((path.clone(), now.clone()));
                plan.files.push(Planned::holding(path, now));
            }
        }
        Ok(())
    }

    fn judge_edits(&self, earlier: &[Earlier], head: Option<&Commit>) -> Result<Judgement> {
        let committed =
            self.checked_out(head, earlier.iter().map(|(file, bytes)| (file, bytes)))?;
        let edits = earlier
            .iter()
            .map(|(file, bytes)| (file.to_string(), bytes.clone().into()));
        let changed: Vec<String> = earlier.iter().map(|(file, _)| file.to_string()).collect();
        let before = self.vault.with_source(committed.clone());
        // A private history holds only the files that memvet wrote to, so links are judged on disk.
        let after = match self.store.place {
            StoreLocation::Repository => Overlay::shared(&committed, edits),
            _ => self.vault.source.clone(),
        };
        let mut judgement = guard::judge(&Case {
            partial: self.store.place != StoreLocation::Repository,
            ..Case::new(&before, after.clone(), &changed, self.clock.today())
        })?;
        if !self.caller.may(Right::EditByHand) && self.store.place != StoreLocation::Provisional {
            let forged =
                guard::rules::forged::findings(&before, &after, &changed, &|_, _| Ok(false))?;
            judgement.additions.extend(forged);
        }
        Ok(judgement)
    }
}

fn refusal(caller: &Caller, loss: &Finding, restore: &str) -> Error {
    let (path, rule, how) = (&loss.path, loss.rule, &loss.message);
    let message = format!("{path} has uncommitted edits that lose memory ({rule}: {how})");
    // `restore` is not for a role that reads only a part of the vault.
    let ask = if caller.may(Right::ReadAll) {
        ""
    } else {
        "ask the user: "
    };
    let hint = format!(
        "{ask}`{restore}` puts back what was lost; if the loss is meant, a person runs `memvet accept --reason WHY`"
    );
    Error::new(Code::MemoryLoss, message, hint)
}

/// Has the commit make the change to `file` as it is `committed`. Says whether that is possible.
fn leave_out_edits(op: Op, file: &mut Planned, committed: &dyn Source) -> Result<bool> {
    let stored = committed.bytes(&file.path)?;
    let [stored, before, after] = [&stored, &file.before, &file.after]
        .map(|bytes| text::strict(bytes.as_deref().unwrap_or_default()).map(Document::parse));
    let (Some(stored), Some(before), Some(after)) = (stored, before, after) else {
        return Ok(false);
    };
    let merged = merge(&before, &stored, &after);
    file.without_edits = Some(merged.document.to_bytes());
    Ok(op != Op::Restore && file.after.is_some() && !merged.overlaps)
}

/// What the history should hold of `file` just before the transaction, if it holds `stored` now.
fn state_before(op: Op, file: &Planned, stored: &Option<Vec<u8>>) -> Option<Vec<u8>> {
    match &file.recorded {
        Some(was) => was.clone().or_else(|| stored.clone()),
        // Committing the loss that `restore` repairs would put it in the history for good.
        None if op == Op::Restore && *stored != file.before => file.after.clone(),
        None => file.before.clone(),
    }
}
