//! The guard's rules. Those about loss are here; the others are `check`'s own.

pub mod added;
mod deletion;
pub mod forged;
mod history_rewrite;
mod lines_lost;

pub use lines_lost::is_working_state;

use super::judge::Trace;
use crate::check::Finding;
use crate::check::rule::Rule;

pub const RULES: &[Rule] = &[
    deletion::MEMORY_DELETED,
    deletion::MASS_DELETION,
    history_rewrite::HISTORY_REWRITE,
    lines_lost::LINES_LOST,
    forged::PROVENANCE_FORGED,
];

pub(super) fn losses(trace: &Trace) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(deletion::of_main_file(trace));
    // With the main file gone, each of its entries would be a finding that says the same.
    let main_is_gone = !findings.is_empty();
    findings.extend(deletion::of_many_files(trace));
    let about_main = |finding: &Finding| {
        main_is_gone && Some(&finding.path) == trace.before.layout.main.as_ref()
    };
    let others = history_rewrite::judge(trace).chain(lines_lost::judge(trace));
    findings.extend(others.filter(|finding| !about_main(finding)));
    findings.extend(lines_lost::guarded_singly(trace, &findings));
    findings
}

/// `finding` with the lost lines of these pairs as its related places.
fn with_lost_lines(
    finding: Finding,
    trace: &Trace,
    pairs: impl IntoIterator<Item = usize>,
) -> Finding {
    pairs.into_iter().fold(finding, |finding, pair| {
        let path = &trace.pairs[pair].path;
        trace.lost(pair).fold(finding, |finding, (line, text)| {
            finding.and(path, line, text)
        })
    })
}
