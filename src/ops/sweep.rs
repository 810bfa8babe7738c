//! `sweep`: does what was left waiting.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decide::Batch;
use super::screen::Screen;
use super::{About, Access, Context, Group, Operation, outcome};
use crate::error::{Exit, Result};

/// Apply the writes that were held while git was busy
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sweep {}

#[derive(Serialize, JsonSchema)]
pub struct Swept {
    /// What became of the held writes.
    #[serde(flatten)]
    held: Batch,
}

impl Operation for Sweep {
    const ABOUT: About = About {
        name: "sweep",
        group: Group::Review,
        access: Access::Write,
        example: "",
    };
    type Output = Swept;

    fn run(&self, context: &Context) -> Result<Swept> {
        let held = context
            .ledger_writer()?
            .release_held()?
            .into_iter()
            .collect();
        Ok(Swept { held })
    }

    fn text(&self, Swept { held }: &Swept, screen: &mut Screen) {
        held.show(outcome::show, screen);
        if held.results.is_empty() && held.failed.is_empty() {
            screen.lines("no write is held for this branch");
        }
    }

    fn exit(output: &Swept) -> Exit {
        output.held.exit()
    }
}
