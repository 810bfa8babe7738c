//! The registry: one definition for each operation. Every surface is made from it.
//! A new command is a type that implements [`Operation`], and a line in [`REGISTRY`].

mod budget;
pub mod commands;
mod constraints;
mod context;
mod input;
mod operation;
pub mod schema;
pub mod vault_ledger;

use crate::error::{Code, Error, Result};
use crate::suggest;
pub use commands::checking::check::Format;
use commands::checking::{baseline, check, explain, fix};
use commands::contract;
use commands::guarding::{accept, doctor, guard, merge_driver, restore, setup, snapshot};
use commands::memories::{brief, conflicts, lifecycle, recall, remember, sweep};
use commands::reading::{links, read, search, status};
use commands::reviewing::{decide, log, pending, undo, why};
use commands::writing::{add, append, init, propose};
pub use context::{Context, Prompts};
pub use operation::{About, Access, Answer, Definition, Group, Operation};

pub const REGISTRY: &[Definition] = &[
    Definition::of::<check::Check>(),
    Definition::of::<explain::Explain>(),
    Definition::of::<baseline::Baseline>(),
    Definition::of::<fix::Fix>(),
    Definition::of::<guard::Guard>(),
    Definition::of::<snapshot::TakeSnapshot>(),
    Definition::of::<restore::Restore>(),
    Definition::of::<accept::Accept>(),
    Definition::of::<setup::Setup>(),
    Definition::of::<doctor::Doctor>(),
    Definition::of::<merge_driver::MergeDriver>(),
    Definition::of::<init::Init>(),
    Definition::of::<add::Add>(),
    Definition::of::<append::Append>(),
    Definition::of::<propose::Replace>(),
    Definition::of::<propose::Create>(),
    Definition::of::<propose::Delete>(),
    Definition::of::<propose::Move>(),
    Definition::of::<propose::Patch>(),
    Definition::of::<pending::Pending>(),
    Definition::of::<decide::Approve>(),
    Definition::of::<decide::Reject>(),
    Definition::of::<decide::Withdraw>(),
    Definition::of::<undo::Undo>(),
    Definition::of::<log::Log>(),
    Definition::of::<why::Why>(),
    Definition::of::<sweep::Sweep>(),
    Definition::of::<status::ShowStatus>(),
    Definition::of::<read::Read>(),
    Definition::of::<read::List>(),
    Definition::of::<search::Search>(),
    Definition::of::<links::Links>(),
    Definition::of::<remember::Remember>(),
    Definition::of::<recall::Recall>(),
    Definition::of::<brief::Brief>(),
    Definition::of::<lifecycle::Revise>(),
    Definition::of::<lifecycle::Promote>(),
    Definition::of::<lifecycle::Retire>(),
    Definition::of::<lifecycle::Forget>(),
    Definition::of::<lifecycle::Reconfirm>(),
    Definition::of::<remember::Distill>(),
    Definition::of::<conflicts::Conflicts>(),
    Definition::of::<conflicts::LogConflict>(),
    Definition::of::<conflicts::Resolve>(),
    Definition::of::<conflicts::Dismiss>(),
    Definition::of::<contract::Contract>(),
];

/// The operation that a caller named; its words may be joined by `_`, `.` or `-`. If there is
/// none, the error has this `code`.
pub fn named(name: &str, code: Code) -> Result<&'static Definition> {
    let spaced = |name: &str| name.replace(['_', '.', '-'], " ");
    let wanted = spaced(name);
    REGISTRY
        .iter()
        .find(|one| one.about.name == name || spaced(one.about.name) == wanted)
        .ok_or_else(|| {
            let names: Vec<&str> = REGISTRY.iter().map(|one| one.about.name).collect();
            Error::new(
                code,
                format!("there is no operation `{name}`"),
                suggest::suggest(name, &names),
            )
        })
}
