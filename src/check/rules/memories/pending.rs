//! `pending`: what was proposed gets decided.

use crate::check::Finding;
use crate::check::rule::{Family, RuleFn, VaultContext, rule};
use crate::markdown::text::counted;
use crate::vault::records::proposals;

rule!(
    PENDING,
    "pending",
    Advice,
    "Proposals are waiting",
    "`memvet pending` lists them; a person reviews them with `memvet approve`"
);

pub const FAMILY: Family = Family {
    rules: &[PENDING],
    judge: RuleFn::Files(judge),
};

fn judge(vault_context: &VaultContext, findings: &mut Vec<Finding>) {
    let ids = proposals::ids(&*vault_context.vault.source);
    let verb = match ids.len() {
        0 => return,
        1 => "is",
        _ => "are",
    };
    let message = format!("{} {verb} waiting", counted(ids.len(), "proposal"));
    let finding = Finding::new(&PENDING, proposals::FOLDER, 1, message);
    // By id, so that a baseline silences only those that waited then.
    findings.push(ids.iter().fold(finding, |finding, id| finding.marked(id)));
}
