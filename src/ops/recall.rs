//! `recall`: what the memory holds about something, and how far each fact can be trusted.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::input::{AsOf, Paging, Text, day};
use super::screen::{Screen, Style};
use super::{About, Access, Context, Group, Operation, budget};
use crate::check::rules::lifecycle::Ageing;
use crate::error::Result;
use crate::memory::hit::{Hit, Standing};
use crate::memory::recall::{self, Filter};
use crate::vault::memory_note::Status;

const USUAL_LIMIT: usize = 20;

/// Find facts, best first, each marked current, stale, contested or superseded
#[derive(Args, Deserialize, JsonSchema)]
pub struct Recall {
    /// What to look for, in any language; with none, all that pass the filters
    #[arg(allow_hyphen_values = true)]
    query: Option<Text>,
    /// Only memories of this entity, and entries under this heading
    #[arg(long)]
    entity: Option<String>,
    /// Only those with this tag; may be repeated
    #[arg(long)]
    #[serde(default)]
    tag: Vec<String>,
    /// Only memories with this status
    #[arg(long)]
    status: Option<Status>,
    /// Only what was learned on or after this day or time
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only what was valid on this day, as far as is known
    #[arg(long, value_name = "DATE")]
    valid_at: Option<String>,
    /// Print no more than about this many tokens
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Look in all notes, the daily notes and the archive too
    #[arg(long)]
    #[serde(default)]
    notes: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
    #[command(flatten)]
    #[serde(flatten)]
    when: AsOf,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recollection {
    pub memories: Vec<Hit>,
    /// Of all that is printed.
    pub estimated_tokens: usize,
    /// Whether the limit or the budget left any out.
    pub truncated: bool,
    pub omitted: usize,
}

impl Operation for Recall {
    const ABOUT: About = About {
        name: "recall",
        group: Group::Memories,
        access: Access::Read,
        example: "'when is the greenhouse due' --budget 500",
    };
    type Output = Recollection;

    fn run(&self, context: &Context) -> Result<Recollection> {
        let filter = Filter {
            entity: self.entity.as_deref(),
            tags: &self.tag,
            status: self.status,
            since: day("--since", &self.since)?.map(|moment| moment.timestamp()),
            valid_at: day("--valid-at", &self.valid_at)?.map(|moment| moment.date()),
            notes: self.notes,
        };
        let query = self
            .query
            .as_ref()
            .filter(|query| !query.trim().is_empty())
            .map(Text::said)
            .transpose()?;
        let vault = context.vault_as_of(None, None, &self.when)?;
        let ageing = Ageing::of(&vault, &context.clock)?;
        let ageing = Ageing {
            day: filter.valid_at.unwrap_or(ageing.day),
            ..ageing
        };
        // With a budget and no limit, the budget is the limit: no hit is under ten tokens.
        let limit = self
            .paging
            .limit
            .unwrap_or(self.budget.map_or(USUAL_LIMIT, |tokens| tokens / 10));
        let found = recall::recall(
            &vault,
            query,
            &filter,
            ageing,
            self.paging.offset.saturating_add(limit),
        );
        let hits = found.hits.get(self.paging.offset..).unwrap_or(&[]);
        let first = |count: usize, estimated_tokens| {
            let omitted = found.total.saturating_sub(self.paging.offset) - count;
            Recollection {
                memories: hits[..count].to_vec(),
                estimated_tokens,
                truncated: omitted > 0,
                omitted,
            }
        };
        Ok(budget::fit(self, context, self.budget, hits.len(), first))
    }

    fn text(&self, output: &Recollection, screen: &mut Screen) {
        output.memories.iter().for_each(|hit| show_hit(hit, screen));
        match (output.memories.len(), output.omitted) {
            (0, 0) => screen.lines("nothing was found"),
            (_, 0) => screen,
            (_, more) => screen.put(Style::Faint, format!("… and {more} more")).end(),
        };
    }
}

/// One line on where it came from and how it stands, then its content.
pub fn show_hit(hit: &Hit, screen: &mut Screen) {
    let detail = &hit.detail;
    screen.put(
        Style::Strong,
        hit.id
            .clone()
            .unwrap_or_else(|| format!("{}:{}", hit.path, hit.line)),
    );
    let source = hit
        .source
        .as_ref()
        .filter(|source| **source != hit.path)
        .map(|source| format!("from {source}"));
    let day = hit.created.as_deref().and_then(|created| created.get(..10));
    let facts = [
        Some(hit.status),
        detail.entity.as_deref(),
        day,
        source.as_deref(),
    ];
    screen.put(
        Style::Faint,
        format!(
            " ({}) ",
            facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        ),
    );
    match hit.standing {
        Standing::Current => screen.put(Style::Good, "current"),
        Standing::Stale => screen.put(Style::Warning, "stale"),
        Standing::Contested => screen
            .put(Style::Bad, "contested")
            .plain(format!(": {}", detail.conflicts.join(", "))),
        Standing::Superseded => screen.put(Style::Warning, "superseded"),
    };
    if let Some(successor) = detail
        .superseded_by
        .as_ref()
        .filter(|_| hit.standing == Standing::Superseded)
    {
        screen.plain(format!(" by {successor}"));
    }
    detail
        .doubts
        .iter()
        .for_each(|doubt| _ = screen.plain(format!("; {doubt}")));
    screen.end();
    for line in hit
        .content
        .lines()
        .filter(|line| !line.trim().is_empty())
        .chain(detail.cut.then_some("…"))
    {
        screen.plain("  ").plain(line).end();
    }
}
