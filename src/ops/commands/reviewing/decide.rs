//! `approve`, `reject` and `withdraw`: the ends of a proposal.

use std::collections::HashMap;

use crate::caller::Right;
use crate::ledger::Writer;
use crate::ledger::change::plan::IfStale;
use crate::ledger::proposals::together::Together;
use crate::ledger::proposals::{self, Proposal, Shown};
use crate::ops::prelude::*;
use crate::output::outcome;

/// Apply proposals; with no id, review them one by one
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Approve {
    /// The proposals
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Apply all that wait, oldest first
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Apply a stale proposal too: a move, a deletion, or replacements that still match
    #[arg(long)]
    rebase: bool,
    /// Only if it is still as it was shown: the `viewId` of `pending ID --json`; one for each id
    #[arg(long, value_name = "VIEW_ID", requires = "ids")]
    shown: Vec<String>,
    /// Your version of the text that `pending ID --draft` gives; `-` reads it from stdin
    #[arg(long, requires = "shown", allow_hyphen_values = true)]
    text: Option<Text>,
    /// Only those of this session
    #[arg(from_global)]
    session: Option<String>,
}

/// Close proposals without applying them
#[derive(Args, JsonSchema)]
pub struct Reject {
    /// The proposals
    #[arg(value_name = "ID")]
    #[serde(default)]
    ids: Vec<String>,
    /// Close all that wait, but for the writes that wait only for git
    #[arg(long, conflicts_with = "ids")]
    #[serde(default)]
    all: bool,
    /// Only those of this session
    #[arg(from_global)]
    session: Option<String>,
    /// Why, for the history and the agent
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Take back a proposal of your own
#[derive(Args, JsonSchema)]
pub struct Withdraw {
    /// The proposal
    id: String,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// One id gives one result; any other number gives a list.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Decided {
    One(Outcome),
    Many(Batch),
    Reviewed(Reviewed),
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Reviewed {
    /// What was approved.
    pub results: Vec<Outcome>,
    pub rejected: Vec<String>,
    /// How many still wait.
    pub waiting: usize,
}

impl Reviewed {
    fn tally(&self) -> String {
        let (approved, rejected) = (self.results.len(), self.rejected.len());
        if approved + rejected + self.waiting == 0 {
            return "no proposal is waiting".to_owned();
        }
        let left = counted(self.waiting, "proposal");
        format!("{approved} approved, {rejected} rejected, {left} left")
    }
}

/// One that fails does not stop the others.
#[derive(Default, Serialize, JsonSchema)]
pub struct Batch {
    pub results: Vec<Outcome>,
    /// Those that still wait.
    pub failed: Vec<Failure>,
}

#[derive(Serialize, JsonSchema)]
pub struct Failure {
    pub id: String,
    pub error: Error,
}

impl FromIterator<(String, Result<Outcome>)> for Batch {
    fn from_iter<I: IntoIterator<Item = (String, Result<Outcome>)>>(ends: I) -> Batch {
        let mut batch = Batch::default();
        for (id, end) in ends {
            match end {
                Ok(outcome) => batch.results.push(outcome),
                Err(error) => batch.failed.push(Failure { id, error }),
            }
        }
        batch
    }
}

impl Batch {
    pub fn show(&self, show_one: fn(&Outcome, &mut Screen), screen: &mut Screen) {
        self.results.iter().for_each(|one| show_one(one, screen));
        for Failure { id, error } in &self.failed {
            screen.put(Style::Strong, id).plain(": ").error(error);
        }
    }

    pub fn exit(&self) -> Exit {
        let exits = self.failed.iter().map(|failure| failure.error.code.exit());
        exits.max().unwrap_or(Exit::Done)
    }
}

impl Decided {
    /// Decides the proposals that are `named`, or with none all that wait.
    fn of(
        writer: &mut Writer,
        named: &[String],
        session: Option<&str>,
        mut decide: impl FnMut(&mut Writer, &str) -> Result<Option<Outcome>>,
    ) -> Result<Decided> {
        let ids = match named {
            [] => proposals::of_session(&writer.vault, session),
            _ => named.to_vec(),
        };
        let mut decide = |id: &str| {
            proposals::ensure_in_session(&writer.vault, id, session)?;
            decide(writer, id)
        };
        if let [id] = named {
            return Ok(Decided::One(decide(id)?.unwrap_or_default()));
        }
        let end = |id: String| decide(&id).transpose().map(|end| (id, end));
        Ok(Decided::Many(ids.into_iter().filter_map(end).collect()))
    }

    fn show(&self, show_one: fn(&Outcome, &mut Screen), screen: &mut Screen) {
        match self {
            Decided::One(outcome) => show_one(outcome, screen),
            Decided::Many(batch) if batch.results.is_empty() && batch.failed.is_empty() => {
                screen.lines("no proposal was decided").help(
                    "",
                    "`memvet pending` lists those that wait, each with its session",
                );
            }
            Decided::Many(batch) => batch.show(show_one, screen),
            Decided::Reviewed(reviewed) => _ = screen.lines(reviewed.tally()),
        }
    }

    fn exit(&self) -> Exit {
        match self {
            Decided::One(_) | Decided::Reviewed(_) => Exit::Done,
            Decided::Many(batch) => batch.exit(),
        }
    }
}

fn show_closed(outcome: &Outcome, screen: &mut Screen) {
    let id = outcome.approval_id.as_deref().unwrap_or("");
    screen.put(Style::Good, "closed");
    screen.line(format!(": {id}; no note was changed"));
}

impl Operation for Approve {
    const NAME: &str = "approve";
    const ACCESS: Access = Access::Human;
    const EXAMPLE: &str = "apr_3f9c0a7d51b2e846";
    type Output = Decided;

    fn run(&self, context: &Context) -> Result<Decided> {
        if self.ids.is_empty() && !self.all {
            if let Some(prompts) = context.prompts {
                return prompts
                    .review(context, self.session.as_deref())
                    .map(Decided::Reviewed);
            }
            let hint = "give the ids that `memvet pending` lists, or `--all`; in a terminal, `approve` alone reviews them";
            return Err(Error::usage("no proposal is named", hint));
        }
        if ![0, self.ids.len()].contains(&self.shown.len())
            || (self.text.is_some() && self.ids.len() > 1)
        {
            let hint = "give one `--shown` for each id, and `--text` with a single id";
            return Err(Error::usage("the ids and their views do not pair up", hint));
        }
        if self.text.is_some() && !context.caller.may(Right::Approve) {
            let message = "an edited proposal is the caller's own, so somebody else must decide it";
            let hint = "reject it, and propose your version";
            return Err(Error::new(Code::HumanRequired, message, hint));
        }
        let views: HashMap<_, _> = self.ids.iter().map(|id| &**id).zip(&self.shown).collect();
        let (if_stale, mut together) = (IfStale::rebase_if(self.rebase), Together::default());
        let (mut writer, session) = (context.ledger_writer()?, self.session.as_deref());
        Decided::of(&mut writer, &self.ids, session, |writer, id| {
            let shown = views.get(id).map(|view_id| Shown {
                view_id: view_id.to_string(),
                instead: None,
            });
            match (&self.text, shown) {
                (Some(text), Some(shown)) => writer.approve_retyped(id, text, &shown.view_id),
                (_, shown) => writer.approve(id, if_stale, shown, &mut together),
            }
            .map(Some)
        })
    }

    fn text(&self, output: &Decided, screen: &mut Screen) {
        output.show(outcome::show, screen);
    }

    fn exit(output: &Decided) -> Exit {
        output.exit()
    }
}

impl Operation for Reject {
    const NAME: &str = "reject";
    const ACCESS: Access = Access::Human;
    const EXAMPLE: &str = "apr_3f9c0a7d51b2e846 --reason 'The date was right.'";
    type Output = Decided;

    fn run(&self, context: &Context) -> Result<Decided> {
        if self.ids.is_empty() && !self.all && self.session.is_none() {
            let hint = "give the ids that `memvet pending` lists, `--session ID` or `--all`";
            return Err(Error::usage("no proposal is named", hint));
        }
        let (mut writer, session) = (context.ledger_writer()?, self.session.as_deref());
        Decided::of(&mut writer, &self.ids, session, |writer, id| {
            // An agent was told that a held write is safe, so it goes only by name.
            let is_held =
                Proposal::read(&*writer.vault.source, id).is_ok_and(|it| it.held.is_some());
            let is_meant = !is_held || !self.ids.is_empty();
            is_meant
                .then(|| writer.reject(id, self.reason.as_deref()))
                .transpose()
        })
    }

    fn text(&self, output: &Decided, screen: &mut Screen) {
        output.show(show_closed, screen);
    }

    fn exit(output: &Decided) -> Exit {
        output.exit()
    }
}

impl Operation for Withdraw {
    const NAME: &str = "withdraw";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "apr_3f9c0a7d51b2e846";
    type Output = Outcome;

    fn run(&self, context: &Context) -> Result<Outcome> {
        context
            .ledger_writer()?
            .withdraw(&self.id, self.reason.as_deref())
    }

    fn text(&self, output: &Outcome, screen: &mut Screen) {
        show_closed(output, screen);
    }
}
