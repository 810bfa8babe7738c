//! `baseline`: accept today's findings, so that only new ones count.

use crate::caller::Right;
use crate::check::{self, Policy, known};
use crate::ledger::change::{Action, Change, Op};
use crate::ops::prelude::*;
use crate::output::outcome;
use crate::vault::records::baseline;

/// Accept today's findings, so that only new ones count
#[derive(Args, JsonSchema)]
pub struct Baseline {}

#[derive(Serialize, JsonSchema)]
pub struct Recorded {
    #[serde(flatten)]
    outcome: Outcome,
    /// How many findings the baseline now holds.
    recorded: usize,
}

impl Operation for Baseline {
    const NAME: &str = "baseline";
    const ACCESS: Access = Access::Human;
    const EXAMPLE: &str = "--yes";
    const NEEDS: Option<Right> = Some(Right::Approve);
    type Output = Recorded;

    fn run(&self, context: &Context) -> Result<Recorded> {
        let mut writer = context.writer()?;
        let vault = writer.vault.clone();
        let (project, policy) = (context.project(&vault), Policy::of(&vault)?);
        let findings = check::run(&vault, Some(&project), &policy, &context.clock)?.findings;
        let text = baseline::write(findings.iter().map(known::accept).collect());
        let action = Action::rewrite(vault.source.bytes(baseline::FILE)?.as_deref(), text.into());
        Ok(Recorded {
            outcome: writer.submit(&Change::of(Op::Baseline, baseline::FILE, action), None)?,
            recorded: findings.len(),
        })
    }

    fn text(&self, output: &Recorded, screen: &mut Screen) {
        if output.outcome.held {
            return outcome::show(&output.outcome, screen);
        }
        screen
            .put(Style::Good, "recorded ")
            .plain(counted(output.recorded, "finding"));
        screen.line(format!(
            " in {}; from now on only new ones count",
            baseline::FILE
        ));
    }
}
