//! `append`: more text at the end of a note.

use crate::ledger::change::Change;
use crate::memory::write::append;
use crate::ops::prelude::*;
use crate::vault::Vault;

/// Append to a note, to today's daily note or to the inbox; the note is created if need be
#[derive(Args, JsonSchema)]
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
    /// Append to today's note in the inbox folder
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
            _ => Err(Error::usage(
                "`append` takes one note and one text",
                "write `append PATH TEXT`, `append --daily TEXT` or `append --inbox TEXT`, with the text in quotes",
            )),
        }
    }
}

impl WriteOperation for Append {
    const NAME: &str = "append";
    const EXAMPLE: &str = "--daily '- Moved the nightly import to 04:00.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let (target, text) = self.arguments()?;
        let text = text.non_empty()?;
        let submit = |context: &Context, build: &dyn Fn(&Vault) -> Result<Change>| {
            let mut writer = context.writer()?;
            let change = build(&writer.vault)?;
            writer.submit(&change, self.reason.as_deref())
        };
        match target {
            AppendTarget::Note(path) => context.write_at(path, |context, path| {
                submit(context, &|vault| append::to_note(vault, path, text))
            }),
            AppendTarget::Daily => submit(context, &|vault| {
                append::to_daily(vault, text, &context.clock)
            }),
            AppendTarget::Inbox => submit(context, &|vault| {
                Ok(append::to_inbox(vault, text, &context.clock))
            }),
        }
    }
}
