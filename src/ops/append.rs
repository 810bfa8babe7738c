//! `append`: more text at the end of a note.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::input::Text;
use super::screen::Screen;
use super::{About, Access, Context, Group, Operation, outcome};
use crate::error::{Code, Error, Result};
use crate::ledger::Outcome;
use crate::memory::append;

/// Append to a note, to today's daily note or to the inbox; the note is created if need be
#[derive(Args, Deserialize, JsonSchema)]
#[command(allow_missing_positional = true)]
#[serde(deny_unknown_fields)]
pub struct Append {
    /// The note, unless it is the daily note or the inbox
    #[arg(allow_hyphen_values = true)]
    path: Option<String>,
    /// What to append; `-` reads it from stdin
    #[arg(allow_hyphen_values = true)]
    text: Text,
    /// Append to today's daily note
    #[arg(long)]
    #[serde(default)]
    daily: bool,
    /// Append to today's note in 00_Inbox/
    #[arg(long)]
    #[serde(default)]
    inbox: bool,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

impl Operation for Append {
    const ABOUT: About = About {
        name: "append",
        group: Group::Write,
        access: Access::Write,
        example: "--daily '- Moved the nightly import to 04:00.'",
    };
    type Output = Outcome;

    fn run(&self, context: &Context) -> Result<Outcome> {
        let text = self.text.said()?;
        let mut writer = context.writer()?;
        let change = match (&self.path, self.daily, self.inbox) {
            (Some(path), false, false) => append::to_note(&writer.vault, path, text)?,
            (None, true, false) => append::to_daily(&writer.vault, text, &context.clock)?,
            (None, false, true) => append::to_inbox(text, &context.clock),
            _ => {
                let hint = "give one of a path, `--daily` and `--inbox`, and then the text";
                return Err(Error::new(
                    Code::InvalidArgs,
                    "it is not clear which note is meant",
                    hint,
                ));
            }
        };
        writer.submit(&change, self.reason.as_deref())
    }

    fn text(&self, output: &Outcome, screen: &mut Screen) {
        outcome::show(output, screen);
    }
}
