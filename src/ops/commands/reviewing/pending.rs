//! `pending`: the proposals that wait, or one of them with its diff.

use super::log::minute;
use crate::check::secret;
use crate::ledger::history::store::Store;
use crate::ledger::proposals;
use crate::ledger::proposals::list::{ProposalState, Summary, Waiting};
use crate::markdown::text::excerpt;
use crate::ops::prelude::*;
use crate::output::{diff, findings};

const USUAL_LIMIT: usize = 200;

/// List the proposals that wait; with an id, show what it would change
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pending {
    /// One proposal
    id: Option<String>,
    /// Only those of this session
    #[arg(from_global)]
    session: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Proposals {
    /// Oldest first.
    proposals: Vec<Waiting>,
    omitted: usize,
    /// The unified diff of the one that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

impl Operation for Pending {
    const NAME: &str = "pending";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "apr_3f9c0a7d51b2e846";
    type Output = Proposals;

    fn run(&self, context: &Context) -> Result<Proposals> {
        let vault = context.vault()?;
        let store = Store::of(&vault)?;
        let vault = proposals::held::with_missing(&vault, &store)?;
        if let Some(id) = &self.id {
            proposals::ensure_in_session(&vault, id, self.session.as_deref())?;
            let one = Waiting::named(&vault, &store, &context.clock, id)?;
            return Ok(Proposals {
                diff: one.diff.clone(),
                proposals: vec![one],
                omitted: 0,
            });
        }
        let (ids, omitted) = self.paging.cut(
            proposals::of_session(&vault, self.session.as_deref()),
            USUAL_LIMIT,
        );
        let listed = |id: &String| Waiting::listed(&vault, &store, &context.clock, id);
        Ok(Proposals {
            proposals: ids.iter().map(listed).map(Waiting::without_diff).collect(),
            omitted,
            diff: None,
        })
    }

    fn text(&self, output: &Proposals, screen: &mut Screen) {
        match output.proposals.as_slice() {
            [one] if self.id.is_some() => {
                show(one, screen);
                screen.help("", &next_step(one));
            }
            [] if output.omitted == 0 => _ = screen.lines("no proposal is waiting"),
            all => {
                for one in all {
                    headline(&one.summary, Some(one.state), screen);
                    byline(&one.summary, screen);
                }
                screen.omitted(output.omitted, self.paging.end(USUAL_LIMIT));
                let hint = "`memvet pending ID` shows a diff; `memvet approve` in a terminal reviews them all";
                screen.end().help("", hint);
            }
        }
    }
}

pub fn headline(summary: &Summary, state: Option<ProposalState>, screen: &mut Screen) {
    screen.put(Style::Warning, &summary.id);
    if let Some(op) = summary.op {
        let subject = match summary.undoes.as_slice() {
            [] => summary.path.clone(),
            undone => undone.join(", "),
        };
        screen.put(Style::Strong, format!("  {} {subject}", op.name()));
    }
    if summary.held {
        screen.put(Style::Note, "  held");
    }
    if state == Some(ProposalState::Stale) {
        screen.put(Style::Bad, "  stale");
    }
    screen.end();
}

pub fn byline(summary: &Summary, screen: &mut Screen) {
    if summary.op.is_none() {
        screen
            .put(Style::Faint, "  it cannot be shown or applied")
            .end();
        return;
    }
    let (actor, session) = (&summary.actor, &summary.session);
    let who = format!(
        "  {actor} (session {session}), {}  ",
        minute(&summary.created)
    );
    screen.put(Style::Faint, who);
    screen.line(excerpt(&secret::redacted(&summary.reason), 100));
}

/// All that a person needs to decide on one proposal.
pub fn show(waiting: &Waiting, screen: &mut Screen) {
    let summary = &waiting.summary;
    headline(summary, Some(waiting.state), screen);
    if summary.op.is_some() {
        let by = format!("{} (session {})", summary.actor, summary.session);
        screen
            .field("by", by)
            .field("when", minute(&summary.created))
            .field("why", &summary.reason)
            .field("waits as", &summary.waits_for);
    }
    screen.field("stale as", waiting.stale_reason.as_deref().unwrap_or(""));
    screen.end();
    match waiting.diff.as_deref() {
        Some("") if waiting.state == ProposalState::Pending => {
            screen.lines("it would change nothing now").end();
        }
        Some("") | None => {}
        Some(text) => {
            diff::show(text, screen);
            screen.end();
        }
    }
    findings::show(&waiting.warnings, false, screen);
}

pub fn next_step(waiting: &Waiting) -> String {
    let id = &waiting.summary.id;
    let apply = match waiting.state {
        ProposalState::Stale if waiting.can_rebase => {
            format!("`memvet approve --rebase {id}` applies it")
        }
        ProposalState::Stale => "it cannot be applied as it is".to_owned(),
        ProposalState::Pending if waiting.summary.held => {
            "`memvet sweep` applies it once git is free".to_owned()
        }
        ProposalState::Pending => format!("`memvet approve {id}` applies it"),
    };
    format!("{apply}\n`memvet reject {id}` closes it")
}
