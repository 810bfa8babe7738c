//! The list of rows. A group of rows is one file here and one line in [`GROUPS`].

pub mod check;
mod drift;
mod growth;
mod guard;
mod history;
mod hook;
mod ledger;
mod memory;
mod review;
mod serve;

use crate::Result;
use crate::row::Row;
use crate::workspace::Workspace;

/// A row's name and how to build it. Only the rows that are asked for generate their vaults.
pub type Listed = (&'static str, fn(&Workspace) -> Result<Row>);

const GROUPS: &[&[Listed]] = &[
    check::ROWS,
    drift::ROWS,
    guard::ROWS,
    hook::ROWS,
    ledger::ROWS,
    memory::ROWS,
    review::ROWS,
    serve::ROWS,
    growth::ROWS,
    history::ROWS,
];

pub fn matching(filter: &str) -> Result<Vec<Listed>> {
    let (chosen, others): (Vec<_>, Vec<_>) = GROUPS
        .concat()
        .into_iter()
        .partition(|(name, _)| name.contains(filter));
    if chosen.is_empty() {
        let names: Vec<_> = others.iter().map(|(name, _)| *name).collect();
        let names = names.join(", ");
        return Err(format!("no row's name contains `{filter}`. The rows are: {names}").into());
    }
    Ok(chosen)
}
