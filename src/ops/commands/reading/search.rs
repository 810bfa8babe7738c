//! `search`: the lines that hold a text.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::memory::query::search::{self, Match};
use crate::ops::input::{Paging, Text};
use crate::ops::{About, Access, Context, Group, Operation};
use crate::output::text::{Screen, Style};

const USUAL_LIMIT: usize = 50;

/// Find the lines that hold a text, in any letter case
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// What to find, taken literally; `-` reads it from stdin
    #[arg(value_name = "TEXT", allow_hyphen_values = true)]
    query: Text,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    /// One for each line, by path and line.
    matches: Vec<Match>,
    truncated: bool,
    omitted: usize,
}

impl Operation for Search {
    const ABOUT: About = About {
        name: "search",
        group: Group::Read,
        access: Access::Read,
        example: "'pond pump'",
    };
    type Output = Found;

    fn run(&self, context: &Context) -> Result<Found> {
        let text = self.query.trim_end_matches(['\r', '\n']);
        if text.trim().is_empty() || text.contains('\n') {
            let message = "the text to find must be one line, and not empty";
            return Err(Error::new(
                Code::InvalidArgs,
                message,
                "give a word or a phrase",
            ));
        }
        let wanted = self.paging.offset..self.paging.end(USUAL_LIMIT);
        let (matches, omitted) = search::search(&context.vault()?, text, wanted);
        Ok(Found {
            matches,
            truncated: omitted > 0,
            omitted,
        })
    }

    fn text(&self, output: &Found, screen: &mut Screen) {
        if output.matches.is_empty() && output.omitted == 0 {
            screen.lines("no matches");
        }
        for found in &output.matches {
            screen.put(Style::Place, format!("{}:{}: ", found.path, found.line));
            screen.plain(&found.snippet).end();
        }
        screen.omitted(output.omitted, self.paging.end(USUAL_LIMIT));
    }
}
