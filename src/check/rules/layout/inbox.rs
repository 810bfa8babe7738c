//! `inbox`: what was dropped in the inbox gets sorted.

use crate::check::Finding;
use crate::check::rule::{Family, RuleFn, VaultContext, rule};
use crate::vault::files::walk::Readability;
use crate::vault::path;
use crate::vault::profile::layout::FileRole;
use crate::vault::settings::obsidian::Inbox;

rule!(
    INBOX,
    "inbox",
    Advice,
    "The inbox holds more notes than its budget",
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
    let Inbox { folder, is_shared } = Inbox::of(vault_context.vault);
    // Among a person's notes, only those count that `append --inbox` could have made.
    let is_dropped = |file: &str| {
        let is_day =
            path::stem(path::name(file)).is_some_and(|it| it.parse::<jiff::civil::Date>().is_ok());
        is_day && vault_context.vault.layout.role(file) != Some(FileRole::Daily)
    };
    let counted = visible.filter(|file| !is_shared || is_dropped(&file.path));
    let in_inbox = counted.filter_map(|file| path::below(&file.path, &folder));
    let notes = in_inbox
        .filter(|name| path::is_note(name) && *name != "_README.md")
        .count();
    let budget = vault_context.vault.settings.budget.inbox;
    if notes > budget {
        let message = format!("the inbox holds {notes} notes, over its budget of {budget}");
        findings.push(Finding::new(&INBOX, &folder, 1, message));
    }
}
