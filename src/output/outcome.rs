//! What became of a write, as text.

use super::findings;
use super::text::{Screen, Style};
use crate::ledger::{Outcome, WriteStatus};

pub fn show(outcome: &Outcome, screen: &mut Screen) {
    let names = outcome.id.iter().chain(&outcome.path).cloned();
    let about = Vec::from_iter(names).join(" in ");
    let txn = outcome.txn_id.as_deref().unwrap_or("not committed");
    let proposal = outcome.approval_id.as_deref().unwrap_or("");
    let about = if about.is_empty() { proposal } else { &about };
    let why = outcome.waits_for.as_deref().unwrap_or("");
    match outcome.status {
        WriteStatus::Applied => screen
            .put(Style::Good, "applied")
            .line(format!(": {about} ({txn})")),
        WriteStatus::Unchanged => screen
            .put(Style::Good, "unchanged")
            .line(format!(": nothing to do for {about}").trim_end_matches(" for ")),
        WriteStatus::Queued if outcome.held => {
            screen.put(Style::Warning, "held");
            screen.line(format!(": {about} ({proposal}); {why}"));
            screen.help("", "nothing is lost, and nothing is written yet; `memvet sweep` applies it once git is free")
        }
        WriteStatus::Queued => {
            screen.put(Style::Warning, "queued");
            screen.line(format!(": {about} ({proposal}), since {why}"));
            let place = outcome
                .vault
                .as_ref()
                .map(|it| format!(" in the folder of the mount `{it}`"));
            let hint = format!(
                "nothing changes until a person runs `memvet approve {proposal}`{}",
                place.unwrap_or_default()
            );
            screen.help("", &hint)
        }
    };
    if let Some(entry) = &outcome.entry {
        screen.field("entry", entry);
    }
    if let Some(time) = &outcome.expires {
        let (day, id) = (
            time.get(..10).unwrap_or(time),
            outcome.id.as_deref().unwrap_or("ID"),
        );
        screen.field(
            "expires",
            format!(
                "{day}; as scratch it is then swept, unless `memvet promote {id} working` keeps it"
            ),
        );
    }
    show_warnings(outcome, screen);
}

pub fn show_warnings(outcome: &Outcome, screen: &mut Screen) {
    if !outcome.warnings.is_empty() {
        findings::show(&outcome.warnings, false, screen.end());
    }
}
