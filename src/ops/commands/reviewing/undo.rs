//! `undo`: takes a transaction or a session back.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::ledger::Outcome;
use crate::ledger::history::undo;
use crate::ops::input::Text;
use crate::ops::{About, Access, Context, Group, Operation};
use crate::output::outcome;
use crate::output::text::{Screen, Style};

/// Take back a transaction or a whole session, and keep every later edit
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Undo {
    /// A transaction's id, or `session:ID`
    target: String,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

impl Operation for Undo {
    const ABOUT: About = About {
        name: "undo",
        group: Group::Review,
        access: Access::Write,
        example: "txn_7b1e40c2a9d35f68",
    };
    type Output = Outcome;

    fn run(&self, context: &Context) -> Result<Outcome> {
        let mut writer = context.writer()?;
        let request = writer.request(None)?;
        let change = undo::change(
            &undo::targets(&writer.store, &self.target)?,
            &request.actor,
            &request.session,
        );
        writer.submit_with_implicit_approval(&change, self.reason.as_deref())
    }

    fn text(&self, output: &Outcome, screen: &mut Screen) {
        let Some(txn) = &output.txn_id else {
            return outcome::show(output, screen);
        };
        let said = format!(": {} ({txn})", self.target);
        screen.put(Style::Good, "undone").plain(said).end();
        screen.help("", &format!("`memvet undo {txn}` brings it back"));
    }
}
