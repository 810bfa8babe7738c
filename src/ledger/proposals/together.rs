//! Proposals that are approved in one go. One that is stale only through the others is merged
//! with what they did, unless they changed the same lines.

use std::collections::HashMap;

use crate::ledger::change::plan::{IfStale, Plan, Planned};
use crate::ledger::change::{Action, Base, Change, Edit, relocate};
use crate::ledger::history::store::Store;
use crate::markdown::edit::document::Document;
use crate::markdown::merge::merge;
use crate::markdown::text;
use crate::vault::Vault;

/// The files that the approvals so far have changed, by path.
#[derive(Default)]
pub struct Together(HashMap<String, Changed>);

struct Changed {
    /// What it held before the first of them.
    was: Option<Vec<u8>>,
    /// What the last of them left.
    left: Option<Base>,
    moved_to: Option<String>,
}

impl Together {
    pub(super) fn record(&mut self, plan: &Plan) {
        for Planned {
            path,
            before,
            after,
            moved_from,
            ..
        } in &plan.files
        {
            let mut was = before.clone();
            // If somebody else wrote in between, what was proposed before that stays stale.
            if let Some(earlier) = self.0.remove(&**path).filter(|it| it.left == base(before)) {
                was = earlier.was;
            }
            let (left, moved_to) = (base(after), None);
            self.0.insert(
                path.to_string(),
                Changed {
                    was,
                    left,
                    moved_to,
                },
            );
            if let Some(origin) = moved_from.as_ref().and_then(|it| self.0.get_mut(&**it)) {
                origin.moved_to = Some(path.to_string());
            }
        }
    }

    /// `change` as it applies after the others, if it is stale through them alone.
    pub fn carried(&self, vault: &Vault, store: &Store, change: &Change) -> Option<Change> {
        let plan = |vault| Plan::of(vault, store, change, IfStale::Refuse).ok();
        let is_touched = change.edits.iter().any(|it| self.0.contains_key(&it.path));
        if !is_touched || plan(vault).is_some() {
            return None;
        }
        let is_as_left = |(path, it): &(&String, &Changed)| {
            vault
                .source
                .bytes(path)
                .is_ok_and(|now| base(&now) == it.left)
        };
        let ours = HashMap::<_, _>::from_iter(self.0.iter().filter(is_as_left));
        let earlier = ours
            .iter()
            .map(|(path, it)| ((*path).clone(), it.was.clone().into()));
        let earlier = vault.with_changes(earlier.collect());
        let files = plan(&earlier)?.files;
        if let Some(moved) = relocate::rebuilt(vault, change) {
            return moved.ok();
        }
        let is_moved = |it: &&Planned| {
            files
                .iter()
                .any(|to| to.moved_from.as_ref() == Some(&it.path))
        };
        let mut edits = Vec::new();
        for file in files.iter().filter(|it| !is_moved(it)) {
            let from = file.moved_from.as_ref().unwrap_or(&file.path).to_string();
            let before = earlier.source.bytes(&from).ok()?;
            let mut place = ours
                .get(&from)
                .and_then(|it| it.moved_to.clone())
                .unwrap_or(from);
            let now = vault.source.bytes(&place).ok()?;
            if file.moved_from.is_some() {
                let (base, to) = (base(&now)?, file.path.to_string());
                edits.push(Edit::new(&place, Action::Move { base, to }));
                place = file.path.to_string();
            }
            let action = match &file.after {
                Some(after) if now == before => Action::rewrite(now.as_deref(), after.clone()),
                Some(after) => {
                    Action::rewrite(now.as_deref(), merged([&before?, now.as_ref()?, after])?)
                }
                None => Action::Delete {
                    base: base(&now).filter(|_| now == before)?,
                },
            };
            edits.push(Edit::new(&place, action));
        }
        Some(Change {
            edits,
            ..change.clone()
        })
    }
}

fn base(bytes: &Option<Vec<u8>>) -> Option<Base> {
    bytes.as_deref().map(Base::of)
}

/// A file with both of two edits, given after its earlier bytes. `None` if they share a line.
fn merged(sides: [&Vec<u8>; 3]) -> Option<Vec<u8>> {
    let [before, first, second] = sides.map(|bytes| text::strict(bytes).map(Document::parse));
    let merged = merge(&before?, &first?, &second?);
    (!merged.overlaps).then(|| merged.document.to_bytes())
}
