//! What has changed in the memory over a time, with all that happened to one line as one change.

use std::collections::HashMap;

use super::texts::Texts;
use super::{Record, Step};
use crate::error::Result;
use crate::guard::changes::{self, ChangeKind, LineChange, PlacedLine};
use crate::ledger::account::{Account, Moment};
use crate::vault::Vault;

#[derive(Clone)]
pub struct Dated {
    pub change: LineChange,
    pub record: Record,
    /// Counts the steps, oldest first.
    pub step: usize,
    /// The last commit or snapshot that had the old line.
    pub held_by: Option<String>,
    /// For a removed line that was reworded first: what it said at the start.
    pub began_as: Option<PlacedLine>,
}

impl Dated {
    fn is_in(&self, wanted: &dyn Fn(&str) -> bool) -> bool {
        let mut lines = self.change.old.iter().chain(&self.change.new);
        lines.any(|it| wanted(&it.path))
    }
}

impl Account<'_> {
    /// What became of each line in the end, in the order in which the changes began.
    pub fn changes(
        &self,
        vault: &Vault,
        since: Option<&Moment>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Dated>> {
        let mut lives = Lives::default();
        self.each_change(vault, since, wanted, |change| lives.add(change))?;
        Ok(lives
            .all
            .into_iter()
            .flatten()
            .filter(|it| it.is_in(wanted))
            .collect())
    }

    /// What each step did, oldest first, whatever a later one made of it.
    pub fn changes_by_step(
        &self,
        vault: &Vault,
        since: Option<&Moment>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Dated>> {
        let mut all = Vec::new();
        self.each_change(vault, since, wanted, |change| all.push(change))?;
        all.retain(|it| it.is_in(wanted) && !it.change.is_void());
        Ok(all)
    }

    fn each_change(
        &self,
        vault: &Vault,
        since: Option<&Moment>,
        wanted: &dyn Fn(&str) -> bool,
        mut take: impl FnMut(Dated),
    ) -> Result<()> {
        // A line that leaves a wanted file is not lost if it arrives in the archive, or in a topic.
        let is_read = |file: &str| wanted(file) || Account::was_memory(vault, file);
        let steps = self.timeline(vault, since, &is_read)?;
        let files = steps.iter().flat_map(|step| &step.files);
        let mut texts = Texts::expecting(files.flat_map(|it| [&it.before, &it.after]))?;
        for (number, step) in steps.iter().enumerate() {
            let changes = of_step(vault, step, &mut texts)?;
            // Whoever merged a branch did not write it.
            let mut authors = HashMap::new();
            let branch = (!changes.is_empty()).then(|| self.merged_steps(vault, step, &is_read));
            for own in branch.transpose()?.unwrap_or_default() {
                for change in of_step(vault, &own, &mut Texts::default())? {
                    authors.insert(outcome(&change), own.record.clone());
                }
            }
            for change in changes {
                let own = || {
                    change
                        .new
                        .as_ref()
                        .map_or(step.record.clone(), |it| step.record_of(&it.path, &it.text))
                };
                let record = authors.get(&outcome(&change)).cloned().unwrap_or_else(own);
                let is_source =
                    |path: &String| change.old.as_ref().is_some_and(|old| old.path == *path);
                let source = step.files.iter().find(|it| is_source(&it.path));
                let held_by = source.and_then(|it| Some(it.before.as_ref()?.record()?.to_owned()));
                take(Dated {
                    change,
                    record,
                    step: number,
                    held_by,
                    began_as: None,
                });
            }
        }
        Ok(())
    }
}

fn of_step<'a>(vault: &Vault, step: &'a Step, texts: &mut Texts<'a>) -> Result<Vec<LineChange>> {
    let mut files = Vec::new();
    for file in &step.files {
        let before = texts.of(&file.before)?;
        files.push((&*file.path, before, texts.of(&file.after)?));
    }
    let files = files
        .iter()
        .map(|(path, old, new)| (*path, old.as_str(), new.as_str()));
    Ok(changes::between(&Vec::from_iter(files), &vault.archive()))
}

/// The line that a change leaves, or else removes.
fn outcome(change: &LineChange) -> (bool, String) {
    let line = change.new.as_ref().or(change.old.as_ref());
    (
        change.new.is_some(),
        line.map(|it| changes::bare(&it.text)).unwrap_or_default(),
    )
}

/// Folds each change into the earlier one of the same line.
#[derive(Default)]
struct Lives {
    all: Vec<Option<Dated>>,
    /// By path and text, the changes whose lines still stand.
    standing: HashMap<(String, String), Vec<usize>>,
    /// By text, the removals, each with what had happened to the line before.
    gone: HashMap<String, Vec<(usize, Option<Dated>)>>,
}

impl Lives {
    fn add(&mut self, mut next: Dated) {
        let place = |line: &PlacedLine| (line.path.clone(), changes::bare(&line.text));
        let earlier = next
            .change
            .old
            .as_ref()
            .and_then(|old| self.standing.get_mut(&place(old))?.pop());
        let earlier = earlier.and_then(|at| self.all[at].take());
        let Some(new) = next.change.new.clone() else {
            let reworded = earlier
                .as_ref()
                .filter(|it| it.change.kind() == ChangeKind::Reworded);
            next.began_as = reworded.and_then(|it| it.change.old.clone());
            let removals = self.gone.entry(outcome(&next.change).1).or_default();
            removals.push((self.all.len(), earlier));
            return self.all.push(Some(next));
        };
        let removal = self
            .gone
            .get_mut(&changes::bare(&new.text))
            .and_then(Vec::pop);
        let removal = removal.and_then(|(at, before)| Some((self.all[at].take()?, before)));
        match (earlier, removal) {
            (Some(earlier), _) => next = followed(earlier, next),
            // It came back, so it was never away.
            (None, Some((removal, before))) if next.change.old.is_none() => {
                next.change.old = removal.change.old;
                if let Some(before) = before {
                    next = followed(before, next);
                }
            }
            (None, _) => {}
        }
        if !next.change.is_void() {
            self.standing
                .entry(place(&new))
                .or_default()
                .push(self.all.len());
            self.all.push(Some(next));
        }
    }
}

/// Two changes of one line as one.
fn followed(first: Dated, mut then: Dated) -> Dated {
    let is_only_moved = then.change.kind() == ChangeKind::Moved && !then.change.archived;
    match (&first.change.old, &then.change.new) {
        // That a new line was soon reversed or archived is news of its own.
        (None, _) if then.change.reversal || then.change.archived => return then,
        (Some(old), Some(new)) => {
            then.change.reversal = changes::reverses(&old.text, &new.text)
                || (first.change.reversal != then.change.reversal && old.text != new.text);
        }
        _ => {}
    }
    then.change.old = first.change.old;
    then.held_by = first.held_by;
    // Whoever moved the line did not write it.
    if is_only_moved && first.record.actor.is_some() {
        (then.record, then.step) = (first.record, first.step);
    }
    then
}
