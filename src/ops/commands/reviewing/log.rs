//! `log`: the vault's transactions, and the edits to its memory that were none, newest first.

use crate::clock;
use crate::ledger::account::timeline::{Record, RecordKind, Step};
use crate::ledger::account::{Account, Moment};
use crate::ledger::history::actors::{ActorRecord, Actors};
use crate::ledger::history::log::{self, LogFilter, LogRecord, TransactionStatus};
use crate::ledger::history::store::Store;
use crate::markdown::text::excerpt;
use crate::ops::input::Place;
use crate::ops::prelude::*;

const USUAL_LIMIT: usize = 50;
/// How many more are counted. Counting them all would cost reading the whole history.
const LOOK_AHEAD: usize = 50;
const PATHS_SHOWN: usize = 3;

/// List transactions, and commits and edits by hand to the memory, newest first
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Log {
    /// Only those that changed this file or folder
    path: Option<String>,
    /// Only those of this session
    #[arg(from_global)]
    session: Option<String>,
    /// Only those about this entity's memories
    #[arg(long)]
    entity: Option<String>,
    /// Only those after this: a span such as 7d, a date, a commit or a transaction
    #[arg(long, value_name = "DATE|REV|7d")]
    since: Option<String>,
    /// Count each actor's writes, and how many were undone, approved and rejected
    #[arg(long)]
    by_actor: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    transactions: Vec<LogRecord>,
    omitted: usize,
    /// Whether there are even more than `omitted` says.
    omitted_is_lower_bound: bool,
    /// What else changed the memory: those among the same part of both lists, merged by time.
    edits: Vec<OtherEdit>,
    /// Whether that merged list goes on.
    has_more: bool,
    /// With `by_actor`, in place of the lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    actors: Option<Vec<ActorRecord>>,
    /// That part of the merged list.
    #[serde(skip)]
    rows: Vec<Row>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct OtherEdit {
    #[serde(flatten)]
    record: Record,
    paths: Vec<String>,
}

enum Row {
    Transaction(LogRecord),
    Edit(OtherEdit),
}

impl Operation for Log {
    const NAME: &str = "log";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "MEMORY.md --limit 5";
    type Output = Logged;

    fn run(&self, context: &Context) -> Result<Logged> {
        let vault = context.settings()?;
        let (store, account) = (
            Store::of(&vault)?,
            Account::of(&vault.root, &context.clock)?,
        );
        let since = self
            .since
            .as_deref()
            .map(|it| account.moment(context.revision(it)?))
            .transpose()?;
        let filter = LogFilter {
            path: self.path.as_deref(),
            session: self.session.as_deref(),
            entity: self.entity.as_deref(),
            stretch: since
                .as_ref()
                .map(|it| it.onwards(&store.repo))
                .unwrap_or_default(),
        };
        if self.by_actor {
            let (place, mut actors) = (Place::of(&vault, filter.path)?, Actors::default());
            actors.count(&vault, &store, filter.stretch, &|said, file| {
                filter.admits(said) && (self.path.is_none() || place.has(file))
            })?;
            for edit in self.edits(context, &account, since.as_ref())? {
                edit.record.actor.inspect(|it| actors.of(it).commits += 1);
            }
            let (actors, omitted) = self.paging.cut(actors.ranked(), USUAL_LIMIT);
            return Ok(Logged {
                actors: Some(actors),
                omitted,
                ..Logged::default()
            });
        }
        let end = self.paging.end(USUAL_LIMIT);
        let found = log::newest(&vault, &store, &filter, end.saturating_add(LOOK_AHEAD + 1))?;
        // What is older than a transaction of the next part cannot be in this one.
        let far_enough = found
            .get(end)
            .filter(|_| since.is_none())
            .and_then(|it| clock::moment(&it.time));
        let far_enough = far_enough.map(|it| Moment::from(it.timestamp()));
        let edits = self.edits(context, &account, far_enough.as_ref().or(since.as_ref()))?;
        let (rows, more) = self.paging.cut(merged(found.clone(), edits), USUAL_LIMIT);
        let edit = |row: &Row| match row {
            Row::Edit(edit) => Some(edit.clone()),
            Row::Transaction(_) => None,
        };
        let (transactions, omitted) = self.paging.cut(found, USUAL_LIMIT);
        Ok(Logged {
            transactions,
            omitted: omitted.min(LOOK_AHEAD),
            omitted_is_lower_bound: omitted > LOOK_AHEAD,
            edits: rows.iter().filter_map(edit).collect(),
            has_more: more > 0,
            actors: None,
            rows,
        })
    }

    fn text(&self, output: &Logged, screen: &mut Screen) {
        let end = self.paging.end(USUAL_LIMIT);
        if let Some(actors) = &output.actors {
            show_actors(actors, screen);
            screen.omitted(output.omitted, end);
            return;
        }
        if output.rows.is_empty() && !output.has_more {
            screen.lines("no transactions");
        }
        for row in &output.rows {
            match row {
                Row::Transaction(record) => show(record, screen),
                Row::Edit(edit) => show_edit(edit, screen),
            }
        }
        if output.has_more {
            screen
                .put(
                    Style::Faint,
                    format!("there are more; `--offset {end}` goes on from here"),
                )
                .end();
        }
        if !output.edits.is_empty() {
            screen.help("", "`memvet diff --since DATE` says what they changed");
        }
    }
}

impl Log {
    /// Newest first. They have no session, and are about no entity.
    fn edits(
        &self,
        context: &Context,
        account: &Account,
        since: Option<&Moment>,
    ) -> Result<Vec<OtherEdit>> {
        if self.session.is_some() || self.entity.is_some() {
            return Ok(Vec::new());
        }
        let vault = context.narrowed(account.memory()?);
        let place = Place::of(&vault, self.path.as_deref())?;
        let steps = account
            .timeline(&vault, since, &|file| place.has(file))?
            .into_iter()
            .rev();
        let steps = steps.filter(|step| step.record.record != RecordKind::Transaction);
        let edit = |step: Step| OtherEdit {
            record: step.record,
            paths: step.files.into_iter().map(|it| it.path).collect(),
        };
        Ok(steps.map(edit).collect())
    }
}

/// Each list keeps its own order, which clocks may not show.
fn merged(transactions: Vec<LogRecord>, edits: Vec<OtherEdit>) -> Vec<Row> {
    let (mut rows, mut edits) = (Vec::new(), edits.into_iter().peekable());
    for transaction in transactions {
        let is_newer = |it: &OtherEdit| {
            it.record.time > transaction.time || it.record.record == RecordKind::Uncommitted
        };
        rows.extend(std::iter::from_fn(|| edits.next_if(is_newer)).map(Row::Edit));
        rows.push(Row::Transaction(transaction));
    }
    rows.extend(edits.map(Row::Edit));
    rows
}

fn show_actors(actors: &[ActorRecord], screen: &mut Screen) {
    screen
        .put(
            Style::Faint,
            "writes  undone  approved  rejected  commits  actor",
        )
        .end();
    for ActorRecord {
        actor,
        writes,
        undone,
        approved,
        rejected,
        commits,
    } in actors
    {
        screen.line(format!(
            "{writes:6}  {undone:6}  {approved:8}  {rejected:8}  {commits:7}  {actor}"
        ));
    }
}

fn show_edit(OtherEdit { record, paths }: &OtherEdit, screen: &mut Screen) {
    screen.put(Style::Warning, record.id.as_deref().unwrap_or("on disk"));
    let kind = if record.actor.is_some() {
        "commit"
    } else {
        "edit"
    };
    screen
        .put(Style::Strong, format!("  {kind} {}", listed(paths)))
        .end();
    screen
        .put(Style::Faint, format!("  {}", byline(record)))
        .end();
    if !record.reason.is_empty() && record.actor.is_some() {
        screen.plain("  ").line(excerpt(&record.reason, 100));
    }
}

/// When, and by whom.
pub fn byline(record: &Record) -> String {
    let unnamed = if record.record == RecordKind::Uncommitted {
        "by hand, not committed"
    } else {
        "by hand"
    };
    format!(
        "{}, {}",
        minute(&record.time),
        record.actor.as_deref().unwrap_or(unnamed)
    )
}

fn listed(paths: &[String]) -> String {
    match paths.split_at_checked(PATHS_SHOWN) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}

/// A stored time as people read it.
pub fn minute(iso: &str) -> String {
    let cut = iso.get(..16).filter(|_| iso.ends_with('Z'));
    cut.map_or(iso.to_owned(), |time| time.replace('T', " ") + " UTC")
}

pub fn headline(record: &LogRecord, screen: &mut Screen) {
    let mut subject = listed(&record.paths);
    if subject.is_empty() {
        subject.extend(record.approval_id.as_deref());
    }
    screen.put(Style::Warning, &record.id);
    screen.put(Style::Strong, format!("  {} {subject}", record.op));
    if record.status == TransactionStatus::Reverted {
        screen.put(Style::Note, "  reverted");
    }
    screen.end();
}

pub fn show(record: &LogRecord, screen: &mut Screen) {
    headline(record, screen);
    let approver = record.approver();
    let approved = approver.map_or(String::new(), |name| format!(", approved by {name}"));
    let (actor, session, time) = (&record.actor, &record.session, minute(&record.time));
    let byline = format!("  {time}, {actor} (session {session}){approved}");
    screen.put(Style::Faint, byline).end();
    if !record.reason.is_empty() {
        screen.plain("  ").line(excerpt(&record.reason, 100));
    }
}
