//! `add`: one more entry in the main file.

use crate::ledger::WriteStatus;
use crate::memory::write::add::{self, Addition, Built};
use crate::ops::prelude::*;
use crate::output::outcome;

/// Add an entry to the main file, dated and in the file's own style
#[derive(Args, JsonSchema)]
pub struct Add {
    /// The fact, in one sentence; `-` reads it from stdin
    #[arg(allow_hyphen_values = true)]
    text: Text,
    /// The heading to put it under; by default that of the entry it supersedes, or the last
    #[arg(long)]
    section: Option<String>,
    /// The entry that this one replaces, and archives: its PATH:LINE, or a part of it
    #[arg(long, value_name = "OLD", allow_hyphen_values = true)]
    supersedes: Option<Text>,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

impl Operation for Add {
    const NAME: &str = "add";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "'Deploys go out on Tuesdays.' --section Process";
    type Output = Outcome;

    fn run(&self, context: &Context) -> Result<Outcome> {
        let addition = Addition {
            text: self.text.non_empty()?,
            section: self.section.as_deref(),
            supersedes: self.supersedes.as_ref().map(Text::non_empty).transpose()?,
        };
        let mut writer = context.writer()?;
        let today = context.clock.today();
        match writer.retrying(|it| add::build(&it.vault, &it.store, &addition, today))? {
            Built::Known(path, warning) => Ok(Outcome {
                path: Some(path),
                warnings: Vec::from_iter(warning),
                ..Outcome::default()
            }),
            Built::Change(change, warnings, entry) => {
                let outcome = writer.submit(&change, self.reason.as_deref())?;
                Ok(Outcome {
                    entry,
                    ..outcome.warning_of(warnings)
                })
            }
        }
    }

    fn text(&self, output: &Outcome, screen: &mut Screen) {
        match (output.status, &output.path) {
            (WriteStatus::Unchanged, Some(path)) => {
                let said = format!(": {path} says this already");
                screen.put(Style::Good, "unchanged").line(said);
                outcome::show_warnings(output, screen);
            }
            _ => outcome::show(output, screen),
        }
    }
}
