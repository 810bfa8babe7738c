//! `why`: who wrote a line, when, for what reason, and who approved it.

use super::log::{self, minute};
use super::pending;
use crate::ledger::history::store::Store;
use crate::ledger::history::why::{self, Explained, Origin, Written};
use crate::ops::prelude::*;
use crate::output::diff;

const USUAL_LIMIT: usize = 50;

/// Say who wrote a line, when and why, who approved it, and how to undo it
#[derive(Args, JsonSchema)]
pub struct Why {
    /// PATH:LINE, or the id of a transaction, a proposal or a memory
    target: String,
    /// Also show all that the transaction changed
    #[arg(long)]
    #[serde(default)]
    diff: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Operation for Why {
    const NAME: &str = "why";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "MEMORY.md:12";
    type Output = Explained;

    fn run(&self, context: &Context) -> Result<Explained> {
        let vault = context.vault()?;
        let mut explained = why::explain(&vault, &context.clock, &self.target)?;
        if let Origin::Transaction(written) = &mut explained.origin {
            if self.diff {
                written.diff = Some(written.record.diff(&Store::of(&vault)?)?);
            }
            (written.earlier, written.omitted) = self
                .paging
                .cut(std::mem::take(&mut written.earlier), USUAL_LIMIT);
        }
        Ok(explained)
    }

    fn text(&self, output: &Explained, screen: &mut Screen) {
        if let Some(at) = &output.at {
            screen.put(Style::Place, format!("{}:{}  ", at.path, at.line));
            screen.line(&at.text).end();
        }
        match &output.origin {
            Origin::Transaction(written) => {
                show(written, screen);
                screen.omitted(written.omitted, self.paging.end(USUAL_LIMIT));
            }
            Origin::Commit {
                commit,
                actor,
                time,
                reason,
                squashed,
            } => {
                screen.put(Style::Warning, commit.get(..10).unwrap_or(commit));
                screen.put(Style::Strong, "  an ordinary commit").end();
                screen
                    .field("by", actor)
                    .field("when", minute(time))
                    .field("why", reason);
                let named = squashed.iter().map(|it| {
                    let approved = it
                        .approved_by
                        .as_ref()
                        .map(|name| format!(", approved by {name}"));
                    format!(
                        "{} (session {}){}",
                        it.actor,
                        it.session,
                        approved.unwrap_or_default()
                    )
                });
                screen.field("squashes", Vec::from_iter(named).join("\n"));
            }
            Origin::Uncommitted => {
                screen.put(Style::Warning, "not committed");
                screen.lines(": no commit holds this line yet");
            }
            Origin::Proposal(waiting) => {
                pending::show(waiting, screen);
                screen.help("", &pending::next_step(waiting));
            }
        }
    }
}

fn show(written: &Written, screen: &mut Screen) {
    let record = &written.record;
    log::headline(record, screen);
    let by = format!("{} (session {})", record.actor, record.session);
    screen
        .field("by", by)
        .field("when", minute(&record.time))
        .field("why", &record.reason)
        .field("approver", record.approver().unwrap_or_default())
        .field("proposal", record.approval_id.as_deref().unwrap_or(""))
        .field("undoes", record.undoes.join("\n"))
        .field("commit", &record.commit)
        .field("to undo", written.undo.as_deref().unwrap_or(""));
    // An approved proposal's actor and reason are the transaction's own.
    if let Some(proposal) = &written.proposal
        && record.paths.is_empty()
    {
        pending::headline(proposal, None, screen.end());
        pending::byline(proposal, screen);
    }
    if let Some(text) = &written.diff {
        diff::show(text, screen.end());
    }
    if !written.earlier.is_empty() {
        screen.end().put(Style::Faint, "before that:").end();
    }
    for earlier in &written.earlier {
        log::show(earlier, screen);
    }
}
