//! An agent's session: each turn is judged against all that was known since it began, and only what
//! is new since the last turn is reported.

use std::collections::BTreeSet;

use super::checkpoint::{Checkpoint, Slot};
use super::replay::{FileChange, Replay};
use super::{Account, Known, Taken, differing};
use crate::check::rules::notes::secret::SECRET;
use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::guard::Judgement;
use crate::guard::changes::{self, LineChange};
use crate::ledger::lines;
use crate::ledger::snapshots::Label;
use crate::markdown::text;
use crate::vault::Vault;
use crate::vault::profile::kind::NoteKind;
use crate::vault::settings::Class;

pub struct NewProblems {
    /// The new losses, breaches and secrets.
    pub judgement: Judgement,
    pub archive: String,
    /// The snapshot to restore from, where plain `restore` would also undo older losses.
    pub restore_from: Option<String>,
}

#[derive(Default)]
pub struct TurnEnd {
    pub problems: Option<NewProblems>,
    /// The facts in living files that the turn reversed by hand.
    pub reversals: Vec<LineChange>,
}

impl Account<'_> {
    /// Takes the snapshot that the session `id` starts from. If it `goes_on`, nothing is forgiven.
    pub fn begin_session(&self, id: &str, goes_on: bool) -> Result<Taken> {
        let Some(_lock) = self.lock()? else {
            return Ok(Taken::default());
        };
        if goes_on && self.is_watched_by(id) {
            return Ok(self.record(self.known()?)?.0);
        }
        // A host that was killed sends no end of its session.
        self.leave_sessions()?;
        let (taken, _) = self.record(self.known()?)?;
        self.go_on_from_present(id, &taken, BTreeSet::new())?;
        Ok(taken)
    }

    /// Whether the session `id` has seen this memory before.
    pub fn is_watched_by(&self, id: &str) -> bool {
        self.checkpoint(&Slot::Session(id)).is_some()
    }

    /// Takes a snapshot. Unless the caller `reports` the problems now, they keep until the next turn.
    pub fn end_turn(&self, id: &str, reports: bool) -> Result<TurnEnd> {
        let Some(_lock) = self.lock()? else {
            return Ok(TurnEnd::default());
        };
        let own = self.checkpoint(&Slot::Session(id));
        let is_shared = self.checkpoint(&Slot::Branch(self.branch.as_deref())) == own;
        let Some((known, has_older_loss)) = self.known_in_session(own.as_ref())? else {
            let (taken, _) = self.record(None)?;
            return self
                .go_on_from_present(id, &taken, BTreeSet::new())
                .map(|()| TurnEnd::default());
        };
        let mut judgement = self.judge(&known)?;
        let restore_from = (has_older_loss && reports && !judgement.losses.is_empty())
            .then(|| self.as_snapshot(&known))
            .transpose()?;
        let (taken, checkpoint) = if is_shared && !has_older_loss {
            self.record_judged(Some(known.clone()), judgement.clone())?
        } else {
            self.record(self.shared_with(&known, &judgement)?)?
        };
        judgement
            .additions
            .retain(|it| it.class == Class::Breach || it.rule == SECRET.id);
        // The settings are left out: a change to them during a session is most likely the user's.
        judgement.additions.extend(self.forged(&known, &[])?);
        let archive = known.vault.archive();
        let last = own.filter(|it| reports && it.branch == self.branch);
        let reversals = match last.zip(taken.snapshot.as_ref()) {
            Some((last, (now, _))) if last.snapshot != now.oid => {
                self.reversals(&known.vault, &last.snapshot, now)?
            }
            _ => Vec::new(),
        };
        match &taken.snapshot {
            _ if judgement.refuses() && !reports => {}
            _ if !judgement.losses.is_empty() => {
                self.go_on_from_present(id, &taken, known.acknowledged)?
            }
            Some(_) if checkpoint.is_whole() && is_shared => {
                self.save(&Slot::Session(id), &checkpoint)?
            }
            Some((snapshot, _)) => {
                let checkpoint =
                    self.checkpoint_of(&self.with_present(known, &judgement)?, &snapshot.oid)?;
                self.save_session(id, &checkpoint)?;
            }
            None => {}
        }
        let problems = judgement.refuses().then_some(NewProblems {
            judgement,
            archive,
            restore_from,
        });
        Ok(TurnEnd {
            problems,
            reversals,
        })
    }

    /// Between two snapshots. What went to the archive was superseded on purpose.
    fn reversals(&self, vault: &Vault, before: &Oid, after: &Commit) -> Result<Vec<LineChange>> {
        let Some(before) = self.snapshots.repo().commit(before.as_str())? else {
            return Ok(Vec::new());
        };
        let (archive, mut files) = (vault.archive(), Vec::new());
        for file in self.snapshots.changed(&before.tree, &after.tree)? {
            if matches!(vault.kind(&file), NoteKind::Living | NoteKind::Instructions)
                || file == archive
            {
                let read = |it| {
                    lines::read(&*self.snapshots.files(it), &file)
                        .map(|it| text::decode(it.unwrap_or_default()).0)
                };
                files.push((read(&before)?, read(after)?, file));
            }
        }
        let files = Vec::from_iter(
            files
                .iter()
                .map(|(old, new, file)| (&**file, &**old, &**new)),
        );
        let mut changes = changes::between(&files, &archive);
        changes.retain(|it| it.reversal && !it.archived);
        Ok(changes)
    }

    /// Takes a last snapshot. What it finds lost stays so; what was allowed is forgotten.
    pub fn end_session(&self, id: &str) -> Result<()> {
        if self.is_watched_by(id) {
            self.end_turn(id, false)?;
        } else {
            self.snapshot()?;
        }
        let Some(_lock) = self.lock()? else {
            return Ok(());
        };
        self.forget_session(id);
        self.leave_sessions()
    }

    fn leave_sessions(&self) -> Result<()> {
        let slot = Slot::Branch(self.branch.as_deref());
        let whole = self.checkpoint(&slot).filter(Checkpoint::is_whole);
        whole.map_or(Ok(()), |it| self.save(&slot, &it.after_session()))
    }

    /// What the session knows, and whether it leaves out a loss that is older or was reported.
    fn known_in_session(&self, own: Option<&Checkpoint>) -> Result<Option<(Known, bool)>> {
        let resumed = own.map_or(Ok(None), |own| self.resumed_session(own))?;
        let has_older_loss = resumed.is_some() && own.is_some_and(|it| !it.is_whole());
        let start = resumed.map_or_else(|| self.start(), |it| Ok(Some(it)))?;
        let known = start.map(|start| {
            self.brought_up_to_date(Known {
                in_session: true,
                ..start
            })
        });
        Ok(known.transpose()?.map(|known| (known, has_older_loss)))
    }

    /// `own`, with the new lines of a snapshot that someone else has taken since. `None` if it no
    /// longer holds: its loss was repaired, or the files are those of another branch.
    fn resumed_session(&self, own: &Checkpoint) -> Result<Option<Known>> {
        let branch = own.branch.as_deref();
        let later = self
            .last_passed(branch)?
            .filter(|it| Some(it) != own.passed.as_ref());
        if (later.is_some() && !own.is_whole()) || !self.goes_on_from(branch) {
            return Ok(None);
        }
        let Some(known) = self
            .resumed(own)?
            .filter(|it| self.applies(branch, &it.position))
        else {
            return Ok(None);
        };
        let Some(later) = later.map_or(Ok(None), |it| self.snapshots.find(it.as_str()))? else {
            return Ok(Some(known));
        };
        let from = known.vault.source.clone();
        self.with_gains(known, &*from, &later.vault.source)
            .map(Some)
    }

    /// What every command knows, and with it all that one session has lost.
    fn shared_with(&self, own: &Known, judgement: &Judgement) -> Result<Option<Known>> {
        let Some(shared) = self.known()? else {
            return Ok(Some(own.clone()));
        };
        if judgement.losses.is_empty() {
            return Ok(Some(shared));
        }
        let files = differing(&shared.vault, &own.vault.source);
        let changes = files
            .iter()
            .map(|file| FileChange::whole(file, &*own.vault.source));
        let mut replay = Replay::new(self, shared);
        replay.follow(changes.collect::<Result<_>>()?, false)?;
        replay
            .known
            .acknowledged
            .extend(own.acknowledged.iter().cloned());
        replay.known.refuse(&*self.present, judgement)?;
        Ok(Some(replay.known))
    }

    /// The id of a snapshot that holds all of `known`, which may be more than any state on disk has.
    fn as_snapshot(&self, known: &Known) -> Result<String> {
        let (vault, position) = (&known.vault, &known.position);
        let label = Label::new(
            vault.layout.profile.name,
            self.branch.clone(),
            position.repository.clone(),
            false,
        );
        let (snapshot, _) = self.snapshots.add(
            &*vault.source,
            &vault.guarded_files(),
            &label,
            self.clock.now(),
        )?;
        Ok(snapshot.oid.short().to_owned())
    }

    /// From here on, the session is held only to what the memory has now.
    fn go_on_from_present(
        &self,
        id: &str,
        taken: &Taken,
        acknowledged: BTreeSet<String>,
    ) -> Result<()> {
        let Some((snapshot, label)) = &taken.snapshot else {
            return Ok(());
        };
        let vault = self.snapshots.vault(self.present.clone(), label);
        let name = format!("snapshot {}", snapshot.oid.short());
        let known = Known {
            in_session: true,
            acknowledged,
            ..Known::new(vault, name, true, self.position()?)
        };
        self.save_session(id, &self.checkpoint_of(&known, &snapshot.oid)?)
    }

    /// While nothing is lost, every command goes by what the latest session knows.
    fn save_session(&self, id: &str, checkpoint: &Checkpoint) -> Result<()> {
        if checkpoint.is_whole() {
            self.save(&Slot::Branch(self.branch.as_deref()), checkpoint)?;
        }
        self.save(&Slot::Session(id), checkpoint)
    }
}
