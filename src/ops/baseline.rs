//! `baseline`: accept today's findings, so that only new ones count.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::screen::{Screen, Style};
use super::{About, Access, Context, Group, Operation};
use crate::check::{self, Policy, known};
use crate::error::{Error, Result};
use crate::ledger::file;
use crate::markdown::text::counted;
use crate::vault::baseline;

/// Accept today's findings, so that only new ones count
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {}

#[derive(Serialize, JsonSchema)]
pub struct Recorded {
    path: &'static str,
    /// How many findings the baseline now holds.
    recorded: usize,
}

impl Operation for Baseline {
    const ABOUT: About = About {
        name: "baseline",
        group: Group::Check,
        access: Access::Human,
        example: "--yes",
    };
    type Output = Recorded;

    fn run(&self, context: &Context) -> Result<Recorded> {
        let vault = context.vault()?;
        let findings = check::survey(&vault, &Policy::of(&vault)?, context.clock.today()).findings;
        let text = baseline::write(findings.iter().map(known::accept).collect());
        file::replace(&vault.root.join(baseline::FILE), text.as_bytes())
            .map_err(|cause| Error::io(format!("write {}", baseline::FILE), cause))?;
        Ok(Recorded {
            path: baseline::FILE,
            recorded: findings.len(),
        })
    }

    fn text(&self, output: &Recorded, screen: &mut Screen) {
        screen
            .put(Style::Good, "recorded ")
            .plain(counted(output.recorded, "finding"));
        screen
            .plain(format!(
                " in {}; from now on only new ones count",
                output.path
            ))
            .end();
    }
}
