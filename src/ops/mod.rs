//! The registry: one definition for each operation. Every surface is made from it.
//! A new command is a type that implements [`Operation`], and a line in [`REGISTRY`].

pub mod announced;
mod budget;
pub mod commands;

mod context;
mod input;
mod mounts;
mod operation;
mod own_memory;
mod prelude;
pub mod schemas;
pub mod serving;
pub mod validate;
pub mod vault_ledger;

use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::suggest;
pub use commands::checking::check::Format;
use commands::checking::{baseline, check, explain, fix};
use commands::contract;
use commands::guarding::{accept, doctor, guard, merge_driver, restore, setup, snapshot};
use commands::memories::{brief, conflicts, lifecycle, recall, remember, sweep};
use commands::reading::{links, read, search, status};
use commands::reviewing::{decide, diff, log, pending, undo, why};
use commands::writing::{add, append, init, propose};
pub use context::{Context, Prompts};
pub use input::read_stdin;
#[cfg(feature = "serve")]
pub use operation::human_required;
pub use operation::{Access, Answer, Definition, Group, Operation};

pub const REGISTRY: &[Definition] = &[
    Definition::of::<check::Check>(Group::Check),
    Definition::of::<explain::Explain>(Group::Check),
    Definition::of::<baseline::Baseline>(Group::Check),
    Definition::of::<fix::Fix>(Group::Check),
    Definition::of::<guard::Guard>(Group::Guard),
    Definition::of::<snapshot::TakeSnapshot>(Group::Guard),
    Definition::of::<restore::Restore>(Group::Guard),
    Definition::of::<accept::Accept>(Group::Guard),
    Definition::of::<setup::Setup>(Group::Guard),
    Definition::of::<doctor::Doctor>(Group::Guard),
    Definition::of::<merge_driver::MergeDriver>(Group::Guard),
    Definition::of::<init::Init>(Group::Write),
    Definition::of::<add::Add>(Group::Write),
    Definition::of::<append::Append>(Group::Write),
    Definition::of::<propose::Replace>(Group::Write),
    Definition::of::<propose::Create>(Group::Write),
    Definition::of::<propose::Delete>(Group::Write),
    Definition::of::<propose::Move>(Group::Write),
    Definition::of::<propose::Patch>(Group::Write),
    Definition::of::<pending::Pending>(Group::Review),
    Definition::of::<decide::Approve>(Group::Review),
    Definition::of::<decide::Reject>(Group::Review),
    Definition::of::<decide::Withdraw>(Group::Review),
    Definition::of::<undo::Undo>(Group::Review),
    Definition::of::<diff::Diff>(Group::Review),
    Definition::of::<log::Log>(Group::Review),
    Definition::of::<why::Why>(Group::Review),
    Definition::of::<sweep::Sweep>(Group::Memories),
    Definition::of::<status::ShowStatus>(Group::Read),
    Definition::of::<read::Read>(Group::Read),
    Definition::of::<read::List>(Group::Read),
    Definition::of::<search::Search>(Group::Read),
    Definition::of::<links::Links>(Group::Read),
    Definition::of::<remember::Remember>(Group::Memories),
    Definition::of::<recall::Recall>(Group::Memories),
    Definition::of::<brief::Brief>(Group::Memories),
    Definition::of::<lifecycle::Revise>(Group::Memories),
    Definition::of::<lifecycle::Promote>(Group::Memories),
    Definition::of::<lifecycle::Retire>(Group::Memories),
    Definition::of::<lifecycle::Forget>(Group::Memories),
    Definition::of::<lifecycle::Reconfirm>(Group::Memories),
    Definition::of::<remember::Distill>(Group::Memories),
    Definition::of::<conflicts::Conflicts>(Group::Memories),
    Definition::of::<conflicts::LogConflict>(Group::Memories),
    Definition::of::<conflicts::Resolve>(Group::Memories),
    Definition::of::<conflicts::Dismiss>(Group::Memories),
    Definition::of::<contract::Contract>(Group::Connect),
];

/// Runs one of the registry's operations on JSON input.
pub fn call(name: &str, input: Value, context: &Context) -> Result<Box<dyn Answer>> {
    named(name, Code::NotFound)?.call_with_json(input, context)
}

/// The operation that a caller named; its words may be joined by `_`, `.` or `-`. If there is
/// none, the error has this `code`.
pub fn named(name: &str, code: Code) -> Result<&'static Definition> {
    let spaced = |name: &str| name.replace(['_', '.', '-'], " ");
    let wanted = spaced(name);
    let found = REGISTRY.iter().find(|one| spaced(one.name) == wanted);
    found.ok_or_else(|| {
        let names: Vec<&str> = REGISTRY.iter().map(|one| one.name).collect();
        let message = format!("there is no operation `{name}`");
        Error::new(code, message, suggest::suggest(name, &names))
    })
}
