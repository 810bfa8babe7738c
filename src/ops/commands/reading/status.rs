//! `status`: how the vault is set up, what waits, and what happened last.

use crate::check::shares::Shares;
use crate::ledger::status::Overview;
use crate::markdown::text::excerpt;
use crate::ops::commands::reviewing::{log, pending};
use crate::ops::prelude::*;
use crate::vault::Vault;

const USUAL_LIMIT: usize = 200;
const PROPOSALS_SHOWN: usize = 10;
/// In percent of the limit.
const CROWDED: usize = 70;
const SECTIONS_SHOWN: usize = 12;

/// Show the vault's set-up, what waits for review, each section's share of the load limit, and the last transactions
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct ShowStatus {
    /// Only the proposals and transactions of this session
    #[arg(from_global)]
    session: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Operation for ShowStatus {
    const NAME: &str = "status";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "";
    type Output = Overview;

    fn run(&self, context: &Context) -> Result<Overview> {
        let mut overview = overview(context, &context.vault()?, self.session.as_deref())?;
        (overview.pending_approvals, overview.omitted) =
            self.paging.cut(overview.pending_approvals, USUAL_LIMIT);
        overview
            .recent_transactions
            .truncate(self.paging.limit.unwrap_or(usize::MAX));
        overview.load.iter_mut().for_each(|it| {
            it.sections
                .truncate(self.paging.limit.unwrap_or(USUAL_LIMIT))
        });
        Ok(overview)
    }

    fn text(&self, output: &Overview, screen: &mut Screen) {
        screen
            .put(Style::Strong, &output.vault)
            .end()
            .field("profile", output.profile.as_str())
            .field("memory", output.memory.as_deref().unwrap_or("no main file"))
            .field("history", output.history)
            .field("mounts", output.mounts.join("  "))
            .notes(&output.notices);
        if output.initialised {
            screen.field("mode", output.mode);
            for (zone, globs) in &output.zones {
                screen.field(zone, globs.join("  "));
            }
            show_waiting(output, screen.end());
        } else {
            screen.end().put(Style::Warning, "not initialised").end();
            screen.help("", "`memvet init` sets up zones and approvals");
        }
        if let Some(load) = &output.load {
            show_load(load, screen.end());
            if load.percent > CROWDED {
                screen.help("", "`memvet fix --fit 70%` moves what it safely can, and `memvet retire PATH:LINE` archives an entry");
            }
        }
        if !output.recent_transactions.is_empty() {
            screen.end().put(Style::Strong, "last transactions").end();
        }
        for record in &output.recent_transactions {
            screen.put(Style::Faint, format!("  {}  ", log::minute(&record.time)));
            log::headline(record, screen);
        }
    }
}

/// With the mounts, which the ledger knows nothing of.
pub fn overview(context: &Context, vault: &Vault, session: Option<&str>) -> Result<Overview> {
    let mut overview = Overview::of(vault, &context.caller, session)?;
    overview.notices = context.each_mount(&vault.settings, |mounted| {
        overview.mounts.push(mounted.alias.clone());
        Ok(())
    });
    Ok(overview)
}

fn show_waiting(overview: &Overview, screen: &mut Screen) {
    if overview.pending_approvals.is_empty() {
        screen.lines("no proposal is waiting");
    }
    let review = "`memvet approve` reviews them";
    let sweep = "`memvet sweep` applies them once git is free";
    let kinds = [
        (false, overview.pending, "proposal", "waiting", review),
        (true, overview.held, "write", "held", sweep),
    ];
    for (held, count, noun, state, next) in kinds.into_iter().filter(|kind| kind.1 > 0) {
        screen.put(Style::Strong, format!("{} {state}", counted(count, noun)));
        screen.put(Style::Faint, format!("; {next}")).end();
        let all = overview.pending_approvals.iter();
        for summary in all.filter(|one| one.held == held).take(PROPOSALS_SHOWN) {
            pending::headline(summary, None, screen.plain("  "));
        }
    }
}

pub fn show_load(load: &Shares, screen: &mut Screen) {
    let Shares {
        used,
        limit,
        unit,
        percent,
        ..
    } = load;
    let whose = load
        .host
        .map_or("its budget".to_owned(), |host| format!("what {host} loads"));
    let style = if used > limit {
        Style::Bad
    } else {
        Style::Strong
    };
    screen.put(style, format!("the main file takes {percent}% of {whose}"));
    screen
        .put(Style::Faint, format!("; {used} of {limit} {unit}"))
        .end();
    for section in load.sections.iter().take(SECTIONS_SHOWN) {
        screen.plain(format!(
            "  {:3}%  {}",
            section.percent,
            excerpt(&section.heading, 60)
        ));
        screen
            .put(Style::Note, if section.pinned { "  pinned" } else { "" })
            .end();
    }
    for entry in load.entries.iter().filter(|_| load.percent >= CROWDED) {
        screen.line(format!(
            "  {:3}%  {}  {}",
            entry.percent,
            entry.place,
            excerpt(&entry.text, 50)
        ));
    }
    if load.sections.len() > SECTIONS_SHOWN {
        screen
            .put(
                Style::Faint,
                format!(
                    "  and {} smaller ones",
                    load.sections.len() - SECTIONS_SHOWN
                ),
            )
            .end();
    }
}
