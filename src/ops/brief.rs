//! `brief`: what a session should start with.

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::screen::{Screen, Style};
use super::{About, Access, Context, Group, Operation, budget, conflicts, recall};
use crate::error::Result;
use crate::markdown::text::counted;
use crate::memory::brief::{self, Briefing};

pub const USUAL_BUDGET: usize = 2000;

/// Sum up for the start of a session: health, proposals, conflicts, canonical facts, the last daily note
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Brief {
    /// Print no more than about this many tokens; by default 2000
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
}

impl Operation for Brief {
    const ABOUT: About = About {
        name: "brief",
        group: Group::Memories,
        access: Access::Read,
        example: "--budget 800",
    };
    type Output = Briefing;

    fn run(&self, context: &Context) -> Result<Briefing> {
        let whole = brief::of(&context.vault()?, &context.clock)?;
        let first = |count, estimated_tokens| Briefing {
            estimated_tokens,
            ..whole.first(count)
        };
        Ok(budget::fit(
            self,
            context,
            self.budget.or(Some(USUAL_BUDGET)),
            whole.items(),
            first,
        ))
    }

    fn text(&self, output: &Briefing, screen: &mut Screen) {
        let health = &output.health;
        let (entries, memories) = (
            counted(health.entries, "entry"),
            counted(health.memories, "memory"),
        );
        screen.put(Style::Strong, "Memory: ").plain(format!(
            "{}; {entries} and {memories}",
            health.verdict.name()
        ));
        let waiting = [
            (health.pending, "proposal", "waiting"),
            (health.conflicts, "conflict", "open"),
        ];
        for (count, noun, state) in waiting.into_iter().filter(|(count, ..)| *count > 0) {
            screen.plain(format!("; {} {state}", counted(count, noun)));
        }
        screen.end();
        for finding in &output.findings {
            screen
                .plain(format!(
                    "  {} at {}:{}: {}",
                    finding.rule, finding.path, finding.line, finding.message
                ))
                .end();
        }
        heading("Waiting for a person", &output.pending, screen);
        for one in &output.pending {
            screen
                .plain(
                    format!(
                        "  {} {} {}: {}",
                        one.id,
                        one.op.name(),
                        one.path,
                        one.reason
                    )
                    .trim_end_matches([':', ' ']),
                )
                .end();
        }
        heading("Open conflicts", &output.conflicts, screen);
        output
            .conflicts
            .iter()
            .for_each(|conflict| conflicts::show(conflict, screen));
        heading("Canonical facts", &output.canonical, screen);
        output
            .canonical
            .iter()
            .for_each(|hit| recall::show_hit(hit, screen));
        if let Some(daily) = &output.daily {
            screen
                .end()
                .put(Style::Strong, format!("Last daily note, {}:", daily.path))
                .end();
            daily
                .content
                .lines()
                .for_each(|line| _ = screen.plain("  ").plain(line).end());
        }
        if output.omitted > 0 {
            screen
                .put(
                    Style::Faint,
                    format!("… {} more did not fit", output.omitted),
                )
                .end();
        }
    }
}

fn heading<T>(title: &str, items: &[T], screen: &mut Screen) {
    if !items.is_empty() {
        screen.end().put(Style::Strong, format!("{title}:")).end();
    }
}
