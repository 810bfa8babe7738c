//! The start of a session: a snapshot, the writes that waited for git, and a briefing.

use std::path::{Path, PathBuf};

use super::record::SessionRecord;
use super::{Reply, Session, covered, wording};
use crate::caller::Caller;
use crate::error::Result;
use crate::ledger::history::store::Store;
use crate::ledger::proposals::Proposal;
use crate::ledger::snapshots::{SnapshotGuard, Taken};
use crate::ledger::{WriteStatus, Writer};
use crate::markdown::text::counted;
use crate::memory::query::brief::Briefing;
use crate::memory::query::{self, tokens};
use crate::ops::commands::memories::brief::{self, Brief};
use crate::ops::{Context, Operation};
use crate::output::text::Screen;
use crate::parallel;
use crate::vault::locate::data_dir;
use crate::vault::records::proposals;
use crate::vault::{Disk, Vault};

pub fn brief(session: &Session, goes_on: bool) -> Result<Reply> {
    let mut roots = session.vaults();
    roots.retain(|root| covered::holds_memory(root));
    let room = session.host.context_cap / roots.len().max(1);
    let (mut reply, mut parts, mut taken) = (Reply::default(), Vec::new(), Vec::new());
    for root in roots {
        let caller = Caller::behind_host(session.host.name, session.id.clone());
        let context = Context::from_env(caller, Some(root.clone()))?;
        let mut screen = Screen::new(false);
        let (vault, clock) = (context.vault(), &context.clock);
        let read = |vault: Result<Vault>| query::brief::of(&vault?, clock);
        let (begun, mut briefing) = parallel::both(
            || begin(session, &root, &context, &mut screen),
            || read(vault.clone()),
        );
        match begun {
            Ok((snapshot, has_written)) => {
                if has_written {
                    briefing = read(context.vault());
                }
                taken.push((root, snapshot));
            }
            Err(error) => {
                let root = root.display();
                screen.lines(format!("memvet could not copy the memory in {root}:"));
                screen.error(&error);
            }
        }
        let mut text = screen.finish();
        // No token stands for more than four characters.
        let budget = (room / 4).saturating_sub(tokens::estimate(&text) + 1);
        text.push_str(&summary(&context, briefing, budget));
        parts.push(wording::cut(&text, room.saturating_sub(1)));
    }
    if !taken.is_empty() {
        let recorded = remember(session, taken, goes_on);
        reply.failures.extend(recorded.err());
    }
    reply.text = (!parts.is_empty()).then(|| parts.join("\n"));
    Ok(reply)
}

/// Gives the snapshot that the session starts from, and whether any held write was applied.
fn begin(
    session: &Session,
    root: &Path,
    context: &Context,
    screen: &mut Screen,
) -> Result<(Option<String>, bool)> {
    let snapshot_guard = SnapshotGuard::new(root, &context.clock)?;
    let mut taken = snapshot_guard.snapshot()?;
    // Whatever stays held is listed in the briefing, and `sweep` says why.
    let released = release_held(root, context).unwrap_or(0);
    if released > 0 {
        taken = snapshot_guard.snapshot()?;
    }
    introduce(&wording::command(session, root), root, &taken, screen);
    if released > 0 {
        let writes = counted(released, "write");
        screen.lines(format!("It has now applied {writes} that waited for git."));
    }
    Ok((
        taken.snapshot.map(|it| it.commit.oid.to_string()),
        released > 0,
    ))
}

/// Hosts are wary of orders that come from a hook, so these are statements.
fn introduce(memvet: &str, root: &Path, taken: &Taken, screen: &mut Screen) {
    screen.lines(format!(
        "memvet guards the memory in {} against loss. `{memvet} add TEXT` records a fact there, \
         and `{memvet} recall QUERY` looks one up.",
        root.display()
    ));
    if let Some(loss) = taken.judgement.losses.first() {
        screen.lines(format!(
            "Memory was lost before this session, first in {}: {}. `{memvet} guard --worktree` \
             shows the lines. The user may have meant it; if not, `{memvet} restore` puts them back.",
            loss.path, loss.message
        ));
    }
}

fn summary(context: &Context, whole: Result<Briefing>, tokens: usize) -> String {
    let mut screen = Screen::new(false);
    let budget = Some(tokens.min(brief::USUAL_BUDGET));
    let brief = Brief { budget };
    match whole {
        Ok(whole) => brief.text(&brief.fit(context, &whole), &mut screen),
        Err(error) => screen.lines("There is no briefing:").error(&error),
    }
    screen.finish()
}

/// Says how many it applied. A session does not wait for another writer.
fn release_held(root: &Path, context: &Context) -> Result<usize> {
    let disk = Disk::new(root);
    let is_held = |id: &String| Proposal::read(&disk, id).is_ok_and(|it| it.held.is_some());
    if !proposals::ids(&disk).iter().any(is_held) || data_dir::is_locked(&Store::at(root)?.run) {
        return Ok(0);
    }
    let released =
        Writer::open_initialised(root, &context.caller, &context.clock)?.release_held()?;
    let outcomes = released.into_iter().filter_map(|(_, outcome)| outcome.ok());
    let applied = outcomes.filter(|it| it.status == WriteStatus::Applied);
    Ok(applied.count())
}

/// Compaction can come in the middle of a turn, and must not forgive what that turn has lost.
fn remember(session: &Session, taken: Vec<(PathBuf, Option<String>)>, goes_on: bool) -> Result<()> {
    let mut held = SessionRecord::hold(session)?;
    if !goes_on {
        held.record.blocked = false;
        held.record.vaults.clear();
    }
    for (root, snapshot) in taken {
        if held.record.of(&root).is_none() {
            held.record.note(&root, snapshot);
        }
    }
    held.prune();
    held.save()
}
