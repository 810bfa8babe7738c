//! `append`: more text at the end of a note.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Code, Error, Result};
use crate::ledger::Outcome;
use crate::memory::write::append;
use crate::ops::input::Text;
use crate::ops::{About, Access, Context, Group, Operation};
use crate::output::outcome;
use crate::output::text::Screen;

/// Append to a note, to today's daily note or to the inbox; the note is created if need be
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Append {
    /// The note, unless it is the daily note or the inbox
    #[arg(allow_hyphen_values = true)]
    path: Option<Text>,
    /// What to append; `-` reads it from stdin
    #[arg(allow_hyphen_values = true)]
    // After `--daily` the text is the first argument, so on the command line this one may be absent.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schemars(required)]
    text: Option<Text>,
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

enum AppendTarget<'a> {
    Note(&'a str),
    Daily,
    Inbox,
}

impl Append {
    fn arguments(&self) -> Result<(AppendTarget<'_>, &Text)> {
        let given: Vec<&Text> = self.path.iter().chain(&self.text).collect();
        match (&given[..], self.daily, self.inbox) {
            ([path, text], false, false) => Ok((AppendTarget::Note(path.non_empty()?), text)),
            ([text], true, false) => Ok((AppendTarget::Daily, text)),
            ([text], false, true) => Ok((AppendTarget::Inbox, text)),
            _ => Err(Error::new(
                Code::InvalidArgs,
                "`append` takes one note and one text",
                "write `append PATH TEXT`, `append --daily TEXT` or `append --inbox TEXT`, with the text in quotes",
            )),
        }
    }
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
        let (target, text) = self.arguments()?;
        let text = text.non_empty()?;
        let mut writer = context.writer()?;
        let change = match target {
            AppendTarget::Note(path) => append::to_note(&writer.vault, path, text)?,
            AppendTarget::Daily => append::to_daily(&writer.vault, text, &context.clock)?,
            AppendTarget::Inbox => append::to_inbox(text, &context.clock),
        };
        writer.submit(&change, self.reason.as_deref())
    }

    fn text(&self, output: &Outcome, screen: &mut Screen) {
        outcome::show(output, screen);
    }
}
