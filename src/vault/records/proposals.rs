//! `.ledger/proposals/`: one file for each change that waits.

use crate::vault::files::Source;

pub const FOLDER: &str = ".ledger/proposals";

pub fn file(id: &str) -> String {
    format!("{FOLDER}/{id}.json")
}

/// The ids of all that wait, in order.
pub fn ids(source: &dyn Source) -> Vec<String> {
    let children = source.children(FOLDER).unwrap_or_default();
    let names = children
        .iter()
        .filter_map(|child| child.name.strip_suffix(".json"));
    let mut ids: Vec<String> = names
        .filter(|id| id.starts_with("apr_"))
        .map(str::to_owned)
        .collect();
    ids.sort_unstable();
    ids
}
