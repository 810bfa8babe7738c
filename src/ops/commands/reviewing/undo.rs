//! `undo`: takes a transaction or a session back.

use crate::ledger::history::undo;
use crate::ops::prelude::*;
use crate::output::outcome;

/// Take back a transaction or a whole session, and keep every later edit
#[derive(Args, Deserialize, JsonSchema)]
pub struct Undo {
    /// A transaction's id, or `session:ID`
    target: String,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

impl Operation for Undo {
    const NAME: &str = "undo";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "txn_7b1e40c2a9d35f68";
    type Output = Outcome;

    fn run(&self, context: &Context) -> Result<Outcome> {
        let mut writer = context.writer()?;
        let request = writer.request(None)?;
        let targets = undo::targets(&writer.store, &self.target)?;
        let change = undo::change(&targets, &request.actor, &request.session);
        writer.submit_with_implicit_approval(&change, self.reason.as_deref())
    }

    fn text(&self, output: &Outcome, screen: &mut Screen) {
        let Some(txn) = &output.txn_id else {
            return outcome::show(output, screen);
        };
        let said = format!(": {} ({txn})", self.target);
        screen.put(Style::Good, "undone").line(said);
        screen.help("", &format!("`memvet undo {txn}` brings it back"));
    }
}
