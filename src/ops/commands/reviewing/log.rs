//! `log`: the vault's transactions, newest first.

use crate::ledger::history::log::{self, LogFilter, LogRecord, TransactionStatus};
use crate::ledger::history::store::Store;
use crate::markdown::text::excerpt;
use crate::ops::prelude::*;
use crate::vault::Vault;

const USUAL_LIMIT: usize = 50;
/// How many more are counted. Counting them all would cost reading the whole history.
const LOOK_AHEAD: usize = 50;
const PATHS_SHOWN: usize = 3;

/// List transactions, newest first
#[derive(Args, Default, Deserialize, JsonSchema)]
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
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    transactions: Vec<LogRecord>,
    omitted: usize,
    /// Whether there are even more than `omitted` says.
    omitted_is_lower_bound: bool,
}

impl Operation for Log {
    const NAME: &str = "log";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "MEMORY.md --limit 5";
    type Output = Logged;

    fn run(&self, context: &Context) -> Result<Logged> {
        let vault = Vault::settings_only(&context.root()?)?;
        let filter = LogFilter {
            path: self.path.as_deref(),
            session: self.session.as_deref(),
            entity: self.entity.as_deref(),
        };
        let most = self.paging.end(USUAL_LIMIT).saturating_add(LOOK_AHEAD + 1);
        let found = log::newest(&vault, &Store::of(&vault)?, &filter, most)?;
        let (transactions, omitted) = self.paging.cut(found, USUAL_LIMIT);
        Ok(Logged {
            transactions,
            omitted: omitted.min(LOOK_AHEAD),
            omitted_is_lower_bound: omitted > LOOK_AHEAD,
        })
    }

    fn text(&self, output: &Logged, screen: &mut Screen) {
        if output.transactions.is_empty() && output.omitted == 0 {
            screen.lines("no transactions");
        }
        output.transactions.iter().for_each(|one| show(one, screen));
        if output.omitted_is_lower_bound {
            screen.put(Style::Faint, "over ");
        }
        screen.omitted(output.omitted, self.paging.end(USUAL_LIMIT));
    }
}

/// A stored time as people read it.
pub fn minute(iso: &str) -> String {
    let cut = iso.get(..16).filter(|_| iso.ends_with('Z'));
    cut.map_or(iso.to_owned(), |time| time.replace('T', " ") + " UTC")
}

pub fn headline(record: &LogRecord, screen: &mut Screen) {
    let mut subject = match record.paths.split_at_checked(PATHS_SHOWN) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => record.paths.join(", "),
    };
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
    let approver = record.approved_by.as_ref();
    let approved = approver.map_or(String::new(), |name| format!(", approved by {name}"));
    let (actor, session, time) = (&record.actor, &record.session, minute(&record.time));
    let byline = format!("  {time}, {actor} (session {session}){approved}");
    screen.put(Style::Faint, byline).end();
    if !record.reason.is_empty() {
        screen.plain("  ").line(excerpt(&record.reason, 100));
    }
}
