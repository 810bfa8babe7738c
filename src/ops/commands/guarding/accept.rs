//! `accept`: a person overrules the guard.

use super::guard::LimitArgs;
use crate::caller::Right;
use crate::check::Finding;
use crate::fix::accept;
use crate::ledger::account::Account;
use crate::ledger::{WriteStatus, Writer};
use crate::ops::prelude::*;
use crate::output::outcome;

/// Commit the files that the guard refuses, as they are on disk, with your approval
#[derive(Args, JsonSchema)]
pub struct Accept {
    /// Why the change is meant, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Text,
    #[command(flatten)]
    #[serde(flatten)]
    limits: LimitArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct Accepted {
    #[serde(flatten)]
    outcome: Outcome,
    /// The guard's findings that were overruled.
    accepted: Vec<Finding>,
}

impl Operation for Accept {
    const NAME: &str = "accept";
    const ACCESS: Access = Access::Human;
    const EXAMPLE: &str = "--reason 'The old project is over'";
    const NEEDS: Option<Right> = Some(Right::Approve);
    type Output = Accepted;

    fn run(&self, context: &Context) -> Result<Accepted> {
        let reason = self.reason.non_empty()?;
        let root = context.root_or_its_place()?;
        let mut writer = Writer::open(&root, &context.caller, &context.clock)?;
        let account = Account::of(&root, &context.clock)?;
        let acceptance = accept::build(&writer, &account, self.limits.flags())?;
        let mut outcome = writer.submit_with_implicit_approval(&acceptance.change, Some(reason));
        if let Err(error) = &mut outcome
            && error.code == Code::GitBusy
        {
            error.hint += "; or, as a person, commit past the guard with `git commit --no-verify`";
        }
        Ok(Accepted {
            outcome: outcome?,
            accepted: acceptance.findings,
        })
    }

    fn text(&self, output: &Accepted, screen: &mut Screen) {
        if output.outcome.status == WriteStatus::Unchanged {
            screen.put(Style::Good, "unchanged");
            screen.lines(": the guard refuses nothing in the files on disk");
            screen.help(
                "",
                "if it refuses what is staged, stage the files again with `git add`",
            );
            return;
        }
        for one in &output.accepted {
            screen.put(Style::Warning, format!("accepted[{}] ", one.rule));
            screen.lines(format!("{}:{}: {}", one.path, one.line, one.message));
        }
        outcome::show(&output.outcome, screen);
    }
}
