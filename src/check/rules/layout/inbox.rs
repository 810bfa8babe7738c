//! `inbox`: what was dropped in the inbox gets sorted.

use crate::check::Finding;
use crate::check::rule::{Family, RuleFn, VaultContext, rule};
use crate::vault::files::walk::Readability;
use crate::vault::path;
use crate::vault::profile::INBOX_FOLDER;

rule!(
    INBOX,
    "inbox",
    Advice,
    "00_Inbox/ holds more notes than its budget",
    "sort them into the vault, or raise `budget.inbox` in .ledger/memvet.yaml"
);

pub const FAMILY: Family = Family {
    rules: &[INBOX],
    judge: RuleFn::Files(judge),
};

fn judge(vault_context: &VaultContext, findings: &mut Vec<Finding>) {
    let visible = vault_context
        .resolver
        .files
        .iter()
        .filter(|file| file.state != Readability::Excluded);
    let in_inbox = visible.filter_map(|file| path::below(&file.path, INBOX_FOLDER));
    let notes = in_inbox
        .filter(|name| path::is_note(name) && *name != "_README.md")
        .count();
    let budget = vault_context.vault.settings.budget.inbox;
    if notes > budget {
        let message = format!("the inbox holds {notes} notes, over its budget of {budget}");
        findings.push(Finding::new(&INBOX, INBOX_FOLDER, 1, message));
    }
}
