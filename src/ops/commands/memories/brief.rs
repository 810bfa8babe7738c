//! `brief`: what a session should start with.

use super::conflicts;
use super::recall::show_hit;
use crate::check::Finding;
use crate::memory::query::brief::{self, Briefing, Health};
use crate::ops::budget::{self, AnswerPart};
use crate::ops::prelude::*;
use crate::parallel;

pub const USUAL_BUDGET: usize = 2000;

/// Sum up for the start of a session: health, proposals, conflicts, canonical facts, the last daily note
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Brief {
    /// Print no more than about this many tokens; by default 2000
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
}

impl Brief {
    /// As much of `whole` as the budget allows.
    pub fn fit(&self, context: &Context, whole: &Briefing) -> Briefing {
        let answer = |part: AnswerPart| Briefing {
            estimated_tokens: part.estimate,
            ..whole.first(part.items).within(part.longest)
        };
        let budget = self.budget.or(Some(USUAL_BUDGET));
        budget::fit(self, context, budget, whole.items(), answer)
    }
}

impl Operation for Brief {
    const NAME: &str = "brief";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "--budget 800";
    type Output = Briefing;

    fn run(&self, context: &Context) -> Result<Briefing> {
        let (vault, clock) = (context.vault()?, &context.clock);
        let (briefing, losses) = parallel::both(
            || brief::of(&vault, &context.project(&vault), clock),
            || brief::losses(&vault.root, vault.zones.partial_role(), clock),
        );
        Ok(self.fit(context, &briefing?.0.with_losses(losses?)))
    }

    fn text(&self, output: &Briefing, screen: &mut Screen) {
        show_health(&output.health, screen);
        output
            .findings
            .iter()
            .for_each(|it| show_finding(it, screen));
        let title = "Waiting for a person";
        section(title, &output.pending, screen, |one, screen| {
            let line = format!("{} {} {}: {}", one.id, one.op.name(), one.path, one.reason);
            indented(line.trim_end_matches([':', ' ']), screen);
        });
        section("Open conflicts", &output.conflicts, screen, conflicts::show);
        section("No longer true", &output.drift, screen, show_finding);
        section("Canonical facts", &output.canonical, screen, show_hit);
        if let Some(daily) = &output.daily {
            let lines: Vec<&str> = daily.content.lines().collect();
            let title = format!("Last daily note, {}", daily.path);
            section(&title, &lines, screen, |line, screen| {
                indented(line, screen)
            });
        }
        if output.omitted > 0 {
            let more = format!("… {} more did not fit", output.omitted);
            screen.put(Style::Faint, more).end();
        }
    }
}

pub fn show_finding(finding: &Finding, screen: &mut Screen) {
    let (rule, path, line) = (finding.rule, &finding.path, finding.line);
    indented(
        &format!("{rule} at {path}:{line}: {}", finding.message),
        screen,
    );
}

fn show_health(health: &Health, screen: &mut Screen) {
    let entries = counted(health.entries, "entry");
    let memories = counted(health.memories, "memory");
    screen.put(Style::Strong, "Memory: ");
    let verdict = health.verdict.name();
    screen.plain(format!("{verdict}; {entries} and {memories}"));
    let waiting = [
        (health.pending, "proposal", "waiting"),
        (health.conflicts, "conflict", "open"),
    ];
    for (count, noun, state) in waiting.into_iter().filter(|(count, ..)| *count > 0) {
        screen.plain(format!("; {} {state}", counted(count, noun)));
    }
    if health.losses > 0 {
        screen.plain("; lines are lost, and `memvet restore` puts them back");
    }
    screen.end();
}

fn section<T>(title: &str, items: &[T], screen: &mut Screen, show: impl Fn(&T, &mut Screen)) {
    if !items.is_empty() {
        screen.end().put(Style::Strong, format!("{title}:")).end();
    }
    items.iter().for_each(|item| show(item, screen));
}

fn indented(line: &str, screen: &mut Screen) {
    screen.plain("  ").line(line);
}
