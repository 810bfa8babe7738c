//! `conflicts`, and its `log`, `resolve` and `dismiss`.

use crate::memory::query::conflicts::{self, Ages, ListedConflict};
use crate::memory::write::disputes::{self, Decision};
use crate::ops::prelude::*;
use crate::vault::records::decisions::{ConflictState, RulingKind};

const USUAL_LIMIT: usize = 100;

/// List the facts that disagree, the oldest and most depended-on first
#[derive(Args, JsonSchema)]
pub struct Conflicts {
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

/// Record that two facts disagree, where memvet cannot see it
#[derive(Args, JsonSchema)]
pub struct LogConflict {
    /// A memory's id, or an entry as PATH:LINE
    a: String,
    /// The other one
    b: String,
    /// How they disagree
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Close a conflict as dealt with, or keep one side and supersede the other
#[derive(Args, JsonSchema)]
pub struct Resolve {
    /// The conflict
    id: String,
    /// The side that holds: its id, PATH:LINE or `viewId`, or a or b. Without it no memory is changed
    #[arg(long, value_name = "SIDE")]
    keep: Option<String>,
    /// The ruling, which later conflicts on the subject show; with --keep by default superseded
    #[arg(long)]
    kind: Option<RulingKind>,
    /// How it was dealt with
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Close a conflict as no conflict; new values open a new one
#[derive(Args, JsonSchema)]
pub struct Dismiss {
    /// The conflict
    id: String,
    /// Why both facts hold
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

#[derive(Serialize, JsonSchema)]
pub struct Open {
    conflicts: Vec<ListedConflict>,
    omitted: usize,
}

impl Operation for Conflicts {
    const NAME: &str = "conflicts";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "--limit 10";
    type Output = Open;

    fn run(&self, context: &Context) -> Result<Open> {
        let (conflicts, omitted) = conflicts::page(
            &context.vault()?,
            &Ages::from_history(&context.clock),
            |all| self.paging.cut(all, USUAL_LIMIT),
        );
        Ok(Open { conflicts, omitted })
    }

    fn text(&self, output: &Open, screen: &mut Screen) {
        if output.conflicts.is_empty() && output.omitted == 0 {
            screen.lines("no conflict is open");
            return;
        }
        for conflict in &output.conflicts {
            show(conflict, screen);
            show_bearing(conflict, screen);
        }
        screen.omitted(output.omitted, self.paging.offset + output.conflicts.len());
        screen.help("", "supersede, retire or revise the one that is wrong; or a person runs\n`memvet conflicts resolve ID --keep SIDE`, or if both hold `memvet conflicts dismiss ID`");
    }
}

pub fn show(conflict: &ListedConflict, screen: &mut Screen) {
    screen.put(Style::Strong, &conflict.id);
    for about in conflict.entity.iter().chain(&conflict.reason) {
        screen.plain("  ").plain(about);
    }
    screen.end();
    for side in [&conflict.a, &conflict.b] {
        screen.put(Style::Faint, format!("  {} | ", side.name()));
        screen.line(&side.text);
    }
}

fn show_bearing(conflict: &ListedConflict, screen: &mut Screen) {
    let weight = super::sweep::weight(conflict.age_days, conflict.dependants);
    if !weight.is_empty() {
        screen.put(Style::Faint, format!("  {weight}")).end();
    }
    for earlier in &conflict.precedents {
        let found = earlier
            .kind
            .map_or(format!("{:?}", earlier.state), |kind| format!("{kind:?}"));
        screen
            .put(Style::Note, "  earlier: ")
            .plain(found.to_lowercase());
        screen.plain(format!(
            ", ruled by {} on {}",
            earlier.by,
            earlier.time.get(..10).unwrap_or("")
        ));
        screen.plain(
            earlier
                .kept
                .as_ref()
                .map(|it| format!("; kept `{it}`"))
                .unwrap_or_default(),
        );
        screen.line(
            Some(&earlier.reason)
                .filter(|it| !it.is_empty())
                .map(|it| format!("; {it}"))
                .unwrap_or_default(),
        );
    }
}

impl WriteOperation for LogConflict {
    const NAME: &str = "conflicts log";
    const EXAMPLE: &str = "mem_5143b02ba7c2 MEMORY.md:12 --reason 'Heating needs mains power.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let mut writer = context.ledger_writer()?;
        let request = writer.request(self.reason.as_deref())?;
        let (id, change) =
            disputes::log(&writer.vault, [&self.a, &self.b], &request, &context.clock)?;
        let outcome = change
            .map(|change| writer.submit(&change, self.reason.as_deref()))
            .transpose()?;
        Ok(Outcome {
            id: Some(id),
            ..outcome.unwrap_or_default()
        })
    }
}

fn close(
    context: &Context,
    id: &str,
    decision: &Decision,
    reason: &Option<Text>,
) -> Result<Outcome> {
    let (mut writer, reason) = (context.ledger_writer()?, reason.as_deref());
    let request = writer.request(reason)?;
    let (change, entry) = disputes::close(&writer.vault, id, decision, &request, &context.clock)?;
    Ok(Outcome {
        id: Some(id.to_owned()),
        entry,
        ..writer.submit_decision(&change, reason)?
    })
}

impl WriteOperation for Resolve {
    const NAME: &str = "conflicts resolve";
    const ACCESS: Access = Access::Human;
    const EXAMPLE: &str = "cf_52c1d09e7ab34f60 --keep MEMORY.md:12 --kind corrected";

    fn write(&self, context: &Context) -> Result<Outcome> {
        if self.keep.is_some()
            && matches!(self.kind, Some(RulingKind::Accepted | RulingKind::Invalid))
        {
            let message = "that ruling leaves both sides standing, and `--keep` ends one";
            return Err(Error::usage(
                message,
                "leave `--keep` out, or rule `superseded` or `corrected`",
            ));
        }
        let decision = Decision {
            state: ConflictState::Resolved,
            kind: self.kind,
            keep: self.keep.as_deref(),
        };
        close(context, &self.id, &decision, &self.reason)
    }
}

impl WriteOperation for Dismiss {
    const NAME: &str = "conflicts dismiss";
    const ACCESS: Access = Access::Human;
    const EXAMPLE: &str = "cf_52c1d09e7ab34f60 --reason 'One is the soft launch.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let decision = Decision {
            state: ConflictState::Dismissed,
            kind: None,
            keep: None,
        };
        close(context, &self.id, &decision, &self.reason)
    }
}
