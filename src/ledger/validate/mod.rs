//! Plans a change and runs every check on it: the same when it is proposed and when it is approved.

pub mod rules;
pub mod zones;

use super::change::plan::{IfStale, Plan};
use super::change::{Change, Outcome};
use super::history::store::{Store, StoreLocation};
use crate::check::Finding;
use crate::clock::Clock;
use crate::error::Result;
use crate::vault::Vault;

/// A change that passed every check.
pub struct Assessed {
    pub plan: Plan,
    /// Why it needs approval, if it does.
    pub approval_reason: Option<String>,
    /// What a person should know, losses included.
    pub warnings: Vec<Finding>,
}

impl Assessed {
    /// What can be said of `change` before it is known what becomes of it.
    pub fn outcome(&self, change: &Change) -> Outcome {
        let files = &self.plan.files;
        let moved = files.iter().find(|file| file.moved_from.is_some());
        let planned = moved.or(files.first()).map(|file| file.path.to_string());
        Outcome {
            id: change.memory.clone(),
            path: planned.or_else(|| change.edits.first().map(|edit| edit.path.clone())),
            warnings: self.warnings.clone(),
            ..Outcome::default()
        }
    }
}

/// Plans `change` and runs every check on it. It takes no lock, and writes nothing.
pub fn assess(
    vault: &Vault,
    store: &Store,
    clock: &Clock,
    change: &Change,
    if_stale: IfStale,
) -> Result<Assessed> {
    if store.place == StoreLocation::Provisional && !change.works_without_init() {
        return Err(zones::not_initialised("this command"));
    }
    let plan = Plan::of(vault, store, change, if_stale)?;
    if !change.op.records_a_known_state() {
        ensure_no_secret_arrives(&plan)?;
    }
    // Only before `init` does it matter which files would be memory afterwards.
    let after = (store.place == StoreLocation::Provisional)
        .then(|| vault.with_source(plan.applied_to(&vault.source)));
    let after = after.as_ref().unwrap_or(vault);
    let approval_reason = zones::approval_reason(vault, after, store.place, change, &plan)?;
    let checked = rules::check(vault, change, &plan, clock.today());
    // A line that a person appended meanwhile is not in the plan, and would look lost.
    if !checked.as_ref().is_ok_and(|it| it.losses.is_empty()) {
        plan.ensure_current(vault)?;
    }
    let checked = checked?;
    let breaks = |loss: &Finding| format!("it breaks `{}`: {}", loss.rule, loss.message);
    let loss = checked.losses.first().map(breaks);
    Ok(Assessed {
        plan,
        approval_reason: loss.or(approval_reason),
        warnings: [checked.losses, checked.warnings].concat(),
    })
}

/// A secret that one of the plan's files holds already may stay, or move to another.
fn ensure_no_secret_arrives(plan: &Plan) -> Result<()> {
    let before = plan.files.iter().filter_map(|file| file.before.as_deref());
    let known: Vec<&[u8]> = before.collect();
    plan.files.iter().try_for_each(|file| {
        let what = format!("the new text of {}", file.path);
        rules::ensure_no_new_secret(&what, file.after.as_deref().unwrap_or(&[]), &known)
    })
}
