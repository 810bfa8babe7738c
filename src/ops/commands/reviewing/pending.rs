//! `pending`: the proposals that wait, or one of them with its diff.

use std::collections::HashMap;

use super::log::minute;
use crate::check::secret;
use crate::ledger::history::store::Store;
use crate::ledger::proposals::amend::Amendable;
use crate::ledger::proposals::list::{self, ProposalState, Summary, Waiting};
use crate::ledger::proposals::{self, Proposal};
use crate::markdown::text::excerpt;
use crate::ops::prelude::*;
use crate::output::{diff, findings};

const USUAL_LIMIT: usize = 200;

/// List the proposals that wait; with an id, show what it would change
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Pending {
    /// One proposal
    id: Option<String>,
    /// Show what each would change, and count those of each session
    #[arg(long, conflicts_with = "id")]
    diffs: bool,
    /// Give the note's text as the proposal would leave it, to edit for `approve --text`
    #[arg(long, requires = "id")]
    draft: bool,
    /// Only those of this session
    #[arg(from_global)]
    session: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Proposals {
    /// Oldest first.
    proposals: Vec<Listed>,
    omitted: usize,
    /// The unified diff of the one that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    /// With `diffs`: how many wait in each session, whatever the limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    sessions: Option<Vec<SessionCount>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    draft: Option<Draft>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    #[serde(flatten)]
    waiting: Waiting,
    /// With its diff: what `approve --shown` takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    view_id: Option<String>,
}

impl From<Waiting> for Listed {
    fn from(waiting: Waiting) -> Listed {
        let view_id = waiting.diff.is_some().then(|| waiting.view_id());
        Listed { waiting, view_id }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct SessionCount {
    session: String,
    proposals: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    path: String,
    text: String,
    /// What `approve --text` takes as `--shown`.
    view_id: String,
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
            let draft = || {
                let change = Proposal::read(&*vault.source, id)?.change;
                Amendable::of(&vault, &store, &context.clock, &change).map(|it| Draft {
                    text: it.masked(),
                    view_id: it.view_id(&one),
                    path: it.path,
                })
            };
            return Ok(Proposals {
                draft: self.draft.then(draft).transpose()?,
                diff: one.diff.clone(),
                proposals: vec![one.into()],
                ..Proposals::default()
            });
        }
        let mut all = list::summaries(&vault, None);
        let sessions = self.diffs.then(|| sessions(&all));
        all.retain(|it| it.is_in(self.session.as_deref()));
        let (page, omitted) = self.paging.cut(all, USUAL_LIMIT);
        let listed = |it: &Summary| match Waiting::listed(&vault, &store, &context.clock, &it.id) {
            one if self.diffs => one.into(),
            one => one.without_diff().into(),
        };
        Ok(Proposals {
            proposals: page.iter().map(listed).collect(),
            omitted,
            sessions,
            ..Proposals::default()
        })
    }

    fn prints_data(&self) -> bool {
        self.draft
    }

    fn text(&self, output: &Proposals, screen: &mut Screen) {
        if let Some(draft) = &output.draft {
            screen.lines(&draft.text);
            return;
        }
        match Vec::from_iter(output.proposals.iter().map(|it| &it.waiting)).as_slice() {
            [one] if self.id.is_some() => {
                show(one, screen);
                screen.help("", &next_step(one));
            }
            [] if output.omitted == 0 => _ = screen.lines("no proposal is waiting"),
            all => {
                for one in all {
                    if self.diffs {
                        show(one, screen);
                    } else {
                        headline(&one.summary, Some(one.state), screen);
                        byline(&one.summary, screen);
                    }
                }
                screen.omitted(output.omitted, self.paging.end(USUAL_LIMIT));
                let hint = "`memvet pending ID` shows a diff; `memvet approve` in a terminal reviews them all";
                screen.end().help("", hint);
            }
        }
    }
}

/// In the order of each one's oldest proposal.
fn sessions(all: &[Summary]) -> Vec<SessionCount> {
    let (mut counts, mut places) = (Vec::new(), HashMap::new());
    for Summary { session, .. } in all {
        let place = *places.entry(session).or_insert(counts.len());
        if place == counts.len() {
            counts.push(SessionCount {
                session: session.clone(),
                proposals: 0,
            });
        }
        counts[place].proposals += 1;
    }
    counts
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
    if let Some(memory) = &waiting.memory {
        screen
            .field("memory", &memory.text)
            .field("tags", memory.tags.join(", "));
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
