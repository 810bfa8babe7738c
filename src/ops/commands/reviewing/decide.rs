//! `approve`, `reject` and `withdraw`: the ends of a proposal.

use crate::ledger::change::plan::IfStale;
use crate::ledger::proposals;
use crate::ops::prelude::*;
use crate::output::outcome;

/// Apply proposals; with no id, review them one by one
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Approve {
    /// The proposals
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Apply all that wait, oldest first
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Apply a stale proposal if its exact replacements still match
    #[arg(long)]
    rebase: bool,
}

/// Close proposals without applying them
#[derive(Args, Deserialize, JsonSchema)]
pub struct Reject {
    /// The proposals
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Why, for the history and the agent
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Take back a proposal of your own
#[derive(Args, Deserialize, JsonSchema)]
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
    fn of(
        ids: &[String],
        as_list: bool,
        mut decide: impl FnMut(&str) -> Result<Outcome>,
    ) -> Result<Decided> {
        match ids {
            [id] if !as_list => decide(id).map(Decided::One),
            _ => Ok(Decided::Many(
                ids.iter().map(|id| (id.clone(), decide(id))).collect(),
            )),
        }
    }

    fn show(&self, show_one: fn(&Outcome, &mut Screen), screen: &mut Screen) {
        match self {
            Decided::One(outcome) => show_one(outcome, screen),
            Decided::Many(batch) if batch.results.is_empty() && batch.failed.is_empty() => {
                screen.lines("no proposal was decided");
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
                return prompts.review(context).map(Decided::Reviewed);
            }
            let hint = "give the ids that `memvet pending` lists, or `--all`; in a terminal, `approve` alone reviews them";
            return Err(Error::usage("no proposal is named", hint));
        }
        let mut writer = context.ledger_writer()?;
        let ids = if self.all {
            proposals::oldest_first(&writer.vault)
        } else {
            self.ids.clone()
        };
        let if_stale = IfStale::rebase_if(self.rebase);
        Decided::of(&ids, self.all, |id| writer.approve(id, if_stale, None))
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
        let mut writer = context.ledger_writer()?;
        Decided::of(&self.ids, false, |id| {
            writer.reject(id, self.reason.as_deref())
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
