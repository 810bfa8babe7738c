//! `undo`: takes a transaction or a session back.

use super::log;
use crate::ledger::Writer;
use crate::ledger::change::plan::IfStale;
use crate::ledger::change::view::Preview;
use crate::ledger::history::log::LogRecord;
use crate::ledger::history::undo::{self, Left};
use crate::ledger::history::{self, Transaction};
use crate::ops::prelude::*;
use crate::output::{diff, outcome};

/// Take back a transaction or a whole session, and keep every later edit
#[derive(Args, JsonSchema)]
pub struct Undo {
    /// A transaction's id, `last`, or `session:ID`
    target: String,
    /// Of a session, take back what can be, and list what is left
    #[arg(long)]
    #[serde(default)]
    partial: bool,
    /// Show what it would change, and change nothing
    #[arg(long)]
    #[serde(default)]
    dry_run: bool,
    #[command(flatten)]
    #[serde(flatten)]
    as_shown: AsShown,
    /// With `last`: the last of this session; for an agent, by default its own
    #[arg(from_global)]
    session: Option<String>,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

#[derive(Serialize, JsonSchema)]
pub struct Undone {
    #[serde(flatten)]
    outcome: Outcome,
    /// The transactions that it takes back, newest first.
    undoes: Vec<String>,
    /// With `partial`: those that still stand.
    left: Vec<Left>,
    /// With `dry_run`.
    #[serde(flatten)]
    preview: Option<Preview>,
    /// What `last` stood for.
    #[serde(skip)]
    last: Option<LogRecord>,
}

impl Operation for Undo {
    const NAME: &str = "undo";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "txn_7b1e40c2a9d35f68";
    type Output = Undone;

    fn run(&self, context: &Context) -> Result<Undone> {
        let mut writer = context.writer()?;
        let request = writer.request(None)?;
        let own = context.caller.agent().map(|_| &*request.session);
        let (targets, left) = self.targets(&writer, own)?;
        let last = targets.first().filter(|_| self.target == "last");
        let last = last.and_then(|it| LogRecord::of(&writer.vault, &writer.store, it));
        let change = undo::change(&targets, &request.actor, &request.session);
        let reworded = |error: Error| match error.code {
            Code::RevertConflict if targets.len() > 1 => self.blocked(error.to_string()),
            _ => error,
        };
        let diff = || {
            let assessed = writer.assess(&change, IfStale::Refuse);
            assessed.map(|it| it.plan.diff()).map_err(reworded)
        };
        self.as_shown.ensure(diff)?;
        let preview = self.dry_run.then(diff).transpose()?.map(Preview::of);
        let outcome = match preview {
            Some(_) => Ok(Outcome::default()),
            None => writer.submit_with_implicit_approval(&change, self.reason.as_deref()),
        };
        Ok(Undone {
            outcome: outcome.map_err(reworded)?,
            undoes: change.undoes,
            left,
            preview,
            last,
        })
    }

    fn text(&self, output: &Undone, screen: &mut Screen) {
        output.last.iter().for_each(|it| log::show(it, screen));
        match (&output.preview, &output.outcome.txn_id) {
            (Some(preview), _) => {
                diff::show(&preview.diff, screen);
                let undoes = counted(output.undoes.len(), "transaction");
                screen.end().put(Style::Note, "would undo ").line(undoes);
            }
            (_, Some(txn)) => {
                let part = match (output.undoes.len(), output.left.len()) {
                    (_, 0) => String::new(),
                    (undone, left) => format!(
                        "{undone} of the {} of ",
                        counted(undone + left, "transaction")
                    ),
                };
                screen.put(Style::Good, "undone");
                let target = output.last.as_ref().map_or(&self.target, |it| &it.id);
                screen.line(format!(": {part}{target} ({txn})"));
                screen.help("", &format!("`memvet undo {txn}` brings it back"));
            }
            _ => outcome::show(&output.outcome, screen),
        }
        for Left { reason, .. } in &output.left {
            screen
                .put(Style::Warning, "left")
                .line(format!(": {reason}"));
        }
    }
}

impl Undo {
    /// What to take back, newest first, and what to leave. `own` is an agent's session.
    fn targets(&self, writer: &Writer, own: Option<&str>) -> Result<(Vec<Transaction>, Vec<Left>)> {
        let Writer { vault, store, .. } = writer;
        let Some(session) = self.target.strip_prefix("session:") else {
            if self.partial {
                let message = "a single transaction is undone whole or not at all";
                return Err(Error::usage(message, "`--partial` goes with `session:ID`"));
            }
            let one = match &*self.target {
                "last" => undo::last(vault, store, self.session.as_deref().or(own))?,
                id => undo::undoable(history::find(store, id)?)?,
            };
            return Ok((vec![one], Vec::new()));
        };
        let (mut targets, mut left) = undo::of_session(store, session)?;
        if self.partial {
            left.extend(undo::take_blocked(vault, store, &mut targets)?);
        } else if let Some(Left { reason, .. }) = left.first() {
            return Err(self.blocked(format!("{reason}{}", undo::NOTHING_UNDONE)));
        }
        Ok((targets, left))
    }

    fn blocked(&self, message: String) -> Error {
        let hint = format!(
            "`memvet undo {} --partial` takes back the others, and lists what it leaves",
            self.target
        );
        Error::new(Code::RevertConflict, message, hint)
    }
}
