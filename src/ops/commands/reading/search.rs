//! `search`: the lines that hold a text.

use crate::ledger::account::Account;
use crate::memory::query::search::{self, Match, Needle};
use crate::ops::commands::guarding::restore::RestoreInput;
use crate::ops::commands::reviewing::log::minute;
use crate::ops::prelude::*;
use crate::vault::Vault;

const USUAL_LIMIT: usize = 50;
/// How many more lost lines are counted.
const LOOK_AHEAD: usize = 1000;

/// Find the lines that hold a text, in any letter case
#[derive(Args, JsonSchema)]
pub struct Search {
    /// What to find, taken literally; `-` reads it from stdin
    #[arg(value_name = "TEXT", allow_hyphen_values = true)]
    query: Text,
    /// Also find the lines that the memory has lost, and how to restore each
    #[arg(long)]
    #[serde(default)]
    history: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    /// One for each line, by path and line. Those that are gone come first, the latest first;
    /// those of mounts last.
    matches: Vec<Match>,
    truncated: bool,
    omitted: usize,
    /// The mounts that were left out, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
}

impl Operation for Search {
    const NAME: &str = "search";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "'pond pump'";
    type Output = Found;

    fn run(&self, context: &Context) -> Result<Found> {
        let text = self.query.trim_end_matches(['\r', '\n']);
        if text.trim().is_empty() || text.contains('\n') {
            let message = "the text to find must be one line, and not empty";
            return Err(Error::usage(message, "give a word or a phrase"));
        }
        let (needle, end) = (Needle::new(text), self.paging.end(USUAL_LIMIT));
        let gone = if self.history {
            gone(context, &needle, end.saturating_add(LOOK_AHEAD))?
        } else {
            Vec::new()
        };
        let (mut total, vault) = (gone.len(), context.vault()?);
        let (mut matches, _) = self.paging.cut(gone, USUAL_LIMIT);
        let mut next = |vault: &Vault| {
            let wanted = self.paging.offset.saturating_sub(total)..end.saturating_sub(total);
            let (found, all) = search::search(vault, &needle, wanted);
            total += all;
            found
        };
        matches.extend(next(&vault));
        let notices = context.each_mount(&vault.settings, |mounted| {
            let named = |it: Match| Match {
                path: mounted.name(&it.path),
                vault: Some(mounted.alias.clone()),
                ..it
            };
            matches.extend(next(&mounted.context.vault()?).into_iter().map(named));
            Ok(())
        });
        let omitted = total.saturating_sub(end);
        Ok(Found {
            matches,
            truncated: omitted > 0,
            omitted,
            notices,
        })
    }

    fn prints_data(&self) -> bool {
        true
    }

    fn text(&self, output: &Found, screen: &mut Screen) {
        if output.matches.is_empty() && output.omitted == 0 {
            screen.lines("no matches");
        }
        for found in &output.matches {
            screen.put(Style::Place, format!("{}:{}: ", found.path, found.line));
            screen.line(&found.snippet);
            if let Some((time, command)) = found.removed.as_ref().zip(found.restore.as_ref()) {
                let by = found
                    .actor
                    .as_ref()
                    .map(|it| format!(" by {it}"))
                    .unwrap_or_default();
                screen
                    .put(Style::Warning, "  removed")
                    .line(format!(" {}{by}", minute(time)));
                screen.put(Style::Faint, format!("  {command}")).end();
            }
        }
        screen.omitted(output.omitted, self.paging.end(USUAL_LIMIT));
        screen.notes(&output.notices);
    }
}

fn gone(context: &Context, needle: &Needle, most: usize) -> Result<Vec<Match>> {
    let (account, memvet) = (
        Account::of(&context.root()?, &context.clock)?,
        context.memvet(),
    );
    let vault = context.narrowed(account.memory()?);
    let lines = account.gone_lines(
        &vault,
        &|file| !vault.has_forgotten(file),
        &|text| needle.is_in(text),
        most,
    )?;
    let found = lines.into_iter().map(|it| Match {
        snippet: needle.snippet(&it.text),
        restore: Some(RestoreInput::new(&it.path, &it.held_by, &it.text).command(&memvet)),
        removed: Some(it.removal.time),
        actor: it.removal.actor,
        path: it.path,
        vault: None,
        line: it.line,
    });
    Ok(found.collect())
}
